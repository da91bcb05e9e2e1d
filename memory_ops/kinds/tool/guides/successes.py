"""What the calls that worked have in common: their arguments, and how often they found nothing."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from memory_ops.kinds.tool.guides import arguments
from memory_ops.kinds.tool.guides.conditions import FEWEST_CALLS, shared_choices, shared_prefixes
from memory_ops.kinds.tool.guides.lines import Line, cited, counted, in_quotes, listed
from memory_ops.kinds.tool.guides.sharing import Senders
from memory_ops.kinds.tool.ledger.tool_calls import StoredCall
from memory_ops.traces.failures import json_in

_MOST_ARGUMENTS = 12
_MOST_FIELDS = 6
_MOST_CHOICES = 5

Values = Mapping[int, list[Any]]
"""One argument's values, by the position of the call."""


def empty_lines(worked: Sequence[StoredCall]) -> Iterator[Line]:
    """A tool that never returns anything is not said to have found nothing."""
    empty = [call for call in worked if is_empty(call.output)]
    if 0 < len(empty) < len(worked):
        text = f"{len(empty):,} of the {counted(len(worked))} that worked returned an empty result."
        yield Line("empty", "", text, cited(empty))


def is_empty(output: str) -> bool:
    body = json_in(output)
    if isinstance(body, dict):
        # Such as {"results": [], "total": 0}.
        return not any(body.values()) and (not body or [] in body.values())
    return body in ([], "") or output.strip() in ("", "null", "None")


def usage_lines(worked: Sequence[StoredCall], senders: Senders) -> Iterator[Line]:
    if len(worked) < FEWEST_CALLS:
        return
    by_path: dict[str, dict[int, list[Any]]] = defaultdict(dict)
    for position, call in enumerate(worked):
        for path, values in arguments.flatten(call.input).items():
            by_path[path][position] = values
    outermost = [path for path in by_path if "." not in path and "[" not in path and path != "*"]
    always: list[str] = []
    sometimes: list[str] = []
    for path in sorted(outermost, key=lambda path: (-len(by_path[path]), path))[:_MOST_ARGUMENTS]:
        form = _contents(path, by_path) or _form(path, by_path[path], senders)
        group = always if len(by_path[path]) == len(worked) else sometimes
        group.append(f"`{path}` ({form})" if form else f"`{path}`")
    said = [
        f"{how} gave {', '.join(group)}"
        for how, group in (("always", always), ("sometimes", sometimes))
        if group
    ]
    if said:
        yield Line("usage", "", f"Calls that worked {'; they '.join(said)}.", cited(worked))


def _contents(path: str, by_path: Mapping[str, Values]) -> str | None:
    """The fields of an object, or of a list's objects, that every call with any gave."""
    for inner, form in ((f"{path}[]", "a list of {{{}}}"), (path, "{{{}}}")):
        fields = sorted(
            field
            for other, values in by_path.items()
            if other.startswith(f"{inner}.") and len(values) == len(by_path[inner])
            if "." not in (field := other[len(inner) + 1 :]) and "[" not in field
        )
        if 0 < len(fields) <= _MOST_FIELDS:
            return form.format(", ".join(fields))
    return None


def _form(path: str, values: Values, senders: Senders) -> str | None:
    given = [value for held in values.values() for value in held]
    chosen = shared_choices(path, values, senders)
    covered = sum(calls.bit_count() for calls in chosen.values())
    # Values that seldom repeat are data, not options.
    if covered == len(values) and len(chosen) <= min(_MOST_CHOICES, covered // FEWEST_CALLS):
        return f"such as {listed(chosen, 'or')}"
    prefixes = shared_prefixes(path, values, senders)
    covered = sum(calls.bit_count() for calls in prefixes.values())
    if covered == len(values) and len(prefixes) <= _MOST_CHOICES:
        return f"starting {listed(map(in_quotes, prefixes), 'or')}"
    forms = {arguments.format_of(v) if isinstance(v, str) else arguments.type_of(v) for v in given}
    return forms.pop() if len(forms) == 1 else None
