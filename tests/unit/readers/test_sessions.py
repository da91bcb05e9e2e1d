import json
import random
from collections import Counter
from pathlib import Path

import pytest

from memory_ops.traces.batch import TraceBatch
from memory_ops.traces.files.runs import BadRecord, read_trajectories
from memory_ops.traces.sessions.logs import log_of, messages_in
from memory_ops.traces.steps import steps_of
from tests.unit.readers.test_formats import slots

TIME = {"timestamp": "2026-03-01T10:00:00Z"}
FAILURE = "Exit code 2\nno rule for tests"


def claude(uuid, role, content, **more):
    message = {"role": role, "content": content}
    return {"type": role, "uuid": uuid, "sessionId": "s", "message": message, **TIME, **more}


def claude_step(n, command, output, failed=None, **more):
    call = {"type": "tool_use", "id": f"c{n}", "name": "Bash", "input": {"command": command}}
    result = {"type": "tool_result", "tool_use_id": f"c{n}", "content": output, "is_error": failed}
    return [claude(f"a{n}", "assistant", [call], **more), claude(f"r{n}", "user", [result], **more)]


def codex(kind, **payload):
    return {"type": kind, "payload": payload, **TIME}


def codex_says(role, text):
    content = [{"type": "input_text", "text": text}]
    return codex("response_item", type="message", role=role, content=content)


def codex_step(n, arguments, output, name="exec_command"):
    call = {"call_id": f"c{n}", "name": name, "arguments": arguments}
    return [
        codex("response_item", type="function_call", **call),
        codex("response_item", type="function_call_output", call_id=f"c{n}", output=output),
    ]


def exited(code, output):
    return (
        f"Chunk ID: 1\nWall time: 0.1 seconds\nProcess exited with code {code}\nOutput:\n{output}"
    )


def gemini_step(n, command, output):
    said = {"id": f"g{n}", "type": "gemini", "content": "", **TIME}
    result = [{"functionResponse": {"id": f"c{n}", "response": {"output": output}}}]
    call = {"id": f"c{n}", "name": "run_shell_command", "args": {"command": command}, **TIME}
    return [
        said | {"toolCalls": [call | {"status": "executing"}]},
        said | {"toolCalls": [call | {"status": "success", "result": result}]},
        {"id": f"u{n}", "type": "user", "content": result, **TIME},
    ]


LOGS = {
    "Claude Code": [
        {"type": "api-request-route", "sessionId": "s"},
        {"type": "queue-operation", "sessionId": "s", "content": "Run the tests"},
        claude("m", "user", "Caveat: from a local command", isMeta=True),
        claude("u", "user", "Run the tests"),
        *claude_step(1, "make tests", FAILURE, True),
        {"type": "system", "subtype": "compact_boundary", "parentUuid": None, "sessionId": "s"},
        claude("z", "user", "The story so far", isCompactSummary=True),
        *claude_step(1, "make tests", FAILURE, True),
        *claude_step(2, "make test", "Error: is what this test prints"),
        claude("e", "assistant", [{"type": "text", "text": "Done"}]),
    ],
    "Codex": [
        codex("session_meta", id="s"),
        codex_says("developer", "Mind the sandbox"),
        codex_says("user", "<environment_context>\n<cwd>/app</cwd>\n</environment_context>"),
        codex_says("user", "Run the tests"),
        codex("event_msg", type="user_message", message="Run the tests"),
        *codex_step(1, '{"command": "make tests"}', exited(2, "no rule for tests\n")),
        codex("compacted", replacement_history=[codex_says("user", "Run the tests")["payload"]]),
        *codex_step(2, '{"command": "make test"}', exited(0, "Error: is what this test prints")),
        codex_says("assistant", "Done"),
    ],
    "Gemini CLI": [
        {"sessionId": "s", "projectHash": "p"},
        {"id": "u", "type": "user", "content": [{"text": "Run the tests"}], **TIME},
        *gemini_step(1, "make tests", "Output: no rule for tests\nExit Code: 2\nSignal: (none)"),
        {"$set": {"messages": [{"id": "copy", "type": "user", "content": "Run the tests"}]}},
        {"$patch": {"id": "g1", "toolCalls": [{"id": "c1", "result": "masked"}]}},
        {"id": "i", "type": "info", "content": "An update is out"},
        *gemini_step(
            2,
            "make test",
            "<untrusted_context>\nOutput: Error: is what this test prints\n"
            "Process Group PGID: 7\n</untrusted_context>\n\n<hook_context>A note</hook_context>",
        ),
        {"id": "e", "type": "gemini", "content": "Done", **TIME},
    ],
}


