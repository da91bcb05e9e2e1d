"""An error's lesson comes with that error, and at no other time."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from memory_ops.kinds.task.errors.classes import is_of_class, is_quoted_in, is_vague
from memory_ops.kinds.task.errors.wording import error_in_situation
from memory_ops.memories.question import Question
from memory_ops.memories.ranking import Ranked, ranked
from memory_ops.memories.search import Candidate, Found, Query
from memory_ops.text.redaction import redact
from memory_ops.text.words import name_parts, topics
from memory_ops.traces.commands import command_in, operation_in
from memory_ops.traces.steps import UNNAMED, Step, stuck_at

_READ_CHARS = 20_000
_FEWEST_WORDS = 3
_CLAUSE_END = re.compile(r"[:;,.!](?= )|[，。：；]")
_SPEAKS_OF_FAILING = re.compile(
    r"(?i)\b(?:fail\w*|errors?|rejected|refused|crash\w*|broke\w*)\b|报错|失败|错误"
)


def waits_for_its_error(candidate: Candidate) -> bool:
    """Not if a person has rewritten its situation."""
    return _situation(candidate) is not None


def lessons_for_errors(question: Question) -> Iterator[Ranked]:
    """For the error that the run is stuck on, and then for any that the query quotes."""
    if step := stuck_at(question.request.messages or []):
        step = replace(step, error=redact(step.error or ""))
        yield from _matching(question, question.error, lambda found: _met_by(step, found))
    if text := question.asked.text[:_READ_CHARS]:
        yield from _matching(question, question.asked, lambda found: _quoted_in(text, found))


def _situation(candidate: Candidate) -> tuple[str, str] | None:
    fields = candidate.fields
    situation = error_in_situation(fields.when_to_use)
    is_ours = situation and (
        fields.author == "extractive" or candidate.memory.metadata.get("type") == "recovery"
    )
    return situation if is_ours else None


def _matching(
    question: Question, query: Query, keep: Callable[[list[Candidate]], list[Candidate]]
) -> Iterator[Ranked]:
    engine, found = question.engine, question.found("task", query)
    kept = keep([candidate for candidate in found.candidates if waits_for_its_error(candidate)])
    return ranked(engine.embedder, query.text, Found(found.query, kept), floor=0)


def _met_by(step: Step, candidates: list[Candidate]) -> list[Candidate]:
    command = command_in(step.tool, step.arguments)
    is_shell = bool(command and command.is_shell)

    def is_met(candidate: Candidate) -> bool:
        action, error = _situation(candidate) or ("", "")
        if not is_of_class(step, error, is_shell):
            return False
        metadata = candidate.memory.metadata
        if step.tool == UNNAMED:
            return True
        tools = metadata.get("tools")
        is_its_tool = isinstance(tools, list) and step.tool in tools
        if command is None:
            is_general = is_its_tool and operation_in(step.tool, step.arguments)
            return f"`{step.tool}`" in action or bool(is_general)
        if not (is_its_tool or (is_shell and metadata.get("shell"))):
            return False
        is_same_kind = not set(re.findall(r"\w+", action)).isdisjoint(
            re.findall(r"\w+", command.key)
        )
        return is_same_kind or (is_shell and not is_vague(error))

    return list(filter(is_met, candidates))


def _quoted_in(text: str, candidates: list[Candidate]) -> list[Candidate]:
    """Where several tools have that error, the query may say which one it means."""
    kept = [each for each in candidates if _quotes(text, each) or _describes(text, each)]
    named = [each for each in kept if (_situation(each) or "`")[0].strip("`") in text]
    return named or kept


def _quotes(text: str, candidate: Candidate) -> bool:
    """The whole error, or its first full clause and nothing else in place of the rest."""
    action, error = _situation(candidate) or ("", "")
    is_shell = bool(candidate.memory.metadata.get("shell"))
    error = error.rstrip(".。!")
    if is_quoted_in(text, error, is_shell):
        return not is_vague(error) or _length(error) >= _FEWEST_WORDS or action.strip("`") in text
    clause = next((each for each in _CLAUSE_END.split(error) if _length(each) >= _FEWEST_WORDS), "")
    return bool(clause) and is_quoted_in(text, clause.strip(), is_shell, not_before=":：")


def _describes(text: str, candidate: Candidate) -> bool:
    """Such as "git push was rejected": that something fails, in none but the situation's words."""
    if not _SPEAKS_OF_FAILING.search(text):
        return False
    about = topics(" ".join(name_parts(_SPEAKS_OF_FAILING.sub(" ", text[:500]))))
    return len(about) > 1 and about <= topics(" ".join(name_parts(candidate.fields.when_to_use)))


def _length(text: str) -> int:
    """In words, less placeholders. Two Chinese characters count as one."""
    text = re.sub(r"<\w+>", "", text)
    return len(re.findall(r"[\u4e00-\u9fff]{2}|[^\s\u4e00-\u9fff]*[^\W\u4e00-\u9fff]\S*", text))
