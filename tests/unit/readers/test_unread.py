import json
from collections import Counter
from pathlib import Path

import pytest

from memory_ops.traces.files.runs import OtherFile, read_trajectories
from memory_ops.traces.steps import steps_of
from tests.unit.readers import more_traces, traces
from tests.unit.readers.test_formats import run_in, steps_in
from tests.unit.readers.traces import USER

PEOPLE = [{"name": "Ann", "role": "user"}, {"name": "Bo", "role": "admin"}]


def read(text, unread=None):
    Path("f.json").write_text(text)
    return list(read_trajectories(Path("f.json"), unread=unread))


def test_what_is_not_understood_is_counted_and_not_stored():
    blocks = [
        {"type": "hologram", "frames": [1]},
        {"type": "text", "text": None, "citations": [1]},
        {"type": "<b>", "x": 1},
        {"type": "text", "text": "Done"},
    ]
    unread, items = (
        Counter(),
        [USER, {"type": "snapshot"}, {"role": "assistant", "content": blocks}],
    )
    [record] = read(json.dumps(items), unread)
    assert [message.content for message in record.trajectory.messages] == [traces.TASK, "Done"]
    kinds = ["block of type hologram", "block of type text", "block", "item of type snapshot"]
    assert unread == Counter(kinds)


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(PEOPLE[:1]),
        json.dumps({"data": PEOPLE}, indent=1),
        "\n".join(map(json.dumps, PEOPLE)),
        json.dumps({"name": "app", "version": "1.0"}),
        json.dumps({"samples": [1, 2, 3]}),
        '{"level": "info"}\n' * 6_000,
        '{"type": "click", "session_id": "s"}\n' * 3,
        "name,role\nAnn,user\nBo,admin\n",
        "# Notes\n\nSome words.\n",
    ],
    ids=range(9),
)
def test_a_file_that_is_no_trace_gets_one_line(text):
    [bad] = read(text)
    assert (bad.place, bad.problem[:16]) == ("f.json", "this is no trace")


def test_a_folder_names_such_a_file_and_goes_on(tmp_path):
    (tmp_path / "people.json").write_text(json.dumps(PEOPLE))
    (tmp_path / "spans.json").write_text(json.dumps(traces.spans()))
    other, run = read_trajectories(tmp_path)
    assert (type(other), run.format) == (OtherFile, "OpenTelemetry GenAI")


def test_an_unknown_speaker_is_named_by_the_files_own_key():
    [bad] = read(json.dumps({"conversations": [{"from": "narrator", "value": "Once"}]}))
    assert bad.problem.startswith("conversations[0].from: must be human")


def test_whole_numbers_in_otlp_json_are_numbers():
    def pair(key, value):
        return {"key": key, "value": value}

    tool = traces.span(1, {"gen_ai.tool.name": "f", "gen_ai.tool.call.result": "ok"})
    arguments = {"kvlistValue": {"values": [pair("n", {"intValue": "5"})]}}
    tool["attributes"] += [
        pair("gen_ai.tool.call.arguments", arguments),
        pair("gen_ai.evaluation.score.value", {"intValue": "0"}),
    ]
    assert (steps_in([tool]), run_in([tool]).score) == ([("f", {"n": 5}, "ok", False)], 0)


def test_a_providers_own_tool_keeps_its_arguments_and_result():
    parts = [
        {"type": kind, "id": "s", "name": "search", kind: {"type": "search", **body}}
        for kind, body in [
            ("server_tool_call", {"q": "a"}),
            ("server_tool_call_response", {"n": 2}),
        ]
    ]
    said = [{"role": "assistant", "parts": parts}]
    assert steps_in(said) == [("search", {"q": "a"}, '{"n": 2}', False)]


def test_a_call_in_text_is_read_unless_it_is_only_shown():
    call = "<function=sh>\n<parameter=command>ls</parameter>\n"
    said = [{"role": "assistant", "content": text} for text in (f"```\n{call}```", f"So:\n{call}")]
    assert steps_in(said) == [("sh", {"command": "ls"}, "", False)]


@pytest.mark.parametrize(("case", "score"), [("inspect", 1), ("langfuse", 1), ("langsmith", 0.5)])
def test_a_platforms_verdict_is_the_score(case, score):
    [record] = read(json.dumps(more_traces.FORMATS[case][2]))
    assert record.trajectory.score == score


def test_each_public_sample_gives_the_counts_that_its_source_states(public_data):
    folder, found, stated = public_data / "more-formats", {}, {}
    for row in (folder / "SOURCE.md").read_text().splitlines():
        if ".json" in row and row.startswith("|"):
            name, *_, runs, calls, failed = (cell.strip() for cell in row.strip("|").split("|"))
            stated[name] = (int(runs), int(calls), int(failed.split()[0]), {})
            unread = Counter()
            records = list(read_trajectories(folder / name, unread=unread))
            steps = [step for each in records for step in steps_of(each.trajectory.messages)]
            found[name] = (len(records), len(steps), sum(bool(s.error) for s in steps), unread)
    assert found == stated != {}


def test_an_exit_code_in_quotes_is_still_a_number():
    def ran(code):
        state = {"status": "completed", "output": "out", "metadata": {"exit": code}}
        return {
            "info": {"role": "assistant"},
            "parts": [{"type": "tool", "tool": "sh", "state": state}],
        }

    assert [step[3] for step in steps_in([ran("0"), ran("1"), ran(2)])] == [False, True, True]
