"""Connecting to PostgreSQL as it is really run: with TLS, behind a pooler, and with standbys."""

import math
import os
import re
import ssl
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sqlalchemy import URL, Engine, event, exc, make_url
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.pool import ConnectionPoolEntry

if TYPE_CHECKING:
    import psycopg

READ_ONLY = "25006"
_RESTED_SECONDS = 0.05
_TLS_OPTIONS = ("sslmode", "sslrootcert")
_LIBPQ_CA = Path("~/.postgresql/root.crt")
_SEVERAL_HOSTS = re.compile(r"postgres(?:ql)?://(?:[^/]*@)?[^/@?]*,[^/@?]*(?:[/?][^@]*)?")
# A host that vanishes closes no connection, and the kernel would wait on it for 15 minutes.
_PATIENCE = {
    "connect_timeout": "5",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "keepalives_count": "3",
    "tcp_user_timeout": "25000",
}


def parse_url(text: str) -> URL:
    """SQLAlchemy's URLs, and libpq's way to name several hosts."""
    if not _SEVERAL_HOSTS.fullmatch(text):
        return make_url(text)
    from psycopg import ProgrammingError
    from psycopg.conninfo import conninfo_to_dict

    try:
        options = {name: str(value) for name, value in conninfo_to_dict(text).items()}
    except ProgrammingError:
        raise exc.ArgumentError("libpq cannot read the URL") from None
    user, password, name = (options.pop(key, None) for key in ("user", "password", "dbname"))
    return URL.create("postgresql", user, password, database=name, query=options)


def completed(url: URL) -> URL:
    """With Remq's defaults, for the options that the URL leaves out."""
    defaults = dict(_PATIENCE)
    if "," in ",".join(url.normalized_query.get("host", ())):
        # libpq would settle for the first host that answers, which may be a standby.
        defaults["target_session_attrs"] = "read-write"
    return _verifying(url.set(drivername="postgresql+psycopg", query={**defaults, **url.query}))


def configure(pool: Engine) -> None:
    event.listen(pool, "connect", _prepare_only_if_direct, insert=True)
    event.listen(pool, "handle_error", _leave_a_read_only_server)
    event.listen(pool, "checkin", lambda _, record: record.info.update(used_at=time.monotonic()))
    event.listen(pool, "checkout", _ping_if_it_has_rested)


def sqlstate(error: BaseException | None) -> str | None:
    return getattr(error, "sqlstate", None)


def _verifying(url: URL) -> URL:
    """With no CA to go by, libpq takes `sslmode=require` to mean TLS with any certificate."""
    mode, ca = (url.query.get(k) or os.environ.get(f"PG{k.upper()}") for k in _TLS_OPTIONS)
    if mode not in ("require", "verify-full") or ca or _LIBPQ_CA.expanduser().exists():
        return url
    trusted = ssl.get_default_verify_paths().cafile or "system"
    return url.update_query_dict({"sslmode": "verify-full", "sslrootcert": trusted})


def _prepare_only_if_direct(connection: "psycopg.Connection[Any]", _record: object) -> None:
    """A prepared statement lives in one server process, and a pooler may lend another each time.

    A pooler gives itself away by greeting its client with a process id that it made up.
    """
    serving = connection.execute("SELECT pg_backend_pid()", prepare=False).fetchone()
    if serving != (connection.info.backend_pid,):
        connection.prepare_threshold = None
    connection.commit()


def _ping_if_it_has_rested(
    connection: "psycopg.Connection[Any]", record: ConnectionPoolEntry, _proxy: object
) -> None:
    """SQLAlchemy's own ping would double the round trips of a part, which takes many in a row."""
    from psycopg import Error

    if time.monotonic() - record.info.get("used_at", math.inf) > _RESTED_SECONDS:
        try:
            connection.execute("", prepare=False)
        except Error as error:
            raise exc.InvalidatePoolError from error


def _leave_a_read_only_server(context: ExceptionContext) -> None:
    """Drop every pooled connection: a new one may lead to the server that has taken over."""
    if sqlstate(context.original_exception) == READ_ONLY:
        context.is_disconnect = True
