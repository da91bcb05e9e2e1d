"""The installed hooks and their server, as real processes, with replayed events."""

import os
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from memory_ops.text.stopped import is_stopped
from remq._connect.control import stop_server
from tests.support.replayed_agents import SESSIONS, ClaudeCode, Codex, Gemini, git, make_repository
from tests.support.rig import eventually

RELEASE = "Publishing a release of the shop", "Tag it with `make tag` first."
ASKS_TO_RELEASE = "Publish a release of the shop"


def servers(home):
    return [
        process
        for process in psutil.process_iter(["cmdline", "cwd"])
        if process.info["cwd"] == str(home / ".remq/agents")
        and "remq._connect.server" in (process.info["cmdline"] or ())
    ]


def turn(session, word):
    session.prompt(f"Look for {word}")
    session.run(f"ls {word}", word)
    session.finish(f"Found {word}.")
    return session


@pytest.mark.parametrize("kind", SESSIONS)
def test_a_session_is_served_checked_and_learned(kind, connect, team, project):
    rig, tool = team.rig, "exec_command" if kind is Codex else kind.shell
    rig.note(*RELEASE)
    rig.finish(rig.client.add_rule("w", tool, [{"fact": "called", "none_of": [tool]}], "Look."))
    connect(kind.name)
    session = kind(project)
    session.start()

    assert RELEASE[1] in session.prompt(ASKS_TO_RELEASE)
    assert session.prompt(ASKS_TO_RELEASE) == ""  # the model has it already
    reason = session.run("make release")
    assert is_stopped(reason) and "Look." in reason
    assert session.run("make release", "released") == ""
    assert session.run("sphinx", "sphinx: command not found", 127) == ""
    session.finish("It is out.")

    team.stored("It is out.")
    team.work()
    [source] = [s for s in rig.client.list_sources("w").items if s.kind == "trajectory"]
    assert (source.run_id, source.user) == (session.id, "ann@example.com")
    counted = rig.client.get_tool("w", tool)
    assert (counted.calls, counted.success_rate) == (2, 0.5)  # the refusal is neither


def test_a_call_is_stopped_once_even_if_the_log_lags(connect, team, project):
    team.rig.finish(team.rig.client.add_rule("w", "Bash", [], "Never."))
    connect("claude-code")
    session = ClaudeCode(project)

    def is_refused(command, description):
        arguments = {"command": command, "description": description}
        return bool(session.fire("PreToolUse", tool_name="Bash", tool_input=arguments))

    assert is_refused("ls", "List") and not is_refused("ls", "List again")
    assert is_refused("pwd", "Where")


def test_only_the_project_is_captured_with_its_folders_and_worktrees(connect, team, home, project):
    git(project, "worktree", "add", "--quiet", home / "branch")
    connect("codex")
    strangers = make_repository(home / "my shop 2"), make_repository(project / "vendor")
    folders = [*strangers, project / "src", home / "branch"]

    with ThreadPoolExecutor() as at_once:
        sessions = list(at_once.map(lambda each: turn(Codex(each), each.name), folders))

    team.stored("Found src.")
    team.stored("Found branch.")
    assert team.runs().keys() == {session.id for session in sessions[2:]}
    assert team.requests.count("retrieve") == 2 and len(servers(home)) == 1


def test_with_all_each_project_has_its_workspace(command, team, home, project):
    command("connect", "claude-code", "--all", "--url", team.url)
    turn(ClaudeCode(project), "kettles")
    turn(ClaudeCode(make_repository(home / "blog")), "posts")

    assert "posts" not in team.stored("Found kettles.", "my-shop")
    assert "kettles" not in team.stored("Found posts.", "blog")
    assert "Still connected" in command("disconnect").out


@pytest.mark.parametrize("kind", SESSIONS)
def test_nothing_said_while_capture_was_off_is_ever_sent(kind, connect, command, team, project):
    connect(kind.name)
    session = turn(kind(project), "before")
    team.stored("Found before.")

    command("capture", "off")
    team.requests.clear()
    turn(session, "secret").run("cat secret", "secret: no such file", 1)
    turn(kind(project / "src", project=project), "secret")
    turn(kind(project, hooked=False), "secret")
    assert team.requests == []
    command("capture", "on")

    turn(session, "after")
    team.stored("Found after.")
    turn(kind(project, hooked=False), "unhooked")
    with ThreadPoolExecutor() as beside:
        learned = beside.submit(connect, kind.name, "--past-logs")
        eventually(lambda: team.work() or learned.done())
        learned.result()
    stored = team.stored("Found unhooked.")
    assert "Found before." in stored and "secret" not in stored


