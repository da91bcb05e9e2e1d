import json
import subprocess
import sys

import pytest

from remq import _hook
from remq._connect.agents import AGENTS
from remq._connect.transcript import Transcript
from tests.support.replayed_agents import SESSIONS, ClaudeCode, Gemini


@pytest.fixture(autouse=True)
def _home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))


def followed(session):
    return Transcript(AGENTS[session.name].reader, session.log)


def commands_in(runs):
    calls = (call for run in runs for message in run.messages for call in message.tool_calls)
    return [next(iter(call.arguments.values())) for call in calls]


@pytest.mark.parametrize("kind", SESSIONS)
def test_a_turn_costs_the_same_however_long_the_session_is(kind, tmp_path):
    session = kind(tmp_path, hooked=False)
    transcript, starts, stored, sent, read = followed(session), {}, {}, [], 0
    for number in range(120):
        session.prompt(f"Step {number}")
        session.run(f"make {number}", "ok")
        session.finish()
        for line in transcript.new_lines():
            read += len(line)
            transcript.add(line)
        runs = list(transcript.runs(starts, []))
        starts |= {run.session: run.start for run in runs}
        stored |= {run.id: run for run in runs}
        sent.append(sum(len(run.messages) for run in runs))

    assert read == session.log.stat().st_size
    assert max(sent[60:]) <= max(sent[:60]) and len(transcript.latest([])) <= 100
    assert commands_in(stored.values()) == [f"make {number}" for number in range(120)]
    at_once = followed(session)
    at_once.read()
    assert list(at_once.runs({}, [])) == list(stored.values())


@pytest.mark.parametrize("kind", SESSIONS)
def test_one_long_turn_is_cut_between_its_steps(kind, tmp_path):
    session = kind(tmp_path, hooked=False)
    session.prompt("Do it all")
    for number in range(450):
        session.run(f"make {number}", "ok")
    transcript = followed(session)
    transcript.read()

    runs = list(transcript.runs({}, []))

    assert len(runs) == 3 and len(commands_in(runs)) == 450
    assert [run.messages[-1].role for run in runs] == ["tool"] * 3


@pytest.mark.parametrize(
    ("code", "reply", "runs"),
    [(0, "Now add a logo", 2), (0, "We use pnpm here", 1), (1, "The database is off", 1)],
)
def test_a_reply_stays_with_what_it_speaks_of(code, reply, runs, tmp_path):
    session = ClaudeCode(tmp_path, hooked=False)
    session.prompt("Build it")
    for _ in range(50):
        session.run("npm test", "", code)
    session.finish()
    session.prompt(reply)
    transcript = followed(session)
    transcript.read()
    assert len(list(transcript.runs({}, []))) == runs


def test_half_a_line_waits_and_a_bad_line_costs_only_itself(tmp_path):
    session = ClaudeCode(tmp_path, hooked=False)
    nameless = {"role": "assistant", "content": [{"type": "tool_use"}]}
    session.write(type="assistant", message=nameless)
    session.prompt("Größe")
    whole = b"\xff\x00 not JSON\n[1]\n" + session.log.read_bytes()
    transcript = followed(session)
    for length in (len(whole) - 30, len(whole)):
        session.log.write_bytes(whole[:length])
        transcript.read()
    assert [message.content for message in transcript.latest([])] == ["Größe"]


def test_a_log_that_is_one_object_is_read_again_when_it_changes(tmp_path):
    transcript = Transcript(AGENTS[Gemini.name].reader, tmp_path / "session.json")
    messages = []
    for kind in ("user", "gemini"):
        messages.append({"id": kind, "type": kind, "content": kind})
        chat = {"sessionId": "s", "projectHash": "0", "messages": messages}
        transcript.path.write_text(json.dumps(chat, indent=2))
        transcript.read()
    assert [message.content for message in transcript.latest([])] == ["user", "gemini"]


def test_the_hook_imports_nothing_but_a_socket(tmp_path):
    def imported(*arguments):
        command = [sys.executable, "-I", "-S", "-X", "importtime", *arguments]
        report = subprocess.run(command, input="{}", capture_output=True, text=True).stderr
        return {line.rpartition("|")[2].strip() for line in report.splitlines()}

    assert imported(_hook.__file__, tmp_path / "none", "codex") - imported("-c", "") == {"_socket"}


def test_a_password_given_in_one_run_is_kept_out_of_the_sessions_later_runs(tmp_path):
    session = ClaudeCode(tmp_path, hooked=False)
    session.prompt("My password is Sunflower97")
    for number in range(40):
        session.run(f"login Sunflower97 {number}", "Welcome")
        session.finish()
        session.prompt("Next")
    transcript = followed(session)
    transcript.read()

    _, later = transcript.runs({}, [])
    assert "login" in str(later.messages) and "Sunflower97" not in str(later.messages)
    assert list(transcript.runs({later.session: later.start}, [])) == [later]


def test_so_is_one_in_a_log_that_is_read_as_a_file(tmp_path):
    session = ClaudeCode(tmp_path, hooked=False)
    session.prompt("My password is Sunflower97")
    session.run("cat big", "x " * 2_000_000)
    session.prompt("Log in")
    session.run("login Sunflower97", "Welcome")
    transcript = followed(session)
    transcript.read()

    _, later = transcript.log.traces()
    assert "login" in str(later.messages) and "Sunflower97" not in str(later.messages)
