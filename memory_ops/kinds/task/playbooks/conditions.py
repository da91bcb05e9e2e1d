"""Finding what decides between the runs that took a step and those that didn't."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from memory_ops.kinds.task.playbooks.episode import Episode, State
from memory_ops.kinds.task.playbooks.lines import Runs, origins, tasks
from memory_ops.kinds.task.playbooks.states import NOTHING, number_in
from memory_ops.kinds.tool.guides.exact import excess_p
from memory_ops.memories.shared_text import Reader, may_show
from memory_ops.models.quotes import Quote
from memory_ops.text.vocabulary import FUNCTION, PLAIN, among, words_in
from memory_ops.text.words import name_parts, topics, word_set

_ALPHA = 0.05
_MOSTLY = 0.85
_STATUS = word_set("status state stage 状态")  # the first field that anyone would look at

Seen = list[tuple[Episode, set[State]]]


class Split(NamedTuple):
    """How the runs divide on one condition."""

    state: State
    text: str
    having: list[Episode]
    """Those that took the step, and met the condition."""
    strays: list[Episode]
    """Those that met it, and didn't take the step."""
    contrary: list[Episode]
    """Those that were told otherwise, and didn't."""


def condition_for(
    runs: Runs, key: str, takers: Sequence[Episode], others: Sequence[Episode]
) -> str | None:
    """In words, unless chance could explain it. With no `key`, the takers changed nothing."""
    ours = [(each, each.states_before(each.by_key.get(key))) for each in takers]
    splits = splits_between(runs, ours, [(each, each.states_before()) for each in others])
    guesses = sum(bool(split.contrary) and tasks(split.having) > 1 for split in splits)
    told = Counter(field for _, states in ours for field in {state[:2] for state in states})
    proven = []
    for split in splits:
        hits = len(split.having)
        if hits < _MOSTLY * (hits + len(split.strays)):
            continue
        named = len(words_of(key) & _words_in_state(split.state, runs.is_guided))
        # A symptom may show in several checks, and a run needs only one of them.
        is_symptom = named and runs.is_guided
        size = told[split.state[:2]] if is_symptom else len(takers)
        if hits < _MOSTLY * size:
            continue
        is_status = not _STATUS.isdisjoint(name_parts(split.state.field))
        chance = _chance(split, takers)
        if named:
            # A "pending" order before `cancel_pending_order` is no guess among many.
            holds = _was_put_right(split, key) if runs.is_guided else bool(split.contrary)
        else:
            # The cures of one problem go with each other's symptoms, so only its own check counts.
            is_its_check = (
                not (runs.is_guided and key) or check_before(key, takers) == split.state.step
            )
            tries = 1 if is_status else max(1, guesses)
            holds = is_its_check and tasks(split.having) > 1 and round(chance * tries, 6) <= _ALPHA
        if holds and may_be_shown(runs, split):
            proven.append((-named, -hits, chance, not is_status, split.text))
    return min(proven)[-1] if proven else None


def splits_between(runs: Runs, ours: Seen, theirs: Seen) -> list[Split]:
    return [*_by_value(runs, ours, theirs), *_by_threshold(runs, ours, theirs)]


def check_before(key: str, takers: Sequence[Episode]) -> str:
    """The step that usually comes just before it, if there is one."""
    check, count = Counter(each.by_key[key].after for each in takers).most_common(1)[0]
    return check if check and 2 * count > len(takers) else ""


@lru_cache(maxsize=1_024)
def words_of(key: str) -> frozenset[str]:
    """Those of a step's key."""
    return frozenset(topics(" ".join(name_parts(key))))