def test_past_logs_are_offered_and_learned_once(connect, team, home, project):
    turn(ClaudeCode(project), "kettles")
    turn(ClaudeCode(make_repository(home / "other")), "strangers")

    assert "Found 1 past log of Claude Code" in connect("claude-code").out
    assert team.runs() == {}

    with ThreadPoolExecutor(1) as beside:
        learned = [beside.submit(connect, "claude-code", "--past-logs") for _ in range(2)]
        eventually(lambda: team.work() or learned[1].done())
    assert all("Read 1 past log" in each.result().out for each in learned)
    assert "strangers" not in team.stored("Found kettles.") and team.calls("Bash") == 1


def test_a_log_that_a_stopped_server_left_is_learned_by_the_next(connect, team, home, project):
    connect("gemini")
    interrupted = Gemini(project)
    interrupted.prompt("Count the kettles")
    interrupted.run("ls", "nine kettles")
    [server] = servers(home)
    server.kill()
    server.wait()

    Gemini(project).start()

    team.stored("nine kettles")


def test_lines_that_are_written_after_the_last_event_are_learned(connect, team, project):
    connect("claude-code")
    session = turn(ClaudeCode(project), "kettles")
    team.stored("Found kettles.")
    session.hooked = False
    session.finish("A late word.")
    team.stored("A late word.")


def test_a_session_does_not_bring_back_what_was_erased(connect, team, project):
    connect("codex")
    session = turn(Codex(project), "kettles")
    team.stored("Found kettles.")
    team.rig.finish(team.rig.client.erase_user("w", "ann@example.com"))

    turn(session, "more")
    turn(Codex(project), "anew")

    assert "kettles" not in team.stored("Found anew.")


def test_the_agent_goes_on_while_the_gateway_is_down_and_nothing_is_lost(
    connect, team, home, project
):
    connect("claude-code")
    team.is_down = True
    session = turn(ClaudeCode(project), "kettles")
    assert "check" not in team.requests  # after one failure, nothing more is waited for

    team.is_down = False
    stop_server(home / ".remq/agents")
    session.start()
    team.stored("Found kettles.")


def test_a_hook_is_silent_whatever_is_wrong(connect, team, home, project):
    team.rig.note(*RELEASE)
    connect("claude-code")
    session = ClaudeCode(project)
    for payload in (b"", b"[]", b"\xff{", b'{"hook_event_name": "Other"}', b"[" * 1_000_000):
        assert session.send("PreToolUse", payload) is None
    assert session.fire("UserPromptSubmit", prompt=ASKS_TO_RELEASE, transcript_path=None)

    [server] = servers(home)
    os.utime(home / ".remq/agents/started", (0, 0))
    server.send_signal(signal.SIGSTOP)
    try:
        assert session.prompt(ASKS_TO_RELEASE) == session.run("ls", "x" * 1_000_000, 1) == ""
    finally:
        server.send_signal(signal.SIGCONT)

    (home / ".remq").rename(home / "removed")
    assert session.prompt(ASKS_TO_RELEASE) == ""
    server.wait(60)
    shutil.rmtree(home / "removed")

    text = session.settings.read_text()
    session.settings.write_text(text.replace("/_hook.py", "/uninstalled/_hook.py"))
    assert session.run("ls") == ""


@pytest.mark.parametrize("kind", SESSIONS)
def test_a_resumed_session_gives_the_team_its_past_only_on_request(kind, connect, team, project):
    session = turn(kind(project, hooked=False), "private")
    connect(kind.name, "--no-past-logs")
    session.hooked = True
    turn(session, "shared")
    assert "private" not in team.stored("Found shared.")

    with ThreadPoolExecutor() as beside:
        learned = beside.submit(connect, kind.name, "--past-logs")
        eventually(lambda: team.work() or learned.done())
    team.stored("Found private.")
    assert team.calls("exec_command" if kind is Codex else kind.shell) == 2


def test_memory_that_was_too_late_for_its_prompt_comes_with_a_result(connect, team, home, project):
    team.rig.note(*RELEASE)
    connect("claude-code")
    session, folder = ClaudeCode(project), home / ".remq/agents"
    session.prompt("Hello")
    [server] = servers(home)
    os.utime(folder / "started", (0, 0))
    team.requests.clear()
    server.send_signal(signal.SIGSTOP)
    try:
        assert session.prompt(ASKS_TO_RELEASE) == ""
    finally:
        server.send_signal(signal.SIGCONT)
    eventually(lambda: "retrieve" in team.requests)
    os.utime(folder / "unanswered", (0, 0))

    eventually(lambda: RELEASE[1] in session.run("ls"))
    assert session.run("ls") == ""
