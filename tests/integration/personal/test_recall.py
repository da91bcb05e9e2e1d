"""Reading personal memory back, alone and beside the other kinds."""

from datetime import UTC, datetime, timedelta

import pytest

import remq
from memory_ops.kinds.personal.profile_jobs import update_due_profiles
from memory_ops.models.retrieval import RetrievalRequest
from memory_ops.recall.retrieve import retrieve
from memory_ops.text.tokens import estimate_tokens
from tests.integration.retrieval.library import OFF_TOPIC
from tests.support import scripted_facts
from tests.support.cli import Command
from tests.support.rig import Rig
from tests.support.scripted_llm import ScriptedLLM

PARIS, BERLIN = "The user lives in Paris.", "The user lives in Berlin."
JANUARY, SEPTEMBER = "2023-01-10T12:00:00Z", "2023-09-10T12:00:00Z"


def tell(rig, user, *said, time=JANUARY):
    messages = [{"role": "user", "content": s} if isinstance(s, str) else s for s in said]
    job = rig.finish(rig.client.add_conversation("w", user, messages, time=time))
    assert job.status == "succeeded"


def recalled(rig, user, query=None, **fields):
    return [each.content for each in rig.client.retrieve("w", query, user=user, **fields).memories]


def assistant(content):
    return {"role": "assistant", "content": content}


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    """No LLM. Shared for speed: each test has users of its own."""
    rig = Rig(data_dir=tmp_path_factory.mktemp("plain"))
    yield rig
    rig.close()


@pytest.fixture(scope="module")
def learned(tmp_path_factory):
    """With an LLM, and a user who moved."""
    with ScriptedLLM(scripted_facts.answer) as server:
        rig = Rig(
            data_dir=tmp_path_factory.mktemp("learned"),
            llm={"model": "scripted", "base_url": server.base_url},
            flows={"profile": {"schedule": {"quiet_seconds": 0}}},
        )
        tell(rig, "mover", "I live in Paris")
        tell(rig, "mover", "I live in Berlin", time=SEPTEMBER)
        yield rig
        rig.close()


def test_a_statement_comes_back_dated_on_its_speakers_calendar(plain):
    tell(plain, "ann", "Yesterday I went to the store", time="2023-05-07T23:30:00-07:00")
    text = plain.client.retrieve("w", "When did I go to the store?", user="ann").text
    assert "[1] (said 2023-05-07) Yesterday (2023-05-06) I went to the store\n" in text


def test_an_answer_that_stands_alone_is_found_by_its_question_which_is_not_shown(plain):
    tell(plain, "bo", assistant("How often do you go swimming?"), "I go twice a week.")
    answer = plain.client.retrieve("w", "swimming", user="bo")
    assert [each.content for each in answer.memories] == ["I go twice a week."]
    assert "swimming" not in answer.text


def test_chinese_is_found_before_its_neighbours_and_off_topic_queries_get_nothing(plain):
    tell(plain, "li", "我养了一只猫", "我对花生过敏", "我每天骑车上班", "I commute by tram.")
    assert recalled(plain, "li", "花生")[0] == "我对花生过敏"
    assert recalled(plain, "li", "我能吃花生酱吗")[0] == "我对花生过敏"
    assert [query for query in OFF_TOPIC if recalled(plain, "li", query)] == []


@pytest.mark.parametrize(
    ("query", "place"),
    [("Where did I hike in March 2023?", "Alps"), ("Where did I hike in July 2023?", "Andes")],
)
def test_a_time_in_the_query_steers_the_order(plain, query, place):
    tell(plain, "cy", "I went hiking in the Alps.", time="2023-03-12T12:00:00Z")
    tell(plain, "cy", "I went hiking in the Andes.", time="2023-07-12T12:00:00Z")
    assert place in recalled(plain, "cy", query)[0]


def test_a_question_with_only_a_time_finds_what_was_said_then(plain):
    tell(plain, "di", "I repainted the kitchen.", time="2023-05-03T12:00:00Z")
    tell(plain, "di", "I repainted the garage.", time="2023-02-03T12:00:00Z")
    asked = {"role": "user", "content": "What did I do last week?", "time": "2023-05-10T12:00:00Z"}
    assert recalled(plain, "di", messages=[asked])[0] == "I repainted the kitchen."


def test_a_named_speaker_comes_before_someone_who_mentions_them(plain):
    said = [("Ada", "Ben, I adopted a puppy."), ("Ben", "Ada, I adopted a puppy.")]
    tell(plain, "pair", *({"role": "user", "name": name, "content": text} for name, text in said))
    for name, _ in said:
        assert recalled(plain, "pair", f"What did {name} adopt?")[0].startswith(f"{name}:")


def test_later_statements_do_not_crowd_out_what_was_known_as_of_a_date(plain):
    tell(plain, "ed", "Most mornings I have an espresso, or some other strong coffee.")
    tell(plain, "ed", *(f"Coffee {n}" for n in range(30)), time=SEPTEMBER)
    [known] = recalled(plain, "ed", "coffee", as_of="2023-06-01T00:00:00Z", top_k=1)
    assert "espresso" in known


