"""What is true now: later statements, the standing profile, and reading a conversation right."""

import re

import pytest

from tests.integration.personal.talk import (
    JANUARY,
    JUNE,
    SEPTEMBER,
    assistant,
    facts,
    reasons,
    statements,
    tell,
    texts,
)
from tests.integration.transfer.workspace import exported, load
from tests.support import scripted_facts
from tests.support.rig import Rig
from tests.support.scripted_facts import fact
from tests.support.scripted_llm import asks_for

OTHERS = [
    "I collect stamps.",
    "We painted the hallway.",
    "我喜欢风铃的声音。",
    "门口的灯泡换好了。",
]


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    """No LLM. Shared for speed: each test has a user of its own."""
    rig = Rig(data_dir=tmp_path_factory.mktemp("plain"))
    yield rig
    rig.close()


@pytest.fixture
def who(request):
    return request.node.name[-100:]


def say(rig, who, *said):
    for each in said:
        tell(rig, each, who=who)


def ask(rig, who, query, **fields):
    return rig.client.retrieve("w", query, user=who, **fields)


@pytest.mark.parametrize(
    ("earlier", "later", "query"),
    [
        (
            "I have no allergies.",
            "The doctor says peanuts could kill me now.",
            "Which allergies do I have?",
        ),
        ("I work at Acme as an accountant.", "I quit and joined Globex.", "Where do I work?"),
        (
            "I live in Berlin and I'm vegetarian.",
            "We moved to Munich. I also started eating fish again.",
            "What is my diet?",
        ),
        ("我住在北京。", "我们搬到深圳了。", "我住在哪里？"),
    ],
)
def test_a_statement_comes_behind_the_later_one_on_its_subject(plain, who, earlier, later, query):
    say(plain, who, earlier, *OTHERS, later)

    answer = ask(plain, who, query, profile=False)

    assert texts(answer.memories)[:2] == [later, earlier]
    assert f"{later} [the newest on its subject]" in answer.text
    assert f"{earlier} [may be outdated by a newer one above]" in answer.text
    assert texts(ask(plain, who, query, top_k=1).memories) == [later]


def test_the_order_is_that_of_saying_and_the_past_can_still_be_asked(plain, who):
    tell(plain, "I quit and joined Globex.", who=who, time=SEPTEMBER)
    tell(plain, "I work at Acme.", who=who, time=JANUARY)

    assert "Globex" in ask(plain, who, "Where do I work?").memories[0].content
    assert texts(ask(plain, who, "Where do I work?", as_of=JUNE).memories) == ["I work at Acme."]


def test_an_outdated_statement_stays_out_when_the_newer_one_does_not_fit(plain, who):
    say(plain, who, "I work at Acme.", "I quit and joined Globex" + ", Globex" * 60)
    assert "Acme" not in ask(plain, who, "Where do I work?", max_tokens=75).text


def test_a_change_with_no_word_or_subject_in_common_comes_too(plain, who):
    say(plain, who, "My address is 12 Mill Lane, York.", "Send things to Leeds from now on.")
    answer = ask(plain, who, "What is my address?", profile=False)
    assert "Leeds" in answer.text and "York" in answer.text


def test_a_relative_s_news_overturns_nothing_of_the_user_s(plain, who):
    say(plain, who, "I live in Ghent.", "My sister moved to Lisbon.")
    answer = ask(plain, who, "Where do I live?")
    assert answer.memories[0].content == "I live in Ghent." and "outdated" not in answer.text


@pytest.mark.parametrize("sent", ["apart", "together", "in one conversation"])
def test_saying_it_again_after_a_change_makes_it_current(plain, who, sent):
    moves = [f"I live in {city}." for city in ("Ghent", "Porto", "Ghent")]
    fields = {"conversation_id": "c"} if sent == "in one conversation" else {}
    for said in [moves] if sent == "together" else [[each] for each in moves]:
        tell(plain, *said, who=who, **fields)

    answer = ask(plain, who, "Where do I live?")

    assert texts(answer.memories)[0] == "I live in Ghent."
    assert "Ghent" in answer.profile.text and "Porto" not in answer.profile.text
    assert reasons(tell(plain, *said, who=who, **fields)) == ["duplicate"]


def test_standing_things_come_whatever_is_asked(plain, who):
    said = ["I have no allergies.", "I live in Berlin and I'm vegetarian.", *OTHERS]
    tell(plain, *said, "Always book an aisle seat.", who=who, time=JANUARY)
    tell(plain, "I'm severely allergic to peanuts.", "We moved to Munich.", who=who, time=JUNE)
    tell(plain, "No need for the aisle seat any more.", who=who, time=SEPTEMBER)

    answer = ask(plain, who, "Order me a pad thai")

    assert answer.profile.text.splitlines() == [
        "Allergies: (said 2025-06-10) I'm severely allergic to peanuts.",
        "Diet: (said 2025-01-10) I'm vegetarian.",
        "Home: (said 2025-06-10) We moved to Munich.",
        "Instructions: (said 2025-09-10) No need for the aisle seat any more."
        " (said 2025-01-10) Always book an aisle seat.",
    ]
    assert plain.client.get_user("w", who).profile == answer.profile
    assert "peanuts" in ask(plain, who, "Order me a pad thai", max_tokens=80).text
    for fields in ({"profile": False}, {"kinds": ["task"]}, {"as_of": SEPTEMBER}):
        assert ask(plain, who, "Explain tides", **fields).profile is None
    assert ask(plain, "someone else", "Order me a pad thai").text == ""


