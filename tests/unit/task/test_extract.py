import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory_ops.kinds.task.extract import extract
from memory_ops.settings.task import TaskSettings
from tests.support import runs
from tests.support.runs import agent, call, run, shell, user


@pytest.fixture
def lessons(attempts):
    def of_type(kind, *new, earlier=()):
        drafts = extract(attempts(*new, earlier=earlier), TaskSettings()).drafts
        return [draft for draft in drafts if kind in (None, draft.metadata["type"])]

    return of_type


def all_text(drafts):
    return " ".join(f"{d.when_to_use} {d.content} {d.cue} {d.metadata}" for d in drafts)


def test_a_success_teaches_its_goal_and_its_tools_in_order(lessons):
    [lesson] = lessons(None, runs.refund())
    assert "refund for order …, the kettle" in lesson.when_to_use
    assert "1. `get_order(order_id)`\n2. `refund_order(order_id, reason)`" in lesson.content
    assert lesson.metadata == {"type": "success", "tools": ["get_order", "refund_order"]}
    assert (lesson.author, lesson.evidence[0].message_ids) == ("extractive", tuple("01234"))


def test_evidence_uses_a_messages_own_id(lessons):
    trajectory = runs.refund()
    trajectory["messages"][1]["id"] = "m-lookup"
    assert lessons(None, trajectory)[0].evidence[0].message_ids[:3] == ("0", "m-lookup", "2")


def test_the_goal_is_found_after_a_vague_opener(lessons):
    [lesson] = lessons(
        None,
        run(
            user("Hello! Can you help me?"),
            user("Sure, my account number is 88123."),
            user("I'd like to pause my magazine subscription over the summer."),
            call("pause_subscription", {"account": 88123}),
            user("Thanks, that's all!"),
        ),
    )
    assert lesson.cue == "I'd like to pause my magazine subscription over the summer."
    assert lesson.when_to_use == f"Request: {lesson.cue}"


def test_a_further_request_gets_a_lesson_of_its_own(lessons):
    more = [user("I also want to change my delivery address."), call("set_address", {"a": 1})]
    first, second = lessons(None, run(runs.refund()["messages"], *more))
    assert first.content == lessons(None, runs.refund())[0].content
    assert "address" not in first.cue
    assert ("address" in second.when_to_use, second.metadata["tools"]) == (True, ["set_address"])


def test_successes_that_differ_only_in_their_look_ups_add_up_to_one_lesson(lessons):
    roundabout = runs.refund()
    roundabout["messages"][1:1] = call("list_orders")
    found = lessons(None, roundabout, runs.refund(), runs.refund())
    assert len({(d.repeat_key, d.when_to_use, d.content) for d in found}) == 1
    assert "list_orders" not in found[0].content
    assert sorted(d.evidence[0].source_id for d in found) == ["new0", "new1", "new2"]


def test_a_change_that_was_dropped_for_no_stated_reason_teaches_no_procedure(lessons):
    asked = [user("I want to cancel my order."), call("get_order", {"id": "A771"})]
    assert lessons(None, run(*asked, user("Never mind."))) == []


def test_a_hand_over_teaches_only_with_the_rule_that_called_for_it(lessons):
    asked = [user("I want a refund."), call("get_order", {"id": "A771"})]
    handed = call("escalate_to_supervisor", {"summary": "refund"})
    refusal = agent("I'm sorry, but unfortunately, sale items cannot be refunded.")
    assert lessons(None, run(*asked, handed)) == []
    [lesson] = lessons(None, run(*asked, refusal, handed))
    assert lesson.content.endswith('"Sale items cannot be refunded."')


@pytest.mark.parametrize(
    ("later", "tool"),
    [
        ("The parcel is so late that returning the lamp is simpler.", "return_order"),
        ("Oh, and actually, my last lamp arrived with a cracked shade.", "send_voucher"),
    ],
)
def test_the_goal_holds_what_led_to_the_change(lessons, later, tool):
    opener = user("I'd like to track the delivery of my order from the spring sale.")
    [lesson] = lessons(None, run(opener, call("get_order"), user(later), call(tool)))
    assert "lamp" in lesson.when_to_use


def test_an_opening_order_that_lists_ids_is_the_goal(lessons):
    said = user("Load these prices into the products table: MUG-01 at 11. Some may exist already.")
    [lesson] = lessons(None, run(said, call("upsert", {"sku": "MUG-01"})))
    assert lesson.when_to_use.startswith("Request: Load these prices")


