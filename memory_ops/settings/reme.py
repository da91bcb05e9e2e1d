from pydantic import Field

from memory_ops.settings.section import Section


class ReMeSettings(Section):
    wait_seconds: float = Field(120, gt=0)
    single_user: bool = False