@pytest.mark.parametrize("query", ["a trip in 9999", "on 0001-01-05", "on 9999-12-28"])
def test_odd_times_in_a_query_or_in_metadata_do_no_harm(plain, query):
    metadata = {"said_at": 7, "event_from": "2023-01-01", "event_to": ["x"]}
    plain.note("Trips", "Went to Rome", kind="personal", user="flo", metadata=metadata)
    assert recalled(plain, "flo", f"Went to Rome {query}") == ["Went to Rome"]


def test_a_fact_stands_in_for_its_statement_and_hides_the_one_it_superseded(learned):
    assert recalled(learned, "mover", "Where do I live?", top_k=10) == [BERLIN]


def test_statements_stay_findable_behind_the_facts(learned):
    tell(learned, "gus", "I play chess", assistant("Nice."), "My chess club meets in a library.")
    assert recalled(learned, "gus", "chess club") == [
        "The user plays chess.",
        "My chess club meets in a library.",
    ]


def test_the_part_of_a_message_that_its_fact_missed_is_found(learned):
    tell(learned, "hal", "I live in Oslo, with a beagle called Rex")
    assert any("Rex" in text for text in recalled(learned, "hal", "Does my beagle live with me?"))


def test_a_partly_outdated_statement_comes_back_only_for_what_its_facts_missed(llm_rig, llm_server):
    llm_server.respond = scripted_facts.answer
    said = "I live in Paris and I play chess, often with my neighbour Odile"
    tell(llm_rig, "ivo", said)
    tell(llm_rig, "ivo", "I live in Berlin", time=SEPTEMBER)

    for query in ("Where do I live?", "Where do I live, and do I play chess?"):
        found = recalled(llm_rig, "ivo", query, top_k=10)
        assert BERLIN in found and "Paris" not in str(found)
    assert said in recalled(llm_rig, "ivo", "Who is my neighbour Odile?")
    assert PARIS in recalled(llm_rig, "ivo", "Where do I live?", as_of="2023-06-01T00:00:00Z")


@pytest.mark.parametrize(
    ("as_of", "expected"),
    [("2022-01-01T00:00:00Z", []), ("2023-06-01T00:00:00Z", [PARIS]), (SEPTEMBER, [BERLIN])],
)
def test_as_of_answers_for_a_past_date(learned, as_of, expected):
    assert recalled(learned, "mover", "Where do I live?", as_of=as_of) == expected


def test_a_past_time_in_the_query_brings_back_what_held_then(learned):
    answer = learned.client.retrieve("w", "Where did I live in May 2023?", user="mover")
    assert answer.memories[0].content == PARIS
    assert f"noted 2023-01-10, outdated since 2023-09-10) {PARIS}" in answer.text
    assert recalled(learned, "mover", "Where did I live in 2024?") == [BERLIN]


def test_a_time_that_is_not_over_brings_back_no_old_fact(learned):
    tell(learned, "ida", "I live in Paris")
    tell(learned, "ida", "I live in Berlin", time="2024-03-05T08:00:00Z")
    asked = {"role": "user", "content": "Where do I live today?", "time": "2024-03-05T18:00:00Z"}
    assert recalled(learned, "ida", messages=[asked]) == [BERLIN]


def test_the_past_is_one_users_own_on_both_ledgers(llm_rig, llm_server):
    llm_server.respond = scripted_facts.answer
    tell(llm_rig, "mover", "我住在北京")
    tell(llm_rig, "mover", "我住在上海", time=SEPTEMBER)
    for query, fields in (("2023年1月我住在哪里", {}), ("我住在哪里", {"as_of": JANUARY})):
        assert recalled(llm_rig, "mover", query, **fields)[0] == "用户住在北京。"
        assert recalled(llm_rig, "other", query, **fields) == []


def test_the_profile_is_included_unless_refused_and_for_its_user_alone(learned):
    update_due_profiles(learned.engine)
    while learned.step():
        pass
    answer = learned.client.retrieve("w", "volcano", user="mover", profile=True)
    assert f"Home: {BERLIN}" in answer.text and answer.profile.text == f"Home: {BERLIN}"
    assert learned.client.retrieve("w", "volcano", user="mover", profile=False).text == ""
    assert learned.client.retrieve("w", "volcano", user="nobody", profile=True).text == ""


def test_the_command_reads_a_user_with_a_profile_or_as_of_a_day(learned, monkeypatch, capsys):
    update_due_profiles(learned.engine)
    while learned.step():
        pass
    command = Command(learned, monkeypatch, capsys)
    ask = ("retrieve", "Where do I live?", "-w", "w", "--user", "mover")

    now, then = command(*ask, "--profile").out, command(*ask, "--as-of", "2023-06-01").out

    assert f"Home: {BERLIN}" in now and "Paris" not in now
    assert PARIS in then and " to 2023-09-1" in then and "Berlin" not in then
    for wrong, named in ((["--as-of", "soon"], "as_of"), (["--kind", "facts"], "kinds")):
        refused = command(*ask, *wrong)
        assert refused.status == 2 and named in refused.err


