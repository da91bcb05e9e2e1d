"""What a playbook says."""

import json
import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import runs
from tests.support.runs import agent, call, run, user
from tests.support.store_runs import cancelling, doing, looking


@pytest.fixture
def text(playbooks):
    def of(*trajectories):
        [playbook] = playbooks(*trajectories)
        return playbook.content

    return of


def test_steps_say_where_each_argument_comes_from_and_how_many_runs_took_them(text):
    assert text(*map(cancelling, range(4))).splitlines()[1:] == [
        "1. `find_account`: `email` from the user [4/4]",
        "2. `get_order`: `order_id` from `find_account` [4/4]",
        "3. `cancel_order`: `order_id` from `find_account` [4/4]",
    ]


def test_a_detour_of_one_run_is_left_out(text):
    roundabout = cancelling(0)
    roundabout["messages"][2:2] = call("list_offers")
    assert "list_offers" not in text(roundabout, cancelling(1), cancelling(2))


def test_a_format_and_the_usual_options_are_told(text):
    def booking(n):
        arguments = {"day": f"2026-03-0{n + 1}", "size": ("hall_a", "booth")[n % 2]}
        return run(user("Book a room."), call("book_room", arguments), task_id=str(n))

    assert '`day` as YYYY-MM-DD; `size` such as "hall_a" or "booth"' in text(
        *map(booking, range(6))
    )


@pytest.mark.parametrize("seed", range(4))
def test_each_branch_comes_with_the_field_that_decides_it_in_any_order(text, seed):
    statuses = ["pending", "delivered", "shipped"] * 5
    random.Random(seed).shuffle(statuses)
    said = text(*(cancelling(n, status) for n, status in enumerate(statuses)))
    assert '`status` is "pending" in the result of `get_order`: `cancel_order`' in said
    assert '`status` is "delivered" in the result of `get_order`: `start_pickup`' in said
    assert '"A shipped order cannot be cancelled. Offer tracking instead." [5/15]' in said
    assert not re.search(r"wrapped|\d\. `cancel_order", said)


def test_an_amount_can_decide_a_branch(text):
    def refunding(n, total):
        tools = ["ask_manager"] * (total > 500) + ["refund_order"]
        return doing(n, "I want a refund for my {thing}.", *tools, order={"total": total})

    totals = [20.5, 640, 88, 975.25, 430, 1200, 12, 530, 310, 2500]
    said = text(*map(refunding, range(10), totals))
    assert "If `total` is over about 500 in the result of `get_order`: `ask_manager`" in said


def test_a_difference_that_nothing_explains_is_not_advice(text):
    def refunding(n):
        tools = ["refund_order"] + ["send_voucher"] * (n % 3 == 0)
        return doing(n, "I want a refund for my {thing}.", *tools, order={"status": "pending"})

    assert "voucher" not in text(*map(refunding, range(12)))


def test_fields_of_chance_seldom_make_a_branch(playbooks):
    chance, found = random.Random(1), 0
    for _ in range(20):
        shop = [
            doing(
                n,
                "I want a refund for my {thing}.",
                *["refund_order", "send_voucher"][: chance.choice([1, 2])],
                order={name: chance.choice(["red", "blue"]) for name in ("aa", "bb", "cc", "dd")},
            )
            for n in range(8)
        ]
        found += any(
            "voucher" in each.content and "If" in each.content for each in playbooks(*shop)
        )
    assert found <= 1


def test_a_better_and_a_worse_attempt_alone_teach_no_difference(text):
    pair = [runs.refund(task_id="t"), runs.failed_refund(task_id="t")]
    assert text(*pair) == text(runs.refund(task_id="t"))


def test_runs_that_rightly_changed_nothing_put_a_check_before_the_change(text):
    idle = [doing(n, "Please cancel my order of the {thing}.") for n in (5, 6)]
    said = text(*map(cancelling, range(4)), *idle)
    assert "that `cancel_order` is called for: runs rightly did without. [2/6]" in said


def test_a_guess_that_fails_runs_with_no_error_is_a_pitfall(text):
    def guessing(n):
        steps = [user("Please cancel my order."), call("cancel_order", {"order_id": "W0001"})]
        return run(*steps, score=0, task_id=f"guess{n}")

    said = text(*map(cancelling, range(5)), *map(guessing, range(5)))
    assert said.endswith(
        "- Don't guess `order_id` for `cancel_order`: take it from `find_account`."
        " [5 of 5 such runs failed]"
    )


def test_a_fixed_error_is_a_pitfall_even_with_no_score(text):
    said = text(*(runs.rejected_push(score=None, user=name) for name in "abc"))
    assert "failed to push some refs" in said
    assert "git pull --rebase" in said
    assert "What worked" not in said


