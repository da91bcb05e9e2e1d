"""Why an argument's new value worked: the error stated it, a tool gave it, or it had a form."""

import math
import re
from typing import Any

from memory_ops.kinds.task.errors.records import Fix, How, Move
from memory_ops.kinds.task.errors.retries import Retry
from memory_ops.kinds.task.errors.values import Change, changes_between, is_respelling, is_subject
from memory_ops.kinds.task.run import Action
from memory_ops.text.words import name_parts, word_set

_MOST_MOVES = 3
_SEARCHED_CHARS = 50_000
_SEARCHED_STEPS = 50
_NUMBER = re.compile(r"(?<![\w.-])\d[\d,]{0,18}(?:\.\d{1,6})?(?![\w-])")
_WORD = re.compile(r"[A-Za-z][A-Za-z_/-]{0,30}\d{0,2}")
_KIND = re.compile(r"([a-z_]{3,30}_)\d+")
_SWITCHES = word_set("encoding format method mode strategy")
_BOUNDS: dict[How, re.Pattern[str]] = {
    "smaller": re.compile(r"(?i)too (?:large|many|big|high)|exceed|过大|超过"),
    "larger": re.compile(r"(?i)too (?:small|few|low|short)|过小"),
}


def fix_of_arguments(retry: Retry) -> Fix | None:
    """If the next try met another error, what was changed after that answers the other error."""
    sent = retry.failed.step.arguments
    tried = {change.path for change in changes_between(sent, retry.next_try.step.arguments)}
    changes = [c for c in changes_between(sent, retry.last.step.arguments) if c.path in tried]
    if stated := next(filter(None, (_stated(retry, change) for change in changes)), None):
        return stated
    blamed = [change for change in changes if change.is_blamed_by(retry.error)]
    added = [change for change in changes if not change.old]
    suspects = blamed or (changes if len(changes) == 1 else added if len(added) == 1 else [])
    found = [fix for change in suspects if (fix := _explained(retry, change, bool(blamed)))]
    if not found:
        return None
    if all(fix.moves[0].how == "add" for fix in found):
        return Fix(moves=tuple(fix.moves[0] for fix in found[:_MOST_MOVES]))
    is_the_users = found[0].moves[0].how in ("choose", "extend", "set", "drop")
    return found[0].model_copy(update={"with_user": is_the_users and bool(retry.told)})


def _fix(how: How, change: Change, using: str = "", **more: Any) -> Fix:
    return Fix(moves=(Move(how=how, what=change.path, using=using),), **more)


def _stated(retry: Retry, change: Change) -> Fix | None:
    """The new value, or the sum of a list's, is a number that the error gives."""
    old, new = _sum(change.old), _sum(change.new)
    stated = [float(number.replace(",", "")) for number in _NUMBER.findall(retry.error)]
    if old is None or new is None or not change.old or math.isclose(old, new):
        return None
    place = next((at for at, number in enumerate(stated) if math.isclose(number, new)), None)
    if place is None or place > 2:
        return None
    arguments = retry.last.step.arguments
    is_list = isinstance(arguments, dict) and isinstance(
        arguments.get(change.path.partition(".")[0]), list
    )
    return _fix("summed" if is_list else "stated", change, str(place + 1 if stated[1:] else 0))


def _sum(values: tuple[str, ...]) -> float | None:
    is_numeric = all(re.fullmatch(r"-?\d{1,15}(?:\.\d{1,20})?", value) for value in values)
    return math.fsum(map(float, values)) if is_numeric else None


