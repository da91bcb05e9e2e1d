"""Times named in Chinese. With no spaces to go by, each pattern rules out its look-alikes."""

import re
from datetime import date

from memory_ops.text.times import periods
from memory_ops.text.times.periods import Period, Unit
from memory_ops.text.times.rules import Rules, after, before

RULES = Rules()

_DIGITS = {digit: n for n, digit in enumerate("零一二三四五六七八九")} | {"〇": 0, "两": 2, "兩": 2}
_STEPS = {"大前": -3, "前": -2, "昨": -1, "去": -1, "今": 0, "明": 1, "大后": 3, "后": 2}
_STEPS |= {"大後": 3, "後": 2, "上上": -2, "上": -1, "这": 0, "這": 0, "本": 0, "下": 1, "下下": 2}
_SEASONS = {"春": periods.SPRING, "夏": periods.SUMMER, "秋": periods.AUTUMN, "冬": periods.WINTER}
_UNITS: dict[str, Unit] = {"天": "day", "月": "month", "年": "year"}

_NUMERALS = "0-9零〇一二两兩三四五六七八九十百千"
_NUMBER = "(?:[0-9]{1,3}|[二三四五六七八九]?十[一二三四五六七八九]?|[一二两兩三四五六七八九])"
_WEEK = "(?:周|週|星期|礼拜|禮拜)"
_UNIT = f"(?P<unit>天|[个個]?{_WEEK}|[个個]月|年)"
_COUNT = f"(?P<count>{_NUMBER}|[几幾])"
# 以前, 目前, 然后, 说明, 如今, 过去 and the like end in a character that also starts a time.
_NOT_A_WORD_END = "(?<![以之目提从從当當眼面然最此随隨说說证證聪聰文发發表如至过過失])"
_YEAR_NUMBER = "(?:19|20)[0-9]{2}|(?:一九|二[零〇])[零〇一二三四五六七八九]{2}"
_YEAR = (
    f"(?:(?<![{_NUMERALS}])(?P<year>{_YEAR_NUMBER}) ?"
    f"|{_NOT_A_WORD_END}(?<!今(?=[后後]))(?P<step>大前|前|去|今|明|[后後]))年(?![轻輕纪紀龄齡级級代薪糕])"
)
_DAY = f"(?: ?(?P<day>{_NUMBER}) ?[日号號])"
_NEIGHBOUR = (
    "(?<![早晚马馬加以之身网網路线線一剩留楼樓天基根日成])(?P<step>上上|下下|上|下|这|這|本)一?"
)

_TRIGGER = re.compile("[天日晚早年月周週期拜]")
_FUTURE = re.compile("要|将|將|打算|计划|計劃|准备|準備|会去|會去")
_PAST = re.compile("了|过|過")


def may_name_a_time(text: str) -> bool:
    """A quick test that most text fails."""
    return not text.isascii() and bool(_TRIGGER.search(text))


@RULES.reads(
    f"{_NOT_A_WORD_END}(?:(?P<near>昨|今|明)[天日晚早]"
    "|(?<![今午饭飯年月周天])(?P<far>大?[前后後])天(?![天气氣空然使堂才]|的?(?:努力|培养|形成)))"
)
def _named_day(match: re.Match[str], today: date) -> Period:
    return periods.shifted(today, "day", _STEPS[match["near"] or match["far"]])


@RULES.reads(
    f"{_NEIGHBOUR}[个個]?{_WEEK}(?![围圍边邊期到全年])"
    "(?:(?P<weekend>末)|(?P<weekday>[一二三四五六日天])(?![直起定共些样樣般次个個天气氣]))?"
)
def _week(match: re.Match[str], today: date) -> Period:
    week = periods.shifted(today, "weekend" if match["weekend"] else "week", _STEPS[match["step"]])
    if not match["weekday"]:
        return week
    return periods.weekday_in(week, _DIGITS.get(match["weekday"], 7) - 1)


@RULES.reads(f"{_NEIGHBOUR}[个個]?月(?![亮球光饼餅台]){_DAY}?")
def _month(match: re.Match[str], today: date) -> Period:
    month = periods.shifted(today, "month", _STEPS[match["step"]])
    return periods.days(month.first.replace(day=_number(match["day"]))) if match["day"] else month


@RULES.reads(f"(?<![{_NUMERALS}第.]){_COUNT} ?{_UNIT}[以之]?(?P<side>[前后後])")
def _units_away(match: re.Match[str], today: date) -> Period | None:
    if match["side"] != "前" and _PAST.search(after(match)):
        return None  # in a story, "three days later" does not count from today
    sign = -1 if match["side"] == "前" else 1
    least, most = _count(match)
    return periods.between(today, _unit(match), sign * least, sign * most)


@RULES.reads("(?<![年月周天])半(?P<unit>年|[个個]月)[以之]?前")
def _half_ago(match: re.Match[str], today: date) -> Period:
    if match["unit"] == "年":
        return periods.shifted(today, "month", -6)
    return periods.shifted(today, "week", -2)


@RULES.reads(f"(?:最近|过去|過去)的?{_COUNT} ?{_UNIT}")
@RULES.reads(f"{_NOT_A_WORD_END}前(?P<count>[几幾两兩]){_UNIT}")
def _stretch(match: re.Match[str], today: date) -> Period:
    steps = 5 if match[0].startswith("前") else _count(match)[1]  # 前两天 means "the other day"
    return periods.between(today, _unit(match), -steps, 0)


@RULES.reads(
    f"{_YEAR}(?:的? ?(?:(?P<month>{_NUMBER}) ?月份?{_DAY}?"
    "|(?P<season>[春夏秋冬])[天季]|(?P<half>[上下])半年))?"
)
def _in_year(match: re.Match[str], today: date) -> Period | None:
    if match["year"] and re.match("[以之]?前|多|的?历史|的?歷史", after(match)):
        return None  # so many years, not that year
    year = _number(match["year"]) if match["year"] else today.year + _STEPS[match["step"]]
    if match["season"]:
        return periods.months(year, _SEASONS[match["season"]], 3)
    if match["half"]:
        return periods.months(year, 1 if match["half"] == "上" else 7, 6)
    return _month_or_day(match, year) if match["month"] else periods.years(year)


@RULES.reads(f"(?<![{_NUMERALS}年每])(?P<month>{_NUMBER}) ?月(?![亮球光饼餅薪天])份?{_DAY}?")
def _bare_month(match: re.Match[str], today: date) -> Period:
    sentence = before(match) + after(match)
    ahead = bool(_FUTURE.search(sentence)) and not _PAST.search(sentence)
    return periods.nearest(today, lambda year: _month_or_day(match, year), ahead=ahead)


def _month_or_day(match: re.Match[str], year: int) -> Period:
    first = date(year, _number(match["month"]), _number(match["day"] or "1"))
    return periods.days(first) if match["day"] else periods.months(year, first.month)


def _unit(match: re.Match[str]) -> Unit:
    return _UNITS.get(match["unit"][-1], "week")


def _count(match: re.Match[str]) -> tuple[int, int]:
    if match["count"] in "几幾":
        return 2, 5
    return _number(match["count"]), _number(match["count"])


def _number(numeral: str) -> int:
    if numeral.isascii():
        return int(numeral)
    if "十" in numeral:
        tens, _, ones = numeral.partition("十")
        return 10 * _DIGITS.get(tens, 1) + _DIGITS.get(ones, 0)
    return int("".join(str(_DIGITS[digit]) for digit in numeral))