def as_text(lines):
    return "".join(json.dumps(line) + "\n" for line in lines)


def read(lines, unread=None):
    Path("log.jsonl").write_text(lines if isinstance(lines, str) else as_text(lines))
    return list(read_trajectories(Path("log.jsonl"), unread=unread))


def outcomes(record):
    steps = steps_of(record.trajectory.messages)
    return [(step.arguments, step.result, step.error is not None) for step in steps]


def words(record):
    return [
        (m.role, m.content) for m in record.trajectory.messages if m.role != "tool" and m.content
    ]


@pytest.mark.parametrize("name", LOGS)
def test_a_log_gives_what_was_said_and_how_each_command_ended(name):
    unread = Counter()
    [record] = read(LOGS[name], unread)
    assert (record.format, record.trajectory.run_id, unread) == (name, "s", {})
    assert words(record) == [("user", "Run the tests"), ("assistant", "Done")]
    assert outcomes(record) == [
        ({"command": "make tests"}, FAILURE, True),
        ({"command": "make test"}, "Error: is what this test prints", False),
    ]
    assert TraceBatch(trajectories=[LOGS[name]]).trajectories == [record.trajectory]


@pytest.mark.parametrize("name", LOGS)
def test_a_log_cut_anywhere_reads_as_the_start_of_the_whole(name):
    text = as_text(LOGS[name])
    whole = read(text)[0].trajectory.messages
    for end in range(text.index("make tests"), len(text), 23):
        [record] = read(text[:end])
        messages = record.trajectory.messages
        assert (record.trajectory.run_id, messages) == ("s", whole[: len(messages)])


@pytest.mark.parametrize("name", LOGS)
def test_a_stretch_of_a_log_needs_no_header(name):
    log = log_of(LOGS[name][0])
    [last] = messages_in(log(), LOGS[name][-1:])
    assert (last.content, last.time.year) == ("Done", 2026)


@pytest.mark.parametrize("name", LOGS)
def test_an_unknown_line_is_counted_and_a_broken_one_is_named(name):
    unread, (*lines, last) = Counter(), LOGS[name]
    text = as_text([*lines, {"type": "hologram"}]) + '{"cut\n' + as_text([last]) + '{"cut'
    bad, record = read(text, unread)
    assert (type(bad), bad.place) == (BadRecord, f"log.jsonl:{len(lines) + 2}")
    assert record.trajectory == read(LOGS[name])[0].trajectory
    assert unread == {"line of type hologram": 1, "last line, still being written": 1}


def test_logs_that_were_joined_give_a_run_each():
    assert [r.format for r in read([line for log in LOGS.values() for line in log])] == list(LOGS)


def test_a_subagent_of_claude_code_is_a_run_of_its_own():
    side = claude_step(7, "ls", "a.py", isSidechain=True, agentId="x")
    main, agent = read([*LOGS["Claude Code"][:4], *side, *LOGS["Claude Code"][4:]])
    assert (len(outcomes(main)), len(outcomes(agent)), agent.trajectory.run_id) == (2, 1, "s/x")


def test_what_is_typed_while_claude_code_works_is_the_users_and_a_notice_is_not():
    typed = {"type": "queued_command", "prompt": "Use uv", "origin": {"kind": "human"}}
    notice = typed | {"prompt": "A task ended", "origin": {"kind": "task-notification"}}
    lines = [{"type": "attachment", "sessionId": "s", "attachment": a} for a in (typed, notice)]
    assert words(read(lines)[0]) == [("user", "Use uv")]


def test_a_very_long_session_goes_on_in_a_second_run_at_a_users_turn():
    lines = [claude(f"m{n}", ("user", "assistant")[n % 2], f"say {n}") for n in range(2_010)]
    runs = [(r.trajectory.run_id, len(r.trajectory.messages)) for r in read(lines)]
    assert runs == [("s", 2_000), ("s/2", 10)]


def test_a_fork_of_codex_leaves_its_parents_calls_to_the_parent():
    parent, own, later = (f"019dbc0{n}-0000-7000-8000-000000000000" for n in (1, 2, 3))
    [record] = read(
        [
            codex("session_meta", id=own, forked_from_id=parent),
            codex("session_meta", id=parent),
            codex("event_msg", type="task_started", turn_id=parent),
            *codex_step(1, "old", "ok"),
            codex("event_msg", type="task_started", turn_id=later),
            *codex_step(2, "new", "ok"),
        ]
    )
    assert (record.trajectory.run_id, outcomes(record)) == (own, [("new", "ok", False)])


