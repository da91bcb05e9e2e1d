from pydantic import Field

from memory_ops.settings.section import Section

_MOST_DAYS = 36_500


class RetentionSettings(Section):
    source_days: float | None = Field(None, gt=0, le=_MOST_DAYS)
    job_days: float | None = Field(None, gt=0, le=_MOST_DAYS)
    retrieval_days: float | None = Field(None, gt=0, le=_MOST_DAYS)
