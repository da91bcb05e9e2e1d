"""How loading scales with size."""

import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

import psutil

from benchmarks.speed.stage import WORKSPACE, Stage, write_dump
from benchmarks.speed.throughput import trajectory
from benchmarks.speed.timing import Result, ratio
from tests.support.processes import write_runs
from tests.support.rig import eventually

_LOADS = ("trajectories", "import")


def growth(stage: Stage) -> Iterator[Result]:
    texts = stage.corpus.memories

    def trajectories(path: Path, count: int) -> Path:
        return write_runs(path, map(trajectory, range(count)))

    def memories(path: Path, count: int) -> Path:
        return write_dump(path, texts[:count])

    for command, write, size in (("ingest", trajectories, 200), ("import", memories, 1_000)):
        small, large = (_load(stage, command, write, count) for count in (size, 10 * size))
        measure = f"`remq {command}` of {10 * size:,} over {size:,}"
        yield ratio(f"{measure}: time", large[0], small[0], at_most=12, unit="s")
        yield ratio(f"{measure}: peak memory", large[1], small[1], at_most=1.25, unit="MB")


def _load(
    stage: Stage, command: str, write: Callable[[Path, int], Path], count: int
) -> tuple[float, float]:
    """Seconds from the first job's start to the last one's end, and the most that was resident."""
    shutil.rmtree(stage.room("growth"))
    processes = stage.processes("growth")
    file = write(processes.folder / "input.jsonl", count)
    loading, peak = processes.start(command, file, "-w", WORKSPACE), 0
    watched = psutil.Process(loading.popen.pid)

    def ended() -> bool:
        nonlocal peak
        peak = max(peak, watched.memory_info().rss)
        return loading.popen.poll() is not None

    eventually(ended, seconds=3_600, pause=0.1)
    if loading.popen.returncode:
        raise SystemExit(loading.log)
    gateway = processes.serve()
    jobs = [job for job in gateway.client.list_jobs(limit=1_000).items if job.kind in _LOADS]
    gateway.stop()
    span = max(job.finished_at for job in jobs) - min(job.created_at for job in jobs)
    return span.total_seconds(), peak / 1e6
