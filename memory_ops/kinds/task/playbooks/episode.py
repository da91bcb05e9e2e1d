"""What one run did about one request. It is stored in a contribution, so its shape must last."""

from functools import cached_property
from typing import NamedTuple

from pydantic import BaseModel

from memory_ops.kinds.task.errors.fixed import FixedError
from memory_ops.models.quotes import Quote

PLAYBOOK = "playbook"
"""Its `metadata.type`."""

USER, SYSTEM, NOWHERE = "<user>", "<system>", ""
"""Where a value came from, if not from the result of a step."""


class Argument(NamedTuple):
    source: str = NOWHERE
    choice: str | None = None
    """The value, if it could be one of a few options."""
    format: str | None = None


class Step(BaseModel):
    """All the calls of one kind that worked."""

    key: str
    tool: str
    command: str | None = None
    arguments: dict[str, Argument] = {}
    positions: list[int] = []
    changes: bool = False
    hands_over: bool = False
    by_user: bool = False
    repeated: bool = False
    confirmed: bool = False
    prompted: bool = False
    """Only a tool's output asked for it."""
    needed: bool = False
    """It was prompted, and got the run past an error."""
    after: str | None = None
    """The step before it, passing over the user's own changes."""

    @property
    def only_looks(self) -> bool:
        return not (self.changes or self.hands_over)


class State(NamedTuple):
    """Something that a result said. `field` is empty for a line of text."""

    step: str
    field: str
    value: str


class Refusal(BaseModel):
    """Why the agent didn't do what was asked."""

    rule: str | None = None
    """In the system prompt's words."""
    said: Quote
    position: int


class Episode(BaseModel):
    source_id: str = ""
    origin: str
    """For the rule for shared text."""
    task: str
    """Attempts at one task are no independent evidence."""
    language: str
    succeeded: bool | None

    request: str
    position: int = 0
    cue: str = ""
    goal: str | None = None
    """The key of the change that the user asked for."""

    steps: list[Step] = []
    states: list[tuple[str, str, str, int]] = []
    """Each is a `State`, and the position at which it first came."""
    refusal: Refusal | None = None
    errors: list[FixedError] = []
    in_vain: list[str] = []
    """The keys of the fixes that did not work for it."""
    gone: list[str] = []
    """The tools that it found not to exist."""

    @cached_property
    def by_key(self) -> dict[str, Step]:
        return {step.key: step for step in self.steps}

    @cached_property
    def changes(self) -> frozenset[str]:
        return frozenset(step.key for step in self.steps if step.changes)

    def states_before(self, step: Step | None = None) -> set[State]:
        return {state for state, at in self._states if step is None or at < step.positions[0]}

    @cached_property
    def _states(self) -> list[tuple[State, int]]:
        return [(State(step, field, value), at) for step, field, value, at in self.states]
