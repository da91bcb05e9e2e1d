"""Whose a decorated call is, and which step of its run's messages.

A call must go when its user is erased, and must never be stored as another user's. So one whose
user is in doubt is kept without its values, unless the end of a run shows whose it was.
"""

import mmap
import secrets
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from memory_ops.models.ids import digest
from memory_ops.models.messages import Message
from memory_ops.models.tools import NewToolCall
from memory_ops.text.redaction import REDACTED
from memory_ops.traces.steps import Step, steps_of
from remq._agent import callers
from remq._agent.callers import Caller
from remq._agent.items import call_item
from remq._agent.sender import BackgroundSender
from remq._agent.snapshot import VALUE_CHARS, snapshot
from remq._agent.spool import Entry
from remq._per_process import PerProcess

_MOST_HELD = 1_000


@dataclass(eq=False)
class OpenRun:
    workspace: str
    task: str
    user: str | None
    began: float = field(default_factory=time.time)
    opened: float = field(default_factory=time.monotonic)
    streak: bytes | None = None
    """`_streak` as it began, if no other user's run was open."""

    @property
    def is_undisputed(self) -> bool:
        """No other user's run has been open since it began."""
        return self.streak == _streak[:]


@dataclass(eq=False)
class _Held:
    sender: BackgroundSender
    workspace: str
    call: NewToolCall
    caller: Caller
    is_sure: bool
    entry: Entry | None
    runs: set[OpenRun] = field(default_factory=set)
    """The open runs that may have made it."""


class Settled(NamedTuple):
    held: _Held
    is_claimed: bool
    """The run's end has shown it to be that run's."""
    answered_at: int | None
    """Where the run's messages have its result."""


_lock = PerProcess(threading.RLock)
_open: PerProcess[dict[OpenRun, list[_Held]]] = PerProcess(dict)
# Changes whenever a run is of another user than the last. It is shared across forks, since a pool
# that was forked during one user's run may go on to work for the next.
_streak = mmap.mmap(-1, 32)


def begin(workspace: str, task: str, user: str | None, began: float) -> OpenRun:
    with _lock():
        if user is None and (outer := callers.current.get()) and outer in _open():
            user = outer.user
        run, mark = OpenRun(workspace, task, user, began), digest(user)[:16].encode()
        if _streak[:16] != mark:
            _streak[:] = mark + secrets.token_bytes(16)
        if all(other.user == user for other in _open()):
            run.streak = _streak[:]
        _open()[run] = []
    return run


def is_open(run: OpenRun) -> bool:
    """Never in a child that was forked during it."""
    return run in _open()


def record(sender: BackgroundSender, workspace: str, call: NewToolCall) -> None:
    """Write the call down at once. If a run may have made it, it is sent when that ends."""
    caller = callers.caller()
    with _lock():
        own = caller.run if caller.run and is_open(caller.run) else None
        if own and caller.thread and not own.is_undisputed:
            own = None
        runs = [own] if own else list(_open())
    is_sure = own is not None or all(r.user is None for r in (*runs, caller.run) if r)
    if own:
        began, known = own.began, _made_by(own, call)
    elif is_sure:
        began, known = time.time() - (call.seconds or 0), call
    else:
        likely = _likeliest(caller, runs)
        began, known = likely.began if likely else time.time(), _without_values(call, likely)
    entry = sender.hold(call_item(workspace, began, known))
    held = _Held(sender, workspace, call, caller, is_sure, entry)
    with _lock():
        held.runs = {run for run in runs if is_open(run) and len(_open()[run]) < _MOST_HELD}
        for run in held.runs:
            _open()[run].append(held)
        is_held = bool(held.runs)
    if not is_held:
        sender.release(entry)


