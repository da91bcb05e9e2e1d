"""Running npm in the TypeScript client, with Node from conda-forge if the machine's is too old.

As a command, it generates the client's types from the OpenAPI document.
"""

import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from tests.support.programs import conda_programs

CLIENT = Path(__file__).parents[2] / "clients" / "typescript"
SCHEMA = CLIENT / "src" / "schema.ts"


def run(*command, given=None, **variables):
    """Its standard output."""
    environment = os.environ | {"PATH": _path()} | variables
    done = subprocess.run(
        command, input=given, cwd=CLIENT, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install():
    installed = CLIENT / "node_modules" / ".package-lock.json"
    locked_at = (CLIENT / "package-lock.json").stat().st_mtime
    if not installed.exists() or installed.stat().st_mtime < locked_at:
        run("npm", "ci", "--ignore-scripts")


def generated_types():
    return run("node", "scripts/schema.ts", given=run(sys.executable, "scripts/openapi.py"))


@cache
def _path():
    runs_typescript = ["node", "-e", "process.exit(process.features.typescript ? 0 : 1)"]
    if shutil.which("npm") and subprocess.call(runs_typescript) == 0:
        return os.environ["PATH"]
    return f"{conda_programs('nodejs', '24')}{os.pathsep}{os.environ['PATH']}"


if __name__ == "__main__":
    install()
    SCHEMA.write_text(generated_types())
