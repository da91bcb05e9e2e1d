"""Where the values of a run's arguments came from."""

import re
from collections.abc import Iterator

from pydantic import JsonValue

from memory_ops.kinds.task.playbooks.episode import NOWHERE, SYSTEM, USER, Argument
from memory_ops.kinds.task.run import Action, ParsedAttempt
from memory_ops.traces.commands import NAMING_FIELDS
from memory_ops.traces.failures import json_in
from memory_ops.traces.identifiers import field_kind, leaves

_SHORTEST, _LONGEST = 3, 200
_MOST_VALUES = 12
_MOST_HEARD = 60
_READ_CHARS = 50_000
_OPTION = re.compile(r"(?=.*[^\W\d])[\w+/-]{1,32}")
_LETTER = re.compile(r"\w", re.A)
_TIME = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?Z?)?|\d\d/\d\d/\d{4}")
_TIME_PARTS = ("YYYY", "MM", "DD", "HH", "MM", "SS")


class Flow:
    def __init__(self, run: ParsedAttempt) -> None:
        # An error's text may echo a bad value, so only results that worked are a source.
        answers = {action.step.answered_at: action for action in run.actions if action.step.worked}
        self._names, self._known = run.argument_names, run.known
        self._heard: list[tuple[int, str, str]] = []
        for at, message in enumerate(run.messages):
            if at in answers:
                self._heard.append((at, answers[at].key, _new_in(answers[at])))
            elif message.role in ("user", "system"):
                source = USER if message.role == "user" else SYSTEM
                self._heard.append((at, source, message.content[:_READ_CHARS].casefold()))
        # A policy's examples and options are no source while there is a better one.
        self._heard.sort(key=lambda heard: heard[1] == SYSTEM)

    def arguments_of(self, action: Action) -> dict[str, Argument]:
        given = action.step.arguments
        if not (action.is_call and isinstance(given, dict)):
            return {}
        in_its_name = NAMING_FIELDS if action.command else ()
        given = {name: value for name, value in given.items() if name not in in_its_name}
        return {
            name: Argument(self._source(value, action), self._choice(name, value), _format(value))
            for name, value in given.items()
            if name in self._names[action.step.tool] and value not in (None, "", [], {})
        }

    def _choice(self, name: str, value: JsonValue) -> str | None:
        if isinstance(value, bool):
            return str(value).lower()
        is_word = isinstance(value, str) and _OPTION.fullmatch(value) and not field_kind(name)
        return f'"{value}"' if is_word and self._known.generalise(str(value)) == value else None

    def _source(self, value: JsonValue, action: Action) -> str:
        heard = [each for each in self._heard if each[0] < action.step.called_at][-_MOST_HEARD:]
        values = list(values_in(value))[:_MOST_VALUES]
        # An option is the user's choice, though a record may have had the same.
        if _OPTION.fullmatch(str(value)) and not any(map(str.isdigit, str(value))):
            heard.sort(key=lambda each: each[1] != USER)
        firsts = [next((each for each in heard if _holds(each[2], v)), None) for v in values]
        found = [each for each in firsts if each]
        # Of a list's items, the one that was found last is what the run went looking for.
        return max(found, key=lambda each: each[0])[1] if found else NOWHERE


def values_in(value: object) -> Iterator[str]:
    """Those that are long enough not to turn up by chance."""
    for _, leaf in leaves(value):
        if isinstance(leaf, str | int) and _SHORTEST <= len(text := str(leaf)) <= _LONGEST:
            yield from () if isinstance(leaf, bool) else [text.casefold()]


def _new_in(action: Action) -> str:
    """A result's values, less those that it only repeats from its call."""
    result, given = action.step.result, set(values_in(action.step.arguments))
    if (parsed := json_in(result)) is None:
        text = result[:_READ_CHARS].casefold()
        for value in given:
            if value in text:
                text = re.sub(rf"(?<![\w@.]){re.escape(value)}(?![\w@]|\.\w)", "", text)
        return text
    values = (str(leaf).casefold() for _, leaf in leaves(parsed))
    return "\n".join(value for value in values if value not in given)[:_READ_CHARS]


def _holds(text: str, value: str) -> bool:
    """As a whole word. Compiling a pattern for each value would cost more than the search."""
    at = text.find(value)
    while at >= 0:
        if not (at and _LETTER.match(text, at - 1)) and not _LETTER.match(text, at + len(value)):
            return True
        at = text.find(value, at + 1)
    return False


def _format(value: JsonValue) -> str | None:
    if not isinstance(value, str) or not _TIME.fullmatch(value):
        return None
    if "/" in value:
        return "NN/NN/YYYY"
    parts = iter(_TIME_PARTS)
    return re.sub(r"\d+", lambda _: next(parts), value)
