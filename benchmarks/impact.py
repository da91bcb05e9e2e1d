"""Are the verdicts and the retirements right, when the truth is known?

    python -m benchmarks.impact [null] [lift] [harmful] [helpful]

The agent is scripted: it succeeds at a set rate, which depends on whether a lesson was in the
block that it got. Every run is a retrieval and a score through the HTTP API, with a real search,
except in `null`, which needs too many runs for that (see `null_is_wrong`).
"""

import argparse
import gc
import random
import tempfile
from contextlib import AbstractContextManager
from functools import cache
from statistics import median
from unittest.mock import patch

from memory_ops.embedding.local import LocalEmbedder
from memory_ops.models.retrieval import RetrievalRequest
from memory_ops.recall.retrieve import retrieve
from remq._runtime.logs import route_to_logging
from tests.support.rig import Rig

TASK = "Refund the customer's order"
ADVICE = "Look the order up before refunding it."
LOOK_EVERY = 50

# The holdout, the success rate at the first run and at the last, and the share that report.
NULLS = [(0.5, 0.5, 0.5, 1.0), (0.1, 0.5, 0.5, 1.0), (0.5, 0.2, 0.8, 1.0), (0.5, 0.5, 0.5, 0.7)]

_embed = cache(LocalEmbedder.embed)


def null_is_wrong(rig: Rig, seed: int, runs: int = 500) -> bool:
    """Whether any look gives a verdict, though memory makes no difference.

    Arms come from `retrieve`, called without HTTP on a store with nothing to search. Scores go
    through the API as batches of trajectories, and so do the holdout and every look.
    """
    workspace, chance = f"null-{seed}", random.Random(seed)
    holdout, first_rate, last_rate, reporting = NULLS[seed % len(NULLS)]
    rig.client.edit_workspace(workspace, holdout=holdout)
    messages = [{"role": "user", "content": TASK}]
    for start in range(0, runs, LOOK_EVERY):
        batch = []
        for run in range(start, start + LOOK_EVERY):
            retrieve(rig.engine, workspace, RetrievalRequest(query=TASK, run_id=str(run)))
            score = int(chance.random() < first_rate + (last_rate - first_rate) * run / runs)
            if chance.random() < reporting:
                batch.append({"run_id": run, "task_id": "t", "score": score, "messages": messages})
        rig.client.add_trajectories(workspace, batch)
        if rig.client.get_impact(workspace).verdict != "undecided":
            return True
    return False


def first_verdict(
    rig: Rig, seed: int, without: float, with_it: float, runs: int = 1_500
) -> tuple[str, int]:
    """The verdict at the first look that gives one, and after how many runs."""
    workspace, chance = f"lift-{seed}", random.Random(seed)
    rig.note(TASK, ADVICE, workspace)
    rig.client.edit_workspace(workspace, holdout=0.5)
    for run in range(1, runs + 1):
        _run(rig, workspace, run, chance, without, with_it)
        if run % LOOK_EVERY == 0:
            verdict = rig.client.get_impact(workspace).verdict
            if verdict != "undecided":
                return verdict, run
    return "undecided", runs


def retired_after(rig: Rig, seed: int, without: float, with_it: float, runs: int) -> int | None:
    """After how many runs that match it a planted lesson is retired, if it is."""
    workspace, chance = f"planted-{with_it}-{seed}", random.Random(seed)
    [lesson] = rig.note(TASK, ADVICE, workspace).result.created
    for run in range(1, runs + 1):
        _run(rig, workspace, run, chance, without, with_it)
        if run % 10 == 0 and rig.client.get_memory(workspace, lesson).status == "retired":
            return run
    return None


def _run(
    rig: Rig, workspace: str, run: int, chance: random.Random, without: float, with_it: float
) -> None:
    block = rig.client.retrieve(workspace, TASK, run_id=str(run)).text
    succeeded = chance.random() < (with_it if ADVICE in block else without)
    rig.client.report_outcome(workspace, int(succeeded), run_id=str(run))


def null(rig: Rig) -> str:
    wrong = sum(null_is_wrong(rig, seed) for seed in range(200))
    return f"no effect: a wrong verdict in {wrong} of 200 experiments of 500 runs"


def lift(rig: Rig) -> str:
    verdicts = [first_verdict(rig, seed, 0.5, 0.7) for seed in range(10)]
    found = [runs for verdict, runs in verdicts if verdict == "helps"]
    return f"0.5 to 0.7: found within 1,500 runs in {_tally(found, 10)}"


def harmful(rig: Rig) -> str:
    retired = [runs for seed in range(10) if (runs := retired_after(rig, seed, 0.6, 0.2, 200))]
    return f"0.6 to 0.2: retired within 200 runs in {_tally(retired, 10)}"


def helpful(rig: Rig) -> str:
    retired = [runs for seed in range(5) if (runs := retired_after(rig, seed, 0.2, 0.3, 400))]
    return f"0.2 to 0.3: retired within 400 runs in {_tally(retired, 5)}"


def _tally(runs: list[int], of: int) -> str:
    spread = f" (median {median(runs):g} runs, most {max(runs)})" if runs else ""
    return f"{len(runs)} of {of}{spread}"


def embedding_once() -> AbstractContextManager:
    """Every run asks the same thing, and embedding it would be half of each search."""
    return patch.object(LocalEmbedder, "embed", lambda self, texts: _embed(self, tuple(texts)))


def main() -> None:
    parts = {part.__name__: part for part in (null, lift, harmful, helpful)}
    parser = argparse.ArgumentParser(description="Simulate experiments and retirements.")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(parts)}")
    names = parser.parse_args().parts or list(parts)
    if unknown := set(names) - set(parts):
        parser.error(f"no such part: {', '.join(unknown)}")
    route_to_logging()
    for name in names:
        with tempfile.TemporaryDirectory() as folder, embedding_once():
            rig = Rig(data_dir=folder)
            gc.freeze()  # or every full collection walks all that was imported
            with rig.http:
                print(parts[name](rig), flush=True)
            rig.close()


if __name__ == "__main__":
    main()
