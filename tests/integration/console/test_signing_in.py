"""Signing in with a key, what it then may do, and losing it."""

import json

import pytest
from playwright.sync_api import expect

from tests.support import runs


def test_a_link_survives_a_wrong_key_and_the_key_is_kept_nowhere_else(visit):
    rig = visit.serve()
    [memory_id] = rig.note("A refund is asked for", "Check the order.").result.created
    rig.note("Hidden", "Theirs.", workspace="theirs")
    key = rig.client.create_key("reader", "read", workspaces=["w"])
    visit.open("memories", id=memory_id)

    visit.page.keyboard.type("remq_wrong\n")
    visit.sees("unknown or has been revoked")
    visit.sign_in(f" {key.secret} ")
    visit.sees("Check the order.")
    expect(visit.field("Workspace").locator("option")).to_have_text(["w"])
    visit.open("overview", "theirs")
    visit.sees("not for this workspace")
    visit.open("send")
    visit.sees("Bearer $REMQ_API_KEY")
    assert key.secret not in visit.page.content() + json.dumps(visit.page.context.storage_state())

    visit.press("Sign out")
    visit.sees("This Remq needs a key")
    assert visit.page.evaluate("sessionStorage.length") == 0


@pytest.mark.parametrize("in_the_address", ["", "default"])
def test_a_key_for_a_new_workspace_opens_it_and_shows_its_role(visit, in_the_address):
    key = visit.serve().client.create_key("bot", "write", workspaces=["brand-new"])
    visit.open("overview", in_the_address)

    visit.sign_in(key.secret)

    visit.sees("The workspace brand-new is empty")
    expect(visit.field("Workspace").locator("option")).to_have_text(["brand-new"])
    expect(visit.page.locator(".signed-in")).to_have_text("bot write")
    expect(visit.page.get_by_role("button", name="Another workspace")).to_have_count(0)


def test_a_revoked_key_is_signed_out_and_leaves_nothing_on_any_page(visit):
    rig = visit.serve()
    rig.learn(runs.refund(), workspace="acme")
    rig.finish(rig.client.add_conversation("acme", "carl", [runs.user("I live in Ghent.")]))
    admin = rig.client.create_key("root", "admin")

    for section, params, shown in [("users", {"id": "carl"}, "Ghent"), ("tools", {}, "get_order")]:
        headers = {"Authorization": f"Bearer {admin.secret}"}
        key = rig.http.post("/v1/keys", json={"name": section, "role": "admin"}, headers=headers)
        visit.open(section, "acme", **params)
        visit.sign_in(key.json()["secret"])
        visit.sees(shown)
        if section == "users":
            visit.press("Erase this user")

        rig.http.delete(f"/v1/keys/{section}", headers=headers).raise_for_status()

        visit.sees_after_a_poll("Your key has been revoked")
        expect(visit.dialog).to_have_count(0)
        left = visit.page.content() + visit.page.url + visit.page.title()
        assert [word for word in ("acme", "carl", shown) if word in left] == []
        assert visit.page.evaluate("sessionStorage.length") == 0


def test_a_read_key_is_offered_no_control_that_would_fail(visit):
    rig = visit.serve()
    job = rig.learn(runs.refund(user="carl"))
    rig.client.edit_memory("w", job.result.created[0], content="Refund it.")
    rig.client.edit_workspace("w", review=True)
    rig.note("A parcel is late", "Call the courier.")
    key = rig.client.create_key("reader", "read")
    visit.open("overview")
    visit.sign_in(key.secret)

    for section, params in [
        ("overview", {}),
        ("memories", {"id": job.result.created[0]}),
        ("tools", {"id": "get_order"}),
        ("users", {"id": "carl"}),
        ("jobs", {"id": job.id}),
        ("send", {}),
        ("review", {}),
    ]:
        visit.open(section, **params)
        labels = visit.main.locator("button.button, input").all_text_contents()
        assert set(labels) <= {"Copy", "Show all"}, section
