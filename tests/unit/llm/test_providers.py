"""What a provider's profile changes, and what is tried when a refusal explains nothing."""

from typing import get_args

import pytest
from pydantic import BaseModel

from memory_ops.llm.dialect import Dialect
from memory_ops.llm.providers import PROFILES
from memory_ops.models.errors import Outage, PermanentError
from memory_ops.settings.llm import LLMSettings, ProviderName, StepLLMSettings
from tests.support.scripted_llm import Completion, Status
from tests.unit.llm.asking import GOOD, INSTRUCTIONS, Facts, ask, error

UNEXPLAINED = error(400, "Request contains an invalid argument.")
OLLAMA = {"model": "qwen3:8b", "base_url": "http://host.docker.internal:11434/v1"}


def first_request(**settings):
    return Dialect(LLMSettings(**settings)).request([], Facts)


def formats(server):
    return [body.get("response_format", {}).get("type") for body in server.requests]


def test_every_name_has_a_profile():
    assert set(get_args(ProviderName)) == set(PROFILES)


def test_ollama_is_known_by_its_port_and_neither_thinks_nor_samples_widely():
    body = first_request(**OLLAMA)
    assert (body["reasoning_effort"], body["temperature"]) == ("none", 0.2)
    for other in ({"base_url": "http://h:8000/v1"}, {"provider": "generic"}):
        assert not first_request(**OLLAMA | other).keys() & {"reasoning_effort", "temperature"}


def test_settings_win_over_a_profile():
    body = first_request(**OLLAMA, temperature=0, extra_body={"reasoning_effort": "high"})
    assert (body["reasoning_effort"], body["temperature"]) == ("high", 0)


@pytest.mark.parametrize(("given", "window"), [({}, 4_096), ({"context_tokens": 32_000}, 32_000)])
def test_ollamas_window_is_its_smallest_unless_set_also_for_a_step(given, window):
    main = LLMSettings(**OLLAMA, **given)
    step = StepLLMSettings(model="another").over(main)
    assert (Dialect(main).window, Dialect(step).window) == (window, window)


def test_an_ollama_that_cannot_stop_thinking_is_no_longer_asked_to(server, make_llm):
    refusal = error(400, 'invalid think value: "none"')
    server.respond = lambda body: refusal if "reasoning_effort" in body else GOOD
    assert ask(make_llm(provider="ollama")) == GOOD
    assert formats(server) == ["json_schema"] * 2


def test_deepseek_is_never_sent_a_schema():
    body = first_request(model="m", base_url="https://api.deepseek.com/v1")
    assert body["response_format"] == {"type": "json_object"}


def test_thoughts_that_are_only_in_the_total_are_counted(server, llm, usage):
    counts = {"prompt_tokens": 200, "completion_tokens": 18, "total_tokens": 623}
    server.queue(Completion(GOOD, usage=counts))
    ask(llm, usage)
    assert (usage.prompt_tokens, usage.completion_tokens) == (200, 423)


def test_a_schema_that_was_refused_with_no_reason_is_dropped_but_others_are_not(server, llm, usage):
    class Others(BaseModel):
        facts: list[str]

    server.queue(UNEXPLAINED)
    assert ask(llm) == ask(llm) == GOOD
    llm.ask(INSTRUCTIONS, "data", Others, usage)
    assert formats(server) == ["json_schema", None, None, "json_schema"]


@pytest.mark.parametrize(
    ("then", "family"), [([UNEXPLAINED], PermanentError), ([Status(503)] * 3, Outage)]
)
def test_a_try_without_the_schema_that_fails_too_teaches_nothing(server, llm, then, family):
    server.queue(UNEXPLAINED, *then)
    with pytest.raises(family):
        ask(llm)
    assert ask(llm) == GOOD
    assert formats(server) == ["json_schema", *[None] * len(then), "json_schema"]


def test_a_format_that_the_user_set_is_not_dropped(server, make_llm):
    server.respond = UNEXPLAINED
    with pytest.raises(PermanentError):
        ask(make_llm(extra_body={"response_format": {"type": "json_object"}}))
    assert formats(server) == ["json_object"]
