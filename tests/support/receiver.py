"""A receiver of webhooks on loopback, which checks them with the `standardwebhooks` package."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

from standardwebhooks import Webhook

from tests.support.servers import free_port

LOOPBACK = {"allowed_networks": ["127.0.0.1"]}


class Receiver:
    """`respond` gets each verified request, and returns a status or answers for itself."""

    def __init__(self, tls=None):
        self.port, self.secret, self.requests = free_port(), None, []
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}/hook?token=in-the-url"
        self.respond = lambda request: 204
        self._tls, self._server = tls, None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def listen_to(self, client, workspace="w", name="hook", **options):
        self.secret = client.create_webhook(workspace, name, self.url, **options).secret
        return self

    @property
    def events(self):
        """Those that it took, each once."""
        return list({its.id: its.event for its in self.requests if its.status == 204}.values())

    def start(self):
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                event = Webhook(receiver.secret).verify(body, dict(self.headers))
                request = SimpleNamespace(
                    id=self.headers["webhook-id"], event=event, http=self, status=None, headers={}
                )
                receiver.requests.append(request)
                request.status = receiver.respond(request)
                if request.status:
                    self.send_response(request.status)
                    for header in request.headers.items():
                        self.send_header(*header)
                    self.end_headers()

            def log_message(self, *_):
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 64

        self._server = Server(("127.0.0.1", self.port), Handler)
        if self._tls:
            self._server.socket = self._tls.wrap_socket(self._server.socket, server_side=True)
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def stop(self):
        self._server.shutdown()
        self._server.server_close()
