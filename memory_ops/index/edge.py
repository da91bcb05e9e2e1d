"""The embedded index: one Qdrant Edge shard a generation, in a folder that one process owns."""

import shutil
import tempfile
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import qdrant_edge as edge

from memory_ops.index import layout
from memory_ops.index.base import Hits, IndexMissing, Point, Scope
from memory_ops.index.edge_builder import ShardBuilder
from memory_ops.index.edge_shard import create_shard, search_shard, upsert_points
from memory_ops.models import disk
from memory_ops.models.errors import Outage, PermanentError, RemqError, RetryableError
from memory_ops.models.vectors import MemoryKey, Vector
from memory_ops.text.terms import Sparse

_SCRATCH_PREFIX = ".scratch-"


class EdgeIndex:
    """Shards are made in a scratch folder and renamed, so a generation is whole or absent."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        # One lock costs no parallelism: Edge holds the GIL throughout each call.
        self._lock = threading.RLock()
        self._shards: dict[str, edge.EdgeShard] = {}
        self._scratch: set[Path] = set()
        self._builders: set[ShardBuilder] = set()
        self._closed = False

    def build(self, generation: str, dimensions: int, points: Iterable[Point]) -> None:
        path = self._path(generation)
        with self._scratch_folder() as scratch:
            _require_room(scratch)
            with ShardBuilder(scratch, dimensions) as builder:
                self._builders.add(builder)
                try:
                    builder.write(points)
                except RetryableError:
                    _blame_the_disk(scratch)
                    raise
                finally:
                    self._builders.discard(builder)
            with self._guarded():
                self.drop(generation)
                scratch.rename(path)

    def create(self, generation: str, dimensions: int) -> None:
        path = self._path(generation)
        with self._guarded():
            if not path.exists():
                self._release(generation)
                with self._scratch_folder() as scratch:
                    _require_room(scratch)
                    create_shard(scratch, dimensions).close()
                    scratch.rename(path)

    def upsert(self, generation: str, points: Sequence[Point]) -> None:
        with self._guarded():
            shard = self._shard(generation)
            _require_room(self._folder)
            upsert_points(shard, points)
            shard.flush()

    def delete(self, generation: str, keys: Sequence[MemoryKey]) -> None:
        with self._guarded():
            shard = self._shard(generation)
            _require_room(self._folder)
            shard.update(edge.UpdateOperation.delete_points([layout.point_id(k) for k in keys]))
            shard.flush()

    def search(
        self, generation: str, dense: Vector | None, sparse: Sparse, scope: Scope, limit: int
    ) -> Hits:
        with self._guarded():
            return search_shard(self._shard(generation), dense, sparse, scope, limit)

    def versions(self, generation: str, keys: Sequence[MemoryKey]) -> dict[MemoryKey, int]:
        asked = layout.by_point_id(keys)
        with self._guarded():
            found = self._shard(generation).retrieve([*asked], True, False)
        return {asked[str(its.id)]: its.payload["version"] for its in found if its.payload}

    def count(self, generation: str) -> int:
        with self._guarded():
            return self._shard(generation).count(edge.CountRequest(exact=True))

    def drop(self, generation: str) -> None:
        path = self._path(generation)
        with self._scratch_folder() as scratch, self._guarded():
            self._release(generation)
            with suppress(FileNotFoundError):
                path.rename(scratch / generation)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for builder in list(self._builders):
                builder.stop()
            for generation in list(self._shards):
                self._release(generation)

    def _path(self, generation: str) -> Path:
        return self._folder / layout.checked_generation(generation)

    def _shard(self, generation: str) -> edge.EdgeShard:
        path = self._path(generation)
        # An open shard would go on taking writes after its files were deleted.
        if not path.is_dir():
            self._release(generation)
            raise IndexMissing(f"The index {path} is missing. `remq reindex` rebuilds it.")
        if generation not in self._shards:
            self._shards[generation] = _load(path)
        return self._shards[generation]

    def _release(self, generation: str) -> None:
        if shard := self._shards.pop(generation, None):
            shard.close()

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        """Hold the lock, and sort Edge's errors, which all have the type `Exception`."""
        with self._lock:
            if self._closed:
                raise Outage("The index has been closed.", code="index_unavailable")
            try:
                yield
            except RemqError:
                raise
            except Exception as error:
                if "dimension" in str(error):
                    raise PermanentError(
                        f"The index was built for other vectors ({error}). Run `remq reindex`.",
                        code="index_rejected",
                    ) from error
                raise RetryableError(f"The index failed: {error}", code="index_failed") from error

    @contextmanager
    def _scratch_folder(self) -> Iterator[Path]:
        with self._guarded():
            self._folder.mkdir(parents=True, exist_ok=True)
            for left_by_a_crash in set(self._folder.glob(f"{_SCRATCH_PREFIX}*")) - self._scratch:
                shutil.rmtree(left_by_a_crash, ignore_errors=True)
            scratch = self._folder / Path(tempfile.mkdtemp("", _SCRATCH_PREFIX, self._folder)).name
            self._scratch.add(scratch)
        try:
            yield scratch
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
            self._scratch.discard(scratch)


def _require_room(path: Path) -> None:
    disk.require_room(path, disk.FOR_THE_INDEX)


def _blame_the_disk(scratch: Path) -> None:
    """Not as an outage: a new shard that doesn't fit must not pause the work that does."""
    try:
        _require_room(scratch)
    except disk.DiskFull as full:
        raise RetryableError("The disk has no room for a new index.", code=full.code) from None


def _load(path: Path) -> edge.EdgeShard:
    # Edge would open a shard that has lost its segments as a sound, empty one.
    if not any(path.glob("segments/*/segment.json")):
        raise IndexMissing(f"The index {path} has lost its files. `remq reindex` rebuilds it.")
    _require_room(path)  # loading writes too
    try:
        return edge.EdgeShard.load(str(path))
    except Exception as error:
        if "WouldBlock" in str(error):
            raise Outage(
                f"The index {path} is open in another process.", code="index_unavailable"
            ) from error
        raise IndexMissing(
            f"The index {path} can't be opened ({error}). `remq reindex` rebuilds it."
        ) from error
