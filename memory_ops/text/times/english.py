"""Times named in English."""

import re
from datetime import date
from functools import partial
from typing import cast

from memory_ops.text.times import periods
from memory_ops.text.times.periods import Period, Unit
from memory_ops.text.times.rules import Rules, after, before

# ASCII only: Unicode case folding would match letters that the tables below lack.
RULES = Rules(r"(?ai)(?<![\w$€£¥#/.@-])(?:{})(?![\w%@]|[.,/:]\d)")

_MONTH_NAMES = (
    "january|february|march|april|may|june|july|august|september|october|november|december"
)
_MONTH_STEMS = [name[:3] for name in _MONTH_NAMES.split("|")]
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_SEASONS = {
    "spring": periods.SPRING,
    "summer": periods.SUMMER,
    "autumn": periods.AUTUMN,
    "fall": periods.AUTUMN,
    "winter": periods.WINTER,
}
_NUMBERS = (
    "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|fifteen"
    "|sixteen|seventeen|eighteen|nineteen|twenty"
)
_COUNTS = {word: (n, n) for n, word in enumerate(_NUMBERS.split("|"), 1)}
_COUNTS |= {"a": (1, 1), "couple": (2, 3), "few": (2, 5), "several": (3, 7), "thirty": (30, 30)}
_STEPS = {"last": -1, "past": -1, "this": 0, "next": 1, "coming": 1}
_DAYS = {"yesterday": -1, "today": 0, "tonight": 0, "tomorrow": 1}
_ORDINALS = ["first", "second", "third", "fourth"]

_MONTH = rf"(?P<month>{_MONTH_NAMES}|(?:sept|{'|'.join(_MONTH_STEMS)})\.?)"
_YEARLY = rf"(?P<name>{_MONTH_NAMES}|{'|'.join(_SEASONS)})"
_WEEKDAY = rf"(?P<weekday>{'|'.join(_WEEKDAYS)})"
_DAY = r"(?P<day>[0-3]?\d)(?P<th>st|nd|rd|th)?"
_YEAR = r"(?:19|20)\d\d"
_OF_YEAR = rf",? (?:of )?(?:(?P<year>{_YEAR})|(?P<step>last|this|next) year)"
_COUNT = rf"(?P<count>\d{{1,3}}|{'|'.join(_COUNTS)})(?: of)?"
_UNIT = r"(?P<unit>day|weekend|week|month|year|decade)"
_WHICH = r"(?:this (?=past|coming))?(?P<which>last|past|this|next|coming)"
_DURING = r"(?<=\b{}\s)"
_AFTER_IN = "|".join(
    _DURING.format(word) for word in ("in", "during", "since", "until", "early", "late", "year")
)

_TRIGGERS = frozenset(
    [*_MONTH_NAMES.split("|"), *_MONTH_STEMS, "sept", *_WEEKDAYS, *_SEASONS, *_DAYS]
    + [f"{unit}{s}" for unit in ("day", "week", "weekend", "month", "year") for s in ("", "s")]
    + ["ago", "morning", "afternoon", "evening", "night"]
)
_WORDS = re.compile("[a-z]+")
_ANY_YEAR = re.compile(_YEAR)
_FUTURE = re.compile(
    r"(?i)\b(?:will|shall|gonna|going|plan(?:s|ning)?|upcoming|due|until|see you)\b|['’]ll\b"
    r"|(?:\bam|\bis|\bare|['’]m|['’]re) \w+ing\b"
)
_PAST = re.compile(r"(?i)\b(?:was|were|did|had|went|since)\b")
# "Her" is as often an object: "I saw her last week".
_DETERMINED = re.compile(r"(?i)\b(?:the|my|our|your|his|(?:in|during) her|their|its|every)\s+$")
_COUNTED = re.compile(
    r"\s*(?:(?!(?:was|has|his|this|its|plus|things|does)\b)[a-z]{2,}s|ms|px|[kmg]b|km|rpm)\b"
)


def may_name_a_time(text: str) -> bool:
    """A quick test that most text fails."""
    return not _TRIGGERS.isdisjoint(_WORDS.findall(text.lower())) or bool(_ANY_YEAR.search(text))


