from typing import Self

from pydantic import Field, model_validator

from memory_ops.settings.llm import ApiKey, BaseUrl
from memory_ops.settings.section import Section

MINILM = "Xenova/all-MiniLM-L6-v2"
MINILM_INT8 = f"{MINILM}-int8"


class EmbeddingSettings(Section):
    model: str = MINILM_INT8
    threads: int = Field(1, ge=1)
    base_url: BaseUrl = None
    api_key: ApiKey = None
    dimensions: int | None = Field(None, ge=1)
    timeout_seconds: float = Field(30, gt=0, allow_inf_nan=False)

    @model_validator(mode="after")
    def _remote_options_have_an_endpoint(self) -> Self:
        for option in ("api_key", "dimensions"):
            if getattr(self, option) and not self.base_url:
                raise ValueError(f"embedding.{option} is for an endpoint: set embedding.base_url")
        return self
