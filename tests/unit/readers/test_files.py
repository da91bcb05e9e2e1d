import gzip
import io
import json
import subprocess
import sys
import tracemalloc
from datetime import UTC, datetime
from pathlib import Path

import pytest

from memory_ops.traces.files.budget import Budget
from memory_ops.traces.files.json_records import File, JsonRecord, Layout, read_records
from memory_ops.traces.files.runs import BadRecord, OtherFile, Record, read_trajectories
from tests.unit.readers import traces

MESSAGES = [{"role": "user", "content": "订票\u2028é"}, {"role": "assistant", "content": "Done"}]
RUNS = [{"messages": MESSAGES, "score": score} for score in (1, 0.5, 0)]


def dumps(value, **options):
    return json.dumps(value, ensure_ascii=False, **options)


LINES = [dumps(run) for run in RUNS]
LAYOUTS = {
    "lines": "\n".join(LINES),
    "blank lines": "\n \n" + "\n\n".join(LINES) + "\n\n",
    "array": dumps(RUNS),
    "indented array": dumps(RUNS, indent=2),
    "array in lines": "[" + ",\n".join(LINES) + "]",
    "request": dumps({"trajectories": RUNS}, indent=2),
    "request in lines": '{"trajectories": [\n' + ",\n".join(LINES) + "\n]}",
    "indented objects": "\n".join(dumps(run, indent=2) for run in RUNS),
}


def read(data):
    path = Path("runs.jsonl")
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return list(read_trajectories(path))


def one(**record):
    [result] = read(json.dumps(record))
    return result.problem if isinstance(result, BadRecord) else result.trajectory


def outline(records):
    return [(r.place, r.trajectory.score if isinstance(r, Record) else "bad") for r in records]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_reads_the_same_however_it_was_saved(layout):
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be"):
        data = LAYOUTS[layout].replace("\n", "\r\n").encode(encoding)
        for saved in (data, gzip.compress(data), LAYOUTS[layout]):
            runs = [record.trajectory for record in read(saved)]
            assert [run.score for run in runs] == [1, 0.5, 0]
            assert runs[2].messages[0].content == "订票\u2028é"


@pytest.mark.parametrize("value", [MESSAGES, [MESSAGES], RUNS[0]])
@pytest.mark.parametrize("indent", [None, 2])
def test_one_object_or_a_bare_message_list_is_one_run(value, indent):
    [record] = read(dumps(value, indent=indent))
    assert len(record.trajectory.messages) == 2


def test_a_place_leads_to_the_record():
    places = {name: [record.place for record in read(text)] for name, text in LAYOUTS.items()}
    assert places["blank lines"] == ["runs.jsonl:3", "runs.jsonl:5", "runs.jsonl:7"]
    assert places["indented array"] == ["runs.jsonl:2", "runs.jsonl:15", "runs.jsonl:28"]
    assert places["array"][2] == "runs.jsonl:1[2]"
    assert places["request"][1] == "runs.jsonl:16 trajectories[1]"


def test_standard_input_streams_and_stays_open(monkeypatch):
    data = io.BytesIO((LINES[0] + "\n").encode() * 5000)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(data))
    records = read_trajectories(Path("-"))
    assert next(records).place == "stdin:1"
    records.close()
    assert data.tell() < len(data.getvalue()) / 4


@pytest.mark.parametrize("line", [0, 1, 2])
@pytest.mark.parametrize(
    "broken",
    [
        b'{"messages": [',
        b'{"messages": "cut',
        b"log",
        b"7",
        b'{"a": "\xe9"}',
        b"[" * 9999,
        b"9" * 9999,
    ],
    ids=range(7),
)
def test_a_broken_line_costs_only_itself(line, broken):
    lines = [LINES[0].encode()] * 3
    lines[line] = broken
    assert outline(read(b"\n".join(lines))) == [
        (f"runs.jsonl:{n + 1}", "bad" if n == line else 1) for n in range(3)
    ]


def test_a_fault_in_indented_json_keeps_what_came_before_and_says_what_was_lost():
    records = read(LAYOUTS["indented array"].replace("0.5", "half"))
    assert outline(records) == [("runs.jsonl:2", 1), ("runs.jsonl:26", "bad")]
    assert "what follows it was not read" in records[1].problem


@pytest.mark.parametrize(
    ("data", "problem"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf\n", "empty"),
        (b"[]", "empty"),
        (b"\x89PNG\r\n\x1a\n\xff\xfe\n\x00", "not UTF-8"),
        (b"\xff\xfe{\x00\x00", "not UTF-8"),
        (gzip.compress(LINES[0].encode())[:-12], "gzip"),
        (dumps(RUNS[0], indent=2)[:-9], "cut off"),
        ('{"trajectories": 3}', "trajectories: must be a list"),
        (dumps(MESSAGES[0]), "a single message"),
        ('{"steps": []}', "no trace"),
    ],
    ids=range(10),
)
def test_a_file_with_nothing_to_read_says_why(data, problem):
    [record] = read(data)
    assert problem in record.problem