def test_a_slow_command_of_codex_gets_its_own_failure():
    running = "Wall time: 1 seconds\nProcess running with session ID 5\nOutput:\n"
    wait, waited = codex_step(2, "wait", exited(1, "2 failed"), "write_stdin")
    end = {"type": "exec_command_end", "call_id": "c1", "aggregated_output": "2 failed"}
    lines = [
        *codex_step(1, "pytest", running),
        wait,
        codex("event_msg", **end, exit_code=1),
        waited,
    ]
    slow, poll = outcomes(read(lines)[0])
    assert (slow, poll[2]) == (("pytest", "Exit code 1\n2 failed", True), False)


def test_the_commands_that_a_script_of_codex_ran_are_its_calls():
    call, result = codex_step(1, "text(await tools.exec_command({cmd}))", "Script", "exec")
    ran = {"type": "CommandExecution", "id": "x", "command": ["sh", "-lc", "make"], "exit_code": 2}
    [record] = read([call, codex("event_msg", type="item_completed", item=ran), result])
    assert outcomes(record) == [({"cmd": "make"}, "Exit code 2", True)]


def test_the_first_rollouts_of_codex_are_read():
    output = json.dumps({"output": "no rule for tests", "metadata": {"exit_code": 2}})
    items = [line["payload"] for line in codex_step(1, "make", output, "shell")]
    [record] = read([{"id": "s", "instructions": None, **TIME}, {"record_type": "state"}, *items])
    assert (record.trajectory.run_id, outcomes(record)) == ("s", [("make", FAILURE, True)])


def test_gemini_clis_older_single_object_reads_like_its_lines():
    header, *lines = LOGS["Gemini CLI"]
    [record] = read([header | {"messages": [line for line in lines if "id" in line]}])
    assert record.trajectory == read(LOGS["Gemini CLI"])[0].trajectory


def test_two_older_chats_of_one_session_do_not_replace_each_other():
    header, *lines = LOGS["Gemini CLI"]
    chats = [header | {"startTime": start, "messages": lines[:1]} for start in (1e9, 2e9)]
    assert len({record.trajectory.run_id for record in read(chats)}) == 2


def ran(command, **outcome):
    item = {"type": "command_execution", "command": f"bash -lc '{command}'", **outcome}
    return {"type": "item.completed", "item": item}


def printed_by_claude(line):
    return {**line, "session_id": line["sessionId"], "parent_tool_use_id": None}


PRINTED = {
    "Claude Code": [
        {"type": "system", "subtype": "init", "session_id": "s"},
        *map(printed_by_claude, claude_step(1, "make tests", FAILURE, True)),
        printed_by_claude(claude("e", "assistant", "Done")),
        {"type": "result", "subtype": "success", "session_id": "s"},
    ],
    "Codex": [
        {"type": "thread.started", "thread_id": "s"},
        ran("make tests") | {"type": "item.started"},
        ran("make tests", aggregated_output="no rule for tests", exit_code="2"),
        {"type": "item.completed", "item": {"type": "agent_message", "text": "Done"}},
    ],
    "Gemini CLI": [
        {"type": "init", "session_id": "s", "model": "m"},
        {"type": "tool_use", "tool_name": "sh", "tool_id": "c", "parameters": {"c": "make tests"}},
        {"type": "tool_result", "tool_id": "c", "status": "error", "error": {"message": FAILURE}},
        *({"type": "message", "role": "assistant", "content": text} for text in ("Do", "ne")),
    ],
}


@pytest.mark.parametrize("name", PRINTED)
def test_what_a_program_prints_as_json_is_a_run_with_no_id(name):
    [record] = read(PRINTED[name])
    [(arguments, *outcome)] = outcomes(record)
    assert (record.format, record.trajectory.run_id) == (name, None)
    assert ([*arguments.values()], outcome) == (["make tests"], [FAILURE, True])
    assert words(record) == [("assistant", "Done")]


def test_another_programs_event_does_not_swallow_the_messages_after_it():
    said = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
    records = read([{"type": "start", "session_id": "s"}, *said])
    assert [words(r) for r in records if not isinstance(r, BadRecord)] == [
        [("user", "Hi"), ("assistant", "Hello")]
    ]


@pytest.mark.parametrize("lines", [*LOGS.values(), *PRINTED.values()], ids=range(6))
def test_a_damaged_log_is_read_or_refused_and_never_crashes(lines):
    chance = random.Random(0)
    junk = [None, True, -1, 10**30, 1.5, "", "x", "[1]", "{}", [], [[]], [None], {}, {"a": {}}]
    for _ in range(120):
        damaged = json.loads(json.dumps(lines))
        holder, key = chance.choice(list(slots(damaged)))
        holder[key] = chance.choice(junk)
        assert read(damaged)
