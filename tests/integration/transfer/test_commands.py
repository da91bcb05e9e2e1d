import asyncio
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import httpx
import pytest

from memory_ops.models.errors import Outage
from remq import AsyncClient, Client
from remq._runtime.wiring import create_app
from tests.integration.transfer.workspace import as_file, contents, lesson, parsed
from tests.support.cli import Command


@pytest.fixture
def rig(make_rig):
    return make_rig()


@pytest.fixture
def remq(rig, monkeypatch, capsys):
    return Command(rig, monkeypatch, capsys)


@pytest.fixture
def site(tmp_path):
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_export_and_import_move_a_workspace(rig, remq):
    rig.note("When it rains", "Take a coat.")
    rig.note("When it snows", "Take boots.", workspace="copy")

    assert remq("export", "w.jsonl", "-w", "w").status == 0
    assert "1 memory created" in remq("import", "w.jsonl", "-w", "copy", "--replace").out

    assert contents(rig, "copy") == ["Take a coat."]
    [memory] = parsed(remq("export", "-w", "copy", "--format", "reme").out)
    assert memory["memory_id"] == rig.memories()[0].id
    for wrong in (["import", "missing.jsonl"], ["export", "no/such.jsonl"], ["export", "-w", "no"]):
        assert remq(*wrong).status == 2


def test_the_library_that_comes_with_remq_loads_and_answers(rig, remq):
    [library] = remq.json("library", "list")
    job = remq.json("library", "load", library["name"], "-w", "w")
    assert len(job["result"]["created"]) == library["memories"] > 0
    assert "rebase" in rig.client.retrieve("w", "git push was rejected: non-fast-forward").text
    assert library["name"] in remq("library", "load", "gti").err


def test_a_library_loads_from_a_url(rig, remq, site, tmp_path, monkeypatch):
    (tmp_path / "lessons.jsonl").write_bytes(as_file(lesson("pump")))
    assert remq("library", "load", f"{site}/lessons.jsonl", "-w", "w").status == 0
    assert contents(rig) == ["Restart the pump."]

    assert "answered 404" in remq("library", "load", f"{site}/missing.jsonl").err
    assert "raw file" in remq("library", "load", f"{site}/").err
    monkeypatch.setenv("REMQ_TRANSFER__IMPORT_BYTES", "10")
    assert "import_bytes" in remq("library", "load", f"{site}/lessons.jsonl").err


def test_the_async_client_streams_both_ways(rig):
    rig.note("When it rains", "Take a coat.")

    async def copy():
        async with AsyncClient("http://127.0.0.1") as client:
            transport = httpx.ASGITransport(create_app(rig.engine))
            client._http = httpx.AsyncClient(base_url="http://127.0.0.1", transport=transport)
            return await client.import_workspace("b", await client.export_workspace("w", "w.jsonl"))

    rig.finish(asyncio.run(copy()))
    assert contents(rig, "b") == ["Take a coat."]


def test_an_export_that_breaks_off_leaves_the_earlier_file(tmp_path, monkeypatch):
    def half():
        yield b"{}\n"
        raise httpx.ReadError("the connection was lost")

    monkeypatch.setattr("time.sleep", lambda _: None)
    client = Client("http://127.0.0.1")
    transport = httpx.MockTransport(lambda _: httpx.Response(200, content=half()))
    client._http = httpx.Client(base_url="http://127.0.0.1", transport=transport)
    (backup := tmp_path / "backup.jsonl").write_text("yesterday's")

    with pytest.raises(Outage):
        client.export_workspace("w", backup)

    assert (list(tmp_path.iterdir()), backup.read_text()) == ([backup], "yesterday's")
