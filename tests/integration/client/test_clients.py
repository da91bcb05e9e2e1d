import asyncio
import inspect
from datetime import UTC, datetime
from typing import get_args

import httpx
import pytest
from pydantic import BaseModel

import remq
from remq._client import drivers
from remq._runtime.wiring import create_app
from tests.support import runs
from tests.support.servers import free_port


@pytest.fixture
def slept(monkeypatch):
    delays = []
    monkeypatch.setattr(drivers, "time", type("Clock", (), {"sleep": delays.append}))
    return delays


def client_of(answer):
    client = remq.Client()
    client._http = httpx.Client(base_url="http://127.0.0.1", transport=httpx.MockTransport(answer))
    return client


def operations(client):
    return {
        name: inspect.signature(method)
        for name, method in inspect.getmembers(client, callable)
        if not name.startswith("_") and "close" not in name
    }


def test_all_three_clients_have_the_same_operations():
    assert "retrieve" in operations(remq.Client)
    assert operations(remq.Client) == operations(remq.AsyncClient) == operations(remq.Remq)


def test_a_write_whose_answer_was_lost_is_retried_and_makes_one_job(make_rig, slept):
    rig, losses = make_rig(), [httpx.ReadTimeout("lost"), httpx.ReadError("reset")]

    def lossy(request):
        answer = rig._answer(request)
        if losses:
            raise losses.pop()
        return answer

    job = client_of(lossy).add_trajectories("w", iter([runs.refund()]))

    assert [listed.id for listed in rig.client.list_jobs().items] == [job.id]
    assert len(slept) == 2


def test_a_busy_gateway_is_given_the_time_that_it_asks_for(slept):
    client = client_of(lambda request: httpx.Response(503, headers={"Retry-After": "4"}))

    with pytest.raises(remq.RetryableError):
        client.list_jobs()

    assert len(slept) == 3 and min(slept) > 4


def test_a_wait_that_no_retry_could_outlast_is_reported_at_once(slept):
    spent = {"title": "", "status": 429, "detail": "after midnight", "code": "token_budget_spent"}
    client = client_of(lambda _: httpx.Response(429, headers={"Retry-After": "3600"}, json=spent))

    with pytest.raises(remq.RetryableError) as raised:
        client.retrieve("w", "refund")

    assert (raised.value.code, raised.value.retry_after, slept) == ("token_budget_spent", 3600, [])


def test_a_refusal_is_not_retried_and_names_the_field(make_rig, slept):
    with pytest.raises(remq.CallerError) as raised:
        make_rig().client.add_trajectories("w", [runs.refund(score=2)])

    assert (raised.value.field, slept) == ("trajectories[0].score", [])


def test_a_gateway_that_is_down_or_is_something_else_is_a_clear_error(slept):
    with pytest.raises(remq.RetryableError, match="cannot be reached"):
        remq.Client(f"http://127.0.0.1:{free_port()}").list_jobs()
    with pytest.raises(remq.PermanentError, match="check the URL"):
        client_of(lambda request: httpx.Response(200, text="<html>")).list_jobs()
    with pytest.raises(remq.PermanentError, match="http://"):
        remq.Client("127.0.0.1:8002")


def test_a_name_cannot_reach_another_route(make_rig):
    client = make_rig().client
    with pytest.raises(remq.CallerError, match="slashes"):
        client.list_memories("a/../b")
    for job_id in ("..", "?limit=1", "../workspaces"):
        with pytest.raises(remq.NotFound):
            client.get_job(job_id)


def test_models_and_dicts_are_the_same_input(make_rig):
    rig, run = make_rig(), runs.refund(time=datetime(2025, 1, 1, tzinfo=UTC))

    job = rig.client.add_trajectories("w", [run, remq.Trajectory(**run)])

    assert [skip.reason for skip in job.result.skipped] == ["duplicate"]


def test_the_async_client_does_the_main_job(make_rig):
    rig = make_rig()

    async def main():
        async with remq.AsyncClient() as client:
            transport = httpx.ASGITransport(create_app(rig.engine))
            client._http = httpx.AsyncClient(base_url="http://127.0.0.1", transport=transport)
            job = await client.add_trajectories("w", [runs.refund()])
            await asyncio.gather(client.wait_for_job(job.id), asyncio.to_thread(rig.finish, job))
            return await client.retrieve("w", messages=[runs.user("Refund my broken kettle")])

    assert "refund_order" in asyncio.run(main()).text


def models_in(annotation):
    inner = get_args(annotation)
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        generic = annotation.__pydantic_generic_metadata__
        yield generic["origin"] or annotation
        inner = generic["args"]
    for each in inner:
        yield from models_in(each)


def test_every_model_in_a_methods_signature_can_be_imported_from_remq():
    named = {
        model
        for method in operations(remq.Client).values()
        for annotation in (
            method.return_annotation,
            *(p.annotation for p in method.parameters.values()),
        )
        for model in models_in(annotation)
    }
    assert remq.NewToolCall in named
    assert [model for model in named if getattr(remq, model.__name__, None) is not model] == []
