"""Running parts: claim, work, commit once, index."""

import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import structlog

from memory_ops.engine import Engine
from memory_ops.jobs import retries
from memory_ops.jobs.budget import charge
from memory_ops.jobs.handler import Handler
from memory_ops.jobs.outage_detector import OutageDetector
from memory_ops.jobs.retries import Outcome
from memory_ops.jobs.work import ClaimLost, Work
from memory_ops.ledger import claims, jobs, metrics, parts
from memory_ops.ledger.parts import Part, QueueName
from memory_ops.models.errors import Outage, PermanentError
from memory_ops.models.ids import now
from memory_ops.models.jobs import Usage
from memory_ops.models.turn import Turn, in_turn
from memory_ops.telemetry import Attributes, span

log = structlog.get_logger()

_LEDGER_POLL_SECONDS = 0.25


class Runner:
    """Runs parts on its callers' threads, and knows which leases this process must renew."""

    def __init__(self, engine: Engine, handlers: Mapping[str, Handler]) -> None:
        self.engine, self.handlers = engine, handlers
        self._held: dict[tuple[str, int], Part] = {}
        self._changed = threading.Condition()
        self._turn = Turn()
        self._busy_threads = 0
        self._stopping = False
        self._served_at: dict[str, float] = {}
        self._outage_detectors = {queue: OutageDetector() for queue in parts.QUEUES}

    def run_next(self, queue: QueueName) -> str | None:
        """With no broker: run the part whose turn it is, if any, and name its outcome."""
        while not self._stopping:
            with self.engine.ledger.read() as db:
                next_parts = parts.next_of_each_workspace(db, queue)
            if not next_parts:
                break
            part = min(reversed(next_parts), key=lambda its: self._served_at.get(its.workspace, 0))
            waiting = {its.workspace: self._served_at.get(its.workspace, 0) for its in next_parts}
            self._served_at = waiting | {part.workspace: time.monotonic()}
            if (outcome := self.run(part.id, queue)).name != "duplicate":
                return outcome.name
        return None

    def run(self, part_id: str, queue: QueueName) -> Outcome:
        with self._changed:
            self._busy_threads += 1  # before the claim, or a stop could miss a part being claimed
        try:
            return self._claim_and_run(part_id, queue)
        finally:
            with self._changed:
                self._busy_threads -= 1
                self._changed.notify_all()

    def holds(self, part: Part) -> bool:
        with self._changed:
            return (part.id, part.token) in self._held

    def renew_leases(self) -> None:
        for part in self._held_now():
            self._renew(part)

    def stop(self, grace_seconds: float) -> None:
        """Claim no more, wait for the running parts, and hand back those that take too long."""
        with self._changed:
            self._stopping = True
            self._changed.wait_for(lambda: not self._busy_threads, grace_seconds)
        for part in self._held_now():
            with self.engine.ledger.write(part.workspace) as db:
                parts.put_back(db, part)

    def _renew(self, part: Part) -> None:
        with self.engine.ledger.read() as db:  # one statement, which needs no lock
            parts.renew(db, part, self.engine.settings.jobs.lease_seconds)

    def _outlast_ledger_outage(self, part: Part) -> None:
        """Left to its lease, the part would wait for that, and pay an attempt for a dead worker."""
        while not self._stopping:
            with suppress(Outage):
                self._renew(part)
                return
            time.sleep(_LEDGER_POLL_SECONDS)

    def _held_now(self) -> list[Part]:
        with self._changed:
            return list(self._held.values())

    def _claim_and_run(self, part_id: str, queue: QueueName) -> Outcome:
        part = self._claim(part_id, queue)
        if isinstance(part, Outcome):
            return part
        with self._changed:
            self._held[part.id, part.token] = part
        try:
            with (
                structlog.contextvars.bound_contextvars(job=part.job_id, part=part.id),
                span(f"process {part.kind}", "CONSUMER", part.traceparent) as traced,
            ):
                started = time.monotonic()
                # While one is in line for the workspace's lock, others that went on would take
                # the cores from its holder, and the line would grow.
                with in_turn(self._turn, group=part.workspace):
                    outcome = self._run(part)
                traced |= _attributes(part, outcome)
                seconds = time.monotonic() - started
                metrics.PART_SECONDS.labels(part.kind, outcome.name).observe(seconds)
                log.info("part_ended", kind=part.kind, attempt=part.attempts, outcome=outcome.name)
        finally:
            with self._changed:
                del self._held[part.id, part.token]
        return outcome

    def _claim(self, part_id: str, queue: QueueName) -> Part | Outcome:
        ledger, lease_seconds = self.engine.ledger, self.engine.settings.jobs.lease_seconds
        with ledger.read() as db:
            part = None if self._stopping else claims.try_claim(db, queue, part_id, lease_seconds)
            workspace, status = (
                (part.workspace, "running") if part else parts.workspace_and_status(db, part_id)
            )
        if workspace and status == "queued" and not self._stopping:
            with ledger.write(workspace) as db:
                if not (part := claims.claim(db, queue, part_id, lease_seconds)):
                    _, status = parts.workspace_and_status(db, part_id)
        if workspace:
            self.engine.notify_workers(queue, workspace)  # of its next part
        if part:
            return part
        if status == "queued":
            return Outcome("waiting", "deferred")
        return Outcome("dropped" if status in (None, "cancelled") else "duplicate")

    def _run(self, part: Part) -> Outcome:
        engine, claimed_at = self.engine, now()
        work = Work(engine, part)
        unrecorded = work.usage
        try:
            handler = self.handlers.get(part.kind)
            if handler is None:
                raise PermanentError(
                    f"this worker is too old for parts of the kind {part.kind}: upgrade it",
                    code="unknown_part",
                )
            result = part.result
            if result is None:
                commit = handler.prepare(work)
                with engine.ledger.write(part.workspace) as db:
                    if not parts.is_held(db, part):
                        raise ClaimLost("the part is no longer ours")
                    result = commit(db)
                    parts.store_result(db, part, result)
                    jobs.add_usage(db, part.job_id, work.usage)
                    charge(db, part.workspace, work.usage)
                unrecorded = Usage()
            part = replace(part, queue="direct")  # whatever is left needs no LLM
            handler.finish(engine, part, result)
            self._end(part)
        except Exception as error:  # noqa: BLE001 (whatever went wrong, the job must say so)
            self._outlast_ledger_outage(part)
            cause = self._outage_detectors[part.queue].judge(part.id, error)
            return retries.record(engine, part, cause, unrecorded)
        self._outage_detectors[work.part.queue].end()
        if part.in_outage:
            retries.queue_works(engine, work.part.queue, claimed_at)
        return Outcome("succeeded")

    def _end(self, part: Part) -> None:
        with self.engine.ledger.read() as db:
            if claims.try_end(db, part):
                return
        with self.engine.ledger.write(part.workspace) as db:
            parts.end(db, part, None)


def _attributes(part: Part, outcome: Outcome) -> Attributes:
    has_failed = outcome.name in ("failed", "retrying") and outcome.code
    return {
        "remq.job": part.job_id,
        "remq.part": part.id,
        "remq.attempt": part.attempts,
        "remq.outcome": outcome.name,
        **({"error.type": str(outcome.code)} if has_failed else {}),
    }