def test_a_long_procedure_loses_look_ups_before_changes(lessons):
    looks = [call(f"check_{thing}") for thing in "abcdefghijklmnop"]
    steps = [*looks[:6], call("reboot"), *looks[6:9], call("reboot"), *looks[9:]]
    [lesson] = lessons(None, run(user("Fix my router."), *steps))
    assert lesson.content.count("`reboot()`") == 2
    assert "left out: 3" in lesson.content


def test_no_id_name_address_date_or_amount_survives(lessons):
    who = {"first_name": "Priya", "last_name": "Raman", "booking_id": "QWERTY", "city": "Leeds"}
    trajectory = run(
        user(
            "Please move booking QWERTY for priya raman and Tom Okafor in Leeds to March 3rd, "
            "2025 for $1,250.50, and write to p.raman@example.org or call 555-123-9876."
        ),
        call("get_booking", {"booking_id": "QWERTY"}, who),
        call("move", {"seats": {"K7788": 1}}, "Error: Raman can't move QWERTY on 2025-03-03"),
        call("move", {"seats": {"K7799": 1}}),
    )
    found = lessons(None, trajectory)
    assert len(found) == 2
    assert not re.findall(
        r"(?i)priya|raman|okafor|qwerty|leeds|march|example|\d\d", all_text(found)
    )


def test_a_shell_procedure_names_commands_and_a_fix_names_the_step_between(lessons):
    procedure, recovery = lessons(None, runs.rejected_push())
    assert "1. `git pull --rebase origin <value>`\n2. `git push origin" in procedure.content
    assert "failed to push some refs" in recovery.when_to_use
    assert "run `git pull --rebase origin <value>`, then repeat" in recovery.content
    assert "failed to push" not in recovery.content
    assert "fix-login" not in all_text([procedure, recovery])


def test_the_users_own_calls_are_steps_but_their_errors_are_not_the_agents(lessons):
    [lesson] = lessons(
        None,
        run(
            user("My router keeps dropping the connection."),
            call("toggle_wifi", {}, "Error: busy", by="user"),
            call("toggle_wifi", {}, "Wi-Fi is now ON.", by="user"),
        ),
    )
    assert 'have the user run `toggle_wifi()`, giving "Wi-Fi is now ON"' in lesson.content


def test_a_rightful_refusal_teaches_the_rule(lessons):
    rule = "Sale items cannot be refunded after 14 days because of our policy."
    trajectory = run(user("I want a refund."), call("get_order", {"id": "A771"}), agent(rule))
    assert rule in lessons("success", trajectory)[0].content


FIXES = {
    "a different `day` (NNNN-NN-NN)": [
        call("book", {"room": "a", "day": "05/20/2024"}, "Error: bad day"),
        call("book", {"room": "b", "day": "2024-05-20"}),
    ],
    "`card_id`, taken from the result of `list_cards`": [
        call("pay_order", {"order_id": "A771", "card_id": "1234"}, "Error: card not found"),
        call("list_cards", {}, ["C9981"]),
        call("pay_order", {"order_id": "A771", "card_id": "C9981"}),
    ],
    "run `login(account)`, then repeat": [
        call("get_mail", {}, "401 Unauthorized"),
        call("get_time"),
        call("login", {"account": "me"}),
        call("get_mail"),
    ],
    "past it: repeat `sync` unchanged": [call("sync", {}, "Error: busy"), call("sync")],
    "use `fetch_archive(url)` instead": [
        call("fetch_page", {"url": "http://a.test/b"}, "HTTP 403"),
        call("fetch_archive", {"url": "http://a.test/b"}),
    ],
    "run it as `python3 <path>`": [
        shell("python a.py", "bash: python: command not found"),
        shell("python3 a.py"),
    ],
    "run it as `SELECT total FROM orders`": [
        call("sql", {"sql": "SELECT total FROM purchases"}, "Error: no such table: purchases"),
        call("sql", {"sql": "SELECT total FROM orders"}),
    ],
}


@pytest.mark.parametrize("fix", FIXES)
def test_with_no_score_an_error_teaches_the_change_that_got_past_it(lessons, fix):
    [lesson] = lessons(None, run(user("Do the job."), *FIXES[fix], score=None))
    assert lesson.metadata["type"] == "recovery"
    assert fix in lesson.content