def _explained(retry: Retry, change: Change, is_blamed: bool) -> Fix | None:
    if not change.new:
        return _fix("drop", change, is_harmless=False) if "." not in change.path else None
    if len(change.old) > 1 and len(change.new) == 1 and "." not in change.path:
        return _fix("single", change) if _is_listed(change.new[0], retry.error) else None
    if not change.brought:
        return None
    old, new = "".join(change.lost[:1]), change.brought[0]
    if new in ("true", "false"):
        return _fix("set", change, new, is_harmless=False)
    if _is_listed(new, retry.error) and _WORD.fullmatch(new.replace(" ", "")):
        is_alike = _WORD.fullmatch(old) and is_respelling(old, new)
        return _fix("listed", change, example=(new, old) if is_alike else None)
    if change.old and not change.lost:
        listed = Change(change.path.partition(".")[0], (), ())
        return _fix("extend", listed) if is_blamed and _sum(change.new) is None else None
    if old and (form := _form(old, new)):
        return _fix("format", change, form)
    is_word = _WORD.fullmatch(new) and _WORD.fullmatch(old or "a")
    if is_word and not retry.told and _is_a_choice(change, old, new, retry.error):
        return _fix("set", change, new, is_harmless=False, example=(new, old) if old else None)
    return _from_elsewhere(retry, change, is_blamed) or _by_its_size(retry, change)


def _is_listed(value: str, error: str) -> bool:
    return len(value) > 1 and bool(re.search(rf"(?<![\w-]){re.escape(value)}(?![\w-])", error))


def _form(old: str, new: str) -> str | None:
    """Such as `#…` or NNNN-NN-NN, if the same value was only written differently."""
    start, kept, end = new.partition(old)
    if kept and len(old) > 2 and re.fullmatch(r"[A-Z]{0,4}\W{1,2}|https?://|Z", start + end):
        return f"{start}…{end}"
    before, after = (re.sub(r"\d", "N", text) for text in (old, new))
    is_form = re.fullmatch(r"#?[A-Z]?N[N:/.TZ+ -]{4,30}", after) and after.strip("N.")
    old_numbers, new_numbers = (set(re.findall(r"[1-9]\d*", text)) for text in (old, new))
    return after if is_form and before != after and old_numbers <= new_numbers else None


def _is_a_choice(change: Change, old: str, new: str, error: str) -> bool:
    """One of the tool's own options, and not a name from this run."""
    if not _SWITCHES.isdisjoint(name_parts(change.path)):
        return True
    return "_" in new and bool(old) and is_respelling(old, new) and change.is_blamed_by(error)


def _from_elsewhere(retry: Retry, change: Change, is_blamed: bool) -> Fix | None:
    old, new = "".join(change.lost[:1]), change.brought[0]
    called_at = retry.last.step.called_at
    earlier = [a for a in retry.run.actions if a.step.worked and a.step.called_at < called_at]
    earlier = [a for a in earlier[-_SEARCHED_STEPS:] if a.key != retry.failed.key]
    source = _source(new, earlier)
    before = [a for a in earlier if a.step.called_at < retry.failed.step.called_at]
    if source and not (old and _source(old, before)):
        # An id that an earlier search gave may as well be the next in its list.
        if source in before and not (old and is_blamed):
            return None if old else _fix("add", change)
        tool = source.step.tool
        return _fix("look_up", change, tool, needs=(tool,), was_made_up=bool(old))
    if not old:
        return _fix("add", change)
    # Another of the things that a tool acts on is no way past an error, but another job.
    if source and is_blamed and not is_subject(retry.failed.step, change.path):
        source = _source(new, [a for a in earlier if old in a.step.result]) or source
        kinds = [kind[1] + "…" for value in (new, old) if (kind := _KIND.fullmatch(value))]
        example = (kinds[0], kinds[1]) if len(set(kinds)) == 2 else None
        tool = source.step.tool
        return _fix("choose", change, tool, needs=(tool,), example=example)
    return _fix("ask", change) if is_blamed and len(new) > 2 and new in retry.told else None


def _source(value: str, actions: list[Action]) -> Action | None:
    """The latest call to give it. One that was itself sent the value only echoes it."""
    if len(value) < 4:  # it would turn up in any long result by chance
        return None
    giving = [
        action
        for action in actions
        if value in action.step.result[:_SEARCHED_CHARS] and value not in str(action.step.arguments)
    ]
    return max(reversed(giving), key=lambda action: action.only_looks, default=None)


def _by_its_size(retry: Retry, change: Change) -> Fix | None:
    old, new = _sum(change.old), _sum(change.new)
    if old is None or new is None:
        return None
    how: How = "smaller" if new < old else "larger"
    example = (change.new[0], change.old[0]) if len(change.new) == 1 else None
    return _fix(how, change, example=example) if _BOUNDS[how].search(retry.error) else None
