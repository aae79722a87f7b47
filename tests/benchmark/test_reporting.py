"""The intervals, the comparison, the tables and the chart, on made-up times."""

import re

import numpy as np
import pytest

from wgterrain.benchmark import chart, comparison, report
from wgterrain.benchmark.results import Results, Run
from wgterrain.benchmark.spread import median_of

FLIGHT_MS = np.linspace(10, 30, 30)  # the work varies far more than the noise does


def timed(frames, **more):
    frames = list(map(float, frames))
    figures = {"frames_ms": frames, "median_ms": float(np.median(frames)), "p95_ms": max(frames)}
    return Run(**{"adapter": "card", "backend": "vulkan"} | figures | more)


def compared(old, new):
    return comparison.changes(Results([old], {}), Results([new], {}))


def verdict(old, new, name="median ms"):
    return re.search(rf"{name} .*?% +([a-z ]*[a-z])", compared(old, new))[1]


@pytest.mark.parametrize(
    ("count", "ranks"), [(5, None), (6, (1, 6)), (10, (2, 9)), (30, (10, 21)), (100, (40, 61))]
)
def test_a_medians_interval_is_that_of_the_sign_tests_tables(count, ranks):
    assert median_of(range(count, 0, -1)) == ((count + 1) / 2, ranks)


@pytest.mark.parametrize(("factor", "word"), [(1, "within the noise"), (1.15, "slower"), (0.85, "faster")])
def test_a_real_change_is_told_from_noise(factor, word):
    noise = np.random.default_rng(0).lognormal(0, 0.04, (40, 2, 30))
    words = [verdict(timed(FLIGHT_MS * old), timed(FLIGHT_MS * new * factor)) for old, new in noise]
    assert words.count(word) >= 38


def test_a_busy_spell_an_unsteady_load_and_a_steady_two_percent_are_noise():
    for factor in np.where(np.arange(30) < 23, 1.5, 1), np.linspace(1.1, 4, 30), 1.02:
        assert verdict(timed(FLIGHT_MS), timed(FLIGHT_MS * factor)) == "within the noise"


def test_results_with_other_frames_or_none_are_judged_by_the_medians_intervals():
    for old in timed(FLIGHT_MS[::2]), timed(FLIGHT_MS, frames_ms=[]):
        assert verdict(old, timed(FLIGHT_MS * 1.1)) == "within the noise"
        assert verdict(old, timed(FLIGHT_MS * 2)) == "slower"
    assert verdict(timed([1] * 5), timed([2] * 5)) == "too few frames to tell"


def test_passes_are_compared_only_if_they_were_timed_alike():
    def run(method, ms):
        return timed([5], passes_ms={"sky": ms}, pass_frames_ms={"sky": [ms] * 8}, passes_timed_by=method)

    assert verdict(run("timestamps", 1), run("timestamps", 2), "sky ms") == "slower"
    text = compared(run("timestamps", 1), run("timed submissions", 2))
    assert "not compared" in text and "sky" not in text


def test_a_comparison_names_new_conditions_another_cpu_and_a_run_that_has_started_to_crash():
    sound = Run("card", "vulkan", "1.0", "full", (8, 8), 1.0, median_ms=5.0)
    crashed = Run("card", "vulkan", "2.0", None, (8, 8), 1.0, status="crashed")
    old, new = Results([sound], {"frames": 3}, {"cpu": "A"}), Results([crashed], {"frames": 9}, {"cpu": "B"})
    for change in "frames was 3, and is 9", "was ok, and is crashed", "1.0, and is 2.0", "was A, and is B":
        assert change in comparison.changes(old, new)


def test_passes_timed_by_different_methods_share_no_axes_and_no_table():
    methods = {"a": "timestamps", "b": "timed submissions", "c": "timestamps"}
    runs = [
        timed([5], adapter=name, passes_ms={"sky": number, "ground": 7}, passes_timed_by=method)
        for number, (name, method) in enumerate(methods.items(), 1)
    ]
    results = Results(runs, {"input": None, "frames": 1}, {"wgterrain": "1", "cpu": "A"})
    frames, stamped, submitted = chart.chart_of(results).axes
    assert not frames.patches and not stamped.get_shared_x_axes().joined(stamped, submitted)
    for axes, method, bars in (
        (stamped, "timestamps", [(0, 1), (0, 3), (1, 7), (3, 7)]),
        (submitted, "timed submissions", [(0, 2), (2, 7)]),
    ):
        assert method in axes.get_title("left")
        assert [(bar.get_x(), bar.get_width()) for bar in axes.patches] == bars
    tables = report.tables(results).split("\n\n")[2:]
    assert [re.findall(r"(?m)^\d", table) for table in tables] == [["1", "3"], ["2"]]
