"""Every failure ends in the right family, with a stable code and a message that helps."""

import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import pytest

from memory_ops.llm.errors import PromptTooLong
from memory_ops.models.errors import Outage, PermanentError, RemqError, RetryableError
from tests.support.scripted_llm import Completion, Drop, Garbage, Hang, Status, Trickle
from tests.unit.llm.asking import GOOD, ask, error

# The family, the code, how many requests are sent, and how many of them count as calls.
KEY = (PermanentError, "llm_key_refused", 1, 0)
BILLING = (PermanentError, "llm_billing", 1, 0)
MODEL = (PermanentError, "llm_model_not_found", 1, 0)
URL = (PermanentError, "llm_bad_url", 1, 0)
FILTER = (PermanentError, "llm_content_filtered", 1, 0)
REQUEST = (PermanentError, "llm_request_refused", 2, 0)
OVERFLOW = (PromptTooLong, "llm_prompt_too_long", 1, 0)
RATE = (Outage, "llm_rate_limited", 3, 0)
DOWN = (Outage, "llm_unavailable", 3, 0)
BROKEN = (RetryableError, "llm_server_error", 3, 3)
LOST = (RetryableError, "llm_connection_lost", 3, 3)

STARTED = 'data: {"choices": [{"delta": {"content": "{\\"facts\\": []}"}}]}\n\n'
UPSTREAM = {"code": 400, "message": "Provider error", "metadata": {"raw": "prompt is too long"}}

FAILURES = {
    "wrong key": (error(401, "Incorrect API key provided"), KEY),
    "no permission": (error(403, "Forbidden"), KEY),
    "gemini key": (Status(400, [{"error": {"message": "API key not valid."}}]), KEY),
    "openai quota": (error(429, "You exceeded your quota", "insufficient_quota"), BILLING),
    "dashscope unpaid": (error(400, "Access denied", "Arrearage"), BILLING),
    "deepseek balance": (error(402, "Insufficient Balance"), BILLING),
    "openrouter credits": (error(402, "Add more credits", 402), BILLING),
    "openrouter 402 for now": (error(402, "In flight", 402, {"Retry-After": "1"}), RATE),
    "dashscope per minute": (error(429, "Allocated quota exceeded", "insufficient_quota"), RATE),
    "gemini per minute": (error(429, "Quota exceeded, check your plan and billing"), RATE),
    "rate limit": (Status(429), RATE),
    "openrouter provider": (error(502, "Provider returned error", 502), DOWN),
    "deepseek overload": (Status(503), DOWN),
    "anthropic overload": (Status(529), DOWN),
    "proxy page": (Status(502, b"<html>Bad gateway</html>"), DOWN),
    "server error": (Status(500), BROKEN),
    "conflict": (Status(409), BROKEN),
    "request timeout": (Status(408), (RetryableError, "llm_timeout", 3, 3)),
    "gateway timeout": (Status(504), (RetryableError, "llm_timeout", 3, 3)),
    "dropped": (Drop(), LOST),
    "stream cut short": (Status(200, STARTED), LOST),
    "garbage": (Garbage(), (RetryableError, "llm_bad_reply", 3, 3)),
    "openai model": (error(404, "The model `x` does not exist", "model_not_found"), MODEL),
    "ollama model": (Status(404, {"error": "model 'x' not found, try pulling it"}), MODEL),
    "deepseek model": (error(400, "Model Not Exist"), MODEL),
    "wrong path": (Status(404, b"404 page not found"), URL),
    "redirect": (Status(307, b"", {"Location": "/elsewhere"}), URL),
    "azure prompt filter": (error(400, "The prompt was filtered", "content_filter"), FILTER),
    "dashscope filter": (error(400, "Inappropriate content", "data_inspection_failed"), FILTER),
    "openrouter moderation": (error(403, "This model requires moderation", 403), FILTER),
    "azure output filter": (Completion(None, "content_filter"), (*FILTER[:3], 1)),
    "gemini output filter": (
        Completion(None, "content_filter: PROHIBITED_CONTENT"),
        (*FILTER[:3], 1),
    ),
    "refusal": (Completion(None, extra={"refusal": "No."}), (PermanentError, "llm_refused", 1, 1)),
    "deepseek limit": (error(400, "Invalid max_tokens value, the range is [1, 2048]"), REQUEST),
    "gemini unknown field": (Status(400, [{"error": {"message": 'Unknown name "x"'}}]), REQUEST),
    "gemini effort": (error(400, "reasoning_effort none is not supported"), REQUEST),
    "openai overflow code": (error(400, "Too long", "context_length_exceeded"), OVERFLOW),
    "openai overflow": (error(400, "Your input exceeds the context window"), OVERFLOW),
    "dashscope overflow": (error(400, "Range of input length should be [1, 98304]"), OVERFLOW),
    "deepseek overflow": (error(400, "This model's maximum context length is 65536"), OVERFLOW),
    "vllm flat overflow": (
        Status(400, {"object": "error", "message": "maximum context length is 32768 tokens"}),
        OVERFLOW,
    ),
    "llama.cpp overflow": (error(400, "request exceeds the available context size"), OVERFLOW),
    "gemini overflow": (
        Status(400, [{"error": {"message": "The input token count (9) exceeds the maximum"}}]),
        OVERFLOW,
    ),
    "anthropic overflow": (error(400, "prompt is too long"), OVERFLOW),
    "body too large": (Status(413), OVERFLOW),
    "openrouter 200": (error(200, "Provider returned error", 502), (*DOWN[:3], 3)),
    "openrouter 200 upstream": (Status(200, {"error": UPSTREAM}), (*OVERFLOW[:3], 1)),
    "openrouter 200 choice": (Completion(GOOD, "error"), BROKEN),
    "openrouter stream": (
        Status(200, STARTED + 'data: {"error": {"code": 429, "message": "Slow"}}\n\n'),
        (*RATE[:3], 3),
    ),
    "flat 200": (Status(200, {"object": "error", "message": "engine died"}), BROKEN),
    "array 200": (Status(200, [{"error": {"message": "internal"}}]), BROKEN),
}


