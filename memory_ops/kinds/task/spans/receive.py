"""Storing the spans of an export until their trace is whole."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.jobs.erased import LONGEST_LAG, Arrival, late_among
from memory_ops.kinds.task.spans.ledger import waiting
from memory_ops.kinds.task.spans.ledger.waiting import WaitingTrace
from memory_ops.kinds.task.spans.redaction import (
    Redacted,
    redacted,
    secrets_told_in,
    without_repeats,
    without_text,
)
from memory_ops.ledger import run_forms, workspaces
from memory_ops.models.errors import QueueFull
from memory_ops.models.ids import digest, now
from memory_ops.outcomes.identity import run_name
from memory_ops.text.redaction import redact_name
from memory_ops.traces.otel_content import Told
from memory_ops.traces.otlp import Sent
from memory_ops.traces.told_secrets import ToldSecrets

_BODIES_IN_A_TRACE = 8  # each span repeats the conversation so far
_ERASED = "their trace began before an erasure that covers it"
_TOO_LARGE = "their trace is too large (eight times limits.body_bytes)"


def receive(engine: Engine, workspace: str, sent: Sent) -> Counter[str]:
    """Commits the spans that are new, and counts those that it rejects by their reason."""
    by_trace: defaultdict[str, list[Told]] = defaultdict(list)
    for told in sent.told:
        by_trace[told.trace].append(told)
    ids = {*by_trace, *sent.users}
    with engine.ledger.read() as db:
        ids |= waiting.load(db, workspace, sent.ended - ids).keys()
    if not ids:
        return Counter()
    engine.ledger.require_room()
    secrets = {trace: secrets_told_in(by_trace[trace]) for trace in ids}
    spans = {trace: redacted(by_trace[trace], secrets[trace]) for trace in ids}
    with engine.ledger.write(workspace) as db:
        traces = _traces(db, workspace, sent, spans)
        for trace in traces:
            if not trace.told_a_secret and any(each.told_a_secret for each in spans[trace.trace]):
                _redact_earlier_spans(db, trace, secrets[trace.trace])
        rejected = _store(engine, db, workspace, traces, spans)
        if any(trace.due_at for trace in traces):
            _check_room(engine, db, workspace)
            workspaces.ensure(db, workspace)
    return rejected


def runs_of_erased_traces(engine: Engine, workspace: str, sent: Sent) -> list[str]:
    """A trace may be learned before its last span names a user who has been erased meanwhile."""
    if not sent.users:
        return []
    with engine.ledger.read() as db:
        traces = waiting.load(db, workspace, sent.users.keys()).values()
        named = run_forms.named(db, workspace, [each.run_name for each in traces if each.erased])
    return [run.id for runs in named.values() for run in runs if run.user is None]


def age_of(trace: WaitingTrace) -> float:
    """Never 0, which would ask for an erased run to be stored anew."""
    return max((now() - trace.began_at).total_seconds(), 0.001)


def _traces(
    db: Connection, workspace: str, sent: Sent, spans: dict[str, list[Redacted]]
) -> list[WaitingTrace]:
    known, time, traces = waiting.load(db, workspace, spans.keys()), now(), []
    for id_, its in spans.items():
        trace = known.get(id_) or WaitingTrace(workspace, id_, run_name(id_), time, time)
        # What is older was sent again on purpose.
        starts = [s for each in its if (s := each.told.start) and time - LONGEST_LAG < s]
        trace.began_at = min([trace.began_at, *starts])
        user = trace.user or (redact_name(sent.users[id_]) if id_ in sent.users else None)
        ended = trace.ended or id_ in sent.ended
        if (user, ended) != (trace.user, trace.ended) and not trace.erased:
            trace.user, trace.ended, trace.last_at = user, ended, time
            trace.due_at = time if trace.size else None
        traces.append(trace)
    arrivals = [Arrival("", trace.user, age_of(trace), now()) for trace in traces]
    for at in late_among(db, workspace, arrivals):
        traces[at].erased = True
    return traces


def _redact_earlier_spans(db: Connection, trace: WaitingTrace, secrets: ToldSecrets) -> None:
    """They came before the span in which the user gave the secret, and may repeat it."""
    for key, stored in waiting.spans_of(db, trace.workspace, trace.trace).items():
        span = Told.model_validate(stored)
        if (clean := without_repeats(span, secrets)) != span:
            told = clean.model_dump(mode="json", exclude_defaults=True)
            waiting.replace_span(db, trace.workspace, trace.trace, key, told)


def _store(
    engine: Engine,
    db: Connection,
    workspace: str,
    traces: Sequence[WaitingTrace],
    spans: dict[str, list[Redacted]],
) -> Counter[str]:
    rejected: Counter[str] = Counter()
    stored, rows, time = waiting.keys_of(db, workspace, spans.keys()), [], now()
    most = _BODIES_IN_A_TRACE * engine.settings.limits.body_bytes
    for trace in traces:
        knew_of_a_secret = trace.told_a_secret
        for span in spans[trace.trace]:
            told = without_text(span.told) if knew_of_a_secret and span.is_unchecked else span.told
            content = told.model_dump(mode="json", exclude_defaults=True)
            is_span = told.id and told.kind != "log"
            key, size = digest(told.id if is_span else content), len(json.dumps(content))
            if (trace.trace, key) in stored:
                continue
            if trace.erased or trace.size + size > most:
                rejected[_ERASED if trace.erased else _TOO_LARGE] += 1
                continue
            stored.add((trace.trace, key))
            rows.append({"workspace": workspace, "trace": trace.trace, "key": key, "told": content})
            trace.told_a_secret |= span.told_a_secret
            trace.size, trace.last_at, trace.due_at = trace.size + size, time, time
        if trace.due_at and trace.due_at <= time:
            trace.due_at = _due_at(engine, trace)
    waiting.save(db, traces)
    waiting.add_spans(db, rows)
    waiting.erase(db, workspace, [trace.trace for trace in traces if trace.erased])
    return rejected


def _due_at(engine: Engine, trace: WaitingTrace) -> datetime:
    otlp = engine.settings.otlp
    wait = otlp.settle_seconds if trace.ended else otlp.quiet_seconds
    return trace.last_at + timedelta(seconds=wait)


def _check_room(engine: Engine, db: Connection, workspace: str) -> None:
    limit = engine.settings.limits.waiting_parts
    if waiting.count_waiting(db, workspace) > limit:
        raise QueueFull(
            f"a workspace may have at most {limit:,} traces waiting (limits.waiting_parts): "
            "send this again later, or add workers"
        )
