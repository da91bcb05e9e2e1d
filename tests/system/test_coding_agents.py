"""A coding agent on a data folder, with no server started by hand."""

from contextlib import closing

import pytest

from remq import CallerError, Remq
from remq._connect.projects import own_workspace
from remq._runtime.folder import Folder
from tests.support.coding_agents import command, home, project  # noqa: F401
from tests.support.replayed_agents import SESSIONS, ClaudeCode, make_repository
from tests.support.rig import eventually

CHECK, FIX = "sh check.sh", "sh db.sh migrate --all"
ERROR = "OperationalError: no such table: orders"


def test_one_agents_fix_reaches_all_in_its_project_and_no_other(
    command,  # noqa: F811
    home,  # noqa: F811
    project,  # noqa: F811
    monkeypatch,
):
    (home / "remq.yaml").write_text("limits: {top_k: 7}\nadmin_key: a-long-made-up-admin-key-0123")
    for kind in SESSIONS:
        command("connect", kind.name, "--all", "--config", home / "remq.yaml")
    with monkeypatch.context() as of_the_agent:
        of_the_agent.setenv("REMQ_DATABASE_URL", "that of the user's own program")
        first = ClaudeCode(project / "src")
        first.start()
        first.prompt("See whether the shop starts")
        assert first.run(CHECK, ERROR, 1) == ""
        first.run(FIX)
        first.run(CHECK, "ok")
        first.finish()
    eventually(Folder(home / ".remq").owner_listens)

    with closing(Remq()) as memory:
        eventually(lambda: FIX in ClaudeCode(project).run(CHECK, ERROR, 1), pause=0.5)
        assert memory.get_workspace(own_workspace(project)).single_user
        with pytest.raises(CallerError, match="the most is 7"):
            memory.retrieve("w", "anything", top_k=8)
    for kind in SESSIONS:
        assert FIX in kind(project).run(CHECK, ERROR, 1)
    assert ClaudeCode(make_repository(home / "work/my shop")).run(CHECK, ERROR, 1) == ""

    first.send("PreToolUse", b"not JSON")
    assert "JSONDecodeError" in (home / ".remq/agents/server.log").read_text()

    taught = ClaudeCode(project)
    taught.prompt("Add the package left-pad")
    taught.run("npm install left-pad", "added 1 package")
    taught.finish()
    taught.prompt("No, we use pnpm here.")
    taught.run("pnpm add left-pad", "Done in 1s")
    taught.finish()
    eventually(lambda: "pnpm" in ClaudeCode(project).prompt("Add a flag to the CLI"), pause=0.5)
