"""The words of a lesson that came from runs, and who is known to have said them."""

from dataclasses import dataclass

from memory_ops.models.ids import digest

BLANK = "…"


@dataclass(frozen=True)
class Quote:
    words: str
    origins: tuple[str, ...] = ()
    by_tool: bool = False

    passage: str = ""
    """The part of the text that goes if the words may not be shown. Empty for a single word."""

    instead: str | None = BLANK
    """What takes its place. None if the lesson is nothing without it."""

    outline: str = ""
    """A better `instead`, if there is something for its `{terms}`: the words that may be shown."""

    own: tuple[str, ...] = ()
    """For the outline: those of the words that are the workspace's own."""

    is_step: bool = False
    """The words name a step that only a tool's output asked for."""

    error_of: str = ""
    """The tool that failed with these words. Its other calls may have met them too."""


@dataclass(frozen=True)
class Private:
    """A lesson's whole wording, kept where the memory shows less. It is searched, never served."""

    when_to_use: str
    content: str
    tools: tuple[str, ...]
    quotes: tuple[Quote, ...]
    edited: tuple[str, ...] = ()
    """The fields that a person has rewritten, which are shown as they are."""
    single_user: bool = False


def origin_of(user: str | None, task_id: str | None = None, request: str | None = None) -> str:
    """Equal for runs that may come from one person. Those that say nothing are all one."""
    known = ["user", user] if user else ["task", task_id] if task_id else ["request", request or ""]
    return digest(known)[:12]
