"""Recording the tool calls inside trajectories, in the commit that stores their lessons."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, chain
from typing import Any, NamedTuple

from sqlalchemy import Connection

from memory_ops.jobs.sources import Taken, replaced_among
from memory_ops.jobs.work import Work
from memory_ops.kinds.task.attempt import Attempt
from memory_ops.kinds.task.run import ParsedAttempt
from memory_ops.kinds.tool.excerpts import class_of_failure, kept_input, kept_output, kept_task
from memory_ops.kinds.tool.ledger import former_calls, rule_schedule, tool_calls
from memory_ops.kinds.tool.ledger.tool_calls import Call
from memory_ops.kinds.tool.record import record, tasks_of, withdraw
from memory_ops.kinds.tool.vectors import vectors_of
from memory_ops.ledger import run_forms
from memory_ops.ledger.memories import Embedded
from memory_ops.ledger.parts import Part
from memory_ops.ledger.sources import SourceState
from memory_ops.ledger.tool_keys import is_unique
from memory_ops.models.ids import digest
from memory_ops.models.sources import Trajectory
from memory_ops.text.stopped import is_stopped
from memory_ops.traces.steps import Step

_LONGEST_RUN_SECONDS = 86_400
_ID_CHARS = 256
_NUMBER_DIGITS = 6


class _RunCalls:
    """The agent's own calls. One that was never answered has no outcome to count."""

    def __init__(
        self,
        run: ParsedAttempt,
        steps: dict[str, Step],
        task: str | None,
        source: SourceState,
        earlier: Collection[str] = (),
    ) -> None:
        """`earlier` holds the keys of stored calls that come before the messages of `run`."""
        self._run, self._task = run, task
        self._took_place, self._arrived = source.time, source.created_at
        self._made: dict[str, Call] = {}
        self.steps, self.keys = steps, {*earlier, *steps}

    def other_than(self, stored: Collection[str | None]) -> list[Call]:
        new = [key for key in self.steps if key not in stored]
        self._made.update({key: self._call(key) for key in new if key not in self._made})
        return [self._made[key] for key in new]

    def _call(self, key: str) -> Call:
        run, step = self._run, self.steps[key]
        asked, answer = (run.messages[at] for at in step.positions)
        took = (answer.time - asked.time).total_seconds() if asked.time and answer.time else 0
        if time := asked.time or answer.time:
            margin: float | None = min(max(took, answer.seconds or 0), _LONGEST_RUN_SECONDS)
        else:
            time, margin = self._took_place, _LONGEST_RUN_SECONDS if self._took_place else None
        # Equal times mean a coarse clock, or one stamp for the whole run.
        seconds = took if answer.seconds is None and took > 0 else answer.seconds
        arguments = kept_input(step.arguments)
        error = None if step.worked else class_of_failure(step.result, arguments, run.known)
        return Call(
            tool=step.tool,
            input=arguments,
            output=kept_output(step.result),
            success=step.worked,
            error_class=error,
            time=time or self._arrived,
            time_margin=margin,
            task=self._task or kept_task(run.goal.text),
            user=run.attempt.trajectory.user,
            seconds=seconds,
            source_id=run.attempt.source_id,
            given_id=(answer.tool_call_id or "")[:_ID_CHARS] or None,
            repeat_key=key,
        )


def _keyed_steps(
    run: ParsedAttempt, first: int = 0, after: str | None = None
) -> Iterator[tuple[str, Step]]:
    """A key covers all that was asked and done so far, so it lasts while the history only grows.

    It starts with the call's number. `run` may begin with the message of call `first`, to go on
    `after` a call in that message.
    """
    key, read = after or digest(run.attempt.trajectory.user), 0
    for number, step in enumerate(run.steps, first):
        if step.by_user or step.answered_at is None or (after and number <= _number_in(after)):
            continue
        asked = [m.content for m in run.messages[read : step.called_at] if m.role == "user"]
        hashed = digest([key, asked, step.tool, step.arguments, step.result, step.worked])
        key, read = f"{number:0{_NUMBER_DIGITS}x}{hashed[_NUMBER_DIGITS:]}", step.called_at
        yield key, step


def _number_in(key: str) -> int:
    return int(key[:_NUMBER_DIGITS], 16)


def _run_of(source: SourceState, messages: list[Any]) -> ParsedAttempt:
    return ParsedAttempt(
        Attempt(source.id, Trajectory(messages=messages, user=source.user), source.score)
    )


def _after(
    source: SourceState, messages: list[Any], stored: Collection[str]
) -> tuple[ParsedAttempt, dict[str, Step]] | None:
    """The end of a run that has grown, and its new steps, if the rest needn't be read again."""
    last = max(stored)
    results = [message for message in messages if message["role"] == "tool"]
    stopped = [its.get("tool_call_id") for its in results if is_stopped(its.get("content", ""))]
    calls = [message.get("tool_calls", ()) for message in messages]
    calls_before = [0, *accumulate(sum(c.get("id") not in stopped for c in its) for its in calls)]
    if calls_before[-1] + len(stopped) != sum(map(len, calls)):
        return None  # their ids don't tell which calls were stopped
    if (at := bisect_right(calls_before, _number_in(last)) - 1) == len(messages):
        return None
    run = _run_of(source, messages[at:])
    steps = dict(_keyed_steps(run, calls_before[at], last))
    # A result may answer an earlier call, and an error's class leaves out the whole run's names.
    is_all = len(stored) + len(steps) == len(results) - len(stopped)
    return (run, steps) if is_all and all(step.worked for step in steps.values()) else None