def test_a_missing_file_or_an_empty_folder_is_a_bad_record(tmp_path):
    missing, empty = read_trajectories(tmp_path / "missing", tmp_path)
    assert missing.problem.startswith("cannot be read: ")
    assert "holds a trace" in empty.problem


def test_a_problem_names_the_field_and_not_its_text():
    problem = one(messages=[MESSAGES[0], {"role": "private", "time": "private"}])
    assert problem.startswith("messages[1].role: ")
    assert "; messages[1].time: " in problem
    assert "private" not in problem


@pytest.mark.parametrize(
    ("fields", "score"),
    [
        ({"score": " 0.5"}, 0.5),
        ({"score": True}, 1),
        ({"score": "FALSE"}, 0),
        ({"score": ""}, None),
        ({"Score": 0}, 0),
        ({"reward": 0.5, "success": False}, 0.5),
        ({"isSuccess": False}, 0),
        ({"score": None, "rating": 4}, None),
        ({"source": "a", "store": True, "scope": "b"}, None),
    ],
)
def test_a_score_is_found_however_it_is_written(fields, score):
    assert one(messages=MESSAGES, **fields).score == score


@pytest.mark.parametrize(
    "fields",
    [
        *({"score": value} for value in (7, "good", float("nan"), [1])),
        *({key: 1} for key in ("scroe", "final_score", "rating")),
        {"reward": -1},
        {"success": True, "passed": False},
    ],
)
def test_a_doubtful_score_is_refused_by_name(fields):
    assert one(messages=MESSAGES, **fields).startswith(next(iter(fields)))


def test_a_logs_own_keys_are_left_out_and_ours_are_read_in_any_case():
    run = one(Messages=MESSAGES, taskId=7.0, RUN_ID="r", user="", metadata=None, answer="gold")
    assert (run.task_id, run.run_id, run.user) == ("7", "r", None)
    assert "gold" not in run.model_dump_json()


def test_unstorable_text_is_replaced_and_deep_nesting_refused():
    assert one(messages=[{"role": "user", "content": "\0\ud800"}]).messages[0].content == "��"
    assert "too deeply" in one(messages=MESSAGES, metadata={"a": json.loads("[" * 70 + "]" * 70)})


@pytest.mark.parametrize("part", [{"type": "text"}, {"type": "text", "text": None}])
def test_a_part_with_no_text_says_nothing(part):
    assert one(messages=[{"role": "user", "content": [part]}]).messages[0].content == ""


def test_tau_bench_gives_no_gold_answers_and_no_run_id():
    run = one(task_id=0, trial=1, reward=1.0, traj=MESSAGES, info={"task": "gold"})
    assert (run.task_id, run.score, run.run_id) == ("0", 1, None)
    assert "gold" not in run.model_dump_json()


def test_tau2_links_results_to_calls_and_takes_its_times_as_utc():
    run = one(
        id="2569061b-0000-4e51-b2f1-d406c8877c68",
        start_time="2025-08-01T15:00:00",
        reward_info={"reward": 0.0, "action_checks": "gold"},
        messages=[
            {"role": "assistant", "tool_calls": [{"id": "c", "name": "f", "arguments": {}}]},
            {"role": "tool", "id": "c", "error": True, "timestamp": "2025-08-01T15:00:00"},
        ],
    )
    result = run.messages[1]
    assert (run.score, result.tool_call_id, result.is_error) == (0, "c", True)
    assert run.time == result.time == datetime(2025, 8, 1, 15, tzinfo=UTC)
    assert run.run_id.startswith("2569061b")
    assert "gold" not in run.model_dump_json()


def test_the_generic_layer_reads_records_of_any_shape():
    Path("calls.json").write_text('[\n{"tool": "a"},\n3]')
    assert list(read_records(File.at(Path("calls.json")), Budget(), Layout())) == [
        JsonRecord("calls.json:2", {"tool": "a"}),
        JsonRecord("calls.json:3", 3),
    ]


def test_reading_files_imports_nothing_heavy():
    code = "import sys, memory_ops.traces.files.runs; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"celery", "fastapi", "numpy", "openai", "qdrant_client", "sqlalchemy"} & set(loaded)


@pytest.mark.parametrize("size", [1, 3, 17])
def test_where_the_text_is_cut_into_pieces_changes_nothing(monkeypatch, size):
    texts = [*LAYOUTS.values(), *(text.replace("0.5", "0.5x") for text in LAYOUTS.values())]
    whole = [read(text) for text in texts]
    monkeypatch.setattr("memory_ops.traces.files.json_text.PIECE_CHARS", size)
    monkeypatch.setattr("memory_ops.traces.files.json_records.PIECE_CHARS", size)
    assert [read(text) for text in texts] == whole


