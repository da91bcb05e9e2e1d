"""Small jobs of every kind. What each teaches doesn't depend on the order in which they run."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import httpx

from remq import Client, Job, RetryableError
from tests.integration.otlp import exports
from tests.support import runs

_THINGS = ("invoices", "parcels", "tickets", "accounts", "bookings", "licences", "payslips")
_PLACES = ("Lima", "Oslo", "Accra", "Hanoi", "Quito", "Perth", "Turin", "Osaka", "Leeds")
_GAMES = ("chess", "tennis", "cello", "rugby", "bridge")
_START = datetime(2025, 1, 1, tzinfo=UTC)
_JOBS_IN_A_WORKSPACE = 100


@dataclass(frozen=True)
class Submission:
    number: int
    workspace: str
    add: Callable[..., Job | None]
    arguments: tuple
    options: dict

    @property
    def is_trace(self) -> bool:
        """It has no job of its own: a sweeper later queues it with others."""
        return self.add is _export

    def send(self, client: Client) -> Job | None:
        key = f"job-{self.number}"
        return self.add(
            client, self.workspace, *self.arguments, idempotency_key=key, **self.options
        )


def workload(seed: int, jobs: int, prefix: str) -> list[Submission]:
    """So many jobs, and a tenth as many traces. Each seed gives the same, but for `prefix`."""
    chance = random.Random(seed)
    workspaces = [f"{prefix}-{n}" for n in range(max(2, jobs // _JOBS_IN_A_WORKSPACE))]
    makers = chance.choices([_trajectory, _conversation, _note, _tool_calls], [11, 4, 3, 2], k=jobs)
    submissions = [
        Submission(number, chance.choice(workspaces), *make(chance, number))
        for number, make in enumerate(makers)
    ]
    traced = [f"{prefix}-traced-{n}" for n in range(math.ceil(len(workspaces) / 10))]
    for number in range(jobs, jobs + jobs // 10):
        trace = Submission(number, chance.choice(traced), *_trace(chance, number))
        submissions.insert(chance.randrange(len(submissions)), trace)
    return submissions


def _trajectory(chance: random.Random, number: int) -> tuple:
    """Goals come from a small set, so that workers race to store the same lesson."""
    thing, place = chance.choice(_THINGS), chance.choice(_PLACES)
    steps = [runs.call("search", {"kind": thing}, ["one", "two"])]
    if chance.random() < 0.3:
        steps.append(runs.call("archive", {}, "Error: the office is required"))
    steps.append(runs.call("archive", {"office": place}))
    goal = runs.user(f"Please archive the {thing} of our office in {place}.")
    # Without feedback, the LLM would read a run only if no run like it had come first.
    fields = {"run_id": f"run-{number}", "feedback": "The office confirmed it."}
    run = runs.run(goal, *steps, runs.agent("They are archived."), **fields)
    return Client.add_trajectories, ([run],), {}


def _conversation(chance: random.Random, number: int) -> tuple:
    said = f"I live in {chance.choice(_PLACES)}. I play {chance.choice(_GAMES)}."
    options = {"conversation_id": f"talk-{number}", "time": _START + timedelta(hours=number)}
    return Client.add_conversation, (chance.choice(("ana", "bo")), [runs.user(said)]), options


def _note(chance: random.Random, number: int) -> tuple:
    note = {
        "when_to_use": f"Restoring the {chance.choice(_THINGS)} of batch {number}",
        "content": f"Ask the office in {chance.choice(_PLACES)} for tape {number}.",
    }
    return Client.add_memories, ([note],), {}


def _tool_calls(chance: random.Random, number: int) -> tuple:
    """With no ids, so that only the idempotency key keeps a resent call from counting twice."""
    call = {
        "tool": "search",
        "input": {"kind": chance.choice(_THINGS)},
        "output": "two found",
        "success": True,
        "task": f"Find batch {number}",
    }
    return Client.add_tool_calls, ([call],), {}


def _trace(chance: random.Random, number: int) -> tuple:
    task = f"Push my branch for the {chance.choice(_THINGS)} in {chance.choice(_PLACES)}"
    return _export, (task, f"{number:032x}"), {}


def _export(client: Client, workspace: str, task: str, trace: str, idempotency_key: str) -> None:
    """As an OTLP exporter does, which has no key."""
    body = exports.request(exports.traced(task, trace=trace), service=workspace)
    try:
        answer = client._http.post("/v1/traces", json=body)
    except httpx.TransportError as error:
        raise RetryableError(str(error)) from error
    if answer.status_code == httpx.codes.SERVICE_UNAVAILABLE:
        raise RetryableError(answer.text)
    answer.raise_for_status()
