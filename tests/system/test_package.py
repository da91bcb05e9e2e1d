import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import httpx
import pytest

import remq
from tests.support.processes import Processes

ROOT = Path(__file__).parents[2]
FOLDERS = {
    "memory_ops": "memory_ops",
    "remq": "remq",
    "api": "remq/api",
    "workers": "remq/workers",
    "configs": "remq/configs",
}
HEAVY = "celery fastapi fastembed numpy openai qdrant_client qdrant_edge sqlalchemy"


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    source = tmp_path_factory.mktemp("source")
    for folder in FOLDERS:
        shutil.copytree(
            ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
    for file in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / file, source)
    subprocess.run([sys.executable, "-m", "build", "--wheel", source], check=True)
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as archive:
        yield archive


def test_the_wheel_holds_every_file_and_claims_no_common_name(wheel):
    expected = {
        f"{installed}/{file.relative_to(ROOT / folder)}"
        for folder, installed in FOLDERS.items()
        for file in (ROOT / folder).rglob("*")
        if file.is_file() and "__pycache__" not in file.parts
    }
    assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected


def test_the_demo_runs_from_the_wheel_and_touches_no_store_of_the_users(wheel, tmp_path):
    wheel.extractall(tmp_path)  # `python -m` looks in its own folder first

    with Processes(tmp_path, TMPDIR=str(tmp_path)) as processes:
        demo = processes.start("demo", "--serve", "--port", 0)
        url = demo.wait_until(lambda: re.search(r"console is at (\S+)/ ", demo.log))[1]
        (tmp_path / "remq/api/console/static/main.js").write_text("the wheel's")
        with httpx.Client(base_url=url, trust_env=False, timeout=90) as http:
            assert "console/main.js" in http.get("/").text
            assert http.get("/console/main.js").text == "the wheel's"
            found = http.post("/v1/workspaces/demo/retrieve", json={"query": "push rejected"})
            assert "git_pull" in found.json()["text"]
        assert list(tmp_path.glob("remq-demo-*"))
        assert demo.stop() == 0, demo.log

    for shown in ("git_pull", "Nothing is relevant", "Never force push", "`git_push` worked in"):
        assert shown in demo.log
    assert demo.log.count("This call was not run") == demo.log.count("so it goes ahead") == 1
    assert not list(tmp_path.glob("remq-demo-*"))
    assert not (tmp_path / "data").exists()


@pytest.mark.parametrize(
    ("code", "also_absent"),
    [
        ("import remq", "httpx pydantic"),
        ("import remq._cli.app", "httpx pydantic"),
        ("import remq; remq.Client, remq.AsyncClient, remq.Job", ""),
    ],
)
def test_the_command_and_the_clients_load_nothing_heavy(code, also_absent):
    script = f"{code}; import sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert set(loaded) & set(f"{HEAVY} {also_absent}".split()) == set()


def test_every_public_name_exists_and_no_other_does():
    assert [getattr(remq, name).__name__ for name in remq.__all__] == remq.__all__
    assert not hasattr(remq, "Outage")
