"""What a user told the agent about the commands to use, such as "no, use pnpm here"."""

import re
from collections.abc import Iterator, Sequence

from memory_ops.kinds.task.environment.commands import Ran, has_worked
from memory_ops.kinds.task.environment.records import Fact
from memory_ops.kinds.task.run import ParsedAttempt
from memory_ops.text.vocabulary import FUNCTION
from memory_ops.traces.harness import own_words
from memory_ops.traces.runners import installs

_MOST_CHARS = 600
_SENTENCE_CHARS = 200
_NEAR = 8
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n+")
_CORRECTS = re.compile(
    r"(?i)\b(?:no|not|don['’]?t|never|always|instead|stop|we use|(?:repo|project) uses)\b"
    r"|别|不要|改用"
)
_FROM_NOW_ON = re.compile(
    r"(?i)\b(?:always|never|from now on|we (?:don['’]?t |do not )?use"
    r"|in this (?:repo\w*|project|codebase)|(?:repo|project) uses|(?:use|run)\b.{1,40}\bhere)\b"
    r"|以后|总是|一律|永远|这个项目|我们用"
)
_FOR_NOW = re.compile(r"(?i)\b(?:for now|this time|this once|yet|today)\b|这次|暂时")
# As programs these are rare in a correction, and as words they are in every other sentence.
_ALSO_WORDS = ("find", "go", "just", "make", "test", "time", "file", "date", "touch", "sort", "cut")


def corrections_in(run: ParsedAttempt, commands: Sequence[Ran]) -> Iterator[tuple[Fact, int]]:
    """Each with the position of the user's message. Only what the agent's calls bear out counts."""
    for at, message in enumerate(run.messages):
        text = own_words(message.content) if message.role == "user" else ""
        if not text or len(text) > _MOST_CHARS:
            continue
        before = [ran for ran in commands if ran.action.step.called_at < at][::-1][:_NEAR]
        after = [ran for ran in commands if ran.action.step.called_at > at][:_NEAR]
        for sentence in _SENTENCE_END.split(text):
            if len(sentence) <= _SENTENCE_CHARS and not _FOR_NOW.search(sentence):
                fact = _replacement(sentence, before, after) or _rule(sentence, [*before, *after])
                if fact and not sentence.endswith(("?", "？")):
                    yield fact, at


def _replacement(sentence: str, before: Sequence[Ran], after: Sequence[Ran]) -> Fact | None:
    """The user named a program, and the agent did with it what it had done with another."""
    used = {ran.typed.command.program for ran in before}
    for new in after:
        program = new.typed.command.program
        if program in used or not (_names(sentence, new) and has_worked(new)):
            continue
        for old in before:
            is_rejected = _CORRECTS.search(sentence) and _names(sentence, old) and old.typed.acts
            if is_rejected or _do_the_same(old, new):
                other = old.typed.command.program
                return Fact(topic="use", subject=other, what=program, other=other, said=sentence)
    return None


def _rule(sentence: str, near: Sequence[Ran]) -> Fact | None:
    named = [ran for ran in near if ran.typed.acts and _names(sentence, ran)]
    if named and _FROM_NOW_ON.search(sentence):
        return Fact(topic="said", subject=named[0].typed.command.program, what=sentence)
    return None


def _names(sentence: str, ran: Ran) -> bool:
    command = ran.typed.command
    is_a_word = command.program in _ALSO_WORDS or command.program in FUNCTION
    name = " ".join([command.program, *command.argv[1:2]]) if is_a_word else command.program
    is_code = f"`{command.program}`" in sentence or f"use {command.program}" in sentence.lower()
    pattern = rf"(?i)(?<![a-z0-9_-]){re.escape(name)}(?![a-z0-9_-])"
    return bool(command.program) and (is_code or bool(re.search(pattern, sentence)))


def _do_the_same(old: Ran, new: Ran) -> bool:
    ours, theirs = old.typed, new.typed
    if ours.invocation and theirs.invocation:
        return ours.invocation.purpose == theirs.invocation.purpose
    if installs(ours.command) and installs(theirs.command):
        return True
    given = ours.operands[1:]
    return ours.acts == theirs.acts and bool(given) and theirs.operands[-len(given) :] == given
