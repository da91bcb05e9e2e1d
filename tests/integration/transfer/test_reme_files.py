import json
from datetime import timedelta

import pytest
from sqlalchemy import text

from memory_ops.compat import folders
from memory_ops.lifecycle.transfer import submit
from memory_ops.lifecycle.transfer.read import read_records
from memory_ops.models.errors import CallerError, Forbidden, NotFound, PermanentError
from memory_ops.traces.files.budget import Budget
from tests.integration.transfer.workspace import (
    as_file,
    contents,
    exported,
    lesson,
    load,
    parsed,
    send,
)
from tests.support.faults import Failing, Interrupted

CALL = {
    "create_time": "2025-07-24 21:15:17",
    "tool_name": "search",
    "input": {"q": "kettles"},
    "output": "Error: quota exceeded",
    "token_cost": 12,
    "success": False,
    "time_cost": 0.5,
}
TOOL = lesson("t", memory_type="tool", when_to_use="search", tool_call_results=[CALL])
PERSON = lesson(
    "p", memory_type="personal", content="用户喜欢茶", target="ann", reflection_subject=""
)


def staged(rig):
    with rig.engine.ledger.read() as db:
        return [db.scalar(text(f"SELECT count(*) FROM import_{t}")) for t in ("uploads", "chunks")]


def test_a_dump_of_all_three_kinds_is_dumped_again_as_it_came(rig):
    used = lesson("pump", metadata={"freq": 4.0, "utility": 3})  # as a data frame writes it
    load(rig, as_file(used, PERSON, TOOL))

    dump = exported(rig, format="reme")
    task, person, tool = parsed(dump)

    assert list(task.items()) == list({**used, "workspace_id": "w"}.items())
    assert list(person.items()) == list({**PERSON, "workspace_id": "w"}.items())
    assert (list(tool), tool["when_to_use"], tool["content"]) == (
        list(TOOL),
        "search",
        TOOL["content"],
    )
    assert CALL.items() <= tool["tool_call_results"][0].items()
    assert "用户".encode() in dump
    assert rig.client.get_memory("w", "pump").outcomes.mean == 0.75
    assert load(rig, dump).result.created == []
    assert rig.client.get_tool("w", "search").calls == 1
    assert staged(rig) == [0, 0]
    rig.finish(folders.submit_copy(rig.engine, "w", "copy"))
    assert rig.client.get_tool("copy", "search").guide.text == TOOL["content"]


def stored_locally(memory):
    inner = {k: v for k, v in memory.items() if k not in ("memory_id", "when_to_use")}
    inner["metadata"] = json.dumps(inner["metadata"])
    keys = {"unique_id": memory["memory_id"], "content": memory["when_to_use"]}
    return {**keys, "vector": [0.1, 0.2], "metadata": inner}


def in_the_older_layout(memory):
    kept = {name: memory[name] for name in ("when_to_use", "content")}
    metadata = {"author": memory["author"], "created_time": memory["time_created"]}
    return {"experience_id": memory["memory_id"], **kept, "score": None, "metadata": metadata}


@pytest.mark.parametrize(
    "write",
    [
        lambda memory: as_file(stored_locally(memory)),
        lambda memory: as_file(in_the_older_layout(memory)),
        lambda memory: json.dumps([memory], indent=2).encode(),
        lambda memory: json.dumps(
            {"answer": "", "metadata": {"memory_list": [memory]}}, indent=2
        ).encode(),
        lambda memory: f"\r\n{json.dumps(memory)}\r\n\r\n".encode("utf-8-sig"),
        lambda memory: json.dumps(memory).encode("utf-16"),
    ],
)
def test_each_layout_gives_the_same_memory(make_rig, write):
    engine, content = make_rig().engine, write(lesson("pump"))
    blocks = [bytes([byte]) for byte in content]
    [(_, read)] = read_records(engine, blocks, "w", Budget(engine.settings.limits))
    assert (read.id, read.when_to_use, read.content, read.author, read.created_at.day) == (
        "pump",
        "When the pump breaks",
        "Restart the pump.",
        "some-model",
        24,
    )


