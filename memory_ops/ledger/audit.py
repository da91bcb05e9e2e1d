"""The audit log's table, and the queries on it."""

from collections.abc import Sequence

from sqlalchemy import Column, Connection, Index, Table, Text, select

from memory_ops.ledger.pages import Paging, page
from memory_ops.ledger.schema import Instant, required, schema, seq
from memory_ops.ledger.statements import where_in
from memory_ops.ledger.write_behind import write
from memory_ops.models.audit import AuditEntry
from memory_ops.models.base import Page
from memory_ops.models.caller import current_caller
from memory_ops.models.ids import now

SUBMITTED = "job.submitted"

audit = Table(
    "audit",
    schema,
    seq(),
    required("workspace", Text),
    required("time", Instant),
    required("actor", Text),
    required("action", Text),
    Column("target", Text),
    Column("reason", Text),
    Index(None, "workspace", "seq"),
    Index(None, "workspace", "target"),
    sqlite_autoincrement=True,
)
_INSERT = audit.insert()


def record(
    db: Connection,
    workspace: str,
    action: str,
    target: str | None = None,
    reason: str | None = None,
) -> None:
    """Call it in the transaction that makes the change."""
    what = {"action": action, "target": target, "reason": reason}
    who = current_caller.get().name
    write(db, _INSERT, [{"workspace": workspace, "time": now(), "actor": who, **what}])


def drop_reasons(db: Connection, workspace: str, targets: Sequence[str]) -> None:
    """A reason is free text, and may quote what is being erased."""
    given = audit.update().where(audit.c.workspace == workspace, audit.c.reason.is_not(None))
    where_in(db, given.values(reason=None), audit.c.target, targets)


def list_page(
    db: Connection,
    workspace: str,
    paging: Paging,
    *,
    action: str | None = None,
    target: str | None = None,
) -> Page[AuditEntry]:
    filters = {"workspace": workspace, "action": action, "target": target}
    query = select(audit).filter_by(**{k: v for k, v in filters.items() if v is not None})
    return page(db, query, audit.c.seq, paging, AuditEntry.model_validate)
