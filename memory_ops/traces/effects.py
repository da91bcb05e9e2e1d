"""Guessing from a tool's name whether a call of it changes anything."""

import re
from functools import lru_cache

from memory_ops.text.words import name_parts, word_set

_ASKING = word_set("calculate calculator can compute get has is")
_FINDING = _ASKING | word_set("describe fetch find list lookup query retrieve search")
_LOOKING = _FINDING | word_set(
    "browse check compare count estimate glob grep inspect locate look ls preview read show test "
    "tests track validate verify view"
)
_ACTING = word_set(
    "accept activate add append apply approve archive assign attach block build cancel change "
    "clean clear clone close commit confirm connect copy create decline delete deploy destroy "
    "disable dismiss drop edit enable erase export flush forward grant hide import index insert "
    "install invite kill launch load lock make mark merge modify move notify open patch pause pay "
    "pin post prune publish pull purge push put register reject remove rename renew replace reply "
    "reserve reset resolve restore resume revert revoke rollback rotate save scale send set share "
    "sign start stop submit subscribe suspend switch sync terminate toggle undo update upgrade "
    "upload upsert wipe withdraw write"
)
# `deposit_check` deposits, but `deposit_history` doesn't.
_ALSO_NOUNS = word_set(
    "book build charge commit deploy deposit email exchange index order purchase record refund "
    "return schedule transfer"
)
_RECORDS = word_set("count detail details history info information state stats status")
_NOUNS = _RECORDS | word_set(
    "availability balance diff forecast log logs metadata metrics screenshot statistics summary"
)
_NEVER_NOUNS = word_set("add create delete remove replace subscribe")
_OPENED_TO_READ = word_set("dir directory doc document file folder link page tab url")
_NAMESPACE = re.compile(r".*(?:__|/|:)(?=[^\W_])")
_SIGNS_IN = re.compile(r"(?:^| )(?:(?:sign|log) ?(?:in|on)|authenticate)(?: |$)|登录")
_ACTS_IN_CHINESE = re.compile(
    "创建|添加|新建|删除|取消|修改|更新|更改|设置|发送|提交|清空|清除|保存|退出"
)
_LOOKS_IN_CHINESE = re.compile(
    "^查|查询|查看|查找|获取|搜索|检索|读取|计算|(?:状态|详情|历史|列表)$"
)
_MAY_ACT = word_set("browse open validate verify")
_THINKING = word_set("think thinking thought reflect scratchpad sequentialthinking")


@lru_cache(maxsize=4_096)
def only_looks(name: str) -> bool:
    """Signing in counts: it opens the way to a request, and is never what was asked for."""
    name = _NAMESPACE.sub("", name)
    # A dot may end a namespace, or the verb itself, as in `search.messages`.
    for text in (name.rpartition(".")[2], name):
        clauses = re.split(r" (?:and|or|then) ", _spaced(text))
        if said := {_looks(clause.split()) for clause in clauses} - {None}:
            return all(said)
    return False


@lru_cache(maxsize=4_096)
def signs_in(name: str) -> bool:
    """It changes no record, but a call that failed before it may work after it."""
    return bool(_SIGNS_IN.search(_spaced(_NAMESPACE.sub("", name))))


def only_asks(name: str) -> bool:
    """Whether no argument could turn it into a change."""
    return not _ASKING.isdisjoint(name_parts(_NAMESPACE.sub("", name))[:1]) and only_looks(name)


@lru_cache(maxsize=4_096)
def only_thinks(tool: str) -> bool:
    return not _THINKING.isdisjoint(name_parts(tool)[-1:])


@lru_cache(maxsize=4_096)
def only_reads(tool: str) -> bool:
    """Stricter than `only_looks`: opening or verifying something may well change it."""
    may_act = signs_in(tool) or not _MAY_ACT.isdisjoint(name_parts(tool))
    return only_thinks(tool) or (only_looks(tool) and not may_act)


def is_verb(word: str) -> bool:
    return word in _LOOKING or _acts(word)


def _acts(word: str) -> bool:
    return word in _ACTING or re.sub(r"^(?:re|un|de)", "", word) in _ACTING


def _spaced(name: str) -> str:
    return " ".join(name_parts(name))


def _looks(words: list[str]) -> bool | None:
    """By the first verb, since a service's name may stand before it. None if nothing tells."""
    for at, word in enumerate(words):
        rest = words[at + 1 :]
        if word in ("pull", "merge") and rest[:1] in (["request"], ["requests"]):
            continue
        if word == "check" and rest[:1] in (["in"], ["out"]):
            return rest[-1] in _RECORDS
        if word in _LOOKING:
            return word in _ASKING or _NEVER_NOUNS.isdisjoint(rest[-1:])
        if word == "open":
            return _OPENED_TO_READ.issuperset(rest[-1:])
        if word in _ALSO_NOUNS:
            if _FINDING.isdisjoint(rest) and _RECORDS.isdisjoint(rest[-1:]):
                return False
        elif _acts(word) and not _SIGNS_IN.match(" ".join(words[at:])):
            return False
        elif acts := _ACTS_IN_CHINESE.search(word):
            return bool(_LOOKS_IN_CHINESE.search(word[: acts.end()]))
        elif _LOOKS_IN_CHINESE.search(word):
            return True
    return True if _SIGNS_IN.search(" ".join(words)) or _NOUNS.intersection(words[-1:]) else None
