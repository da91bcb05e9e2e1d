"""An attempt, read once: its steps, what each of them did, its goal and its language."""

import hashlib
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import takewhile

from pydantic import JsonValue

from memory_ops.kinds.task.attempt import Attempt
from memory_ops.kinds.task.goal import Goal, UserTurns, goal_of
from memory_ops.memories.copies import Witness, witness_of
from memory_ops.models.drafts import Evidence
from memory_ops.models.quotes import BLANK, origin_of
from memory_ops.text.memo import remembered
from memory_ops.text.recalled import without_recalled
from memory_ops.text.shapes import ARGUMENT_NAME
from memory_ops.text.vocabulary import Vocabulary
from memory_ops.text.words import language_of, name_parts, shorten, topics, word_set
from memory_ops.traces.commands import Command, command_in, operation_in
from memory_ops.traces.effects import only_looks, only_thinks
from memory_ops.traces.identifiers import Identifiers
from memory_ops.traces.steps import Step, message_id, steps_of

_MAX_CITED_MESSAGES = 60
_CHOICES = word_set("action command format method mode operation strategy")
_HANDS_OVER = re.compile(r"\b(?:escalate|hand ?(?:off|over)|to (?:human|agent|operator))\b|转人工")
_OPENS_A_PROFILE = re.compile(
    r"(?:(?:user|customer|patient|caller|client|member)(?:['’]s)?[ _-]?"
    r"(?:profile|details|info|information|record|context|memory|memories|notes|facts|history|data)"
    r"|about (?:the|this) (?:user|customer|patient|caller|client|member)|^\W*memories"
    r"|(?:用户|客户|患者)(?:信息|资料|档案|画像))\**(?:[:：>]|\W*$(?<![.。]))",
    re.I,
)
_AFTER_A_HEADING = re.compile(r"(?m)^(#.*|.*[:：>])\n\s*\n")


@dataclass(frozen=True)
class Action:
    """A step, and what it amounts to."""

    step: Step
    command: Command | None

    key: str
    """Equal for steps that do the same kind of thing."""

    only_looks: bool
    """Judged by its name, so a guess: it orders and trims lessons, and promises nothing."""

    @property
    def is_call(self) -> bool:
        """Whether it has ordinary arguments, and no line of shell, SQL or code."""
        return self.command is None or self.command.is_operation

    @property
    def hands_over(self) -> bool:
        """Whether it passes the task on to someone else."""
        return bool(_HANDS_OVER.search(" ".join(name_parts(self.key))))


