from pydantic import Field

from memory_ops.settings.section import Section


class TaskSettings(Section):
    success_threshold: float = Field(1.0, gt=0, le=1)
