"""What a retrieval left out, and why."""

from typing import Literal, Self

from pydantic import Field

from memory_ops.models.base import Answer

REASONS = {
    "unknown_workspace": "There is no workspace of this name.",
    "unknown_user": "No memory, run or conversation is stored for this user.",
    "nothing_personal": "This user is known, but has no personal memories.",
    "unknown_tool": "No call of this tool has been recorded.",
    "no_guide": "This tool has calls, but no guide or rule to give.",
    "kind_not_asked": "`kinds` leaves out tool memories.",
    "holdout": "This run is in the holdout, which goes without it.",
    "trial": "It is on trial, and this run is one of those that go without it.",
    "no_room": "There was no room for it within `max_tokens`.",
    "over_top_k": "Better ones of its kind filled `top_k`.",
    "dropped_by_llm": "The LLM that reranks or rewrites found no use for it.",
    "retired": "It is retired.",
    "expired": "It has expired.",
    "pending": "It awaits review.",
    "superseded": "A newer fact has superseded it.",
    "too_few_runs": "Too few runs bear it out so far.",
    "other_tags": "Its tags don't match `tags`.",
    "too_old": "It was last learned before `since`.",
    "private": "It rests on other users' words, which this asker may not see.",
    "repeat": "A better match says the same.",
    "overcome": "It tells of an error that another run found a way past.",
    "outdated": "The user has said something newer, which it would mislead without.",
    "later": "It was said after `as_of`.",
    "closer_playbook": "Another playbook suits the request better.",
    "not_named": "It is about a tool that `tools` doesn't name.",
    "waits_for_error": "It comes only with its error, which the request doesn't show.",
    "not_coding": "It comes only with a coding task that isn't stuck on something else.",
    "below_floor": "It isn't relevant enough to the query.",
}
"""In the order in which they are listed."""

Subject = Literal["memory", "profile", "tool", "user", "workspace"]


class LeftOut(Answer):
    type: Subject
    id: str = Field(description="A memory's id, or else the name that the request gave.")
    workspace: str
    reason: str = Field(description=f"One of {', '.join(REASONS)}. More may be added.")
    message: str = Field(description="The reason as a sentence.")

    @classmethod
    def of(cls, type_: Subject, id_: str, workspace: str, reason: str) -> Self:
        return cls(type=type_, id=id_, workspace=workspace, reason=reason, message=REASONS[reason])
