"""Deriving memories whose validity depends on each other: a slot's facts, and their statements.

Nothing is deleted here, so every step can be taken back.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from sqlalchemy import Connection

from memory_ops.kinds.personal.ledger import personal_claims
from memory_ops.kinds.personal.ledger.personal_claims import StoredClaim
from memory_ops.kinds.personal.timeline import Period, periods
from memory_ops.ledger import contributions, memories
from memory_ops.ledger.memories import Stored
from memory_ops.memories.derive import Validity, derive_again, derive_new
from memory_ops.models.ids import new_id
from memory_ops.models.jobs import JobResult


def derive_with_dependants(
    db: Connection, workspace: str, ids: Collection[str], *, job_id: str | None
) -> JobResult:
    """Derive these memories again, of any kind, and all whose validity follows from them.

    What it returns needs indexing. It holds new memories if a fact's period was split in two.
    """
    deriver = _Deriver(db, workspace, job_id)
    claims = personal_claims.of_memories(db, workspace, ids)
    deriver.derive(set(ids) - {stored.memory_id for stored in claims}, {})

    facts = [stored for stored in claims if stored.step == "facts"]
    changed = deriver.settle_facts({stored.claim.slot for stored in facts}, set(ids))
    messages = {stored.message for stored in (*claims, *changed)}
    on_them = personal_claims.on_messages(db, messages)
    deriver.settle_statements({each.memory_id for each in on_them if each.step == "statements"})
    return deriver.result


def struck_out(rows: Iterable[Stored]) -> set[str]:
    """Those that a person retired. They supersede nothing."""
    return {row.memory.id for row in rows if row.edits.get("status") == "retired"}


class _Deriver:
    def __init__(self, db: Connection, workspace: str, job_id: str | None) -> None:
        self._db, self._workspace, self._job_id = db, workspace, job_id
        self.result = JobResult()

    def derive(self, ids: Collection[str], validities: dict[str, Validity]) -> None:
        for row in memories.load(self._db, self._workspace, sorted(ids)):
            validity = validities.get(row.memory.id)
            if derive_again(self._db, row, job_id=self._job_id, validity=validity):
                self.result.updated.append(row.memory.id)

    def settle_facts(self, slots: Collection[str], touched: set[str]) -> list[StoredClaim]:
        """Give each period its memory and its window; return the claims of those that changed."""
        claims = personal_claims.in_slots(self._db, self._workspace, slots)
        timelines = self._timelines(self._load({stored.memory_id for stored in claims}).values())
        joined = {timelines[slot] for slot in slots if slot in timelines}
        others = {slot for slot, timeline in timelines.items() if timeline in joined} - set(slots)
        claims += personal_claims.in_slots(self._db, self._workspace, others)
        rows = self._load({stored.memory_id for stored in claims})
        struck = struck_out(rows.values())
        by_slot = defaultdict(list)
        for stored in claims:
            if stored.live and stored.memory_id not in struck:
                by_slot[timelines.get(stored.claim.slot, stored.claim.slot)].append(stored)

        validities: dict[str, Validity] = {}
        stale = touched & rows.keys()
        for period in (each for in_slot in by_slot.values() for each in periods(in_slot)):
            homes = self._house(period, rows, validities.keys(), stale)
            validities.update(dict.fromkeys(homes, Validity(period.start, period.end)))
        stale.update(
            id_
            for id_, validity in validities.items()
            if id_ not in rows or validity != Validity.of(rows[id_].memory)
        )
        self.derive(stale, validities)
        return [stored for stored in claims if stored.memory_id in stale]

    def settle_statements(self, ids: Collection[str]) -> None:
        """A statement is superseded once every fact that rests on its message is."""
        own = defaultdict(list)
        for stored in personal_claims.of_memories(self._db, self._workspace, ids):
            if stored.live:
                own[stored.memory_id].append(stored)
        messages = {stored.message for claims in own.values() for stored in claims}
        resting = [
            stored
            for stored in personal_claims.on_messages(self._db, messages)
            if stored.live and stored.step == "facts"
        ]
        facts = self._load({stored.memory_id for stored in resting})
        ends = defaultdict(list)
        for stored in resting:
            if (fact := facts[stored.memory_id].memory).status != "retired":
                ends[stored.message].append(fact.valid_to)

        validities = {}
        for id_, claims in own.items():
            its_ends = [end for stored in claims for end in ends[stored.message]]
            end = None if None in its_ends else max(filter(None, its_ends), default=None)
            validities[id_] = Validity(min(stored.claim.time for stored in claims), end)
        self.derive(ids, validities)

    def _timelines(self, facts: Iterable[Stored]) -> dict[str, str]:
        """Slots whose facts conflict, as a commute and a home may, share one. Each is named."""
        names: dict[str, str] = {}
        for user in {row.memory.user or "" for row in facts}:
            claims = [s.claim for s in personal_claims.with_rivals(self._db, self._workspace, user)]
            slots_of = defaultdict(set)
            for claim in claims:
                slots_of[claim.value].add(claim.slot)
            for claim in claims:
                slots = {claim.slot}.union(*(slots_of[value] for value in claim.rivals))
                if len(slots) > 1:
                    old = {names.get(slot, slot) for slot in slots}
                    slots.update(slot for slot, name in names.items() if name in old)
                    names |= dict.fromkeys(slots, min(old))
        return names

    def _house(
        self, period: Period, rows: dict[str, Stored], taken: Collection[str], stale: set[str]
    ) -> list[str]:
        """Gather a period's claims in one memory. Any that a person edited keeps its own."""
        free = sorted(
            {stored.memory_id for stored in period.claims if stored.memory_id not in taken}
        )
        homes = [id_ for id_ in free if rows[id_].edits] or free[:1] or [new_id()]
        strays = [stored for stored in period.claims if stored.memory_id not in homes]
        if strays:
            self._move(strays, homes[0], is_new=not free)
            stale.update({homes[0], *(stored.memory_id for stored in strays)})
        return homes

    def _move(self, claims: Sequence[StoredClaim], memory_id: str, *, is_new: bool) -> None:
        personal_claims.move(self._db, [stored.contribution for stored in claims], memory_id)
        if is_new:
            [first] = contributions.first_live(self._db, self._workspace, memory_id, 1)
            derive_new(self._db, self._workspace, memory_id, first, None)
            self.result.created.append(memory_id)

    def _load(self, ids: Collection[str]) -> dict[str, Stored]:
        return {row.memory.id: row for row in memories.load(self._db, self._workspace, list(ids))}
