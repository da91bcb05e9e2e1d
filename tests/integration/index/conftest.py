import pytest

from tests.support.servers import ChromaServer


@pytest.fixture(scope="session")
def chroma():
    with ChromaServer() as server:
        yield server
