"""Shared text goes out as Markdown and as Agent Skills, and edited Markdown comes back."""

import gzip
import re
from pathlib import Path

import pytest
import skills_ref

from memory_ops.models.errors import CallerError
from tests.support import shop_runs
from tests.support.cli import Command
from tests.support.store_runs import cancelling, doing, readdressing

END = "<!-- remq:end"
SECRET = "Please cancel my order of the zolpidem for Aunt Wilhelmina."


@pytest.fixture
def lite(make_rig):
    return make_rig()


def markdown(rig, workspace="w", **params):
    answer = rig.http.get(
        f"/v1/workspaces/{workspace}/export", params={"format": "markdown", **params}
    )
    assert answer.headers["content-type"] == "text/markdown; charset=utf-8"
    return answer.text


def load(rig, file, workspace="w", **options):
    Path("in.md").write_bytes(file.encode() if isinstance(file, str) else file)
    job = rig.finish(rig.client.import_workspace(workspace, "in.md", **options))
    assert job.status == "succeeded", job.error
    return job


def words(rig, workspace="w"):
    return {m.when_to_use: m.content for m in rig.memories(workspace, status="active")}


def playbook(rig):
    return next(m for m in rig.memories() if m.metadata.get("type") == "playbook")


def update_guides(rig, workspace="w"):
    for tool in rig.client.list_tools(workspace).items:
        rig.finish(rig.client.update_guide(workspace, tool.tool))


def test_only_shared_text_in_use_is_exported(lite):
    lite.learn(doing(1, SECRET, "cancel_order"))
    lite.note("It rains", "Take a coat.")
    lite.note("Her diet", "Ann is vegan.", kind="personal", user="ann")
    [old] = lite.note("It snows", "Take skis.").result.created
    lite.client.edit_memory("w", old, status="retired")

    file = markdown(lite, own_words=True)
    assert "Take a coat." in file
    assert "`cancel_order`" in file
    assert not re.search("zolpidem|Wilhelmina|vegan|skis|example.org|W4001", file)


def test_a_single_users_words_leave_only_when_asked_for(lite, monkeypatch, capsys):
    lite.learn(doing(1, SECRET, "cancel_order"))
    calls = [
        {"tool": "dose", "input": {"drug": "zolpidem"}, "output": f"ok {n}"} for n in range(30)
    ]
    lite.finish(lite.client.add_tool_calls("w", [{**call, "success": True} for call in calls]))
    lite.client.edit_workspace("w", single_user=True)
    update_guides(lite)
    remq = Command(lite, monkeypatch, capsys)

    plain = remq("export", "-w", "w", "--format", "markdown")
    assert "`cancel_order`" in plain.out
    assert "zolpidem" not in plain.out
    assert "--own-words" in plain.err
    own = remq("export", "-w", "w", "--format", "markdown", "--own-words").out
    assert "Please cancel my order of the zolpidem" in own
    assert 'such as "zolpidem"' in own
    remq("export", "skills", "-w", "w", "--format", "skills")
    [skill] = Path("skills").glob("*/SKILL.md")
    assert "zolpidem" not in skill.read_text()


def test_runs_that_teach_nothing_new_leave_the_file_as_it_is(lite):
    def learn(start):
        runs = shop_runs.history(start)
        lite.learn(*runs, *(readdressing(start + 50 + n) for n in range(8)))
        update_guides(lite)
        return markdown(lite), words(lite)

    (before, counted), (after, counted_again) = learn(0), learn(100)
    assert {"playbook", "rule", "guide"} <= set(re.findall(r"<!-- remq (\w+)", before))
    assert all(
        counted[when] != counted_again[when]
        for when in counted.keys() & counted_again.keys()
        if "rder" in when
    )
    assert after == before


def test_an_unchanged_file_changes_nothing_and_learning_goes_on(lite):
    lite.learn(*map(cancelling, range(3)))
    file = markdown(lite)
    lite.learn(*(cancelling(n, "shipped") for n in range(3, 7)))
    before = lite.memories()
    assert markdown(lite) != file

    windows = file.replace("\n", "\r\n")
    for saved in (file, windows.encode("utf-8-sig"), gzip.compress(windows.encode("utf-16"))):
        result = load(lite, saved).result
        assert (result.created, result.updated, result.skipped) == ([], [], [])
    assert lite.memories() == before


