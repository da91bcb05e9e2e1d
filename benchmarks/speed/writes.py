"""How learning scales with workers, and loading with size."""

import random
import shutil
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import psutil

from benchmarks.speed.stage import WORKSPACE, Stage, write_dump
from benchmarks.speed.timing import Result, ratio
from tests.support import runs, scripted_everything
from tests.support.processes import Process, with_llm, write_runs
from tests.support.qdrant_stand_in import QdrantStandIn
from tests.support.rig import eventually
from tests.support.scripted_llm import ScriptedLLM
from tests.support.servers import PostgresServer, RedisServer

_THREADS = 8
_LLM_SECONDS = 1
_ROUNDS = 10
_LOADS = ("trajectories", "import")
_TOOLS = [
    f"{verb}_{noun}"
    for verb in ("list", "check", "copy", "archive")
    for noun in ("invoices", "orders", "tickets", "contracts", "shipments", "accounts")
]


def throughput(stage: Stage) -> Iterator[Result]:
    def slowly(body):
        time.sleep(_LLM_SECONDS)
        return scripted_everything.answer(body)

    llm = stage.enter_context(ScriptedLLM(slowly))
    processes = stage.processes(
        "throughput",
        REMQ_DATABASE_URL=stage.enter_context(PostgresServer()).new_database(),
        REMQ_BROKER_URL=stage.enter_context(RedisServer()).url,
        REMQ_INDEX__BACKEND="qdrant",
        REMQ_INDEX__URL=stage.enter_context(QdrantStandIn()).url,
        REMQ_WORKER__LLM_THREADS=str(_THREADS),
        **with_llm(llm),
    )
    client, workers = processes.serve().client, []

    def learn(workspace: str, count: int):
        return client.add_trajectories(workspace, map(_trajectory, range(count)), wait=True)

    for count in (1, 2, 4):
        workers += [processes.start("worker") for _ in range(count - len(workers))]
        for worker in workers:
            worker.wait_until(lambda worker=worker: "worker_started" in worker.log)
        threads = count * _THREADS
        learn(f"warm-up-{count}", 2 * threads)
        used, asked = _cpu_seconds(workers), len(llm.requests)
        stand_ins = time.process_time()
        psutil.cpu_percent()  # starts its clock
        job = learn(f"timed-{count}", _ROUNDS * threads)
        seconds, busy = (job.finished_at - job.created_at).total_seconds(), psutil.cpu_percent()
        cpu = 1_000 * (_cpu_seconds(workers) - used) / job.progress.total
        stand_ins = 1_000 * (time.process_time() - stand_ins) / job.progress.total
        # The same threads rewrite the tools' guides meanwhile, so those calls count too.
        share = (len(llm.requests) - asked) * _LLM_SECONDS / threads / seconds
        figure = (
            f"{share:.0%} of ideal: {job.progress.total / seconds:.1f} trajectories a second, "
            f"{cpu:.0f} ms of workers' CPU each and {stand_ins:.0f} ms of the stand-ins', "
            f"cores {busy:.0f}% busy"
        )
        measure = f"Throughput of {count} × {_THREADS} threads with a 1 s LLM"
        yield Result(measure, figure, "at least 85%", share >= 0.85)


def growth(stage: Stage) -> Iterator[Result]:
    texts = stage.corpus.memories

    def trajectories(path: Path, count: int) -> Path:
        return write_runs(path, map(_trajectory, range(count)))

    def memories(path: Path, count: int) -> Path:
        return write_dump(path, texts[:count])

    for command, write, size in (("ingest", trajectories, 200), ("import", memories, 1_000)):
        small, large = (_load(stage, command, write, count) for count in (size, 10 * size))
        measure = f"`remq {command}` of {10 * size:,} over {size:,}"
        yield ratio(f"{measure}: time", large[0], small[0], at_most=12, unit="s")
        yield ratio(f"{measure}: peak memory", large[1], small[1], at_most=1.25, unit="MB")


def _trajectory(number: int) -> dict:
    """A request of its own, settled with three of the agent's tools."""
    request, *_, reply = runs.distinct(number)["messages"]
    tools = random.Random(number).sample(_TOOLS, 3)
    return runs.run(request, *(runs.call(tool, {"batch": number}) for tool in tools), reply)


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


def _cpu_seconds(processes: list[Process]) -> float:
    parents = [psutil.Process(each.popen.pid) for each in processes]
    return sum(sum(p.cpu_times()[:2]) for parent in parents for p in (parent, *parent.children()))
