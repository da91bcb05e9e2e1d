"""The bullets on failures: when they come, what they say, and what got past them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from memory_ops.kinds.tool.guides.arguments import flatten
from memory_ops.kinds.tool.guides.findings import Found
from memory_ops.kinds.tool.guides.lines import Line, cited, counted, in_quotes, listed
from memory_ops.kinds.tool.guides.sharing import OUTLINED
from memory_ops.kinds.tool.ledger.tool_calls import StoredCall
from memory_ops.models.guides import Finding
from memory_ops.traces.commands import command_in

_MOST_ERRORS = 6
_MOST_ARGUMENTS = 2
_SHORTEST_ECHO = 3
_FEWEST_CALLS_SINCE = 50
# At its old rate the error would have come this many times since.
_MISSED = 5

Retry = tuple[StoredCall, StoredCall]


@dataclass
class _Error:
    failed: list[StoredCall] = field(default_factory=list)
    retries: list[Retry] = field(default_factory=list)
    stopped_for: int = 0
    """The calls since it last came, if it seems to have stopped."""

    def notes(self) -> list[str]:
        notes = [remedy] if self.retries and (remedy := _remedy(self.retries)) else []
        if self.stopped_for:
            notes.append(f"Not seen in the latest {counted(self.stopped_for)}.")
        return notes


def failure_lines(calls: Sequence[StoredCall], found: Sequence[Found]) -> Iterator[Line]:
    """Findings, then the commonest errors that they don't account for. `calls` are latest first."""
    errors = _errors(calls)
    for each in found:
        finding, shown = each.finding, cited([calls[at] for at in each.trials])
        sentences = [_finding(finding)]
        error = errors.get(finding.error_class or "")
        if error and len(error.failed) == finding.matching.failures:
            del errors[finding.error_class or ""]
            sentences += error.notes()
        # A cut that moves as calls gather is still the same finding.
        is_cut = finding.kind in ("range", "length")
        subject = f"{finding.argument} {finding.kind}" if is_cut else finding.condition
        yield Line("finding", subject, " ".join(sentences), shown)

    ranked = sorted(errors, key=lambda e: (errors[e].stopped_for > 0, -len(errors[e].failed), e))
    for name in ranked[:_MOST_ERRORS]:
        error = errors[name]
        opening = f"{counted(len(error.failed))} failed with {_said(name)}."
        text = " ".join(filter(None, [opening, _echo(error.failed), *error.notes()]))
        shown = cited(error.failed) + cited([worked for _, worked in error.retries])
        yield Line("error", name, text, shown)


def _errors(calls: Sequence[StoredCall]) -> dict[str, _Error]:
    errors: dict[str, _Error] = defaultdict(_Error)
    since: dict[str, int] = {}
    for position, call in enumerate(calls):
        if call.error_class is not None:
            errors[call.error_class].failed.append(call)
            since.setdefault(call.error_class, position)
    for name, gap in since.items():
        missed = gap * len(errors[name].failed) / (len(calls) - gap)
        if gap >= _FEWEST_CALLS_SINCE and missed >= _MISSED:
            errors[name].stopped_for = gap
    for retry in _retries(calls):
        errors[retry[0].error_class or ""].retries.append(retry)
    return dict(errors)


def _finding(finding: Finding) -> str:
    matching, others = finding.matching, finding.others
    how = f" with {_said(finding.error_class)}" if finding.error_class else ""
    return (
        f"When {finding.condition}, {matching.failures:,} of {counted(matching.calls)} failed{how};"
        f" otherwise {others.failures:,} of {others.calls:,}."
    )


def notes_of_finding(text: str) -> str:
    """What its bullet says after the condition and the counts."""
    return re.split(r"; otherwise [\d,]+ of [\d,]+\.", text)[-1]


def _said(error_class: str) -> str:
    outline = OUTLINED.fullmatch(error_class)
    return outline[1] if outline else in_quotes(error_class)


def _echo(failed: Sequence[StoredCall]) -> str:
    """The arguments whose values most of these errors repeat."""
    echoed = Counter(
        path
        for call in failed
        for path, values in flatten(call.input).items()
        if any(_repeats(call, value) for value in values)
    )
    paths = [f"`{path}`" for path, n in echoed.most_common(_MOST_ARGUMENTS) if 2 * n > len(failed)]
    return f"The error quotes {listed(paths)}." if paths else ""


def _repeats(call: StoredCall, value: object) -> bool:
    text = str(value) if isinstance(value, str | int | float) else ""
    if len(text) < _SHORTEST_ECHO or text not in call.output or text in (call.error_class or ""):
        return False
    return re.search(rf"(?<!\w){re.escape(text)}(?!\w)", call.output, re.A) is not None


def _retries(calls: Sequence[StoredCall]) -> list[Retry]:
    """Each failure with the next call for the same run or task, if that one worked."""
    episodes: dict[object, list[StoredCall]] = defaultdict(list)
    for call in calls:
        if episode := call.source_id or (call.task and (call.user, call.task)):
            episodes[episode].append(call)
    return [
        (earlier, later)
        for its_calls in episodes.values()
        for later, earlier in pairwise(its_calls)
        if later.success and not earlier.success
    ]


def _remedy(retries: Sequence[Retry]) -> str:
    changes = [_changed(*retry) for retry in retries]
    if 2 * changes.count([]) > len(changes):
        return f"The same call then worked {_times(changes.count([]))}."
    if all(command_in(failed.tool, failed.input) for failed, _ in retries):
        return ""  # that another command worked says nothing
    commonest = Counter(path for changed in changes for path in changed).most_common(
        _MOST_ARGUMENTS
    )
    ways = [f"`{path}` ({_times(n)})" for path, n in commonest if 2 * n >= commonest[0][1]]
    return f"The next call worked after a change of {listed(ways, 'or')}."


def _changed(failed: StoredCall, worked: StoredCall) -> list[str]:
    """The outermost arguments that differ."""
    before, after = flatten(failed.input), flatten(worked.input)
    outermost = [path for path in before | after if "." not in path and "[" not in path]
    return [path for path in outermost if before.get(path) != after.get(path)]


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")
