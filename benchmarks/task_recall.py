"""Do the memories from some tasks name the tools that other tasks need, as well as raw runs do?

    python -m benchmarks.task_recall gpt-4o-airline.jsonl

The files share a workspace. Remq learns, with no LLM, from all the runs of one half of the tasks.
Each run of the other half is then a query: its first two user messages. The needed tools only
score the answers; Remq never sees them.
"""

import argparse
import re
import tempfile
from collections import Counter
from pathlib import Path
from statistics import mean

import numpy as np

import remq
from benchmarks.task_runs import Run, read_runs
from memory_ops.embedding.make import make_embedder
from memory_ops.text.tokens import estimate_tokens
from remq._config import load_settings

TOP_K = 3
BATCH = 200
# Model-written. Each shares a word with the requests of at least one of the data sets.
OFF_TOPIC = (
    "Fix the failing unit test in the payment module",
    "Upgrade postgres to version 16",
    "Update the user details in the CRM",
    "Cancel my gym membership",
    "Hi! I'd like to cancel my newspaper delivery, please.",
    "Book a tennis court for Sunday",
    "Change the oil in my motorbike",
    "I want a refund for these shoes",
    "How do birds stay in flight for days?",
    "Add a dark mode to the settings page",
    "My dishwasher shows no power and has been off for hours",
    "Clean the sensor data and drop the outliers",
    "Send the parcel to our Lisbon office",
    "Delete the old Docker images",
    "Forward the syslog stream to the collector",
    "What is the plot of Hamlet?",
    "Create an index on the orders table",
    "Rename the master branch to main",
    "红烧肉怎么做才好吃？",
    "¿Quién escribió Cien años de soledad?",
)


def learn(memory: remq.Remq, workspace: str, runs: list[Run]) -> str:
    """Says what it then holds."""
    for start in range(0, len(runs), BATCH):
        batch = [run.trajectory for run in runs[start : start + BATCH]]
        job = memory.add_trajectories(workspace, batch, wait=True)
        if job.status != "succeeded":
            raise SystemExit(f"Learning ended as {job.status}: {job.error}")
    held = memory.list_memories(workspace, kind="task", limit=1_000).items
    types = Counter(each.metadata.get("type") for each in held)
    return f"{len(runs)} runs gave {len(held)} active task memories: {dict(types)}"


def nearest_runs(taught: list[Run], asked: list[Run]) -> list[str]:
    """For each query, the successes whose own queries are nearest by Remq's embedder."""
    embedder = make_embedder(load_settings().embedding)
    successes = [run for run in taught if run.score == 1]
    known = np.array(embedder.embed([run.query for run in successes]))
    return [
        "\n".join(successes[at].text for at in np.argsort(-known @ query)[:TOP_K])
        for query in embedder.embed([run.query for run in asked])
    ]


def report(label: str, asked: list[Run], answers: list[str], tools: frozenset[str]) -> None:
    """An answer that names no tool has a precision of 0."""
    named = [tools.intersection(re.findall(r"\w+(?:\.\w+)?", answer)) for answer in answers]
    pairs = [(run.needed, its) for run, its in zip(asked, named, strict=True)]
    recall = mean(len(needed & its) / len(needed) for needed, its in pairs)
    precision = mean(len(needed & its) / max(len(its), 1) for needed, its in pairs)
    tokens = mean(map(estimate_tokens, answers))
    print(f"  {label:<18} recall {recall:.3f}  precision {precision:.3f}  tokens {tokens:,.0f}")


def compare(memory: remq.Remq, runs: list[Run], half: int) -> None:
    tools = frozenset().union(*(run.needed for run in runs))
    taught = [run for run in runs if run.half == half]
    asked = list({run.query: run for run in runs if run.half != half and run.needed}.values())
    workspace = ("even", "odd")[half]
    print(f"From the {workspace} tasks, {learn(memory, workspace, taught)}")

    def answer(query: str) -> str:
        return memory.retrieve(workspace, query, top_k=TOP_K, preview=True).text

    answers = [answer(run.query) for run in asked]
    print(f"  {len(asked)} queries, of which {answers.count('')} got nothing")
    report("Remq", asked, answers, tools)
    report("nearest raw runs", asked, nearest_runs(taught, asked), tools)
    strays = list(filter(answer, OFF_TOPIC))
    print(
        f"  {len(strays)} of {len(OFF_TOPIC)} off-topic queries got something",
        *strays,
        sep="\n    ",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, nargs="+", help="JSON Lines files of runs")
    parser.add_argument("--count", action="store_true", help="only count what each file teaches")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, remq.Remq(data_dir=folder) as memory:
        if options.count:
            for number, path in enumerate(options.data):
                print(f"{path.name}: {learn(memory, f'file-{number}', read_runs(path))}")
        else:
            runs = [run for path in options.data for run in read_runs(path)]
            for half in (0, 1):
                compare(memory, runs, half)


if __name__ == "__main__":
    main()
