"""An OpenAI-compatible embedding server on a local model.

    python -m benchmarks.speed.embedding_server PORT TEXTS.json

It keeps the vectors of the stored texts, so that each service loads quickly, and never a query's.
"""

import json
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

import uvicorn
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse

from memory_ops.embedding.local import LocalEmbedder
from memory_ops.settings.embedding import EmbeddingSettings


def create_app(stored: frozenset[str]) -> FastAPI:
    app = FastAPI()
    kept: dict[str, dict[str, Any]] = defaultdict(dict)

    @app.post("/v1/embeddings")
    async def embeddings(request: Request) -> JSONResponse:
        body = await request.json()
        model = body["model"]
        texts = [body["input"]] if isinstance(body["input"], str) else body["input"]
        new = [text for text in texts if text not in kept[model]]
        made = dict(zip(new, LocalEmbedder(EmbeddingSettings(model=model)).embed(new), strict=True))
        kept[model].update({text: made[text] for text in stored.intersection(made)})
        vectors = [made[text] if text in made else kept[model][text] for text in texts]
        data = [{"index": at, "embedding": vector.tolist()} for at, vector in enumerate(vectors)]
        return JSONResponse({"object": "list", "model": model, "data": data})

    return app


if __name__ == "__main__":
    texts = frozenset(json.loads(Path(sys.argv[2]).read_text()))
    uvicorn.run(create_app(texts), host="127.0.0.1", port=int(sys.argv[1]), log_level="warning")
