import json

import pytest

from memory_ops.kinds.personal.transfer import Claim
from memory_ops.ledger.wipe import all_tables
from memory_ops.lifecycle.transfer.export import export
from memory_ops.lifecycle.transfer.record_types import record_types
from memory_ops.lifecycle.transfer.records import Link
from tests.integration.transfer.workspace import (
    PROFILES_AT_ONCE,
    PUSH,
    VERSION_1,
    as_file,
    contents,
    exported,
    fill,
    load,
    parsed,
    send,
    tell,
)
from tests.support import runs

NESTED = {"contribution_sources": Link, "personal_claims": Claim}
LEFT_OUT = {
    "the store's": "api_keys token_use audit index_generations outages",
    "work": "jobs parts reverts index_pending guide_schedule import_uploads import_chunks",
    "worked out again from the calls": "tool_tallies tool_tasks paired_calls rule_schedule",
    "worked out again from the memories": "memory_subjects compose_pending",
    "about work and erasures under way": "import_users erasure_marks spans span_traces",
    "secrets, and addresses that only an admin may set": "webhooks webhook_events",
    "true only where the experiment ran": "runs servings holdouts experiments run_fences",
    "part of the records of runs": "stopped_calls",
}
COLUMNS_LEFT_OUT = {
    "given by the import": "seq workspace job_id part_id statements_part facts_part since",
    "worked out again": "wording_key embedded_with vector task_key run_name rule_for",
    "worked out again, by the gate": "awaits_review",
    "worked out again, to pair calls": "way input_key output_key not_before not_after",
    "written as ids": "contribution message call_seq call_seqs state",
}


def body(content):
    """Withdrawals name jobs, which stay behind."""
    records = parsed(content)[1:]
    return [{**its, "withdrawn_by": bool(its.get("withdrawn_by"))} for its in records]


def test_every_table_and_column_is_carried_or_deliberately_left_out(make_rig):
    types = record_types(make_rig().engine).values()
    carried = {its.table.name: its.model for its in types} | NESTED
    tables = {table.name: table for table in all_tables()}
    assert tables.keys() - carried.keys() == set(" ".join(LEFT_OUT.values()).split())
    left_out = set(" ".join(COLUMNS_LEFT_OUT.values()).split())
    del carried["workspaces"]  # only whether review is on
    for name, model in carried.items():
        assert set(tables[name].c.keys()) - left_out <= model.model_fields.keys(), name


def test_the_types_of_record_keep_the_order_of_version_1(make_rig):
    released = dict.fromkeys(its["record"] for its in parsed(VERSION_1.read_bytes())[1:-1])
    assert [name for name in record_types(make_rig().engine) if name in released] == [*released]


def test_a_workspace_comes_back_whole_from_another_ledger_and_name(
    make_rig, llm_settings, postgres, tmp_path
):
    home = make_rig(llm=llm_settings, flows=PROFILES_AT_ONCE)
    away = make_rig(database_url=postgres.new_database(), data_dir=tmp_path / "away")
    fill(home)
    first = exported(home)
    assert {its["record"] for its in parsed(first)} | {"review"} == {
        "header",
        *record_types(home.engine),
        "end",
    }

    load(away, first, "abroad")
    for tool in ("bash", "search"):
        guide = home.client.get_tool("w", tool).guide
        assert away.client.get_tool("abroad", tool).guide.text == guide.text
    assert away.client.get_user("abroad", "ann").profile == home.client.get_user("w", "ann").profile
    assert away.client.list_tools("abroad") == home.client.list_tools("w")
    assert load(away, first, "abroad").result.created == []

    load(home, exported(away, "abroad"), replace=True)
    assert body(exported(home)) == body(first)
    assert load(home, first).result.updated == []
    assert body(exported(home)) == body(first)
    assert away.client.retrieve("abroad", "a build hangs").memories[0].outcomes.scored == 1


def test_two_copies_in_one_store_go_on_learning_apart(make_rig, llm_settings):
    rig = make_rig(llm=llm_settings)
    for workspace in ("a", "b"):
        load(rig, VERSION_1.read_bytes(), workspace)
    untouched, before = body(exported(rig, "b")), contents(rig, "a")
    said = ["I work at Acme", "I work at Birch", "I play chess"]

    for repeat in (rig.learn(PUSH, workspace="a"), tell(rig, "a", *said, month=7)):
        assert [skip.reason for skip in repeat.result.skipped] == ["duplicate"]
    move = tell(rig, "a", *said, "I work at Cedar", month=9)
    assert "The user works at Birch." in contents(rig, "a", status="superseded")
    changed = rig.learn(runs.distinct(7, run_id="push"), workspace="a")
    assert changed.result.updated
    assert body(exported(rig, "b")) == untouched

    for job in (changed, move):
        rig.finish(rig.client.revert_job(job.id))
    assert sorted(contents(rig, "a", kind="personal")) == sorted(
        contents(rig, "b", kind="personal")
    )
    assert set(contents(rig, "a", kind="task")) <= set(before)
    [note] = (m for m in rig.memories("a") if m.content == "Clear the build cache.")
    assert rig.client.rollback_memory("a", note.id, 1).content == "Clear the cache."


