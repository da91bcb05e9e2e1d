"""A call's numbers and dates, set against each other and against those that the run has seen.

A quantity's label is part of a rule: `amount`, `sum(parts[].amount)`, `count(items)`,
`account->balance` for a field of the record that an argument names, and `quota()->left` for a
field of a tool's latest result.
"""

import re
from collections.abc import Iterator
from datetime import date
from itertools import combinations, islice, product
from typing import Any, NamedTuple

from memory_ops.kinds.tool.guides.arguments import identifies
from memory_ops.kinds.tool.rules.call import Call
from memory_ops.kinds.tool.rules.history import History
from memory_ops.kinds.tool.rules.records import Fields, figures_in, number_in
from memory_ops.kinds.tool.rules.values import is_name, last_word

LAST_ERROR = "last error"

_MOST_OF_A_KIND = 12
_HALF_A_CENT = 0.005
_DATE = re.compile(r"(\d{4}-\d\d-\d\d)(?:[T ](\d\d):(\d\d)\S{0,16})?")


class Quantity(NamedTuple):
    label: str
    values: list[float]
    is_date: bool = False
    of_list: str = ""
    """The list that has one value for each of its items."""
    is_partial: bool = False
    """Some items' values are unknown, so a sum is at least this."""


class Comparison(NamedTuple):
    left: Quantity
    right: Quantity
    results: list[str]
    """Whether `left` is above, equal to or below `right`, for each item of a list."""

    def is_quoted_in(self, error: str) -> bool:
        """Whether the error gives both numbers, which shows that the tool compares them too."""
        said = {round(figure, 2) for figure in figures_in(error)}
        ours, theirs = (
            {round(v, 2) for v in side.values} & said for side in (self.left, self.right)
        )
        return bool(ours and theirs and ours != theirs)


def comparisons(call: Call, history: History | None) -> list[Comparison]:
    given = _few(_given(call))
    single = [each for each in given if not each.of_list]
    sums = [_sum(each) for each in given if each.of_list and not each.is_date]
    counts = _few(
        Quantity(f"count({path})", [len(values[0])])
        for path, values in call.arguments.items()
        if "[" not in path and isinstance(values[0], list)
    )
    pairs = [*combinations(given, 2), *combinations(counts, 2), *product(sums, single)]
    if history:
        seen = _few(_of_records(call, history))
        listed = [each for each in seen if each.of_list]
        alone = [each for each in seen if not each.of_list] + _few(_readings(history))
        totals = _few(_totals(listed, given, counts))
        pairs += [*product(given, listed + alone), *product(counts, seen)]
        pairs += [*product(sums + totals, alone), *product(sums + single, totals)]
        # As in "the total is 375, not 299", where the first figure is the right one.
        if figures := history.repeats.figures.get(call.tool):
            pairs += product(sums + single, [Quantity(LAST_ERROR, figures[:1])])
    return [Comparison(a, b, results) for a, b in pairs if (results := _compared(a, b))]


def _few(quantities: Iterator[Quantity]) -> list[Quantity]:
    return list(islice(quantities, _MOST_OF_A_KIND))


def _compared(left: Quantity, right: Quantity) -> list[str]:
    if left.is_date != right.is_date:
        return []
    if left.of_list and right.of_list:
        pairs = list(zip(left.values, right.values, strict=True)) if _in_step(left, right) else []
    else:
        pairs = list(product(left.values, right.values))
    margin = 0 if left.is_date else _HALF_A_CENT
    found = {"equal" if abs(a - b) <= margin else "above" if a > b else "below" for a, b in pairs}
    for side, sure in ((left, "above"), (right, "below")):
        if side.is_partial and not side.of_list:
            found &= {sure}
    return sorted(found)


def _in_step(left: Quantity, right: Quantity) -> bool:
    """Whether each item of one list has a value of both."""
    is_whole = not (left.is_partial or right.is_partial)
    return is_whole and (left.of_list, len(left.values)) == (right.of_list, len(right.values))


def _quantity(label: str, name: str, values: list[Any], path: str = "") -> Iterator[Quantity]:
    if identifies(last_word(name)):
        return
    for is_date, read in ((False, number_in), (True, _day)):
        numbers = [number for number in map(read, values) if number is not None]
        if numbers:
            yield Quantity(
                label, numbers, is_date, path.rpartition("[]")[0], len(numbers) < len(values)
            )


def _day(value: Any) -> float | None:
    if not isinstance(value, str) or not (found := _DATE.fullmatch(value)):
        return None
    try:
        day = date.fromisoformat(found[1]).toordinal()
    except ValueError:
        return None
    return day + (int(found[2] or 0) * 60 + int(found[3] or 0)) / 1_440


def _given(call: Call) -> Iterator[Quantity]:
    for path, values in call.arguments.items():
        yield from _quantity(path, path, values, path)


def _sum(each: Quantity) -> Quantity:
    return Quantity(f"sum({each.label})", [sum(each.values)], is_partial=each.is_partial)


def _of_records(call: Call, history: History) -> Iterator[Quantity]:
    chosen = {texts[0]: path for path, texts in call.traced.items() if "[" not in path}
    for path, texts in call.traced.items():
        records = [_as_chosen(history.trails[text].fields, chosen) for text in texts]
        for name in dict.fromkeys(name for record in records for name in record):
            values = [record.get(name) for record in records]
            yield from _quantity(f"{path}->{name}", name, values, path)


def _as_chosen(fields: Fields, chosen: dict[str, str]) -> Fields:
    """Where the argument `size` is "large", `cost.large` becomes `cost[size]`."""
    split = {name: name.partition(".") for name in fields}
    picked = {
        outer: (f"{outer}[{chosen[inner.casefold()]}]", fields[name])
        for name, (outer, _, inner) in split.items()
        if inner.casefold() in chosen and is_name(outer)
    }
    rest = {n: value for n, value in fields.items() if split[n][0] not in picked and is_name(n)}
    return dict(picked.values()) | rest


def _readings(history: History) -> Iterator[Quantity]:
    for tool, fields in history.readings.items():
        for name, value in fields.items():
            if not name or is_name(name):
                yield from _quantity(f"{tool}()->{name}".removesuffix("->"), name, [value])


def _totals(
    listed: list[Quantity], given: list[Quantity], counts: list[Quantity]
) -> Iterator[Quantity]:
    """What the listed things come to: alone, each by its own number, or all by another list."""
    for each in listed:
        if each.is_date:
            continue
        yield (total := _sum(each))
        for by in given:
            if _in_step(each, by) and not by.is_date:
                amount = sum(a * b for a, b in zip(each.values, by.values, strict=True))
                yield Quantity(f"sum({each.label} * {by.label})", [amount])
        for by in counts:
            if by.label != f"count({each.of_list})":
                amount = total.values[0] * by.values[0]
                yield total._replace(label=f"{total.label} * {by.label}", values=[amount])
        # What is left to pay when some things replace others.
        for old in listed:
            is_alike = old.label.partition("->")[2] == each.label.partition("->")[2]
            if is_alike and old is not each and not old.is_partial:
                amount = total.values[0] - sum(old.values)
                yield total._replace(label=f"{total.label} - sum({old.label})", values=[amount])
