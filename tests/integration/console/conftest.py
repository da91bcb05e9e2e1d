import socket
import threading

import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright

from remq._runtime.service import server_config
from tests.integration.console.visit import Visit
from tests.support.browser import NO_BROWSER, chromium

TIMEOUT_MS = 30_000  # it only ends a test that would hang


class Site:
    """One port, behind which each test puts its own `Rig`."""

    def __init__(self, port):
        self.url, self.rig = f"http://127.0.0.1:{port}", None

    async def __call__(self, scope, receive, send):
        await self.rig.http.app(scope, receive, send)


@pytest.fixture(scope="module")
def site():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        site = Site(listener.getsockname()[1])
        server = uvicorn.Server(server_config(site))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield site
        server.should_exit = True
        thread.join()


# Not for the session: while Playwright runs, no other test in this thread can start an event loop.
@pytest.fixture(scope="module")
def tab():
    """One for all tests, since a new one costs more than most of them do."""
    program = chromium()
    if program is None:
        pytest.skip(NO_BROWSER)
    expect.set_options(timeout=TIMEOUT_MS)
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=["--disable-gpu"]) as browser,
    ):
        tab = browser.new_page(timezone_id="UTC")
        tab.set_default_timeout(TIMEOUT_MS)
        tab.clock.install()
        yield tab


@pytest.fixture
def visit(tab, site, make_rig):
    """`visit.serve(**settings)` gives it a Remq to look at."""

    def serve(**settings):
        site.rig = make_rig(**settings)
        return site.rig

    with Visit(tab, site.url, serve) as visit:
        yield visit
    assert visit.faults == []
