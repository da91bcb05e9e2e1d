import json
from dataclasses import replace

import numpy as np
import pytest

from tests.integration.retrieval.library import (
    CANCEL,
    DOCKER,
    LESSONS,
    LOCKED,
    OFF_TOPIC,
    PEANUTS,
    PUSH,
    REFUND,
    Library,
)

ON_TOPIC = [
    ("sqlite3.OperationalError: database is locked", LOCKED),
    ("the remote refuses my git commits", PUSH),
    ("Hi! I won't be flying tomorrow, please call off my booking.", CANCEL),
    ("no space left on device while building the container", DOCKER),
    ("cancel_reservation", CANCEL),
    ("busyTimeout", LOCKED),
    ("花生", PEANUTS),
    ("我能吃花生酱吗", PEANUTS),
    ("这双鞋不合适，我想退款", REFUND),
]


class Crowded:
    """The real embedder on another scale: unrelated texts score about 0.75, as with e5."""

    model = "crowded"

    def __init__(self, embedder):
        self._embed, self.understands = embedder.embed, embedder.understands

    def embed(self, texts):
        return [np.append(v * 0.5, 0.75**0.5).astype(np.float32) for v in self._embed(texts)]


@pytest.mark.parametrize(("query", "lesson"), ON_TOPIC)
def test_a_query_gets_its_lesson_and_no_other(library, query, lesson):
    assert library.found(query) == [lesson]


@pytest.mark.parametrize("query", OFF_TOPIC)
def test_an_off_topic_query_gets_nothing(library, query):
    answer = library.ask(query)
    assert (answer.memories, answer.text) == ([], "")


@pytest.mark.parametrize(("query", "lesson"), [ON_TOPIC[1], ON_TOPIC[-1]])
def test_the_floor_holds_in_a_workspace_of_one(library, workspace, query, lesson):
    library.add([lesson], workspace)
    assert library.found(query, workspace) == [lesson]
    assert [query for query in OFF_TOPIC if library.found(query, workspace)] == []


def test_the_floor_holds_on_another_cosine_scale(tmp_path):
    with Library(tmp_path) as library:
        library.engine = replace(library.engine, embedder=Crowded(library.engine.embedder))
        library.add(LESSONS)
        assert [library.found(query) for query, _ in ON_TOPIC] == [[hit] for _, hit in ON_TOPIC]
        assert [query for query in OFF_TOPIC if library.found(query)] == []


def test_words_past_the_embedders_window_are_found(library, workspace):
    content = "Keep the garden tidy and water the roses. " * 80 + "On quota overrun, shard it."
    library.add([("Chores", content)], workspace)
    assert library.found("overrun", workspace) == [("Chores", content)]
    assert library.found("need to shard: quota overrun", workspace) == [("Chores", content)]


def test_a_tool_with_an_everyday_name_is_found_by_it(library, workspace):
    lesson = ("Before changing a booking", "Add up the fares with think.")
    library.add([lesson], workspace)
    assert library.found("think", workspace) == [lesson]


def test_a_floor_of_zero_returns_the_nearest(tmp_path):
    with Library(tmp_path, retrieval={"floor": 0}) as library:
        library.add(LESSONS)
        assert len(library.found("How do I bake sourdough bread?")) == 3


@pytest.mark.parametrize(
    ("name", "queries"),
    [
        ("appworld", ["How many songs are in my Spotify playlists?", "Pay my roommate on Venmo"]),
        ("bfcl_v3", ["Start the car and fill the tank", "Buy 100 shares", "get_account_info"]),
        ("research_plan", ["写一份宏观经济周报", "如何评估一家公司的估值", "估值"]),
    ],
)
def test_the_floor_holds_on_remes_libraries(library, public_data, name, queries):
    lines = (public_data / "reme-library" / f"{name}.jsonl").read_text("utf-8").splitlines()
    library.add([(row["when_to_use"], row["content"]) for row in map(json.loads, lines)], name)
    assert [query for query in queries if not library.found(query, name)] == []
    assert [query for query in OFF_TOPIC if library.found(query, name)] == []
