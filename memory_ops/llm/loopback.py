"""One HTTP exchange with a server on this machine, in the caller's own thread.

A local embedder answers in a few milliseconds, and `Transport` would add as many again.
"""

import json
import socket
import threading
from contextlib import suppress
from http.client import HTTPConnection, HTTPException
from time import monotonic
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode, urlsplit
from urllib.request import getproxies

from memory_ops.llm.completion import Document
from memory_ops.llm.failures import CLOSED, Cause, Failure
from memory_ops.llm.responses import read_response
from memory_ops.settings import LOOPBACK_HOSTS

_CONNECT_SECONDS = 5.0


def is_plain_loopback(base_url: str) -> bool:
    """Whether it is reached with no TLS, no proxy and no password in the address."""
    url = urlsplit(base_url)
    is_plain = url.scheme == "http" and url.hostname in LOOPBACK_HOSTS and "@" not in url.netloc
    return is_plain and getproxies().keys().isdisjoint(("http", "all"))


class _Socket(socket.socket):
    """A timeout alone restarts with every byte, so a server that trickles would hold the thread."""

    deadline = 0.0

    def recv_into(self, *arguments: Any, **options: Any) -> int:
        if (seconds := self.deadline - monotonic()) <= 0:
            raise TimeoutError
        self.settimeout(seconds)
        return super().recv_into(*arguments, **options)

    def is_reusable(self) -> bool:
        """An idle connection has something to read only once the server has hung up."""
        self.setblocking(False)
        try:
            self.recv(1, socket.MSG_PEEK)
        except OSError as error:
            return isinstance(error, BlockingIOError)
        return False


class LoopbackTransport:
    def __init__(self, base_url: str, api_key: str | None) -> None:
        url = urlsplit(base_url)
        self._address = (url.hostname or "", url.port or 80)
        self._folder = quote(url.path.rstrip("/"), safe="/%:@!$&'()*+,;=")
        self._query = url.query and f"?{urlencode(parse_qsl(url.query))}"
        self._headers = {"Accept": "application/json", "Content-Type": "application/json"}
        self._headers |= {"Authorization": f"Bearer {api_key}"} if api_key else {}
        self._lock = threading.Lock()
        self._closed = False
        self._idle: list[_Socket] = []
        self._busy: set[_Socket] = set()

    def post(self, path: str, body: Document, seconds: float) -> list[Document] | Failure:
        deadline = monotonic() + seconds
        try:
            taken = self._take(min(_CONNECT_SECONDS, seconds / 2))
        except OSError as error:
            return Failure(Cause.UNREACHABLE, text=str(error) or type(error).__name__)
        if taken is None:
            return CLOSED
        connection, may_keep = HTTPConnection(*self._address), False
        connection.sock, taken.deadline = taken, deadline
        try:
            taken.settimeout(seconds)
            target = f"{self._folder}/{path}{self._query}"
            connection.request("POST", target, json.dumps(body).encode(), self._headers)
            with connection.getresponse() as response:
                content, may_keep = response.read(), not response.will_close
        except TimeoutError:
            return Failure(Cause.TIMEOUT, model_ran=True)
        except (OSError, HTTPException):
            if self._closed:
                return Failure(CLOSED.cause, text=CLOSED.text, model_ran=True)
            return Failure(Cause.CONNECTION_LOST, model_ran=True)
        finally:
            self._give_back(taken, may_keep)
        headers = {name.lower(): value for name, value in response.getheaders()}
        text = content.decode(json.detect_encoding(content), "replace")
        return read_response(response.status, headers, text)

    def close(self) -> None:
        """Requests in flight end at once, as an outage."""
        with self._lock:
            self._closed = True
            while self._idle:
                self._idle.pop().close()
            for each in self._busy:
                with suppress(OSError):
                    each.shutdown(socket.SHUT_RDWR)

    def _take(self, seconds: float) -> _Socket | None:
        """None once it is closed."""
        with self._lock:
            if self._closed:
                return None
            while self._idle:
                if (kept := self._idle.pop()).is_reusable():
                    self._busy.add(kept)
                    return kept
                kept.close()
        made = _Socket(fileno=socket.create_connection(self._address, seconds).detach())
        made.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with self._lock:
            if not self._closed:
                self._busy.add(made)
                return made
        made.close()
        return None

    def _give_back(self, taken: _Socket, may_keep: bool) -> None:
        with self._lock:
            self._busy.discard(taken)
            if may_keep and not self._closed:
                self._idle.append(taken)
            else:
                taken.close()
