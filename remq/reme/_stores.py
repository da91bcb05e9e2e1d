"""ReMe's `vector_store.default`: where the index and the data folder go."""

import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from memory_ops.models.errors import SettingsError
from remq.reme._arguments import Options

_STORE = "vector_store.default."
_PARAMS = _STORE + "params."
_DATA = "remq_data"
_FOLDERS = {"local": "local_vector_store", "chroma": "chroma_vector_store"}
_BACKENDS = ("memory", "local", "chroma", "qdrant", "elasticsearch")


class Store(NamedTuple):
    backend: str | None
    folder: Path | None
    """Where ReMe kept its files, if it kept any."""
    settings: Options

    @property
    def data_dir(self) -> Path:
        """Where ReMe's data would be, so that programs which it kept apart stay apart."""
        return (self.folder or Path()) / _DATA

    def notes(self, data_dir: Path) -> list[str]:
        if self.backend in (None, "memory", "local"):
            return _files_to_import(self.folder or Path(_FOLDERS["local"]), data_dir)
        index = "in that folder, not in Chroma" if self.backend == "chroma" else "on the server"
        return [
            f"{_STORE}backend={self.backend}: Remq keeps its memories in {data_dir} and an index "
            f"{index}. It doesn't read ReMe's collections: `dump` them with ReMe, and `load` that"
        ]


def take_store(options: Options, variables: Mapping[str, str]) -> Store:
    """Removes from `options` those that it honours."""
    backend = options.pop(_STORE + "backend", None)
    if backend is not None and backend not in _BACKENDS:
        raise SettingsError(f"{_STORE}backend must be one of {', '.join(_BACKENDS)}")
    if options.pop(_STORE + "embedding_model", "default") != "default":
        raise SettingsError(
            f"{_STORE}embedding_model must be `default`: Remq has one embedding model, so describe "
            "yours under embedding_model.default"
        )
    if backend == "qdrant":
        return Store(backend, None, _qdrant(options, variables))
    if backend == "elasticsearch":
        return Store(backend, None, _elasticsearch(options, variables))
    folder = options.pop(_PARAMS + "store_dir", _FOLDERS.get(backend))
    return Store(backend, Path(str(folder)).expanduser() if folder else None, {})


def _qdrant(options: Options, variables: Mapping[str, str]) -> Options:
    if str(options.pop(_PARAMS + "distance", "cosine")).lower() != "cosine":
        raise SettingsError(f"{_PARAMS}distance must be cosine, the only one that Remq uses")
    host = options.pop(_PARAMS + "host", variables.get("FLOW_QDRANT_HOST", "localhost"))
    port = options.pop(_PARAMS + "port", variables.get("FLOW_QDRANT_PORT", 6333))
    key = options.pop(_PARAMS + "api_key", None)
    scheme = "https" if key else "http"  # as Qdrant's client chooses
    return {
        "index.backend": "qdrant",
        "index.url": options.pop(_PARAMS + "url", f"{scheme}://{host}:{port}"),
        "index.api_key": key,
    }


def _elasticsearch(options: Options, variables: Mapping[str, str]) -> Options:
    hosts = options.pop(_PARAMS + "hosts", variables.get("FLOW_ES_HOSTS", "http://localhost:9200"))
    hosts = hosts if isinstance(hosts, list) else str(hosts).split(",")
    if len(hosts) != 1:
        raise SettingsError(f"{_PARAMS}hosts must name one server, or a load balancer")
    url = str(hosts[0])
    if login := options.pop(_PARAMS + "basic_auth", None):
        parts = login if isinstance(login, list | tuple) else str(login).split(":", 1)
        if len(parts) != 2:
            raise SettingsError(f"{_PARAMS}basic_auth must be a user and a password")
        url = url.replace("://", f"://{':'.join(quote(str(p), safe='') for p in parts)}@", 1)
    return {"index.backend": "elasticsearch", "index.url": url}


def _files_to_import(folder: Path, data_dir: Path) -> list[str]:
    if not (files := sorted(folder.glob("*.jsonl"))):
        return []
    command = ["remq", "import", str(files[0]), "-w", files[0].stem, "--data-dir", str(data_dir)]
    return [
        f"{folder} holds ReMe's memories ({len(files)} .jsonl), which Remq doesn't read in place. "
        f"While this runs, import each file, then move it away: {shlex.join(command)}"
    ]
