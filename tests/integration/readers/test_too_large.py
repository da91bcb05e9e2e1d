"""A small file that unpacks to a huge one is refused with little read and little held."""

import gzip
import json
from pathlib import Path

import pytest

from memory_ops.settings import LimitSettings
from memory_ops.traces.files.budget import Budget
from memory_ops.traces.files.json_records import File
from memory_ops.traces.files.runs import BadRecord, Record, read_trajectories
from tests.support import runs
from tests.support.cli import Command
from tests.support.memory import peak_megabytes
from tests.unit.readers import traces

LIMITS = {"body_bytes": 100_000, "json_values": 5_000}
SAID = b'{"role": "user", "content": "hi"}'
GOOD = json.dumps(runs.refund()).encode() + b"\n"
MEMORY = b'{"when_to_use": "When it rains", "content": "Take a coat."}\n'


def gigabyte(start, filling):
    """As members of a gzip file, each of which unpacks to a megabyte."""
    return [gzip.compress(start), *[gzip.compress(filling * (2**20 // len(filling)))] * 1024]


ENDLESS = {
    "a string": (b'{"messages": [{"role": "user", "content": "', b"x", "too large"),
    "a string in indented JSON": (b'[\n{"a":\n"', b"x", "too large"),
    "a number": (b'{"a": 0.', b"1", "too large"),
    "objects": (b'{"messages": [', b"{},", "too large"),
    "keys": (b"{", b'"a": [0, 0, 0],', "too large"),
    "a list of messages": (b"[", SAID + b",", "too large"),
    "a message on each line": (b"", SAID + b"\n", "too large"),
    "nesting": (b"", b"[", "too deeply"),
    "spaces": (b"[", b" ", "no next record"),
    "blank lines": (b"{}", b"\n", "no next record"),
    "bad records": (b"[", b"7,", "in a row"),
}


@pytest.mark.parametrize("kind", ENDLESS)
def test_an_endless_file_is_given_up_early(kind):
    start, filling, says = ENDLESS[kind]
    members = iter(gigabyte(start, filling))

    with peak_megabytes() as peak:
        budget = Budget(LimitSettings(**LIMITS))
        records = list(read_trajectories([File("f", members)], budget=budget))

    assert all(isinstance(record, BadRecord) for record in records)
    assert any(says in record.problem for record in records)
    assert len(list(members)) > 1_000
    assert peak() < 20


def test_a_line_that_is_too_large_costs_only_itself():
    large = json.dumps(runs.run(runs.user("x" * 300_000))).encode()
    file = File("f", [GOOD, large, b"\n", GOOD])
    first, bad, last = read_trajectories([file], budget=Budget(LimitSettings(**LIMITS)))
    assert (type(first), bad.place, type(last)) == (Record, "f:2", Record)
    assert "limits.body_bytes" in bad.problem and "not read" not in bad.problem


def test_a_trace_whose_spans_never_end_is_not_loaded():
    lines = [json.dumps(span).encode() + b"\n" for span in traces.spans()] * 100
    [bad] = read_trajectories([File("f", lines)], budget=Budget(LimitSettings(body_bytes=10_000)))
    assert "a run's spans hold at most" in bad.problem


@pytest.mark.parametrize("command", [["ingest"], ["ingest", "--dry-run"], ["import"]], ids=" ".join)
def test_the_commands_refuse_a_record_of_a_gigabyte(command, make_rig, monkeypatch, capsys):
    rig = make_rig(limits=LIMITS)
    monkeypatch.setenv("REMQ_LIMITS__BODY_BYTES", str(LIMITS["body_bytes"]))
    Path("big.gz").write_bytes(b"".join(gigabyte(*ENDLESS["a string"][:2])))

    done = Command(rig, monkeypatch, capsys)(*command, "big.gz")

    assert done.status != 0
    assert "1: too large" in done.err
    assert rig.client.list_jobs().total == 0


def test_an_import_may_be_gzipped_and_is_limited_by_what_it_unpacks_to(make_rig):
    rig = make_rig(transfer={"import_bytes": 10_000})

    def send(data):
        headers = {"Content-Type": "application/octet-stream"}
        return rig.http.post(
            "/v1/workspaces/w/import", content=gzip.compress(data), headers=headers
        )

    assert "transfer.import_bytes" in send(MEMORY * 1_000).json()["detail"]
    assert send(MEMORY).status_code == 202
