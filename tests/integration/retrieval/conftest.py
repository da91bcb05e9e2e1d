import pytest

from tests.integration.retrieval.library import LESSONS, Library


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """Shared for speed: a test that writes takes a workspace of its own."""
    with Library(tmp_path_factory.mktemp("library")) as opened:
        opened.add(LESSONS)
        yield opened


@pytest.fixture
def workspace(request):
    return f"{abs(hash(request.node.nodeid))}"
