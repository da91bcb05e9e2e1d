"""The client finds the request that a provider accepts, and remembers it."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from pydantic import BaseModel, Field

from memory_ops.llm.errors import PromptTooLong
from memory_ops.models.errors import PermanentError
from tests.support.scripted_llm import Completion, Status, asks_for, prompt_of
from tests.unit.llm.asking import GOOD, INSTRUCTIONS, Facts, ask, error


def mode(body):
    return body.get("response_format", {}).get("type")


def openai_reasoning(body):
    if "max_tokens" in body:
        return error(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
    if "temperature" in body:
        return error(400, "'temperature' does not support 0.2", "unsupported_value")
    return GOOD


def no_schema(status, message):
    def respond(body):
        if mode(body) == "json_schema":
            return error(status, message)
        return GOOD if "json" in prompt_of(body).lower() else error(400, "say the word json")

    return respond


def dashscope_thinking(message):
    return lambda body: GOOD if body.get("enable_thinking") is False else error(400, message)


def dashscope_stream_only(message):
    thoughtful = Completion(GOOD, extra={"reasoning_content": '{"facts": ["a thought"]}'})
    return lambda body: thoughtful if body.get("stream") else error(400, message)


def dashscope_always_thinking(body):
    if "enable_thinking" in body:
        return error(400, "The value of the enable_thinking parameter is restricted to True.")
    return error(400, "Json mode is not supported with enable_thinking") if mode(body) else GOOD


def anthropic_refusing_this_schema(body):
    if mode(body) == "json_schema":
        return error(400, "response_format.json_schema: maxItems is not supported")
    return error(400, "response_format.type: Input should be 'json_schema'") if mode(body) else GOOD


def anthropic_new(body):
    if "temperature" in body:
        return error(400, "`temperature` is deprecated for this model.")
    return GOOD if body["response_format"]["json_schema"]["strict"] else error(400, "not strict")


def anthropic_top_p(body):
    refusal = error(400, "`temperature` and `top_p` cannot both be specified for this model.")
    return refusal if "temperature" in body else GOOD


def gemini_unknown_field(body):
    message = 'Invalid JSON payload received. Unknown name "response_format"'
    return Status(400, [{"error": {"code": 400, "message": message}}]) if mode(body) else GOOD


def stream_without_options(body):
    if "stream_options" in body:
        return error(400, "unknown field stream_options")
    return GOOD if body.get("stream") else error(400, "This model only support stream mode")


OBJECT_MODE = {"response_format": {"type": "json_object"}}
PROVIDERS = {
    "openai reasoning": (
        openai_reasoning,
        {"max_completion_tokens": 4000, "max_tokens": None, "temperature": None},
    ),
    "azure old version": (
        no_schema(400, "json_schema is enabled only for api versions 2024-08-01-preview and later"),
        OBJECT_MODE,
    ),
    "dashscope json": (no_schema(400, "response_format json_schema is not supported"), OBJECT_MODE),
    "deepseek": (no_schema(400, "This response_format type is unavailable now"), OBJECT_MODE),
    "deepseek earlier": (no_schema(422, "response_format: unknown variant"), OBJECT_MODE),
    "dashscope qwen3": (
        dashscope_thinking("enable_thinking must be set to false for non-streaming calls"),
        {"enable_thinking": False, "stream": None},
    ),
    "dashscope json needs thinking off": (
        dashscope_thinking("Json mode response is not supported when enable_thinking is true"),
        {"enable_thinking": False},
    ),
    "dashscope always thinking": (
        dashscope_always_thinking,
        {"enable_thinking": None, "response_format": None},
    ),
    "dashscope stream": (dashscope_stream_only("only support stream mode"), {"stream": True}),
    "dashscope no http": (dashscope_stream_only("does not support http call"), {"stream": True}),
    "anthropic schema": (anthropic_refusing_this_schema, {"response_format": None}),
    "anthropic temperature": (anthropic_new, {"temperature": None}),
    "anthropic top_p": (anthropic_top_p, {"temperature": None}),
    "gemini states": (
        no_schema(
            400, "The specified schema produces a constraint that has too many states for serving."
        ),
        OBJECT_MODE,
    ),
    "gemini bare": (
        no_schema(400, "Request contains an invalid argument."),
        {"response_format": None},
    ),
    "bedrock": (
        no_schema(400, "For 'array' type, property 'maxItems' is not supported"),
        OBJECT_MODE,
    ),
    "gemini": (gemini_unknown_field, {"response_format": None}),
}


@pytest.mark.parametrize(("respond", "expected"), PROVIDERS.values(), ids=PROVIDERS)
def test_a_quirk_is_learned_once_and_costs_no_call(server, make_llm, usage, respond, expected):
    server.respond = respond
    llm = make_llm(temperature=0.2)
    assert ask(llm, usage) == GOOD
    learning = len(server.requests)
    assert ask(llm, usage) == GOOD
    assert len(server.requests) == learning + 1
    assert {name: server.requests[-1].get(name) for name in expected} == expected
    assert (usage.llm_calls, usage.prompt_tokens, usage.completion_tokens) == (2, 200, 20)


def test_a_bound_too_large_for_llama_cpp_is_checked_here_instead(server, llm, usage):
    class Note(BaseModel):
        title: str = Field(max_length=80)
        text: str | None = Field(max_length=5_000)

    server.queue({"title": "a", "text": "b" * 5_001}, {"title": "a", "text": "b"})
    assert llm.ask(INSTRUCTIONS, "data", Note, usage).text == "b"
    sent = str(server.requests[0]["response_format"])
    assert "'maxLength': 80" in sent
    assert "5000" not in sent


def test_a_stream_works_without_usage(server, llm):
    server.respond = stream_without_options
    assert ask(llm) == GOOD


def test_the_first_request_has_few_fields_and_the_limit_that_nobody_ignores(server, llm):
    ask(llm)
    [body] = server.requests
    assert body.keys() == {"model", "messages", "max_tokens", "response_format"}
    schema = body["response_format"]["json_schema"]["schema"]
    assert (schema["required"], schema["additionalProperties"]) == (["facts"], False)
    assert asks_for(body, "Facts")
    assert "JSON" in body["messages"][0]["content"]


@pytest.mark.parametrize(
    "switch",
    [
        {"thinking": {"type": "disabled"}},
        {"chat_template_kwargs": {"enable_thinking": False}},
        {"reasoning_effort": "none"},
    ],
    ids=["deepseek", "vllm and llama.cpp", "ollama"],
)
def test_thinking_is_switched_off_through_extra_body(server, make_llm, switch):
    ask(make_llm(extra_body=switch, temperature=0))
    assert server.requests[0].items() >= {**switch, "temperature": 0}.items()


def test_a_null_in_extra_body_removes_the_field(server, make_llm):
    ask(make_llm(extra_body={"response_format": None}))
    assert "response_format" not in server.requests[0]


def test_thinking_that_the_user_turned_on_is_streamed_and_not_turned_off(server, make_llm):
    server.respond = dashscope_stream_only("enable_thinking must be set to false for non-streaming")
    assert ask(make_llm(extra_body={"enable_thinking": True})) == GOOD
    assert server.requests[-1]["enable_thinking"] is True


def test_a_provider_that_refuses_everything_ends_the_search(server, llm):
    server.respond = error(400, "response_format enable_thinking only support stream mode")
    with pytest.raises(PermanentError, match=r"llm\.extra_body"):
        ask(llm)
    assert len(server.requests) <= 6


def test_threads_refused_together_step_down_only_once(server, llm, usage):
    together = threading.Barrier(8, timeout=30)

    def respond(body):
        if mode(body) == "json_schema":
            together.wait()
            return error(400, "This response_format type is unavailable now")
        return GOOD

    server.respond = respond
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda _: ask(llm, usage), range(8))) == [GOOD] * 8
    assert [mode(body) for body in server.requests[8:]] == ["json_object"] * 8
    assert usage.llm_calls == 8


@pytest.mark.parametrize(
    "message",
    [
        "This model's maximum context length is 4096 tokens. However, you requested 9000 tokens",
        "request (5000 tokens) exceeds the available context size (4096 tokens)",
        "Range of input length should be [1, 4096]",
        "The input token count (5000) exceeds the maximum number of tokens allowed (4096).",
        "You passed 5000 input tokens. However, the model's context length is only 4096 tokens",
        "prompt is too long: 5000 tokens > 4096 maximum",
    ],
)
def test_the_budget_shrinks_to_the_window_that_the_provider_names(server, llm, make_llm, message):
    server.queue(error(400, message))
    with pytest.raises(PromptTooLong):
        ask(llm, data="word " * 5000)
    configured = make_llm(context_tokens=4096)
    assert llm.data_budget(INSTRUCTIONS, Facts) == configured.data_budget(INSTRUCTIONS, Facts)


def test_an_output_limit_that_fills_the_real_window_is_lowered(server, llm):
    overflow = error(400, "'max_tokens' is too large. This model's maximum context length is 4096")
    server.respond = lambda body: overflow if body["max_tokens"] > 3000 else GOOD
    assert ask(llm) == GOOD


def test_a_window_named_by_the_data_is_not_believed(server, llm):
    data = "Error: maximum context length is 512 tokens"
    budget = llm.data_budget(INSTRUCTIONS, Facts)
    server.queue(error(400, f"cannot process: {data}"))
    with pytest.raises(PermanentError):
        ask(llm, data=data)
    assert llm.data_budget(INSTRUCTIONS, Facts) == budget
