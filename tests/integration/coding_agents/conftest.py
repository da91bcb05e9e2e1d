import json

import pytest
from starlette.responses import Response

from remq import NotFound
from tests.support.coding_agents import command, home, project  # noqa: F401
from tests.support.rig import eventually
from tests.support.served_rig import ServedRig


class Team(ServedRig):
    """A team's gateway, whose workspace is `w`."""

    is_down = False

    def runs(self, workspace="w"):
        """The present form of each run, as JSON by its id."""
        client = self.rig.client
        try:
            sources = client.list_sources(workspace, limit=1_000).items
        except NotFound:
            return {}
        return {
            source.run_id: json.dumps(client.get_source(workspace, source.id).content)
            for source in sources
            if source.kind == "trajectory" and not source.replaced_by
        }

    def stored(self, text, workspace="w"):
        """All that is stored, once `text` is part of it."""
        eventually(lambda: text in "".join(self.runs(workspace).values()), pause=0.1)
        return "".join(self.runs(workspace).values())

    def work(self):
        while self.rig.step():
            pass

    async def _answer(self, scope, receive, send):
        if self.is_down:
            self.requests.append(scope["path"].rpartition("/")[2])
        await (Response(status_code=503) if self.is_down else super()._answer)(scope, receive, send)


@pytest.fixture
def team(make_rig, tmp_path, home):  # noqa: F811
    with Team(make_rig(data_dir=tmp_path / "team")) as team:
        team.start()
        team.rig.client.edit_workspace("w", single_user=False)
        team.rig.client.retrieve("w", "loads the embedder", preview=True)
        yield team


@pytest.fixture
def connect(command, team):  # noqa: F811
    return lambda agent, *more, **how: command(
        "connect", agent, "--url", team.url, "-w", "w", *more, **how
    )
