"""A reply is found wherever it is, and a bad one never passes for "nothing to learn"."""

import json
import traceback
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory_ops.llm.replies import BadReply, parse
from memory_ops.models.errors import PermanentError, RetryableError
from tests.support.scripted_llm import Completion, Status, prompt_of
from tests.unit.llm.asking import GOOD, Facts, ask

JSON = json.dumps(GOOD)
USABLE = {
    "braces in prose": 'About {travel}: {"facts":["likes travel"]}',
    "open brace in prose": f"Here {{ it is below.\n{JSON}\nThat's all.",
    "code fence": f"```json\n{JSON}\n```",
    "thinking": f"<think>{{oops</think>{JSON}",
    "vllm closing tag only": f'Perhaps {{"facts": []}}? No.</think>\n{JSON}',
    "trailing comma": '{"facts": ["likes travel",],}',
    "python quotes": "{'facts': ['likes travel']}",
    "bare key": '{facts: ["likes travel"]}',
    "deepseek thoughts": Completion(GOOD, extra={"reasoning_content": '{"facts": []}'}),
    "vllm thoughts": Completion(GOOD, extra={"reasoning": '{"facts": []}'}),
    "gemini extras": Completion(GOOD, extra={"thought_signature": "abc", "refusal": None}),
    "no usage or finish reason": Completion(GOOD, None, usage=None),
    "null counts": Completion(GOOD, usage={"prompt_tokens": None}),
    "content parts": Completion([{"type": "thinking"}, {"type": "text", "text": JSON}]),
}
UNUSABLE = {
    "empty": "",
    "whitespace": " \n" * 500,
    "null content": Completion(None),
    "no choices": Status(200, {"choices": []}),
    "ollama thoughts only": Completion("", extra={"reasoning": JSON}),
    "llama.cpp unparsed": Status(500, "Failed to parse input at pos 22: Maria is"),
    "unfinished thoughts": f"<think>maybe {JSON}",
    "thoughts and no answer": f"<think>{JSON}</think>",
    "prose": "There is nothing to learn here.",
    "prose in braces": "{facts: }",
    "ellipsis": '{"facts": [...]}',
    "empty object": "{}",
    "empty array": "[]",
    "another object": '{"error": "Maria is not allowed"}',
    "the schema": json.dumps(Facts.model_json_schema()),
    "wrong type": '{"facts": "Maria"}',
    "cut at the start": '{"facts": [',
    "cut in the middle": '{"facts": ["one", "tw',
    "two answers": f'Either {{"facts": []}} or {JSON}',
    "too deep": '{"facts": ' + "[" * 5000 + "]" * 5000 + "}",
}


@pytest.mark.parametrize("reply", USABLE.values(), ids=USABLE)
def test_a_usable_reply_needs_one_call(server, llm, usage, reply):
    server.respond = reply
    assert ask(llm, usage) == GOOD
    assert usage.llm_calls == 1


@pytest.mark.parametrize("reply", UNUSABLE.values(), ids=UNUSABLE)
def test_an_unusable_reply_gets_one_repair_attempt_and_then_fails(server, llm, usage, reply):
    server.respond = reply
    with pytest.raises(RetryableError) as caught:
        ask(llm, usage)
    assert (type(caught.value), caught.value.code) == (RetryableError, "llm_bad_reply")
    assert usage.llm_calls == len(server.requests) == 2
    assert "Maria" not in "".join(traceback.format_exception(caught.value))


def test_an_honest_empty_answer_is_a_success(server, llm):
    server.respond = {"facts": []}
    assert ask(llm) == {"facts": []}


def test_the_repair_attempt_is_told_what_was_wrong(server, llm, usage):
    server.queue({"facts": [1]})
    assert ask(llm, usage) == GOOD
    assert "facts[0]: Input should be a valid string" in prompt_of(server.requests[1])
    assert (usage.llm_calls, usage.prompt_tokens, usage.completion_tokens) == (2, 200, 20)


@pytest.mark.parametrize("content", ['{"facts": []}', '{"facts": ["a', " " * 500, None])
def test_a_reply_cut_by_the_limit_is_not_used_and_not_retried_unchanged(server, llm, content):
    server.queue(Completion(content, "length"))
    assert ask(llm) == GOOD
    assert ["briefly" in prompt_of(body) for body in server.requests] == [False, True]


def test_a_reply_cut_twice_is_not_left_for_the_queue_to_repeat(server, llm, usage):
    server.respond = Completion("", "length")
    with pytest.raises(PermanentError, match=r"llm\.max_output_tokens") as caught:
        ask(llm, usage)
    assert caught.value.code == "llm_reply_truncated"
    assert (usage.llm_calls, usage.completion_tokens) == (2, 20)


def test_a_thinking_tag_inside_the_answer_is_text():
    facts = ["strip </think> tags", "and {braces"]
    assert parse(f"```json\n{json.dumps({'facts': facts})}\n```", Facts).facts == facts


def test_unstorable_characters_are_replaced():
    assert parse(r'{"facts": ["a\u0000\ud800"]}', Facts).facts == ["a\ufffd\ufffd"]


@given(st.lists(st.text("ab{}[]\"'\\:, 花"), max_size=3))
def test_no_beginning_of_a_reply_passes_for_a_reply(facts):
    text = json.dumps({"facts": facts})
    assert parse(f"Sure: {text}", Facts).facts == facts
    for end in range(len(text)):
        with pytest.raises(BadReply):
            parse(text[:end], Facts)


@given(st.lists(st.sampled_from(['{"facts":', "{facts:", *"{}[]\"',: ", "none", "...", "//"])))
def test_only_an_empty_list_in_valid_json_means_no_facts(pieces):
    text = "".join(pieces)
    with suppress(BadReply):
        assert parse(text, Facts).facts or '{"facts":[]}' in text.replace(" ", "")
