"""Where a retrieval's time goes: the engine in this process, with a timer around each step."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from statistics import median
from unittest.mock import patch

from benchmarks.speed.stage import TOP_K, WORKSPACE, Stage
from benchmarks.speed.timing import WARM_UP, Result
from memory_ops.index import edge
from memory_ops.ledger import index_state, outcome_experiments
from memory_ops.memories import search
from memory_ops.models.retrieval import RetrievalRequest
from memory_ops.outcomes.backlog import close_backlog
from memory_ops.recall.retrieve import retrieve
from memory_ops.registry import open_engine
from memory_ops.settings import Settings

_STEPS = {
    "embedding the query": [(search, "embed")],
    "searching the index": [(edge, "search_shard")],
    "reading the hits' rows": [(search, "_rows")],
    "reading the holdout and the index's name": [
        (outcome_experiments, "standing"),
        (index_state, "live"),
    ],
}


def steps(stage: Stage) -> Iterator[Result]:
    stage.remq("remq", {WORKSPACE: stage.corpus.memories}).stop()
    engine = open_engine(Settings(data_dir=stage.room("remq") / "data"))
    stage.callback(engine.close)
    stage.callback(close_backlog, engine)
    stage.enter_context(engine.helper.doing(lambda: None))  # or the steps would overlap
    spent: Counter[str] = Counter()

    def timed(step: str, function: Callable) -> Callable:
        def call(*arguments):
            started = time.perf_counter()
            result = function(*arguments)
            spent[step] += 1_000 * (time.perf_counter() - started)
            return result

        return call

    for step, places in _STEPS.items():
        for module, name in places:
            stage.enter_context(patch.object(module, name, timed(step, getattr(module, name))))
    rest, samples = "ranking, the relevance floor, repeats and the block", []
    for query in stage.corpus.queries:
        spent.clear()
        timed(rest, retrieve)(engine, WORKSPACE, RetrievalRequest(query=query, top_k=TOP_K))
        spent[rest] -= sum(spent[step] for step in _STEPS)
        samples.append(spent.copy())
    for step in (*_STEPS, rest):
        ms = median(sample[step] for sample in samples[WARM_UP:])
        yield Result(f"In a retrieval: {step}", f"p50 {ms:.1f} ms")