def test_a_cure_is_never_a_step_without_its_symptom(text):
    def repair(n, *faults):
        def status():
            return "\n".join(
                f"{f}: {'ON' if f in left else 'OFF'}" for f in ("Flight Mode", "Saver")
            )

        left, steps = set(faults), []
        for fault in faults:
            steps += call("check_status", {}, status(), by="user")
            steps += call(f"toggle_{fault.lower().replace(' ', '_')}", by="user")
            left.remove(fault)
        steps += call("check_status", {}, status(), by="user")
        return run(user("My phone has no internet."), steps, task_id=str(n))

    said = text(repair(0, "Flight Mode"), repair(1, "Flight Mode", "Saver"), repair(2, "Saver"))
    assert said.splitlines()[1:] == [
        "1. have the user run `check_status` [3/3]",
        '2. If `Flight Mode` is "ON" in the result of `check_status`: have the user run'
        " `toggle_flight_mode`. [2/3]",
        '3. If `Saver` is "ON" in the result of `check_status`: have the user run'
        " `toggle_saver`. [2/3]",
    ]


@pytest.mark.parametrize("ending", [[user("Never mind.")], call("escalate_to_supervisor")])
def test_giving_up_for_no_stated_reason_teaches_nothing(playbooks, ending):
    assert playbooks(run(looking(1, "I want to cancel my order."), ending)) == []


def test_a_way_through_a_tool_that_has_gone_is_withdrawn(playbooks, text):
    old = [doing(n, "Please cancel my order.", "unlock_order", "cancel_order") for n in range(3)]
    assert "unlock_order" in text(*old)
    gone = call("unlock_order", {}, "Error: unlock_order has been removed")
    stuck = doing(4, "Please cancel my order.", after=[gone], score=0)
    assert playbooks(*old, stuck) == []
    assert "unlock_order" not in text(*old, stuck, cancelling(5))


def test_a_step_that_newer_runs_do_without_is_withdrawn(text):
    old = [doing(n, "Please cancel my order.", "unlock_order", "cancel_order") for n in range(40)]
    assert "unlock_order" not in text(*old, *map(cancelling, range(40, 45)))


def test_a_chinese_run_teaches_in_chinese(playbooks):
    [playbook] = playbooks(*(runs.chinese_refund(user=name) for name in "abc"))
    assert playbook.when_to_use == "请求：我想把订单…退款，水壶收到时已经坏了。"
    assert "`get_order`：`order_id` 取自用户" in playbook.content


def test_no_id_name_address_date_or_amount_is_kept(drafts):
    who = {"first_name": "Priya", "last_name": "Raman", "booking_id": "QWERTY", "city": "Leeds"}
    said = user(
        "Please move booking QWERTY for priya raman and Tom Okafor in Leeds to March 3rd, "
        "2025 for $1,250.50, and write to p.raman@example.org or call 555-123-9876."
    )
    [draft] = drafts(run(said, call("get_booking", {"booking_id": "QWERTY"}, who), call("move")))
    assert not re.findall(r"(?i)priya|raman|okafor|qwerty|leeds|march|example|250|9876", str(draft))


def test_a_huge_run_gives_a_short_playbook(playbooks):
    steps = [
        call(f"step_{n % 40}", {"n": n}, "Error: odd" if n % 3 else "ok") for n in range(4_990)
    ]
    blobs = [call("read", {}, piece * 1_000_000) for piece in ("a", "1", "'", "/a", "错", " ")]
    [playbook] = playbooks(run(user("Process everything. " * 50_000), *steps, *blobs))
    assert len(playbook.when_to_use) + len(playbook.content) < 1_500


_TEXT = st.text(max_size=40) | st.sampled_from(
    ["Error: x", "cd", "{}", "[]", "select 1 from t", '{"n": 1e999}', '{"n": 3}', "set a", "a: b"]
)
_STEP = st.tuples(
    st.sampled_from(["bash", "get_a", "set_a", "set_b", "think", "escalate"]),
    st.dictionaries(st.sampled_from(["command", "id", "sql", "code"]), _TEXT | st.lists(_TEXT)),
    _TEXT,
)
_RUN = st.tuples(_TEXT, st.lists(_STEP, max_size=6), st.sampled_from([None, 0, 1, 1]))


def test_any_runs_give_playbooks_that_say_something(playbooks):
    @given(st.lists(_RUN, min_size=1, max_size=5))
    def check(recipes):
        new = [run(user(said), *(call(*s) for s in steps), score=x) for said, steps, x in recipes]
        assert all(each.when_to_use and "\n" in each.content for each in playbooks(*new))

    check()


