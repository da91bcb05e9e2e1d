"""A made-up home and project, in which `remq connect` may change what it likes."""

import sys
from types import SimpleNamespace

import pytest

from memory_ops.embedding.local import model_cache
from remq._cli import app
from remq._connect.agents import AGENTS
from remq._connect.connections import folder_in
from remq._connect.control import stop_server
from tests.support.replayed_agents import make_repository


@pytest.fixture
def home(tmp_path, monkeypatch):
    home = tmp_path / "Ann's home"
    home.mkdir()
    monkeypatch.setenv("FASTEMBED_CACHE_PATH", str(model_cache()))
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("REMQ_DATA_DIR", str(home / ".remq"))
    for variable in ("XDG_CONFIG_HOME", *(agent.home_variable for agent in AGENTS.values())):
        monkeypatch.delenv(variable, raising=False)
    yield home
    stop_server(folder_in(home / ".remq"))


@pytest.fixture
def project(home, monkeypatch):
    project = make_repository(home / "my shop")
    monkeypatch.chdir(project)
    return project


@pytest.fixture
def command(project, monkeypatch, capsys):
    def run(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["remq", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit_:
            app.main()
        out, err = capsys.readouterr()
        assert status is None or exit_.value.code == status, out + err
        return SimpleNamespace(out=out, err=err)

    return run
