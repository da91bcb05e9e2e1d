"""What `remq connect` and `remq disconnect` do to a user's files."""

import json
import os

import pytest

from remq._connect import connections, jsonc
from remq._connect.projects import team_workspace
from tests.support.replayed_agents import SESSIONS, ClaudeCode, Codex, Gemini, git, make_repository
from tests.support.servers import free_port

THEIRS = '{"hooks": [{"type": "command", "command": "notify"}]}'
SAVED = {
    "one line": f'{{"theme": "dark", "hooks": {{"SessionStart": [{THEIRS}]}}}}',
    "no hooks": '{\n    "theme": "大"\n}\n',
    "comments": '// mine\n{\n\t"url": "http://a/*b*/", /* why */\n\t"hooks": { // none yet\n\t}\n}',
    "Windows": f'\ufeff{{\r\n  "hooks": {{\r\n    "SessionStart": [\r\n      {THEIRS} // a\r\n'
    "    ]\r\n  }\r\n}\r\n",
}


def files_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and ".remq" not in path.parts)
    return {path: path.read_bytes() for path in files}


def settings_of(kind, project, content):
    session = kind(project)
    session.settings.parent.mkdir(exist_ok=True)
    session.settings.write_bytes(content)
    return session.settings


@pytest.mark.parametrize("kind", SESSIONS)
def test_it_shows_what_it_changes_and_disconnect_leaves_no_trace(
    kind, connect, command, home, project
):
    session = kind(project)
    before = files_in(home)

    assert str(session.settings) in connect(kind.name, "--dry-run").out
    assert files_in(home) == before and not (home / ".remq").exists()

    shown = connect(kind.name).out
    [hook] = session.commands(kind.events[0])
    assert str(session.settings) in shown and hook in shown
    assert git(project, "status", "--porcelain") == ""

    connected = files_in(home)
    assert "already" in connect(kind.name).out and files_in(home) == connected

    assert str(session.settings) in command("disconnect").out
    assert files_in(home) == before