def test_edits_additions_and_strikes_apply_once_and_can_be_reverted(rig):
    rig.learn(*map(cancelling, range(3)))
    for when, content in {"It rains": "Take a coat.", "It snows": "Ski.", "Fog": "Wait."}.items():
        rig.note(when, content)
    before, book = words(rig), playbook(rig)
    file = markdown(rig).replace("1. `find_account`", "1. Greet them, then `find_account`")
    file = file.replace("### It rains", "### It pours").replace("### It snows", "### ~~It snows~~")
    file = file[: file.index("### Fog")] + f"### A tap drips\n\nShut the valve.\n\n{END} -->\n"

    job = load(rig, file)
    assert (len(job.result.created), len(job.result.updated)) == (1, 3)
    after = words(rig)
    assert "Greet them" in after.pop(book.when_to_use)
    assert after == {"It pours": "Take a coat.", "Fog": "Wait.", "A tap drips": "Shut the valve."}
    assert "Shut the valve." in rig.client.retrieve("w", "the tap drips").text
    assert "Greet them" in rig.client.retrieve("w", "Please cancel my order of the vase").text
    again = load(rig, file).result
    assert (again.created, again.updated, again.skipped) == ([], [], [])
    actions = [entry.action for entry in rig.client.list_audit("w").items]
    assert (actions.count("memory.edited"), actions.count("memory.retired")) == (2, 1)

    rig.finish(rig.client.revert_job(job.id))
    assert words(rig) == before
    rig.learn(cancelling(9))
    assert "[4/4]" in playbook(rig).content
    load(rig, file)
    assert words(rig).keys() == {book.when_to_use, *after}


def test_a_revert_spares_other_edits(lite):
    [id_] = lite.note("It rains", "Take a coat.").result.created
    lite.client.edit_memory("w", id_, content="Take a hat.")
    file = markdown(lite)
    first, second = (load(lite, file.replace("a hat", new)) for new in ("a cape", "a boat"))
    lite.client.edit_memory("w", id_, when_to_use="It pours")

    lite.finish(lite.client.revert_job(first.id))
    assert words(lite) == {"It pours": "Take a boat."}
    lite.finish(lite.client.revert_job(second.id))
    assert words(lite) == {"It pours": "Take a hat."}


def test_a_section_that_a_person_added_is_edited_by_the_next_import(lite):
    lite.note("It rains", "Take a coat.")
    file = markdown(lite).replace(END, f"### A tap drips\nShut it. password: hunter2x9\n{END}")
    load(lite, file)
    assert "hunter2x9" not in words(lite)["A tap drips"]
    job = load(lite, file.replace("Shut it. password: hunter2x9", "Mend it.") + "\n## Ours\nText")
    assert words(lite) == {"It rains": "Take a coat.", "A tap drips": "Mend it."}
    assert [skip.reason for skip in job.result.skipped] == ["after_the_end"]


def test_the_file_brings_back_nothing_erased_or_retired(lite):
    [erased] = lite.note("It rains", "Take a coat.").result.created
    [retired] = lite.note("It snows", "Take skis.").result.created
    file = markdown(lite)
    lite.finish(lite.client.erase_memory("w", erased))
    lite.client.edit_memory("w", retired, status="retired")

    assert load(lite, file).result.skipped == []
    skipped = load(lite, file.replace("Take", "Bring")).result.skipped
    assert [skip.reason for skip in skipped] == ["not_active"] * 2
    assert words(lite) == {}


def test_a_new_workspace_serves_the_file(rig):
    rig.learn(*shop_runs.history(), *map(readdressing, range(50, 53)))
    update_guides(rig)
    file = markdown(rig)

    job = load(rig, file, "new")
    assert len(job.result.created) == file.count("\n### ")
    assert load(rig, file, "new").result.created == []
    assert "`update_address`" in rig.client.retrieve("new", "I need to change my address").text
    assert "`cancel_order`" in rig.client.retrieve("new", "cancel", tools=["cancel_order"]).text
    lines = [
        {*re.sub("(?m)^(<!--|## ).*", "", its).splitlines()} for its in (file, markdown(rig, "new"))
    ]
    assert lines[0] == lines[1]
    imported = markdown(rig, "new")
    rig.finish(rig.client.revert_job(job.id))
    assert words(rig, "new") == {}
    load(rig, file, "new")
    assert markdown(rig, "new") == imported


def test_bad_markdown_changes_nothing(lite):
    lite.note("It rains", "Take a coat.")
    file = markdown(lite).replace("a coat", "a hat")
    for bad, options, why in [
        (file.replace(END, f"### Empty\n{END}"), {}, "line 18: the section needs"),
        ("# Notes\nBe kind.\n", {}, "must come from an export"),
        (file, {"replace": True}, "can't replace"),
    ]:
        with pytest.raises(CallerError, match=why):
            load(lite, bad, **options)
    assert words(lite) == {"It rains": "Take a coat."}


