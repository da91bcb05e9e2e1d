"""Keeping what the user said: one dated memory for each message. No LLM is needed."""

from collections.abc import Sequence

from sqlalchemy import Connection

from memory_ops.jobs.sources import skip
from memory_ops.jobs.work import Commit, Work
from memory_ops.kinds.personal.dating import annotated, time_metadata
from memory_ops.kinds.personal.ledger.personal_claims import Claim
from memory_ops.kinds.personal.pieces import NOTHING_SAID, Said, take_piece
from memory_ops.kinds.personal.store import Entry, store
from memory_ops.ledger import sources
from memory_ops.memories.contribute import prepare
from memory_ops.memories.search_text import context_cue
from memory_ops.models.drafts import Draft, Evidence
from memory_ops.models.ids import digest
from memory_ops.models.jobs import JobResult, Skip
from memory_ops.text.times.spans import find_spans

_MOST_CHARS = 8_000
_NEIGHBOUR_CHARS = 500


def learn_statements(work: Work) -> Commit:
    passage = take_piece(work, "statements")
    if isinstance(passage, Skip):
        return lambda db: JobResult(skipped=[passage])
    spoken = [said for said in passage.messages if said.message.content]
    stated = [at for at, said in enumerate(spoken) if said.is_statement]
    places = stated if work.engine.settings.flows.conversations.keep_statements.enabled else []
    drafts = [
        _draft(passage.user, spoken[at], [*spoken[max(at - 1, 0) : at], *spoken[at + 1 : at + 2]])
        for at in places
    ]
    entries = [
        Entry(spoken[at], prepared, _claim(passage.user, spoken[at]))
        for at, prepared in zip(places, prepare(work.engine, drafts), strict=True)
    ]

    def commit(db: Connection) -> JobResult:
        result = store(db, work.part, passage, "statements", entries)
        sources.mark_learned(db, work.part.workspace, [passage.piece.source_id], {})
        if not stated and not any(said.to_forget for said in passage.messages if said.row):
            result.skipped = [skip(NOTHING_SAID, passage.piece.source_id)]
        return result

    return commit


def _draft(user: str, said: Said, neighbours: Sequence[Said]) -> Draft:
    text, speaker = _ends(said.text, _MOST_CHARS), said.message.name
    spans = find_spans(text, said.time)
    # It shows the question's words, so it must go with the source that has them.
    asked_in = {other.source_id for other in neighbours[:1] if said.question} - {said.source_id}
    text = annotated(text, spans)
    return Draft(
        kind="personal",
        when_to_use=said.time.date().isoformat(),
        content=f"{speaker}: {text}" if speaker else text,
        author="extractive",
        confidence=1.0,
        evidence=(said.evidence, *map(Evidence, asked_in)),
        user=user,
        metadata={
            "type": "statement",
            **({"speaker": speaker} if speaker else {}),
            **time_metadata(said.time, spans),
        },
        cue=context_cue(_ends(other.message.content, _NEIGHBOUR_CHARS) for other in neighbours),
        repeat_key=_claim(user, said).slot,
        time=said.time,
        context=tuple({other.source_id for other in neighbours} - {said.source_id}),
    )


def _claim(user: str, said: Said) -> Claim:
    """The same speaker's same words on the same day are one statement."""
    words = " ".join(said.text.casefold().split())
    slot = digest(["statement", user, said.message.name, said.time.date().isoformat(), words])
    return Claim(said.time, slot, value="")


def _ends(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most // 2]} […] {text[-most // 2 :]}"
