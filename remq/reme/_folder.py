"""Getting the data folder ready for a caller who knows nothing of it."""

import warnings
from contextlib import closing

import httpx

from memory_ops.embedding.make import make_embedder
from memory_ops.ledger import index_state
from memory_ops.ledger.database import open_ledger
from memory_ops.memories.generations import dimensions_of
from memory_ops.models.errors import SettingsError
from memory_ops.models.service import Readiness
from memory_ops.settings import Settings
from remq._client.in_process import HostedClient
from remq._runtime.folder import Folder
from remq._runtime.forks import may_run_an_engine
from remq.reme._options import Launch


def prepare(launch: Launch) -> None:
    """Give the warnings, and see that the index fits the embedding model before any call fails."""
    settings = launch.settings
    for note in launch.notes:
        warnings.warn(note, stacklevel=2)
    is_new = not settings.data_dir.exists()
    folder = Folder(settings.data_dir)
    if is_new and launch.folder_is_default:
        (settings.data_dir / ".gitignore").write_text("*\n")  # it may be inside a repository
        warnings.warn(
            f"memories will be kept in {settings.data_dir}, across restarts; data_dir moves that",
            stacklevel=2,
        )
    if not settings.index.previous.is_set and may_run_an_engine():
        _fit_index(launch, folder)


def _fit_index(launch: Launch, folder: Folder) -> None:
    settings = launch.settings
    embedder = make_embedder(settings.embedding)
    wanted = f"{embedder.model} in {settings.index.backend}"
    in_use = _owners_model(folder)
    built = _built_with(settings)
    if built in (None, wanted) and in_use in (None, settings.embedding.model):
        return
    clash = f"{settings.data_dir} is indexed by {built or in_use}, and this start names {wanted}"
    if in_use:
        raise SettingsError(f"{clash}. It is open elsewhere: close it, or set another data_dir")
    # A store that somebody named may serve other programs, which need their own model.
    if not launch.folder_is_default or settings.database_url:
        raise SettingsError(
            f"{clash}. Name that model, set another data_dir, or move the index with "
            "`remq reindex` (docs/stores.md)"
        )
    dimensions_of(embedder)  # a wrong address or key fails here, not in a job that waits
    warnings.warn(f"{clash}: indexing its memories again", stacklevel=2)
    with HostedClient(settings) as client:
        client.reindex(wait=True)


def _built_with(settings: Settings) -> str | None:
    with closing(open_ledger(settings)) as ledger, ledger.read() as db:
        live = index_state.live(db)
    return f"{live.model} in {live.backend}" if live else None


def _owners_model(folder: Folder) -> str | None:
    with httpx.Client(transport=httpx.HTTPTransport(uds=str(folder.socket), verify=False)) as http:
        try:
            answer = http.get("http://remq/ready").raise_for_status()
        except httpx.HTTPError:
            return None
    return Readiness.model_validate_json(answer.content).embedding_model