@pytest.mark.parametrize(
    "layout", ["{}", "[{}]", '{{"tasks": [], "simulations": [{}]}}'], ids=["lines", "array", "tau2"]
)
def test_a_large_file_is_never_held_whole(layout):
    run = dumps({"messages": [{"role": "user", "content": "x" * 50_000}]})
    path = Path("large.json")
    path.write_text(layout.format(("\n" if layout == "{}" else ",").join([run] * 400)))
    tracemalloc.start()
    runs = sum(isinstance(record, Record) for record in read_trajectories(path))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert runs == 400
    assert peak < path.stat().st_size / 4


def test_a_message_on_each_line_makes_a_run_for_each_session():
    lines = [dumps(message | {"session_id": run}) for run in "ab" for message in MESSAGES]
    lines.insert(1, "{broken")
    broken, first, second = read("\n".join(lines))
    assert [len(run.trajectory.messages) for run in (first, second)] == [2, 2]
    assert (broken.place, second.place) == ("runs.jsonl:2", "runs.jsonl:4")


def test_a_log_of_api_calls_gives_each_run_once():
    def exchange(messages):
        *asked, said = messages
        return dumps({"request": {"messages": asked}, "response": {"choices": [{"message": said}]}})

    side_by_side = (traces.CHAT, [MESSAGES[0], *traces.CHAT[1:]])
    log = [exchange(run[:end]) for end in (2, 4, 6) for run in side_by_side] + [exchange(MESSAGES)]
    assert [len(record.trajectory.messages) for record in read("\n".join(log))] == [6, 6, 2]
    requests = [dumps({"model": "m", "messages": traces.CHAT[:end]}) for end in (1, 3, 5)]
    assert [len(record.trajectory.messages) for record in read("\n".join(requests))] == [5]


def test_a_scored_run_is_not_followed_by_its_earlier_form():
    run = {"model": "m", "messages": MESSAGES, "run_id": "r"}
    assert outline(read(f"{dumps(run)}\n{dumps(run | {'score': 1})}")) == [("runs.jsonl:2", 1)]


def test_responses_that_name_the_one_before_make_one_run():
    user, _, *items = traces.RESPONSES
    log = [
        {
            "request": {"instructions": "Help.", "input": [given], "previous_response_id": f"{n}"},
            "response": {"id": f"{n + 1}", "output": [said]},
        }
        for n, (given, said) in enumerate(zip([user, *items[1::2]], items[::2], strict=True))
    ]
    [record] = read("\n".join(map(dumps, log)))
    assert "".join(message.role[0] for message in record.trajectory.messages) == "suatata"


def test_a_score_on_a_runs_last_line_is_kept():
    [record] = read(f"{dumps(MESSAGES[0])}\n{dumps(MESSAGES[1] | {'reward': 1})}")
    assert (record.trajectory.score, len(record.trajectory.messages)) == (1, 2)


def test_a_duration_named_time_is_no_date_and_a_note_named_metadata_no_fault():
    run = one(messages=[MESSAGES[0] | {"time": 0.4}], time=12.5, metadata="third batch")
    assert (run.time, run.messages[0].time, run.metadata) == (None, None, {})


def test_spans_scattered_over_lines_and_files_make_one_run_a_trace():
    spans = [span for trace in "ab" for span in traces.spans(trace * 32)]
    Path("1.jsonl").write_text("\n".join(dumps(traces.otlp([span])) for span in spans[::2]))
    Path("2.json").write_text(dumps([span | {"metadata": {}} for span in spans[1::2]], indent=2))
    runs = [record.trajectory for record in read_trajectories(Path("1.jsonl"), Path("2.json"))]
    assert [(run.run_id, len(run.messages)) for run in runs] == [("a" * 32, 6), ("b" * 32, 6)]


def test_a_harbor_folder_gives_each_trial_its_reward_and_task():
    result = {"task_name": "refund", "verifier_result": {"rewards": {"reward": 0.0}}}
    Path("job/trial/agent").mkdir(parents=True)
    Path("job/trial/agent/trajectory.json.gz").write_bytes(
        gzip.compress(dumps(traces.ATIF).encode())
    )
    Path("job/trial/result.json").write_text(dumps(result))
    for unread in ("job/trial/log.txt", "job/.hidden.json"):
        Path(unread).write_text("{")
    other, record = read_trajectories(Path("job"))
    assert other == OtherFile("job/trial/result.json")
    assert record.place == "job/trial/agent/trajectory.json.gz:1"
    assert (record.trajectory.score, record.trajectory.task_id) == (0, "refund")