def test_only_exact_duplicates_merge_and_no_memory_is_lost_to_a_taken_id(make_rig):
    rig, pump = make_rig(), lesson("pump")
    twin, reworded = {**pump, "memory_id": "twin"}, {**pump, "content": "Always restart the pump!"}
    file = as_file(pump, twin, reworded)

    first, again = load(rig, file), load(rig, file)

    assert contents(rig) == ["Restart the pump.", "Always restart the pump!"]
    assert first.result.created[0] == "pump"
    assert (len(first.result.skipped), len(again.result.skipped)) == (1, 3)
    assert again.result.created == again.result.updated == []


def test_reverting_a_library_leaves_what_was_there_and_it_loads_again(make_rig):
    rig, file = make_rig(), as_file(lesson("pump"), lesson("fan"))
    rig.note("When the pump breaks", "Restart the pump.")
    job = load(rig, file)
    assert [memory.support for memory in rig.memories()] == [2, 1]

    rig.finish(rig.client.revert_job(job.id))
    assert [memory.support for memory in rig.memories()] == [1]

    load(rig, file)
    assert rig.client.retrieve("w", "the fan breaks").memories[0].id == "fan"


@pytest.mark.parametrize(
    ("line", "says"),
    [
        (b'{"content": "cut sho', "not valid JSON"),
        (b"42", "not a JSON object"),
        (b'{"when_to_use": "caf\xe9", "content": "x"}', "not UTF-8"),
        (b'{"messages": [], "score": 1}', "not a memory"),
        (b'{"when_to_use": "x"}', "no `content`"),
        (as_file(lesson("x", memory_type="dream")), "`memory_type`"),
        (as_file(lesson("x", time_created="last week")), "`time_created`"),
        (b"[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_line_is_named_and_changes_nothing(make_rig, line, says):
    rig = make_rig()
    good = as_file(*(lesson(f"part {number}") for number in range(260)))
    answer = send(rig, good + b"\n" + line, replace=True)
    assert answer.status_code == 422
    assert answer.json()["detail"].startswith("line 262: ")
    assert says in answer.json()["detail"]
    assert (staged(rig), rig.client.list_jobs().items) == ([0, 0], [])


def test_replacing_serves_the_old_memories_until_the_new_are_embedded(make_rig):
    rig, seen = make_rig(), []
    load(rig, as_file(lesson("pump")))
    real = rig.engine.embedder
    rig.swap(embedder=Failing(real, "embed", PermanentError("the model is gone")))
    job = rig.finish(
        rig.client.get_job(send(rig, as_file(lesson("fan")), replace=True).json()["id"])
    )
    assert (job.status, contents(rig)) == ("failed", ["Restart the pump."])

    rig.swap(embedder=Interrupted(real, "embed", lambda: seen.extend(contents(rig))))
    rig.finish(rig.client.retry_job(job.id))

    assert seen == ["Restart the pump."]
    assert [
        memory.id for memory in rig.client.retrieve("w", "the pump or the fan breaks").memories
    ] == ["fan"]


def test_an_import_is_redacted_before_it_is_stored_and_dropped_once_abandoned(
    make_rig, monkeypatch
):
    rig, secret = make_rig(), "ghp_" + "a1B2" * 9
    tool = {**TOOL, "tool_call_results": [{**CALL, "input": {"password": "hunter22x"}}]}
    job_id = send(rig, as_file(lesson("pump", content=f"Use {secret}"), tool)).json()["id"]
    with rig.engine.ledger.read() as db:
        stored = db.scalar(text("SELECT records FROM import_chunks"))
    assert "Use [REDACTED]" in stored
    assert secret not in stored and "hunter22x" not in stored

    monkeypatch.setattr(submit, "KEPT_FOR_RETRY", timedelta(0))
    submit.drop_abandoned(rig.engine)
    assert staged(rig) == [1, 1]
    rig.client.cancel_job(job_id)
    submit.drop_abandoned(rig.engine)
    assert staged(rig) == [0, 0]
    assert rig.finish(rig.client.retry_job(job_id)).error.code == "import_expired"


def test_the_route_keeps_its_limit_its_keys_and_its_role(make_rig):
    rig, file, once = (
        make_rig(transfer={"import_bytes": 1_000}),
        as_file(lesson("pump")),
        {"Idempotency-Key": "k"},
    )
    for too_large in (file * 9, iter([file] * 9)):
        assert "transfer.import_bytes" in send(rig, too_large).json()["detail"]
    assert "no records" in send(rig, b"\n").json()["detail"]
    assert send(rig, file, headers={"Content-Type": "text/plain"}).status_code == 415
    assert send(rig, file, headers=once).json()["id"] == send(rig, file, headers=once).json()["id"]
    assert send(rig, file * 2, headers=once).status_code == 409
    assert staged(rig) == [1, 1]
    assert rig.http.get("/v1/workspaces/nowhere/export").status_code == 404

    key = rig.client.create_key("agent", role="write").secret
    assert send(rig, file, headers={"Authorization": f"Bearer {key}"}).status_code == 403


def test_dump_load_and_copy_keep_ids_and_embed_nothing_twice(make_rig, tmp_path):
    rig = make_rig()
    load(rig, as_file(lesson("pump")))
    load(rig, as_file(lesson("fan")), "other")
    rig.swap(embedder=Failing(rig.engine.embedder, "embed", PermanentError("embedded again")))

    assert folders.dump(rig.engine, "w", "./dumps/") == 1
    assert folders.dump(rig.engine, "nowhere", "./dumps/") is None
    assert rig.finish(folders.submit_copy(rig.engine, "other", "w")).result.created == ["fan"]
    with pytest.raises(NotFound):
        folders.submit_load(rig.engine, "w", "./missing")
    assert [memory.id for memory in rig.memories()] == ["pump", "fan"]

    assert rig.finish(folders.submit_load(rig.engine, "w", "dumps")).status == "succeeded"
    assert [memory.id for memory in rig.memories()] == ["pump"]
    assert [path.name for path in (tmp_path / "dumps").iterdir()] == ["w.jsonl"]


def test_server_paths_stay_in_their_folders(make_rig, tmp_path):
    inside, outside = tmp_path / "in", tmp_path / "in-not"
    for folder in (inside, outside):
        folder.mkdir()
    (inside / "link").symlink_to(outside)
    (inside / "loop").symlink_to("loop")
    (inside / "w.jsonl").symlink_to(outside / "w.jsonl")
    rig = make_rig(transfer={"folders": [inside]})
    load(rig, as_file(lesson("pump")))

    for act in (folders.dump, folders.submit_load):
        links = (inside / "link", inside / "loop/../link", inside)
        for path in (outside, inside / ".." / "in-not", *links, "."):
            with pytest.raises(Forbidden, match=r"transfer\.folders"):
                act(rig.engine, "w", str(path))
        for workspace, path in (("../in-not/w", str(inside)), ("w", f"{inside}/\0")):
            with pytest.raises(CallerError):
                act(rig.engine, workspace, path)
    assert list(outside.iterdir()) == []
    assert folders.dump(rig.engine, "w", str(inside / "new")) == 1


def test_a_gateway_on_the_network_has_no_folder_by_default(make_rig):
    with pytest.raises(Forbidden):
        folders.dump(make_rig(host="0.0.0.0", open_to_network=True).engine, "w", ".")


def test_every_memory_file_of_remes_library_loads(make_rig, public_data):
    rig = make_rig()
    rig.swap(embedder=_ReadsNothing(rig.engine.embedder))
    sizes = {
        "appworld": 193,
        "bfcl_v3": 474,
        "research_plan": 295,
        "task_memory": 3,
        "personal_memory": 6,
    }
    for name, size in sizes.items():
        result = load(
            rig, (public_data / "reme-library" / f"{name}.jsonl").read_bytes(), name
        ).result
        assert rig.client.get_workspace(name).memories == size - len(result.skipped), name
    found = rig.client.retrieve("appworld", "verify the API documentation for required parameters")
    assert "API documentation" in found.memories[0].content


class _ReadsNothing:
    """Leaves the search to words, which spares a thousand embeddings."""

    def __init__(self, real):
        self.model, self.embed = real.model, real.embed

    def understands(self, text):
        return False
