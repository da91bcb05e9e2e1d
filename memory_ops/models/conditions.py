"""A rule: the conditions under which a call of a tool goes wrong. It is data, and is never run."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from memory_ops.models.base import Name, Request
from memory_ops.models.ids import digest

Value = bool | int | float | Annotated[str, Field(max_length=256)]
Values = Annotated[list[Value], Field(min_length=1, max_length=50)]
Test = Literal["one_of", "none_of", "above", "below"]
Fact = Literal[
    "value",
    "type",
    "format",
    "size",
    "command",
    "source",
    "returned_by",
    "returned_as",
    "field",
    "within",
    "comparison",
    "called",
    "repeat",
]

_TESTS: tuple[Test, ...] = ("one_of", "none_of", "above", "below")
_WITH_NAME = ("field", "within", "comparison")
_OF_NUMBERS = ("value", "size", "field")
_CHOICES: dict[Fact, tuple[Value, ...]] = {
    "type": ("missing", "null", "string", "number", "boolean", "list", "object"),
    "source": ("result", "user", "system", "call", "nowhere"),
    "within": (True, False),
    "comparison": ("above", "equal", "below"),
    "repeat": ("no", "worked", "just_failed", "failed", "rejected", "guessed_again"),
}


class Condition(Request):
    """One fact about a call, and one test of it. In a list, one item that passes is enough."""

    fact: Fact
    argument: str = Field("", max_length=512, description="Such as `id` or `items[].sku`.")
    name: str = Field(
        "",
        max_length=512,
        description="For `field`, the field of the record that the argument names. For `within`,"
        " the argument that names the record. For `comparison`, the other quantity.",
    )
    one_of: Values | None = None
    none_of: Values | None = None
    above: float | None = None
    below: float | None = None

    @property
    def test(self) -> Test:
        return next(test for test in _TESTS if getattr(self, test) is not None)

    @property
    def values(self) -> list[Value]:
        return self.one_of or self.none_of or []

    @model_validator(mode="after")
    def _can_hold(self) -> Self:
        fact = self.fact
        if sum(getattr(self, test) is not None for test in _TESTS) != 1:
            raise ValueError("give exactly one of `one_of`, `none_of`, `above` and `below`")
        if fact == "command" and self.argument:
            raise ValueError("`command` takes no `argument`")
        if not self.argument and fact not in ("called", "repeat", "command"):
            raise ValueError(f"`{fact}` needs an `argument`")
        if bool(self.name) != (fact in _WITH_NAME):
            raise ValueError(f"`{fact}` {'takes no' if self.name else 'needs a'} `name`")
        if not self.values and fact not in _OF_NUMBERS:
            raise ValueError(f"`{fact}` is no number: test it with `one_of` or `none_of`")
        if (choices := _CHOICES.get(fact)) and not set(self.values) <= set(choices):
            raise ValueError(f"`{fact}` is one of: {', '.join(map(str, choices)).lower()}")
        return self


class Rule(Request):
    tool: Name
    conditions: list[Condition] = Field(
        max_length=8, description="All must hold. With none, the rule is about every call."
    )
    outcome: Literal["error", "failed_run"] = Field(
        "error", description="With `failed_run` the call itself succeeds, but its run fails."
    )

    @property
    def key(self) -> str:
        """It stays the same when a threshold moves or a value is added."""
        tests = sorted([c.fact, c.argument, c.name, c.test] for c in self.conditions)
        return digest([self.tool, self.outcome, tests])[:16]
