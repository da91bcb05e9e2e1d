from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from itertools import permutations

import pytest

from memory_ops.kinds.personal.validity import derive_with_dependants
from memory_ops.ledger import contributions, memories
from memory_ops.registry import make_runner
from remq import Conflict
from tests.integration.personal.talk import (
    JANUARY,
    JUNE,
    SEPTEMBER,
    facts,
    send,
    statements,
    tell,
    texts,
    user,
)
from tests.support import scripted_facts
from tests.support.faults import Interrupted
from tests.support.rig import eventually
from tests.support.scripted_llm import Hang, asks_for

ACME, BIRCH = "The user works at Acme.", "The user works at Birch."


def timeline(rig, who="ann"):
    held = facts(rig, who) + facts(rig, who, "superseded")
    return [
        (fact.content, fact.valid_from.month, fact.valid_to and fact.valid_to.month)
        for fact in sorted(held, key=lambda fact: fact.valid_from)
    ]


def always(relation):
    def respond(body):
        if asks_for(body, "Relations"):
            return scripted_facts.relations_in(body["messages"][1]["content"], relation)
        return scripted_facts.answer(body)

    return respond


@pytest.mark.parametrize("move", ["I moved to Birch Inc", "My office is at Birch"])
def test_the_timeline_is_the_same_in_every_order_of_arrival(chat_rig, move):
    said = [("I work at Acme", JANUARY), (move, JUNE), ("Again I work at Acme", SEPTEMBER)]

    for number, order in enumerate(permutations(said)):
        for text, time in order:
            tell(chat_rig, text, time=time, who=str(number))

        assert timeline(chat_rig, str(number)) == [(ACME, 1, 6), (BIRCH, 6, 9), (ACME, 9, None)]


def test_a_contradiction_is_current_and_what_it_ended_is_history(llm_rig):
    tell(llm_rig, "I love Chinese food", "I play chess", time=JANUARY)
    job = tell(llm_rig, "I hate Chinese food", time=JUNE)

    [old] = facts(llm_rig, status="superseded")
    assert texts(facts(llm_rig)) == ["The user plays chess.", "The user hates Chinese food."]
    assert (old.valid_to, job.usage.llm_calls) == (datetime.fromisoformat(JUNE), 2)
    assert old.id in job.result.updated
    causes = [version.cause for version in llm_rig.client.memory_history("w", old.id).items]
    assert causes == ["created", "superseded"]
    assert texts(statements(llm_rig, status="superseded")) == ["I love Chinese food"]
    assert "love" not in llm_rig.client.retrieve("w", "Chinese food", user="ann").text


def test_a_change_within_one_conversation_needs_no_second_call(chat_rig):
    job = tell(chat_rig, "I work at Acme", "Sorry, I work at Birch")

    assert (texts(facts(chat_rig)), job.usage.llm_calls) == ([BIRCH], 1)


def test_an_llm_that_sees_conflict_everywhere_ends_no_unrelated_fact(chat_rig, llm_server):
    llm_server.respond = always("conflict")
    said = [
        "I work at Acme",
        "I work at Acme, as I said",
        "Dana is CTO of Acme",
        "Dana administers Acme's GitHub",
        "Erin is CFO of Acme",
        "yesterday I went to the store",
        "Yesterday I went to the big store",
        user("I live in Oslo", name="Ann"),
        user("I live in Rome", name="Bob"),
    ]
    for message in said:
        tell(chat_rig, message)

    assert [fact.support for fact in facts(chat_rig)] == [2, 1, 1, 1, 1, 1, 1, 1]


def test_one_of_several_values_ends_only_when_it_is_contradicted(chat_rig):
    tell(chat_rig, "I play chess", time=JANUARY)
    tell(chat_rig, "I play tennis", time=JUNE)
    tell(chat_rig, "I gave up chess", time=SEPTEMBER)

    assert texts(facts(chat_rig)) == ["The user plays tennis.", "The user no longer plays chess."]


def test_a_fact_in_other_words_strengthens_the_first(chat_rig):
    tell(chat_rig, "I like coffee")
    tell(chat_rig, "I love coffee")

    assert [(f.content, f.support) for f in facts(chat_rig)] == [("The user likes coffee.", 2)]


def test_ten_racing_conversations_leave_one_fact(llm_rig, llm_server):
    held = [Hang() for _ in range(10)]
    llm_server.queue(*held)
    jobs = [send(llm_rig, "I really like coffee", conversation_id=str(n)) for n in range(10)]

    with ThreadPoolExecutor(10) as pool:
        for _ in held:
            pool.submit(make_runner(llm_rig.engine).run_next, "llm")
        eventually(lambda: all(hang.reached.is_set() for hang in held))
        for hang in held:
            hang.release()

    assert {llm_rig.finish(job).status for job in jobs} == {"succeeded"}
    assert [memory.support for memory in llm_rig.memories()] == [10, 10]
    assert len(llm_server.requests) == 10


def test_a_rival_stored_just_before_the_commit_is_still_compared(chat_rig):
    rig, other = chat_rig, make_runner(chat_rig.engine)
    late = send(rig, "My office is at Birch", time=JUNE)
    send(rig, "I work at Acme", time=JANUARY)
    ledger = Interrupted(rig.engine.ledger, "write", lambda: other.run_next("llm"))
    embed = rig.engine.embedder
    arm = Interrupted(embed, "embed", lambda: vars(rig.engine).update(ledger=ledger))
    rig.swap(embedder=arm)

    assert rig.runner.run_next("llm").endswith("waiting")
    rig.finish(late)

    assert timeline(rig) == [(ACME, 1, 6), (BIRCH, 6, None)]


def test_retiring_the_newer_fact_brings_the_older_back(chat_rig):
    tell(chat_rig, "I work at Acme", time=JANUARY)
    tell(chat_rig, "I work at Birch", time=JUNE)
    [old], [new] = facts(chat_rig, status="superseded"), facts(chat_rig)
    with pytest.raises(Conflict, match="retire that one"):
        chat_rig.client.edit_memory("w", old.id, status="active")

    chat_rig.client.edit_memory("w", new.id, status="retired")
    assert timeline(chat_rig) == [(ACME, 1, None)]

    chat_rig.client.edit_memory("w", new.id, status="active")
    assert timeline(chat_rig) == [(ACME, 1, 6), (BIRCH, 6, None)]


def test_withdrawing_a_source_restores_what_it_superseded(llm_rig):
    tell(llm_rig, "I work at Acme", time=JANUARY)
    job = tell(llm_rig, "I work at Birch", time=JUNE)
    source = facts(llm_rig)[0].sources[0].id

    with llm_rig.engine.ledger.write("w") as db:
        contributions.withdraw(db, job.id, learned_from=[source], citing=[])
        hers = memories.of_user(db, "w", "ann")
        result = derive_with_dependants(db, "w", hers, job_id=job.id)

    assert timeline(llm_rig) == [(ACME, 1, None)]
    assert texts(statements(llm_rig)) == ["I work at Acme"]
    assert len(result.updated) == 4
