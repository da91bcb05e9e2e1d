"""Stretches of the calendar. One that the calendar lacks raises ValueError or OverflowError."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

Unit = Literal["day", "week", "weekend", "month", "year", "decade"]
# The first month of each season, north of the equator.
SPRING, SUMMER, AUTUMN, WINTER = 3, 6, 9, 12


@dataclass(frozen=True, slots=True)
class Period:
    first: date
    after: date

    @property
    def label(self) -> str:
        """As short as is exact: 2023-05-06, 2023-05, 2023, or two of a kind joined by "to"."""
        width = len("2023-05-06")
        if self.first.day == self.after.day == 1:
            width = len("2023" if self.first.month == self.after.month == 1 else "2023-05")
        first = self.first.isoformat()[:width]
        last = (self.after - timedelta(days=1)).isoformat()[:width]
        return first if first == last else f"{first} to {last}"

    def through(self, last: "Period") -> "Period":
        return Period(self.first, last.after)


def days(first: date, count: int = 1) -> Period:
    return Period(first, first + timedelta(days=count))


def months(year: int, month: int, count: int = 1) -> Period:
    """`month` may lie outside 1 to 12: month 0 is December of the year before."""
    first, after = year * 12 + month - 1, year * 12 + month - 1 + count
    return Period(date(first // 12, first % 12 + 1, 1), date(after // 12, after % 12 + 1, 1))


def years(year: int, count: int = 1) -> Period:
    return months(year, 1, 12 * count)


def weekday_in(week: Period, weekday: int) -> Period:
    return days(week.first + timedelta(days=weekday))


def shifted(today: date, unit: Unit, steps: int) -> Period:
    """The whole unit that lies `steps` from today's. A week starts on Monday."""
    if unit == "day":
        return days(today + timedelta(days=steps))
    if unit == "month":
        return months(today.year, today.month + steps)
    if unit == "year":
        return years(today.year + steps)
    if unit == "decade":
        return years(today.year + 10 * steps)  # "a decade ago" is a year, not ten
    monday = today + timedelta(days=7 * steps - today.weekday())
    return days(monday, 7) if unit == "week" else days(monday + timedelta(days=5), 2)


def between(today: date, unit: Unit, one: int, other: int) -> Period:
    """Every unit from `one` step away to `other` steps away."""
    return shifted(today, unit, min(one, other)).through(shifted(today, unit, max(one, other)))


def previous(today: date, of_year: Callable[[int], Period]) -> Period:
    """The latest of a yearly period that is over."""
    return _first_that(lambda period: period.after <= today, of_year, today.year, -1)


def following(today: date, of_year: Callable[[int], Period]) -> Period:
    """The earliest of a yearly period that has not begun."""
    return _first_that(lambda period: period.first > today, of_year, today.year, 1)


def nearest(today: date, of_year: Callable[[int], Period], *, ahead: bool) -> Period:
    """The yearly period under way, else the next one or the last."""
    if ahead:
        return _first_that(lambda period: period.after > today, of_year, today.year - 1, 1)
    return _first_that(lambda period: period.first <= today, of_year, today.year, -1)


def nearest_weekday(today: date, weekday: int, *, ahead: bool) -> Period:
    """The next such day or the last, never today."""
    sign = 1 if ahead else -1
    return shifted(today, "day", sign * ((sign * (weekday - today.weekday())) % 7 or 7))


def _first_that(
    fits: Callable[[Period], bool], of_year: Callable[[int], Period], start: int, step: int
) -> Period:
    for year in range(start, start + 10 * step, step):  # 29 February can be eight years away
        try:
            period = of_year(year)
        except ValueError:
            continue
        if fits(period):
            return period
    raise ValueError("no such date")
