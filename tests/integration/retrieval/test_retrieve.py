import pytest

from memory_ops.lifecycle.editing import edit_memory
from memory_ops.models.errors import CallerError
from memory_ops.models.memories import MemoryEdit
from memory_ops.text.tokens import estimate_tokens
from tests.integration.retrieval.library import CANCEL, DOCKER, LOCKED, PUSH, Library
from tests.support import runs
from tests.support.scripted_llm import ScriptedLLM

TIMEOUTS = [(f"When calling API {n}", f"API {n} times out at {n}0 s.") for n in range(1, 6)]


def call(result):
    return [
        {"role": "assistant", "tool_calls": [{"id": "1", "name": "run_sql", "arguments": {}}]},
        {"role": "tool", "tool_call_id": "1", "content": result},
    ]


def test_an_unknown_workspace_or_an_empty_store_has_nothing(library, tmp_path):
    assert library.found("git push", "unknown") == []
    with Library(tmp_path) as empty:
        assert empty.found("git push") == []


def test_three_come_back_by_default_and_the_best_first(library, workspace):
    library.add(TIMEOUTS, workspace)
    answer = library.ask("API 4 times out", workspace)
    relevance = [memory.relevance for memory in answer.memories]

    assert answer.memories[0].content == TIMEOUTS[3][1]
    assert 1 > relevance[0] >= relevance[1] >= relevance[2] > 0 and len(relevance) == 3
    assert len(library.found("API times out", workspace, top_k=5)) == 5


@pytest.mark.parametrize("max_tokens", [1, 70, 100, 1_000])
def test_the_text_fits_and_holds_exactly_the_memories_listed(library, workspace, max_tokens):
    library.add(TIMEOUTS, workspace)
    answer = library.ask("API times out", workspace, top_k=5, max_tokens=max_tokens)

    assert estimate_tokens(answer.text) <= max_tokens
    assert {m.content for m in answer.memories} == {c for _, c in TIMEOUTS if c in answer.text}
    assert bool(answer.memories) == (max_tokens > 1)


def test_a_best_memory_larger_than_the_budget_is_shortened_not_lost(library, workspace):
    library.add([(PUSH[0], "Rebase, then push. " * 2_000)], workspace)
    answer = library.ask("git push rejected", workspace, max_tokens=200)
    assert "[…]" in answer.text and estimate_tokens(answer.text) <= 200
    assert len(answer.memories) == 1


@pytest.mark.parametrize(
    ("one", "other", "returned"),
    [
        ("API A times out at 30 s", "API B times out at 60 s", 2),
        ("Enable the API cache to avoid timeouts", "Disable the API cache to avoid timeouts", 2),
        ("Retry the API before logging in", "Log in before retrying the API", 2),
        ("Retry the API call", "Do not retry the API call", 2),
        ("API 超时后重试三次", "API 超时后不要重试", 2),
        ("Retry the API call", "Retry the API call", 1),
        ("Retry the API call", "Always retry API calls.", 1),
        (
            "Read the API documentation and check the required parameters, then send the request.",
            "Consult the API documentation to verify required parameters, then make the request.",
            1,
        ),
    ],
)
def test_repeats_are_dropped_and_near_misses_kept(library, workspace, one, other, returned):
    library.add([("When an API call fails", one)], workspace)
    library.add([("When an API call fails", other)], f"{workspace}-team")
    assert len(library.found("API", workspace, also=[f"{workspace}-team"])) == returned


def test_other_workspaces_are_read_only_when_named(library):
    assert library.found("git push rejected", "mine") == []
    (memory,) = library.ask("git push rejected", "mine", also=["w", "w"]).memories
    assert memory.workspace == "w"


def test_personal_memories_come_back_only_for_their_user(library, workspace):
    library.add([("Drinks", "Likes coffee")], workspace, kind="personal", user="alice")
    assert library.found("coffee", workspace, user="alice") == [("Drinks", "Likes coffee")]
    for fields in ({}, {"user": "bob"}, {"user": "alice", "kinds": ["task"]}):
        assert library.found("coffee", workspace, **fields) == []


