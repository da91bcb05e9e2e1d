"""Sorting a Qdrant server's failures into Remq's families."""

from collections.abc import Iterator
from contextlib import contextmanager

from qdrant_client.common.client_exceptions import QdrantException, ResourceExhaustedResponse
from qdrant_client.http.exceptions import ResponseHandlingException, UnexpectedResponse

from memory_ops.index import remote
from memory_ops.models.errors import Outage, RemqError, RetryableError


class AlreadyExists(RetryableError):
    """Another process created the collection first."""

    code = "index_exists"


@contextmanager
def sorted_errors(collection: str) -> Iterator[None]:
    try:
        yield
    except UnexpectedResponse as error:
        raise _refusal(collection, error) from error
    except ResourceExhaustedResponse as error:
        raise Outage(
            "Qdrant is limiting requests.", code=remote.UNAVAILABLE, retry_after=error.retry_after_s
        ) from error
    except (ResponseHandlingException, QdrantException) as error:
        raise remote.no_answer("Qdrant", getattr(error, "source", error)) from error


def _refusal(collection: str, error: UnexpectedResponse) -> RemqError:
    status = error.status_code or 0
    said = error.content[:300].decode(errors="replace")
    if status == 404 and "collection" in said.lower():
        return remote.missing("Qdrant", collection)
    if status in (400, 409) and "already exists" in said:
        return AlreadyExists(f"The collection {collection} exists.")
    return remote.refusal("Qdrant", status, said)
