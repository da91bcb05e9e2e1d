"""Messages, claims and own.profiles, in an export. A profile that the workspace has stays."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from pydantic import field_validator

from memory_ops.kinds.personal.ledger import personal_tables as own
from memory_ops.ledger import memories, tables
from memory_ops.memories.fields import (
    Count,
    Hex,
    Label,
    MemoryId,
    Redacted,
    SourceId,
    Words,
)
from memory_ops.memories.merge import Merge, refuse
from memory_ops.memories.record_type import Record, RecordType
from memory_ops.models.base import Input, Request, Time
from memory_ops.models.personal import ProfileEdit


class Place(Request):
    """A message of a conversation."""

    source_id: SourceId
    position: Count


class Placed(Input):
    position: Count
    time: Time


class MessageRecord(Record, Place):
    conversation: Hex
    key: Hex
    message_id: Label | None = None
    time: str
    conversation_time: Time | None = None
    ends_source: bool
    replaced_by: SourceId | None = None
    piece: Count

    @field_validator("time")
    @classmethod
    def _with_its_offset(cls, time: str) -> str:
        Placed.model_validate({"position": 0, "time": time})
        return datetime.fromisoformat(time).isoformat()


class Claim(Place):
    user: Label
    step: Literal["statements", "facts"]
    time: Time
    slot: Hex
    value: Hex | Literal[""]
    single: bool
    rivals: list[Hex]
    compatible: list[Hex]


class ProfileLine(Request):
    id: Label
    topic: Words
    text: Words
    facts: dict[MemoryId, Hex]


class ProfileRecord(Record):
    user: Label
    version: Count
    updated_at: Time
    lines: list[ProfileLine]


class VersionRecord(Record):
    user: Label
    version: Count
    job_id: Label
    time: Time
    edits: list[Redacted[ProfileEdit]]


class UnprofiledRecord(Record):
    user: Label
    memory_id: MemoryId


def add_claims(merge: Merge, claims: Sequence[tuple[int, int, Claim]]) -> None:
    """Each with the number and the line of its contribution, inside which it is exported."""
    source_ids = [claim.source_id for *_, claim in claims]
    found = merge.find(own.personal_messages, "source_id", source_ids, "position", "seq")
    messages = {(row.source_id, row.position): row.seq for row in found}
    rows = []
    for seq, line, claim in claims:
        if (message := messages.get((claim.source_id, claim.position))) is None:
            raise refuse(line, "the claim's message is not in the file")
        rows.append({**dict(claim), "contribution": seq, "message": message})
    merge.insert(own.personal_claims, rows)


def _add_messages(merge: Merge, records: Sequence[MessageRecord]) -> None:
    found = merge.find(tables.sources, "id", [merge.own_id(r.source_id) for r in records], "seq")
    is_new = {row.id: not merge.had(tables.sources, row.seq) for row in found}
    for record in records:
        if merge.own_id(record.source_id) not in is_new:
            raise refuse(record.line, "the message's source is not in the file")
    new = (record.model_dump() for record in records if is_new.get(record.source_id))
    merge.insert(own.personal_messages, new)


def _add_profiles(merge: Merge, records: Sequence[ProfileRecord]) -> None:
    had = merge.find(own.profiles, "user", [record.user for record in records])
    merge.kept.update(("profile", row.user) for row in had)
    for line in (line for record in records for line in record.lines):
        line.facts = {merge.own_id(id_): words for id_, words in line.facts.items()}
    merge.insert(own.profiles, (record.model_dump() for record in records))


def _add_versions(merge: Merge, records: Sequence[VersionRecord]) -> None:
    new = (r.model_dump() for r in records if ("profile", r.user) not in merge.kept)
    merge.insert(own.profile_versions, new)


def _add_unprofiled(merge: Merge, records: Sequence[UnprofiledRecord]) -> None:
    for record in records:
        memories.mark_for_profile(
            merge.db, merge.workspace, record.user, merge.own_id(record.memory_id)
        )


MESSAGES = (RecordType("message", MessageRecord, own.personal_messages, merger=_add_messages),)
PROFILES = (
    RecordType("profile", ProfileRecord, own.profiles, merger=_add_profiles),
    RecordType("profile_version", VersionRecord, own.profile_versions, merger=_add_versions),
    RecordType("unprofiled_fact", UnprofiledRecord, tables.profile_pending, merger=_add_unprofiled),
)
