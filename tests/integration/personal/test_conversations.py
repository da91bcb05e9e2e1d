import json

import pytest

from remq import CallerError, NotFound
from tests.integration.personal.talk import (
    JANUARY,
    JUNE,
    assistant,
    facts,
    reasons,
    send,
    statements,
    tell,
    texts,
    user,
)
from tests.support.cli import Command
from tests.support.scripted_llm import prompt_of

FIRST = [user("I work at Acme"), assistant("Nice. Where do you live?")]
SECOND = [user("I live in Oslo"), assistant("Lovely.")]


@pytest.mark.parametrize(
    ("conversation_id", "resent"), [("c", FIRST), ("c", FIRST[1:]), ("c", []), (None, FIRST)]
)
def test_a_conversation_that_has_grown_costs_only_its_new_messages(
    chat_rig, llm_server, conversation_id, resent
):
    tell(chat_rig, *FIRST, conversation_id=conversation_id)
    tell(chat_rig, *resent, *SECOND, conversation_id=conversation_id)
    again = tell(chat_rig, *FIRST, *SECOND, conversation_id=conversation_id)

    _, prompt = (body["messages"][1]["content"] for body in llm_server.requests)
    assert "Acme" not in prompt
    assert "Where do you live?" in prompt
    assert reasons(again) == ["duplicate"]
    cited = [(fact.support, fact.sources[0].message_ids) for fact in facts(chat_rig)]
    assert cited == [(1, ["0"]), (1, ["2"])]


def test_turns_sent_faster_than_they_are_learned_are_each_read_once(llm_rig, llm_server):
    turns = [user(f"I play game{n}") for n in range(4)]
    jobs = [send(llm_rig, *turns[:end], conversation_id="c") for end in (1, 2, 3, 4)]

    assert {llm_rig.finish(job).status for job in jobs} == {"succeeded"}
    assert [fact.support for fact in facts(llm_rig)] == [1] * 4
    assert sum('"I play game0"' in prompt_of(b).split("[M1]")[-1] for b in llm_server.requests) == 1


def test_an_edited_message_replaces_what_it_taught(llm_rig):
    tell(llm_rig, user("I play chess", id="1"), user("I live in Oslo", id="2"), conversation_id="c")
    tell(llm_rig, user("I play go", id="1"), user("I live in Oslo", id="2"), conversation_id="c")

    assert texts(facts(llm_rig)) == ["The user lives in Oslo.", "The user plays go."]
    assert texts(statements(llm_rig)) == ["I live in Oslo", "I play go"]


def test_with_no_llm_each_message_of_the_user_is_kept_with_its_date(make_rig):
    rig = make_rig()
    job = tell(rig, "Hello!", assistant("I am a bot."), "I swam yesterday", "谢谢", time=JUNE)
    tell(rig, "I swam yesterday", time=JANUARY)

    assert (job.status, reasons(job)) == ("succeeded", [])
    assert texts(rig.memories()) == [f"I swam yesterday (2025-{m}-09)" for m in ("06", "01")]
    known = rig.client.get_user("w", "ann")
    assert (known.facts, known.statements, known.profile) == (0, 2, None)


def test_users_of_any_name_are_paged_and_kept_apart(rig):
    names = ["ann", "a/b", "..", "张三", "ann\n", "50%?#"]
    for name in names:
        job = send(rig, "I play chess", who=name)
    rig.finish(job)
    rig.note("Drinks", "Likes tea.", kind="personal", user="ann")
    rig.note("Drinks", "Likes tea.", "other", kind="personal", user="zoe")

    first = rig.client.list_users("w", limit=4)
    listed = first.items + rig.client.list_users("w", cursor=first.next_cursor).items

    assert (first.total, [each.user for each in listed]) == (6, names)
    assert [(each.facts, each.statements) for each in listed] == [(1, 1)] + [(0, 1)] * 5
    assert [rig.client.get_user("w", name).user for name in names] == names
    with pytest.raises(NotFound):
        rig.client.get_user("w", "zoe")


def test_a_time_without_an_offset_is_refused_and_nothing_is_stored(make_rig):
    rig = make_rig()
    with pytest.raises(CallerError, match="time"):
        send(rig, "I play chess", time="2025-06-10T12:00:00")

    assert rig.client.list_users("w").total == 0


def test_the_commands_remember_words_and_files_and_show_users(
    chat_rig, monkeypatch, capsys, tmp_path
):
    remq = Command(chat_rig, monkeypatch, capsys)
    records = [FIRST, {"user": "bob", "messages": SECOND, "time": JUNE}, {"messages": [{}]}, 7]
    (tmp_path / "chats.jsonl").write_text("\n".join(map(json.dumps, records)))

    [job] = remq.json("remember", "I play chess", "--user", "ann")["jobs"]
    from_file = remq("remember", "--file", "chats.jsonl", "--user", "ann")

    assert (job["status"], len(job["result"]["created"])) == ("succeeded", 2)
    assert (from_file.status, from_file.out.count("succeeded")) == (1, 2)
    assert "role" in from_file.err
    assert "not a conversation" in from_file.err
    assert remq("user").out.splitlines() == [
        "ann: 2 facts, 2 statements",
        "bob: 1 fact, 1 statement",
        "2 of 2 users",
    ]
    assert remq.json("user", "bob")["facts"] == 1
    for wrong in (["remember"], ["remember", "I play go"], ["user", "nobody"]):
        assert remq(*wrong).status == 2
