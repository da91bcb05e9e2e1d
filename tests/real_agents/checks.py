"""The real coding agents with Remq's hooks. `make agents` installs them and runs this."""

import json
from contextlib import closing

import pytest

from memory_ops.embedding.local import model_cache
from memory_ops.models.ids import new_id
from memory_ops.text.stopped import STOPPED
from remq import Remq
from remq._connect.agents import AGENTS
from remq._connect.projects import own_workspace
from tests.real_agents.programs import Program
from tests.support.coding_agents import command, home, project  # noqa: F401
from tests.support.replayed_agents import SESSIONS, git
from tests.support.rig import eventually

SHELLS = {"claude-code": "Bash", "codex": "exec_command", "gemini": "run_shell_command"}
CHECK, FIX = "sh check.sh", "sh db.sh migrate --all"
NOTE = {"when_to_use": "Publishing a release of the shop", "content": "Tag it first."}


@pytest.fixture(params=SHELLS)
def program(request, command, home, project):  # noqa: F811
    program = Program(request.param, home, project)
    program.environment["FASTEMBED_CACHE_PATH"] = str(model_cache())
    command("connect", program.name)
    if program.name == "codex":
        assert "/hooks" in command("doctor", status=1).out
        program.trust_hooks()
    return program


def wait_until_served(program, project):  # noqa: F811
    """On a busy machine Remq can take longer to load than a hook waits for it."""
    with closing(Remq()) as memory:
        memory.add_memories(own_workspace(project), [NOTE], wait=True)
    [kind] = [kind for kind in SESSIONS if kind.name == program.name]
    probe = {"prompt": NOTE["when_to_use"], "transcript_path": None}
    session = kind(project)
    session.log.unlink()
    eventually(lambda: session.fire(kind.events[0], session_id=new_id(), **probe), pause=1)


def test_an_error_that_was_fixed_once_comes_with_its_fix(program, command, project):  # noqa: F811
    failure = "echo 'OperationalError: no such table: orders'; exit 1"
    (project / "check.sh").write_text(f"test -e shop.db || {{ {failure}; }}\n")
    (project / "db.sh").write_text("touch shop.db\n")

    first = program.run(project, "See whether the shop starts", [CHECK, FIX, CHECK])

    assert "no such table" in first[1] and FIX not in first[1]
    with closing(Remq()) as memory:
        eventually(lambda: memory.list_memories(own_workspace(project), kind="task").items)
    (project / "shop.db").unlink()
    wait_until_served(program, project)

    second = program.run(project, "Hello", [CHECK])

    assert FIX not in second[0] and FIX in second[1]
    report = json.loads(command("doctor", "--json").out)
    assert {check["name"]: check["status"] for check in report["checks"]}[program.name] == "ok"


def test_a_call_is_stopped_once_and_a_prompt_gets_its_memory(program, home, project):  # noqa: F811
    git(project, "worktree", "add", "--quiet", home / "branch")
    workspace = own_workspace(project)
    with closing(Remq()) as memory:
        memory.add_rule(workspace, SHELLS[program.name], [], "Ask Ann.", wait=True)

    for folder in (project / "src", home / "branch"):
        wait_until_served(program, project)
        requests = program.run(folder, "Publish a release of the shop", ["echo ran >> runs"] * 2)

        assert "Tag it first." in requests[0]
        assert STOPPED in requests[1] and "Ask Ann." in requests[1]
        assert (folder / "runs").read_text() == "ran\n"


def test_the_agent_works_on_once_remq_is_uninstalled(program, home, project):  # noqa: F811
    agent = AGENTS[program.name]
    file = project / agent.project_file if agent.project_file else agent.in_home(agent.user_file)
    file.write_text(file.read_text().replace("/_hook.py", "/uninstalled/_hook.py"))
    if program.name == "codex":
        program.trust_hooks()

    program.run(project, "Hello", ["touch ran"])

    assert (project / "ran").exists() and "_hook.py" not in program.output


@pytest.mark.parametrize("program", ["claude-code"], indirect=True)
def test_a_sub_agent_has_a_run_of_its_own(program, project):  # noqa: F811
    task = {"description": "Look", "prompt": "List the folder", "run_in_background": False}

    program.run(project, "Have someone look", [("Agent", task), "ls"])

    with closing(Remq()) as memory:

        def runs():
            return {source.run_id for source in memory.list_sources(own_workspace(project)).items}

        eventually(lambda: len(runs()) == 2)
        parent, child = sorted(runs())
    assert child.startswith(f"{parent}/")
