"""How the learning of one workspace scales with workers."""

import random
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import fmean

import psutil
import psycopg

from benchmarks.speed.stage import Stage
from benchmarks.speed.timing import Result
from tests.support import runs, scripted_everything
from tests.support.processes import Process, with_llm
from tests.support.qdrant_stand_in import QdrantStandIn
from tests.support.scripted_llm import ScriptedLLM
from tests.support.servers import PostgresServer, RedisServer

_THREADS = 8
_ROUNDS = 10
# The workers, and the seconds that the LLM takes.
_SET_UPS = ((1, 1), (2, 1), (4, 1), (4, 4))
_SAMPLE_SECONDS = 0.02
_IS_LOCKED = """
SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND granted
AND (classid::bigint << 32 | objid::bigint) = hashtextextended(%s, 0)
"""
_TOOLS = [
    f"{verb}_{noun}"
    for verb in ("list", "check", "copy", "archive")
    for noun in ("invoices", "orders", "tickets", "contracts", "shipments", "accounts")
]


def trajectory(number: int) -> dict:
    return runs.three_calls(number, random.Random(number).sample(_TOOLS, 3))


def throughput(stage: Stage) -> Iterator[Result]:
    def slowly(body):
        time.sleep(llm_seconds)
        return scripted_everything.answer(body)

    llm = stage.enter_context(ScriptedLLM(slowly))
    database_url = stage.enter_context(PostgresServer()).new_database()
    processes = stage.processes(
        "throughput",
        REMQ_DATABASE_URL=database_url,
        REMQ_BROKER_URL=stage.enter_context(RedisServer()).url,
        REMQ_INDEX__BACKEND="qdrant",
        REMQ_INDEX__URL=stage.enter_context(QdrantStandIn()).url,
        REMQ_WORKER__LLM_THREADS=str(_THREADS),
        **with_llm(llm),
    )
    client, workers = processes.serve().client, []

    def learn(workspace: str, count: int):
        return client.add_trajectories(workspace, map(trajectory, range(count)), wait=True)

    for count, llm_seconds in _SET_UPS:
        workers += [processes.start("worker") for _ in range(count - len(workers))]
        for worker in workers:
            worker.wait_until(lambda worker=worker: "worker_started" in worker.log)
        threads, workspace = count * _THREADS, f"timed-{count}-{llm_seconds}"
        learn(f"warm-up-{count}-{llm_seconds}", 2 * threads)
        used, asked = _cpu_seconds(workers), len(llm.requests)
        stand_ins = time.process_time()
        psutil.cpu_percent()  # starts its clock
        with _sampling_the_lock(database_url, workspace) as samples:
            job = learn(workspace, _ROUNDS * threads)
        seconds, busy = (job.finished_at - job.created_at).total_seconds(), psutil.cpu_percent()
        cpu = 1_000 * (_cpu_seconds(workers) - used) / job.progress.total
        stand_ins = 1_000 * (time.process_time() - stand_ins) / job.progress.total
        # The same threads rewrite the tools' guides meanwhile, so those calls count too.
        share = (len(llm.requests) - asked) * llm_seconds / threads / seconds
        rate, locked = job.progress.total / seconds, fmean(samples)
        figure = (
            f"{share:.0%} of ideal: {rate:.1f} trajectories a second, "
            f"{cpu:.0f} ms of workers' CPU each and {stand_ins:.0f} ms of the stand-ins', "
            f"cores {busy:.0f}% busy"
        )
        measure = f"Throughput of {count} × {_THREADS} threads with a {llm_seconds} s LLM"
        yield Result(measure, figure, "at least 85%", share >= 0.85)
        figure = f"held {locked:.0%} of the time, which would allow {rate / locked:.0f} a second"
        yield Result("Its workspace's lock", figure, "at least 100", rate / locked >= 100)


@contextmanager
def _sampling_the_lock(database_url: str, workspace: str) -> Iterator[list[int]]:
    samples, over = [], threading.Event()

    def sample() -> None:
        with psycopg.connect(database_url, autocommit=True) as db:
            while not over.wait(_SAMPLE_SECONDS):
                samples.append(db.execute(_IS_LOCKED, [workspace]).fetchone()[0])

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        yield samples
    finally:
        over.set()
        sampler.join()


def _cpu_seconds(processes: list[Process]) -> float:
    parents = [psutil.Process(each.popen.pid) for each in processes]
    return sum(sum(p.cpu_times()[:2]) for parent in parents for p in (parent, *parent.children()))
