"""The same operations with no server to start."""

import atexit
from pathlib import Path
from typing import TYPE_CHECKING, Any

import httpx

from memory_ops.models.errors import SettingsError
from memory_ops.settings import Settings
from remq._agent.sender import BackgroundSender
from remq._agent.spool import Destination, Spool
from remq._client.clients import Client
from remq._client.drivers import TIMEOUT_SECONDS
from remq._config import load_settings
from remq._distribution import require_server
from remq._per_process import per_process

if TYPE_CHECKING:
    from remq._runtime.host import Host

_WAIT_SECONDS = 30.0  # the first retrieval loads the embedding model


class HostedClient(Client):
    def __init__(self, settings: Settings) -> None:
        require_server()
        from remq._runtime.host import Host

        self._host = Host(settings)
        ledger = settings.database_url.get_secret_value() if settings.database_url else "embedded"
        self._destination = Destination(settings.data_dir, ledger, key="")
        atexit.register(self.close)
        self._sender.resume()

    def close(self) -> None:
        atexit.unregister(self.close)
        super().close()
        self._host.close()

    @per_process
    def _http(self) -> httpx.Client:
        return httpx.Client(
            base_url="http://remq", transport=_ToHost(self._host), timeout=TIMEOUT_SECONDS
        )

    def _new_sender(self) -> BackgroundSender:
        return BackgroundSender(lambda: self._http, Spool(self._destination), _WAIT_SECONDS)


class Remq(HostedClient):
    """Runs Remq inside this process, on a data folder, and opens no port.

    Keyword arguments are settings: `Remq(data_dir="memory", llm={"model": "..."})`. If another
    process has the folder open, calls go to that one, and this one takes over when it exits.
    Jobs that are unfinished at `close` go on when the folder is next opened.
    """

    def __init__(self, *, config: str | Path | None = None, **settings: Any) -> None:
        if settings.get("url"):
            raise SettingsError("Remq() runs in this process: use Client(url) for a gateway")
        super().__init__(load_settings(config, **settings))


class _ToHost(httpx.HTTPTransport):
    def __init__(self, host: "Host") -> None:
        super().__init__(uds=str(host.socket), verify=False)  # no TLS, so load no certificates
        self._host = host

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        try:
            return super().handle_request(request)
        except httpx.ConnectError:
            self._host.attach()
            return super().handle_request(request)
