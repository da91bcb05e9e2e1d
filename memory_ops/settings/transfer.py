from pathlib import Path

from pydantic import Field

from memory_ops.settings.section import Section


class TransferSettings(Section):
    import_bytes: int = Field(1024**3, ge=1)
    folders: list[Path] | None = None
