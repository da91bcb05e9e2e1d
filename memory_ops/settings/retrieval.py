from pydantic import Field

from memory_ops.settings.section import Section


class RetrievalSettings(Section):
    top_k: int = Field(3, ge=1)
    max_tokens: int = Field(1_500, ge=1)
    floor: float = Field(1, ge=0)
