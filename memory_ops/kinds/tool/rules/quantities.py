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
from memory_ops.kinds.tool.rules.history import Call, History
from memory_ops.kinds.tool.rules.records import Fields, fields_of, number_in, parsed, records_in
from memory_ops.kinds.tool.rules.values import is_name, last_word

_MOST_OF_A_KIND = 12
_HALF_A_CENT = 0.005
_DATE = re.compile(r"(\d{4}-\d\d-\d\d)(?:[T ](\d\d):(\d\d)\S{0,16})?")


class Quantity(NamedTuple):
    label: str
    values: list[float]
    is_date: bool = False
    of_list: str = ""
    """The list that has one value for each of its items."""


def comparisons(call: Call, history: History | None) -> Iterator[tuple[str, str, list[str]]]:
    """Two labels, and whether the first is above, equal to or below the second."""
    given = _few(_given(call))
    lists = {path: value[0] for path, value in call.arguments.items() if "[" not in path}
    counts = _few(
        Quantity(f"count({path})", [len(value)])
        for path, value in lists.items()
        if isinstance(value, list)
    )
    sums = [_sum(each) for each in given if each.of_list and not each.is_date]
    pairs = [*combinations(given, 2), *combinations(counts, 2)]
    pairs += product(sums, [each for each in given if not each.of_list])
    if history:
        seen = _few(_of_records(call, history))
        alone = [each for each in seen if not each.of_list] + _few(_readings(history))
        totals = _few(_totals(seen, given, counts))
        pairs += product(given, [*(each for each in seen if each.of_list), *alone])
        pairs += [*product(counts, seen), *product(sums + totals, alone)]
        pairs += product(sums + [each for each in given if not each.of_list], totals)
    for left, right in pairs:
        if found := _compared(left, right):
            yield left.label, right.label, found


def _few(quantities: Iterator[Quantity]) -> list[Quantity]:
    return list(islice(quantities, _MOST_OF_A_KIND))


def _compared(left: Quantity, right: Quantity) -> list[str]:
    if left.is_date != right.is_date:
        return []
    if left.of_list and right.of_list:
        in_step = left.of_list == right.of_list and len(left.values) == len(right.values)
        pairs = list(zip(left.values, right.values, strict=True)) if in_step else []
    else:
        pairs = list(product(left.values, right.values))
    margin = 0 if left.is_date else _HALF_A_CENT
    return sorted(
        {"equal" if abs(a - b) <= margin else "above" if a > b else "below" for a, b in pairs}
    )


def _quantity(label: str, name: str, values: list[Any], path: str = "") -> Iterator[Quantity]:
    if identifies(last_word(name)):
        return
    for is_date, read in ((False, number_in), (True, _day)):
        numbers = [number for number in map(read, values) if number is not None]
        if len(numbers) == len(values):
            yield Quantity(label, numbers, is_date, path.rpartition("[]")[0])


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
    return Quantity(f"sum({each.label})", [sum(each.values)])


def _of_records(call: Call, history: History) -> Iterator[Quantity]:
    chosen = {texts[0]: path for path, texts in call.traced.items() if "[" not in path}
    for path, texts in call.traced.items():
        records = [_as_chosen(history.trails[text].fields, chosen) for text in texts]
        for name in records[0]:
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
    for tool, result in history.readings.items():
        yield from _quantity(f"{tool}()", "", [result.strip()])
        for _, record in islice(records_in(parsed(result)), 1):
            for name, value in fields_of(record).items():
                if is_name(name):
                    yield from _quantity(f"{tool}()->{name}", name, [value])


def _totals(
    seen: list[Quantity], given: list[Quantity], counts: list[Quantity]
) -> Iterator[Quantity]:
    """What the listed things come to: alone, each by its own number, or all by another list."""
    for each in seen:
        if not each.of_list or each.is_date:
            continue
        yield (total := _sum(each))
        for by in given:
            if by.of_list == each.of_list and len(by.values) == len(each.values) and not by.is_date:
                amount = sum(a * b for a, b in zip(each.values, by.values, strict=True))
                yield Quantity(f"sum({each.label} * {by.label})", [amount])
        for by in counts:
            if by.label != f"count({each.of_list})":
                yield Quantity(f"{total.label} * {by.label}", [total.values[0] * by.values[0]])
