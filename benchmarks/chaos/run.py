"""The same jobs twice, first in peace and then under faults, and what came of them."""

import random
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import count
from pathlib import Path

from benchmarks.chaos.cluster import TIMEOUT_SECONDS, Cluster
from benchmarks.chaos.faults import Faults
from benchmarks.chaos.taught import composed, every, rules, taught, tool_calls, traced_runs
from benchmarks.chaos.traffic import Traffic
from benchmarks.chaos.workload import Submission, workload
from memory_ops.kinds.task.spans.ledger import waiting
from memory_ops.ledger import parts
from memory_ops.models.ids import now
from memory_ops.settings import JobSettings
from remq import Client
from tests.support import runs
from tests.support.rig import eventually

STORM = "A gateway, a worker, Redis, PostgreSQL and the index at once"


@dataclass(frozen=True)
class Plan:
    seed: int = 1
    jobs: int = 2_000
    rounds: int = 2
    """How often each fault strikes."""
    storm: bool = True
    fault_seconds: float = 10
    llm_timeout_seconds: float = 10
    job_settings: JobSettings = field(default_factory=JobSettings)


@dataclass
class During:
    """Requests that began and ended while a fault lasted."""

    strikes: int = 0
    seconds: float = 0
    writes_accepted: int = 0
    reads: int = 0
    reads_answered: int = 0


@dataclass(frozen=True)
class Verdict:
    what: str
    measured: str
    holds: bool


@dataclass(frozen=True)
class Report:
    faults: dict[str, During]
    verdicts: list[Verdict]
    resumed_after: list[float]
    retries: Counter
    """How often a part was held up, by the cause that its worker logged."""


def run(plan: Plan, folder: Path, say: Callable[[str], None] = lambda text: None) -> Report:
    settings = {f"REMQ_JOBS__{name.upper()}": str(value) for name, value in plan.job_settings}
    settings["REMQ_LLM__TIMEOUT_SECONDS"] = str(plan.llm_timeout_seconds)
    calm, wild = (workload(plan.seed, plan.jobs, prefix) for prefix in ("calm", "wild"))
    with ExitStack() as stack:
        cluster = Cluster(stack, folder, settings)

        say("With no faults")
        peaceful = stack.enter_context(closing(Traffic(cluster)))
        for submission in calm:
            peaceful.submit(submission)
        calm_jobs = peaceful.acknowledged()
        _drain(cluster)

        traffic = stack.enter_context(closing(Traffic(cluster)))
        faults = Faults(
            cluster,
            random.Random(plan.seed),
            plan.fault_seconds,
            plan.job_settings.lease_seconds,
            plan.llm_timeout_seconds,
            _filler(cluster),
        )
        read_from = next(its.workspace for its in calm if not its.is_trace)
        during = _strike(plan, faults, traffic, wild, read_from, say)
        wild_jobs = traffic.acknowledged()
        say("Waiting for the last jobs")
        _drain(cluster)

        verdicts = [
            *_jobs_ended(cluster.clients[0], [its for its in wild if not its.is_trace], wild_jobs),
            _same_contributions(taught(cluster, calm, calm_jobs), taught(cluster, wild, wild_jobs)),
            _same_calls(tool_calls(cluster, calm), tool_calls(cluster, wild)),
            _same_rules(rules(cluster, calm), rules(cluster, wild)),
            _all_composed(composed(cluster, wild)),
            _one_run_each([its.number for its in wild if its.is_trace], traced_runs(cluster, wild)),
            _index_agrees(cluster.clients[0]),
            _no_crashes(cluster, traffic),
        ]
        held_up = cluster.events("part_set_back", "worker_lost", "part_interrupted")
        retries = Counter(event.get("code", event["event"]) for event in held_up)
        return Report(during, verdicts, faults.resumed_after, retries)


def _strike(
    plan: Plan,
    faults: Faults,
    traffic: Traffic,
    submissions: Sequence[Submission],
    read_from: str,
    say: Callable[[str], None],
) -> dict[str, During]:
    """A fault doesn't wait for the backlog of the one before it to clear."""
    strikes = faults.each() | ({STORM: faults.storm} if plan.storm else {})
    order = list(strikes) * plan.rounds
    faults.chance.shuffle(order)
    during = {name: During() for name in strikes}
    for position, name in enumerate(order):
        say(f"{position + 1} of {len(order)}: {name}")
        lead = plan.fault_seconds * faults.chance.uniform(0.1, 0.4)
        share = submissions[position :: len(order)]
        with traffic.flowing(share, lead + plan.fault_seconds, read_from):
            time.sleep(lead)
            began = time.monotonic()
            strikes[name]()
            ended = time.monotonic()
        writes, reads = (
            [its for its in requests if began <= its.began and its.ended <= ended]
            for requests in (traffic.writes, traffic.reads)
        )
        tally = during[name]
        tally.strikes += 1
        tally.seconds += ended - began
        tally.writes_accepted += len(writes)
        tally.reads += len(reads)
        tally.reads_answered += sum(read.answered for read in reads)
    return during


