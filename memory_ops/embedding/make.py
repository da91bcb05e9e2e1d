"""Choosing the embedder that the settings ask for."""

from memory_ops.embedding.base import Embedder
from memory_ops.embedding.local import LocalEmbedder
from memory_ops.settings.embedding import EmbeddingSettings


def make_embedder(settings: EmbeddingSettings) -> Embedder:
    """Quick: no model is loaded and no server is called until the first text needs it."""
    if settings.base_url:
        from memory_ops.embedding.remote import RemoteEmbedder

        return RemoteEmbedder(settings)
    return LocalEmbedder(settings)
