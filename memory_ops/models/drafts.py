"""What a source teaches, before it is stored."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from pydantic import JsonValue

from memory_ops.models.memories import MemoryKind
from memory_ops.models.quotes import Quote


@dataclass(frozen=True)
class Evidence:
    source_id: str
    message_ids: tuple[str, ...] = ()


@dataclass(frozen=True)
class Draft:
    """One contribution. It becomes a new memory, or strengthens the one that it repeats."""

    kind: MemoryKind
    when_to_use: str
    content: str
    author: str
    confidence: float
    evidence: tuple[Evidence, ...]
    user: str | None = None
    metadata: dict[str, JsonValue] = field(default_factory=dict)

    cue: str = ""
    """Words that a later query may share with the source. Searched, never shown."""

    repeat_key: str | None = None
    """Set by code that knows exactly what it found. Otherwise the wording decides."""

    repeat_scope: Literal["anywhere", "similar_situation"] = "anywhere"
    """Whether an equal `repeat_key` is enough, or the situations must be alike too."""

    same_as: str | None = None
    """The id of a stored memory that the LLM judged this one to repeat."""

    time: datetime | None = None
    """Since when a personal memory holds, if not from now."""

    expires_at: datetime | None = None

    context: tuple[str, ...] = ()
    """The ids of sources whose words it holds, in its cue say, though it doesn't cite them."""

    seen: tuple[str, ...] = ()
    """The ids of all the runs that the LLM could see as it wrote this. It goes if one is erased."""

    quotes: tuple[Quote, ...] | None = None
    """What a lesson has from its runs. None if no run's words can be in it, or it isn't shared."""

    observed: dict[str, JsonValue] = field(default_factory=dict)
    """What its source showed, for a memory that is composed: see memories/composers.py."""

    @property
    def tools(self) -> tuple[str, ...]:
        return tools_in(self.metadata)


def tools_in(metadata: Mapping[str, JsonValue]) -> tuple[str, ...]:
    named = metadata.get("tools")
    return tuple(map(str, named)) if isinstance(named, list) else ()
