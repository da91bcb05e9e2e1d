import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from memory_ops.embedding.local import model_cache
from memory_ops.embedding.make import make_embedder
from memory_ops.models.errors import SettingsError
from memory_ops.settings.embedding import EmbeddingSettings

FIRST_USE = """
import sys
from concurrent.futures import ThreadPoolExecutor
from memory_ops.embedding.make import make_embedder
from memory_ops.settings.embedding import EmbeddingSettings

embedders = [make_embedder(EmbeddingSettings()) for _ in range(4)]
assert "fastembed" not in sys.modules
import onnxruntime

def no_network(event, _):
    if event in ("socket.connect", "socket.getaddrinfo"):
        print("network")
        raise OSError

sys.addaudithook(no_network)
session = onnxruntime.InferenceSession
onnxruntime.InferenceSession = lambda *args, **keys: print("load") or session(*args, **keys)
with ThreadPoolExecutor(4) as pool:
    list(pool.map(lambda embedder: embedder.embed(["hello"]), embedders))
"""


@pytest.fixture(scope="module")
def embedder():
    return make_embedder(EmbeddingSettings())


def first_use(**environment):
    command = [sys.executable, "-c", FIRST_USE]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


def test_any_text_gets_one_unit_vector(embedder):
    vectors = embedder.embed(["refund", "", "lone \ud800 surrogate", "word " * 1_000_000])
    assert [(vector.shape, vector.dtype) for vector in vectors] == [((384,), np.float32)] * 4
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert embedder.embed([]) == []


def test_minilm_gives_the_vectors_that_fastembed_does(embedder):
    from fastembed import TextEmbedding

    texts = ["I want my money back", "", "A café on the “left” bank"]
    ours = embedder.embed(texts)
    theirs = TextEmbedding(embedder.model, cache_dir=str(model_cache()), threads=1)
    np.testing.assert_allclose(ours, list(theirs.embed(texts, batch_size=1)), atol=1e-6)


def test_like_texts_lie_closer_than_unlike_ones(embedder):
    query, like, unlike = embedder.embed(["I want my money back", "issue a refund", "bake bread"])
    assert query @ like > query @ unlike + 0.2


def test_a_vector_does_not_depend_on_its_batch_or_thread(embedder):
    texts = ["a long text about flights " * 30, "short", "of middling length, about refunds"]
    with ThreadPoolExecutor(3) as pool:
        alone = list(pool.map(lambda text: embedder.embed([text])[0], texts))
    np.testing.assert_allclose(embedder.embed(texts), alone, atol=1e-4)


@pytest.mark.parametrize(
    ("text", "understood"),
    [
        ("Cancel my flight", True),
        ("A café on the “left” bank 🙂", True),
        ("Book a table for four at 北京烤鸭 tonight", True),
        ("我对花生过敏", False),
        ("中国人大学生", False),
        ("取消预订之前先调用 get_reservation_details 查询", False),
        ("Отмените мой рейс", False),
        ("ok 🙂 🎉 🚀", False),
        ("?!", False),
    ],
)
def test_it_knows_what_it_cannot_read(embedder, text, understood):
    assert embedder.understands(text) is understood


def test_a_cached_model_loads_late_once_quietly_and_without_the_network(embedder):
    embedder.embed(["so that the model is cached"])
    run = first_use()
    assert (run.returncode, run.stdout) == (0, "load\n"), run.stderr


def test_a_model_that_cannot_be_had_says_where_it_belongs(tmp_path):
    run = first_use(FASTEMBED_CACHE_PATH=str(tmp_path), HF_HUB_OFFLINE="1")
    assert (
        f"Outage: The embedding model Xenova/all-MiniLM-L6-v2-int8 isn't in {tmp_path}"
        in run.stderr
    )


def test_models_are_kept_in_the_users_cache(monkeypatch, tmp_path):
    monkeypatch.delenv("FASTEMBED_CACHE_PATH", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert model_cache() == tmp_path / "remq" / "models"


def test_an_unknown_model_suggests_the_nearest():
    with pytest.raises(SettingsError, match="Did you mean Xenova/all-MiniLM-L6-v2"):
        make_embedder(EmbeddingSettings(model="Xenova/all-MiniLM-L6")).embed(["hello"])


def test_a_width_is_refused_for_a_local_model():
    with pytest.raises(ValueError, match="is for an endpoint"):
        EmbeddingSettings(dimensions=768)
