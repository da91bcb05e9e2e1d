"""The console in real Chromium. These share a file so that they share a browser and a server."""

import json
import re
import shlex
from datetime import UTC, datetime, timedelta

import httpx
from playwright.sync_api import expect

from memory_ops.outcomes.backlog import record_now
from tests.integration.outcomes.shop import Shop
from tests.support import runs, scripted_everything, shop_runs
from tests.support.scripted_llm import Status

MARKUP = """<img src=x onerror="alert(1)">'&amp;"""


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def test_the_overview_shows_the_queue_tokens_and_impact(visit, llm_settings):
    rig = visit.serve(llm=llm_settings)
    shop, spent = Shop(rig), rig.learn(runs.rejected_push()).usage
    rig.client.add_trajectories("w", [runs.distinct(1)])
    visit.open("overview")
    visit.sees("0 running, 1 waiting", f"{spent.prompt_tokens + spent.completion_tokens} today")

    visit.press("Set the holdout")
    visit.field("Percent of runs that get no memory").fill("50")
    visit.press("Save")
    visit.sees("50% of runs get no task or tool memory", "No run has a score")
    for run in range(36):
        shop.run(run, without=0, with_it=1)

    visit.sees_after_a_poll("Memory helps")
    impact = rig.client.get_impact("w")
    visit.sees(f"95% interval +{impact.interval[0]:.2f} to +1.00")
    expect(visit.card("Impact").locator("svg circle")).to_have_count(len(impact.series))
    band, zero = (visit.page.locator(f"svg {it}").bounding_box() for it in (".band", ".zero"))
    assert band["y"] < zero["y"] < band["y"] + band["height"]  # at first it held 0


def test_a_lesson_is_found_traced_to_its_steps_edited_retired_and_restored(visit):
    rig = visit.serve()
    rig.learn(runs.refund(), runs.rejected_push())
    [lesson] = rig.memories(search="fails")
    visit.open("memories")
    visit.sees("3 memories")
    visit.field("Search").fill("PUSH fails")
    visit.sees("1 memory")

    visit.follow("fails with")
    [cited] = lesson.sources
    expect(visit.page.locator(".cited .position")).to_have_text(cited.message_ids)
    expect(visit.page.locator(".cited .failed")).to_contain_text("failed to push some refs")
    expect(visit.main).not_to_contain_text("Your commits are pushed")
    visit.page.get_by_text("other message").last.click()
    visit.sees("Your commits are pushed")

    visit.press("Edit")
    visit.field("Content").fill("Rebase first.\nThen push.")
    visit.field("Reason (optional)").fill("Shorter")
    visit.press("Save")
    expect(visit.card("History")).to_contain_text(re.compile(r"2\. Edited.*Shorter.*Rebase first"))
    assert rig.client.get_memory("w", lesson.id).content == "Rebase first.\nThen push."
    visit.press("Retire")
    visit.press("Retire")
    visit.sees("no agent gets it")
    visit.page.go_back()
    visit.sees("No memory matches")
    visit.field("Status").select_option("Retired")
    visit.follow("fails with")
    visit.press("Restore")
    visit.sees("4. Restored")
    visit.page.get_by_role("button", name="Roll back to this").last.click()
    visit.press("Roll back")
    expect(visit.card("History")).to_contain_text("5. ")
    now = rig.client.get_memory("w", lesson.id)
    assert (now.content, now.status) == (lesson.content, "active")


def test_a_tools_rules_are_shown_with_their_stops_and_can_be_retired(visit):
    rig = visit.serve()
    rig.learn(*shop_runs.history())
    rig.finish(rig.client.add_rule("w", shop_runs.TOOL, [], MARKUP))
    shop_runs.check(rig.client, "pending")
    record_now(rig.engine, "w")
    visit.open("tools", id=shop_runs.TOOL)

    written, learned = (visit.card("Rules").locator("li").nth(at) for at in (0, 1))
    expect(written).to_contain_text(f"{MARKUP}WrittenStopped 1 call")
    expect(learned).to_contain_text("LearnedStopped 0 calls8 of 8 such calls went wrong")
    visit.follow("Edit or retire it")
    visit.press("Retire")
    visit.press("Retire")
    visit.sees("Retired")
    assert not shop_runs.check(rig.client, "pending").warnings


