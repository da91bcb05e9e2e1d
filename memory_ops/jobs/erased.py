"""Keeping out what was under way during an erasure, and arrives after it.

An erasure leaves marks, which are hashes. An item is late if its age reaches back before one of its
marks, or if it carries an erased history on. One that gives no age is also late if its run was
open, or if it is dated in the day before its user's erasure. Anything else has been sent anew.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import TypeVar

from sqlalchemy import Connection

from memory_ops.jobs.intake import Plan
from memory_ops.ledger import erasure_marks
from memory_ops.ledger.sources import NewSource, SourceState
from memory_ops.models.ids import digest
from memory_ops.models.jobs import Skip

LONGEST_RUN = timedelta(days=7)
_LONGEST_DELAY = timedelta(days=35)  # a client's spool keeps an item for 30
# An older date means a backfill, which someone has chosen to send.
LONGEST_LAG = timedelta(days=1)
_WORKSPACE = digest(["workspace"])
_LATE = "{} began before an erasure that covers it. To store it anew, give it `age_seconds: 0`."

Item = TypeVar("Item")


@dataclass(frozen=True)
class Arrival:
    place: str
    """Where it stands in its request."""
    user: str | None
    age_seconds: float | None
    arrived_at: datetime
    time: datetime | None = None
    """By the caller's clock."""
    run_name: str | None = None
    form: NewSource | None = None
    prefixes: Sequence[str] = ()
    """The hashes of the starts of the form's history. For a message, its own and that
    of its submission's last."""


def plan_without_late(
    db: Connection,
    workspace: str,
    arrivals: Sequence[tuple[Item, Arrival]],
    plan: Callable[[list[Item]], Plan],
) -> Plan:
    """Have `plan` store the items that aren't late. Late ones alone make no workspace."""
    late = late_among(db, workspace, [arrival for _, arrival in arrivals])
    others = [item for at, (item, _) in enumerate(arrivals) if at not in late]
    planned = plan(others) if others else Plan([], withdraws=True)
    skipped = [
        Skip(reason="erased", detail=_LATE.format(arrivals[at][1].place)) for at in sorted(late)
    ]
    return replace(planned, skipped=[*skipped, *planned.skipped])


def late_among(db: Connection, workspace: str, arrivals: Sequence[Arrival]) -> set[int]:
    if not erasure_marks.any_in(db, workspace):
        return set()
    keys = [_Keys(workspace, arrival) for arrival in arrivals]
    marked = erasure_marks.times(db, workspace, {key for its in keys for key in its.all})
    late = {at for at, its in enumerate(keys) if _is_late(arrivals[at], its, marked)}
    # A history that keeps coming back stays marked. One that is sent anew may go on.
    carried_on = {key for at in late for key in keys[at].shorter if key in marked}
    erasure_marks.prolong(db, workspace, carried_on, LONGEST_RUN)
    anew = [its for at, its in enumerate(keys) if at not in late and its.whole]
    cleared = {key for its in anew for key in (its.whole, *its.shorter, *its.open) if key in marked}
    erasure_marks.remove(db, workspace, cleared)
    return late


def of_open_runs(
    db: Connection, workspace: str, runs: Collection[tuple[str, str | None]]
) -> set[tuple[str, str | None]]:
    """Those of these names and users whose run was open during an erasure."""
    if not erasure_marks.any_in(db, workspace):
        return set()
    marked = erasure_marks.times(db, workspace, {key for run in runs for key in _run_keys(*run)})
    return {run for run in runs if marked.keys() & _run_keys(*run)}


def message_hashes(messages: Iterable[tuple[str, str]]) -> Iterator[str]:
    """From each one's conversation and key. A second "ok" is another message than the first."""
    times: Counter[tuple[str, str]] = Counter()
    for message in messages:
        times[message] += 1
        yield digest([message, times[message]])


def mark_messages(db: Connection, workspace: str, messages: Sequence[tuple[str, str, str]]) -> None:
    """Each is its user, its conversation and its key."""
    hashes = message_hashes(message[1:] for message in messages)
    keys = [digest([None, its[0], hash_]) for its, hash_ in zip(messages, hashes, strict=True)]
    erasure_marks.add(db, workspace, keys, LONGEST_RUN)


def mark_workspace(db: Connection, workspace: str, open_runs: Iterable[str] = ()) -> None:
    erasure_marks.add(db, workspace, [_WORKSPACE], _LONGEST_DELAY)
    erasure_marks.add(db, workspace, [digest(["run", name]) for name in open_runs], LONGEST_RUN)


def mark_user(db: Connection, workspace: str, user: str, open_runs: Iterable[str] = ()) -> None:
    erasure_marks.add(db, workspace, [_user_key(workspace, user)], _LONGEST_DELAY)
    keys = [digest(["run", name, owner]) for name in open_runs for owner in (user, None)]
    erasure_marks.add(db, workspace, keys, LONGEST_RUN)


def mark_forms(db: Connection, workspace: str, forms: Iterable[SourceState]) -> None:
    keys = []
    for form in forms:
        name = _given_name(form)
        # With no name, only its user tells a run from another that starts alike.
        owners = {form.user, None} if name else {form.user} - {None}
        for owner in owners if form.history and not form.replaced_by else ():
            whole = digest([name, owner, form.history])
            keys += [whole, digest([whole, form.sent_score])]
    erasure_marks.add(db, workspace, keys, LONGEST_RUN)


class _Keys:
    """The marks that may cover an arrival."""

    def __init__(self, workspace: str, arrival: Arrival) -> None:
        user, name, form = arrival.user, arrival.run_name, arrival.form
        self.user = _user_key(workspace, user) if user else ""
        self.open = _run_keys(name, user) if name else []
        histories = [digest([form and _given_name(form), user, its]) for its in arrival.prefixes]
        *self.shorter, self.whole = histories or [""]
        self.same_score = digest([self.whole, form.sent_score]) if form else self.whole
        self.all = [_WORKSPACE, self.user, *self.open, *histories, self.same_score]


def _is_late(arrival: Arrival, keys: _Keys, marked: dict[str, datetime]) -> bool:
    age = arrival.age_seconds
    if age == 0:
        return False
    if keys.whole not in marked and any(key in marked for key in keys.shorter):
        return True
    if age is not None:
        began_at = arrival.arrived_at - timedelta(seconds=age)
        return any(began_at < marked[key] for key in keys.all if key in marked)
    if keys.whole in marked:
        return keys.user in marked and keys.same_score not in marked
    if any(key in marked for key in keys.open):
        return True
    if arrival.time is None or keys.user not in marked:
        return False
    rounding = timedelta(seconds=0 if arrival.time.microsecond else 1)
    return rounding < marked[keys.user] - arrival.time < LONGEST_LAG


def _run_keys(name: str, user: str | None) -> list[str]:
    """As a workspace's erasure marks it, and as a user's does."""
    return [digest(["run", name]), digest(["run", name, user])]


def _user_key(workspace: str, user: str) -> str:
    return digest(["erased", workspace, user])


def _given_name(form: NewSource | SourceState) -> str | None:
    """A run with an `opening` has no `run_id`, or one that was made up for a single turn."""
    return None if form.opening else form.run_name
