"""Taking outcomes back, for undo, erasure and retention. Each works in the caller's transaction.

A retrieval's record is written a moment after it is served, perhaps by another process. Such a
record can't bring erased data back, because it is checked under the workspace's lock:

- A memory that is no longer in the ledger is left out of it.
- It is dropped if its workspace is gone, or has been made anew since. So erasing a workspace
  needs nothing from here: delete the rows of every table by `workspace`, and its own row.
- Forgetting a user or a run leaves a numbered fence, which holds a hash and no name. A record
  carries the last number that its retrieval saw, and a later fence for its user or run drops it.
  No record waits longer than `LONGEST_WAIT`, so the sweeper soon removes the fences too.

Call the functions that take a user or sources before deleting those sources' rows.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.ledger import outcome_counts, outcome_experiments, outcome_runs
from memory_ops.ledger.outcome_experiments import Arms, Tally
from memory_ops.ledger.outcome_runs import RunRow, SourceRun
from memory_ops.models.ids import now
from memory_ops.outcomes.credit import amend, recount
from memory_ops.outcomes.identity import RunRef, user_key
from memory_ops.outcomes.owners import Owners
from memory_ops.outcomes.records import LONGEST_WAIT


def forget_memories(db: Connection, workspace: str, memory_ids: Sequence[str]) -> int:
    """Remove their counts and trials, and them from every run. Returns how many servings went."""
    return outcome_counts.delete(db, workspace, memory_ids)


def forget_user(db: Connection, workspace: str, user: str) -> int:
    """Remove the runs of a user, named as stored, with what they counted for. Returns how many."""
    outcome_runs.add_fences(db, workspace, [user_key(user)])
    names = outcome_runs.names_of_user(db, workspace, user)
    owners = Owners(db, workspace, names)
    return _forget_runs(db, workspace, [owners.resolve(RunRef.of(name, user)) for name in names])


def forget_sources(db: Connection, workspace: str, source_ids: Sequence[str]) -> int:
    """Remove the runs that these trajectories tell of, likewise. Returns how many."""
    forms = outcome_runs.of_sources(db, workspace, source_ids)
    owners = Owners(db, workspace, (form.name for form in forms))
    return _forget_runs(db, workspace, list({_run_of(owners, form) for form in forms}))


def withdraw_scores(db: Connection, workspace: str, source_ids: Sequence[str]) -> None:
    """Undo the scores that these trajectories gave. The latest of a run's other scores stands."""
    taken, reverted = outcome_runs.of_sources(db, workspace, source_ids), set(source_ids)
    names = sorted({form.name for form in taken})
    owners = Owners(db, workspace, names)
    refs = [_run_of(owners, form) for form in taken]
    forms = outcome_runs.scored_forms(db, workspace, names)
    latest = {_run_of(owners, form): form for form in forms if form.source_id not in reverted}

    def withdraw_from_guides(ref: RunRef, run: RunRow) -> None:
        if run.source_id not in reverted:
            return
        run.score, run.source_id = run.reported, None
        if form := latest.get(ref):
            run.source_id = form.source_id
            if run.reported_at is None or run.reported_at < form.created_at:
                run.score = form.score

    amend(db, workspace, refs, withdraw_from_guides)


def expire_runs(db: Connection, workspace: str, before: datetime, limit: int = 5_000) -> int:
    """Remove up to `limit` runs that last changed before a time. Returns how many.

    Their sums stay, in memories' counts and in experiments: an interval over a sliding window
    would not be valid.
    """
    keys = outcome_runs.idle_since(db, workspace, before, limit)
    sums: defaultdict[int, Arms] = defaultdict(Arms)
    for run in outcome_runs.load(db, workspace, keys).values():
        if run.experiment and run.withheld is not None:
            tally = Tally(1, int(run.score is not None), run.score or 0)
            sums[run.experiment] += Arms.of(tally, withheld=run.withheld)
    for number, arms in sums.items():
        outcome_experiments.add_expired(db, workspace, number, arms)
    return outcome_runs.delete(db, workspace, keys)


def drop_old_fences(engine: Engine) -> None:
    before = now() - 2 * LONGEST_WAIT  # with room for clocks that differ
    with engine.ledger.read() as db:
        workspaces = outcome_runs.fenced_before(db, before)
    for workspace in workspaces:
        with engine.ledger.write(workspace) as db:
            outcome_runs.drop_fences(db, workspace, before)


def _run_of(owners: Owners, form: SourceRun) -> RunRef:
    return owners.resolve(RunRef.of(form.name, form.user))


def _forget_runs(db: Connection, workspace: str, refs: Sequence[RunRef]) -> int:
    # The name too, since a record that is on its way may not know the user.
    outcome_runs.add_fences(db, workspace, sorted({hash_ for ref in refs for hash_ in ref}))
    keys = [ref.key for ref in refs]
    recount(db, workspace, outcome_runs.load(db, workspace, keys).values(), [])
    return outcome_runs.delete(db, workspace, keys)
