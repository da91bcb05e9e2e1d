"""Noticing that a workspace's impact verdict has changed.

The verdict is worked out when it is asked for. So a change of an experiment's runs only marks the
workspace's webhooks, in its own transaction, and a periodic task follows the marks.
"""

from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.ledger import outbox
from memory_ops.outcomes.experiment import measure
from memory_ops.webhooks.ledger import endpoints


def announce_verdicts(engine: Engine) -> None:
    with engine.ledger.read() as db:
        workspaces = endpoints.workspaces_behind(db)
    for workspace in workspaces:
        with engine.ledger.read() as db:
            watchers = endpoints.watchers(db, workspace)
            verdict = measure(db, workspace).verdict
        with engine.ledger.write(workspace) as db:
            if any(watcher.verdict != verdict for watcher in watchers):
                _announce(db, workspace)
            for watcher in watchers:
                endpoints.mark_seen(db, watcher)


def _announce(db: Connection, workspace: str) -> None:
    """Measured again under the lock, so that two workers announce a change once, and in order."""
    impact = measure(db, workspace)
    for watcher in endpoints.watchers(db, workspace):
        if watcher.verdict != impact.verdict:
            endpoints.set_verdict(db, watcher.id, impact.verdict)
            outbox.add_for(
                db,
                workspace,
                [watcher.id],
                "impact.changed",
                experiment=impact.experiment.number if impact.experiment else None,
                verdict=impact.verdict,
                previous=watcher.verdict,
            )