FAILING, WORKING = call("book", {"n": 1}, "Error: too few"), call("book", {"n": 2})
NOT_FIXES = {
    "another record": [
        call("cancel_order", {"order_id": "A771", "why": "x"}, "Error: already shipped"),
        call("cancel_order", {"order_id": "B882", "why": "x"}),
    ],
    "another record, named in the error": [
        call("cancel_order", {"order_id": "A771", "why": "x"}, "Error: order A771 has shipped"),
        call("cancel_order", {"order_id": "B882", "why": "x"}),
    ],
    "the next id along": [
        call("get_plan", {"id": "P1006"}, "Error: plan P1006 not found"),
        call("get_plan", {"id": "P1007"}),
    ],
    "giving up": [
        call("update_order", {"order_id": "A771"}, "Error: locked"),
        call("cancel_order", {"order_id": "A771"}),
    ],
    "an unrelated command": [shell("make build", "make: *** No rule"), shell("ls -la")],
    "another file": [shell("cat a.txt", "cat: a.txt: No such file"), shell("cat readme.md")],
    "asking for help": [shell("git push", "fatal: no upstream"), shell("git push --help")],
    "a call that was never answered": [FAILING, WORKING[0]],
    "a call sent before the error came": [FAILING[0], WORKING[0], FAILING[1], WORKING[1]],
}


@pytest.mark.parametrize("what", NOT_FIXES)
def test_a_later_success_is_not_always_a_fix(lessons, what):
    assert lessons("recovery", run(user("Do the job."), *NOT_FIXES[what], score=None)) == []


def test_a_fix_is_found_by_the_request_that_met_its_error(lessons):
    more = [user("I also want to book a repair visit."), FAILING, WORKING]
    [lesson] = lessons("recovery", run(runs.refund()["messages"], *more))
    assert lesson.cue == "I also want to book a repair visit."


def test_an_error_that_retrying_never_cured_is_a_warning(lessons):
    [lesson] = lessons(None, run(user("Book it."), FAILING, FAILING, score=0))
    assert (lesson.metadata["type"], "did not help" in lesson.content) == ("failure", True)


def test_a_failed_runs_way_out_is_marked_and_gives_way_to_a_successful_one(lessons):
    forced = run(
        user("Push my commits."),
        shell("git push origin x1", "error: failed to push some refs to 'origin'"),
        shell("git push --force origin x1"),
        score=0,
    )
    assert "Beware" in lessons("recovery", forced)[0].content
    assert "--force" not in all_text(lessons("recovery", forced, runs.rejected_push()))


def test_a_comparison_names_where_the_attempts_parted_and_cites_both(lessons):
    [lesson] = lessons(None, runs.failed_refund(), earlier=[runs.refund()])
    assert re.search(
        "after `get_order`.*better.*`refund_order.*worse.*`cancel_order", lesson.content
    )
    assert [evidence.source_id for evidence in lesson.evidence] == ["new0", "old0"]


def test_a_comparison_is_about_the_request_on_which_the_attempts_parted(lessons):
    start = [*runs.refund()["messages"], user("I also want to change my delivery address.")]
    better, worse = run(start, call("set_address")), run(start, call("set_email"), score=0)
    [lesson] = lessons("comparison", better, worse)
    assert ("address" in lesson.when_to_use, "refund" in lesson.when_to_use) == (True, False)


@pytest.mark.parametrize(
    ("worse", "said"),
    [
        ([("hold", 1)], "went on to `ship(n)`"),
        ([("hold", 1), ("ship", 1), ("bill", 1)], "worse attempt used `bill`"),
        ([("hold", 1), ("ship", 1), ("ship", 1)], "`ship` more times"),
        ([("hold", 1), ("ship", 2)], "a different `n`"),
        ([("ship", 1), ("hold", 1)], "`hold(n)` before `ship`"),
    ],
)
def test_each_way_of_parting_is_told(lessons, worse, said):
    def attempt(steps, score):
        return run(user("Ship it."), *(call(tool, {"n": n}) for tool, n in steps), score=score)

    [lesson] = lessons("comparison", attempt([("hold", 1), ("ship", 1)], 0.8), attempt(worse, 0.2))
    assert said in lesson.content


def test_earlier_attempts_alone_teach_nothing_and_the_new_one_is_accounted_for(attempts):
    earlier = [runs.rejected_push(), runs.failed_refund()]
    learned = extract(attempts(runs.refund(score=None), earlier=earlier), TaskSettings())
    assert learned.drafts == []
    assert [(s.source_id, s.reason) for s in learned.skipped] == [("new0", "nothing_to_learn")]


