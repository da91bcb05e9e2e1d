import socket
import threading
from contextlib import ExitStack

import pytest
import uvicorn

from remq._runtime.service import server_config


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(params=["streamable", "sse"])
def transport(request):
    return request.param


@pytest.fixture
def listen(make_rig):
    """Puts a rig's app on a port, on an event loop of its own, and returns the URL."""
    with ExitStack() as stack:

        def start(rig):
            listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            server = uvicorn.Server(server_config(rig.http.app))
            thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            return f"http://127.0.0.1:{listener.getsockname()[1]}"

        yield start


@pytest.fixture
def gateway(make_rig, listen):
    """Builds a rig that has a `url`, and a thread that runs its parts."""
    done, workers = threading.Event(), []

    def work(rig):
        while not done.wait(0.02):
            rig.step()

    def start(**settings):
        rig = make_rig(**settings)
        rig.url = listen(rig)
        workers.append(threading.Thread(target=work, args=(rig,), daemon=True))
        workers[-1].start()
        return rig

    yield start
    done.set()
    for worker in workers:
        worker.join()
