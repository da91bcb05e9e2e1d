"""How long a retrieval takes: beside peers, at size, among other tenants, and under load."""

import json
from collections.abc import Iterator

import numpy as np
import psutil

from benchmarks.speed import peers
from benchmarks.speed.stage import WORKSPACE, Stage, retrieval
from benchmarks.speed.timing import Endpoint, Result, Times, in_turns, per_second, ratio
from memory_ops.settings.embedding import MINILM, MINILM_INT8
from tests.support import runs
from tests.support.processes import Process, with_llm
from tests.support.rig import eventually
from tests.support.scripted_llm import Hang, ScriptedLLM

_OWN, _SERVED = "its own int8 embedder", "the embedding server"
_MEM0 = "mem0 on faiss"
_CLIENTS, _CROWDS_QUERIES = 32, 1_280


def beside_peers(stage: Stage) -> Iterator[Result]:
    remote = {"REMQ_EMBEDDING__MODEL": MINILM, "REMQ_EMBEDDING__BASE_URL": stage.embedding_url}
    rivals = {
        _MEM0: peers.mem0(stage, "mem0", MINILM),
        "ReMe on Chroma": peers.reme(stage, "chroma", MINILM),
        "ReMe on `local`": peers.reme(stage, "local", MINILM, every=20),
    }
    endpoints = {
        f"Remq, {_OWN}": retrieval(_ten_thousand(stage)),
        f"The floor, {_OWN}": _floor(stage, "floor", MINILM_INT8),
        f"Remq, {_SERVED}": retrieval(
            stage.remq("remq-served", {WORKSPACE: stage.corpus.memories}, **remote)
        ),
        f"The floor, {_SERVED}": _floor(stage, "floor-served", MINILM, stage.embedding_url),
        **rivals,
        f"{_MEM0}, the server running int8": peers.mem0(stage, "mem0-int8", MINILM_INT8),
    }
    times = in_turns(endpoints, stage.corpus.queries)
    for name, taken in times.items():
        found = f"{np.mean(taken.found):.1f} results"
        yield Result(name, f"p50 {taken.p50:,.1f} ms, p95 {taken.p95:,.1f} ms, {found}")
    for embedder in (_OWN, _SERVED):
        ours, floor = times[f"Remq, {embedder}"].p50, times[f"The floor, {embedder}"].p50
        yield ratio(f"Remq over the floor, {embedder}", ours, floor, at_most=1.3)
    fastest = min(rivals, key=lambda name: times[name].p50)
    speed = times[fastest].p50 / times[f"Remq, {_OWN}"].p50
    measure = f"Speed with {_OWN}, over the fastest peer's ({fastest})"
    yield Result(measure, f"{speed:.2f}×", "at least 1.5×", speed >= 1.5)
    ours, theirs = times[f"Remq, {_SERVED}"].p50, times[_MEM0].p50
    yield ratio(f"Remq over {_MEM0}, both on {_SERVED}", ours, theirs, at_most=1)
    yield from _crowded(stage, {name: its for name, its in endpoints.items() if "ReMe" not in name})


def _crowded(stage: Stage, endpoints: dict[str, Endpoint]) -> Iterator[Result]:
    stored = len(stage.corpus.memories)
    unasked = list(stage.corpus.enlarged(stored + _CROWDS_QUERIES))[stored:]
    rates = per_second(endpoints, unasked, _CLIENTS)
    for name, rate in rates.items():
        figure = f"{rate:,.0f} a second, {rate / rates[_MEM0]:.2f}× mem0's"
        yield Result(f"{_CLIENTS} clients: {name}", figure)


def at_size(stage: Stage) -> Iterator[Result]:
    large = stage.remq("remq-large", {WORKSPACE: list(stage.corpus.enlarged(100_000))})
    large.client.compact(wait=True)
    endpoints = {"large": retrieval(large), "usual": retrieval(_ten_thousand(stage))}
    times = in_turns(endpoints, stage.corpus.queries)
    measure = "100,000 memories, compacted, over 10,000"
    yield ratio(measure, times["large"].p50, times["usual"].p50, at_most=1.5)
    resident = psutil.Process(large.popen.pid).memory_info().rss / 1e6
    yield Result("Resident at 100,000", f"{resident:,.0f} MB", "under 1,000 MB", resident < 1_000)


def among_tenants(stage: Stage) -> Iterator[Result]:
    texts = stage.corpus.memories
    small = {WORKSPACE: texts[:100]}
    others = {f"other-{number}": texts[number::1_000] for number in range(1_000)}
    endpoints = {
        "among": retrieval(stage.remq("remq-tenants", others | small)),
        "alone": retrieval(stage.remq("remq-small", small)),
    }
    times = in_turns(endpoints, stage.corpus.queries)
    measure = "100 memories among 1,000 workspaces of 10, over alone"
    yield ratio(measure, times["among"].p50, times["alone"].p50, at_most=1.2)


def under_load(stage: Stage) -> Iterator[Result]:
    llm = stage.enter_context(ScriptedLLM(Hang()))
    # A store of its own, since the erasure below compacts it.
    gateway = stage.remq("remq-busy", {WORKSPACE: stage.corpus.memories}, **with_llm(llm))
    read, queries = retrieval(gateway), stage.corpus.queries
    before = _timed(read, queries[0::3])

    gateway.client.add_trajectories("queued", map(runs.distinct, range(1_000)))
    eventually(lambda: llm.requests)
    busy = _timed(read, queries[1::3])
    accept = Endpoint(
        f"{gateway.url}/v1/workspaces/queued/trajectories",
        lambda query: {"trajectories": [_sixteen_kilobytes(query, stage.corpus.memories)]},
        lambda job: job["progress"]["total"],
    )
    times = in_turns({"accept": accept, "read": read}, queries[2::3][:120])

    llm.stop()
    gateway.client.erase_workspace("queued", wait=True)
    eventually(lambda: all(job.finished for job in gateway.client.list_jobs().items), seconds=600)
    # The quieter of the two, so that tidying up after the erasure can't flatter the ratio.
    idle = min(before.p95, _timed(read, queries[2::3][100:]).p95)
    measure = "p95 with 1,000 parts queued and the LLM hanging, over idle"
    yield ratio(measure, busy.p95, idle, at_most=1.5)
    measure = "Accepting a 16 kB trajectory, over a retrieval"
    yield ratio(measure, times["accept"].p50, times["read"].p50, at_most=1)


def _ten_thousand(stage: Stage) -> Process:
    return stage.remq("remq", {WORKSPACE: stage.corpus.memories})


def _floor(stage: Stage, room: str, *embedder: str) -> Endpoint:
    url = stage.module("floor", room, *embedder)
    return Endpoint(f"{url}/search", lambda query: {"query": query}, len)


def _timed(endpoint: Endpoint, queries: list[str]) -> Times:
    return in_turns({"Remq": endpoint}, queries)["Remq"]


def _sixteen_kilobytes(request: str, texts: list[str]) -> dict:
    steps, pages = [runs.user(request)], iter(texts)
    while len(json.dumps(steps)) < 16_000:
        hits = [{"id": at, "title": next(pages)} for at in range(12)]
        steps += [*runs.call("search", {"query": next(pages)}, hits), runs.agent(next(pages))]
    return runs.run(*steps)
