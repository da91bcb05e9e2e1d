"""Requests that schemathesis makes from the OpenAPI document, valid and invalid.

For a longer run: REMQ_TEST_EXAMPLES=200 make test ARGS='tests/integration/api --timeout=0'
"""

import os
import re

import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode

from tests.support import runs

EXAMPLES = int(os.environ.get("REMQ_TEST_EXAMPLES", "3"))
CONFIG = {
    "generation": {"with-security-parameters": False},
    "analysis": {"constants": {"enabled": False}},  # or each change of the source changes the cases
}

schemathesis.serializer.alias("application/x-ndjson", "application/octet-stream")


def fill(rig):
    """Values for the paths, so that most requests get past "not found"."""
    job = rig.learn(runs.rejected_push())
    rig.finish(rig.client.add_conversation("w", "ann", [runs.user("I play chess")]))
    return {
        "workspace": "w",
        "job_id": job.id,
        "memory_id": job.result.created[0],
        "source_id": rig.client.list_sources("w").items[0].id,
        "tool": "bash",
        "user": "ann",
    }


def cases(operation, known):
    names = re.findall(r"\{(\w+)\}", operation.path)
    path = {name: known[name] for name in names if name in known} or None
    kinds = [operation.as_strategy(path_parameters=path)]
    if operation.body or operation.query:
        kinds.append(operation.as_strategy(GenerationMode.NEGATIVE, path_parameters=path))
    if path and EXAMPLES > 20:
        kinds.append(operation.as_strategy())
    return st.one_of(kinds)


def send_cases(strategy, headers, statuses):
    @settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=HealthCheck)
    @given(strategy)
    def send(case):
        if isinstance(case.body, dict) and "//" in str(case.body.get("url")):
            case.body["url"] = "http://127.0.0.1/"  # a made-up host must never be looked up
        answer = case.call(headers=headers)
        statuses.append(answer.status_code)
        assert answer.status_code < 500, answer.text

    send()


def test_no_request_makes_the_gateway_or_a_worker_fail(
    make_rig, postgres, migrated_database, caplog
):
    # PostgreSQL, since it refuses values that SQLite would store.
    database_url = postgres.new_database(copy_of=migrated_database)
    rig = make_rig(database_url=database_url, transfer={"folders": []})
    known = fill(rig)
    headers = {"Authorization": f"Bearer {rig.client.create_key('fuzzing', 'admin').secret}"}
    rig.client._http.headers.update(headers)
    rig.http.app.state.closing = True  # so that no request waits for its job
    config = schemathesis.Config.from_dict(CONFIG)
    schema = schemathesis.openapi.from_asgi("/openapi.json", rig.http.app, config=config)
    operations = [found.ok() for found in schema.get_all_operations()]
    statuses, failures = [], []

    def destroys(operation):
        return operation.method == "delete" or operation.path.endswith(("/revert", "/import"))

    for operation in sorted(operations, key=destroys):
        try:
            send_cases(cases(operation, known), headers, statuses)
        except Exception as error:  # noqa: BLE001 (so that one run shows them all)
            failures.append(ExceptionGroup(operation.label, [error]))
        while rig.step():
            pass

    if failures:
        raise ExceptionGroup("some requests failed", failures)
    assert "part_crashed" not in caplog.text
    assert {200, 201, 202, 422} <= set(statuses)
    assert sum(status < 300 for status in statuses) > len(statuses) / 4
