"""The list of memories, and one memory's page."""

import json
import re

from playwright.sync_api import expect

from tests.support import runs
from tests.support.store_runs import cancelling


def test_a_playbooks_lines_open_runs_that_can_be_found_in_their_file(visit, tmp_path):
    rig, file = visit.serve(), tmp_path / "runs.jsonl"
    attempts = [cancelling(at, how) for at, how in enumerate(["pending", "delivered"] * 3)]
    file.write_text("".join(json.dumps(its | {"task_id": "42"}) + "\n" for its in attempts))
    visit.open("send")
    visit.choose(file)
    rig.finish(rig.client.list_jobs().items[0])
    visit.open("memories", kind="task:playbook")
    visit.follow("cancel")

    expect(visit.page.locator("ol.lines > li")).to_contain_text(["find_account", "get_order"])
    visit.page.locator(".lines summary", has_text="get_order").first.click()

    headers = visit.page.locator(".source > header")
    expect(headers).to_contain_text([re.compile(r"task 42.*runs\.jsonl:\d")] * 2)
    assert len(set(headers.locator("h3").all_text_contents())) == 2
    expect(visit.page.locator(".cited").first).to_contain_text("get_order")


def test_an_edit_that_lost_a_race_is_shown_the_newer_text_and_keeps_the_typing(visit):
    rig = visit.serve()
    [id_] = rig.learn(runs.refund()).result.created
    visit.open("memories", id=id_)
    visit.sees("Code, with no LLM")
    visit.press("Edit")
    visit.field("Content").fill("Mine.")
    rig.client.edit_memory("w", id_, when_to_use="Money back", content="Theirs.")

    visit.press("Save")
    expect(visit.dialog).to_contain_text("It now saysMoney back\n\nTheirs.")
    expect(visit.field("Content")).to_have_value("Mine.")
    visit.press("Save")

    visit.sees("A person, who rewrote it")
    memory = rig.client.get_memory("w", id_)
    assert (memory.when_to_use, memory.content) == ("Money back", "Mine.")


def test_a_list_shows_its_position_finds_phrases_and_keeps_its_place(visit):
    rig = visit.serve()
    kinds = ["gift card"] * 7 + ["card as a gift"] * 53
    notes = [{"when_to_use": f"Case {n}", "content": f"Use {k} {n}."} for n, k in enumerate(kinds)]
    rig.finish(rig.client.add_memories("w", notes))
    visit.open("memories")
    visit.field("Search").fill('"gift card"')
    visit.sees("7 memories")
    visit.field("Search").fill("gift")
    visit.sees("1–25 of 60 memories")
    visit.follow("Last")
    visit.sees("51–60 of 60")
    visit.follow("Previous")
    visit.sees("26–50 of 60")

    visit.main.locator("a.title").last.click()
    visit.follow("← Memories")

    visit.sees("26–50 of 60")
    expect(visit.field("Search")).to_have_value("gift")
    expect(visit.main.locator("a.title").last).to_be_in_viewport()


def test_tags_and_expiry_are_set(visit):
    rig = visit.serve()
    [id_] = rig.note("A refund is asked for", "Check the order.").result.created
    visit.open("memories", id=id_)

    visit.press("Tags and expiry")
    visit.field("Tags, with commas").fill("shop, v2")
    visit.field("Expires (leave empty for never)").fill("2999-01-02T03:04")
    visit.press("Save")

    visit.sees("Jan 2, 2999")
    memory = rig.client.get_memory("w", id_)
    assert (memory.tags, f"{memory.expires_at:%H:%M}") == (["shop", "v2"], "03:04")