@RULES.reads(r"(?P<far>(?:the )?day (?:before|after) )?(?P<day>yesterday|today|tonight|tomorrow)")
def _named_day(match: re.Match[str], today: date) -> Period:
    steps = _DAYS[match["day"].lower()]
    if match["far"]:
        steps += -1 if "before" in match["far"].lower() else 1
    return periods.shifted(today, "day", steps)


@RULES.reads(r"(?P<last>last night)|this (?:morning|afternoon|evening)")
def _part_of_day(match: re.Match[str], today: date) -> Period | None:
    if _DETERMINED.search(before(match)):
        return None
    return periods.shifted(today, "day", -1 if match["last"] else 0)


@RULES.reads(rf"{_WHICH} (?P<unit>weekend|week|month|year)(?! of\b)")
def _neighbouring_unit(match: re.Match[str], today: date) -> Period | None:
    steps = _STEPS[match["which"].lower()]
    if not _DETERMINED.search(before(match)):
        return periods.shifted(today, _unit(match), steps)
    # "In the last month" runs up to today; "my last year" and "the next week" are not about now.
    if re.search(r"(?i)\b(?:in|over|for|during|within) the\s+$", before(match)):
        return periods.between(today, _unit(match), steps, 0)
    return None


@RULES.reads(rf"(?:the )?{_UNIT} (?:(?P<back>before last)|after next)(?! \w{{3,6}}day)")
def _unit_but_one(match: re.Match[str], today: date) -> Period:
    return periods.shifted(today, _unit(match), -2 if match["back"] else 2)


@RULES.reads(rf"(?:a )?{_COUNT} {_UNIT}s? (?:(?P<back>ago)|from (?:now|today))")
def _units_away(match: re.Match[str], today: date) -> Period:
    sign = -1 if match["back"] else 1
    least, most = _count(match)
    return periods.between(today, _unit(match), sign * least, sign * most)


@RULES.reads(rf"in (?:a )?{_COUNT} {_UNIT}s?")
def _units_ahead(match: re.Match[str], today: date) -> Period | None:
    # Without a future tense it is a duration: "I read it in two days".
    return periods.between(today, _unit(match), *_count(match)) if _is_ahead(match) else None


@RULES.reads(rf"(?:the|these) (?P<which>last|past|next|coming) {_COUNT} {_UNIT}s(?! of\b)")
def _stretch(match: re.Match[str], today: date) -> Period:
    steps = _STEPS[match["which"].lower()] * _count(match)[1]
    return periods.between(today, _unit(match), steps, 0)


@RULES.reads(rf"(?:{_WHICH}|on) {_WEEKDAY}(?! of\b)")
def _weekday(match: re.Match[str], today: date) -> Period | None:
    if _DETERMINED.search(before(match)) or re.match(rf"(?i),? (?:\d|{_MONTH} \d)", after(match)):
        return None
    weekday = _WEEKDAYS.index(match["weekday"].lower())
    steps = _STEPS[match["which"].lower()] if match["which"] else None
    if steps == 0 or (steps is None and weekday == today.weekday()):
        return periods.weekday_in(periods.shifted(today, "week", 0), weekday)
    ahead = _is_ahead(match) if steps is None else steps > 0
    return periods.nearest_weekday(today, weekday, ahead=ahead)


@RULES.reads(rf"(?:on )?{_WEEKDAY},? (?:of )?(?P<which>last|this|next) week")
def _weekday_of_week(match: re.Match[str], today: date) -> Period:
    week = periods.shifted(today, "week", _STEPS[match["which"].lower()])
    return periods.weekday_in(week, _WEEKDAYS.index(match["weekday"].lower()))


@RULES.reads(rf"{_WHICH} {_YEARLY}")
def _neighbouring_month_or_season(match: re.Match[str], today: date) -> Period | None:
    steps, name = _STEPS[match["which"].lower()], match["name"]
    is_verb = name in ("may", "march") and (
        steps == 0 or re.match(r"\s+(?:be|not)\b", after(match))
    )
    if is_verb or _DETERMINED.search(before(match)):
        return None
    of_year = partial(_month_or_season, name)
    if steps:
        return (periods.previous if steps < 0 else periods.following)(today, of_year)
    latest = periods.nearest(today, of_year, ahead=False)
    return latest if latest.after > today else of_year(today.year)


