"""What the backends that talk to a server have in common."""

import math
import ssl
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

import httpx

from memory_ops.index import layout
from memory_ops.index.base import Index, IndexMissing, Point
from memory_ops.models.errors import (
    Outage,
    PermanentError,
    RemqError,
    RetryableError,
    SettingsError,
)
from memory_ops.models.vectors import MemoryKey
from memory_ops.settings.index import IndexSettings

READ_SECONDS = 10
WRITE_SECONDS = 60
UNAVAILABLE = "index_unavailable"
_IDS_A_REQUEST = 1_000

# As JSON that is about 2 MB. Qdrant refuses a request past 32 MB, and proxies often sooner.
_NUMBERS_A_REQUEST = 100_000
_POINTS_A_REQUEST = 1_000


def server_url(settings: IndexSettings, usual_port: int) -> httpx.URL:
    with suppress(httpx.InvalidURL):
        url = httpx.URL(settings.url or "")
        if url.scheme in ("http", "https") and url.host:
            return url
    raise SettingsError(
        f"index.backend is {settings.backend}: set index.url to the server's address, "
        f"such as http://{settings.backend}:{usual_port}."
    )


def tls_context(settings: IndexSettings) -> ssl.SSLContext:
    """It trusts `index.ca_file` alone, or else what SSL_CERT_FILE or certifi holds."""
    if settings.ca_file is None:
        return httpx.create_ssl_context()
    try:
        context = ssl.create_default_context(cafile=settings.ca_file.expanduser())
    except OSError as error:
        reason = (
            "it holds no PEM certificate" if isinstance(error, ssl.SSLError) else error.strerror
        )
        raise SettingsError(
            f"index.ca_file, {settings.ca_file}, cannot be used: {reason}.", field="index.ca_file"
        ) from None
    # From Python 3.13 this refuses a CA without the key usage extension, as home-made ones are.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context


class RemoteIndex(Index):
    """A store that is written in requests of a bounded size."""

    def __init__(self) -> None:
        self._up_to_date: set[str] = set()

    def build(self, generation: str, dimensions: int, points: Iterable[Point]) -> None:
        self.drop(generation)
        try:
            self.create(generation, dimensions)
            for batch in _request_sized(points):
                self._upsert(generation, batch)
        except BaseException:
            with suppress(RemqError):
                self.drop(generation)
            raise

    def upsert(self, generation: str, points: Sequence[Point]) -> None:
        if not points:
            self.count(generation)  # a missing generation must still be noticed
        elif generation not in self._up_to_date:
            self._add_filter_fields(generation)
            self._up_to_date.add(generation)
        for batch in _request_sized(points):
            self._upsert(generation, batch)

    def delete(self, generation: str, keys: Sequence[MemoryKey]) -> None:
        if not keys:
            self.count(generation)
        ids = list(layout.by_point_id(keys))
        for start in range(0, len(ids), _IDS_A_REQUEST):
            self._delete(generation, ids[start : start + _IDS_A_REQUEST])

    def _add_filter_fields(self, generation: str) -> None:
        """Declare them, if the store needs that. An earlier release made its own with fewer."""

    @abstractmethod
    def _upsert(self, generation: str, points: Sequence[Point]) -> None: ...

    @abstractmethod
    def _delete(self, generation: str, ids: list[str]) -> None: ...


def _request_sized(points: Iterable[Point]) -> Iterator[list[Point]]:
    batch: list[Point] = []
    numbers = 0
    for point in points:
        batch.append(point)
        # The id and the payload take about as much room as ten numbers.
        numbers += 10 + 2 * len(point.sparse.indices)
        numbers += 0 if point.dense is None else point.dense.size
        if numbers >= _NUMBERS_A_REQUEST or len(batch) >= _POINTS_A_REQUEST:
            yield batch
            batch, numbers = [], 0
    if batch:
        yield batch


def rarity(holders: int, among: int) -> float:
    """BM25's inverse document frequency, as Qdrant computes it."""
    return math.log(1 + (among - holders + 0.5) / (holders + 0.5))


def missing(store: str, name: str) -> IndexMissing:
    return IndexMissing(f"{store} doesn't hold {name}. `remq reindex` rebuilds it.")


def no_answer(store: str, cause: object) -> RemqError:
    if "CERTIFICATE_VERIFY_FAILED" in str(cause):
        return PermanentError(
            f"{store}'s certificate is refused. Check the host name in index.url and, if the "
            "server has a CA of its own, name that in index.ca_file.",
            code="index_certificate_refused",
        )
    return Outage(
        f"{store} gave no usable answer ({type(cause).__name__}). Check the server and index.url.",
        code=UNAVAILABLE,
    )


def refusal(store: str, status: int, said: str) -> RemqError:
    """Requests hold no text, so neither does an answer that quotes one."""
    if status in (401, 403):
        return PermanentError(
            f"{store} refused access ({status}). Check index.api_key.", code="index_access_refused"
        )
    # The store's own 404 is sorted out before this. A proxy's must not set off a rebuild.
    if status in (404, 408, 429, 502, 503, 504, 507):
        return Outage(
            f"{store} is unavailable ({status}). Check the server and index.url.", code=UNAVAILABLE
        )
    if status >= 500:
        return RetryableError(f"{store} failed ({status}): {said[:300]}", code="index_failed")
    return PermanentError(
        f"{store} rejected a request ({status}): {said[:300]} "
        "If the embedding model has changed, run `remq reindex`.",
        code="index_rejected",
    )
