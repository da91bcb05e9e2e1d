import base64
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import numpy as np
import pytest
from pydantic import ValidationError

from memory_ops.embedding.remote import RemoteEmbedder
from memory_ops.llm import endpoint
from memory_ops.llm.errors import PromptTooLong
from memory_ops.llm.loopback import is_plain_loopback
from memory_ops.models.errors import Outage, PermanentError, RemqError, RetryableError
from memory_ops.settings.embedding import EmbeddingSettings
from memory_ops.text.tokens import estimate_tokens
from tests.support.scripted_llm import (
    Drop,
    Garbage,
    Hang,
    ScriptedLLM,
    Status,
    Trickle,
    word_vectors,
)


@pytest.fixture
def server():
    with ScriptedLLM() as server:
        yield server


@pytest.fixture(params=["on this machine", "elsewhere"])
def make_embedder(server, request, monkeypatch):
    monkeypatch.setattr(endpoint, "is_plain_loopback", lambda _: request.param == "on this machine")
    with ExitStack() as stack:

        def make(**settings):
            settings = EmbeddingSettings(
                model="scripted", **{"base_url": server.base_url} | settings
            )
            return stack.enter_context(closing(RemoteEmbedder(settings)))

        yield make


@pytest.fixture
def embedder(make_embedder):
    return make_embedder()


def rows(*rows):
    return Status(200, {"data": list(rows)})


def test_texts_go_in_tens_as_floats_and_come_back_as_unit_vectors_in_order(server, embedder):
    texts = [f"text number {i}" for i in range(23)]
    vectors = embedder.embed(texts)
    assert [len(body.pop("input")) for body in server.requests] == [10, 10, 3]
    assert server.requests == [{"model": "scripted", "encoding_format": "float"}] * 3
    raw = np.array(word_vectors({"input": texts}))
    np.testing.assert_allclose(vectors, raw / np.linalg.norm(raw, axis=1)[:, None], rtol=1e-6)
    assert vectors[0].dtype == np.float32


def test_no_texts_need_no_request(server, embedder):
    assert embedder.embed([]) == []
    assert server.requests == []


def test_blank_and_huge_texts_get_a_vector_but_are_not_sent_as_they_are(server, embedder):
    assert len(embedder.embed(["", " \n", "half \ud800", "word " * 20_000])) == 4
    assert all(0 < estimate_tokens(text) <= 8_000 for text in server.requests[0]["input"])
    assert embedder.understands("我对花生过敏")
    assert not embedder.understands(" \n")


def test_dimensions_are_sent_and_are_part_of_the_name(embedder, make_embedder):
    narrow = make_embedder(dimensions=8)
    assert narrow.embed(["a"])[0].shape == (8,)
    assert (embedder.model, narrow.model) == ("scripted", "scripted@8")


def encoded(*numbers):
    return base64.b64encode(np.array(numbers, "<f4").tobytes()).decode()


@pytest.mark.parametrize(
    "reply",
    [
        rows({"index": 1, "embedding": [0, 2]}, {"index": 0, "embedding": [2, 0]}),
        rows({"embedding": [2, 0]}, {"index": 1, "embedding": [0, 2]}),
        rows({"embedding": [2, 0]}, {"embedding": [0, 2]}),
        rows({"embedding": encoded(2, 0)}, {"embedding": encoded(0, 2)}),
    ],
    ids=["shuffled", "gemini first index missing", "no index", "format ignored"],
)
def test_vectors_are_matched_to_their_texts(server, embedder, reply):
    server.embed = reply
    np.testing.assert_array_equal(embedder.embed(["a", "b"]), [[1, 0], [0, 1]])


BAD = (RetryableError, "embedding_bad_reply")
MATRYOSHKA = {"object": "error", "message": "Model does not support matryoshka representation"}
FAILURES = {
    "too few": ([[1, 0]], BAD),
    "too many": ([[1, 0]] * 3, BAD),
    "nan": ([[1, 0], [float("nan"), 1]], BAD),
    "infinite": ([[1, 0], [float("inf"), 1]], BAD),
    "null": ([[1, 0], [None, 1]], BAD),
    "zero": ([[1, 0], [0, 0]], BAD),
    "empty": ([[], []], BAD),
    "words": ([[1, 0], ["a", "b"]], BAD),
    "one a token": ([[[1, 0]], [[0, 1]]], BAD),
    "repeated index": (rows(*[{"index": 0, "embedding": [1]}] * 2), BAD),
    "no data": (Status(200, {}), BAD),
    "garbage": (Garbage(), BAD),
    "ragged": ([[1, 0], [1, 0, 0]], (PermanentError, "embedding_wrong_width")),
    "key": (Status(401), (PermanentError, "embedding_key_refused")),
    "vllm dimensions": (Status(400, MATRYOSHKA), (PermanentError, "embedding_request_refused")),
    "rate": (Status(429), (Outage, "embedding_rate_limited")),
    "broken": (Status(500), (RetryableError, "embedding_server_error")),
}


@pytest.mark.parametrize(("reply", "expected"), FAILURES.values(), ids=FAILURES)
def test_a_bad_answer_is_a_quick_error_and_never_fewer_vectors(server, embedder, reply, expected):
    server.embed = reply
    with pytest.raises(RemqError) as caught:
        embedder.embed(["a", "b"])
    assert (type(caught.value), caught.value.code) == expected
    assert "llm" not in str(caught.value).lower()
    assert len(server.requests) <= 2


