"""What learning costs with no LLM: the statements of one trajectory, and the CPU of many."""

import io
import resource
import shutil
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from statistics import median

from benchmarks.speed.stage import REPOSITORY, WORKSPACE, Stage
from benchmarks.speed.timing import Result, ratio
from tests.support import runs
from tests.support.rig import Rig
from tests.support.servers import PostgresServer
from tests.support.statements import Sent, watching

_RELEASE = "e85f313"
_RUNS = 30
_REPEATS = 3


def statements(stage: Stage) -> Iterator[Result]:
    for name, url in (
        ("PostgreSQL", stage.enter_context(PostgresServer()).new_database()),
        ("SQLite", None),
    ):
        shutil.rmtree(stage.room("statements"))
        with closing(Rig(data_dir=stage.room("statements"), database_url=url)) as rig:
            _, *later = (_learn_one(rig, number) for number in range(_RUNS))
        most = max(len(sent.statements) for sent in later)
        locks = max(len(sent.locked_seconds) for sent in later)
        measure = f"A trajectory with three calls, on {name}"
        figure = f"{most} statements, {locks} locked transactions"
        yield Result(measure, figure, "at most 35; 2", most <= 35 and locks <= 2)


def airline(stage: Stage) -> Iterator[Result]:
    measure = "CPU of `remq ingest` on airline's 200 runs, over 0.1.0's"
    if stage.data is None:
        yield Result(measure, "not measured: it needs --data")
        return
    file = stage.data / "tau-bench-airline" / "gpt-4o-airline.jsonl"
    trees = (REPOSITORY, _released(stage))
    for tree in trees:  # so that neither is timed while it compiles
        _ingest(stage, tree, file)
    turns = [[_ingest(stage, tree, file) for tree in trees] for _ in range(_REPEATS)]
    ours, released = map(median, zip(*turns, strict=True))
    yield ratio(measure, ours, released, at_most=0.67, unit="s")


def _learn_one(rig: Rig, number: int) -> Sent:
    with watching(rig.engine.ledger) as sent:
        rig.client.add_trajectories(WORKSPACE, [runs.three_calls(number)])
        if rig.runner.run_next("direct") != "succeeded":
            raise SystemExit("a trajectory was not learned")
    return sent


def _released(stage: Stage) -> Path:
    """Only its own code: both run on this environment's libraries."""
    source, installed = stage.room("released-source"), stage.folder / "released"
    if not installed.exists():
        archive = ["git", "-C", REPOSITORY, "archive", _RELEASE]
        packed = subprocess.run(archive, check=True, capture_output=True).stdout
        with tarfile.open(fileobj=io.BytesIO(packed)) as files:
            files.extractall(source, filter="data")
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        subprocess.run([*pip, "--no-deps", "--target", installed, source], check=True)
    return installed


def _ingest(stage: Stage, tree: Path, file: Path) -> float:
    """The whole command's seconds of CPU, with its start, on an empty store."""
    shutil.rmtree(stage.room("airline"))
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    processes = stage.processes("airline", PYTHONPATH=str(tree), PYTHONDONTWRITEBYTECODE="")
    done = processes.run("ingest", file, "-w", WORKSPACE)
    if done.returncode:
        raise SystemExit(done.stderr)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
