"""When a run of an unseen task meets an error, does it get a lesson, and the right one?

    python benchmarks/error_lessons.py runs.jsonl
    python benchmarks/error_lessons.py learn.jsonl.gz later.jsonl.gz

Remq learns, with no LLM, from the first file, or else from every other task or template of the
only one. Each of the other runs is then replayed up to each distinct error that it met.
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

import remq
from memory_ops.kinds.task.attempt import Attempt
from memory_ops.kinds.task.errors.observe import errors_of
from memory_ops.kinds.task.run import ParsedAttempt
from memory_ops.models.sources import Trajectory
from memory_ops.traces.files.logs import Record
from memory_ops.traces.files.runs import read_trajectories

WORKSPACE = "benchmark"


def read(path: Path) -> list[Trajectory]:
    return [each.trajectory for each in read_trajectories(path) if isinstance(each, Record)]


def halves(runs: list[Trajectory]) -> tuple[list[Trajectory], list[Trajectory]]:
    groups = [str(run.metadata.get("template", run.task_id)) for run in runs]
    taught = list(dict.fromkeys(groups))[::2]
    placed = list(zip(runs, groups, strict=True))
    return [r for r, g in placed if g in taught], [r for r, g in placed if g not in taught]


def parsed(run: Trajectory) -> ParsedAttempt:
    return ParsedAttempt(Attempt("", run, run.score))


def has_a_shell(run: ParsedAttempt) -> bool:
    return any(action.command and action.command.is_shell for action in run.actions)


def served(memory: remq.Remq, run: ParsedAttempt, end: int, type_: str) -> str:
    found = memory.retrieve(WORKSPACE, messages=run.messages[:end]).memories
    return "\n".join(each.content for each in found if each.metadata.get("type") == type_)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", type=Path, nargs="+", help="one file of runs, or two")
    files = [read(path) for path in parser.parse_args().files]
    taught, asked = halves(files[0]) if len(files) == 1 else files
    # No other run adds to these memories.
    taught = [run for run in taught if errors_of(its := parsed(run)) or has_a_shell(its)]

    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder, remq.Remq(data_dir=folder) as memory:
        job = memory.add_trajectories(WORKSPACE, taught, wait=True)
        if job.status != "succeeded":
            raise SystemExit(f"Learning ended as {job.status}: {job.error}")
        for lesson in memory.list_memories(WORKSPACE, kind="task", limit=1_000).items:
            counts[f"memories of the type {lesson.metadata['type']}"] += 1
        for run in map(parsed, asked):
            if has_a_shell(run):
                start = run.steps[0].called_at
                counts["coding tasks"] += 1
                counts["coding tasks given facts"] += bool(
                    served(memory, run, start, "environment")
                )
            for met in errors_of(run):
                lesson = served(memory, run, (met.failed.step.answered_at or 0) + 1, "recovery")
                counts["errors"] += 1
                counts["errors given a lesson"] += bool(lesson)
                if lesson and met.fixes:
                    counts["of those, errors that the run got past"] += 1
                    named = [f"`{move.what}`" for fix in met.fixes for move in fix.moves]
                    counts["by changing what the lesson names"] += any(n in lesson for n in named)
    counts.pop("memories of the type playbook", None)
    for label, count in counts.items():
        print(f"{count:>5}  {label}")


if __name__ == "__main__":
    main()