def failure(llm, usage=None, **data):
    with pytest.raises(RemqError) as caught:
        ask(llm, usage, **data)
    return caught.value


@pytest.mark.parametrize(("reply", "expected"), FAILURES.values(), ids=FAILURES)
def test_a_failure_ends_in_its_family(server, llm, usage, reply, expected):
    server.respond = reply
    raised = failure(llm, usage)
    assert (type(raised), raised.code, len(server.requests), usage.llm_calls) == expected


def test_a_server_that_is_down_is_an_outage_until_it_is_back(server, llm, usage):
    assert ask(llm) == GOOD
    server.stop()
    raised = failure(llm)
    assert (type(raised), raised.code) == (Outage, "llm_unreachable")
    assert "llm.base_url" in str(failure(llm, usage))
    assert "host.docker.internal" in str(raised)
    assert usage.llm_calls == 0
    server.start()
    assert ask(llm) == GOOD


def test_passing_faults_are_ridden_out_with_jitter(server, llm, usage, waits):
    for _ in range(2):
        server.queue(Status(429), Drop())
        assert ask(llm, usage) == GOOD
    assert usage.llm_calls == 4
    assert len(set(waits)) == 4


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [({"Retry-After": "2"}, 2), ({"retry-after-ms": "1500", "Retry-After": "60"}, 1.5)],
)
def test_a_short_retry_after_is_waited_out(server, llm, waits, headers, seconds):
    server.queue(Status(429, headers=headers))
    assert ask(llm) == GOOD
    assert seconds <= waits[0] <= seconds + 0.25


@pytest.mark.parametrize(("value", "seconds"), [("40", 40), ("7.5", 7.5), ("86400", 300)])
def test_a_long_retry_after_is_capped_and_left_to_the_queue(server, llm, waits, value, seconds):
    server.queue(Status(429, headers={"Retry-After": value}))
    assert failure(llm).retry_after == seconds
    assert (waits, len(server.requests)) == ([], 1)


def test_retry_after_may_be_a_date(server, llm):
    date = formatdate(time.time() + 200, usegmt=True)
    server.queue(Status(503, headers={"Retry-After": date}))
    assert 100 < failure(llm).retry_after <= 200


@pytest.mark.parametrize("value", ["soon", "nan", "-5", "Mon, 01 Jan 99999 00:00:00 GMT"])
def test_a_senseless_retry_after_is_ignored(server, llm, value):
    server.queue(Status(429, headers={"Retry-After": value}))
    assert ask(llm) == GOOD


@pytest.mark.parametrize(
    "fault",
    [
        Hang(),
        Trickle(),
        Trickle(b"HTTP/1.1 200 OK\r\nX-Slow: "),
        Trickle(b"HTTP/1.1 500 Oops\r\nContent-Length: 1000000\r\n\r\n"),
    ],
    ids=["silence", "body", "headers", "error body"],
)
def test_a_server_that_never_finishes_times_out(server, make_llm, usage, fault):
    server.queue(fault)
    llm = make_llm(timeout_seconds=1)
    raised = failure(llm, usage)
    assert (type(raised), raised.code, usage.llm_calls) == (RetryableError, "llm_timeout", 1)
    assert "llm.timeout_seconds" in str(raised)


def test_closing_frees_a_waiting_thread(server, llm):
    server.queue(hang := Hang())
    with ThreadPoolExecutor(1) as pool:
        call = pool.submit(ask, llm)
        assert hang.reached.wait(60)
        llm.close()
        assert isinstance(call.exception(30), Outage)
    assert isinstance(failure(llm), Outage)


def test_a_message_quotes_the_provider_but_no_secret_and_no_user_text(server, make_llm):
    key, token = "plain-words-as-a-key", "ghp_" + "a1B2c3" * 6
    data = "Maria Oliveira lives at 12 Rua das Flores"
    server.respond = error(401, f"Nope \x1b[31m {key} {token} near '{data}' " + "blah " * 5000)
    raised = failure(make_llm(api_key=key), data=data)
    shown = "".join(traceback.format_exception(raised))
    assert "llm.api_key" in str(raised)
    assert "HTTP 401: Nope" in str(raised)
    assert len(str(raised)) < 500
    assert not [text for text in (key, token, "Maria", "Flores", "\x1b") if text in shown]