def test_no_airline_playbook_shows_a_customers_id_or_name(playbooks, public_data):
    path = public_data / "tau-bench-airline" / "gpt-4o-airline.jsonl"
    records = [json.loads(line) for line in path.read_text("utf-8").splitlines()[:50]]
    found = playbooks(
        *(run(*r["traj"], score=r["reward"], task_id=str(r["task_id"])) for r in records)
    )
    results = "".join(message["content"] or "" for r in records for message in r["traj"])
    private = {part for r in records for part in r["info"]["task"]["user_id"].split("_")}
    private |= set(re.findall(r'"reservation_id": "(\w+)"', results.lower()))
    assert len(found) > 3
    assert private.isdisjoint(re.findall(r"[a-z0-9]+", str(found).lower()))


def test_a_refusal_in_the_agents_own_words_waits_for_three_origins(playbooks):
    rule = "Sale items cannot be refunded after 14 days because of our policy."
    steps = [user("I want a refund."), call("get_order", {"id": "A771"}), agent(rule)]
    assert playbooks(run(*steps, user="a"), run(*steps, user="b")) == []
    assert rule in playbooks(*(run(*steps, user=name) for name in "abc"))[0].content


def test_a_success_at_something_else_gives_no_steps_for_what_was_asked(playbooks):
    asked = "Please cancel my order of the {thing}."
    failures = [doing(n, asked, "cancel_order", score=0) for n in range(3)]
    assert playbooks(*failures, doing(3, asked, "issue_voucher")) == []


def test_a_list_comes_from_the_look_up_that_found_its_new_item(text):
    steps = [call("get_trip", {}, ["AB100"]), call("search_legs", {}, ["CD200"])]
    change = call("update_trip", {"legs": ["AB100", "AB100", "CD200"]})
    assert "`legs` from `search_legs`" in text(run(user("Change my trip."), *steps, change))


def test_a_follow_up_comes_after_the_branches(text):
    def confirmed(n, status):
        trajectory = cancelling(n, status)
        trajectory["messages"] += call("post_receipt")
        return trajectory

    said = text(*map(confirmed, range(8), ["pending", "delivered"] * 4))
    assert re.findall(r"(?m)^(\d)\. (If|`\w+)", said)[2:] == [
        ("3", "If"),
        ("4", "If"),
        ("5", "`post_receipt"),
    ]


def test_users_who_open_alike_are_separate_evidence(text):
    def greeting(n, status):
        trajectory = cancelling(n, status, task_id=None)
        trajectory["messages"].insert(1, user("Hi"))
        return trajectory

    assert "start_pickup" in text(*map(greeting, range(8), ["pending", "delivered"] * 4))


def test_a_field_that_is_only_named_like_the_tool_proves_nothing(text):
    asked = "Please update the shipping address of my {thing}."
    usual = [doing(n, asked, "update_shipping", order={"shipping": "plain"}) for n in range(6)]
    assert "If" not in text(*usual, doing(6, asked, order={"shipping": "express"}))


def test_a_state_in_which_the_change_fails_its_run_is_a_pitfall(text):
    def returning(n):
        order = {"final_sale": n % 2 == 1}
        return doing(
            n, "I want to return my {thing}.", "return_order", order=order, score=1 - n % 2
        )

    assert text(*map(returning, range(14))).endswith(
        "- Make sure that `return_order` is allowed if `final_sale` is true in the result of"
        " `get_order`. [7 of 7 such runs failed]"
    )


def test_failures_by_chance_make_no_pitfall(text):
    chance = random.Random(2)
    for _ in range(5):
        shop = [cancelling(n, score=int(n == 0 or chance.random() < 0.5)) for n in range(24)]
        assert "such runs failed" not in text(*shop)


def test_a_way_that_has_stopped_working_is_withdrawn(playbooks):
    history = [cancelling(n, score=int(n < 10)) for n in range(20)]
    assert playbooks(*history[:15]) != []
    assert playbooks(*history) == []


def test_a_fix_that_newer_runs_try_in_vain_is_withdrawn(playbooks):
    def deploying(n, works):
        locked = call("deploy_app", {"app": "shop"}, "Error: the lock is held")
        again = call("deploy_app", {"app": "shop"}) if works else locked
        steps = [user("Deploy the shop."), locked, call("clear_cache"), again]
        return run(*steps, score=1 if works else None, user=str(n))

    old = [deploying(n, True) for n in range(3)]
    assert "clear_cache" in playbooks(*old)[0].content
    assert playbooks(*old, deploying(3, False), deploying(4, False)) == []
