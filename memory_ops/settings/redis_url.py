"""The one reading of a Redis URL. Celery, redis-py and Flower would each read it their own way."""

import ssl
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from memory_ops.models.errors import SettingsError

if TYPE_CHECKING:
    from redis import Redis

_SOCKET_SCHEMES = ("redis+socket", "redis+unix", "unix")
_FILES = ("ssl_ca_certs", "ssl_certfile", "ssl_keyfile")
_OPTIONS = ("db", "virtual_host", "ssl_cert_reqs", "ssl_check_hostname", *_FILES)
_VERIFY = {"required": ssl.CERT_REQUIRED, "optional": ssl.CERT_REQUIRED, "none": ssl.CERT_NONE}
_YES_OR_NO = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True)
class RedisAddress:
    host: str
    port: int
    socket: str | None
    db: int
    username: str | None
    password: str | None = field(repr=False)
    tls: dict[str, Any]
    """redis-py's `ssl_*` arguments. Empty without TLS."""

    def client(self, timeout: float) -> "Redis":
        from redis import Redis
        from redis.backoff import NoBackoff
        from redis.retry import Retry

        return Redis(
            self.host,
            self.port,
            self.db,
            username=self.username,
            password=self.password,
            unix_socket_path=self.socket,
            socket_timeout=timeout,
            socket_connect_timeout=timeout,
            retry=Retry(NoBackoff(), 1),  # for a pooled connection that a restart has closed
            ssl=bool(self.tls),
            **self.tls,
        )

    @property
    def celery_url(self) -> str:
        """To go with `tls` as `broker_use_ssl`, which is the only form that Flower reads."""
        user, password = (quote(text or "", safe="") for text in (self.username, self.password))
        login = f"{user}:{password}@" if user or password else ""
        if self.socket:
            return f"redis+socket://{login}{quote(self.socket)}?virtual_host={self.db}"
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{'rediss' if self.tls else 'redis'}://{login}{host}:{self.port}/{self.db}"


def read_redis_url(url: str) -> RedisAddress:
    """No error quotes the URL, which may hold a password."""
    try:
        parts = urlsplit(url)
        on_socket = parts.scheme in _SOCKET_SCHEMES
        if not on_socket and parts.scheme not in ("redis", "rediss"):
            raise _wrong("must be redis://, rediss://, redis+socket://, unix:// or memory://")
        options = dict(parse_qsl(parts.query))
        in_path = "" if on_socket else parts.path.strip("/")
        db = int(options.get("db") or options.get("virtual_host", "").strip("/") or in_path or 0)
        port = parts.port or 6379
        if parts.fragment or db < 0 or (on_socket and (parts.hostname or not parts.path)):
            raise ValueError
    except ValueError:
        raise _wrong(
            "is malformed: write redis://:PASSWORD@HOST:PORT/0, with the password "
            "percent-encoded, or unix:///PATH?db=0"
        ) from None
    if options.keys() - _OPTIONS:
        raise _wrong(f"has an unknown option: it takes {', '.join(_OPTIONS)}")
    if parts.scheme != "rediss" and any(name.startswith("ssl_") for name in options):
        raise _wrong("has an ssl_ option, so it must start with rediss://")
    return RedisAddress(
        host=parts.hostname or "localhost",
        port=port,
        socket=unquote(parts.path) if on_socket else None,
        db=db,
        username=unquote(parts.username or "") or None,
        password=unquote(parts.password or "") or None,
        tls=_tls(options) if parts.scheme == "rediss" else {},
    )


def _tls(options: dict[str, str]) -> dict[str, Any]:
    verify = _VERIFY.get(options.get("ssl_cert_reqs", "required").lower().removeprefix("cert_"))
    check_hostname = _YES_OR_NO.get(options.get("ssl_check_hostname", "true").lower())
    if verify is None or check_hostname is None:
        raise _wrong("takes ssl_cert_reqs=required or none, and ssl_check_hostname=true or false")
    files = {name: options[name] for name in _FILES if name in options}
    for name, path in files.items():
        if not Path(path).is_file():
            raise _wrong(f"has {name}={path}, and there is no such file")
    check_hostname = check_hostname and verify != ssl.CERT_NONE
    return {"ssl_cert_reqs": verify, "ssl_check_hostname": check_hostname, **files}


def _wrong(problem: str) -> SettingsError:
    return SettingsError(f"broker_url {problem}", field="broker_url")
