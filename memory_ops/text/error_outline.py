"""Saying what sort of error a tool gave, without a word of the tool's own."""

import re
from collections.abc import Collection
from itertools import groupby, islice

from memory_ops.text.vocabulary import FUNCTION, Vocabulary

_SORTS = (
    (r"timed? ?out|deadline|超时", "a timeout", "超时"),
    (r"rate.?limit|too many requests|quota|throttl|\b429\b|限流|频繁", "a rate limit", "限流"),
    (
        r"unauthori[sz]|authenticat|forbidden|permission|denied|\b40[13]\b|权限|登录",
        "a permission error",
        "没有权限",
    ),
    (
        r"not found|no such|not exist|\b404\b|不存在|未找到|找不到",
        "a not-found error",
        "未找到",
    ),
    (r"constraint|约束", "a constraint error", "违反约束"),
    (r"already|duplicate|conflict|\b409\b|已存在|冲突", "a conflict", "冲突"),
    (r"not enough|insufficient|不足", "a shortfall", "不足"),
    (r"unavailable|not available|\b503\b|不可用", "an unavailability error", "不可用"),
    (r"\b50[0-4]\b|internal (?:server )?error|服务器", "a server error", "服务器错误"),
    (r"connect|unreachable|network|连接|网络", "a connection error", "连接失败"),
    (r"missing|required|缺少|必填", "a missing-value error", "缺少参数"),
    (r"too (?:long|large|many|big)|exceed|超过|过长", "a limit error", "超出限制"),
    (
        r"invalid|malformed|syntax|must be|expected|\b4(?:00|22)\b|无效|格式",
        "an invalid-input error",
        "输入无效",
    ),
    (r"reject|refus|not allowed|cannot|拒绝|不允许|不能|无法", "a refusal", "被拒绝"),
)
_MOST_SUBJECTS = 2
_MOST_WORDS = 2
_PASSING = re.compile(
    r"timed? ?out|deadline|rate.?limit|too many requests|throttl|temporar|try (?:again )?later"
    r"|(?:^|(?:http|status|code|error)\D{0,6})(?:429|50[0-4])\b(?! is)|internal (?:server )?error"
    r"|bad gateway|service unavailable|unreachable|(?:could not|failed to|cannot) connect"
    r"|(?:connection|network) ?(?:is |was )?(?:error|refused|reset|closed|lost|aborted|fail|down)"
    r"|not (?:yet )?ready|still (?:being|\w+ing)\b|in progress|(?:is|server) busy|overloaded"
    r"|deadlock|超时|限流|频繁|连接失败|网络(?:错误|异常)|稍后|服务器(?:错误|繁忙|内部)|处理中",
    re.I,
)


def is_passing(error: str) -> bool:
    """Whether the same call may well work a moment later."""
    return _PASSING.search(error) is not None


def sort_of(error: str) -> str | None:
    """Such as "a not-found error"."""
    return next((name for pattern, name, _ in _SORTS if re.search(pattern, error, re.I)), None)


def outline_of(
    error: str, arguments: Collection[str], policy: str = "", language: str = "en"
) -> str:
    """It names what the error mentions of the call's `arguments` and of the system prompt."""
    sorts = (sort for sort in _SORTS if re.search(sort[0], error, re.I))
    pattern, english, chinese = next(sorts, ("(?!)", "an error", "原文从略"))
    if language != "en":
        return f"（{chinese}）" if language == "zh" else "«…»"
    # What is of no known sort may be any prose, such as a web page's.
    own = Vocabulary(*arguments, policy if re.search(pattern, error, re.I) else "")

    def is_subject(word: str) -> bool:
        is_name = word in arguments or (word.isalpha() and word.islower() and len(word) > 2)
        return is_name and word.isascii() and word in own and word not in FUNCTION

    text = re.sub(rf"<\w+>|\w*(?:{pattern})\w*", ".", error[:1].lower() + error[1:], flags=re.I)
    stretches = groupby(re.findall(r"\w+|[^\w\s]", text), is_subject)
    subjects = dict.fromkeys(
        " ".join(islice(words, _MOST_WORDS)) for is_, words in stretches if is_
    )
    named = " and ".join(f"'{subject}'" for subject in islice(subjects, _MOST_SUBJECTS))
    return f"{english} that mentions {named}" if named else english
