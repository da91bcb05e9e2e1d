"""Embeddings from any OpenAI-compatible endpoint."""

import base64
from collections.abc import Sequence

import numpy as np

from memory_ops.llm.completion import Document
from memory_ops.llm.endpoint import Endpoint, RetryPolicy
from memory_ops.llm.failures import Cause, Failure
from memory_ops.models.errors import PermanentError, RetryableError, SettingsError
from memory_ops.models.plain_json import plain_text
from memory_ops.models.vectors import Vector
from memory_ops.settings.embedding import EmbeddingSettings
from memory_ops.text.tokens import clip, estimate_tokens

_BATCH = 10  # DashScope's limit, the lowest known
_MAX_TOKENS = 8_000
_MIN_TOKENS = 32
_BLANK = "(empty)"  # OpenAI refuses an empty string
_RETRIES = RetryPolicy(tries=2, longest_wait=0.5)  # a reader may be waiting


class RemoteEmbedder:
    """Safe to share between threads. Each batch gets `timeout_seconds`, retries included."""

    def __init__(self, settings: EmbeddingSettings) -> None:
        if not settings.base_url:
            raise SettingsError(
                "No embedding endpoint is configured: set embedding.base_url.",
                field="embedding.base_url",
            )
        self._settings = settings
        self._width = settings.dimensions
        self._endpoint = Endpoint("embedding", settings.base_url, settings.api_key, _RETRIES)

    @property
    def model(self) -> str:
        model, dimensions = self._settings.model, self._settings.dimensions
        return f"{model}@{dimensions}" if dimensions else model

    def understands(self, text: str) -> bool:
        return bool(text.strip())

    def embed(self, texts: Sequence[str]) -> list[Vector]:
        inputs = [clip(plain_text(text), _MAX_TOKENS).strip() or _BLANK for text in texts]
        vectors: list[Vector] = []
        for start in range(0, len(inputs), _BATCH):
            deadline = self._endpoint.deadline(self._settings.timeout_seconds)
            vectors += self._embed_batch(inputs[start : start + _BATCH], deadline)
        return vectors

    def close(self) -> None:
        self._endpoint.close()

    def _embed_batch(self, texts: list[str], deadline: float) -> list[Vector]:
        body: Document = {"model": self._settings.model, "input": texts, "encoding_format": "float"}
        if self._settings.dimensions:
            body["dimensions"] = self._settings.dimensions
        outcome = self._endpoint.post("embeddings", body, deadline)
        if not isinstance(outcome, Failure):
            return [self._checked(row) for row in _rows(outcome[0], len(texts))]
        if outcome.cause is Cause.PROMPT_TOO_LONG:
            # One by one, so that a text's vector never depends on the rest of its batch.
            if len(texts) > 1:
                return [self._embed_batch([text], deadline)[0] for text in texts]
            if (tokens := estimate_tokens(texts[0])) > _MIN_TOKENS:
                return self._embed_batch([clip(texts[0], tokens // 2)], deadline)
        raise self._endpoint.error(outcome, "\n".join(texts))

    def _checked(self, row: Document) -> Vector:
        vector = _unit_vector(row.get("embedding"))
        self._width = self._width or len(vector)
        if len(vector) != self._width:
            raise PermanentError(
                f"The embedding endpoint gave a vector of {len(vector)} numbers, not {self._width}:"
                " check embedding.dimensions, and that embedding.model is still the same model.",
                code="embedding_wrong_width",
            )
        return vector


def _rows(answer: Document, count: int) -> list[Document]:
    rows = answer.get("data")
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise _bad_reply("no list of vectors")
    if len(rows) != count:
        raise _bad_reply(f"{len(rows)} vectors for {count} texts")
    if not all(isinstance(row.get("index"), int) for row in rows):
        return rows  # Gemini may leave the index out
    rows = sorted(rows, key=lambda row: row["index"])
    if [row["index"] for row in rows] != list(range(count)):
        raise _bad_reply("vectors whose indexes don't match the texts")
    return rows


def _unit_vector(value: object) -> Vector:
    try:
        if isinstance(value, str):  # a server that ignores encoding_format
            value = np.frombuffer(base64.b64decode(value, validate=True), dtype="<f4")
        vector = np.asarray(value, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        raise _bad_reply("a vector that is not made of numbers") from None
    if vector.ndim != 1:
        raise _bad_reply("something other than one vector a text")
    length = np.linalg.norm(vector)
    if not 0 < length < np.inf:
        raise _bad_reply("a vector that is zero or not finite")
    return np.asarray(vector / length, dtype=np.float32)


def _bad_reply(what: str) -> RetryableError:
    return RetryableError(
        f"The embedding endpoint gave {what}: check embedding.model and embedding.base_url.",
        code="embedding_bad_reply",
    )
