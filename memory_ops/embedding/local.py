"""An ONNX embedding model that runs in this process, through fastembed."""

import difflib
import math
import os
import re
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from memory_ops.models.errors import Outage, PermanentError, SettingsError
from memory_ops.models.vectors import Vector
from memory_ops.settings.embedding import MINILM, MINILM_INT8, EmbeddingSettings
from memory_ops.text.terms import UNSPACED

if TYPE_CHECKING:
    from fastembed import TextEmbedding
    from fastembed.common.model_description import DenseModelDescription
    from onnxruntime import InferenceSession  # type: ignore[import-untyped]
    from tokenizers import Tokenizer

_MINILM_FILES = {MINILM: "onnx/model.onnx", MINILM_INT8: "onnx/model_quantized.onnx"}

# Attention's time and memory grow with the square of the length, and the words of a longer
# text are still found by BM25.
_MAX_TOKENS = 256
_MAX_CHARS = 16 * _MAX_TOKENS
_MAX_UNREADABLE_SHARE = 1 / 3

_LATIN = "A-Za-z\u00c0-\u024f\u1e00-\u1eff"
_LATIN_WORD = re.compile(f"[{_LATIN}]+")
# A word of an unspaced script is about two characters long.
_OTHER_WORD = re.compile(rf"[{UNSPACED}]{{1,2}}|[^\W\d_{_LATIN}{UNSPACED}]+")


@dataclass(frozen=True)
class _Model:
    encode: Callable[[str], Vector]
    tokenizer: "Tokenizer | None"
    unknown_token: int | None
    latin_only: bool


_models: dict[tuple[str, int], _Model] = {}
_loading = threading.Lock()


class LocalEmbedder:
    """Loads its model on first use, and shares it with every other embedder in the process."""

    def __init__(self, settings: EmbeddingSettings) -> None:
        self._settings = settings

    @property
    def model(self) -> str:
        return self._settings.model

    def embed(self, texts: Sequence[str]) -> list[Vector]:
        if not texts:
            return []
        # One by one, which is as quick on a CPU. An int8 model scales a whole batch together, so
        # a text's vector would depend on the others.
        encode = self._loaded().encode
        return [self._unit(encode(_head(text))) for text in texts]

    def _unit(self, vector: Vector) -> Vector:
        length = math.sqrt(vector.dot(vector))
        if not 0 < length < math.inf:
            raise PermanentError(
                f"The embedding model {self.model} gave a zero or non-finite vector.",
                code="embedding_invalid",
            )
        return np.asarray(vector / length, np.float32)

    def understands(self, text: str) -> bool:
        text = _head(text)
        if not any(character.isalnum() for character in text):
            return False
        if text.isascii():
            return True
        model = self._loaded()
        # An English model spells out Russian or Arabic letter by letter, with no unknown token.
        if model.latin_only and _share_not_latin(text) > _MAX_UNREADABLE_SHARE:
            return False
        if model.tokenizer is None or model.unknown_token is None:
            return True
        tokens = model.tokenizer.encode(text, add_special_tokens=False).ids
        return tokens.count(model.unknown_token) <= _MAX_UNREADABLE_SHARE * len(tokens)

    def _loaded(self) -> _Model:
        key = self.model, self._settings.threads
        if key not in _models:
            with _loading:
                if key not in _models:
                    _models[key] = _load(*key)
        return _models[key]


def model_cache() -> Path:
    """Where models are kept: for the user, so that they outlast data folders and restarts."""
    if chosen := os.environ.get("FASTEMBED_CACHE_PATH"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "remq" / "models"


def _head(text: str) -> str:
    # The tokenizer reads all of a text before it truncates, and refuses lone surrogates.
    return text[:_MAX_CHARS].encode(errors="replace").decode()


def _share_not_latin(text: str) -> float:
    other = len(_OTHER_WORD.findall(text))
    return other / max(1, other + len(_LATIN_WORD.findall(text)))


def _load(name: str, threads: int) -> _Model:
    from fastembed import TextEmbedding

    description = describe(name)
    cache = model_cache()
    try:
        # fastembed looks in the cache first, and goes to the network only if the model isn't there.
        encoder = TextEmbedding(description.model, cache_dir=str(cache), threads=threads)
    except (OSError, ValueError) as error:
        raise Outage(
            f"The embedding model {name} isn't in {cache} and couldn't be downloaded there. "
            "Check that the folder is writable and huggingface.co is reachable, copy the folder "
            "from another machine, or set embedding.base_url.",
            code="embedding_model_unavailable",
        ) from error
    tokenizer: Tokenizer | None = getattr(encoder.model, "tokenizer", None)
    unknown_token = None
    if tokenizer is not None:
        limit = (tokenizer.truncation or {}).get("max_length", _MAX_TOKENS)
        tokenizer.enable_truncation(min(limit, _MAX_TOKENS))
        known = (tokenizer.token_to_id(token) for token in ("[UNK]", "<unk>"))
        unknown_token = next((token for token in known if token is not None), None)
    languages = description.description.lower()
    latin_only = "english" in languages and not re.search("multi-?lingual|chinese", languages)
    encode = partial(_through_fastembed, encoder)
    if description.model in _MINILM_FILES and tokenizer is not None:
        encode = partial(_minilm, tokenizer, encoder.model.model)  # type: ignore[attr-defined]
    return _Model(encode, tokenizer, unknown_token, latin_only)


def _through_fastembed(encoder: "TextEmbedding", text: str) -> Vector:
    return np.asarray(next(iter(encoder.embed([text]))), np.float32)


def _minilm(tokenizer: "Tokenizer", session: "InferenceSession", text: str) -> Vector:
    """The same direction as fastembed gives, without the batching that it does for one text."""
    ids = np.array([tokenizer.encode(text).ids], np.int64)
    inputs = {
        "input_ids": ids,
        "attention_mask": np.ones(ids.shape, np.int64),
        "token_type_ids": np.zeros(ids.shape, np.int64),
    }
    return np.asarray(session.run(None, inputs)[0][0].sum(axis=0))


def describe(name: str) -> "DenseModelDescription":
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    listed = {model.model for model in TextEmbedding._list_supported_models()}
    for added in _MINILM_FILES.keys() - listed:
        TextEmbedding.add_custom_model(
            added,
            pooling=PoolingType.MEAN,
            normalization=True,
            sources=ModelSource(hf=MINILM),
            dim=384,
            model_file=_MINILM_FILES[added],
            description="English",
        )
    known = {model.model.lower(): model for model in TextEmbedding._list_supported_models()}
    if name.lower() in known:
        return known[name.lower()]
    nearest = difflib.get_close_matches(name.lower(), known, n=1)
    hint = f" Did you mean {known[nearest[0]].model}?" if nearest else ""
    raise SettingsError(
        f"embedding.model: fastembed has no model {name}.{hint} "
        "For a model on a server, set embedding.base_url too."
    )