def test_a_tool_with_no_calls_shows_its_rule(visit):
    rig = visit.serve()
    rig.finish(rig.client.add_rule("w", "pay", [], "Ask a manager."))
    visit.open("tools", id="pay")

    expect(visit.card("Rules")).to_contain_text("Ask a manager.")
    visit.sees("No calls yet")


def test_a_tool_shows_its_days_its_errors_and_its_guide(visit):
    rig, start = visit.serve(), datetime(2026, 3, 1, tzinfo=UTC)
    calls = [
        {
            "tool": "stocks/series",
            "success": at > 2,
            "output": "fine" if at > 2 else f"Error: no quote after {at + 10} tries",
            "seconds": 2,
            "time": start + timedelta(days=at // 4),
        }
        for at in range(8)
    ]
    rig.finish(rig.client.add_tool_calls("w", calls))
    visit.open("tools")
    visit.follow("stocks/series")

    expect(visit.card("Success").locator("tbody tr")).to_have_text(
        [re.compile("^Mar 125%"), re.compile("^Mar 2100%")]
    )
    expect(visit.card("Latency").locator("circle")).to_have_count(2)
    expect(visit.card("Error classes")).to_contain_text("3 calls no quote after <number> tries")
    visit.press("Update now")
    visit.sees("Tool guide job")
    rig.finish(rig.client.list_jobs().items[0])
    visit.page.go_back()
    expect(visit.card("Guide")).to_contain_text("worked in 5 of 8 calls")


def test_a_users_facts_are_in_order_of_time_and_can_be_erased(visit, llm_server, llm_settings):
    llm_server.respond = scripted_everything.answer
    rig = visit.serve(llm=llm_settings)
    for user, year, city in (("ann", 2025, "Oslo"), ("ann", 2023, "Paris"), ("..", 2024, "Rome")):
        said, time = [runs.user(f"I live in {city}.")], f"{year}-01-10T12:00:00Z"
        rig.finish(rig.client.add_conversation("w", user, said, time=time))
    visit.open("users", id="..")  # as a path, it would be the workspace
    visit.sees("A browser can't ask for")
    visit.open("users")
    visit.follow("ann")

    expect(visit.page.locator(".timeline > li")).to_have_text(
        [re.compile("^Jan 10, 2025.*Oslo"), re.compile("^Jan 10, 2023.*held until Jan 10, 2025")]
    )
    visit.press("Erase this user")
    visit.press("Erase")
    assert rig.memories(user="ann")
    visit.field("Type erase to go on").fill("erase")
    visit.press("Erase")
    visit.sees("Erase job")
    assert {memory.user for memory in rig.memories(status="all")} == {".."}


def test_a_job_is_followed_cancelled_retried_and_reverted(visit, llm_server, llm_settings):
    rig = visit.serve(llm=llm_settings)
    job = rig.client.add_trajectories("w", [runs.refund(), runs.rejected_push()])
    visit.open("jobs")
    visit.sees("0 of 2")
    cancel = visit.page.get_by_role("button", name="Cancel")
    cancel.focus()
    rig.step()
    visit.sees("1 of 2")
    expect(cancel).to_be_focused()

    visit.page.keyboard.press("Enter")
    expect(visit.page.locator("td .badge")).to_have_text("Cancelled")
    visit.follow("Trajectories")
    visit.sees("Trajectories job")
    visit.press("Retry")
    visit.sees("Queued")
    llm_server.queue(Status(401, "no such key"))
    visit.sees_after_a_poll(rig.finish(job).error.message)
    visit.press("Retry")
    visit.sees("Queued")
    visit.sees_after_a_poll(f"{len(rig.finish(job).result.created)} new memories")

    visit.press("Revert")
    visit.press("Revert")
    visit.sees("Revert job")
    assert rig.client.get_job(job.id).reverted_by and not rig.memories()


def test_an_empty_workspaces_curl_command_teaches_the_first_lesson(visit):
    rig, name = visit.serve(), "it's $(new) 50%"
    visit.open("", workspace="")
    visit.sees("The workspace default is empty")
    visit.press("Another workspace")
    visit.field("Name").fill(name)
    visit.press("Open")
    visit.sees(f"The workspace {name} is empty")

    curl, _, ingest = (
        shlex.split(text.replace("\\\n", ""))
        for text in visit.page.locator("pre").all_text_contents()
    )
    _, _, header, url, _, body = curl
    httpx.post(url, content=body, headers=[header.split(": ")], trust_env=False).raise_for_status()
    rig.step()

    assert f"--workspace={name}" in ingest
    visit.sees_after_a_poll("Something has arrived")
    visit.press("Show the overview")
    expect(visit.card("Learned this week")).to_contain_text("get_order")


def test_stored_markup_stays_text_and_long_words_fit_a_phone_in_every_view(visit):
    rig, text = visit.serve(), MARKUP + "w" * 90
    run = runs.run(
        runs.user(text),
        runs.call(text, {text: 1}, f"Error: {text}"),
        runs.call(text, {text: 2}),
        run_id=text,
    )
    job = rig.learn(run, workspace=text)
    rig.finish(rig.client.add_conversation(text, text, [runs.user(text)]))
    lesson = rig.client.edit_memory(text, job.result.created[0], content=f"`{text}`", reason=text)
    rig.client.edit_workspace(text, review=True)
    rig.note(text, text, workspace=text, tags=[text[:100]])
    visit.page.set_viewport_size({"width": 340, "height": 700})

    for section, params in [
        ("overview", {}),
        ("review", {}),
        ("memories", {}),
        ("memories", {"id": lesson.id}),
        ("playground", {"query": text, "user": text}),
        ("tools", {}),
        ("tools", {"id": text}),
        ("users", {}),
        ("users", {"id": text}),
        ("jobs", {"id": job.id}),
        ("send", {}),
    ]:
        visit.open(section, text, **params)
        visit.sees("<img src=x onerror=")
        assert not visit.main.locator("img").count(), section
        assert not visit.is_wider_than_the_screen(), section
    refusal = "() => { try { document.body.innerHTML = '<b>' } catch (e) { return e.name } }"
    assert visit.page.evaluate(refusal) == "TypeError"
    visit.settle()
    visit.faults[:] = [fault for fault in visit.faults if "TrustedHTML" not in fault]


def test_a_remq_that_stops_answering_is_said_to_and_is_found_again(visit):
    visit.serve().client.add_trajectories("w", [runs.refund()])
    visit.open("jobs")

    visit.page.context.set_offline(True)
    visit.sees_after_a_poll("This may be out of date")
    visit.sees("Queued")
    visit.open("memories")
    visit.sees("Remq doesn't answer")
    visit.page.context.set_offline(False)
    visit.press("Try again")

    visit.sees("No memories yet")


def test_a_keyboard_is_enough_and_the_chosen_theme_stays(visit):
    rig, keys = visit.serve(), visit.page.keyboard
    rig.note("A refund is asked for", "Check the order.")

    def tab_to_and_press(name):
        for _ in range(30):
            keys.press("Tab")
            if visit.page.evaluate("document.activeElement.textContent") == name:
                return keys.press("Enter")
        raise AssertionError(f"Tab never reached {name}")

    def is_dark():
        colour = visit.page.evaluate("getComputedStyle(document.body).backgroundColor")
        return int(re.search(r"\d+", colour)[0]) < 128

    visit.open("overview")
    tab_to_and_press("Memories")
    visit.sees("1 memory")
    tab_to_and_press("A refund is asked for")
    visit.sees("History")
    tab_to_and_press("Retire")
    keys.type("Outdated\n")
    visit.sees("no agent gets it", "Outdated")

    assert not is_dark()
    visit.page.emulate_media(color_scheme="dark")
    assert is_dark()
    tab_to_and_press("Light or dark")
    visit.page.reload()
    assert not is_dark()
