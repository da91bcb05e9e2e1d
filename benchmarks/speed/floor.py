"""The least that a hybrid search over HTTP can do: embed, query Qdrant Edge, fetch five rows.

    python -m benchmarks.speed.floor PORT TEXTS.json MODEL [EMBEDDING_URL]

It keeps its files in the working folder.
"""

import json
import sqlite3
import sys
from pathlib import Path

import qdrant_edge as edge
import uvicorn
from fastapi import FastAPI
from pydantic import BaseModel

from memory_ops.embedding.base import Embedder
from memory_ops.embedding.make import make_embedder
from memory_ops.index.edge_shard import create_shard
from memory_ops.index.layout import DENSE, SPARSE
from memory_ops.settings.embedding import EmbeddingSettings
from memory_ops.text.terms import document_vector, query_vector

TOP_K = 5


class Asked(BaseModel):
    query: str


def store(embedder: Embedder, texts: list[str]) -> None:
    Path("shard").mkdir()
    shard = create_shard(Path("shard"), 384)
    points = [
        edge.Point(at, {DENSE: dense.tolist(), SPARSE: edge.SparseVector(*document_vector(text))})
        for at, (text, dense) in enumerate(zip(texts, embedder.embed(texts), strict=True))
    ]
    shard.update(edge.UpdateOperation.upsert_points(points))
    shard.close()
    with sqlite3.connect("rows.db") as db:
        db.execute("CREATE TABLE memories (id INTEGER PRIMARY KEY, text TEXT)")
        db.executemany("INSERT INTO memories VALUES (?, ?)", enumerate(texts))


def create_app(embedder: Embedder) -> FastAPI:
    app, shard = FastAPI(), edge.EdgeShard.load("shard")
    db = sqlite3.connect("rows.db", check_same_thread=False)

    @app.post("/search")
    def search(asked: Asked) -> list[str]:
        halves = (
            edge.Query.Nearest(embedder.embed([asked.query])[0].tolist(), DENSE),
            edge.Query.Nearest(edge.SparseVector(*query_vector(asked.query)), SPARSE),
        )
        prefetches = [edge.Prefetch(4 * TOP_K, query=half) for half in halves]
        hits = shard.query(
            edge.QueryRequest(TOP_K, prefetches=prefetches, query=edge.Fusion.Dbsf())
        )
        marks, ids = ",".join("?" * len(hits)), [hit.id for hit in hits]
        return [
            row[0] for row in db.execute(f"SELECT text FROM memories WHERE id IN ({marks})", ids)
        ]

    return app


if __name__ == "__main__":
    port, texts, model, *url = sys.argv[1:]
    embedder = make_embedder(EmbeddingSettings(model=model, base_url=url[0] if url else None))
    if not Path("rows.db").exists():
        store(embedder, json.loads(Path(texts).read_text()))
    uvicorn.run(create_app(embedder), host="127.0.0.1", port=int(port), log_level="warning")
