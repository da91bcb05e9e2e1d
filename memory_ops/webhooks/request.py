"""One POST to a receiver.

It is `http.client` on a socket of our own, which goes to the address that was checked. That knows
no proxy and no redirect, and doesn't log the URL.
"""

import socket
import ssl
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cache
from http.client import HTTPConnection, HTTPException
from typing import NamedTuple

import httpx

from memory_ops.models.errors import CallerError
from memory_ops.settings.webhooks import WebhookSettings
from memory_ops.webhooks.addresses import Target, read_url, resolve

_CONNECT_SECONDS = 5
_UNAVAILABLE = (429, 502, 503, 504)


class Result(NamedTuple):
    error: str | None = None
    """None if it was delivered. It never holds a receiver's own words."""
    refused: bool = False
    """The receiver is up, and may well take other events."""
    gone: bool = False
    retry_after: float = 0


def post(url: str, headers: Mapping[str, str], body: bytes, settings: WebhookSettings) -> Result:
    seconds = settings.timeout_seconds
    try:
        target = read_url(url)
        addresses = resolve(target, settings.allowed_networks)
        with _connect(addresses, target.port, seconds) as plain, _cut_off(plain, seconds):
            return _exchange(plain, target, headers, body)
    except CallerError as error:
        return Result(str(error))
    except TimeoutError:
        return Result(f"no answer within {seconds:g} s (webhooks.timeout_seconds)")
    except ssl.SSLCertVerificationError as error:
        return Result(f"its certificate was refused: {error.verify_message}")
    except OSError as error:
        return Result(f"the connection failed: {error.strerror or 'it closed without an answer'}")
    except HTTPException:
        return Result("its answer was not HTTP")


def _connect(addresses: Sequence[str], port: int, seconds: float) -> socket.socket:
    for address in addresses[:-1]:
        with suppress(OSError):
            return socket.create_connection((address, port), min(seconds, _CONNECT_SECONDS))
    return socket.create_connection((addresses[-1], port), seconds)


@contextmanager
def _cut_off(connected: socket.socket, seconds: float) -> Iterator[None]:
    """A socket's timeout restarts with every byte, so a receiver that trickles would never end."""
    connected.settimeout(None)
    late = threading.Event()
    with connected.dup() as handle:  # TLS takes the original over

        def cut() -> None:
            late.set()
            with suppress(OSError):
                handle.shutdown(socket.SHUT_RDWR)

        timer = threading.Timer(seconds, cut)
        timer.daemon = True
        timer.start()
        try:
            yield
        except (OSError, HTTPException):
            if late.is_set():
                raise TimeoutError from None
            raise
        finally:
            timer.cancel()


def _exchange(
    plain: socket.socket, target: Target, headers: Mapping[str, str], body: bytes
) -> Result:
    with closing(HTTPConnection(target.host, target.port)) as http:
        http.sock = _tls().wrap_socket(plain, server_hostname=target.host) if target.tls else plain
        ours = {"Host": target.authority, "User-Agent": "Remq", "Content-Type": "application/json"}
        http.request("POST", target.path, body, {**ours, "Connection": "close", **headers})
        with http.getresponse() as answer:
            return _result(answer.status, answer.getheader("Retry-After", ""))


def _result(status: int, retry_after: str) -> Result:
    if 200 <= status < 300:
        return Result()
    if status == 410:
        return Result("it answered 410, which switched it off", gone=True)
    note = ", and redirects are not followed" if 300 <= status < 400 else ""
    if status not in _UNAVAILABLE:
        return Result(f"it answered {status}{note}", refused=True)
    wait = float(retry_after) if retry_after.isdecimal() else 0
    return Result(f"it answered {status}", retry_after=wait)


@cache
def _tls() -> ssl.SSLContext:
    return httpx.create_ssl_context()
