"""The overview, tools, jobs and users, where each could mislead."""

import re

from playwright.sync_api import expect

from benchmarks.impact import TASK
from memory_ops.outcomes.backlog import record_now
from tests.integration.outcomes.shop import Shop
from tests.support import runs, scripted_everything, shop_runs
from tests.support.scripted_llm import Status


def failed_jobs(rig, llm_server, amount):
    llm_server.respond = lambda _: Status(401, "no such key")
    return [rig.learn(runs.refund(task_id=f"task-{n}", order=f"W{n}")) for n in range(amount)]


def test_reverted_jobs_no_longer_count_as_failed(visit, llm_server, llm_settings):
    rig = visit.serve(llm=llm_settings)
    for job in failed_jobs(rig, llm_server, 4)[1:]:
        rig.finish(rig.client.revert_job(job.id))

    visit.open("overview")

    expect(visit.card("Needs you")).to_contain_text(re.compile("1 job failed.*Task task-0"))


def test_failed_jobs_name_their_tasks_and_are_retried_together(visit, llm_server, llm_settings):
    rig = visit.serve(llm=llm_settings)
    jobs = failed_jobs(rig, llm_server, 5)
    visit.open("jobs")
    visit.sees(*(f"Task task-{n}" for n in range(5)))
    llm_server.respond = scripted_everything.answer

    visit.press("Retry all")

    expect(visit.page.locator("#toast")).to_contain_text("5 jobs queued again")
    assert {rig.finish(job).status for job in jobs} == {"succeeded"}


def test_a_double_click_only_cancels_and_a_jobs_link_opens_its_workspace(visit):
    rig = visit.serve()
    rig.note("First", "Its workspace is listed first.", workspace="a")
    job = rig.client.add_trajectories("z", [runs.refund()])
    visit.open("jobs", "", id=job.id)
    expect(visit.field("Workspace")).to_have_value("z")

    visit.page.get_by_role("button", name="Cancel").hover()
    visit.page.mouse.down()
    visit.page.mouse.up()
    visit.page.get_by_role("button", name="Retry").hover()
    visit.page.mouse.down(click_count=2)
    visit.page.mouse.up(click_count=2)

    visit.open("jobs", "z")
    assert rig.client.get_job(job.id).status == "cancelled"


def test_the_holdout_is_shown_as_set_and_a_high_one_needs_a_second_word(visit):
    rig = visit.serve()
    Shop(rig)
    visit.open("overview")

    for typed, shown in [("10", "10%"), ("0", "Off"), ("0.4", "0.4%")]:
        visit.press("Set the holdout")
        visit.field("Percent of runs that get no memory").fill(typed)
        visit.press("Save")
        expect(visit.card("Settings")).to_contain_text(f"Holdout {shown}")
    visit.press("Set the holdout")
    visit.field("Percent of runs that get no memory").fill("100")
    visit.press("Save")

    expect(visit.dialog).to_contain_text("At 100% no run gets memory")
    assert rig.client.get_workspace("w").holdout == 0.004


def test_an_undecided_experiment_says_why_and_how_many_runs_it_needs(visit):
    shop = Shop(visit.serve())
    shop.client.edit_workspace("w", holdout=0.1)
    for run in range(400):
        shop.run(run, without=int(run % 10 < 5), with_it=int(run % 10 < 6))

    visit.open("overview")

    why = re.compile(r"Undecided.*includes none at all.*needs about [\d,]+ more scored runs")
    expect(visit.card("Impact")).to_contain_text(why)


def test_a_lesson_that_was_retired_as_harmful_is_said_to_be(visit):
    shop = Shop(visit.serve())
    for run in range(400):
        shop.run(run, without=1, with_it=0)
        if run % 10 == 0 and shop.memory().status == "retired":
            break

    visit.open("overview")

    expect(visit.card("Learned this week")).to_contain_text("1 lesson was retired as harmful")
    expect(visit.card("Prevented this week")).to_contain_text(TASK)


def test_stopped_calls_show_on_the_overview_and_on_their_tool(visit):
    rig = visit.serve()
    rig.learn(*shop_runs.history())
    shop_runs.check(rig.client, run_id="r", user="ann")
    record_now(rig.engine, "w")
    visit.open("overview")
    expect(visit.card("Prevented this week")).to_contain_text("1 call stopped")

    visit.card("Prevented this week").get_by_role("link", name=shop_runs.TOOL).click()

    expect(visit.card("Stopped calls")).to_contain_text(re.compile('order_id="W4999".*ann'))


def test_rare_failures_are_shown_and_tools_are_sorted(visit):
    rig = visit.serve()
    rare = [{"tool": "zulu", "success": at > 3, "input": {"n": at}} for at in range(1_000)]
    others = [{"tool": f"tool{at:03}", "success": at != 77} for at in range(119)]
    for calls in (rare, others):
        rig.client.add_tool_calls("w", calls)
    visit.open("tools")
    first = visit.main.locator("tbody tr").first

    expect(first.locator("td")).to_contain_text(["zulu", "1,000", "4", "99.6%"])
    visit.follow("Lowest success")
    expect(first).to_contain_text("tool077")
    visit.follow("Name")
    expect(first).to_contain_text("tool000")
    visit.sees("1–50 of 120 tools")


def test_a_user_is_found_by_part_of_a_name_and_the_receipt_is_true(visit):
    rig = visit.serve()
    for user in ("Carl", "Dora"):
        rig.finish(rig.client.add_conversation("w", user, [runs.user("I live in Ghent.")]))
    visit.open("users")
    for typed in ("Carl ", "ar"):
        visit.field("Find a user").fill("nobody")
        visit.sees("No user matches")
        visit.field("Find a user").fill(typed)
        expect(visit.main.locator("tbody a")).to_have_text(["Carl"])

    visit.follow("Carl")
    visit.press("Erase this user")
    visit.field("Type erase to go on").fill("erase")
    visit.press("Erase")

    receipt = visit.card("Erased from the workspace w")
    expect(receipt.locator("li")).to_contain_text(["1 run, conversation or note", "1 memory"])
    assert "0" not in receipt.text_content()
