import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from memory_ops.models.sources import Trajectory
from tests.support.programs import conda_programs

ROOT = Path(__file__).parents[2]
RUNS = ROOT / "remq/_demo/runs.jsonl"


def read_runs(file):
    return [Trajectory.model_validate_json(line) for line in file.read_bytes().splitlines()]


def record(folder):
    """A new recording, whose temporary folders were made in `folder`."""
    path = os.environ["PATH"]
    if not shutil.which("git"):
        path += f"{os.pathsep}{conda_programs('git', '2')}"
    subprocess.run(
        [sys.executable, ROOT / "examples/record_runs.py", folder / "runs.jsonl"],
        env={**os.environ, "PATH": path, "TMPDIR": str(folder)},
        check=True,
    )
    return folder / "runs.jsonl"


def shape(run):
    """All of a run but the wording of the tools' replies, which varies with their versions."""
    steps = [
        message.content.startswith("Error: ") if message.role == "tool" else message
        for message in run.messages
    ]
    return run.task_id, run.run_id, run.score, steps


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    return record(tmp_path_factory.mktemp("recording"))


def test_the_demos_runs_are_what_the_real_tools_give(recording):
    assert [shape(run) for run in read_runs(recording)] == [shape(run) for run in read_runs(RUNS)]


def test_a_recording_is_the_same_in_any_folder(recording, tmp_path):
    assert record(tmp_path).read_bytes() == recording.read_bytes()


def test_the_demo_has_better_and_worse_attempts_at_one_task():
    runs = read_runs(RUNS)
    failed = {run.task_id for run in runs if run.score == 0}
    assert failed
    assert failed < {run.task_id for run in runs if run.score == 1}
    assert len({run.run_id for run in runs}) == len(runs)


def test_the_demos_queries_are_new_requests_and_one_is_off_topic():
    lines = RUNS.with_name("queries.jsonl").read_bytes().splitlines()
    queries = [json.loads(line) for line in lines]
    assert [query.get("off_topic", False) for query in queries] == [False] * 4 + [True]
    recorded = RUNS.read_text(encoding="utf-8")
    assert not [query for query in queries if query["query"] in recorded]