def test_a_failure_in_a_later_batch_fails_the_whole_call(server, embedder):
    server.queue(word_vectors, Status(503), Status(503))
    with pytest.raises(Outage):
        embedder.embed(["text"] * 25)


def test_one_passing_fault_is_ridden_out_but_a_reader_is_not_kept_waiting(server, embedder):
    server.queue(Status(503))
    assert len(embedder.embed(["a"])) == 1
    server.queue(Status(429, headers={"Retry-After": "2"}))
    with pytest.raises(Outage) as caught:
        embedder.embed(["a"])
    assert caught.value.retry_after == 2


def test_a_trickling_server_times_out(server, make_embedder):
    server.embed = Trickle()
    with pytest.raises(RetryableError, match=r"embedding\.timeout_seconds"):
        make_embedder(timeout_seconds=1).embed(["a"])


def test_the_key_and_the_address_s_query_are_sent(server, make_embedder):
    make_embedder(base_url=f"{server.base_url}/?api-version=1", api_key="key").embed(["a"])
    make_embedder().embed(["a"])
    assert server.paths == ["/v1/embeddings?api-version=1", "/v1/embeddings"]
    assert [each.get("authorization") for each in server.headers] == ["Bearer key", None]


def test_a_redirect_is_not_followed(server, embedder):
    server.embed = Status(307, headers={"Location": f"{server.base_url}/moved"})
    with pytest.raises(RemqError):
        embedder.embed(["a"])
    assert set(server.paths) == {"/v1/embeddings"}


def test_a_server_that_hangs_up_or_restarts_is_reached_again(server, embedder):
    server.queue(Drop())
    [first] = embedder.embed(["a"])
    server.stop()
    with pytest.raises(Outage):
        embedder.embed(["a"])
    server.start()
    server.queue(Status(200, {"data": [{"embedding": first.tolist()}]}, {"Connection": "close"}))
    for _ in range(3):
        np.testing.assert_allclose(embedder.embed(["a"]), [first], atol=1e-6)
    assert len(server.requests) == 5


def test_threads_get_their_own_answers(embedder):
    texts = [f"word{number} and more" for number in range(40)]
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda text: embedder.embed([text])[0], texts))
    np.testing.assert_allclose(together, embedder.embed(texts))


def test_closing_ends_a_request_in_flight(server, embedder):
    server.embed = Hang()
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(embedder.embed, ["a"])
        assert server.embed.reached.wait(30)
        embedder.close()
        with pytest.raises(Outage, match="closed"):
            waiting.result()


@pytest.mark.parametrize(
    ("url", "proxies", "is_plain"),
    [
        ("http://localhost:11434/v1", {}, True),
        ("http://[::1]:11434/v1", {"https": "set"}, True),
        ("http://localhost:11434/v1", {"http": "set"}, False),
        ("https://localhost/v1", {}, False),
        ("http://ann:word@localhost/v1", {}, False),
        ("http://embedder.example/v1", {}, False),
    ],
)
def test_only_a_plain_address_on_this_machine_is_called_directly(
    monkeypatch, url, proxies, is_plain
):
    monkeypatch.setattr("memory_ops.llm.loopback.getproxies", lambda: proxies)
    assert is_plain_loopback(url) == is_plain


def test_a_width_that_changes_or_is_not_the_configured_one_is_refused(server, make_embedder):
    embedder = make_embedder()
    embedder.embed(["a"])
    server.embed = [[1, 0]]
    for checked in (embedder, make_embedder(dimensions=64)):
        with pytest.raises(PermanentError, match="2 numbers, not 64"):
            checked.embed(["a"])


@pytest.mark.parametrize(
    "refusal",
    [
        Status(500, "input is too large to process. increase the physical batch size"),
        Status(400, "the input length exceeds the context length"),
        Status(400, "This model's maximum context length is 512 tokens"),
        Status(400, "Range of input length should be [1, 512]"),
    ],
    ids=["llama.cpp", "ollama", "openai", "dashscope"],
)
def test_only_the_text_that_is_too_long_is_shortened(server, embedder, refusal):
    server.embed = lambda body: refusal if max(map(len, body["input"])) > 2_000 else word_vectors
    fits = "start " + "middle " * 250 + "end"
    vectors = embedder.embed([fits, "long " * 3_000])
    inputs = [tuple(body["input"]) for body in server.requests]
    assert len(set(inputs)) == len(inputs)
    assert 500 < len(inputs[-1][0]) <= 2_000
    np.testing.assert_array_equal(vectors[0], embedder.embed([fits])[0])


def test_shortening_gives_up_when_nothing_fits(server, embedder):
    server.embed = Status(413)
    with pytest.raises(PromptTooLong):
        embedder.embed(["word " * 200])


@pytest.mark.parametrize("option", [{"api_key": "key"}, {"dimensions": 8}])
def test_remote_options_without_an_endpoint_are_refused(option):
    with pytest.raises(ValidationError, match=r"set embedding\.base_url"):
        EmbeddingSettings(**option)
