"""Storing an export's sources and memories. What the workspace has already stays."""

from collections.abc import Sequence

from memory_ops.kinds.personal.transfer import add_claims
from memory_ops.ledger import import_rows, memories, tables
from memory_ops.ledger.export_rows import Row
from memory_ops.ledger.undo_tables import reverts, sealed_sources
from memory_ops.lifecycle.ledger import erasure
from memory_ops.lifecycle.transfer.merge_runs import keep_latest_forms
from memory_ops.lifecycle.transfer.records import (
    ContributionRecord,
    SealRecord,
    SourceRecord,
    VersionRecord,
)
from memory_ops.memories.derive import derive_again
from memory_ops.memories.merge import Merge, exact_key, refuse
from memory_ops.outcomes.identity import run_name

_SHARED_ID = "a source's id is in use in another workspace; the header must name the exported one"


def add_sources(merge: Merge, records: Sequence[SourceRecord]) -> None:
    names = {record.id: run_name(record.run_id) for record in records if record.run_id}
    columns = ("digest", "id", "seq", "replaced_by")
    found = [
        *merge.find(tables.sources, "identity", [record.identity for record in records], *columns),
        *merge.find(tables.sources, "run_name", names.values(), *columns),
    ]
    found = [row for row in found if merge.had(tables.sources, row.seq)]
    successors = [row.replaced_by for row in found if row.replaced_by]
    undoers = {row.reverted_by for row in merge.find(reverts, "reverted_by", successors)}
    # What a revert has set aside gives way, so that the same file can be imported again.
    set_aside = {row.id for row in found if row.replaced_by in undoers}
    revived = [r.id for r in records if r.id in set_aside and r.replaced_by not in undoers]
    erasure.delete_sources(merge.db, merge.workspace, revived)

    ids = {row.id for row in found} - set_aside
    replaced = {row.id for row in found if row.replaced_by} - set_aside
    merge.without_calls.update(r.id for r in records if r.id in replaced and not r.replaced_by)
    had = {(row[0], row.digest): row.id for row in found if row.id in ids}
    for record in records:
        same = had.get((names.get(record.id, record.identity), record.digest))
        if same and record.id not in ids:
            merge.same_as[record.id] = same
    new = [record for record in records if record.id not in merge.same_as]
    merge.insert(tables.sources, ({**r.model_dump(), "run_name": names.get(r.id)} for r in new))
    if merge.had(tables.sources):
        keep_latest_forms(merge, new)


def add_seals(merge: Merge, records: Sequence[SealRecord]) -> None:
    found = merge.find(tables.sources, "id", [record.source_id for record in records], "seq")
    new = {row.id for row in found if not merge.had(tables.sources, row.seq)}
    merge.insert(sealed_sources, (dict(record) for record in records if record.source_id in new))


def add_memories(merge: Merge, rows: Sequence[Row]) -> None:
    """Each is a `MemoryRecord`'s fields, with its prepared columns."""
    taken = {row.id for row in merge.find(tables.memories, "id", [row["id"] for row in rows])}
    is_merging = merge.had(tables.memories)
    twins = {
        exact_key(twin._mapping): twin.id
        for twin in (merge.twins(rows) if is_merging else [])
        if twin.status == "active" and merge.had(tables.memories, twin.seq)
    }
    new = []
    for row in rows:
        twin = twins.get(exact_key(row)) if row["status"] == "active" else None
        if row["id"] not in taken and twin and row["kind"] != "tool":
            merge.same_as[row["id"]] = twin
        elif row["id"] not in taken:
            cited = [
                {
                    "id": merge.own_id(its["source_id"]),
                    "job_id": merge.job_id,
                    "message_ids": its["message_ids"],
                }
                for its in row["sources"]
            ]
            new.append({**row, "sources": cited, "edits": _made(row["edits"])})
    merge.repeats += len(rows) - len(new)
    learned = (row for row in rows if row["kind"] != "personal" and row["author"] != "direct")
    merge.learned.update(merge.own_id(row["id"]) for row in learned)
    merge.insert_memories(new)
    _edit_again(merge, {row["id"]: _made(row["edits"]) for row in rows if row["id"] in taken})
    if is_merging:
        merge.mark_for_profiles(new)


