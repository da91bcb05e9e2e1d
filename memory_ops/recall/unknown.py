"""The names in a request that nothing answers to: a mistyped tool, say."""

from collections.abc import Collection, Iterator
from difflib import get_close_matches

from sqlalchemy import Connection

from memory_ops.index.base import Scope
from memory_ops.kinds.tool.guides.edition import memory_id_of
from memory_ops.kinds.tool.ledger import tool_stats
from memory_ops.ledger import memories, sources, workspaces
from memory_ops.memories.omissions import why_unserved
from memory_ops.memories.question import Question
from memory_ops.models.omissions import LeftOut
from memory_ops.text.redaction import redact_name

_ALIKE = 0.75


def unknown_names(question: Question, offered: Collection[str]) -> list[LeftOut]:
    """`offered` are the tools that have a guide or a rule to give."""
    with question.engine.ledger.read() as db:
        return [*_workspaces(db, question), *_user(db, question), *_tools(db, question, offered)]


def _workspaces(db: Connection, question: Question) -> Iterator[LeftOut]:
    for name in question.workspaces:
        if not workspaces.exists(db, name):
            yield LeftOut.of("workspace", name, name, "unknown_workspace")


def _user(db: Connection, question: Question) -> Iterator[LeftOut]:
    user, names = question.user, question.workspaces
    if user and not any(memories.of_user(db, name, user) for name in names):
        is_known = any(sources.has_user(db, name, user) for name in names)
        reason = "nothing_personal" if is_known else "unknown_user"
        yield LeftOut.of("user", question.request.user or user, names[0], reason)


def _tools(db: Connection, question: Question, offered: Collection[str]) -> Iterator[LeftOut]:
    request, names = question.request, question.workspaces
    wanted = [tool for tool in request.tools or () if redact_name(tool) not in offered]
    known = [tool for name in names for tool in tool_stats.names(db, name)] if wanted else []
    for tool in dict.fromkeys(wanted):
        stored = redact_name(tool)
        if request.kinds and "tool" not in request.kinds:
            yield LeftOut.of("tool", tool, names[0], "kind_not_asked")
        elif unserved := list(_unserved(db, question, stored)):
            yield from unserved
        elif stored in known:
            yield LeftOut.of("tool", tool, names[0], "no_guide")
        else:
            entry = LeftOut.of("tool", tool, names[0], "unknown_tool")
            for meant in get_close_matches(stored, known, n=1, cutoff=_ALIKE):
                entry.message += f" Did you mean `{meant}`?"
            yield entry


def _unserved(db: Connection, question: Question, tool: str) -> Iterator[LeftOut]:
    for name in question.workspaces:
        guides = memories.load(db, name, [memory_id_of(name, tool)])
        for row in guides or memories.rules_for(db, name, [tool], active=False):
            if reason := why_unserved(row, Scope([name], ["tool"])):
                yield LeftOut.of("memory", row.memory.id, name, reason)
