"""What runs each kind of part, and what looks for background work that has fallen due."""

from memory_ops.erasure import handlers as erasure
from memory_ops.jobs.handler import Handler
from memory_ops.memories import check, reindex
from memory_ops.memories.notes import learn_notes
from memory_ops.outcomes import handlers as outcomes
from memory_ops.personal import handlers as personal
from memory_ops.task import handlers as task
from memory_ops.tool import handlers as tool
from memory_ops.transfer import handlers as transfer
from memory_ops.undo import handlers as undo

HANDLERS = {
    "notes": Handler(learn_notes),
    check.CHECK: Handler(check.check),
    "reindex": Handler(reindex.build, reindex.catch_up),
    **personal.HANDLERS,
    **task.HANDLERS,
    **tool.HANDLERS,
    **outcomes.HANDLERS,
    **undo.HANDLERS,
    **erasure.HANDLERS,
    **transfer.HANDLERS,
}

SCHEDULERS = [
    *personal.SCHEDULERS,
    *task.SCHEDULERS,
    *tool.SCHEDULERS,
    *outcomes.SCHEDULERS,
    *erasure.SCHEDULERS,
    *transfer.SCHEDULERS,
]
"""Every worker process calls these at each sweep, so each is cheap and safe to race."""
