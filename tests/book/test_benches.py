"""The benches' Python, with no browser: events go in, and read-outs are held against ``lib``."""

import json
import re
import threading

import numpy as np
import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, stats

from book import bench
from book.benches import NAMES, OnSite, answer, bench_class, population, slopes, tails
from book.benches.model import generator
from book.benches.pasted import two_columns
from book.benches.plot import Axis
from lib import leverage, selection
from lib.reports.design.search import flip_slope

GIVEN = {name: bench_class(name).prepare() for name in NAMES}


class Reader:
    """Acts on a bench as a page does, with the state going through JSON each time."""

    def __init__(self, name, **state):
        self.name, self.state = name, state
        self.do("show")

    def do(self, type, **event):
        reply = answer(self.name, GIVEN[self.name], self.state, {"type": type, **event})
        self.state, self.scene, self.running = json.loads(
            json.dumps(reply, allow_nan=False)
        ).values()
        return self

    def finish(self):
        for _ in range(200):
            if not self.running:
                return self
            self.do("tick")
        raise AssertionError("the animation does not end")

    def find(self, selector):
        return BeautifulSoup(self.scene, "html.parser").select(selector)

    def text(self, part):
        return self.find(f".bench-{part}")[0].text

    def numbers(self, label):
        values = [each.dd.text for each in self.find(".readout") if each.dt.text == label]
        return [float(re.split("[ %]", v)[0].replace("−", "-").replace(",", "")) for v in values]

    def drawn(self, plot, selector):
        """The x and y of a path's corners, or of some markers, as the plot's ticks have them."""
        area, marks = self.find(".plot-area")[plot], []

        def place(mark):
            return [float(each) for each in re.findall(r"([\d.]+)%", mark["style"])]

        def values(percents, side, axis):
            ticks = area.select(f".tick.{side}")
            if not ticks:
                return 1 - percents / 100
            labels = [float(tick.text.replace("−", "-")) for tick in ticks]
            return np.polyval(np.polyfit([place(t)[axis] for t in ticks], labels, 1), percents)

        for mark in area.select(selector):
            corners = re.findall(r"(-?[\d.]+),(-?[\d.]+)", mark.get("d", ""))
            marks += list(np.array(corners, dtype=float) / 10) if corners else [place(mark)]
        across, down = np.transpose(marks)
        return values(across, "below", 0), values(down, "beside", 1)

    def reads(self, label, value, within=0.0051):
        return self.numbers(label)[0] == pytest.approx(value, abs=within)


def pasted(x, y):
    return Reader("slopes").do(
        "paste", value="\n".join(f"{a}\t{b}" for a, b in zip(x, y, strict=True))
    )


@pytest.mark.parametrize("name", NAMES)
def test_a_bench_opens_with_a_picture_that_can_stand_anywhere(name):
    html = OnSite(name, GIVEN[name])._repr_html_()
    assert Reader(name).scene in html
    assert not re.search(r" (id|src|href)=|url\(|<script", html)
    assert len(html) < 50_000


def test_an_unknown_bench_is_refused():
    with pytest.raises(ValueError, match="choose from slopes, tails"):
        bench("markup")


def test_the_book_seed_reaches_the_page_through_what_is_given(monkeypatch):
    before = Reader("tails").scene
    monkeypatch.setenv("BOOK_SEED", "987654")
    assert Reader("tails").scene == before
    assert tails.Tails.prepare() != GIVEN["tails"]


@pytest.mark.parametrize("name", NAMES)
def test_every_step_of_every_slider_draws_a_new_scene(name):
    for field, slider in bench_class(name).sliders.items():
        reader = Reader(name)
        scenes = [
            reader.do("slide", target=field, value=k).scene for k in range(len(slider.values))
        ]
        assert len(set(scenes)) == len(scenes)
        assert all('role="alert"></div>' in scene for scene in scenes)


@pytest.mark.parametrize("state", [{"n": 10**9}, {"studies": 10**6}, {"population": "<b>"}])
def test_a_link_cannot_ask_for_what_no_control_offers(state):
    with pytest.raises(ValueError):
        Reader("tails", **state)


