from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from memory_ops.settings.embedding import EmbeddingSettings
from memory_ops.settings.llm import ApiKey, BaseUrl
from memory_ops.settings.section import Section

Backend = Literal["edge", "qdrant", "chroma", "elasticsearch"]


class PreviousEmbedding(Section):
    model: str | None = None
    base_url: BaseUrl = None
    api_key: ApiKey = None
    dimensions: int | None = Field(None, ge=1)

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if (self.base_url and not self.model) or (
            (self.api_key or self.dimensions) and not self.base_url
        ):
            raise ValueError("needs `model`, and `base_url` too if the model is on an endpoint")
        return self

    def completed(self, current: EmbeddingSettings) -> EmbeddingSettings | None:
        return current.model_copy(update=dict(self)) if self.model else None


class Previous(Section):
    """What the index was built with, which serves until `remq reindex` has moved it."""

    backend: Backend | None = None
    url: str | None = None
    api_key: ApiKey = None
    ca_file: Path | None = None
    collection: str | None = None
    embedding: PreviousEmbedding = PreviousEmbedding()

    @model_validator(mode="after")
    def _names_its_backend(self) -> Self:
        if not self.backend and (self.url or self.api_key or self.ca_file or self.collection):
            raise ValueError("needs `backend`: the kind of store that the index is leaving")
        if self.backend not in (None, "edge") and not self.url:
            raise ValueError(f"needs `url`: the {self.backend} server that the index is leaving")
        return self

    @property
    def is_set(self) -> bool:
        return bool(self.backend or self.embedding.model)


class IndexSettings(Section):
    backend: Backend = "edge"
    url: str | None = None
    api_key: ApiKey = None
    ca_file: Path | None = None
    collection: str = Field("remq", pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$")
    previous: Previous = Previous()

    @property
    def previous_store(self) -> "IndexSettings | None":
        old = self.previous
        # A data folder has one place for Edge, which can't be opened twice.
        if old.backend is None or old.backend == self.backend == "edge":
            return None
        return IndexSettings(
            backend=old.backend,
            url=old.url,
            api_key=old.api_key,
            ca_file=old.ca_file,
            collection=old.collection or self.collection,
        )