class FoundCalls(NamedTuple):
    by_run: dict[str, _RunCalls]
    vectors: dict[str, Embedded]
    """Of their tasks."""
    success_threshold: float


def read_calls(work: Work, taken: Taken, parsed: Mapping[str, ParsedAttempt]) -> FoundCalls:
    """`parsed` has those of the runs that have been read already."""
    threshold = work.engine.settings.task.success_threshold
    if not work.engine.settings.flows.trajectories.record_calls.enabled:
        return FoundCalls({}, {}, threshold)
    found, new = {}, []
    for run in _not_recorded(work, taken):
        messages = taken.contents[run.id]["messages"]
        task, keys = _recorded_before(work, run)
        if task and keys and (end := _after(run, messages, keys)):
            found[run.id] = _RunCalls(*end, task, run, keys)
        elif any("tool_calls" in message for message in messages):
            read = parsed.get(run.id) or _run_of(run, messages)
            found[run.id] = _RunCalls(read, dict(_keyed_steps(read)), task, run)
            new += [] if task else found[run.id].other_than(keys)
    return FoundCalls(found, vectors_of(work.engine.embedder, tasks_of(new)), threshold)


def _not_recorded(work: Work, taken: Taken) -> list[SourceState]:
    """It may name too many: the commit decides."""
    runs = [run for run in taken.stored if not run.replaced_by]
    if learned := [run.id for run in runs if run.learned_at]:
        with work.engine.ledger.read() as db:
            recorded = tool_calls.tools_by_run(db, work.part.workspace, learned)
        return [run for run in runs if run.id not in recorded]
    return runs


def _recorded_before(work: Work, run: SourceState) -> tuple[str | None, set[str]]:
    """The task and the calls' keys of a long run's earlier forms.

    Finding them again takes a pass over all that was said, too much for every turn.
    """
    workspace = work.part.workspace
    if not work.part.input.get("put_off"):
        return None, set()
    with work.engine.ledger.read() as db:
        older = run_forms.replaced(db, workspace, run.identity)
        keys = tool_calls.of_runs(db, workspace, older).values()
        return tool_calls.last_task(db, workspace, older), set(filter(None, keys))


def store_calls(
    db: Connection, part: Part, found: FoundCalls, forms: Sequence[SourceState]
) -> None:
    """Record each run's calls unless they are there by now, keeping what older forms shared."""
    workspace, own = part.workspace, [form for form in forms if form.id in part.input["sources"]]
    replaced = replaced_among(forms, own)
    # A guide may still quote the calls of a run's older forms, and an erasure must know.
    former_calls.note(db, workspace, "source_id", [form.id for form in replaced])
    recorded = tool_calls.tools_by_run(db, workspace, [run.id for run in own])
    # Calls that are stored already are here because their run's score may have changed.
    rule_schedule.note_changes(db, workspace, Counter(chain(*recorded.values())))
    for run in (run for run in own if not run.replaced_by and run.id not in recorded):
        calls = found.by_run.get(run.id)
        older = [form.id for form in replaced if form.identity == run.identity]
        stored = tool_calls.of_runs(db, workspace, older)
        if gone := [id_ for id_, key in stored.items() if not calls or key not in calls.keys]:
            withdraw(db, workspace, ids=gone)
        went_well = run.score is not None and run.score >= found.success_threshold
        if len(gone) < len(stored):
            tool_calls.move(db, workspace, older, run.id, part.job_id)
            if not (went_well or part.input.get("put_off")):
                _note_moved_calls(db, workspace, run)
        if calls:
            added = calls.other_than(set(stored.values()))
            if run.opening and run.run_name and not run.task_id:  # its id was made for one turn
                added = _not_in_other_turns(db, workspace, added, stored)
            record(db, workspace, part.job_id, added, found.vectors, went_well=went_well)


def _note_moved_calls(db: Connection, workspace: str, run: SourceState) -> None:
    """They are now those of a failed run or, if it has no score, of one that may be judged so."""
    tools = tool_calls.tools_by_run(db, workspace, [run.id]).get(run.id, [])
    rule_schedule.note_changes(db, workspace, Counter(set(tools) if run.score is None else tools))


def _not_in_other_turns(
    db: Connection, workspace: str, calls: list[Call], own: Collection[str]
) -> list[Call]:
    """A chat whose history is trimmed or rewritten arrives as several runs, which share calls.

    Only turns are compared: a seeded model gives the same ids to separate attempts.
    """
    ids = [digest([its.user, its.given_id, its.tool, its.input, its.output]) for its in calls]
    counted, taken, new = tool_calls.known(db, workspace, "id", ids), set(own), []
    for id_, call in zip(ids, calls, strict=True):
        if id_ in taken or not is_unique(call.given_id):
            new.append(call)
        elif id_ not in counted:
            new.append(replace(call, id=id_))
            taken.add(id_)
    return new
