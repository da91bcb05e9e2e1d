"""What a run is known by, and the draws that follow from that.

A retrieval's id carries its run's name and key, and a draw is a hash. So every gateway knows a
run's arm and whose score it has been sent, without asking another or waiting for a record.
"""

import secrets
from typing import NamedTuple, Self

from memory_ops.models.errors import NotFound
from memory_ops.models.ids import digest, new_id
from memory_ops.text.redaction import redact_name

_KEY_CHARS = 32
_NONCE_CHARS = 8
_SEAL_CHARS = 8


class RunRef(NamedTuple):
    """A run, as one request names it."""

    name: str
    """A hash of its `run_id`."""
    key: str
    """A hash of that and its user, or with no user the name again."""

    @classmethod
    def of(cls, name: str, user: str | None) -> Self:
        """`user` is as stored: redacted."""
        return cls(name, digest([name, user]) if user else name)

    @property
    def has_user(self) -> bool:
        return self.key != self.name


def run_name(run_id: str | None) -> str:
    """With no `run_id`, a new run's."""
    return digest(["run", redact_name(run_id)]) if run_id else new_id()


def user_key(user: str) -> str:
    return digest(["user", user])


def new_retrieval_id(workspace: str, run: RunRef) -> str:
    named = run.name + run.key if run.has_user else run.name
    return _sealed(workspace, named + secrets.token_hex(_NONCE_CHARS // 2))


def run_of(workspace: str, retrieval_id: str) -> RunRef:
    if _sealed(workspace, retrieval_id[:-_SEAL_CHARS]) != retrieval_id:
        raise NotFound("no retrieval in this workspace had that id", field="retrieval_id")
    named = retrieval_id[: -_NONCE_CHARS - _SEAL_CHARS]
    return RunRef(named[:_KEY_CHARS], named[-_KEY_CHARS:])


def drawn(share: float, seed: str, *occasion: str | int) -> bool:
    """True for `share` of all runs, and independent from one occasion to another."""
    return int(digest([seed, *occasion])[:12], 16) < share * 16**12


def _sealed(workspace: str, body: str) -> str:
    # It catches a mistyped id or the wrong workspace. It is no secret.
    return body + digest([workspace, body])[:_SEAL_CHARS]
