"""Keeping a run that calls no tools, when there is no LLM to draw a lesson from it.

ReMe's callers often write what they learned as plain chat, in which code alone finds nothing.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from memory_ops.kinds.task.attempt import BY_CODE
from memory_ops.kinds.task.run import ParsedAttempt
from memory_ops.models.drafts import Draft
from memory_ops.models.quotes import Quote
from memory_ops.text.excerpt import excerpt

KEEP_AS_SAID = "remq.keep_as_said"
"""The key of a trajectory's metadata by which ReMe's routes ask for this."""

_MOST_MESSAGES = 20
_UNJUDGED = 0.5


def exchange_of(run: ParsedAttempt, success_threshold: float) -> Draft | None:
    """Its opening request is the situation, and the rest of what was said is the content."""
    attempt, messages = run.attempt, run.messages
    if attempt.earlier or not attempt.trajectory.metadata.get(KEEP_AS_SAID):
        return None
    if any(message.tool_calls for message in messages):
        return None
    spoken = [at for at, message in enumerate(messages) if message.role != "system"]
    if len(spoken) > _MOST_MESSAGES:
        del spoken[_MOST_MESSAGES // 2 : -_MOST_MESSAGES // 2]
    said = {at: text for at in spoken if (text := excerpt(messages[at].content).strip())}
    if not said:
        return None
    (_, opening), *rest = said.items()
    lines = [f"{messages[at].role}: {text}" for at, text in rest] or [opening]
    if attempt.score is not None and attempt.score < success_threshold:
        lines.insert(0, f"This attempt fell short, with a score of {attempt.score:g}.")
    draft = Draft(
        kind="task",
        when_to_use=opening,
        content="\n".join(lines),
        author=BY_CODE,
        confidence=_UNJUDGED,
        evidence=(run.evidence(said),),
        metadata={"type": "exchange"},
    )
    return replace(draft, quotes=tuple(quotes_of_exchange(draft, [run])))


def quotes_of_exchange(draft: Draft, runs: Sequence[ParsedAttempt]) -> Iterator[Quote]:
    """It is all quotation, so it is shown whole or not at all."""
    by_tool = any(message.role == "tool" for run in runs for message in run.messages)
    origins = tuple(dict.fromkeys(run.origin for run in runs))
    for text in dict.fromkeys([draft.when_to_use, draft.content]):
        said = re.sub(r"(?m)^(?:user|assistant|tool): |^This attempt fell short.*", "", text)
        yield Quote(said, origins, by_tool, passage=text, instead=None)
