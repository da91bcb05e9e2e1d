"""Keeping a run that calls no tools, when there is no LLM to draw a lesson from it.

ReMe's callers often write what they learned as plain chat, in which code alone finds nothing.
"""

from memory_ops.kinds.task.run import ParsedAttempt
from memory_ops.models.drafts import Draft
from memory_ops.text.excerpt import excerpt

KEEP_AS_SAID = "remq.keep_as_said"
"""The key of a trajectory's metadata by which ReMe's routes ask for this."""

_MOST_MESSAGES = 20
_UNJUDGED = 0.5


def exchange_of(run: ParsedAttempt, success_threshold: float, author: str) -> Draft | None:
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
    return Draft(
        kind="task",
        when_to_use=opening,
        content="\n".join(lines),
        author=author,
        confidence=_UNJUDGED,
        evidence=(run.evidence(said),),
        metadata={"type": "exchange"},
    )
