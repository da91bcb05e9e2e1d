import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from memory_ops.models.messages import Message

IMAGE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}


def message(role="assistant", **fields):
    return Message.model_validate({"role": role, **fields})


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ([{"type": "text", "text": "I love hiking"}, IMAGE], "I love hiking\n[image_url]"),
        ([{"type": "input_text", "text": "a"}, "b", {"text": "c"}], "a\nb\nc"),
        ([IMAGE, {"type": "new", "x": 1}], "[image_url]"),
        (None, ""),
        ([], ""),
        (0, "0"),
    ],
)
def test_content_parts_become_text(content, text):
    assert message("user", content=content).content == text


@pytest.mark.parametrize(
    "result",
    [[], {}, ["a", "b"], {"城市": 1}, [{"type": "file", "name": "a.txt"}], {"text": "hi"}, False],
)
def test_a_tools_own_data_is_kept_whole(result):
    assert json.loads(message("tool", content=result).content) == result


def test_a_tool_may_answer_in_parts():
    parts = [{"type": "text", "text": "done"}, IMAGE]
    assert message("tool", content=parts).content == "done\n[image_url]"


@pytest.mark.parametrize(
    "fields",
    [
        {"tool_calls": [{"id": "c", "function": {"name": "find", "arguments": '{"Q": 1}'}}]},
        {"tool_calls": [{"name": "find", "arguments": "{'Q': 1}"}], "content": None},
        {"toolCalls": [{"name": "find", "args": {"Q": 1}}]},
        {"function_call": {"name": "find", "arguments": '{"Q": 1}'}, "tool_calls": None},
    ],
)
def test_a_call_without_content_keeps_its_name_and_arguments(fields):
    [call] = message(**fields).tool_calls
    assert (call.name, call.arguments) == ("find", {"Q": 1})


@pytest.mark.parametrize("text", ['{"q": ', "ls -l", "[1]", '{"a":' * 5000, "{1, 2}"])
def test_arguments_that_are_no_object_stay_as_sent(text):
    assert message(tool_calls=[{"name": "f", "arguments": text}]).tool_calls[0].arguments == text


def test_escapes_inside_arguments_become_storable():
    call = {"name": "f", "arguments": r'{"q": "\u0000\ud800", "n": NaN}'}
    assert message(tool_calls=[call]).tool_calls[0].arguments == {"q": "\ufffd\ufffd", "n": "nan"}


@pytest.mark.parametrize(
    ("fields", "is_error", "content"),
    [
        ({"content": "x"}, None, "x"),
        ({"content": "x", "error": False}, False, "x"),
        ({"content": "x", "isError": True}, True, "x"),
        ({"content": "x", "status": "error"}, True, "x"),
        ({"error": "timed out"}, True, "timed out"),
    ],
)
def test_a_results_error_flag_survives(fields, is_error, content):
    result = message("tool", tool_call_id=7, **fields)
    assert (result.is_error, result.content, result.tool_call_id) == (is_error, content, "7")


def test_roles_and_keys_are_read_in_any_case():
    assert Message.model_validate({"Role": " HUMAN", "Content": "a"}) == message(
        "user", content="a"
    )
    assert message("developer").role == "system"


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"role": "narrator"}, "role"),
        ({"content": [{"type": "tool_use", "name": "f"}]}, "tool_calls"),
        ({"tool_calls": [{"arguments": "{}"}]}, "tool_calls.0.name"),
        ({"time": "2025-01-01T00:00:00"}, "timezone"),
    ],
)
def test_what_cannot_be_understood_is_refused_by_name(fields, cause):
    with pytest.raises(ValidationError, match=cause):
        message(**fields)


KEYS = st.sampled_from(["type", "text", "name", "function", "arguments", "id"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(["", "text", "file", "{}"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@given(st.sampled_from(["user", "tool"]), JSON, JSON)
def test_a_stored_message_reads_back_the_same(role, content, arguments):
    first = message(role, content=content, tool_calls=[{"name": "f", "arguments": arguments}])
    assert Message.model_validate_json(first.model_dump_json()) == first
