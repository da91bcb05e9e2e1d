"""The inbox, as a team's lead uses it."""

import json

from playwright.sync_api import expect

from memory_ops.memories.review.counts import without_counts
from tests.support.store_runs import cancelling


def turn_on(visit):
    visit.open("review")
    visit.press("Turn review on")
    visit.press("Turn review on")
    visit.sees("Nothing awaits review")


def test_by_keyboard_and_in_bulk(visit):
    rig, keys = visit.serve(), visit.page.keyboard
    turn_on(visit)
    for thing in ("refund", "parcel", "invoice", "receipt", "voucher", "<img src=x>"):
        rig.note(f"A {thing} is asked for", f"Look the {thing} up.")
    visit.open("overview")
    visit.sees("6 proposals await review")
    visit.follow("Review them")
    visit.sees("6 waiting", "Look the refund up.")

    keys.press("a")
    visit.sees("5 waiting", "Look the parcel up.")
    keys.type("rNot ours\n")
    visit.sees("4 waiting")
    keys.press("e")
    visit.field("Content").fill("Ask accounts.")
    visit.press("Approve")
    visit.sees("3 waiting")
    keys.type("xjx")
    visit.press("Approve these")
    visit.press("Approve")

    visit.sees("1 waiting", "Look the <img src=x> up.")
    statuses = [memory.status for memory in rig.memories(status="all")]
    assert statuses == ["active", "retired", "active", "active", "active", "pending"]
    assert rig.memories()[1].content == "Ask accounts."
    assert ("memory.rejected", "Not ours") in [
        (entry.action, entry.reason) for entry in rig.client.list_audit("w").items
    ]


def test_a_key_pressed_the_moment_a_dialog_closes_is_not_typed_into_it(visit):
    rig = visit.serve()
    turn_on(visit)
    for thing in ("refund", "parcel"):
        rig.note(f"A {thing} is asked for", f"Look the {thing} up.")
    visit.open("overview")
    visit.follow("Review them")
    visit.sees("2 waiting")
    visit.page.keyboard.press("j")
    visit.page.keyboard.press("r")
    visit.dialog.evaluate(
        """(dialog) => new MutationObserver(() => {
            const pressed = new KeyboardEvent("keydown", { key: "e", bubbles: true });
            document.activeElement.dispatchEvent(pressed);
        }).observe(dialog, { attributeFilter: ["open"] })"""
    )
    visit.page.keyboard.type("Not ours\n")

    expect(visit.field("Content")).to_have_value("Look the refund up.")


def test_a_change_shows_its_lines_and_one_that_moved_on_is_not_approved_unread(visit):
    rig = visit.serve()
    rig.learn(cancelling(10))
    rig.client.edit_workspace("w", review=True)
    rig.learn(*(cancelling(at, how) for at, how in enumerate(["pending", "delivered"] * 3)))
    [change] = [its for its in rig.client.list_proposals("w").items if its.type == "playbook"]
    visit.open("review", proposal=change.id)
    expect(visit.page.locator("ins").last).to_contain_text("start_pickup")
    visit.sees("Changed playbook", "The runs behind each line")

    rig.learn(*(cancelling(at, "shipped") for at in range(20, 26)))
    visit.press("Approve")

    expect(visit.page.locator("#toast")).to_contain_text("changed while you read")
    assert "start_pickup" not in rig.client.get_memory("w", change.id).content


def test_only_what_a_lead_approves_of_the_airline_runs_is_served(visit, public_data, tmp_path):
    rig, keys = visit.serve(), visit.page.keyboard
    every = (public_data / "tau-bench-airline/gpt-4o-airline.jsonl").read_text().splitlines()
    (first := tmp_path / "first.jsonl").write_text("\n".join(every[:50]))
    turn_on(visit)
    visit.open("send")
    visit.choose(first)
    rig.finish(rig.client.list_jobs().items[0])
    approved, rejected, edited, *rest = rig.client.list_proposals("w").items
    visit.open("review")

    keys.press("a")
    visit.sees(f"{len(rest) + 2} waiting")
    keys.type("r\n")
    visit.sees(f"{len(rest) + 1} waiting")
    keys.press("e")
    visit.field("Content").fill("Ask a supervisor.")
    visit.press("Approve")
    visit.sees(f"{len(rest)} waiting")
    read = rig.client.memory_triggers("w", approved.id).content
    rig.learn(*map(json.loads, every[50:100]))
    rig.close()
    rig = visit.serve()

    served = {its.id: rig.client.memory_triggers("w", its.id).content for its in rig.memories()}
    assert served.keys() == {approved.id, edited.id} and served[edited.id] == "Ask a supervisor."
    assert {*advice(served[approved.id])} <= {*advice(read)}
    assert rejected.id not in [its.id for its in rig.client.list_proposals("w").items]


def advice(content):
    return (without_counts(line).lstrip("0123456789.- ") for line in content.splitlines())