def add_versions(merge: Merge, records: Sequence[VersionRecord]) -> None:
    ids = [record.memory_id for record in records]
    found = merge.find(tables.memories, "id", ids, "seq", "version")
    latest = {row.id: row.version for row in found if not merge.had(tables.memories, row.seq)}
    rows = []
    for record in records:
        if record.memory_id in latest:
            if record.version > latest[record.memory_id]:
                raise refuse(record.line, "the version is later than its memory's")
            state, edits = record.state.model_dump(mode="json"), _made(dict(record.edits))
            rows.append({**dict(record), "state": state, "edits": edits})
    merge.insert(tables.memory_versions, rows)


def add_contributions(merge: Merge, records: Sequence[ContributionRecord]) -> None:
    for record in records:
        _use_own_ids(merge, record)
    new = _not_yet_held(merge, records)
    seqs = merge.insert_contributions(
        {**record.model_dump(), "draft": record.draft.model_dump(mode="json")} for record in new
    )
    if merge.had(tables.memories):
        merge.unsettled.update(record.memory_id for record in new)
    add_claims(merge, [(n, r.line, r.claim) for n, r in zip(seqs, new, strict=True) if r.claim])


def _edit_again(merge: Merge, edits: dict[str, Row]) -> None:
    """Reverting an import drops the edits that it brought, and they return with the file."""
    for stored in memories.load(merge.db, merge.workspace, [id_ for id_ in edits if edits[id_]]):
        if stored.memory.status == "retired" and not stored.edits:
            derive_again(merge.db, stored, job_id=merge.job_id, edits=edits[stored.memory.id])


def _use_own_ids(merge: Merge, record: ContributionRecord) -> None:
    record.memory_id, record.origin_id = map(merge.own_id, (record.memory_id, record.origin_id))
    record.draft.context = [merge.own_id(id_) for id_ in record.draft.context]
    for citing in (record.sources, record.draft.evidence, [record.claim] if record.claim else []):
        for its in citing:
            its.source_id = merge.own_id(its.source_id)


def _not_yet_held(merge: Merge, records: Sequence[ContributionRecord]) -> list[ContributionRecord]:
    """One that the workspace has withdrawn counts again, unless its source has been replaced."""
    found = merge.find(tables.memories, "id", [record.memory_id for record in records], "seq")
    is_old = {row.id: merge.had(tables.memories, row.seq) for row in found}
    linked = [link.source_id for record in records for link in record.sources]
    drawn = import_rows.drawn_from(merge.db, linked)
    if any(row.workspace != merge.workspace for row in drawn):
        raise refuse(records[0].line, _SHARED_ID)
    held = [row for row in drawn if merge.had(tables.contributions, row.seq)]
    known = {(row.memory_id, row.origin_id, row.repeat_key) for row in held}
    live = {(row.memory_id, row.origin_id, row.repeat_key) for row in held if not row.withdrawn_by}
    origins = merge.find(tables.sources, "id", [r.origin_id for r in records], "seq", "replaced_by")
    replaced = {row.id for row in origins if row.replaced_by and merge.had(tables.sources, row.seq)}

    new = []
    for record in records:
        if record.memory_id not in is_old:
            raise refuse(record.line, "the contribution's memory is not in the file")
        if record.origin_id in replaced:
            record.withdrawn_by = record.withdrawn_by or record.origin_id
        key = (record.memory_id, record.origin_id, record.repeat_key)
        is_guides = record.origin_id == record.memory_id
        if not (
            key in live
            or (key in known and record.withdrawn_by)
            or (is_guides and is_old[record.memory_id])
        ):
            new.append(record)
    return new


def _made(edits: Row) -> Row:
    return {name: value for name, value in edits.items() if value is not None}