def _by_value(runs: Runs, ours: Seen, theirs: Seen) -> Iterator[Split]:
    having: defaultdict[State, list[Episode]] = defaultdict(list)
    for each, states in ours:
        for state in states:
            having[state].append(each)
    fields = [(each, states, {state[:2] for state in states}) for each, states in theirs]
    for state, episodes in sorted(having.items(), key=lambda item: item[0]):
        if number_in(state.value) is None:
            strays = [each for each, states in theirs if state in states]
            contrary = [
                each
                for each, states, its_fields in fields
                if state not in states
                and (state[:2] in its_fields if state.field else state.step in each.by_key)
            ]
            yield Split(state, _worded(runs, state), episodes, strays, contrary)


def _by_threshold(runs: Runs, ours: Seen, theirs: Seen) -> Iterator[Split]:
    """Only a clean cut counts, since a number can be cut anywhere."""
    our_numbers, their_numbers = _numbers(ours), _numbers(theirs)
    for (step, field), mine in our_numbers.items():
        if not (other := their_numbers.get((step, field))):
            continue
        values, other_values = ([number for _, number in its] for its in (mine, other))
        is_above = min(values) > max(other_values)
        low, high = (other_values, values) if is_above else (values, other_values)
        limit = _roundest(max(low), min(high)) if max(low) < min(high) else None
        phrase = runs.say.field_is_above if is_above else runs.say.field_is_below
        text = phrase.format(step=runs.name(step), field=field, value=limit)
        # With no clean cut it still counts as a guess.
        strays = [each for each, _ in other] * len(mine) if limit is None else []
        yield Split(
            State(step, field, ""), text, [e for e, _ in mine], strays, [e for e, _ in other]
        )


def _numbers(seen: Seen) -> dict[tuple[str, str], list[tuple[Episode, float]]]:
    numbers = defaultdict(list)
    for each, states in seen:
        own = {state[:2]: number_in(state.value) for state in sorted(states)}
        for field, number in own.items():
            if number is not None:
                numbers[field].append((each, number))
    return numbers


def _roundest(low: float, high: float) -> str:
    """Limits are round numbers, and a round number is nobody's own."""
    unit = 10.0 ** math.ceil(math.log10(high - low) + 3)
    while not (
        found := [n for u in (unit, unit / 2) if low <= (n := math.ceil(low / u) * u) < high]
    ):
        unit /= 10
    return f"{found[0] + 0:.10g}"


def _chance(split: Split, takers: Sequence[Episode]) -> float:
    hits, size, rest = tasks(split.having), tasks(takers), tasks([*split.strays, *split.contrary])
    return excess_p(hits, size, hits + tasks(split.strays), size + rest)


def _was_put_right(split: Split, key: str) -> bool:
    """Whether the step was seen to change it, or it is a line of text, which can't show that."""
    return not split.state.field or any(
        (step, field) == split.state[:2] and at > each.by_key[key].positions[0]
        for each in split.having
        for step, field, _, at in each.states
    )


def may_be_shown(runs: Runs, split: Split) -> bool:
    said = f"{split.state.field} {split.state.value}".removesuffix(NOTHING)
    taken = " ".join(words_in(" ".join(name_parts(said)), among(FUNCTION, PLAIN, runs.tool_names)))
    # A whole line could give an order in plain words.
    is_own = not taken and (split.state.field or split.state.value == NOTHING)
    return bool(is_own) or may_show(Quote(said, origins(split.having), by_tool=True), Reader())


def _words_in_state(state: State, is_symptom: bool) -> set[str]:
    if state.value in (NOTHING, ""):
        return set()
    # A record has many fields that are named like its tools, such as `shipping_method`.
    field = state.field if is_symptom else ""
    return topics(" ".join(name_parts(f"{field} {state.value}"))) - words_of(state.step)


def _worded(runs: Runs, state: State) -> str:
    step = runs.name(state.step)
    if state.value == NOTHING:
        return runs.say.finds_nothing.format(step=step)
    value = state.value if state.value in ("true", "false") else f'"{state.value}"'
    phrase = runs.say.field_is if state.field else runs.say.says
    return phrase.format(step=step, field=state.field, value=value)