def test_an_export_keeps_the_rest_of_agents_md(lite, monkeypatch, capsys):
    remq, file = Command(lite, monkeypatch, capsys), Path("AGENTS.md")
    file.write_text("[![CI](ci.svg)](ci)\n\n# Ours\nRun the tests.\n")
    lite.note("It rains", "Take a coat.")
    remq("export", "AGENTS.md", "-w", "w")
    file.write_text(file.read_text().replace("a coat", "a hat") + "\n# More\nBe kind.\n")

    assert "1 updated" in remq("import", "AGENTS.md", "-w", "w").out
    remq("export", "AGENTS.md", "-w", "w")
    ours = "[![CI](ci.svg)](ci)\n\n# Ours\nRun the tests.\n\n{}\n# More\nBe kind.\n"
    assert file.read_text() == ours.format(markdown(lite))
    assert words(lite) == {"It rains": "Take a hat."}


def test_skills_are_valid_keep_their_names_and_go_with_their_playbooks(lite):
    def exported():
        lite.client.export_workspace("w", "skills", format="skills")
        return sorted(its.name for its in Path("skills").iterdir() if its.name != "ours")

    Path("skills/ours").mkdir(parents=True)
    Path("skills/ours/SKILL.md").write_text("---\nname: ours\n---\n")
    lite.learn(cancelling(0), readdressing(1))
    names = exported()
    assert [name[:-9] for name in names] == ["cancel-order", "update-address"]
    assert [skills_ref.validate(Path("skills", name)) for name in names] == [[], []]

    lite.learn(*(cancelling(n, status) for n, status in enumerate(["pending", "shipped"] * 3, 2)))
    assert exported() == names
    [book] = [m for m in lite.memories() if "update_address" in m.content]
    lite.client.edit_memory("w", book.id, status="retired")
    assert exported() == names[:1]
    assert Path("skills/ours/SKILL.md").exists()


def test_the_airline_runs_make_a_small_file_with_nobodys_details(lite, public_data):
    runs = public_data / "tau-bench-airline" / "gpt-4o-airline.jsonl"
    for job in lite.client.ingest("w", runs).jobs:
        lite.finish(job)
    update_guides(lite)
    file = markdown(lite)
    skills = list(lite.client.export_workspace("w", "skills", format="skills").iterdir())

    assert len(file.encode()) < 30_000
    assert len(skills) == file.count("<!-- remq playbook") > 3
    assert not any(map(skills_ref.validate, skills))
    fields = "first_name|last_name|address[12]|zip|email|dob|user_id|reservation_id|payment_id|id"
    details = set(re.findall(rf'"(?:{fields})\\*": \\*"([^"\\]+)', runs.read_text()))
    assert len(details) > 500
    text = file + "".join((skill / "SKILL.md").read_text() for skill in skills)
    assert [its for its in details if re.search(rf"(?i)\b{re.escape(its)}\b", text)] == []


def test_an_old_file_undoes_no_newer_edit(lite):
    [id_] = lite.note("A refund is asked for", "Be brief.").result.created
    file = markdown(lite)
    load(lite, file.replace("Be brief.", "Be kind."))
    assert [skip.reason for skip in load(lite, file).result.skipped] == ["edited_since"]
    lite.client.edit_memory("w", id_, content="Never refund over 500.")

    job = load(lite, file.replace("Be brief.", "Be quick."))

    assert [skip.reason for skip in job.result.skipped] == ["edited_since"]
    assert lite.client.get_memory("w", id_).content == "Never refund over 500."


def test_under_review_a_waiting_section_can_be_mended_and_a_waiting_edit_shows_nothing(lite):
    calls = [{"tool": "dose", "input": {"drug": "zolpidem"}, "success": True}] * 30
    lite.client.edit_workspace("w", single_user=True)
    lite.finish(lite.client.add_tool_calls("w", [its | {"id": n} for n, its in enumerate(calls)]))
    update_guides(lite)
    lite.client.edit_workspace("w", review=True)
    file = markdown(lite, own_words=True).replace("- Calls that", "- Most calls that")

    for text in ("Do itt.", "Do it."):
        load(lite, file.replace("<!-- remq:end", f"### New\n\n{text}\n\n<!-- remq:end"))

    assert "zolpidem" in file and "zolpidem" not in markdown(lite)
    assert "Do it." in [its.proposed.content for its in lite.client.list_proposals("w").items]