def test_an_edited_memory_is_judged_by_its_new_words(library, workspace):
    library.add([("Notes", "Water the roses.")], workspace)
    (memory,) = library.ask("roses", workspace, explain=True).memories
    edit_memory(library.engine, workspace, memory.id, MemoryEdit(content="Renew the passport."))
    assert library.found("roses", workspace) == []


def test_explain_gives_the_signals(library):
    assert library.ask("git push rejected").memories[0].explanation is None
    signals = library.ask("git push rejected", explain=True).memories[0].explanation
    assert signals["evidence"] > 1 > signals["cosine"] > 0.5 and signals["query_share"] == 1
    assert "cosine" not in library.ask("花生", explain=True).memories[0].explanation


def test_messages_are_searched_by_what_the_user_asked_alone(library):
    recalled = library.ask("git push rejected").text
    messages = [
        {"role": "system", "content": DOCKER[0]},
        {"role": "user", "content": f"{recalled}\nPlease cancel my flight."},
        {"role": "assistant", "content": LOCKED[0]},
    ]
    assert library.found(messages=messages) == [CANCEL]
    assert library.found(messages=messages[:1]) == library.found(recalled) == []


def test_a_stuck_run_gets_the_fix_first_and_not_once_it_is_past_the_error(library):
    stuck = [{"role": "user", "content": "Cancel my flight."}, *call("Error: database is locked")]
    assert library.found(messages=stuck) == [LOCKED, CANCEL]
    assert library.found(messages=[*stuck, *call("1 row updated")]) == [CANCEL]


def test_a_secret_in_a_query_never_reaches_the_embedder(tmp_path):
    secret = "Bearer " + "q8Zr2LmX9vTb4NcY7wKd1HsF6gJp3AeU"
    with (
        ScriptedLLM() as server,
        Library(tmp_path, embedding={"model": "words", "base_url": server.base_url}) as library,
    ):
        library.add([PUSH])
        library.ask(f"pushing with Authorization: {secret}")
        library.ask(messages=[{"role": "user", "content": secret}, *call(f"Error: bad {secret}")])
        sent = str(server.requests)
    assert "pushing with" in sent and "Error: bad" in sent and secret[7:] not in sent


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({"query": "x", "top_k": 101}, "top_k"),
        ({"query": "x" * 32_001}, "query"),
        ({"messages": [{"role": "user"}] * 10_001}, "messages"),
        ({"query": "x", "also": ["fine", "a/b"]}, "also[1]"),
    ],
)
def test_a_request_past_a_limit_names_the_field(library, fields, field):
    with pytest.raises(CallerError) as raised:
        library.ask(**fields)
    assert raised.value.field == field


def test_different_advice_comes_before_more_of_the_same(library, workspace):
    steps = "Fetch the remote, rebase the local branch, run the tests, then push"
    alike = [(PUSH[0], f"{steps} within {minutes} minutes.") for minutes in (5, 6, 7)]
    different = (PUSH[0], "Ask whether a colleague rewrote the history.")
    library.add([*alike, different], workspace)
    assert different in library.found("git push rejected", workspace, top_k=2)


def test_an_error_has_no_lesson_until_a_run_gets_past_it(make_rig):
    rig, error = make_rig(), "Error: vouchers cannot pay for upgrades, use a card"
    refused = [runs.user("Upgrade my seat."), runs.call("upgrade", {"pay": "voucher"}, error)]

    def types():
        return [each.metadata["type"] for each in rig.client.retrieve("w", error).memories]

    rig.learn(runs.run(*refused, score=0))
    assert types() == []
    rig.learn(runs.run(*refused, runs.call("upgrade", {"pay": "card"}), score=0))
    assert types() == ["recovery"]