def test_the_commands_write_a_guide_and_read_it_by_its_tool(plain, monkeypatch, capsys):
    plain.note("Finding a route", "Ask for the postcode.", "guided")
    plain.finish(plain.client.add_tool_calls("guided", [{"tool": "maps", "success": True}]))
    command = Command(plain, monkeypatch, capsys)
    ask = ("retrieve", "Finding a route", "-w", "guided", "--tool", "maps")

    assert "worked in 1 of 1" in command("tools", "maps", "-w", "guided", "--update-guide").out
    assert [each["kind"] for each in command.json(*ask)["memories"]] == ["task", "tool"]
    shown = command(*ask, "--kind", "tool").out
    assert "`maps` worked" in shown and "postcode" not in shown


def test_a_holdout_withholds_nothing_from_the_command(plain, monkeypatch, capsys):
    plain.note("Watering a cactus", "Once a month.", "held")
    plain.client.edit_workspace("held", holdout=0.5)
    command = Command(plain, monkeypatch, capsys)
    assert all(command.json("retrieve", "cactus", "-w", "held")["memories"] for _ in range(8))


@pytest.mark.parametrize(
    "fields",
    [{"profile": True}, {"as_of": JANUARY}, {"user": "u", "profile": True, "as_of": JANUARY}],
)
def test_a_request_that_cannot_be_met_is_refused(plain, fields):
    with pytest.raises(remq.RemqError, match="give `"):
        plain.client.retrieve("w", "anything", **fields)


@pytest.fixture(scope="module")
def travel(plain):
    """Long lessons, short statements and two guides, all on one subject."""
    for number in range(4):
        steps = f"Check fare rule {number} before the flight is cancelled. " * 12
        plain.note("Cancelling a flight", steps, "travel")
    said = [{"role": "user", "content": f"I had to cancel flight LH{n}0."} for n in range(4)]
    plain.finish(plain.client.add_conversation("travel", "jo", said))
    for tool in ("get_weather", "cancel_flight"):
        calls = [
            {"tool": tool, "input": {"id": n}, "output": "done", "success": True} for n in "abc"
        ]
        plain.finish(plain.client.add_tool_calls("travel", calls))
        plain.finish(plain.client.update_guide("travel", tool))
    return lambda **fields: plain.client.retrieve("travel", "cancel a flight", **fields)


def kinds(answer):
    return [memory.kind for memory in answer.memories]


def test_kinds_follow_the_request_and_top_k_counts_for_each(travel):
    everything = {"user": "jo", "tools": ["get_weather", "unknown"], "top_k": 2}
    assert kinds(travel(top_k=2)) == ["task", "task"]
    assert kinds(travel(**everything)) == ["task", "task", "personal", "personal", "tool"]
    assert kinds(travel(**everything, kinds=["tool"])) == ["tool"]


@pytest.mark.parametrize("fields", [{}, {"tools": ["get_weather", "cancel_flight"], "top_k": 1}])
def test_the_query_picks_among_guides(travel, fields):
    [guide] = travel(kinds=["tool"], **fields).memories
    assert guide.metadata["tool"] == "cancel_flight"


@pytest.mark.parametrize("max_tokens", [200, 300, 500])
def test_no_kind_crowds_out_another(travel, max_tokens):
    answer = travel(user="jo", tools=["cancel_flight"], max_tokens=max_tokens)
    assert set(kinds(answer)) == {"task", "personal", "tool"}
    assert estimate_tokens(answer.text) <= max_tokens
    assert f"\n[{len(answer.memories)}] " in answer.text


def test_room_that_one_kind_leaves_goes_to_another(travel):
    answer = travel(user="jo", tools=["cancel_flight"])
    snug = travel(user="jo", tools=["cancel_flight"], max_tokens=estimate_tokens(answer.text) + 20)
    assert snug.text == answer.text


def test_the_query_is_embedded_once_for_all_kinds(plain, travel, monkeypatch):
    travel()  # the first retrieval also measures the embedder's scale
    embedded, embed = [], plain.engine.embedder.embed
    monkeypatch.setattr(plain.engine.embedder, "embed", lambda t: embedded.extend(t) or embed(t))
    travel(user="jo", tools=["cancel_flight"], as_of=datetime.now(UTC) + timedelta(days=1))
    assert embedded == ["cancel a flight"]


def test_an_engine_caller_can_lift_the_floor(plain, travel):
    request = RetrievalRequest(query="volcano", user="jo", top_k=1)
    assert kinds(retrieve(plain.engine, "travel", request)) == []
    assert kinds(retrieve(plain.engine, "travel", request, floor=0)) == ["task", "personal"]
