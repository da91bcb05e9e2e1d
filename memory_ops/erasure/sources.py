"""Erasing sources: one, or all of a user's."""

from collections.abc import Sequence

from memory_ops.erasure.erasure import Erasure
from memory_ops.erasure.guides import rewrite_guides
from memory_ops.erasure.quotes import remove_quoted_blocks
from memory_ops.erasure.seen import remove_what_saw
from memory_ops.errors import NotFound
from memory_ops.ids import now
from memory_ops.jobs.erased import LONGEST_RUN, mark_forms, mark_messages, mark_user
from memory_ops.ledger import erasure as queries
from memory_ops.ledger import former_calls, outcome_runs, personal_users, sources
from memory_ops.ledger.sources import SourceState
from memory_ops.models.jobs import Removed
from memory_ops.outcomes.forget import forget_user
from memory_ops.outcomes.identity import RunRef
from memory_ops.outcomes.owners import Owners
from memory_ops.tool.record import withdraw


def remove_source(erasure: Erasure, source_id: str) -> None:
    """A run goes in all its forms."""
    forms = _forms(erasure, [source_id])
    if not forms:
        raise NotFound("there is no such source in this workspace")
    rewrite_guides(erasure, _remove(erasure, forms))
    erasure.drop_imports([form.id for form in forms])
    remove_quoted_blocks(erasure)


def remove_user(erasure: Erasure, user: str) -> None:
    db, workspace = erasure.db, erasure.workspace
    mark_user(db, workspace, user, queries.open_runs(db, workspace, now() - LONGEST_RUN, user))
    theirs = [*queries.sources_of_user(db, workspace, user), *_sent_without_user(erasure, user)]
    erasure.removed.retrievals += forget_user(db, workspace, user)
    erasure.delete_memories(personal_users.memory_ids(db, workspace, user))
    queries.delete_profile(db, workspace, user)

    erasure.clear_jobs(queries.jobs_with_calls_of(db, workspace, user))
    lost = withdraw(db, workspace, user=user)
    erasure.removed.tool_calls += sum(lost.values())
    tools = {*lost, *former_calls.take(db, workspace, "user", [user])}

    # Two users' runs may share a run_id, and the other's must stay.
    forms = _forms(erasure, theirs)
    tools |= _remove(erasure, [form for form in forms if form.user in (user, None)])
    rewrite_guides(erasure, tools)
    erasure.drop_imports([user])
    remove_quoted_blocks(erasure)
    if erasure.removed == Removed() and not tools and not erasure.skipped:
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


def _remove(erasure: Erasure, forms: Sequence[SourceState]) -> set[str]:
    """Returns the tools whose guides may hold their calls' words."""
    db, workspace, ids = erasure.db, erasure.workspace, {form.id for form in forms}
    mark_forms(db, workspace, forms)
    mark_messages(db, workspace, queries.messages_of(db, workspace, sorted(ids)))
    remove_what_saw(erasure, ids)
    lost = withdraw(db, workspace, source_ids=sorted(ids))
    erasure.removed.tool_calls += sum(lost.values())
    erasure.delete_sources(ids)
    erasure.removed.sources -= sum(bool(form.grew_into) for form in forms)  # as they are listed
    return {*lost, *former_calls.take(db, workspace, "source_id", sorted(ids))}