class ParsedAttempt:
    def __init__(self, attempt: Attempt) -> None:
        self.attempt = attempt
        # What was recalled into a run would otherwise be learned from it again.
        self.messages = [
            message.model_copy(update={"content": without_recalled(message.content)})
            for message in attempt.trajectory.messages
        ]
        self.steps = steps_of(self.messages)
        self.actions = [_action(step) for step in self.steps if not only_thinks(step.tool)]

    @cached_property
    def known(self) -> Identifiers:
        return Identifiers.of_run(self.messages, self.attempt.trajectory.user)

    @cached_property
    def turns(self) -> UserTurns:
        return UserTurns(self.messages, self.known)

    @cached_property
    def goal(self) -> Goal:
        return self.goal_in(range(len(self.messages)), self.actions)

    def goal_in(self, span: range, actions: list[Action]) -> Goal:
        """What the user asked for in some of the messages, in which `actions` were taken."""
        looked = _topics_of(action for action in actions if action.only_looks)
        changes = [action for action in actions if not (action.only_looks or action.hands_over)]
        # The user's own calls follow the agent's advice, and were never requested.
        changed = _topics_of(action for action in changes if not action.step.by_user) - looked
        return goal_of(self.turns, span, _topics_of(changes) or looked, changed)

    @cached_property
    def prose(self) -> str:
        """A sample of the run's language: the user's words, or failing those the agent's."""
        for role in ("user", "assistant", "system"):
            said = [m.content[:1_000] for m in self.messages if m.role == role and m.content]
            if said:
                return "\n".join(said[:20])
        return ""

    @cached_property
    def language(self) -> str:
        return language_of(self.prose)

    @cached_property
    def origin(self) -> str:
        trajectory = self.attempt.trajectory
        return origin_of(trajectory.user, trajectory.task_id, self.goal.text)

    @cached_property
    def witness(self) -> Witness:
        spoken = [m.content for m in self.messages if m.role in ("user", "assistant")]
        results = [m.content for m in self.messages if m.role == "tool"]
        return witness_of(self.origin, [*spoken, *(step.arguments for step in self.steps)], results)

    @cached_property
    def policy(self) -> str:
        """The system prompt. A paragraph ends where it turns to this run's user.

        A system message in the course of a run holds what was looked up for that run.
        """

        def is_general(line: str) -> bool:
            return not (self.known.names_a_person(line) or _opens_a_profile(line))

        opening = takewhile(lambda message: message.role == "system", self.messages)
        prompt = _AFTER_A_HEADING.sub(r"\1\n", "\n\n".join(m.content for m in opening))
        paragraphs = (each.splitlines() for each in re.split(r"\n\s*\n", prompt))
        return "\n".join(line for lines in paragraphs for line in takewhile(is_general, lines))

    @cached_property
    def argument_names(self) -> dict[str, list[str]]:
        """By tool. A key further in may be data, as one with spaces is."""
        names: dict[str, dict[str, None]] = {step.tool: {} for step in self.steps}
        for step in self.steps:
            if isinstance(step.arguments, dict):
                names[step.tool] |= dict.fromkeys(filter(ARGUMENT_NAME.fullmatch, step.arguments))
        return {tool: list(its_names) for tool, its_names in names.items()}

    @cached_property
    def own_texts(self) -> list[str]:
        """The workspace's own words."""
        called = (" ".join([tool, *names]) for tool, names in self.argument_names.items())
        return [self.policy, *called, *(tool.text for tool in self.attempt.trajectory.tools)]

    @cached_property
    def own_vocabulary(self) -> Vocabulary:
        policy, *others = self.own_texts
        return Vocabulary(*others, besides=_vocabulary_of(policy))

    @cached_property
    def action_keys(self) -> set[str]:
        return {action.key for action in self.actions}

    def name(self, action: Action, *, with_arguments: bool = False) -> str:
        """How a lesson writes the action."""
        arguments = action.step.arguments
        text = action.step.tool
        if action.command:
            # Piece by piece, or an endpoint would be taken for a file's path.
            pieces = re.split("(/)", action.command.text)
            text = "".join(map(self.known.generalise, pieces))
        elif with_arguments and isinstance(arguments, dict):
            names = [self._argument(*item) for item in list(arguments.items())[:12]]
            text += f"({', '.join(names)})"
        return f"`{shorten(text, 200).replace('`', '')}`"

    def _argument(self, name: str, value: JsonValue) -> str:
        """Its name, and its value too if that is a switch and not this run's data."""
        if not ARGUMENT_NAME.fullmatch(name):
            return BLANK
        name = self.known.generalise(name)
        if isinstance(value, bool):
            return f"{name}={str(value).lower()}"
        is_choice = name in _CHOICES and re.fullmatch(r"[\w-]{1,24}", str(value))
        return (
            f"{name}={value}" if is_choice and self.known.generalise(str(value)) == value else name
        )

    def evidence(self, positions: Iterable[int]) -> Evidence:
        ids = dict.fromkeys(message_id(self.messages, at) for at in sorted(positions))
        return Evidence(self.attempt.source_id, tuple(ids)[:_MAX_CITED_MESSAGES])


def repeat_key(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


@remembered  # a workspace's runs mostly have one system prompt
def _opens_a_profile(line: str) -> bool:
    return bool(_OPENS_A_PROFILE.search(line))


@lru_cache(maxsize=8)  # a policy is the workspace's own words, and no user's
def _vocabulary_of(policy: str) -> Vocabulary:
    return Vocabulary(policy)


def _topics_of(actions: Iterable[Action]) -> set[str]:
    return topics(" ".join(part for key in {a.key for a in actions} for part in name_parts(key)))


def _action(step: Step) -> Action:
    tool, arguments = step.tool, step.arguments
    if command := command_in(tool, arguments) or operation_in(tool, arguments):
        return Action(step, command, command.key, command.only_looks)
    return Action(step, None, tool, only_looks(tool))
