"""How often do parameter findings name a planted effect, and how often do they come from noise?

    python benchmarks/findings.py

Each run makes up calls of a search tool with ten arguments. In a noise run, failures have nothing
to do with them. In a planted run, calls that meet one condition fail more often than the rest.
Thousands of runs are needed, so this calls the function that guides use, without a server.
"""

import argparse
import random
from collections.abc import Callable
from typing import Any

from memory_ops.kinds.tool.guides.arguments import flatten
from memory_ops.kinds.tool.guides.findings import Trial, find
from memory_ops.kinds.tool.proportions import wilson
from memory_ops.models.guides import Finding

Condition = Callable[[dict[str, Any]], bool]

WORDS = ("red", "shoes", "lamp", "cheap", "garden", "table", "winter", "coat", "desk", "blue")
ERRORS = ("timed out", "bad request", "service unavailable")
USUAL_RATE = 0.1
EFFECTS: dict[str, tuple[str, Condition]] = {
    "a value": ("mode", lambda call: call["mode"] == "fuzzy"),
    "a missing argument": ("region", lambda call: "region" not in call),
    "a threshold": ("limit", lambda call: call["limit"] > 150),
    "a band": ("ratio", lambda call: 0.4 < call["ratio"] < 0.65),
    "a format": ("since", lambda call: "/" in call["since"]),
    "a character": ("query", lambda call: "*" in call["query"]),
    "a list's length": ("tags", lambda call: len(call["tags"]) > 4),
    "a nested value": ("sort.by", lambda call: call["sort"]["by"] == "rating"),
}


def arguments(chance: random.Random) -> dict[str, Any]:
    month, day = chance.randint(1, 12), chance.randint(1, 28)
    words = chance.choices(WORDS, k=chance.randint(1, 6))
    call = {
        "query": " ".join(words) + ("*" if chance.random() < 0.25 else ""),
        "mode": chance.choice(("exact", "fuzzy", "prefix", "phrase")),
        "limit": chance.randint(1, 200),
        "ratio": round(chance.random(), 3),
        "since": f"{month}/{day}/2025" if chance.random() < 0.25 else f"2025-{month:02}-{day:02}",
        "tags": chance.sample(WORDS, chance.randint(0, 6)),
        "sort": {"by": chance.choice(("price", "rating", "date", "name"))},
        "cached": chance.random() < 0.5,
        "shop_id": f"shop_{chance.randint(1_000, 9_999)}",
    }
    return call | ({"region": chance.choice(("eu", "us"))} if chance.random() < 0.75 else {})


def findings(seed: str, calls: int, rate_of: Callable[[dict[str, Any]], float]) -> list[Finding]:
    chance, trials = random.Random(seed), []
    for number in range(calls):
        given = arguments(chance)
        error = chance.choice(ERRORS) if chance.random() < rate_of(given) else None
        trials.append(Trial(flatten(given), error, origin=f"user {number}"))
    return [found.finding for found in find(trials)]


def false_alarms(runs: int, calls: int, rate: float) -> int:
    return sum(
        bool(findings(f"noise {calls} {rate} {run}", calls, lambda _: rate)) for run in range(runs)
    )


def planted(effect: str, runs: int, calls: int, rate: float) -> tuple[int, int]:
    """The runs whose first finding names the argument, and those in which any names another."""
    argument, holds = EFFECTS[effect]
    found = strays = 0
    for run in range(runs):
        seed = f"{effect} {calls} {rate} {run}"
        its = findings(seed, calls, lambda call: rate if holds(call) else USUAL_RATE)
        named = [finding.argument.removesuffix("[]") for finding in its]
        found += named[:1] == [argument]
        strays += any(name != argument for name in named)
    return found, strays


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--noise-runs", type=int, default=200, help="for each size and rate")
    parser.add_argument("--planted-runs", type=int, default=10, help="for each effect and case")
    options = parser.parse_args()

    runs, rates = options.noise_runs, (0.1, 0.5)
    alarms = {(n, rate): false_alarms(runs, n, rate) for n in (30, 100, 300) for rate in rates}
    for (calls, rate), count in alarms.items():
        print(f"noise, {calls} calls, {rate:.0%} failing: a finding in {count} of {runs} runs")
    count, total = sum(alarms.values()), runs * len(alarms)
    low, high = wilson(count / total, total)
    print(f"noise in all: {count} of {total}, {count / total:.1%} (95%: {low:.1%} to {high:.1%})")

    runs, total = options.planted_runs, options.planted_runs * len(EFFECTS)
    for calls, rate in ((50, 0.9), (100, 0.9), (100, 0.5), (300, 0.5), (300, 0.3)):
        results = {effect: planted(effect, runs, calls, rate) for effect in EFFECTS}
        found, strays = map(sum, zip(*results.values(), strict=True))
        hardest = min(results, key=lambda effect: results[effect][0])
        print(
            f"planted, {calls} calls, {rate:.0%} failing against {USUAL_RATE:.0%}: "
            f"found in {found} of {total}, another argument named in {strays}; "
            f"hardest is {hardest}, {results[hardest][0]} of {runs}"
        )


if __name__ == "__main__":
    main()
