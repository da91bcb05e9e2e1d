"""Bringing back the contributions that a reverted job had withdrawn."""

from collections import ChainMap
from collections.abc import Sequence

from sqlalchemy import Connection

from memory_ops.engine import Engine
from memory_ops.ledger import contributions, sources
from memory_ops.ledger.contributions import StoredContribution
from memory_ops.memories.kind import kinds_of


def restore(engine: Engine, db: Connection, workspace: str, job_id: str) -> set[str]:
    """Returns their memories. One that a later job would have withdrawn becomes that job's."""
    withdrawn = contributions.having(db, workspace, "withdrawn_by", [job_id])
    heirs = _heirs(engine, db, workspace, withdrawn)
    for heir in {None, *heirs.values()}:
        seqs = [stored.seq for stored in withdrawn if heirs.get(stored.seq) == heir]
        contributions.set_withdrawn_by(db, seqs, heir)
    return {stored.memory_id for stored in withdrawn if stored.seq not in heirs}


def _heirs(
    engine: Engine, db: Connection, workspace: str, withdrawn: Sequence[StoredContribution]
) -> dict[int, str]:
    """The job that has since replaced a run, edited a message or learned a source again."""
    cited = {id_ for stored in withdrawn for id_ in stored.cited}
    live = [stored for stored in contributions.drawing_on(db, cited) if not stored.withdrawn_by]
    memory_ids = {stored.memory_id for stored in (*withdrawn, *live)}
    pieces = ChainMap(*(kind.pieces(db, workspace, memory_ids) for kind in kinds_of(engine)))
    successors = {s.id: s.replaced_by for s in sources.states(db, workspace, sorted(cited))}
    newer = sorted(filter(None, {*successors.values(), *(p.replaced_by for p in pieces.values())}))
    jobs_of = {source.id: source.job_id for source in sources.states(db, workspace, newer)}

    def learned_from(stored: StoredContribution) -> object:
        return pieces[stored.seq].key if stored.seq in pieces else stored.origin_id

    latest = {learned_from(stored): stored for stored in sorted(live, key=lambda its: its.seq)}
    heirs = {}
    for stored in withdrawn:
        replacing = [successors.get(id_) for id_ in sorted(stored.cited)]
        if stored.seq in pieces:
            replacing.append(pieces[stored.seq].replaced_by)
        again = latest.get(learned_from(stored))
        if successor := next(filter(None, replacing), None):
            heirs[stored.seq] = jobs_of.get(successor, successor)  # or the revert that set it aside
        elif again and again.seq > stored.seq and again.job_id != stored.job_id:
            heirs[stored.seq] = again.job_id
    return heirs
