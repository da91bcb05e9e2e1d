"""Checks of the ledger and the index."""

import os
from contextlib import closing
from pathlib import Path

from memory_ops.embedding.make import make_embedder
from memory_ops.index.base import IndexMissing
from memory_ops.index.make import open_index
from memory_ops.ledger.index_state import Generation
from memory_ops.ledger.migrate import TOO_OLD_REMEDY, known_revisions
from memory_ops.lifecycle.ledger.inspection import LedgerState, latest_schema, sqlite_file
from memory_ops.settings import Settings
from memory_ops.settings.index import Previous
from remq._doctor.findings import Finding
from remq._doctor.secrets import address

_REINDEX = "Run `remq reindex`, which rebuilds the index from the ledger."
_OR_GO_BACK = "Run `remq reindex`, or put {} back. See index.previous for reads meanwhile."


def obstacle(path: Path) -> str | None:
    """Why no file could be written at `path`, if none could."""
    nearest = next(each for each in (path, *path.parents) if os.path.lexists(each))
    if nearest != path and not nearest.is_dir():
        return f"{nearest} is not a folder"
    return None if os.access(nearest, os.W_OK) else f"{nearest} is not writable"


def check_ledger(settings: Settings, state: LedgerState) -> Finding:
    file, latest = sqlite_file(settings), latest_schema()
    url = settings.database_url.get_secret_value() if settings.database_url else ""
    where = f"SQLite at {file}" if file else address(url)
    if file and (reason := obstacle(file)):
        return Finding("fault", reason, "Mend its permissions, or choose another data_dir.")
    if file and url and not file.parent.is_dir():
        return Finding("fault", f"{file.parent} does not exist", "Make it, or mend database_url.")
    if state.schema is None:
        return Finding("ok", f"{where} is new: the first start sets it up")
    if state.schema == latest:
        return Finding("ok", f"{where}, schema {latest}")
    detail = f"{where} has schema {state.schema}, and this Remq uses {latest}"
    if state.schema > latest:
        return Finding("fault", detail, "Upgrade Remq.")
    if state.schema < known_revisions()[0]:
        return Finding("fault", detail, f"Back it up and {TOO_OLD_REMEDY}.")
    return Finding("warning", detail, "Back it up and run `remq migrate`; any start migrates too.")


def check_index(settings: Settings, state: LedgerState | None) -> Finding:
    live, folder = state and state.live, settings.data_dir / "index"
    if live and (mismatch := _mismatch(settings, live)):
        return mismatch
    backend = live.backend if live else settings.index.backend
    # The embedded store is never opened: that writes to it, and only one process may.
    if backend == "edge":
        if not live:
            if state is None:
                return Finding("skipped", "the ledger, which names its files, was not read")
            return Finding("ok", "embedded, and empty so far")
        if not (folder / live.generation).is_dir():
            return Finding("fault", f"{folder / live.generation} is missing", _REINDEX)
        return Finding("ok", f"embedded in {folder}, built with {live.model}")

    store = settings.index
    if backend != store.backend and store.previous_store:
        store = store.previous_store
    elif store.previous.backend == "edge":
        store = store.model_copy(update={"previous": Previous()})
    where = f"{backend} at {address(store.url or '')}"
    with closing(open_index(store, folder)) as index:
        try:
            points = index.count(live.generation if live else "none")
        except IndexMissing:
            if live:
                return Finding("fault", f"{where} has lost Remq's collection", _REINDEX)
            return Finding("ok", f"{where} answers")
    return Finding("ok", f"{where}, {points:,} memories")


def _mismatch(settings: Settings, live: Generation) -> Finding | None:
    index = settings.index
    if live.backend not in (index.backend, index.previous.backend):
        detail = f"the index is in {live.backend}, but index.backend is {index.backend}"
        return Finding("fault", detail, _OR_GO_BACK.format("index.backend"))
    embedders = filter(
        None, [settings.embedding, index.previous.embedding.completed(settings.embedding)]
    )
    models = [make_embedder(each).model for each in embedders]
    if live.model not in models:
        detail = f"the index was built with {live.model}, but the settings name {models[0]}"
        return Finding("fault", detail, _OR_GO_BACK.format("embedding.model"))
    return None
