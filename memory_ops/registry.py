"""The kinds of memory, and all the work that runs in the background. Everything starts here."""

from collections.abc import Callable

from memory_ops.engine import Engine, open_with_kinds
from memory_ops.jobs.handler import Handler, committed_with_its_job
from memory_ops.jobs.runner import Runner
from memory_ops.kinds.personal.kind import PersonalKind
from memory_ops.kinds.task.kind import TaskKind
from memory_ops.kinds.tool.kind import ToolKind
from memory_ops.ledger.wipe import ERASURE
from memory_ops.lifecycle import check, reindex
from memory_ops.lifecycle.erasure.clean_up import clean_up
from memory_ops.lifecycle.erasure.retention import expire_when_due
from memory_ops.lifecycle.expiry import retire_expired
from memory_ops.lifecycle.transfer.apply import apply_import, finish_import
from memory_ops.lifecycle.transfer.prepare import prepare_chunk
from memory_ops.lifecycle.transfer.submit import APPLY, PREPARE, drop_abandoned
from memory_ops.lifecycle.undo import revert
from memory_ops.memories.composing import compose_overdue
from memory_ops.memories.kind import Kind, learning
from memory_ops.memories.notes import learn_notes
from memory_ops.outcomes.forget import drop_old_fences
from memory_ops.settings import Settings

KINDS: list[Kind] = [
    TaskKind(),
    PersonalKind(),
    ToolKind(),
]
"""In the order in which a prompt shows them. Exports have it too, so a new kind goes last."""


def open_engine(settings: Settings) -> Engine:
    return open_with_kinds(settings, KINDS)


def make_runner(engine: Engine) -> Runner:
    return Runner(engine, handlers())


def handlers() -> dict[str, Handler]:
    """By the kind of part that each runs."""
    return {
        **{name: handler for kind in KINDS for name, handler in kind.handlers.items()},
        "notes": learning(learn_notes),
        "reindex": Handler(reindex.build, reindex.catch_up),
        check.CHECK: learning(check.check),
        revert.KIND: learning(committed_with_its_job),
        ERASURE: Handler(committed_with_its_job, clean_up),
        PREPARE: learning(prepare_chunk),
        APPLY: Handler(apply_import, finish_import),
    }


def periodic_tasks() -> list[Callable[[Engine], None]]:
    shared = [
        compose_overdue,
        reindex.mend_index,
        drop_old_fences,
        expire_when_due,
        retire_expired,
        drop_abandoned,
    ]
    return [*shared, *(task for kind in KINDS for task in kind.periodic_tasks)]
