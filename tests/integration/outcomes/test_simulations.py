"""Quick forms of benchmarks/impact.py, and the statistics alone at a larger size."""

import runpy
from pathlib import Path

import numpy as np
import pytest

from benchmarks.impact import first_verdict, null_is_wrong, retired_after
from memory_ops.outcomes.evidence import beats_a_coin, margin


@pytest.fixture
def quick_rig(make_rig):
    rig = make_rig()
    with rig.http:
        yield rig


def test_no_effect_gets_no_verdict(quick_rig):
    assert not any(null_is_wrong(quick_rig, seed, runs=200) for seed in range(4))


def test_a_true_lift_is_found(quick_rig):
    assert first_verdict(quick_rig, 0, 0.5, 0.7)[0] == "helps"


def test_a_harmful_lesson_goes_and_a_helpful_one_on_hard_tasks_stays(quick_rig):
    assert retired_after(quick_rig, 0, 0.6, 0.2, runs=200)
    assert not retired_after(quick_rig, 0, 0.2, 0.3, runs=200)


def test_the_interval_survives_a_look_after_every_run_where_the_usual_one_fails():
    wins = np.random.default_rng(0).integers(2, size=(2, 1_000, 2_000)).cumsum(axis=-1)
    runs = np.arange(1, 2_001)
    gap = abs(wins[0] - wins[1]) / runs
    assert (gap > [margin(n, n) for n in runs]).any(axis=1).mean() <= 0.05
    assert (gap > 1.96 * np.sqrt(0.5 / runs)).any(axis=1).mean() > 0.3


def test_a_harmless_lesson_seldom_loses_its_trial():
    wins = np.random.default_rng(0).integers(2, size=(4_000, 400)).cumsum(axis=-1)
    needed = [
        next((won for won in range(n // 2, n + 1) if beats_a_coin(won, n, 0.025)), n + 1)
        for n in range(1, 401)
    ]
    assert 0 < (wins >= needed).any(axis=1).mean() <= 0.025


def test_the_example_loop_finds_that_its_lesson_helps(capsys):
    runpy.run_path(str(Path(__file__).parents[3] / "examples/agent_loop.py"))
    means, lift = capsys.readouterr().out.splitlines()
    assert means.startswith("With memory 1.00, without 0.")
    assert lift.endswith(": helps")
