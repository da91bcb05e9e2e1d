"""What an import's steps share, inside its one transaction."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, Table

from memory_ops.engine import Engine
from memory_ops.ledger import (
    import_rows,
    index_state,
    memories,
    subjects,
    tables,
    workspaces,
)
from memory_ops.ledger.import_rows import Found, Values
from memory_ops.ledger.memories import REVIEW
from memory_ops.ledger.parts import Part
from memory_ops.models.checks import rule_for
from memory_ops.models.errors import PermanentError
from memory_ops.models.jobs import JobResult, Skip
from memory_ops.models.review import ReviewState

_MOST_LISTED = 100_000
_DUPLICATE = Skip(reason="duplicate", detail="The workspace has this memory already.")


class Merge:
    def __init__(self, engine: Engine, db: Connection, part: Part) -> None:
        self.engine = engine
        self.db, self.workspace, self.job_id = db, part.workspace, part.job_id
        self._last = {
            table: import_rows.last_seq(db, table, part.workspace)
            for table in (tables.sources, tables.memories, tables.contributions)
        }
        self.same_as: dict[str, str] = {}
        """The file's sources and memories that the workspace has under other ids."""
        self.outdated: set[str] = set()
        """Forms of runs, on either side, that a later form has replaced and taught in place of."""
        self.without_calls: set[str] = set()
        """The file's forms of runs that the workspace has in a later form."""
        self.kept: set[tuple[str, str]] = set()
        """The guides and profiles that the workspace has its own of."""
        self.unsettled: set[str] = set()
        """Memories that are still to be derived again."""
        self.learned: set[str] = set()
        """The lessons and guides that the file has brought or added to."""
        self.needs_review = workspaces.settings(db, part.workspace).review
        """Whatever the file says was approved, it wasn't here."""
        self.repeats = 0
        self.skipped: list[Skip] = []
        self._created: dict[str, None] = {}
        self._updated: dict[str, None] = {}

    def had(self, table: Table, seq: int | None = None) -> bool:
        """Whether the workspace had this row, or with none any row, before the import."""
        return self._last[table] >= (seq or 1)

    def own_id(self, id_: str) -> str:
        return self.same_as.get(id_, id_)

    def find(self, table: Table, by: str, values: Collection[str], *columns: str) -> list[Found]:
        return import_rows.find(self.db, table, self.workspace, by, values, *columns)

    def insert(self, table: Table, rows: Iterable[Values]) -> None:
        """Each is the import's, unless it names another job."""
        its_rows = [{"job_id": self.job_id, **row} for row in rows]
        import_rows.insert(self.db, table, self.workspace, its_rows)

    def insert_contributions(self, rows: Iterable[Values]) -> Sequence[int]:
        its_rows = [{**row, "job_id": self.job_id} for row in rows]
        return import_rows.insert_contributions(self.db, self.workspace, its_rows)

    def insert_memories(self, rows: Sequence[Values]) -> None:
        rows = [self._under_review(row) for row in rows]
        rows = [{**row, "learned_at": row.get("learned_at") or row["updated_at"]} for row in rows]
        marked = ({**row, "rule_for": rule_for(row["kind"], row["metadata"])} for row in rows)
        self.insert(tables.memories, marked)
        subjects.save(self.db, self.workspace, rows)
        index_state.mark(self.db, self.workspace, {row["id"]: row["version"] for row in rows})
        _list(self._created, (row["id"] for row in rows))

    def _under_review(self, row: Values) -> Values:
        state = REVIEW.validate_python(row["review"]) if row.get("review") else None
        if row["kind"] == "personal":
            state = None
        elif self.needs_review:
            state = ReviewState(rejected=state.rejected if state else ())
            row = {**row, "status": "pending" if row["status"] == "active" else row["status"]}
        if state or row["status"] == "pending":
            self.unsettled.add(row["id"])
        stored = state and REVIEW.dump_python(state, mode="json")
        return {**row, "review": stored, "awaits_review": bool(state and state.proposed)}

    def mark_for_profiles(self, rows: Iterable[Values]) -> None:
        for row in rows:
            if row["user"] and row["author"] != "extractive":
                memories.mark_for_profile(self.db, self.workspace, row["user"], row["id"])

    def twins(self, rows: Sequence[Values]) -> list[Found]:
        """The memories that may be exact duplicates of these."""
        keys = [row["wording_key"] for row in rows]
        columns = ("id", "seq", "status", "when_to_use", "content")
        return self.find(tables.memories, "wording_key", keys, *columns)

    def note(self, derived: JobResult) -> None:
        _list(self._created, derived.created)
        _list(self._updated, (id_ for id_ in derived.updated if id_ not in self._created))

    def result(self) -> JobResult:
        return JobResult(
            created=list(self._created),
            updated=list(self._updated),
            skipped=[*self.skipped, *[_DUPLICATE] * min(self.repeats, _MOST_LISTED)][:_MOST_LISTED],
        )


def exact_key(row: Mapping[Any, Any]) -> tuple[str, str, str]:
    """Equal for exact duplicates. The wording key covers the kind and the user."""
    return row["wording_key"], row["when_to_use"], row["content"]


def refuse(line: int, why: str) -> PermanentError:
    return PermanentError(f"line {line}: {why}. Nothing was imported", code="invalid_import")


def _list(listed: dict[str, None], ids: Iterable[str]) -> None:
    for id_ in ids:
        if len(listed) < _MOST_LISTED:
            listed[id_] = None