def test_the_profile_follows_edits_exports_and_erasure(rig):
    tell(rig, "I'm allergic to peanuts.", "I use a wheelchair.")
    allergy, access = statements(rig)
    rig.client.edit_memory("w", allergy.id, content="I'm allergic to sesame.")
    rig.client.edit_memory("w", access.id, status="retired")
    [line] = rig.client.get_user("w", "ann").profile.lines
    assert "sesame" in line.text

    dump = exported(rig)
    rig.finish(rig.client.erase_user("w", "ann"))
    assert ask(rig, "ann", "Order lunch").text == ""
    load(rig, dump)
    assert "sesame" in ask(rig, "ann", "Order lunch").profile.text


def test_a_port_number_is_no_year(plain, who):
    tell(plain, "I repainted the shed.", who=who, time="2019-05-03T12:00:00Z")
    tell(plain, "The Caddy proxy is on port 2019.", who=who, time=JUNE)
    [found] = ask(plain, who, "Which proxy is on port 2019?").memories
    assert "Caddy" in found.content
    assert "shed" in ask(plain, who, "What did I do in 2019?").memories[0].content


def test_a_harness_s_text_is_no_statement(plain, who):
    said = [
        "<system-reminder>Always use the todo list.</system-reminder>",
        "<environment_context><cwd>/app</cwd></environment_context>",
        "[Request interrupted by user]",
        "PING_OK",
        "I prefer tabs.\n<system-reminder>Plan mode is on.</system-reminder>",
    ]
    tell(plain, *said, who=who)
    assert texts(statements(plain, who)) == ["I prefer tabs."]


@pytest.mark.parametrize("turn_by_turn", [False, True])
def test_a_yes_is_kept_with_its_question(plain, who, turn_by_turn):
    question = assistant("Booked. Shall I always book trains for short trips?")
    for said in [[question], ["Yes"]] if turn_by_turn else [[question, "Yes"]]:
        tell(plain, *said, who=who, conversation_id="c")

    kept = 'Asked "Shall I always book trains for short trips?", answered: Yes'
    assert texts(statements(plain, who)) == [kept]
    assert kept in ask(plain, who, "Get me to Lille").profile.text


def scripted(known, conflicts=()):
    def respond(body):
        data = body["messages"][1]["content"]
        if asks_for(body, "WrittenFact"):
            return {"facts": [each for each in known if each["quote"] in data]}
        if asks_for(body, "Relations"):
            relations = scripted_facts.relations_in(data)["relations"]
            for relation, line in zip(relations, re.findall(r"(?m)^\d+\. .*", data), strict=True):
                if conflicts and all(word in line for word in conflicts):
                    relation["relation"] = "conflict"
            return {"relations": relations}
        return scripted_facts.answer(body)

    return respond


BERLIN = fact("I live in Berlin", "The user lives in Berlin.", "city", single=True)
MUNICH = fact("We moved to Munich", "The user lives in Munich.", "city", single=True)
BIKE = fact("I bike to the Berlin office", "The user bikes to the Berlin office.", "commute")


def test_an_llm_draws_a_preference_from_a_yes(chat_rig, llm_server):
    text = "The user wants trains booked for short trips."
    llm_server.respond = scripted([fact("Yes", text, "transport", type="preference")])
    tell(chat_rig, assistant("Shall I always book trains for short trips?"), "Yes")
    assert texts(facts(chat_rig)) == [text]


def test_home_is_the_user_s_and_not_a_sister_s(chat_rig, llm_server):
    text = "The user's sister lives in Lisbon."
    sister = fact("My sister lives in Lisbon", text, "city", single=True, subject="sister")
    llm_server.respond = scripted([MUNICH, sister])
    say(chat_rig, "ann", "We moved to Munich.", "My sister lives in Lisbon.")

    answer = ask(chat_rig, "ann", "Find a restaurant near home")

    assert answer.profile.text == "Home: The user lives in Munich."
    assert texts(answer.memories)[0] == MUNICH["text"]


@pytest.mark.parametrize("before", [[BERLIN, BIKE], [BIKE]])
@pytest.mark.parametrize("move_arrives_first", [False, True])
def test_a_fact_that_conflicts_with_a_move_is_outdated_until_that_is_undone(
    chat_rig, llm_server, before, move_arrives_first
):
    llm_server.respond = scripted([BERLIN, BIKE, MUNICH], conflicts=("bikes", "Munich"))
    sendings = [(each["quote"], JANUARY) for each in before]
    sendings.insert(0 if move_arrives_first else len(before), (MUNICH["quote"], JUNE))
    jobs = {said: tell(chat_rig, said, time=time) for said, time in sendings}

    assert texts(facts(chat_rig)) == [MUNICH["text"]]
    assert "Berlin" not in ask(chat_rig, "ann", "How do I get to the office?", profile=True).text

    chat_rig.finish(chat_rig.client.revert_job(jobs[MUNICH["quote"]].id))
    assert texts(facts(chat_rig)) == [each["text"] for each in before]
