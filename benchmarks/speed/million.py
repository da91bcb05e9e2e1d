"""A million memories beside ten thousand. Their vectors are synthetic, to save hours."""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
import psutil

from benchmarks.speed.corpus import Corpus
from benchmarks.speed.stage import WORKSPACE, Stage, retrieval, write_dump
from benchmarks.speed.timing import Result, in_turns, ratio
from memory_ops.embedding.base import Embedder
from memory_ops.memories.search_text import dense_text
from tests.support.rig import Rig

_SIZE = 1_000_000
_NOISE = 0.5


def a_million(stage: Stage) -> Iterator[Result]:
    room = stage.room("remq-million")
    data = Path(stage.processes(room.name).settings["REMQ_DATA_DIR"])
    if not (loaded := room / "loaded").exists():
        yield from _load(stage.corpus, data, room / "dump.jsonl")
        loaded.touch()
    large = stage.remq(room.name, {})
    usual = stage.remq("remq", {WORKSPACE: stage.corpus.memories})
    times = in_turns({"large": retrieval(large), "usual": retrieval(usual)}, stage.corpus.queries)
    measure = f"{_SIZE:,} memories, compacted, over 10,000"
    yield ratio(measure, times["large"].p50, times["usual"].p50, at_most=2)
    yield Result("The same at p95", f"{times['large'].p95 / times['usual'].p95:.2f}×")
    resident = psutil.Process(large.popen.pid).memory_info().rss
    yield Result(f"Resident at {_SIZE:,}", f"{resident / 1e6:,.0f} MB")
    size = (data / "ledger.db").stat().st_size
    yield Result(f"Ledger for each of {_SIZE:,} memories", f"{size / _SIZE:,.0f} bytes")


class _Synthetic:
    """A spliced text gets the mean of its two parents' real vectors, plus noise."""

    def __init__(self, real: Embedder, corpus: Corpus, parents: dict[str, tuple[int, int]]) -> None:
        self._real, self._draw = real, np.random.default_rng(0)
        self._vectors = np.array(real.embed([_embedded(text) for text in corpus.memories]))
        self._parents = {_embedded(text): its for text, its in parents.items()}

    def __getattr__(self, name: str) -> object:
        return getattr(self._real, name)

    def embed(self, texts: Sequence[str]) -> list[np.ndarray]:
        return [self._vector(text) for text in texts]

    def _vector(self, text: str) -> np.ndarray:
        if (parents := self._parents.get(text)) is None:
            return self._real.embed([text])[0]
        vector = self._vectors[list(parents)].mean(axis=0)
        if parents[0] != parents[1]:
            noise = self._draw.standard_normal(len(vector), np.float32)
            vector += _NOISE * np.linalg.norm(vector) * noise / np.linalg.norm(noise)
        return vector / np.linalg.norm(vector)


def _embedded(text: str) -> str:
    return dense_text(text, text, [""])


def _load(corpus: Corpus, data: Path, dump: Path) -> Iterator[Result]:
    parents = corpus.enlarged(_SIZE)
    write_dump(dump, list(parents))
    with closing(Rig(data_dir=data)) as rig:
        rig.swap(embedder=_Synthetic(rig.engine.embedder, corpus, parents))
        for doing, submit in (
            ("Importing", lambda: rig.client.import_workspace(WORKSPACE, dump)),
            ("Compacting", rig.client.compact),
        ):
            started, job = time.monotonic(), submit()
            while not rig.client.get_job(job.id).finished:
                while rig.step():
                    pass
            if error := rig.client.get_job(job.id).error:
                raise SystemExit(error.message)
            yield Result(f"{doing} them", f"{(time.monotonic() - started) / 60:.0f} minutes")
    dump.unlink()
