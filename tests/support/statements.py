"""Watching what an engine sends to its ledger, and how long it holds a workspace's lock."""

import time
from contextlib import contextmanager
from dataclasses import dataclass, field

from sqlalchemy import event


@dataclass
class Sent:
    statements: list[str] = field(default_factory=list)
    """Less BEGIN and COMMIT. Taking a lock is one."""
    locked_seconds: list[float] = field(default_factory=list)
    """Of each transaction, from getting the lock to the end of its commit."""


@contextmanager
def watching(ledger):
    sent, write = Sent(), ledger.write

    def note(db, cursor, statement, *_):
        sent.statements.append(" ".join(statement.split()))

    @contextmanager
    def timed(workspace):
        with write(workspace) as db:
            locked_at = time.perf_counter()
            yield db
        sent.locked_seconds.append(time.perf_counter() - locked_at)

    event.listen(ledger._pool, "before_cursor_execute", note)
    ledger.write = timed
    try:
        yield sent
    finally:
        del ledger.write
        event.remove(ledger._pool, "before_cursor_execute", note)