def test_an_import_is_reverted_and_can_then_be_made_again(make_rig):
    rig = make_rig()
    rig.note("When it rains", "Take a coat.")
    job = load(rig, VERSION_1.read_bytes())
    imported = sorted(contents(rig))

    rig.finish(rig.client.revert_job(job.id))
    assert contents(rig) == ["Take a coat."]
    assert rig.client.list_tools("w").items == []

    load(rig, VERSION_1.read_bytes())
    rig.finish(rig.client.update_guide("w", "bash"))
    assert len(contents(rig)) == len(imported)
    assert set(contents(rig, kind="task") + contents(rig, kind="personal")) <= set(imported)


def test_what_two_workspaces_learned_from_the_same_run_counts_once(make_rig):
    rig = make_rig()
    rig.learn(PUSH, runs.refund(), workspace="other")
    rig.learn(PUSH)

    load(rig, exported(rig, "other"))

    assert sorted(contents(rig)) == sorted(contents(rig, "other"))
    assert {memory.support for memory in rig.memories()} == {1}
    assert rig.client.get_tool("w", "bash").calls == 3


def test_an_export_is_of_one_moment(rig, monkeypatch):
    monkeypatch.setattr("memory_ops.lifecycle.transfer.export._BLOCK_BYTES", 1)
    rig.note("When it rains", "Take a coat.")
    blocks = export(rig.engine, "w")
    start = next(blocks) + next(blocks)
    rig.note("When it snows", "Take boots.")

    load(rig, start + b"".join(blocks), "copy")

    assert contents(rig, "copy") == ["Take a coat."]


@pytest.mark.parametrize(
    ("spoil", "says"),
    [
        (lambda lines: lines[:-1], "cut short"),
        (lambda lines: lines[:1], "cut short"),
        (lambda lines: lines[:3] + lines[4:], "lines were lost"),
        (lambda lines: [*lines[:-1], {**lines[-1], "records": "21"}], "`records`: must be a whole"),
        (lambda lines: lines[1:], "line 1: this is part of a Remq export"),
        (lambda lines: lines + lines, "has ended"),
        (lambda lines: [lines[0], lines[-2], *lines[1:]], "line 3: the record is out of order"),
        (lambda lines: [{**lines[0], "version": 2}, *lines[1:]], "upgrade Remq"),
        (lambda lines: [lines[0], {**lines[1], "score": 7}], "line 2: `score`"),
        (lambda lines: [lines[0], {**lines[1], "content": {"messages": 3}}], "line 2: `content"),
    ],
)
def test_a_damaged_export_is_refused(make_rig, spoil, says):
    rig = make_rig()
    answer = send(rig, as_file(*spoil(parsed(VERSION_1.read_bytes()))))
    assert (answer.status_code, answer.json()["code"]) == (422, "invalid_import")
    assert says in answer.json()["detail"]
    assert rig.client.list_workspaces().items == []


def test_a_record_that_refers_to_nothing_fails_the_job_and_changes_nothing(make_rig):
    rig = make_rig()
    rig.note("When it rains", "Take a coat.")
    lines = parsed(VERSION_1.read_bytes())
    at = [its["record"] for its in lines].index("contribution")
    lines[at]["memory_id"] = "nowhere"

    job = rig.finish(rig.client.get_job(send(rig, as_file(*lines), replace=True).json()["id"]))

    assert job.error.message.startswith(f"line {at + 1}: the contribution's memory")
    assert contents(rig) == ["Take a coat."]


def test_a_header_with_another_name_cannot_tie_two_workspaces_together(make_rig):
    rig = make_rig()
    rig.note("When it rains", "Take a coat.")
    header, *rest = parsed(exported(rig))
    answer = send(rig, as_file({**header, "workspace": "b"}, *rest), "b")
    assert "in use in another" in rig.finish(rig.client.get_job(answer.json()["id"])).error.message


def test_secrets_written_into_an_export_are_redacted(make_rig):
    rig, secret = make_rig(), "ghp_" + "a1B2" * 9
    text = VERSION_1.read_text()
    for words in ("Acme", "git push", "build cache", "clearer", "It said", "Check the arguments"):
        assert words in text
        text = text.replace(words, f"{words} {secret} ")
    load(rig, text.encode())
    assert secret not in json.dumps(parsed(exported(rig)))
