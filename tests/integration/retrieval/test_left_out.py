import pytest

from memory_ops.lifecycle.editing import edit_memory
from memory_ops.models.memories import MemoryEdit
from tests.integration.guides.calls import record, worked
from tests.integration.retrieval.library import DOCKER, LOCKED, PUSH
from tests.support import runs

TIMEOUTS = [(f"When calling API {n}", f"API {n} times out at {n}0 s.") for n in range(1, 6)]


def why(answer):
    return {entry.id: entry.reason for entry in answer.left_out}


def test_nothing_is_listed_unless_it_is_asked_for_and_asking_changes_nothing(library):
    plain, explained = (library.ask("git push rejected", explain=it) for it in (False, True))
    assert plain.left_out is None and plain.memories[0].matched_words is None
    assert plain.text == explained.text
    assert set(why(explained).values()) == {"below_floor"}
    assert explained.memories[0].id not in why(explained)


@pytest.mark.parametrize(
    ("query", "words"),
    [("Why was my Git PUSH rejected? git!", ["Git", "PUSH", "rejected"]), ("有花生吗", ["花生"])],
)
def test_the_shared_words_are_given_as_they_were_typed(library, query, words):
    assert library.ask(query, explain=True).memories[0].matched_words == words


def test_a_retired_lesson_is_listed_only_if_it_bears_on_the_query(library, workspace):
    library.add([PUSH, LOCKED, DOCKER], workspace)
    push, locked, docker = (
        library.ask(when, workspace).memories[0].id for when, _ in (PUSH, LOCKED, DOCKER)
    )
    for id_ in (push, locked):
        edit_memory(library.engine, workspace, id_, MemoryEdit(status="retired"))
    answer = library.ask("git push rejected", workspace, explain=True)
    assert why(answer) == {push: "retired", docker: "below_floor"}


def test_what_is_over_top_k_is_told_from_what_has_no_room(library, workspace):
    library.add(TIMEOUTS, workspace)
    ids = [m.id for m in library.ask("API times out", workspace, top_k=5).memories]
    assert why(library.ask("API times out", workspace, explain=True)) == dict.fromkeys(
        ids[3:], "over_top_k"
    )
    tight = library.ask("API times out", workspace, explain=True, max_tokens=5)
    assert why(tight) == dict.fromkeys(ids, "no_room")


def test_a_repeat_is_called_one(library, workspace):
    other = f"{workspace}-2"
    library.add([PUSH], workspace)
    library.add([PUSH], other)
    answer = library.ask("git push rejected", workspace, also=[other, "typo"], explain=True)
    unknown, repeat = answer.left_out
    assert (unknown.id, unknown.reason) == ("typo", "unknown_workspace")
    assert repeat.reason == "repeat"
    assert {repeat.workspace, answer.memories[0].workspace} == {workspace, other}


def test_another_users_memories_are_never_listed(library, workspace):
    library.add([("Diet", "Ada is allergic to peanuts.")], workspace, kind="personal", user="ada")
    tight = library.ask("peanuts", workspace, user="ada", explain=True, max_tokens=5)
    assert {(entry.type, entry.reason) for entry in tight.left_out} >= {("memory", "no_room")}
    edit_memory(library.engine, workspace, tight.left_out[-1].id, MemoryEdit(status="retired"))
    assert why(library.ask("peanuts", workspace, user="bo", explain=True)) == {"bo": "unknown_user"}
    assert why(library.ask("peanuts", workspace, explain=True)) == {}


def test_every_named_tool_is_accounted_for(make_rig):
    rig, names = make_rig(), ["search", "book", "pay", "cancel", "refund"]
    for name in names:
        record(rig, worked(5, tool=name))
        rig.finish(rig.client.update_guide("w", name))
    record(rig, worked(tool="ping"))
    ids = {name: rig.client.get_tool("w", name).guide.memory_id for name in names}
    rig.client.edit_memory("w", ids["refund"], status="retired")

    answer = rig.client.retrieve("w", "search", tools=[*names, "serch", "ping"], explain=True)
    [vanished] = {ids[name] for name in names[:4]} - {memory.id for memory in answer.memories}
    assert why(answer) == {
        "serch": "unknown_tool",
        "ping": "no_guide",
        vanished: "over_top_k",
        ids["refund"]: "retired",
    }
    assert answer.left_out[0].message.endswith("Did you mean `search`?")
    other_kind = rig.client.retrieve("w", "search", tools=["pay"], kinds=["task"], explain=True)
    assert why(other_kind) == {"pay": "kind_not_asked"}


def test_the_holdout_is_named_as_the_cause(rig):
    [push] = rig.note(*PUSH).result.created
    rig.client.edit_workspace("w", holdout=1)
    answer = rig.client.retrieve("w", "git push rejected", run_id="1", explain=True)
    assert answer.withheld and why(answer) == {push: "holdout"}


def test_the_words_of_another_users_request_are_not_given_as_shared(make_rig):
    rig = make_rig()
    rig.learn(*(runs.refund(f"W441{n}", user=f"u{n}") for n in range(3)))
    query = runs.refund()["messages"][0]["content"]
    [playbook] = rig.client.retrieve("w", query, explain=True).memories
    assert "Whitfield" in query and "refund" in playbook.matched_words
    shown = f"{playbook.when_to_use} {playbook.content}".lower()
    assert all(word.lower() in shown for word in playbook.matched_words)