@pytest.mark.parametrize("name", NAMES)
@settings(max_examples=8, derandomize=True, deadline=None)
@given(st.randoms(use_true_random=True))
def test_no_run_of_actions_breaks_a_bench(name, random):
    reader = Reader(name)
    for _ in range(12):
        plot = random.choice(
            re.findall(r'data-plot="(\w+)".*?((?:data-target.*?)?)x-title', reader.scene)
        )
        target = random.choice(re.findall(r'data-target="(\w+)"', plot[1]) or [""])
        place = {"plot": plot[0], "x": random.uniform(-0.2, 1.2), "y": random.uniform(-0.2, 1.2)}
        for type in ("press", "drag", "release"):
            reader.do(type, target=random.choice([target, ""]), size=[400, 300], **place)
        if random.random() < 0.3:
            type, _, target = random.choice(
                re.findall(r'data-send="(?!paste)(.*?)"', reader.scene)
            ).partition(":")
            reader.do(type, target=target).do("tick")
        assert not re.search(r"\b(nan|inf)\b", reader.scene)
        assert "too large" not in reader.scene


@pytest.mark.parametrize("robust", ["huber", "trimmed"])
def test_slopes_reads_out_what_lib_computes(robust):
    x, y = leverage.masking(far_points=1, distance=4)
    reader = pasted(x, y).do("slide", target="robust", value=list(slopes.ROBUST).index(robust))
    line = {"huber": leverage.huber, "trimmed": leverage.least_trimmed_squares}[robust]
    assert reader.reads("Effective points", leverage.effective_points(x), 0.051)
    assert reader.reads("Point’s share", 100 * leverage.shares(x)[-1], 0.051)
    assert reader.reads("Least squares", np.polyfit(x, y, 1)[0])
    assert reader.reads("Point left out", np.polyfit(x[:-1], y[:-1], 1)[0])
    assert reader.reads(f"{slopes.ROBUST[robust].capitalize()} line", line(x, y).slope)
    assert reader.reads("Largest", leverage.leverage(x).max(), 0.00051)
    assert reader.reads("Threshold", leverage.threshold(21), 0.00051)


@pytest.mark.parametrize("margin", [-0.002, 0.002])
def test_the_alarm_the_ring_and_the_shading_all_begin_at_the_threshold(margin):
    others, far = np.linspace(-1, 1, 20), np.linspace(1, 5, 4001)
    largest = leverage.leverage(np.column_stack([np.tile(others, (far.size, 1)), far]))[:, -1]
    x = np.append(others, far[largest.searchsorted(leverage.threshold(21) + margin)])
    reader = pasted(x, x**2)
    edge = float(re.match(r"M([\d.]+)", reader.find("path.red")[1]["d"])[1]) / 10
    point = float(re.match(r"left:([\d.]+)", reader.find(".selected")[0]["style"])[1])
    signs = ["Alarm" in reader.text("verdict"), bool(reader.find(".flagged")), point > edge]
    assert signs == [margin > 0] * 3


def test_slopes_draws_the_points_their_shares_and_the_lines():
    x, y = np.array([0, 1, 2, 3, 9]), np.array([5, 7, 6, 8, 7])
    reader = pasted(x, y)
    assert np.allclose(reader.drawn(0, ".handle"), [x, y], atol=0.01)
    widths = [float(each["style"].split("--size:")[1]) for each in reader.find(".handle")]
    assert np.corrcoef(np.square(widths), leverage.shares(x))[0, 1] > 0.999
    for look, count in ("solid", 5), ("dashed", 4):
        fitted = np.polyfit(*reader.drawn(0, f"path.{look}"), 1)
        assert fitted == pytest.approx(np.polyfit(x[:count], y[:count], 1), abs=0.01)


def test_a_press_takes_a_near_point_or_adds_one_and_removal_stops_at_four():
    reader = pasted([0, 1, 2, 3, 9], [0, 1, 0, 1, 5])
    reader.do("press", x=0.5, y=0.9, size=[400, 300])
    assert len(reader.state["x"]) == 6 and reader.state["selected"] == 5
    reader.do("key", target="5", value=" ").do("press", x=0.51, y=0.9, size=[400, 300])
    assert len(reader.state["x"]) == 6 and reader.state["selected"] == 5
    reader.do("remove").do("remove").do("remove")
    assert (reader.state["x"], reader.state["y"]) == ([0, 1, 2, 3], [0, 1, 0, 1])
    assert "at least 4" in reader.text("message")


def test_a_point_left_at_the_edge_makes_room_to_go_farther():
    reader, places = Reader("slopes"), []
    for _ in range(3):
        reader.do("drag", x=1.1, y=0.5).do("release")
        places.append(reader.state["x"][reader.state["selected"]])
    assert places[0] < places[1] < places[2]


def test_a_point_that_alone_fixes_the_line_leaves_no_line_without_it():
    reader = pasted([0, 0, 0, 0, 5], [1, 2, 3, 4, 5])
    assert reader.reads("Largest", 1) and "<dd>–</dd>" in reader.scene