def _filler(cluster: Cluster) -> Callable[[threading.Event], None]:
    """Extra jobs, for a fault that needs an LLM call and finds the workload's all answered."""
    numbers = count()

    def keep_busy(reached: threading.Event) -> None:
        def fed() -> bool:
            if reached.wait(0.2):
                return True
            with cluster.ledger.read() as db:
                depth = parts.depth(db, "llm")
            if not depth.ready:
                # The LLM reads every run that has an error.
                extra = runs.rejected_push(run_id=next(numbers))
                cluster.clients[0].add_trajectories("extra", [extra])
            return False

        eventually(fed, TIMEOUT_SECONDS)

    return keep_busy


def _drain(cluster: Cluster) -> None:
    def idle() -> bool:
        with cluster.ledger.read() as db:
            if waiting.due(db, now() + timedelta(days=1), limit=1):
                return False
        client = cluster.clients[0]
        return not any(client.list_jobs(status=s, limit=1).total for s in ("queued", "running"))

    eventually(idle, TIMEOUT_SECONDS, pause=0.3)


def _jobs_ended(
    client: Client, submissions: Sequence[Submission], acknowledged: dict[int, str]
) -> list[Verdict]:
    jobs = {job.id: job for job in every(client.list_jobs)}
    ours = [jobs[id_] for id_ in set(acknowledged.values()) if id_ in jobs]
    succeeded = sum(job.status == "succeeded" for job in ours)
    workspaces, kinds = {its.workspace for its in submissions}, {job.kind for job in ours}
    same_sort = [job for job in jobs.values() if job.workspace in workspaces and job.kind in kinds]
    background = [job for job in jobs.values() if job.kind not in kinds]
    failed = Counter(job.error.code for job in jobs.values() if job.status == "failed")
    return [
        Verdict(
            "Acknowledged jobs that succeeded",
            f"{succeeded:,} of {len(submissions):,}, "
            f"in at most {max(job.attempts for job in ours)} attempts",
            succeeded == len(submissions),
        ),
        Verdict(
            "Jobs made twice by a resent request",
            f"{len(same_sort) - len(ours)}",
            len(same_sort) == len(ours),
        ),
        Verdict(
            "Failed jobs, background ones included",
            f"{dict(failed) or 0}, with {len(background):,} in the background",
            not failed,
        ),
    ]


def _same_contributions(calm: dict[int, Counter], wild: dict[int, Counter]) -> Verdict:
    numbers = calm.keys() | wild.keys()
    same = sum(calm[number] == wild[number] for number in numbers)
    contributions = sum(its.total() - 1 for its in calm.values())
    return Verdict(
        "Sources whose contributions equal the fault-free run's",
        f"{same:,} of {len(numbers):,} ({contributions:,} contributions)",
        same == len(numbers) and contributions >= len(numbers) > 0,
    )


def _same_calls(calm: Counter, wild: Counter) -> Verdict:
    return Verdict(
        "Tool calls counted, against the fault-free run",
        f"{wild.total():,} against {calm.total():,}",
        calm == wild and calm.total() > 0,
    )


def _same_rules(calm: Counter, wild: Counter) -> Verdict:
    return Verdict(
        "Rules with the fault-free run's conditions and failures",
        f"{(calm & wild).total():,} of {wild.total():,}, against {calm.total():,}",
        calm == wild,
    )


def _all_composed(are_whole: list[bool]) -> Verdict:
    return Verdict(
        "Playbooks and error lessons that have taken in all their runs",
        f"{sum(are_whole):,} of {len(are_whole):,}",
        set(are_whole) == {True},
    )


def _one_run_each(sent: list[int], learned: Counter) -> Verdict:
    return Verdict(
        "Traces that became one learned run each",
        f"{sum(learned[number] == 1 for number in sent):,} of {len(sent):,}",
        learned == Counter(sent),
    )


def _index_agrees(client: Client) -> Verdict:
    found = client.check(wait=True).result.checked
    return Verdict(
        "`remq check`, with no repair",
        f"{found.memories:,} memories: {found.missing} missing, {found.stale} stale, "
        f"{found.stray} stray",
        found.agrees and found.memories > 0,
    )


def _no_crashes(cluster: Cluster, traffic: Traffic) -> Verdict:
    crashes = traffic.crashes + len(
        cluster.events("part_crashed", "periodic_task_crashed", "publisher_crashed", "Exception in")
    )
    return Verdict(
        "Answers of 500, and crashes of parts or periodic tasks", str(crashes), not crashes
    )
