"""Traces through the gateway and the command."""

import json
import re
from pathlib import Path

import pytest

from memory_ops.traces.files.runs import read_trajectories
from tests.support import runs
from tests.support.cli import Command
from tests.unit.readers import traces
from tests.unit.readers.traces import EVERY_FORMAT, USER

NATIVE = {"messages": traces.CHAT}


def calls_in(rig):
    return sum(tool.calls for tool in rig.client.list_tools("w").items)


def write(values):
    Path("runs.jsonl").write_text("\n".join(map(json.dumps, values)))
    return "runs.jsonl"


def test_the_gateway_takes_every_format_and_keeps_no_gold_answer(
    make_rig, llm_settings, llm_server
):
    rig = make_rig(llm=llm_settings)
    items = [trace for _, _, trace in EVERY_FORMAT.values()]

    job = rig.learn(*items)

    sources = [rig.client.get_source("w", each.id) for each in rig.client.list_sources("w").items]
    assert job.status == "succeeded"
    repeats = [skip for skip in job.result.skipped if skip.reason in ("duplicate", "replaced")]
    assert len(sources) + len(repeats) >= len(items)
    assert calls_in(rig) == 2 * sum(source.replaced_by is None for source in sources)
    assert traces.TASK in str(llm_server.requests)
    assert "GOLD" not in str([sources, llm_server.requests, rig.memories()])


def test_a_fault_names_its_item_and_field_in_the_traces_own_terms(make_rig):
    rig = make_rig()
    nameless = {"type": "function_call", "arguments": "{}"}
    faults = {
        "scroe": NATIVE | {"scroe": 1},
        "colour": NATIVE | {"colour": 1},
        "mesages": {"mesages": traces.CHAT},
        "taskid": traces.ATIF | {"taskid": "t"},
        "score": traces.ATIF | {"score": 7},
        "time": NATIVE | {"time": "2026-01-01T00:00:00"},
        "steps[0].source": traces.ATIF | {"steps": [{"source": "narrator"}]},
        "messages[7].role": {"messages": [*traces.RESPONSES, {"role": "narrator"}]},
        "request.input[1].tool_calls[0].name": {"request": {"input": [USER, nameless]}},
        "messages": {"rows": []},
    }
    for field, item in faults.items():
        body = {"trajectories": [traces.ATIF, item]}
        answer = rig.http.post("/v1/workspaces/w/trajectories", json=body)
        assert (answer.status_code, answer.json()["field"]) == (422, f"trajectories[1].{field}")
    assert rig.client.list_jobs().total == 0


def test_an_interrupted_ingest_resumes_and_doubles_nothing(make_rig, monkeypatch, capsys):
    rig = make_rig(limits={"items": 2})
    remq = Command(rig, monkeypatch, capsys)
    file = write(NATIVE | {"task_id": number} for number in range(6))
    send = rig.client.add_trajectories

    def interrupted(workspace, trajectories):
        if rig.client.list_jobs().total == 2:
            rig.step()
            raise KeyboardInterrupt
        return send(workspace, trajectories)

    with monkeypatch.context() as patch:
        patch.setattr(rig.client, "add_trajectories", interrupted)
        assert remq("ingest", file, "-w", "w").status != 0
    assert (rig.client.list_sources("w").total, calls_in(rig)) == (3, 2)

    assert remq("ingest", file, "-w", "w").status == 0
    assert (rig.client.list_sources("w").total, calls_in(rig)) == (6, 12)


def test_score_goes_only_to_runs_that_have_none(make_rig, monkeypatch, capsys):
    rig = make_rig()
    remq = Command(rig, monkeypatch, capsys)
    file = write([traces.ATIF, NATIVE | {"reward": 0}])

    assert remq("ingest", file, "--score", "nan").status == 2
    assert remq("ingest", file, "--score", "1", "-w", "w", "--no-wait").status == 0
    assert sorted(source.score for source in rig.client.list_sources("w").items) == [0, 1]


def test_a_dry_run_sends_nothing_and_foresees_the_llm_calls(
    make_rig, llm_settings, llm_server, monkeypatch, capsys
):
    rig = make_rig(llm=llm_settings)
    remq = Command(rig, monkeypatch, capsys)
    file = write([runs.distinct(1), runs.distinct(2), 7])

    done, found = remq("ingest", file, "--dry-run"), remq.json("ingest", file, "--dry-run")

    assert (done.status, rig.client.list_jobs().total) == (1, 0)
    assert "OpenAI chat: 2 trajectories (2 scored)" in done.out and "runs.jsonl:3" in done.err
    remq("ingest", file)
    assert found["estimate"]["llm_calls"] == len(llm_server.requests)


# What marks a call in each sample, counted in its text and not by a reader.
MARKS = {
    "anthropic": r'"type": "tool_use"',
    "atif": r'"tool_call_id"',
    "langchain": r'"type": "tool_call"',
    "openai-chat": r'"arguments":',
    "openai-responses": r'"type": ?"function_call"',
    "otel-genai": r'"execute_tool \w+"',
    "sharegpt": r'"from": "function_call"',
    "swe-agent": r'"observation":|"role": "assistant",\s*"content": "[^\n]*```mswea_bash_command',
}


@pytest.mark.parametrize("folder", MARKS)
def test_each_public_sample_ingests_with_the_calls_in_its_text(
    public_data, folder, make_rig, monkeypatch, capsys
):
    rig = make_rig()
    remq = Command(rig, monkeypatch, capsys)
    expected = 0
    for file in (public_data / "formats" / folder).iterdir():
        expected += len(re.findall(MARKS[folder], file.read_text("utf-8")))
        assert remq("ingest", file, "-w", "w").status == 0
        assert calls_in(rig) == expected > 0, file.name


def test_the_public_tau2_runs_ingest_with_the_agents_calls(
    public_data, make_rig, monkeypatch, capsys
):
    rig = make_rig()
    file = public_data / "tau2-telecom/telecom-gpt-4.1-sft.jsonl"
    simulations = [json.loads(line) for line in file.read_bytes().splitlines()]
    said = [m for each in simulations for m in each["messages"] if m["role"] == "assistant"]

    assert Command(rig, monkeypatch, capsys)("ingest", file, "-w", "w").status == 0
    assert calls_in(rig) == sum(len(message["tool_calls"] or []) for message in said) == 656
    assert sum(source.score for source in rig.client.list_sources("w").items) == 30


def test_the_public_tau_bench_runs_give_their_known_successes_and_calls(public_data):
    file = public_data / "tau-bench-airline/gpt-4o-airline.jsonl"
    read = [record.trajectory for record in read_trajectories(file)]
    calls = sum(len(message.tool_calls) for run in read for message in run.messages)
    assert (len(read), sum(run.score for run in read), calls) == (200, 84, 1164)
