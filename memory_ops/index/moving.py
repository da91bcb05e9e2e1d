"""Two stores as one index, for the time that a move takes."""

from collections.abc import Iterable, Sequence

from memory_ops.index.base import Hits, Index, IndexMissing, Point, Scope
from memory_ops.models.errors import RemqError
from memory_ops.models.vectors import MemoryKey, Vector
from memory_ops.text.terms import Sparse


class MovingIndex:
    """Makes new generations in the current store, and uses each in whichever store holds it."""

    def __init__(self, current: Index, previous: Index) -> None:
        self._current, self._previous = current, previous
        self._homes: dict[str, Index] = {}

    def build(self, generation: str, dimensions: int, points: Iterable[Point]) -> None:
        self._homes[generation] = self._current
        self._current.build(generation, dimensions, points)

    def create(self, generation: str, dimensions: int) -> None:
        self._homes[generation] = self._current
        self._current.create(generation, dimensions)

    def upsert(self, generation: str, points: Sequence[Point]) -> None:
        self._home(generation).upsert(generation, points)

    def delete(self, generation: str, keys: Sequence[MemoryKey]) -> None:
        self._home(generation).delete(generation, keys)

    def search(
        self, generation: str, dense: Vector | None, sparse: Sparse, scope: Scope, limit: int
    ) -> Hits:
        return self._home(generation).search(generation, dense, sparse, scope, limit)

    def versions(self, generation: str, keys: Sequence[MemoryKey]) -> dict[MemoryKey, int]:
        return self._home(generation).versions(generation, keys)

    def count(self, generation: str) -> int:
        return self._home(generation).count(generation)

    def drop(self, generation: str) -> None:
        try:
            self._home(generation).drop(generation)
        except IndexMissing:
            # A damaged generation counts as missing, and still has files.
            self._previous.drop(generation)
            self._current.drop(generation)
        self._homes.pop(generation, None)

    def close(self) -> None:
        self._current.close()
        self._previous.close()

    def _home(self, generation: str) -> Index:
        """Either store may be down, as long as the other holds the generation."""
        if home := self._homes.get(generation):
            return home
        errors: list[RemqError] = []
        for store in (self._previous, self._current):
            try:
                store.count(generation)
            except RemqError as error:
                errors.append(error)
            else:
                return self._homes.setdefault(generation, store)
        # It is missing only if both say so.
        raise min(errors, key=lambda error: isinstance(error, IndexMissing))
