import logging

from fastapi.testclient import TestClient
from prometheus_client.parser import text_string_to_metric_families

from tests.support import runs
from tests.support.faults import Failing


def scrape(rig):
    return {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(rig.http.get("/metrics").text)
        for sample in family.samples
    }


def test_metrics_show_the_queue_and_then_what_came_of_it(llm_rig):
    job = llm_rig.client.add_trajectories("w", map(runs.distinct, range(2)))

    before = scrape(llm_rig)
    job = llm_rig.finish(job)
    after = scrape(llm_rig)

    def rise(*name):
        return after[name] - before.get(name, 0)

    assert (before["remq_queue_ready", "llm"], after["remq_queue_ready", "llm"]) == (2, 0)
    assert before["remq_queue_oldest_seconds", "llm"] > 0
    assert rise("remq_jobs_total", job.kind, "succeeded") == 1
    assert rise("remq_llm_tokens_total", "prompt") == job.usage.prompt_tokens > 0
    assert after["remq_request_seconds_count", "add_trajectories", "202"] >= 1


def test_logs_tie_a_request_to_its_job_and_hold_no_text_of_the_users(make_rig, caplog):
    rig = make_rig()
    caplog.set_level(logging.DEBUG, "remq")
    caplog.set_level(logging.DEBUG, "memory_ops")

    answer = rig.http.post(
        "/v1/workspaces/kettle-shop/trajectories",
        json={"trajectories": [runs.refund()]},
        headers={"X-Request-Id": "from-the-proxy"},
    )
    job = rig.finish(rig.client.get_job(answer.json()["id"]))
    rig.client.retrieve("kettle-shop", "refund my kettle")

    lines = [record.getMessage() for record in caplog.records]
    assert answer.headers["X-Request-Id"] == "from-the-proxy"
    assert any("from-the-proxy" in line and job.id in line for line in lines)
    assert any("part_ended" in line and job.id in line for line in lines)
    assert "kettle" not in "".join(lines)


def test_a_crash_is_logged_with_its_place_and_ids_but_not_its_message(make_rig, caplog):
    rig = make_rig()
    job = rig.client.add_memories("w", [{"when_to_use": "Boiling", "content": "Use the kettle"}])
    rig.swap(embedder=Failing(rig.engine.embedder, "embed", KeyError("Use the kettle")))
    rig.step()
    rig.swap(ledger=Failing(rig.engine.ledger, "write", KeyError("Use the kettle")))
    http = TestClient(rig.http.app, "http://127.0.0.1", raise_server_exceptions=False)

    answer = http.post(f"/v1/jobs/{job.id}/cancel", headers={"X-Request-Id": "from-the-proxy"})

    assert (answer.status_code, answer.headers["X-Request-Id"]) == (500, "from-the-proxy")
    assert all(told in caplog.text for told in ("KeyError", "faults.py", job.id))
    assert "kettle" not in caplog.text + answer.text
