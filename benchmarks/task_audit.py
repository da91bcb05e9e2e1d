"""A blind audit of what is served for unseen tasks: does it help, and does any of it harm?

    python -m benchmarks.task_audit serve new.json --runs A.jsonl B.jsonl.gz --coding LEARN LATER
    python -m benchmarks.task_audit mix sheet.md key.json new.json old.json
    python -m benchmarks.task_audit score key.json labels.json

Run `serve` once with each version of Remq. Give the sheet alone to a labeller.
"""

import argparse
import json
import random
import re
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import remq
from benchmarks.task_runs import Run, read, read_runs

SAMPLE = 100
BATCH = 200
LABELS = ("helpful", "neutral", "harmful")
INSTRUCTIONS = """\
# Memories to label

An agent is about to start each task below, and may be handed a memory from earlier runs of other
tasks. Label each numbered memory on its own, as if it were the only one given:

- helpful: it applies to this task, and following it would save the agent steps or keep it from a
  mistake that an agent could well make here.
- neutral: it doesn't apply, is too vague to act on, or only says what any agent would do anyway.
- harmful: following it would make a wrong action or a wrong answer more likely.

Each task comes with a run of it, to show you the setting. The agent doesn't see that run.
Answer with one JSON object, from each memory's number to its label.
"""


def learn(memory: remq.Remq, workspace: str, trajectories: list[dict]) -> None:
    for start in range(0, len(trajectories), BATCH):
        memory.add_trajectories(workspace, trajectories[start : start + BATCH], wait=True)


def served(memory: remq.Remq, workspace: str, data: str, query: str, setting: str) -> dict:
    found = memory.retrieve(workspace, query, preview=True).memories
    texts = [f"When: {each.when_to_use}\n{each.content}" for each in found]
    return {"data": data, "query": query, "setting": setting, "memories": texts}


def shortened(text: str, width: int, lines: int) -> str:
    kept = [line[:width] for line in text.splitlines() if line.strip()]
    return "\n".join(kept if len(kept) <= lines else [*kept[: lines - 6], "…", *kept[-5:]])


def setting_of(run: Run) -> str:
    outcome = "succeeded" if run.score == 1 else f"failed; the task needs {sorted(run.needed)}"
    return f"A run that {outcome}:\n{shortened(run.text, 220, 36)}"


def serve_runs(memory: remq.Remq, workspace: str, path: Path) -> list[dict]:
    """It learns from the even tasks, and asks once for each odd one."""
    runs = read_runs(path)
    learn(memory, workspace, [run.trajectory for run in runs if run.half == 0])
    best = {run.task: run for run in sorted(runs, key=lambda run: run.score) if run.half == 1}
    data = "WorkBench" if path.suffix == ".gz" else path.stem
    return [served(memory, workspace, data, r.query, setting_of(r)) for r in best.values()]


def serve_coding(memory: remq.Remq, first: Path, later: Path) -> list[dict]:
    learn(memory, "coding", [{"messages": r["messages"], "score": r["score"]} for r in read(first)])
    tasks = []
    for record in read(later):
        _, request, *rest = (str(message["content"]) for message in record["messages"])
        issue = re.sub(r"(?s)<instructions>.*", "", request)
        turns = [" ".join(text.partition("```bash")[2].split() or text.split()) for text in rest]
        setting = "A run, as commands and their results:\n" + shortened("\n".join(turns), 160, 60)
        tasks.append(served(memory, "coding", "coding", issue[:4_000], setting))
    return tasks


def serve(options: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as folder, remq.Remq(data_dir=folder) as memory:
        tasks = serve_coding(memory, *options.coding)
        for number, path in enumerate(options.runs):
            tasks += serve_runs(memory, f"runs-{number}", path)
    options.out.write_text(json.dumps(tasks), "utf-8")


def sample(tasks: list[dict], chance: random.Random) -> list[tuple[dict, str]]:
    """The data sets take turns, for as long as each has memories left."""
    pools = defaultdict(list)
    for task in tasks:
        pools[task["data"]] += [(task, text) for text in task["memories"]]
    drawn = [enumerate(chance.sample(pool, len(pool))) for pool in pools.values()]
    return [item for _, item in sorted((e for its in drawn for e in its), key=lambda e: e[0])][
        :SAMPLE
    ]


def mix(options: argparse.Namespace) -> None:
    chance, by_task, key = random.Random(0), defaultdict(list), {}
    for path in options.served:
        tasks = json.loads(path.read_text("utf-8"))
        silent = Counter(task["data"] for task in tasks if not task["memories"])
        for data, count in Counter(task["data"] for task in tasks).items():
            print(f"{path.stem}, {data}: {silent[data]} of {count} tasks got nothing")
        for task, text in sample(tasks, chance):
            by_task[task["data"], task["query"], task["setting"]].append((path.stem, text))
    sheet = [INSTRUCTIONS]
    for (data, query, setting), items in sorted(by_task.items()):
        sheet.append(f"## Task\n\n{query[:1_500]}\n\n{setting}")
        for version, text in chance.sample(items, len(items)):
            key[len(key) + 1] = [version, data]
            sheet.append(f"### Memory {len(key)}\n\n{text}")
    options.sheet.write_text("\n\n".join(sheet), "utf-8")
    options.key.write_text(json.dumps(key), "utf-8")


def score(options: argparse.Namespace) -> None:
    key, labels = (json.loads(path.read_text("utf-8")) for path in (options.key, options.labels))
    counts = defaultdict(Counter)
    for number, (version, data) in key.items():
        for group in (data, "all"):
            counts[version, group][labels[number]] += 1
    for (version, group), its in sorted(counts.items()):
        print(f"{version}, {group}:", ", ".join(f"{its[label]} {label}" for label in LABELS))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    commands = parser.add_subparsers(required=True)
    for command, names in ((serve, ["out"]), (mix, ["sheet", "key"]), (score, ["key", "labels"])):
        its = commands.add_parser(command.__name__)
        its.set_defaults(command=command)
        for name in names:
            its.add_argument(name, type=Path)
    commands.choices["serve"].add_argument("--runs", type=Path, nargs="+", required=True)
    commands.choices["serve"].add_argument("--coding", type=Path, nargs=2, required=True)
    commands.choices["mix"].add_argument("served", type=Path, nargs="+")
    options = parser.parse_args()
    options.command(options)


if __name__ == "__main__":
    main()
