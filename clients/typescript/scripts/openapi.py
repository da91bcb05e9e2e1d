"""Print the gateway's OpenAPI document."""

import json
import tempfile
from contextlib import closing
from pathlib import Path

from memory_ops.registry import open_engine
from memory_ops.settings import Settings
from remq._runtime.wiring import create_app

with (
    tempfile.TemporaryDirectory() as folder,
    closing(open_engine(Settings(data_dir=Path(folder)))) as engine,
):
    print(json.dumps(create_app(engine).openapi()))
