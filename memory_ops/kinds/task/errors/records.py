"""What one run showed about one error. A lesson is composed from many of these."""

import re
from datetime import datetime
from typing import Literal

from pydantic import BaseModel

How = Literal[
    "add",
    "alter",
    "ask",
    "choose",
    "drop",
    "edit",
    "extend",
    "first",
    "first_on",
    "format",
    "instead",
    "larger",
    "listed",
    "look_up",
    "rename",
    "rewrite",
    "set",
    "single",
    "smaller",
    "stated",
    "summed",
]


class Move(BaseModel, frozen=True):
    """One thing to do. wording.py has a phrase for each `how`."""

    how: How
    what: str
    """An argument, a call or a command."""
    using: str = ""
    """A value for it, or the tool that gave one."""


class Fix(BaseModel, frozen=True):
    moves: tuple[Move, ...]
    needs: tuple[str, ...] = ()
    """The tools and programs that it calls."""

    is_harmless: bool = True
    """If not, it may be why a run failed its task, so such a run is no evidence for it."""

    prompted: tuple[str, ...] = ()
    """The keys of its steps that only a tool's output asked for."""

    with_user: bool = False
    """The agent went back to the user before it tried again."""

    was_made_up: bool = False
    """The value that failed came from no tool's result."""

    example: tuple[str, str] | None = None
    """A value that worked, and the one that it replaced."""

    code: str = ""
    diagnosis: tuple[str, ...] = ()
    """The agent's sentences on the cause, the best first."""

    @property
    def key(self) -> str:
        """Equal for fixes that differ only in where they found a value, or in short options."""
        return "; ".join(map(_key, self.moves))


def _key(move: Move) -> str:
    what = re.sub(r" -[a-z]\b", "", move.what) if move.how == "first" else move.what
    return f"{move.how} {what} {move.using if move.how in ('set', 'format') else ''}".strip()


class Observation(BaseModel, frozen=True):
    origin: str
    time: datetime | None = None
    language: str = "en"
    run_failed: bool = False

    action: str = ""
    """What failed, as a lesson writes it. Empty if the run only found a tool gone."""
    tool: str = ""
    is_shell: bool = False
    is_no_tool: bool = False
    """The name that was called is no tool's."""
    error: str = ""
    outline: str = ""
    """What stands in for the error where it may not be shown."""

    fixes: tuple[Fix, ...] = ()
    in_vain: tuple[str, ...] = ()
    """The keys of the fixes after which the error came back."""
    missing: tuple[str, ...] = ()
    """The tools and programs that the run called and found not to exist."""
    removed: tuple[str, ...] = ()
    """Those of them that were said to have been removed."""
