"""What the rest of the engine may ask of an embedder."""

from collections.abc import Sequence
from typing import Protocol

from memory_ops.models.vectors import Vector


class Embedder(Protocol):
    @property
    def model(self) -> str:
        """Vectors can be compared only if they were made under the same name."""

    def embed(self, texts: Sequence[str]) -> list[Vector]:
        """One finite unit vector a text, all of one width; or an error, and never fewer."""

    def understands(self, text: str) -> bool:
        """False when the model can't read most of `text`, so that its vector means nothing."""
