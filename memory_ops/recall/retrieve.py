"""The one retrieval, for every entry point: search, rank by record, withhold, and record."""

from collections.abc import Iterator
from dataclasses import replace

from memory_ops.engine import Engine
from memory_ops.jobs.rebuild import with_index
from memory_ops.ledger import outcome_experiments
from memory_ops.ledger.outcome_experiments import Standing
from memory_ops.ledger.outcome_runs import Serving
from memory_ops.memories.composers import wording_on_trial
from memory_ops.memories.omissions import leave_out, noting_omissions
from memory_ops.memories.ranking import Ranked
from memory_ops.memories.reading import with_live_embedder
from memory_ops.models.retrieval import Retrieval, RetrievalRequest
from memory_ops.models.turn import in_turn
from memory_ops.models.workspaces import check_name
from memory_ops.outcomes.backlog import record_soon
from memory_ops.outcomes.identity import RunRef, drawn, new_retrieval_id, run_name
from memory_ops.outcomes.ranking import by_record
from memory_ops.outcomes.records import Record
from memory_ops.outcomes.seeds import seed_of
from memory_ops.recall.choose import Choice, choose
from memory_ops.recall.explain import left_out
from memory_ops.recall.render import render
from memory_ops.text.redaction import redact_name


def retrieve(
    engine: Engine, workspace: str, request: RetrievalRequest, *, floor: float | None = None
) -> Retrieval:
    """`floor` stands in for the setting `retrieval.floor`."""
    # With a server for its index, a retrieval mostly waits, and others should go on meanwhile.
    turn = engine.reading if engine.settings.index.backend == "edge" else None
    with in_turn(turn), engine.ledger.one_connection():
        return _retrieve(engine, workspace, request, floor)


def _retrieve(
    engine: Engine, workspace: str, request: RetrievalRequest, floor: float | None
) -> Retrieval:
    user = request.user and redact_name(request.user)
    run = RunRef.of(run_name(request.run_id), user)
    with engine.ledger.read() as db:
        standing = outcome_experiments.standing(db, check_name(workspace))
        seed = seed_of(engine, db, workspace, run) if request.run_id else run.key
    if request.preview:
        standing = None

    def read(live: Engine) -> Retrieval:
        # Both arms search, so that they meet the same errors and delays.
        if not request.explain:
            return answer(live, choose(live, workspace, request, floor=floor))
        with noting_omissions() as noted:
            choice = choose(live, workspace, request, floor=floor)
            found = answer(live, choice)
            held = standing.holdout_kinds if standing and found.withheld else ()
            found.left_out = left_out(choice, found, noted, held)
        return found

    def answer(live: Engine, choice: Choice) -> Retrieval:
        withheld = _arm(workspace, seed, standing, request, choice)
        if standing and withheld:
            choice = _without(choice, standing)

        servings: dict[str, Serving] = {}
        if "task" in choice.by_kind:
            lessons = choice.by_kind["task"]
            # Reordering reads lessons beyond `top_k`, and without scores it changes nothing.
            if any(each.is_scored for each in choice.question.hits("task")):
                lessons = by_record(lessons, choice.top_k)
            if engine.settings.outcomes.trials and not request.preview:
                lessons = _past_trials(lessons, workspace, seed, servings)
            choice = replace(choice, by_kind={**choice.by_kind, "task": lessons})
        found = render(live, request, choice)

        if standing:
            for memory in found.memories:
                if memory.workspace == workspace:
                    servings[memory.id] = servings.get(memory.id, Serving(True))._replace(
                        shown=True
                    )
            record_soon(engine, workspace, Record(run, seed, user, standing, withheld, servings))
        found.retrieval_id, found.withheld = new_retrieval_id(workspace, run), bool(withheld)
        return found

    return with_index(engine, lambda: with_live_embedder(engine, read))


def _arm(
    workspace: str, seed: str, standing: Standing | None, request: RetrievalRequest, choice: Choice
) -> bool | None:
    """Whether the run is held out. It goes by what was asked for, never by what was found."""
    asked = {*choice.by_kind, *(["personal"] if request.wants_profile else [])}
    if not standing or not standing.experiment or asked.isdisjoint(standing.holdout_kinds):
        return None
    return drawn(standing.holdout, seed, workspace, standing.experiment)


def _without(choice: Choice, standing: Standing) -> Choice:
    kinds = standing.holdout_kinds
    by_kind = {kind: items for kind, items in choice.by_kind.items() if kind not in kinds}
    return replace(choice, by_kind=by_kind, profile=None if "personal" in kinds else choice.profile)


def _past_trials(
    lessons: Iterator[Ranked], workspace: str, seed: str, servings: dict[str, Serving]
) -> Iterator[Ranked]:
    """Drop the suspects that this run must go without, and note each one met in `servings`.

    A run joins a trial when the suspect's turn comes, before the toss, and stays in it even if
    the lesson then doesn't fit the block. So the same kind of run is in both arms.
    """
    for item in lessons:
        memory = item.candidate.memory
        if (trial := memory.outcomes.trial) and memory.workspace == workspace:
            withheld = drawn(0.5, seed, workspace, *wording_on_trial(memory), trial)
            servings[memory.id] = Serving(False, trial, withheld)
            if withheld:
                leave_out("trial", memory)
                continue
        yield item
