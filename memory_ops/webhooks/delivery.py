"""A round of delivery: claim a webhook, send its oldest events, and record what came of them.

The ledger is not locked while a receiver is waited for. An event is deleted only after its 2xx,
so a crash in between sends it again, with the same id.
"""

import json
import random
import threading
from collections.abc import Sequence
from datetime import datetime, timedelta

import structlog
from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.ledger import audit, metrics
from memory_ops.models.ids import now
from memory_ops.settings.webhooks import WebhookSettings
from memory_ops.webhooks.ledger import rounds
from memory_ops.webhooks.ledger.rounds import Claim, Event
from memory_ops.webhooks.request import Result, post
from memory_ops.webhooks.signing import signed_headers

log = structlog.get_logger()

_AT_ONCE = 8
_LONGEST_BACKOFF_SECONDS = 4 * 3_600  # of an event that was refused
_LONGEST_ASKED_SECONDS = 3_600
_LONGEST_PAUSE_SECONDS = 60  # for a receiver that is down, so that its recovery is soon seen


def ready_webhooks(engine: Engine) -> dict[str, str]:
    """Their workspaces, by their ids."""
    with engine.ledger.read() as db:
        return rounds.ready(db)


def send_round(engine: Engine, workspace: str, webhook_id: str) -> bool:
    """Says whether there was anything to send. Any number of workers may try at once."""
    settings = engine.settings.webhooks
    lease = settings.timeout_seconds + engine.settings.jobs.lease_seconds
    with engine.ledger.write(workspace) as db:
        if not (held := rounds.claim(db, webhook_id, _after(lease))):
            return False
        events = rounds.due_events(db, webhook_id, 1 if held.failures else _AT_ONCE)
    results = _send_all(held, workspace, events, settings)
    with engine.ledger.write(workspace) as db:
        _record(db, workspace, held, list(zip(events, results, strict=True)), settings)
    return True


def _send_all(
    held: Claim, workspace: str, events: Sequence[Event], settings: WebhookSettings
) -> list[Result]:
    results = [Result("Remq failed to send it; the worker's log has the details")] * len(events)

    def send(place: int, event: Event) -> None:
        try:
            body = _body(workspace, event)
            headers = signed_headers(held.secret, f"msg_{event.id}", body)
            results[place] = post(held.url, headers, body, settings)
        except Exception:
            log.exception("webhook_crashed", webhook=held.id)

    # Not an executor, whose threads would let a slow receiver keep the process from exiting.
    threads = [
        threading.Thread(target=send, args=each, name="remq-webhook", daemon=True)
        for each in enumerate(events)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    return results


def _body(workspace: str, event: Event) -> bytes:
    data = {"workspace": workspace, **event.data}
    payload = {"type": event.type, "timestamp": event.created_at.isoformat(), "data": data}
    return json.dumps(payload, separators=(",", ":")).encode()


def _record(
    db: Connection,
    workspace: str,
    held: Claim,
    sent: Sequence[tuple[Event, Result]],
    settings: WebhookSettings,
) -> None:
    delivered = [event.id for event, result in sent if not result.error]
    failed = [(event, result) for event, result in sent if result.error]
    metrics.WEBHOOK_EVENTS.labels("delivered").inc(len(delivered))
    metrics.WEBHOOK_EVENTS.labels("failed").inc(len(failed))
    if delivered:
        rounds.mark_delivered(db, held.id, delivered)

    # A receiver that is down is tried with one event at a time, however many wait for it.
    is_down = not delivered and not any(result.refused for _, result in failed)
    pause = _backoff(settings, held.failures, _LONGEST_PAUSE_SECONDS) if is_down else 0
    asked = min(max((its.retry_after for _, its in failed), default=0), _LONGEST_ASKED_SECONDS)
    ready_at = _after(max(pause, asked))
    if not rounds.release(db, held, ready_at, failing=not delivered, down=is_down) or not failed:
        return
    for event, result in failed:
        longest = _LONGEST_BACKOFF_SECONDS if result.refused else _LONGEST_PAUSE_SECONDS
        rounds.put_off(db, event, _after(_backoff(settings, event.attempts, longest)))

    worst = max((result for _, result in failed), key=lambda result: result.gone)
    rounds.note_error(db, held, str(worst.error))
    log.warning("webhook_failed", webhook=held.id, reason=worst.error)
    if worst.gone:
        rounds.switch_off(db, held)
        audit.record(db, workspace, "webhook.disabled", held.name, "Its receiver answered 410.")
    elif dropped := rounds.drop_hopeless(db, held, now() - timedelta(days=settings.retry_days)):
        metrics.WEBHOOK_EVENTS.labels("dropped").inc(dropped)
        log.error("webhook_events_dropped", webhook=held.id, events=dropped)


def _backoff(settings: WebhookSettings, failures: int, longest: float) -> float:
    seconds: float = min(settings.backoff_seconds * 2 ** min(failures, 30), longest)
    return random.uniform(seconds / 2, seconds)


def _after(seconds: float) -> datetime:
    return now() + timedelta(seconds=seconds)