@RULES.reads(rf"(?:{_AFTER_IN}|(?<=\bmid[\s-])|(?<=\bend\sof\s))(?P<name>{_MONTH_NAMES})(?!['’])")
def _bare_month(match: re.Match[str], today: date) -> Period | None:
    if match["name"] == "may" and re.match(r"\s+\w", after(match)):
        return None  # "logging in may fail"
    return periods.nearest(today, partial(_month_or_season, match["name"]), ahead=_is_ahead(match))


@RULES.reads(rf"(?P<name>{_MONTH}|{'|'.join(_SEASONS)}){_OF_YEAR}")
def _month_or_season_of_year(match: re.Match[str], today: date) -> Period | None:
    if match["name"] in ("may", "march", "fall", "spring") and _COUNTED.match(after(match)):
        return None  # "march 2000 miles"
    return _month_or_season(match["name"], _year(match, today))


@RULES.reads(rf"{_DAY} (?:of )?{_MONTH}(?:{_OF_YEAR})?")
@RULES.reads(rf"{_MONTH} (?:the )?{_DAY}(?:{_OF_YEAR})?")
def _date(match: re.Match[str], today: date) -> Period | None:
    def of_year(year: int) -> Period:
        return periods.days(date(year, _month(match["month"]), int(match["day"])))

    if match["year"] or match["step"]:
        return of_year(_year(match, today))
    is_word = match["month"] in ("may", "march", "mar", "dec", "sep", "oct")
    if is_word and not match["th"] and not re.search(r"(?i)\bon\s+$", before(match)):
        return None  # "these 2 may fail", "march 5 miles"
    return periods.nearest(today, of_year, ahead=_is_ahead(match))


@RULES.reads(rf"(?P<nth>{'|'.join(_ORDINALS)}|last) week of {_MONTH}(?:{_OF_YEAR})?")
def _week_of_month(match: re.Match[str], today: date) -> Period:
    def of_year(year: int) -> Period:
        month, nth = periods.months(year, _month(match["month"])), match["nth"].lower()
        if nth == "last":
            return periods.between(month.after, "day", -7, -1)
        return periods.days(month.first.replace(day=1 + 7 * _ORDINALS.index(nth)), 7)

    if match["year"] or match["step"]:
        return of_year(_year(match, today))
    return periods.nearest(today, of_year, ahead=_is_ahead(match))


@RULES.reads(
    rf"(?P<year>{_YEAR})(?P<mark>[-/])(?P<month>[01]?\d)(?P=mark)(?P<day>[0-3]?\d)"
    r"(?:T[\d:.]{5,15}Z?)?"
)
def _numeric_date(match: re.Match[str], today: date) -> Period:
    return periods.days(date(int(match["year"]), int(match["month"]), int(match["day"])))


@RULES.reads(rf"(?:{_AFTER_IN}|(?<=\bend\sof\s)|(?<=\bas\sof\s))(?P<year>{_YEAR})(?!-)")
def _bare_year(match: re.Match[str], today: date) -> Period | None:
    return None if _COUNTED.match(after(match)) else periods.years(int(match["year"]))


@RULES.reads(rf"(?:from|between|in) (?P<first>{_YEAR})(?: (?:to|and) |[-–])(?P<last>{_YEAR})")
def _years(match: re.Match[str], today: date) -> Period | None:
    first, last = int(match["first"]), int(match["last"])
    if first >= last or _COUNTED.match(after(match)):
        return None
    return periods.years(first, last - first + 1)


def _is_ahead(match: re.Match[str]) -> bool:
    """Whether the sentence speaks of what is to come. Memory is mostly of the past."""
    sentence = f"{before(match)} {after(match)}"
    return bool(_FUTURE.search(sentence)) and not _PAST.search(sentence)


def _unit(match: re.Match[str]) -> Unit:
    return cast(Unit, match["unit"].lower())


def _count(match: re.Match[str]) -> tuple[int, int]:
    count = match["count"].lower()
    return (int(count), int(count)) if count.isdigit() else _COUNTS[count]


def _year(match: re.Match[str], today: date) -> int:
    return int(match["year"]) if match["year"] else today.year + _STEPS[match["step"].lower()]


def _month(name: str) -> int:
    return _MONTH_STEMS.index(name[:3].lower()) + 1


def _month_or_season(name: str, year: int) -> Period:
    if season := _SEASONS.get(name.lower()):
        return periods.months(year, season, 3)
    return periods.months(year, _month(name))
