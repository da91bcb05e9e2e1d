"""Guessing from a tool's name whether a call of it changes anything."""

import re

from memory_ops.text.words import name_parts, word_set

_LOOKING = word_set(
    "browse calculate calculator can check compute count describe fetch find get glob grep has "
    "inspect is list look lookup ls open query read retrieve search show test tests verify view"
)
_ACTING = word_set("add book cancel create delete edit in make out remove send set update write")
_ASKING = word_set("can get has is list")
_THINKING = word_set("think thinking thought reflect scratchpad sequentialthinking")


def only_looks(name: str) -> bool:
    words = name_parts(name)
    looks = not _LOOKING.isdisjoint(words) and _ACTING.isdisjoint(words)
    return (
        looks or not _ASKING.isdisjoint(words[:1]) or bool(re.match("查|获取|搜索|读取|计算", name))
    )


def only_thinks(tool: str) -> bool:
    return not _THINKING.isdisjoint(name_parts(tool)[-1:])
