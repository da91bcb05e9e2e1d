"""Choosing the index backend that the settings ask for."""

from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from memory_ops.index.base import Index
from memory_ops.index.moving import MovingIndex
from memory_ops.models.errors import SettingsError
from memory_ops.settings.index import IndexSettings


def open_index(settings: IndexSettings, folder: Path) -> Index:
    """Touches no file and no server yet. Only the embedded backend uses `folder`."""
    current = _open_store(settings, folder)
    if previous := settings.previous_store:
        return MovingIndex(current, _open_store(previous, folder))
    return current


def _open_store(settings: IndexSettings, folder: Path) -> Index:
    match settings.backend:
        case "edge":
            from memory_ops.index.edge import EdgeIndex

            return EdgeIndex(folder)
        case "qdrant":
            # Remq installs beside an older client, since agentscope[full] pins one.
            if tuple(map(int, version("qdrant-client").split(".")[:2])) < (1, 19):
                raise SettingsError("The qdrant backend needs qdrant-client 1.19 or later")
            from memory_ops.index.server import ServerIndex

            return ServerIndex(settings)
        case "chroma":
            from memory_ops.index.chroma import ChromaIndex

            return ChromaIndex(settings)
        case "elasticsearch":
            if find_spec("elasticsearch") is None:
                raise SettingsError(
                    "The elasticsearch backend needs its client: pip install 'remq[elasticsearch]'"
                )
            from memory_ops.index.elastic import ElasticIndex

            return ElasticIndex(settings)
