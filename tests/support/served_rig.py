"""A rig's gateway on a port, for clients in other processes. It is down until `start`."""

import socket
import threading

import uvicorn

import remq
from remq._runtime.service import server_config
from remq._runtime.wiring import create_app


class ServedRig:
    def __init__(self, rig):
        self.rig, self.requests = rig, []
        self._app = create_app(rig.engine)
        self._socket = socket.socket()
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._socket.bind(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._socket.getsockname()[1]}"
        self._server = uvicorn.Server(server_config(self._answer))
        self._thread = threading.Thread(target=self._server.run, args=([self._socket],))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.should_exit = True
        if self._thread.is_alive():
            self._thread.join()
        self._socket.close()

    def start(self):
        self._socket.listen(128)
        self._thread.start()

    def calls(self, tool="get_order"):
        try:
            return self.rig.client.get_tool("w", tool).calls
        except remq.NotFound:
            return 0

    async def _answer(self, scope, receive, send):
        self.requests.append(scope["path"].rpartition("/")[2])
        await self._app(scope, receive, send)