def test_the_users_settings_stay_to_the_byte(connect, command, project):
    for text in SAVED.values():
        file = settings_of(Gemini, project, text.encode())
        file.chmod(0o640)
        connect("gemini")

        mine, now = (jsonc.loads(each.lstrip("\ufeff")) for each in (text, file.read_text()))
        theirs = mine.pop("hooks", {}).get("SessionStart", [])
        assert now.pop("hooks")["SessionStart"][:-1] == theirs and now == mine
        assert file.stat().st_mode & 0o777 == 0o640

        command("disconnect", "gemini")
        assert file.read_bytes() == text.encode()


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (b'{\n"a": 1,\n}', "line"),
        (b"[]", "must be an object"),
        (b'{"hooks": {"Stop": {}}}', "a list for each event"),
        ("{}".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_file_that_it_cannot_read_is_left_alone(content, problem, command, home, project):
    file = settings_of(ClaudeCode, project, content)
    before = files_in(home)

    error = command("connect", "claude-code", status=2).err

    assert str(file) in error and problem in error
    assert files_in(home) == before and not (home / ".remq").exists()


@pytest.mark.parametrize(
    ("kind", "content", "cause"),
    [
        (Codex, "\ufeff{}", "byte order mark"),
        (ClaudeCode, "{} // mine", "comments"),
        (ClaudeCode, '{"disableAllHooks": true}', "disableAllHooks"),
    ],
)
def test_it_warns_of_a_file_whose_hooks_would_not_run(kind, content, cause, connect, project):
    settings_of(kind, project, content.encode())
    assert cause in connect(kind.name).err


def test_a_linked_file_stays_a_link(connect, command, home, project):
    link, kept = Codex(project).settings, home / "dotfiles.json"
    kept.write_text("{}\n")
    link.symlink_to(kept)

    connect("codex")
    assert link.is_symlink() and "PreToolUse" in kept.read_text()
    command("disconnect")
    assert link.is_symlink() and kept.read_text() == "{}\n"


def test_a_committed_file_is_not_touched(connect, home, project):
    settings_of(ClaudeCode, project, b"{}")
    git(project, "add", "--force", ".claude")
    git(project, "commit", "--message", "Settings")

    connect("claude-code")

    assert git(project, "status", "--porcelain") == ""
    assert "PreToolUse" in (home / ".claude/settings.json").read_text()


def test_hooks_that_another_project_needs_stay(connect, command, home, project, monkeypatch):
    connect("codex")
    monkeypatch.chdir(make_repository(home / "other"))
    connect("codex")

    command("disconnect")
    assert Codex(project).commands("Stop")
    command("disconnect", "--all")
    assert not Codex(project).settings.exists()


def test_a_key_is_kept_only_in_a_private_file(connect, command, team, home, monkeypatch):
    admin = team.rig.client.create_key("admin", role="admin").secret
    team.rig.client._http.headers["Authorization"] = f"Bearer {admin}"
    reader = team.rig.client.create_key("reader", role="read").secret
    key = team.rig.client.create_key("ann", role="write", workspaces=["w"]).secret
    before = files_in(home)

    assert "key" in connect("claude-code", status=2).err
    monkeypatch.setenv("REMQ_API_KEY", reader)
    assert "write" in connect("claude-code", status=2).err
    assert files_in(home) == before

    monkeypatch.setenv("REMQ_API_KEY", key)
    assert key not in connect("claude-code").out
    [holder] = [p for p in home.rglob("*") if p.is_file() and key.encode() in p.read_bytes()]
    assert holder.is_relative_to(home / ".remq") and holder.stat().st_mode & 0o077 == 0

    monkeypatch.delenv("REMQ_API_KEY")
    assert team.url in command("connect", "codex").out  # the project's, with its key
    elsewhere = f"http://127.0.0.1:{free_port()}"
    assert "Key" not in command("connect", "codex", "--url", elsewhere, "--dry-run").out


def test_clones_of_one_repository_share_a_workspace(command, team, home, monkeypatch):
    for name, remote in (("a", "git@host:acme/shop.git"), ("b", "https://me:pw@host/acme/shop/")):
        monkeypatch.chdir(make_repository(home / name))
        git(home / name, "remote", "add", "origin", remote)
        shown = command("connect", "codex", "--url", team.url, "--dry-run").out
        assert f"acme-shop, shared at {team.url}; you are ann@example.com" in shown


def test_the_home_folder_is_no_project(command, home, monkeypatch):
    monkeypatch.chdir(home)
    assert "--all" in command("connect", "codex", status=2).err


def test_the_doctor_says_why_an_agent_does_not_reach_remq(connect, command, team, project):
    def finding(name):
        report = json.loads(command("doctor", "--json", status=None).out)
        found = next(check for check in report["checks"] if check["name"] == name)
        return f"{found['status']}: {found['detail']} {found['remedy']}"

    connect("codex")
    assert finding("codex").startswith("fault") and "/hooks" in finding("codex")

    assert finding("gateway").startswith("ok") and team.url in finding("gateway")

    connect("gemini")
    assert "no hook has run yet" in finding("gemini")
    session = Gemini(project)
    session.prompt("Fix the build")
    assert finding("gemini").startswith("ok: workspace w at")

    command("capture", "off")
    assert finding("gemini").startswith("warning: capture is off")
    command("capture", "on")

    text = session.settings.read_text()
    session.settings.write_text(text.replace("/_hook.py", "/gone/_hook.py"))
    assert "is gone" in finding("gemini")
    connect("gemini")
    assert session.settings.read_text() == text
    session.settings.write_text(text.replace("BeforeTool", "Other"))
    assert "no hook for BeforeTool" in finding("gemini")

    os.chdir(project.parent)
    assert finding("gemini").startswith("skipped")


def test_only_the_flag_sends_sessions_to_a_gateway(command, project, team):
    (project / ".env").write_text(f"REMQ_URL={team.url}\n")
    assert team.url not in command("connect", "codex", "--dry-run").out


def test_it_warns_if_the_teams_workspace_would_show_each_users_words(connect, team):
    assert connect("codex").err == ""
    team.rig.client.edit_workspace("w", single_user=True)
    assert "single_user" in connect("codex").err


def test_a_projects_dotenv_does_not_set_the_engine_of_every_project(command, home, project):
    elsewhere = f"http://127.0.0.1:{free_port()}/v1"
    (project / ".env").write_text(
        f"REMQ_LLM__MODEL=theirs\nREMQ_LLM__BASE_URL={elsewhere}\n"
        f"REMQ_DATABASE_URL=sqlite:///{project}/app.db\n"
    )
    shown = command("connect", "codex")
    assert "LLM        none" in shown.out and ".env is not used" in shown.err
    assert json.loads((home / ".remq/agents/connections.json").read_text())["settings"] == {}
    assert not (project / "app.db").exists()


@pytest.mark.parametrize("kind", [ClaudeCode, Gemini])
def test_the_switches_reach_hooks_of_another_data_folder(kind, connect, command, home, project):
    connect(kind.name, "--data-dir", home / "other")
    folder = home / "other/agents"

    command("capture", "off")
    assert connections.read(folder).switched_off(project) == project
    assert "capture is off" in command("doctor", "--json", status=None).out
    command("capture", "on")
    assert connections.read(folder).switched_off(project) is None

    assert "Nothing" not in command("disconnect").out
    assert not connections.read(folder).projects and not kind(project).settings.exists()
    assert "Nothing" in command("disconnect").out


@pytest.mark.parametrize(
    ("remote", "name"),
    [
        ("git@host:pay/backend/api.git", "pay-backend-api"),
        ("ssh://git@host:2222/hr/backend/api.git", "hr-backend-api"),
        ("https://acme@dev.azure.com/acme/pay/_git/api", "acme-pay-api"),
        ("git@ssh.dev.azure.com:v3/acme/pay/api", "acme-pay-api"),
        ("https://host/scm/pay/api.git", "pay-api"),
        ("/mnt/git/pay/api.git", "pay-api"),
    ],
)
def test_repositories_of_one_name_in_two_groups_stay_apart(remote, name, project):
    git(project, "remote", "add", "origin", remote)
    assert team_workspace(project) == name


def test_capture_stays_off_in_a_repository_that_is_moved(command, home, project, monkeypatch):
    command("capture", "off")
    monkeypatch.chdir(project.rename(home / "renamed"))
    assert "Capture is off" in command("capture").out
    assert "Capture is on" in command("capture", "on").out
