"""Storing an export's sources, memories and profiles. What the workspace has already stays."""

from collections.abc import Sequence
from typing import Any

from memory_ops.kinds.personal.ledger import personal_tables
from memory_ops.ledger import memories, tables
from memory_ops.ledger.outcome_tables import memory_outcomes
from memory_ops.ledger.undo_tables import reverts, sealed_sources
from memory_ops.lifecycle.ledger import erasure, import_rows
from memory_ops.lifecycle.transfer.merge import Merge, exact_key, refuse
from memory_ops.lifecycle.transfer.merge_runs import keep_latest_forms
from memory_ops.lifecycle.transfer.records import (
    ContributionRecord,
    MessageRecord,
    OutcomesRecord,
    ProfileRecord,
    ProfileVersionRecord,
    SealRecord,
    SourceRecord,
    UnprofiledRecord,
    VersionRecord,
)
from memory_ops.memories.derive import derive_again
from memory_ops.outcomes.identity import run_name

Row = dict[str, Any]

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


def add_messages(merge: Merge, records: Sequence[MessageRecord]) -> None:
    found = merge.find(tables.sources, "id", [merge.own_id(r.source_id) for r in records], "seq")
    is_new = {row.id: not merge.had(tables.sources, row.seq) for row in found}
    for record in records:
        if merge.own_id(record.source_id) not in is_new:
            raise refuse(record, "the message's source is not in the file")
    new = (record.model_dump() for record in records if is_new.get(record.source_id))
    merge.insert(personal_tables.personal_messages, new)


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
                raise refuse(record, "the version is later than its memory's")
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

    source_ids = [record.claim.source_id for record in new if record.claim]
    found = merge.find(
        personal_tables.personal_messages, "source_id", source_ids, "position", "seq"
    )
    messages = {(row.source_id, row.position): row.seq for row in found}
    claims = []
    for seq, record in zip(seqs, new, strict=True):
        if claim := record.claim:
            if (message := messages.get((claim.source_id, claim.position))) is None:
                raise refuse(record, "the claim's message is not in the file")
            claims.append({**dict(claim), "contribution": seq, "message": message})
    merge.insert(personal_tables.personal_claims, claims)


def add_outcomes(merge: Merge, records: Sequence[OutcomesRecord]) -> None:
    """Counts are never added up: both may be of the same runs."""
    rows = ({**r.model_dump(), "memory_id": merge.own_id(r.memory_id)} for r in records)
    merge.insert(memory_outcomes, rows)


def add_profiles(merge: Merge, records: Sequence[ProfileRecord]) -> None:
    had = merge.find(personal_tables.profiles, "user", [record.user for record in records])
    merge.kept.update(("profile", row.user) for row in had)
    for line in (line for record in records for line in record.lines):
        line.facts = {merge.own_id(id_): words for id_, words in line.facts.items()}
    merge.insert(personal_tables.profiles, (record.model_dump() for record in records))


def add_profile_versions(merge: Merge, records: Sequence[ProfileVersionRecord]) -> None:
    new = (r.model_dump() for r in records if ("profile", r.user) not in merge.kept)
    merge.insert(personal_tables.profile_versions, new)


def add_unprofiled(merge: Merge, records: Sequence[UnprofiledRecord]) -> None:
    for record in records:
        memories.mark_for_profile(
            merge.db, merge.workspace, record.user, merge.own_id(record.memory_id)
        )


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
        raise refuse(records[0], _SHARED_ID)
    held = [row for row in drawn if merge.had(tables.contributions, row.seq)]
    known = {(row.memory_id, row.origin_id, row.repeat_key) for row in held}
    live = {(row.memory_id, row.origin_id, row.repeat_key) for row in held if not row.withdrawn_by}
    origins = merge.find(tables.sources, "id", [r.origin_id for r in records], "seq", "replaced_by")
    replaced = {row.id for row in origins if row.replaced_by and merge.had(tables.sources, row.seq)}

    new = []
    for record in records:
        if record.memory_id not in is_old:
            raise refuse(record, "the contribution's memory is not in the file")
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
