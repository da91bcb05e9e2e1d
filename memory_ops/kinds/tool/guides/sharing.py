"""What a guide may show of the calls behind it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from sqlalchemy import Connection

from memory_ops.kinds.tool.catalog import Catalog, named_in, own_texts
from memory_ops.kinds.tool.excerpts import NO_OUTPUT
from memory_ops.kinds.tool.guides.arguments import inner_keys, without_keys
from memory_ops.kinds.tool.ledger import origins
from memory_ops.kinds.tool.ledger.tool_calls import StoredCall
from memory_ops.ledger import workspaces
from memory_ops.memories.copies import Witness, copied, witness_of
from memory_ops.memories.shared_text import Reader, blanked, may_show
from memory_ops.models.quotes import Quote, origin_of
from memory_ops.text.error_outline import outline_of
from memory_ops.text.vocabulary import PLAIN, Vocabulary, parts_of

OUTLINED = re.compile(r"\((no output|an? [\w' -]+)\)")
"""An error class in Remq's words, and not the tool's."""


@dataclass(frozen=True)
class Sharing:
    origins: Mapping[str, str]
    """By call id."""
    single_user: bool = False

    @classmethod
    def of(cls, db: Connection, workspace: str, calls: Sequence[StoredCall]) -> Self:
        tasks = origins.task_ids(db, workspace, {c.source_id for c in calls if c.source_id})
        return cls(
            {c.id: origin_of(c.user, tasks.get(c.source_id or ""), c.task) for c in calls},
            workspaces.is_single_user(db, workspace),
        )

    @cached_property
    def reader(self) -> Reader:
        return Reader(single_user=self.single_user)

    def senders(self, calls: Sequence[StoredCall]) -> "Senders":
        return Senders([self.origins[call.id] for call in calls], self.single_user)

    def as_shown(self, calls: Sequence[StoredCall]) -> list[StoredCall]:
        return self._with_shared_keys(self._with_shared_errors(calls))

    def _with_shared_keys(self, calls: list[StoredCall]) -> list[StoredCall]:
        """An object inside an argument may be keyed by a user's data."""
        held: defaultdict[str, set[int]] = defaultdict(set)
        for at, call in enumerate(calls):
            for key in inner_keys(call.input):
                held[key].add(at)
        senders = self.senders(calls)
        hidden = {
            key
            for key, positions in held.items()
            if not senders.share(key, positions) and not all(p in PLAIN for p in parts_of(key))
        }
        return [replace(c, input=without_keys(c.input, hidden)) for c in calls] if hidden else calls

    def _with_shared_errors(self, calls: Sequence[StoredCall]) -> list[StoredCall]:
        """An error that may not be quoted gives way to its outline, in brackets."""
        met: defaultdict[str, list[StoredCall]] = defaultdict(list)
        for call in calls:
            if call.error_class not in (None, NO_OUTPUT):
                met[call.error_class or ""].append(call)
        outlines: dict[str | None, str] = {
            error: f"({outline_of(error, _argument_names(its_calls))})"
            for error, its_calls in met.items()
            if not may_show(self._quoted(error, its_calls), self.reader)
        }
        return [replace(c, error_class=outlines.get(c.error_class, c.error_class)) for c in calls]

    def without_copies(
        self, texts: Iterable[str], calls: Sequence[StoredCall], catalog: Catalog | None = None
    ) -> dict[str, str]:
        """What may be shown of each text that an LLM wrote about these calls, if enough may."""
        # An output that names another tool may be ordering the agent to call it.
        ordered = named_in("\n".join(call.output for call in calls), catalog or {})
        others = {name: tool for name, tool in (catalog or {}).items() if name not in ordered}
        names = [*{call.tool for call in calls}, *_argument_names(calls)]
        own = Vocabulary(*names, *own_texts(others))
        witnesses = self._witnesses(calls)
        shown = {t: blanked(t, copied(t, own, witnesses), self.reader) for t in set(texts)}
        return {text: left for text, left in shown.items() if left}

    def _quoted(self, error: str, calls: Sequence[StoredCall]) -> Quote:
        return Quote(error, tuple(self.origins[c.id] for c in calls), by_tool=True, passage=error)

    def _witnesses(self, calls: Sequence[StoredCall]) -> list[Witness]:
        by_origin: defaultdict[str, list[StoredCall]] = defaultdict(list)
        for call in calls:
            by_origin[self.origins[call.id]].append(call)
        return [
            witness_of(
                origin,
                [text for call in its_calls for text in (call.input, call.task or "")],
                [call.output for call in its_calls],
            )
            for origin, its_calls in by_origin.items()
        ]


@dataclass(frozen=True)
class Senders:
    """The origins of some calls, by position."""

    origins: Sequence[str]
    single_user: bool = False

    def share(self, value: str, positions: Iterable[int]) -> bool:
        """Whether a guide may show a value that the calls at these positions sent."""
        quote = Quote(value, tuple({self.origins[at] for at in positions}), passage=value)
        return may_show(quote, Reader(single_user=self.single_user))


def _argument_names(calls: Iterable[StoredCall]) -> set[str]:
    return {name for call in calls if isinstance(call.input, dict) for name in call.input}
