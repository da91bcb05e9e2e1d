"""A toy kind of memory, to show all that a new one takes: sayings, with a count of their words."""

from sqlalchemy import Column, Integer, MetaData, Table, Text

from memory_ops.jobs.intake import accept_sources
from memory_ops.jobs.sources import forms_of, sources_part, take_sources
from memory_ops.ledger import sources
from memory_ops.ledger.sources import NewSource
from memory_ops.memories.contribute import contribute, prepare
from memory_ops.memories.fields import Count, SourceId
from memory_ops.memories.kind import Kind, learning
from memory_ops.memories.record_type import Record, RecordType
from memory_ops.models.drafts import Draft, Evidence
from memory_ops.models.ids import digest

lengths = Table(
    "saying_lengths",
    MetaData(),
    Column("workspace", Text),
    Column("source_id", Text, primary_key=True),
    Column("words", Integer),
)


class LengthRecord(Record):
    source_id: SourceId
    words: Count


def submit(engine, workspace, user, text):
    key = digest([user, text])
    source = NewSource("note", key, key, {"saying": text}, user=user)
    return accept_sources(engine, workspace, "sayings", [source], parts_for, None)


def parts_for(its_sources, again=False):
    return [sources_part("sayings", "direct", its_sources, again=again)]


def learn(work):
    taken = take_sources(work)
    said = {source.id: taken.contents[source.id]["saying"] for source in taken}
    drafts = [Draft("saying", t, t, "extractive", 1, (Evidence(id_),)) for id_, t in said.items()]
    prepared = prepare(work.engine, drafts)

    def commit(db):
        forget(db, said)
        for id_, text in said.items():
            row = {"workspace": work.part.workspace, "source_id": id_, "words": len(text.split())}
            db.execute(lengths.insert(), row)
        forms = forms_of(db, work.part, taken)
        result = contribute(db, work.part, taken.states, forms, prepared).result
        sources.mark_learned(db, work.part.workspace, list(said), {})
        return result

    return commit


def forget(db, source_ids):
    db.execute(lengths.delete().where(lengths.c.source_id.in_(source_ids)))


class SayingKind(Kind):
    name = "saying"
    handlers = {"sayings": learning(learn)}  # noqa: RUF012
    records_before_memories = (RecordType("saying_length", LengthRecord, lengths),)

    def render(self, memory):
        return f"As they say: {memory.content}"

    def relearn(self, engine, db, workspace):
        return parts_for(sources.current(db, workspace, "note"), again=True)

    def erase(self, erasure, source_ids, user):
        forget(erasure.db, source_ids)

    def revert(self, engine, revert):
        forget(revert.db, [source.id for source in revert.aside])
