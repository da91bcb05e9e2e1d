import pytest

from memory_ops.kinds.task.attempt import Attempt
from memory_ops.models.sources import Trajectory


@pytest.fixture
def attempts():
    """Attempts whose source ids are new0, new1, … and old0, old1, …"""

    def build(*new, earlier=()):
        return [
            Attempt(f"{name}{number}", Trajectory(**run), run["score"], earlier=name == "old")
            for name, runs in (("new", new), ("old", earlier))
            for number, run in enumerate(runs)
        ]

    return build
