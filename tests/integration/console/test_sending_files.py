"""The console sends a file, and what comes of it is what `remq ingest` makes of it."""

import gzip
import io
import json
import tarfile
from pathlib import Path

from playwright.sync_api import expect

from tests.support import runs
from tests.support.cli import Command
from tests.unit.readers import traces


def lines(*values):
    return "".join(json.dumps(value) + "\n" for value in values)


def written(contents):
    for name, content in contents.items():
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return [Path(name).absolute() for name in contents]


def tar_of(text):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        archive.add(*written({"inner.jsonl": text}), "inner.jsonl")
    return packed.getvalue()


def compared(visit, files, monkeypatch, capsys):
    """The runs that both stored, and the refusals that both gave."""
    rig = visit.serve()

    def stored(workspace):
        found = rig.client.list_sources(workspace, limit=1_000).items
        whole = (rig.client.get_source(workspace, source.id) for source in found)
        return [(r.task_id, r.run_id, r.user, r.score, r.time, r.content) for r in whole]

    visit.open("send")
    visit.choose(*files)
    command = Command(rig, monkeypatch, capsys).json("ingest", *files, "-w", "cli", "--no-wait")

    refused = [f"{each['place']}: {each['problem']}" for each in command["refused"]]
    assert visit.page.get_by_role("alert").get_by_role("listitem").all_text_contents() == refused
    assert sorted(map(repr, stored("w"))) == sorted(map(repr, stored("cli")))
    return stored("w"), refused


def test_every_format_and_layout_is_stored_as_ingest_stores_it(visit, monkeypatch, capsys):
    # A repeat would be skipped, and so prove nothing: each file gets a task and a trace of its own.
    chat, spans = traces.CHAT, traces.spans()
    sessions = {"short": [runs.user("Refund order 8"), *chat[1:3]], "whole": chat}
    texts = [
        *(json.dumps(trace, indent=1) for _, _, trace in traces.EVERY_FORMAT.values()),
        "\ufeff" + json.dumps([runs.refund(answer="GOLD"), runs.rejected_push()], indent=1),
        lines(*(said | {"session_id": name} for name, its in sessions.items() for said in its)),
        lines(*spans),
        lines(
            *(
                {"request": {"messages": chat[:at]}, "response": {"choices": [{"message": said}]}}
                for at, said in enumerate(chat)
                if said["role"] == "assistant"
            )
        ),
    ]
    files = {
        f"{n}.json": text.replace(traces.TASK, f"Task {n}").replace("f" * 32, f"{n + 1:f>32}")
        for n, text in enumerate(texts)
    }
    files |= {"a.json": lines(traces.otlp(spans[:2])), "b.json": lines(traces.otlp(spans[2:]))}

    stored, refused = compared(visit, written(files), monkeypatch, capsys)

    assert (len(stored), refused) == (len(texts) + 3, [])


def test_awkward_files_give_the_same_runs_and_the_same_refusals(visit, monkeypatch, capsys):
    def run(task):
        return runs.refund(task_id=task)

    files = {
        "log.jsonl": lines(*traces.CHAT[:-1], traces.CHAT[-1] | {"score": 0.25, "task_id": "log"}),
        "two.gz": b"".join(gzip.compress(lines(run(task)).encode()) for task in ("one", "two")),
        "byte.jsonl": b'{"messages": "caf\xe9"}\n' + lines(run("byte")).encode(),
        "indented.json": "\n".join(json.dumps(run(task), indent=2) for task in ("a", "b")),
        "记录.jsonl": (lines(run(2**63 - 1)) + "{oops\r\n").encode("utf-16"),
        "nan.json": json.dumps(run("nan") | {"metadata": {"loss": float("nan")}}),
        "logs.tar.gz": tar_of(lines(run("tar"), run("tar too"))),
        "package.json": json.dumps({"name": "app", "type": "module"}, indent=2),
        "empty.json": "",
    }

    stored, refused = compared(visit, written(files), monkeypatch, capsys)

    scores = {task: score for task, _, _, score, *_ in stored}
    whole = dict.fromkeys(["one", "two", "byte", "a", "b", str(2**63 - 1), "nan"], 1)
    assert scores == whole | {"log": 0.25}
    causes = [
        "byte.jsonl:1: not UTF-8",
        "记录.jsonl:2: not valid JSON",
        "logs.tar.gz: an archive",
        "package.json: this is no trace",
        "empty.json: empty",
    ]
    assert [said[: len(cause)] for said, cause in zip(refused, causes, strict=True)] == causes


def test_real_traces_are_stored_as_ingest_stores_them(visit, public_data, monkeypatch, capsys):
    samples = sorted(public_data.glob("formats/[a-z]*/*"))
    stored, refused = compared(visit, samples, monkeypatch, capsys)
    assert (len(stored) >= len(samples) > 10, refused) == (True, [])


def test_the_report_outlasts_cancel_and_retry_and_a_skip_says_why(visit):
    rig = visit.serve()
    scored = runs.rejected_push() | {"score": 0}
    text = lines(runs.refund(score=None), {"messages": [{"role": "elf"}]}, scored, scored)
    visit.open("overview")
    visit.field("Runs with no score").select_option("Count them as successes")

    visit.drop(*written({"runs.jsonl": text}))
    visit.sees("Sent 3 runs", "1 skipped (duplicate)")
    visit.press("Cancel")
    expect(visit.main.get_by_role("table")).to_contain_text("Cancelled")
    visit.press("Retry")
    visit.sees("Queued", "runs.jsonl:2: messages[0].role")

    rig.finish(rig.client.list_jobs().items[0])
    assert sorted(run.score for run in rig.client.list_sources("w").items) == [0, 1]
    visit.choose(*written({"notes.txt": "Dear diary"}))
    visit.sees("Nothing was sent", "notes.txt: this is no trace")
    visit.sees_after_a_poll("See the memories")
    visit.follow("See the memories")
    visit.sees("refund_order")
