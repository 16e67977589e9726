"""Every value that only a live slider offers is drawn once, as a notebook would draw it."""

import pytest

from benchmarks.live_sliders import CHAPTERS, scenes

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    "path", [path for path in CHAPTERS if "live=" in path.read_text("utf-8")], ids=lambda p: p.stem
)
def test_a_live_value_draws_a_picture_and_its_numbers(path):
    settings = [
        (scene, {**scene.start, name: value})
        for scene in scenes(path)
        for name, slider in scene.sliders.items()
        for value in slider.live
    ]
    assert settings
    for scene, setting in settings:
        picture, numbers = scene.view(setting)
        assert picture.alt and "<svg" in picture.svg() and "<dd>" in numbers
