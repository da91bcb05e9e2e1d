import pytest

from remq import CallerError, Conflict, NotFound
from tests.support import runs

QUERY = "I want a refund for a broken kettle"


@pytest.fixture
def lesson(rig):
    [lesson_id] = rig.learn(runs.refund()).result.created
    return rig.client.get_memory("w", lesson_id)


def found(rig, query):
    return [memory.id for memory in rig.client.retrieve("w", query).memories]


def test_an_edit_is_searchable_at_once_and_the_old_text_stays_in_history(rig):
    [memory_id] = rig.note("Watering a cactus", "Once a month is enough.").result.created

    edited = rig.client.edit_memory(
        "w",
        memory_id,
        when_to_use="Renewing a TLS certificate",
        content="Reload nginx.",
        reason="x",
    )

    assert (edited.version, edited.content) == (2, "Reload nginx.")
    assert found(rig, "the TLS certificate has expired") == [memory_id]
    assert found(rig, "how often to water a cactus") == []
    assert [
        (v.cause, v.reason, v.content) for v in rig.client.memory_history("w", memory_id).items
    ] == [
        ("created", None, "Once a month is enough."),
        ("edited", "x", "Reload nginx."),
    ]


def test_a_retired_lesson_is_not_served_until_restored_even_if_learned_again(rig, lesson):
    rig.client.edit_memory("w", lesson.id, status="retired")
    rig.learn(runs.refund(order="W9001"))

    assert (found(rig, QUERY), rig.memories(kind="task")) == ([], [])
    assert [memory.id for memory in rig.memories(status="retired")] == [lesson.id]

    assert rig.client.edit_memory("w", lesson.id, status="active").support == 2
    assert found(rig, QUERY) == [lesson.id]
    causes = [version.cause for version in rig.client.memory_history("w", lesson.id).items]
    assert causes == ["created", "retired", "strengthened", "restored"]


def test_an_edit_survives_repeats_and_relearning(rig, lesson):
    rig.client.edit_memory("w", lesson.id, content="Ask for a photo first.")

    rig.learn(runs.refund(order="W9001"))
    rig.finish(rig.client.relearn("w"))

    assert [(m.content, m.support) for m in rig.memories(kind="task")] == [
        ("Ask for a photo first.", 2)
    ]


def test_an_edit_of_an_older_version_is_refused_and_one_that_changes_nothing_is_free(rig, lesson):
    assert rig.client.edit_memory("w", lesson.id, content=lesson.content).version == 1
    rig.client.edit_memory("w", lesson.id, content="One.", version=1)

    with pytest.raises(Conflict, match="version 2"):
        rig.client.edit_memory("w", lesson.id, content="Two.", version=1)
    with pytest.raises(CallerError, match="content"):
        rig.client.edit_memory("w", lesson.id, reason="nothing")


def test_a_memory_names_the_messages_that_taught_it(rig, lesson):
    [citation] = lesson.sources
    messages = rig.client.get_source("w", citation.id).content["messages"]

    assert "refund_order" in str([messages[int(position)] for position in citation.message_ids])


def test_nothing_is_reachable_through_another_workspace(rig, lesson):
    for reach in (rig.client.get_memory, rig.client.memory_history):
        with pytest.raises(NotFound):
            reach("other", lesson.id)
    with pytest.raises(NotFound):
        rig.client.edit_memory("other", lesson.id, status="retired")
    with pytest.raises(NotFound):
        rig.client.get_source("other", lesson.sources[0].id)
    assert rig.client.retrieve("other", QUERY).memories == []
    assert [(w.name, w.sources) for w in rig.client.list_workspaces().items] == [("w", 1)]
