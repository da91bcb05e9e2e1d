"""How each provider differs from the request and the errors that all of them share.

What a provider is sent from the start goes by its address. Its words are understood from any
address, since a router or a proxy passes on those of whoever is behind it.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto
from urllib.parse import urlsplit

from memory_ops.settings.llm import LLMSettings, ProviderName


class Quirk(StrEnum):
    """A change to the request, which a refusal can teach."""

    MAX_COMPLETION_TOKENS = auto()
    NO_TEMPERATURE = auto()
    NO_REASONING_EFFORT = auto()
    THINKING_OFF = auto()
    ALWAYS_THINKS = auto()
    STREAM_ONLY = auto()
    NO_STREAM_USAGE = auto()
    NO_JSON_SCHEMA = auto()
    NO_JSON_OBJECT = auto()


@dataclass(frozen=True, kw_only=True)
class Words:
    """Patterns of what a provider says, by what it means."""

    too_long: tuple[str, ...] = ()
    before_window: tuple[str, ...] = ()
    """What stands just before the size of the model's window."""
    filtered: tuple[str, ...] = ()
    unpaid: tuple[str, ...] = ()
    bad_schema: tuple[str, ...] = ()
    """Besides naming `response_format`."""
    stream_only: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Profile:
    address: str | None = None
    """A pattern of its whole `host:port`."""
    quirks: frozenset[Quirk] = frozenset()
    """Those that all of its models have, so that no request is spent on finding them."""
    temperature: float | None = None
    reasoning_effort: str | None = None
    context_tokens: int | None = None
    """For a server that would never say that its window is smaller."""
    words: Words = field(default_factory=Words)


PROFILES: Mapping[ProviderName, Profile] = {
    "generic": Profile(
        words=Words(
            too_long=("maximum (context|input) length", r"must have less than \d+ tokens"),
            before_window=("maximum context length is ",),
            filtered=("content_policy", "moderation"),
            stream_only=("non-streaming",),
        )
    ),
    "openai": Profile(
        words=Words(
            too_long=("context_length_exceeded", "exceeds? the context", "request too large"),
            filtered=("content_filter",),
            # DashScope gives this code to its per-minute token limit.
            unpaid=(r"\A(?!.*allocated quota).*insufficient_quota",),
        )
    ),
    "anthropic": Profile(
        words=Words(
            too_long=("prompt is too long",),
            before_window=(r"too long: \d+ tokens > ",),
            unpaid=("credit balance is too low",),
        )
    ),
    "bedrock": Profile(words=Words(bad_schema=(r"(max|min)(Items|Length)\W+is not supported",))),
    "dashscope": Profile(
        words=Words(
            too_long=("range of input length",),
            before_window=(r"input length should be \[1, ?",),
            filtered=("data_?inspection_?failed",),
            unpaid=("arrearage",),
            stream_only=("only supports? stream", "not support http call"),
        )
    ),
    "deepseek": Profile(
        address=r"api\.deepseek\.com(:443)?",
        quirks=frozenset({Quirk.NO_JSON_SCHEMA}),
        words=Words(filtered=("content exists risk",), unpaid=("insufficient balance",)),
    ),
    "gemini": Profile(
        words=Words(
            too_long=("input token count.*exceeds",),
            before_window=(r"tokens allowed \(",),
            filtered=("prohibited_content",),
            bad_schema=("too many states for serving",),
        )
    ),
    "llama.cpp": Profile(
        words=Words(
            too_long=("exceeds? the available context", "too large to process"),
            before_window=(r"available context size \(",),
            bad_schema=("grammar",),
        )
    ),
    # Left alone it thinks until the output limit is spent, samples at 1.0, and cuts long prompts.
    "ollama": Profile(
        address=r".*:11434", temperature=0.2, reasoning_effort="none", context_tokens=4_096
    ),
    "openrouter": Profile(words=Words(unpaid=("insufficient credits",))),
    "vllm": Profile(
        words=Words(
            too_long=("context length is only",), before_window=("context length is only ",)
        )
    ),
}


def profile_of(settings: LLMSettings) -> Profile:
    if settings.provider:
        return PROFILES[settings.provider]
    address = urlsplit(settings.base_url or "").netloc.rpartition("@")[2]
    known = (its for its in PROFILES.values() if its.address and re.fullmatch(its.address, address))
    return next(known, PROFILES["generic"])


def anyones(meaning: Callable[[Words], Iterable[str]]) -> str:
    """One pattern, of every provider's words for that."""
    return "|".join(f"(?:{said})" for its in PROFILES.values() for said in meaning(its.words))
