from pydantic import Field

from memory_ops.settings.section import Section

_WEEK = 7 * 86_400


class OtlpSettings(Section):
    settle_seconds: float = Field(5, ge=0, le=_WEEK)
    quiet_seconds: float = Field(60, ge=0, le=_WEEK)
    keep_seconds: float = Field(3_600, ge=0, le=_WEEK)