def end(run: OpenRun, messages: Sequence[Message]) -> list[Settled]:
    """The calls that are ready to go. Their results in `messages` get what the decorator saw."""
    settled = []
    steps = [step for step in steps_of(messages) if step.answered_at and not step.by_user]
    with _lock():
        unclaimed = [held for held in _open().pop(run) if held.runs]
        shown = dict(_matches(run, unclaimed, steps, messages))
        for held in unclaimed:
            if step := shown.get(held):
                _annotate(messages[step.positions[-1]], held.call)
            is_claimed = bool(step) or (not held.is_sure and _has_ended_within(run, held.caller))
            held.runs = set() if is_claimed else held.runs - {run}
            if not held.runs:
                settled.append(Settled(held, is_claimed, step.answered_at if step else None))
    return settled


def send(run: OpenRun, settled: list[Settled], redacted: list[dict[str, Any]]) -> None:
    """A call that the messages show goes in their words.

    By those the gateway knows the two for one call. They have also lost the secrets that only the
    rest of the run gives away.
    """
    messages = [Message(**message) for message in redacted] if settled else []
    steps = {step.answered_at: step for step in steps_of(messages) if step.answered_at}
    for held, is_claimed, answered_at in settled:
        call = held.call
        if answered_at and (step := steps.get(answered_at)):
            keeps_its_error = held.is_sure and not call.success
            output = call.output if keeps_its_error else snapshot(step.result, VALUE_CHARS)
            call = call.model_copy(update={"input": step.arguments, "output": output})
        better = call_item(held.workspace, run.began, _made_by(run, call)) if is_claimed else None
        held.sender.release(held.entry, better)


def _likeliest(caller: Caller, runs: list[OpenRun]) -> OpenRun | None:
    """A run of the only user that the caller can have been working for."""
    if caller.run and caller.was_submitted and not caller.thread:
        return caller.run
    if caller.run:
        return (runs[0] if runs else caller.run) if caller.run.is_undisputed else None
    is_a_worker = caller.since <= runs[0].opened
    return runs[0] if is_a_worker and len({run.user for run in runs}) == 1 else None


def _has_ended_within(run: OpenRun, caller: Caller) -> bool:
    """A thread that a run started and that is over by its end was no shared worker."""
    thread = caller.thread and caller.thread()
    return caller.run is run and not (thread and thread.is_alive())


def _matches(
    run: OpenRun, calls: list[_Held], steps: list[Step], messages: Sequence[Message]
) -> list[tuple[_Held, Step]]:
    """From the end, since the first steps may be those of a chat's earlier turns."""
    asked = [at for at, m in enumerate(messages) if m.role == "user" and run.task in m.content]
    free = [held for held in reversed(calls) if held.workspace == run.workspace]
    free.sort(key=lambda held: len(held.runs))
    steps, found = steps[::-1], []

    def fits(held: _Held, step: Step, exactly: bool) -> bool:
        if held.call.tool != step.tool:
            return False
        if exactly:
            return held.call.input == step.arguments
        return len(held.runs) == 1 and step.called_at > max(asked, default=-1)

    # Twice, so that a call whose arguments a framework converted can't take another's step.
    for exactly in (True, False):
        unmatched = []
        for step in steps:
            if held := next((h for h in free if fits(h, step, exactly)), None):
                free.remove(held)
                found.append((held, step))
            else:
                unmatched.append(step)
        steps = unmatched
    return found


def _annotate(result: Message, call: NewToolCall) -> None:
    result.seconds = call.seconds
    if not call.success:  # a framework may word an exception so that it reads like an answer
        result.is_error = True


def _made_by(run: OpenRun, call: NewToolCall) -> NewToolCall:
    return call.model_copy(update={"task": run.task, "user": run.user})


def _without_values(call: NewToolCall, likely: OpenRun | None) -> NewToolCall:
    names = call.input if isinstance(call.input, dict) else {}
    user = likely.user if likely else None
    return call.model_copy(
        update={"input": dict.fromkeys(names, REDACTED), "output": None, "user": user}
    )
