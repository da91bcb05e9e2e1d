import random
from itertools import combinations
from statistics import mean

import pytest

from benchmarks.experiments.report import interval, lines, pass_at


@pytest.mark.parametrize("k", [1, 2, 4])
def test_pass_at_k_is_the_mean_over_every_choice_of_k_attempts(k):
    scores = [1, 0, 0, 1, 0, 0]
    assert pass_at(k, scores) == pytest.approx(mean(map(max, combinations(scores, k))))


def test_an_interval_is_as_wide_as_the_doubt_about_tasks_and_about_seeds():
    chance = random.Random(0)
    low, high = interval({(0, str(task)): chance.gauss() for task in range(100)})
    assert high - low == pytest.approx(2 * 1.96 / 10, rel=0.15)
    by_seed = {(seed, str(task)): seed % 2 for seed in range(4) for task in range(50)}
    low, high = interval(by_seed)
    assert high - low >= 0.75


def test_a_task_counts_only_when_every_arm_has_finished_it():
    won, lost = {"score": 1, "notes": []}, {"score": 0, "notes": []}
    results = {(0, "no memory", "a", 0): lost, (0, "lessons", "a", 0): won}
    results[0, "no memory", "b", 0] = won

    heading, without, with_lessons = lines(results, ["no memory", "lessons"], 1)

    assert heading.startswith("Test tasks: 1,")
    assert "no memory  0.000" in without
    assert "lift +1.000" in with_lessons
