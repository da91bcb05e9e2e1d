"""Bringing back the contributions that a reverted job had withdrawn."""

from collections.abc import Sequence

from sqlalchemy import Connection

from memory_ops.kinds.personal.ledger import personal_claims, personal_messages
from memory_ops.ledger import contributions, sources
from memory_ops.ledger.contributions import StoredContribution


def restore(db: Connection, workspace: str, job_id: str) -> set[str]:
    """Returns their memories. One that a later job would have withdrawn becomes that job's."""
    withdrawn = contributions.having(db, workspace, "withdrawn_by", [job_id])
    heirs = _heirs(db, workspace, withdrawn)
    for heir in {None, *heirs.values()}:
        seqs = [stored.seq for stored in withdrawn if heirs.get(stored.seq) == heir]
        contributions.set_withdrawn_by(db, seqs, heir)
    return {stored.memory_id for stored in withdrawn if stored.seq not in heirs}


def _heirs(
    db: Connection, workspace: str, withdrawn: Sequence[StoredContribution]
) -> dict[int, str]:
    """The job that has since replaced a run, edited a message or learned a source again."""
    cited = {id_ for stored in withdrawn for id_ in stored.cited}
    live = [stored for stored in contributions.drawing_on(db, cited) if not stored.withdrawn_by]
    memory_ids = {stored.memory_id for stored in (*withdrawn, *live)}
    claims = {c.contribution: c for c in personal_claims.of_memories(db, workspace, memory_ids)}
    editors = personal_messages.editors(db, [claim.message for claim in claims.values()])
    successors = {s.id: s.replaced_by for s in sources.states(db, workspace, sorted(cited))}
    newer = sorted(filter(None, {*successors.values(), *editors.values()}))
    jobs_of = {source.id: source.job_id for source in sources.states(db, workspace, newer)}

    def learned_from(stored: StoredContribution) -> object:
        claim = claims.get(stored.seq)
        return (claim.message, claim.step) if claim else stored.origin_id

    latest = {learned_from(stored): stored for stored in sorted(live, key=lambda its: its.seq)}
    heirs = {}
    for stored in withdrawn:
        replacing = [successors.get(id_) for id_ in sorted(stored.cited)]
        if stored.seq in claims:
            replacing.append(editors.get(claims[stored.seq].message))
        again = latest.get(learned_from(stored))
        if successor := next(filter(None, replacing), None):
            heirs[stored.seq] = jobs_of.get(successor, successor)  # or the revert that set it aside
        elif again and again.seq > stored.seq and again.job_id != stored.job_id:
            heirs[stored.seq] = again.job_id
    return heirs
