"""Holds the icons that a page asks for against those in the book's own fonts."""

import re
from functools import cache
from importlib.resources import files
from pathlib import Path

from fontTools.ttLib import TTFont

THEME = Path(str(files("pydata_sphinx_theme")))
STATIC = Path(__file__).parents[2] / "book" / "static"


@cache
def _left_out():
    """The theme's classes whose character the book's fonts lack."""
    kept = {code for font in STATIC.glob("icons-*.woff") for code in TTFont(font).getBestCmap()}
    styles = next(THEME.rglob("pydata-sphinx-theme.css")).read_text(encoding="utf-8")
    rules = re.findall(r'((?:\.fa-[\w-]+:before,?)+)\{content:"\\(\w+)"', styles)
    assert len(rules) > 1000, "the theme no longer names its icons in this way"
    left_out = (selectors for selectors, code in rules if int(code, 16) not in kept)
    return set(re.findall(r"fa-[\w-]+", " ".join(left_out)))


def missing_icons(html):
    return _left_out() & set(re.findall(r"fa-[\w-]+", html))
