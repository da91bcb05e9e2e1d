"""How many failed calls does a check foresee, and how many good ones does it doubt?

    python -m benchmarks.checks gpt-4o-airline.jsonl
    python -m benchmarks.checks --shuffled workbench/*.jsonl.gz
    python -m benchmarks.checks --speed gpt-4o-airline.jsonl
    python -m benchmarks.checks --backtest workbench/email.jsonl.gz

The tasks, or their templates if `metadata` names them, are dealt into five folds. For each fold a
workspace learns from the other four, and every call of the fold is checked with the messages
before it. All of that goes through the public API.
"""

import argparse
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import remq
from memory_ops.kinds.tool.excerpts import class_of_failure
from memory_ops.kinds.tool.rules.facts import facts_of_run
from memory_ops.kinds.tool.rules.learn import WINDOW, learn
from memory_ops.kinds.tool.rules.matching import FIGURES, QUOTED, Observation
from memory_ops.kinds.tool.rules.wording import EVIDENCE
from memory_ops.models.sources import Trajectory
from memory_ops.traces.files.runs import Record, read_trajectories
from memory_ops.traces.steps import steps_of

FOLDS = 5
BATCH = 200
SHUFFLES = 20
MESSAGES = 40
TIMED = 100


def plain(run: Trajectory) -> dict[str, Any]:
    return run.model_dump(mode="json", exclude_defaults=True)


def ingest(memory: remq.Remq, workspace: str, runs: list[Trajectory]) -> None:
    for start in range(0, len(runs), BATCH):
        batch = [plain(run) for run in runs[start : start + BATCH]]
        job = memory.add_trajectories(workspace, batch, wait=True)
        if job.status != "succeeded":
            raise SystemExit(f"Learning ended as {job.status}: {job.error}")


def check_run(memory: remq.Remq, workspace: str, run: Trajectory, tally: Counter[str]) -> None:
    messages, failed_before = plain(run)["messages"], []
    for step in steps_of(run.messages):
        if step.by_user or step.answered_at is None:
            continue
        call = step.tool, step.arguments
        check = memory.check_call(workspace, *call, messages=messages[: step.called_at + 1])
        evidence = [EVIDENCE in warning.text for warning in check.warnings]
        if step.error:
            kinds = ["failed"] if call in failed_before else ["failed", "first"]
            failed_before.append(call)
            tally.update(kinds + [f"{kind} warned" for kind in kinds if evidence])
        else:
            side = "in failed run" if run.score is not None and run.score < 0.5 else "in good run"
            tally.update(["good", side])
            tally.update(["any", "any warned"] if evidence else ["any"])
            tally["good warned"] += not all(evidence)
            tally[f"{side} warned"] += any(evidence)


def five_folds(memory: remq.Remq, runs: list[Trajectory]) -> None:
    groups = [str(run.metadata.get("template") or run.task_id or at) for at, run in enumerate(runs)]
    fold_of = {group: at % FOLDS for at, group in enumerate(dict.fromkeys(groups))}
    folds = [(fold_of[group], run) for group, run in zip(groups, runs, strict=True)]
    tally: Counter[str] = Counter()
    for fold in range(FOLDS):
        ingest(memory, f"fold-{fold}", [run for its, run in folds if its != fold])
        for run in (run for its, run in folds if its == fold):
            check_run(memory, f"fold-{fold}", run, tally)
        print(f"Fold {fold + 1} of {FOLDS} is done.", file=sys.stderr)
    for label, kind in (
        ("Failed calls foreseen", "failed"),
        ("  without repeats of a call that had failed", "first"),
        ("Good calls expected to fail", "good"),
        ("Good calls questioned, in failed runs", "in failed run"),
        ("Good calls questioned, in other runs", "in good run"),
        ("Good calls with a warning of either kind", "any"),
    ):
        warned, calls = tally[f"{kind} warned"], tally[kind]
        print(f"{label}: {warned:,} of {calls:,} ({warned / max(calls, 1):.1%})")


def with_result_of(other: Observation, call: Observation, run_failed: bool | None) -> Observation:
    # Which numbers an error gives is a part of that error.
    facts = call.facts | {key: other.facts.get(key, []) for key in (QUOTED, FIGURES)}
    return replace(call, facts=facts, error=other.error, run_failed=run_failed)


