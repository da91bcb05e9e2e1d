"""Timing requests side by side, and the rows of the table that comes of it."""

import http.client
import json
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

import numpy as np

WARM_UP = 20
_TURN = 20
_CROWDED_TURNS = 4
_SETTLE_SECONDS = 0.3


@dataclass(frozen=True)
class Endpoint:
    url: str
    body: Callable[[str], Any]
    found: Callable[[Any], int]
    """How many memories an answer holds. A service that finds nothing isn't fast."""
    every: int = 1
    """A very slow one is sent only every so-manieth query."""


@dataclass
class Times:
    ms: list[float] = field(default_factory=list)
    found: list[int] = field(default_factory=list)

    @property
    def p50(self) -> float:
        return float(np.median(self.ms))

    @property
    def p95(self) -> float:
        return float(np.percentile(self.ms, 95))


@dataclass(frozen=True)
class Result:
    measure: str
    figure: str
    target: str = ""
    met: bool | None = None

    def __str__(self) -> str:
        verdict = {True: "met", False: "missed", None: ""}[self.met]
        return f"| {self.measure} | {self.figure} | {self.target} | {verdict} |"


def ratio(
    measure: str, ours: float, base: float, *, at_most: float | None = None, unit: str = "ms"
) -> Result:
    figure = f"{ours / base:.2f}× ({ours:,.1f} against {base:,.1f} {unit})"
    if at_most is None:
        return Result(measure, figure)
    return Result(measure, figure, f"at most {at_most:g}×", ours / base <= at_most)


def in_turns(endpoints: Mapping[str, Endpoint], queries: Sequence[str]) -> dict[str, Times]:
    """One request at a time, and each query once. Short turns spread the machine's noise evenly."""
    times = {name: Times() for name in endpoints}
    for start in range(0, len(queries), _TURN):
        for name, endpoint in endpoints.items():
            turn = _ask(endpoint, queries[start : start + _TURN : endpoint.every])
            if start >= WARM_UP:
                times[name].ms += turn.ms
                times[name].found += turn.found
            time.sleep(_SETTLE_SECONDS)  # what one does after answering mustn't slow the next
    for name, taken in times.items():
        if not any(taken.found):
            raise SystemExit(f"{name} never returned anything")
    return times


def per_second(
    endpoints: Mapping[str, Endpoint], queries: Sequence[str], clients: int
) -> dict[str, float]:
    """Each client asks again as soon as it is answered. The first turn only warms up."""
    seconds, size = dict.fromkeys(endpoints, 0.0), len(queries) // _CROWDED_TURNS
    with ThreadPoolExecutor(clients) as pool:
        for turn in range(_CROWDED_TURNS):
            for name, endpoint in endpoints.items():
                waiting, started = iter(queries[turn * size :][:size]), time.perf_counter()
                asked = list(pool.map(_ask, [endpoint] * clients, [waiting] * clients))
                if turn:
                    seconds[name] += time.perf_counter() - started
                if not any(any(times.found) for times in asked):
                    raise SystemExit(f"{name} never returned anything")
                time.sleep(_SETTLE_SECONDS)
    return {name: (_CROWDED_TURNS - 1) * size / taken for name, taken in seconds.items()}


def _ask(endpoint: Endpoint, queries: Iterable[str]) -> Times:
    # The plainest client, since its own time is in every figure.
    url, times = urlsplit(endpoint.url), Times()
    connection = http.client.HTTPConnection(url.netloc, timeout=120)
    connection.connect()
    for query in queries:
        body = json.dumps(endpoint.body(query)).encode()
        started = time.perf_counter()
        connection.request("POST", url.path, body, {"Content-Type": "application/json"})
        response = connection.getresponse()
        answer = response.read()
        times.ms.append(1_000 * (time.perf_counter() - started))
        if response.status >= 300:
            raise SystemExit(f"{endpoint.url} answered {response.status}: {answer[:500]!r}")
        times.found.append(endpoint.found(json.loads(answer)))
    connection.close()
    return times
