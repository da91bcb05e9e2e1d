import json

from playwright.sync_api import expect

from tests.support import runs, shop_runs

TOOLS = ["alpha", "bravo", "charlie", "delta", "echo"]


def test_it_shows_the_block_and_plain_reasons_and_joins_no_experiment(visit):
    rig = visit.serve()
    rig.learn(runs.refund(), runs.rejected_push())
    rig.client.edit_workspace("w", holdout=1)
    query = "git push failed to push some refs"
    wanted = rig.client.retrieve("w", query, preview=True)
    visit.open("playground")

    visit.page.keyboard.type(f"{query}\n")

    why = visit.page.locator(".why").first
    expect(why).to_contain_text("close in meaning", ignore_case=True)
    expect(why.locator(".badge")).to_contain_text(["git", "push"])
    assert visit.page.locator("pre").text_content() == wanted.text
    assert not any(word in visit.main.text_content() for word in ("Cosine", "BM25"))
    assert rig.client.get_impact("w").withheld.unreported == 0


def test_each_thing_that_is_left_out_has_its_own_reason(visit):
    rig = visit.serve()
    [old] = rig.note("A parcel is late", "Call the courier.").result.created
    rig.client.edit_memory("w", old, status="retired")
    rig.note("A refund is asked for", "Check the order, and then refund it in full.")
    calls = [{"tool": tool, "success": True} for tool in TOOLS for _ in range(3)]
    rig.finish(rig.client.add_tool_calls("w", calls))
    for tool in TOOLS:
        rig.finish(rig.client.update_guide("w", tool))

    for asked, said in [
        ({"query": "A parcel is late"}, ["It is retired.Lesson A parcel is late"]),
        ({"query": "Go", "tools": "bravoo"}, ["Did you mean bravo?"]),
        ({"query": "Go", "user": "nobody"}, ["stored for this user.User nobody"]),
        ({"query": "A refund is asked for", "max_tokens": 5}, ["no room for it"]),
    ]:
        visit.open("playground", **asked)
        visit.sees("An agent would get nothing", *said)
    visit.open("playground", query="Go", tools=", ".join(TOOLS))
    crowded_out = visit.card("Left out").locator("li", has_text="filled top_k").get_by_role("link")
    expect(crowded_out).to_have_count(2)
    expect(visit.page.locator(".ranked")).to_have_count(3)


def test_a_call_is_tried_and_is_not_counted_as_stopped(visit):
    rig = visit.serve()
    rig.learn(*shop_runs.history())
    visit.open("tools", id=shop_runs.TOOL)
    visit.follow("Try a call")

    visit.field("Arguments").fill("{order_id: 1}")
    visit.press("Check")
    visit.sees("The arguments aren't JSON")
    visit.field("Arguments").fill('{"order_id": "W4999"}')
    for status, said in [("pending", "It would go ahead"), ("delivered", "8 of 8 such calls")]:
        visit.field("The run so far (optional)").fill(json.dumps(shop_runs.looked_up(999, status)))
        visit.press("Check")
        visit.sees(said)

    assert rig.client.list_stopped_calls("w").total == 0