def shuffled(runs: list[Trajectory]) -> None:
    """Errors are dealt anew among each tool's calls, and scores among the runs.

    That takes thousands of searches, so it calls the learner without a server.
    """
    by_tool: defaultdict[str, list[Observation]] = defaultdict(list)
    for number, run in enumerate(runs):
        steps, task = steps_of(run.messages), run.task_id or str(number)
        for step, facts in zip(steps, facts_of_run(run.messages, steps), strict=True):
            if facts is not None:
                error = step.error and class_of_failure(step.result, step.arguments)
                by_tool[step.tool].append(Observation("", facts, error, str(number), task, task))
    tally: Counter[str] = Counter()
    for seed in range(SHUFFLES):
        chance = random.Random(seed)
        failed = [None if run.score is None else run.score < 0.5 for run in runs]
        chance.shuffle(failed)
        for tool, seen in by_tool.items():
            calls = seen[-WINDOW:]
            dealt = [
                with_result_of(other, each, failed[int(each.run)])
                for each, other in zip(calls, chance.sample(calls, len(calls)), strict=True)
            ]
            errors = [each.error for each in calls]
            kinds = ["all", "mixed"] if any(errors) and not all(errors) else ["all"]
            tally.update(kinds + [f"{kind} ruled" for kind in kinds] * bool(learn(tool, dealt)))
    print(f"Tools with a rule, in {SHUFFLES} shuffles: {tally['all ruled']} of {tally['all']:,}")
    print(
        f"  of those whose calls both fail and work: {tally['mixed ruled']} of {tally['mixed']:,}"
    )


def speed(memory: remq.Remq, runs: list[Trajectory]) -> None:
    """A check of the tool that fails most, beside retrievals that no cache has seen."""
    for workspace, copies in (("once", 1), ("tenfold", 10)):
        for copy in range(copies):
            again = [run.model_copy(update={"user": f"user-{copy}"}) for run in runs]
            ingest(memory, workspace, again)
    failures = Counter(step.tool for run in runs for step in steps_of(run.messages) if step.error)
    [(tool, _)] = failures.most_common(1)
    run, step = min(
        ((run, step) for run in runs for step in steps_of(run.messages) if step.tool == tool),
        key=lambda pair: abs(pair[1].called_at - MESSAGES),
    )
    history = plain(run)["messages"][: step.called_at]
    requests = [m.content for run in runs for m in run.messages[:2] if m.role == "user"]
    queries = (f"{requests[at % len(requests)]} {at}" for at in range(TIMED))
    check = partial(memory.check_call, tool=tool, input=step.arguments)
    timed: dict[str, Callable[[], object]] = {
        "retrieval": lambda: memory.retrieve("once", next(queries)),
        f"check of {len(history)} messages": partial(check, "once", messages=history),
        "ten times the history": partial(check, "once", messages=history * 10),
        "ten times the stored calls": partial(check, "tenfold", messages=history),
    }
    seconds = defaultdict(list)
    for _ in range(TIMED):
        for name, request in timed.items():
            start = time.perf_counter(), time.process_time()
            request()
            seconds[name].append((time.perf_counter() - start[0], time.process_time() - start[1]))
    for name, times in seconds.items():
        wall, cpu = (1_000 * median(its) for its in zip(*times, strict=True))
        print(f"{name}: p50 {wall:.1f} ms, {cpu:.1f} ms of CPU")


def backtest_beside_ingest(files: list[Path], folder: str) -> None:
    for command in (["backtest"], ["ingest", "--data-dir", folder]):
        start, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
        program = Path(sys.executable).with_name("remq")
        subprocess.run([program, *command, *files], check=True, capture_output=True)
        cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2])
        print(f"remq {command[0]}: {time.perf_counter() - start:.1f} s, {cpu:.1f} s of CPU")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, nargs="+", help="files of runs")
    part = parser.add_mutually_exclusive_group()
    part.add_argument("--shuffled", action="store_true", help="count the rules that chance gives")
    part.add_argument("--speed", action="store_true", help="time a check beside a retrieval")
    part.add_argument("--backtest", action="store_true", help="time a backtest beside an ingest")
    options = parser.parse_args()
    runs = [its.trajectory for its in read_trajectories(*options.data) if isinstance(its, Record)]
    with tempfile.TemporaryDirectory() as folder:
        if options.shuffled:
            shuffled(runs)
        elif options.backtest:
            backtest_beside_ingest(options.data, folder)
        else:
            with remq.Remq(data_dir=folder) as memory:
                (speed if options.speed else five_folds)(memory, runs)


if __name__ == "__main__":
    main()
