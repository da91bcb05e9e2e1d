"""Erasing sources: one, or all of a user's."""

from collections.abc import Sequence

from memory_ops.jobs.erased import LONGEST_RUN, mark_forms, mark_user
from memory_ops.ledger import memories, outcome_runs, sources
from memory_ops.ledger.sources import SourceState
from memory_ops.lifecycle.erasure.erasure import Erasure
from memory_ops.lifecycle.erasure.quotes import remove_quoted_blocks
from memory_ops.lifecycle.erasure.seen import remove_what_saw
from memory_ops.lifecycle.ledger import erasure as queries
from memory_ops.lifecycle.ledger import users
from memory_ops.memories.kind import kinds_of
from memory_ops.models.errors import NotFound
from memory_ops.models.ids import now
from memory_ops.models.jobs import Removed
from memory_ops.outcomes.forget import forget_user
from memory_ops.outcomes.identity import RunRef
from memory_ops.outcomes.owners import Owners


def remove_source(erasure: Erasure, source_id: str) -> None:
    """A run goes in all its forms."""
    forms = _forms(erasure, [source_id])
    if not forms:
        raise NotFound("there is no such source in this workspace")
    _remove(erasure, forms)
    erasure.drop_imports([form.id for form in forms])
    remove_quoted_blocks(erasure)


def remove_user(erasure: Erasure, user: str) -> None:
    db, workspace = erasure.db, erasure.workspace
    was_known = users.is_known(db, workspace, user)
    mark_user(db, workspace, user, queries.open_runs(db, workspace, now() - LONGEST_RUN, user))
    theirs = [*queries.sources_of_user(db, workspace, user), *_sent_without_user(erasure, user)]
    erasure.removed.retrievals += forget_user(db, workspace, user)
    erasure.delete_memories(memories.of_user(db, workspace, user))
    # Two users' runs may share a run_id, and the other's must stay.
    forms = _forms(erasure, theirs)
    _remove(erasure, [form for form in forms if form.user in (user, None)], user)
    erasure.drop_imports([user])
    remove_quoted_blocks(erasure)
    if erasure.removed == Removed() and not was_known and not erasure.skipped:
        raise NotFound("nothing is stored for this user in this workspace")


def _sent_without_user(erasure: Erasure, user: str) -> list[str]:
    """Runs that name no user, whose retrievals or scores named this one and no other."""
    names = outcome_runs.names_of_user(erasure.db, erasure.workspace, user)
    owners = Owners(erasure.db, erasure.workspace, names)
    runs = (owners.trajectory(RunRef.of(name, user)) for name in names)
    return [run.id for run in runs if run and run.user is None]


def _forms(erasure: Erasure, ids: Sequence[str]) -> list[SourceState]:
    named = sources.states(erasure.db, erasure.workspace, ids)
    identities = sorted({source.identity for source in named})
    return sources.with_identities(erasure.db, erasure.workspace, identities)


def _remove(erasure: Erasure, forms: Sequence[SourceState], user: str | None = None) -> None:
    db, workspace, ids = erasure.db, erasure.workspace, {form.id for form in forms}
    mark_forms(db, workspace, forms)
    remove_what_saw(erasure, ids)
    for kind in kinds_of(erasure.engine):
        kind.erase(erasure, sorted(ids), user)
    erasure.delete_sources(ids)
    erasure.removed.sources -= sum(bool(form.grew_into) for form in forms)  # as they are listed
