"""python -m benchmarks.chaos [--seed 1] [--jobs 2000] [--rounds 2] [--logs FOLDER]"""

import argparse
import os
import signal
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.chaos.run import Plan, Report, Verdict, run

_RESUME_SECONDS = 45


def main() -> int:
    parser = argparse.ArgumentParser(description="Run jobs under faults, and check what came out.")
    for name in ("seed", "jobs", "rounds"):
        parser.add_argument(f"--{name}", type=int, default=getattr(Plan, name))
    parser.add_argument("--logs", type=Path, help="keep the processes' logs in a folder in here")
    given = parser.parse_args()
    plan, began = Plan(given.seed, given.jobs, given.rounds), time.monotonic()

    def say(text: str) -> None:
        print(f"{time.monotonic() - began:5.0f} s  {text}", file=sys.stderr, flush=True)

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that no process is left
    with tempfile.TemporaryDirectory(prefix="remq-chaos-") as scratch:
        folder = tempfile.mkdtemp(prefix="chaos-", dir=given.logs) if given.logs else scratch
        report = run(plan, Path(folder).resolve(), say)
    verdicts = [*report.verdicts, _resumed(report)]
    print(f"Seed {plan.seed}, {os.cpu_count()} cores, {time.monotonic() - began:.0f} s\n")
    _print(report, verdicts)
    return 0 if all(verdict.holds for verdict in verdicts) else 1


def _resumed(report: Report) -> Verdict:
    slowest = max(report.resumed_after, default=float("inf"))
    return Verdict(
        f"From a worker's death until its parts had run again (target: {_RESUME_SECONDS} s)",
        f"at most {slowest:.1f} s, over {len(report.resumed_after)} parts",
        slowest <= _RESUME_SECONDS,
    )


def _print(report: Report, verdicts: list[Verdict]) -> None:
    print("| Fault | Times | Seconds in all | Writes accepted | Reads answered |")
    print("|---|---|---|---|---|")
    for name, during in report.faults.items():
        print(
            f"| {name} | {during.strikes} | {during.seconds:.0f} | {during.writes_accepted} "
            f"| {during.reads_answered} of {during.reads} |"
        )
    print("\n| Afterwards | Measured | Holds |\n|---|---|---|")
    for verdict in verdicts:
        print(f"| {verdict.what} | {verdict.measured} | {'yes' if verdict.holds else 'NO'} |")
    causes = ", ".join(f"{code} {times}" for code, times in report.retries.most_common())
    print(f"\nWhat held parts up: {causes}")


if __name__ == "__main__":
    sys.exit(main())