@pytest.mark.parametrize(
    "text",
    [
        "1,2.5\n-3,4e3",
        "\ufeffdose\tblood pressure, mm\r\n1\t2.5\r\n\r\n−3\t4000\r\n",
        "  1   2.5\n -3  4000  ",
        '"dose";"fall"\n1;2.5\n-3;4000',
        '"dose; mg","fall"\n1, 2.5\n-3, 4000',
    ],
)
def test_two_columns_are_read_however_they_were_copied(text):
    assert two_columns(text, most=9)[1:] == ([1, -3], [2.5, 4000])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "at least 4 rows"),
        ("1,2\n3,4,5", "line 2 has 3"),
        ("1,2\n3,\n4,5", "Line 2 has an empty cell"),
        ("1,2\nNA,NA", "Line 2 has “NA”"),
        ("1,5\t2,5\n2\t3", "Line 1 has “1,5”"),
        ("1,nan\n2,3", "Line 1 has “nan”"),
        ("1,2\n" * 5, "constant"),
        ("1,2\n" * 9999, "at most 2,000"),
        ("1e200,1\n2,2\n3,3\n4,5", "too large"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_paste_says_why_and_loses_nothing(text, cause):
    reader = Reader("slopes").do("add")
    before = reader.state
    assert cause in reader.do("paste", value=text).text("message")
    assert reader.state == before


def test_pasted_words_stay_words():
    reader = Reader("slopes").do("paste", value="<i>a</i>,b&c\n1,1\n2,3\n3,2\n5,9")
    assert reader.find(".x-title")[0].text == "<i>a</i>"
    assert "“<i>”" in reader.do("paste", value="1,2\n<i>,3").text("message")


@pytest.mark.parametrize(
    ("low", "high"), [(-1, 12), (1e-9, 3e-9), (1.7e12, 1.7e12 + 9), (-4e12, 9e12)]
)
def test_an_axis_has_a_few_distinct_ticks_in_any_units(low, high):
    labels = Axis(low, high).labels()
    assert 2 <= len(set(labels.values())) == len(labels) <= 7
    assert list(labels) == pytest.approx(np.clip(list(labels), low, high), rel=1e-12, abs=0)


@pytest.mark.parametrize("name", selection.POPULATIONS)
@pytest.mark.parametrize(("n", "depth", "reliability"), [(50, 0.01, 0.9), (2000, 0.2, 0.3)])
def test_tails_reads_out_what_lib_computes(name, n, depth, reliability):
    reader = Reader("tails", population=name, n=n, depth=depth, reliability=reliability)
    people, rng = tails.population(name, reliability), generator(GIVEN["tails"]["seed"], 1)
    assert (people.scores.var(), people.error_variance) == (reliability, 1 - reliability)
    scores, first = people.draw(n, rng)
    chosen = first >= selection.top(first, depth)[0]
    lead, truth = first[chosen].mean(), selection.exact_share(people, depth)
    assert reader.reads("Mean lead", lead) and reader.reads("Population keeps", truth, 0.006)
    assert reader.reads("Real", lead - people.read(scores, rng)[chosen].mean())
    for label, method in tails.METHODS.items():
        kept = selection.share_kept(method, first, depth, 1 - reliability)
        fall, miss = reader.numbers(label)
        assert fall == pytest.approx(lead * (1 - kept), abs=0.007)
        assert miss == pytest.approx(abs(kept - truth), abs=0.002)


def test_a_run_is_a_hundred_new_studies_which_follow_the_cut_but_not_a_new_population():
    reader = Reader("tails", n=250).do("run").finish().do("slide", target="depth", value=9)
    people, seed = selection.POPULATIONS["t"], GIVEN["tails"]["seed"]
    readings = [people.draw(250, generator(seed, sample))[1] for sample in range(2, 102)]
    misses = selection.share_kept(selection.Kernel(), readings) - selection.exact_share("t", 0.01)
    assert "RMSE in 100 studies" in reader.scene
    assert reader.numbers("Kernel")[1] == pytest.approx(np.sqrt(np.mean(misses**2)), abs=0.001)
    assert "RMSE" not in reader.do("slide", target="population", value=0).scene
    assert not reader.do("run").do("tick").do("run").running


def test_tails_draws_the_top_group_past_the_cut_and_each_forecast_in_its_own_row():
    reader = Reader("tails", depth=0.05)
    (first, second), lead = reader.drawn(0, ".dots.green"), reader.numbers("Mean lead")[0]
    assert first.min() > reader.drawn(0, ".handle")[0] - 0.01
    assert reader.reads("Real", (first - second).mean(), 0.02)
    for label, colour in ("Real", "green"), ("Rule", "grey"), ("Kernel", "blue"):
        kept = 1 - reader.numbers(label)[0] / lead
        assert reader.drawn(1, f".spot.{colour}")[0] == pytest.approx(kept, abs=0.005)
    x, height = reader.do("run").finish().drawn(1, ".area.grey")
    assert x[height == height.max()].mean() == pytest.approx(0.6, abs=0.001)


def test_the_two_densities_are_drawn_to_one_scale_and_the_curve_meets_its_read_out():
    reader = Reader("population").do("shape", target="Two humps")
    scores, readings = (reader.drawn(0, f".line.{colour}") for colour in ("green", "ink"))
    assert np.trapezoid(*readings[::-1]) == pytest.approx(np.trapezoid(*scores[::-1]), rel=0.01)
    assert reader.reads("Tweedie", np.interp(3, *reader.drawn(2, ".line.blue")), 0.01)
    behind, height = reader.drawn(0, ".area.orange")
    assert reader.reads("Tweedie", np.average(behind, weights=height), 0.02)


def test_a_drawn_bell_obeys_the_rule():
    reader = Reader("population").do("shape", target="Bell")
    assert reader.reads("Tweedie", 1.8, 0.02) and reader.reads("The rule", 1.8, 0.02)


def test_a_drawn_population_agrees_with_bayes_theorem_and_a_straight_regression():
    reader = Reader("population", error_variance=0.8, reading=-1.0)
    reader.do("press", plot="scores", x=0.55, y=0.1).do("drag", plot="scores", x=0.9, y=0.6)
    heights = reader.state["heights"]
    assert heights[8:14] == pytest.approx(np.linspace(0.112, 0.672, 6))
    law = population.Drawn(heights)
    assert law.curve(population.KNOTS) == pytest.approx(heights)

    def mean(of, weight=lambda s: 1):
        s = np.linspace(-4, 4, 4001)
        mass = law.curve(s) * weight(s)
        return integrate.simpson(of(s) * mass) / integrate.simpson(mass)

    centre = mean(lambda s: s)
    variance = mean(lambda s: (s - centre) ** 2)
    assert reader.reads("Tweedie", mean(lambda s: s, stats.norm(-1, 0.8**0.5).pdf), 0.006)
    assert reader.reads("The rule", centre + variance / (variance + 0.8) * (-1 - centre), 0.006)


def test_a_population_cannot_be_emptied_and_a_lone_spike_still_computes():
    reader = Reader("population", heights=[1] + [0] * 14, error_variance=0.1, reading=4.0)
    assert reader.text("message") == "" and -4 < reader.numbers("Tweedie")[0] < -2.5
    assert "somebody" in reader.do("press", plot="scores", x=0, y=0).text("message")


def test_overturn_hides_the_search_until_asked_and_credits_only_the_reader():
    x, y = (np.array(GIVEN["overturn"][key]) for key in "xy")
    rows, _ = flip_slope(x, y)
    reader = Reader("overturn")
    assert not reader.find(".struck")
    assert reader.do("search").finish().state["struck"] == rows
    spare = min(set(range(9)) - set(rows))
    assert (
        reader.do("press", target=str(spare)).do("press", target=str(spare)).state["best"] is None
    )
    reader.do("restart")
    for count, row in enumerate(rows, 1):
        assert "Overturned" not in reader.text("verdict")
        reader.do("press", target=str(row))
        rest = (np.delete(each, rows[:count]) for each in (x, y))
        assert reader.reads("As it stands", np.polyfit(*rest, 1)[0])
        assert reader.reads("As it stands", np.polyfit(*reader.drawn(0, "path.solid"), 1)[0], 0.01)
    assert "Overturned" in reader.text("verdict")
    assert reader.do("undo").state["struck"] == rows[:-1] and reader.reads("Your best", len(rows))


def test_under_a_kernel_sliders_and_scene_follow_each_other_with_no_thread(monkeypatch):
    monkeypatch.delenv("BOOK_BUILDING", raising=False)
    threads, widget = threading.active_count(), bench("tails")
    widget.sliders["n"].value = 250
    assert "The top 3 of 250" in widget.scene.html
    sent = []
    monkeypatch.setattr(widget.scene, "send", sent.append)
    widget._receive(widget.scene, {"id": 7, "event": {"type": "drag", "x": 0}}, [])
    assert widget.sliders["depth"].value == 0.5 and sent == [{"id": 7, "running": False}]
    assert "<input" not in widget.scene.html and threading.active_count() == threads
