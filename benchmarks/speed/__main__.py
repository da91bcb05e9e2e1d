"""Remq's speed beside its peers, and against its own targets. docs/benchmarks.md has the method."""

import argparse
import os
import tempfile
from pathlib import Path

from benchmarks.speed import cost, growth, hooks, million, reads, startup, steps, throughput
from benchmarks.speed.corpus import read_corpus
from benchmarks.speed.stage import Stage
from remq._runtime.logs import route_to_logging

PARTS = {
    "peers": reads.beside_peers,
    "steps": steps.steps,
    "size": reads.at_size,
    "tenants": reads.among_tenants,
    "load": reads.under_load,
    "statements": cost.statements,
    "airline": cost.airline,
    "throughput": throughput.throughput,
    "growth": growth.growth,
    "startup": startup.startup,
    "hooks": hooks.hooks,
}
ON_REQUEST = {"million": million.a_million}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS | ON_REQUEST, default=list(PARTS))
    parser.add_argument(
        "--data",
        type=Path,
        default=os.environ.get("REMQ_TEST_DATA"),
        help="the folder of public data; without it, the corpus is Python's docstrings",
    )
    parser.add_argument("--keep", type=Path, help="a folder that keeps loaded stores between runs")
    given = parser.parse_args()
    route_to_logging()
    corpus = read_corpus(given.data)
    print(f"Corpus: {corpus.name}. Cores: {os.cpu_count()}.\n")
    print("| Measure | Result | Target | |\n|---|---|---|---|", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        folder = (given.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        for part in given.only:
            with Stage(folder, corpus, given.data and given.data.resolve()) as stage:
                for result in (PARTS | ON_REQUEST)[part](stage):
                    print(result, flush=True)


if __name__ == "__main__":
    main()
