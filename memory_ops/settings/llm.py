from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    HttpUrl,
    JsonValue,
    SecretStr,
    ValidationError,
    model_validator,
)

from memory_ops.settings.section import Section

MIN_PROMPT_TOKENS = 1_000
ProviderName = Literal[
    "anthropic",
    "bedrock",
    "dashscope",
    "deepseek",
    "gemini",
    "generic",
    "llama.cpp",
    "ollama",
    "openai",
    "openrouter",
    "vllm",
]


# An empty value means "not set", which is how Compose passes on a missing variable.
def _name(name: str | None) -> str | None:
    return (name or "").strip() or None


def _url(url: str | None) -> str | None:
    if not (url := _name(url)):
        return None
    try:
        return str(HttpUrl(url))
    except ValidationError:
        raise ValueError("must be an http(s) URL, such as http://localhost:11434/v1") from None


def _key(key: SecretStr | None) -> SecretStr | None:
    text = key.get_secret_value().strip() if key else ""
    if not (text.isascii() and text.isprintable()):
        raise ValueError("holds a character that cannot be sent in an HTTP header")
    return SecretStr(text) if text else None


BaseUrl = Annotated[str | None, AfterValidator(_url)]
ApiKey = Annotated[SecretStr | None, AfterValidator(_key)]


class _LLMOptions(Section):
    model: Annotated[str | None, AfterValidator(_name)] = None
    base_url: BaseUrl = None
    api_key: ApiKey = None
    provider: ProviderName | None = None
    context_tokens: int = Field(32_000, ge=2_000)
    max_output_tokens: int | None = Field(None, ge=100)
    timeout_seconds: float = Field(120, gt=0, allow_inf_nan=False)
    temperature: float | None = Field(None, ge=0, le=2)
    requests_per_minute: int | None = Field(None, ge=1)
    tokens_per_minute: int | None = Field(None, ge=1)
    extra_body: dict[str, JsonValue] = Field(default_factory=dict)


class LLMSettings(_LLMOptions):
    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if not self.model and (self.base_url or self.api_key):
            given = "base_url" if self.base_url else "api_key"
            raise ValueError(f"llm.{given} is set but llm.model is not: name the model to use")
        if self.model and not (self.base_url or self.api_key):
            # Otherwise a forgotten local address would send text to OpenAI.
            raise ValueError(
                "llm.model needs llm.base_url, or llm.api_key for OpenAI itself"
                " (OPENAI_API_KEY is not read)"
            )
        if (self.max_output_tokens or 0) > self.context_tokens - MIN_PROMPT_TOKENS:
            raise ValueError(
                f"llm.max_output_tokens must leave {MIN_PROMPT_TOKENS} of llm.context_tokens for"
                " the prompt: lower it, or leave it unset"
            )
        if self.extra_body.keys() & {"model", "messages"}:
            raise ValueError("llm.extra_body cannot replace `model` or `messages`")
        return self


class StepLLMSettings(_LLMOptions):
    """The LLM of one step of a flow, as far as it differs from the main one."""

    def over(self, main: LLMSettings) -> LLMSettings:
        """Another address inherits nothing, so that it never receives the main key."""
        given = self.model_dump(exclude_unset=True, exclude_none=True)
        inherited = {} if self.base_url else main.model_dump(exclude_unset=True)
        return LLMSettings.model_validate(inherited | given)

    @model_validator(mode="after")
    def _key_has_an_address(self) -> Self:
        if self.api_key and not self.base_url:
            raise ValueError("a step's own api_key needs its own base_url, also for OpenAI")
        return self
