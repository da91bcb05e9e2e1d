"""Files of traces, sent to the gateway."""

import gzip
import json
from pathlib import Path

import pytest

import remq
from tests.support import runs

URL = "/v1/workspaces/w/ingest"
FORM = {"Content-Type": "multipart/form-data; boundary=b"}
PART = b'--b\r\nContent-Disposition: form-data; name="file"; filename="f"\r\n\r\n'


def write(*values):
    Path("runs.jsonl").write_text("\n".join(map(json.dumps, values)))
    return "runs.jsonl"


def test_a_file_goes_in_by_batches_and_a_retry_makes_no_more_jobs(make_rig):
    client = make_rig(limits={"items": 2}).client
    file = write(*(runs.refund(task_id=n, score=None if n else 0) for n in range(4)), 7)

    first, again = (client.ingest("w", file, score=1, idempotency_key="k") for _ in range(2))

    assert (first.sent, len(first.jobs), first.stopped) == (4, 2, None)
    assert [bad.place for bad in first.refused] == ["runs.jsonl:5"]
    assert [job.id for job in again.jobs] == [job.id for job in first.jobs]
    assert sorted(run.score for run in client.list_sources("w").items) == [0, 1, 1, 1]


def test_a_file_with_no_run_is_an_error(make_rig):
    client = make_rig().client
    with pytest.raises(remq.CallerError, match=r"runs.jsonl: this is no trace[^(]*$"):
        client.ingest("w", write({"name": "app"}, {}))
    assert client.list_workspaces().total == 0


def test_a_full_queue_stops_the_upload_and_the_answer_has_the_jobs_so_far(make_rig):
    client = make_rig(limits={"waiting_parts": 2}).client

    ingested = client.ingest("w", write(*map(runs.distinct, range(4))))

    assert (ingested.sent, len(ingested.jobs), ingested.stopped.code) == (2, 1, "queue_full")


def test_a_run_too_large_for_a_request_is_too_large_for_an_upload(make_rig):
    client = make_rig(limits={"body_bytes": 10_000}).client
    ingested = client.ingest("w", write(runs.run(runs.user("x" * 15_000)), runs.refund()))
    assert (ingested.sent, "limits.body_bytes" in ingested.refused[0].problem) == (1, True)


def test_a_flood_of_refusals_is_counted_and_not_listed(make_rig):
    ingested = make_rig().client.ingest("w", write(runs.refund(), *[7] * 1_500))
    assert (ingested.sent, len(ingested.refused), ingested.refused_total) == (1, 1_000, 1_500)


def test_the_files_of_a_form_stay_apart_and_share_one_limit(make_rig):
    def post(rig):
        files = [
            ("file", ("same.json", json.dumps(runs.distinct(n)) + " " * 5_000)) for n in (1, 2)
        ]
        packed = [(key, (name, gzip.compress(text.encode()))) for key, (name, text) in files]
        return rig.http.post(URL, files=packed)

    assert post(make_rig()).json()["sent"] == 2
    assert post(make_rig(transfer={"import_bytes": 9_000})).status_code == 413


@pytest.mark.parametrize(
    ("body", "says"),
    [
        (PART + json.dumps(runs.refund()).encode(), "cut off"),
        (b"Dear diary", "not multipart"),
        (PART.replace(b'; filename="f"', b"") + b"1\r\n--b--\r\n", "must be a file"),
    ],
    ids=["cut off", "no form", "a field"],
)
def test_a_broken_form_says_why(make_rig, body, says):
    answer = make_rig().http.post(URL, content=body, headers=FORM)
    assert (answer.status_code, says in answer.json()["detail"]) == (400, True)


def test_another_sites_page_cannot_post_a_form(make_rig):
    rig, files = make_rig(), {"file": ("f", json.dumps(runs.refund()))}
    answer = rig.http.post(URL, files=files, headers={"Origin": "https://example.com"})
    assert (answer.status_code, rig.client.list_jobs().total) == (403, 0)


@pytest.mark.parametrize("padding", [0, 100_000])
def test_what_was_not_understood_is_reported_by_either_route(make_rig, padding):
    client = make_rig().client
    blocks = [{"type": "text", "text": "Hello" + " " * padding}, {"type": "hologram"}]
    run = {"messages": [{"role": "user", "content": blocks}]}
    [skip] = client.add_trajectories("w", [run]).result.skipped
    assert (skip.reason, "block of type hologram (1)" in skip.detail) == ("unread", True)
    assert client.ingest("w", write(run)).unread == {"block of type hologram": 1}
