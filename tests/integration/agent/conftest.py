import httpx
import pytest

import remq
from tests.support.served_rig import ServedRig


class Line:
    """The way to a rig's gateway. Set `trouble` to a function of the request to get in between."""

    def __init__(self, rig):
        self.rig, self.trouble, self.paths = rig, None, []
        self.client = remq.Client("http://remq.invalid")
        transport = httpx.MockTransport(self._answer)
        self.client._http = httpx.Client(base_url="http://127.0.0.1", transport=transport)

    def settle(self):
        """Close the client, which sends what it holds, and let the workers finish."""
        self.client.close()
        while self.rig.step():
            pass

    def _answer(self, request):
        self.paths.append(request.url.path.rpartition("/")[2])
        return (self.trouble or self.rig._answer)(request)


@pytest.fixture
def line(make_rig):
    line = Line(make_rig())
    line.client._sender.wait_seconds = 60  # so that a busy machine fails no test
    yield line
    line.client.close()


@pytest.fixture
def served(make_rig):
    with ServedRig(make_rig()) as served:
        yield served