def test_the_threshold_decides_what_a_success_is(attempts):
    given = attempts(runs.refund(score=0.8))
    assert not extract(given, TaskSettings()).drafts
    assert extract(given, TaskSettings(success_threshold=0.7)).drafts


def test_repeats_share_a_key_and_different_lessons_do_not(lessons):
    def keys(trajectory):
        return [(d.repeat_key, d.repeat_scope) for d in lessons(None, trajectory)]

    assert keys(runs.refund()) == keys(runs.refund("Z9001", "Omar Haddad"))
    assert keys(runs.rejected_push()) == keys(runs.rejected_push("other-work"))
    assert [scope for _, scope in keys(runs.rejected_push())] == ["similar_situation", "anywhere"]
    different = [runs.distinct(n) for n in range(20)] + [run(*steps) for steps in FIXES.values()]
    found = [key for trajectory in different for key in keys(trajectory)]
    assert len(set(found)) == len(found)


def test_a_chinese_run_teaches_in_chinese(lessons):
    procedure, recovery = lessons(None, runs.chinese_refund())
    assert procedure.when_to_use == "请求：我想把订单…退款，水壶收到时已经坏了。"
    assert "加上 `reason`" in recovery.content
    assert not re.search("王小明|20240518", all_text([procedure, recovery]))


@pytest.mark.parametrize("said", ["Quiero cancelar el pedido de mi madre.", "Отмените мой заказ."])
def test_other_languages_get_no_english_frame(lessons, said):
    [lesson] = lessons(None, run(user(said), call("cancel", {"n": 1})))
    assert (lesson.when_to_use, lesson.content) == (said, "✓\n1. `cancel(n)`")


def test_recalled_memory_teaches_nothing(lessons):
    trajectory = runs.refund()
    trajectory["messages"][0]["content"] += runs.recalled("Please always water the zebra orchids.")
    assert lessons(None, trajectory) == lessons(None, runs.refund())


def test_a_huge_run_gives_a_few_short_lessons(lessons):
    steps = [
        call(f"step_{n % 40}", {"n": n}, "Error: odd" if n % 3 else "ok") for n in range(4_990)
    ]
    blobs = [call("read", {}, piece * 1_000_000) for piece in ("a", "1", "'", "/a", "错", " ")]
    found = lessons(None, run(user("Process everything. " * 50_000), *steps, *blobs))
    assert 1 < len(found) < 10
    assert all(len(d.content) < 1_500 and len(d.cue) <= 1_000 for d in found)


_TEXT = st.text(max_size=40) | st.sampled_from(
    ["Error: x", "cd", ";", "{}", "select 1 from t", "-x"]
)
_STEP = st.tuples(
    st.sampled_from(["bash", "get_a", "set_a", "think"]),
    st.dictionaries(st.sampled_from(["command", "id", "sql", "code"]), _TEXT | st.lists(_TEXT)),
    _TEXT,
)
_RUN = st.tuples(_TEXT, st.lists(_STEP, max_size=6), st.sampled_from([None, 0, 0.5, 1]))


def test_every_new_attempt_is_cited_or_skipped(attempts):
    @given(st.lists(_RUN, min_size=1, max_size=3))
    def check(recipes):
        new = [run(user(said), *(call(*s) for s in steps), score=x) for said, steps, x in recipes]
        learned = extract(attempts(*new, earlier=[runs.refund()]), TaskSettings())
        cited = {e.source_id for d in learned.drafts for e in d.evidence} - {"old0"}
        skipped = [skip.source_id for skip in learned.skipped]
        assert sorted([*cited, *skipped]) == [f"new{n}" for n in range(len(new))]
        assert all(d.evidence[0].source_id != "old0" and d.when_to_use for d in learned.drafts)

    check()


def test_no_airline_lesson_holds_its_customers_ids_or_names(lessons, public_data):
    path = public_data / "tau-bench-airline" / "gpt-4o-airline.jsonl"
    for line in path.read_text("utf-8").splitlines():
        record = json.loads(line)
        text = all_text(lessons(None, run(*record["traj"], score=record["reward"])))
        ids = re.findall(
            r'"reservation_id": "(\w+)"', "".join(m["content"] or "" for m in record["traj"])
        )
        private = {*record["info"]["task"]["user_id"].split("_"), *map(str.lower, ids)}
        assert private.isdisjoint(re.findall(r"[a-z0-9]+", text.lower()))
