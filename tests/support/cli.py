"""The `remq` command, run in this process against a rig."""

import json
import sys
from types import SimpleNamespace

import pytest

from remq._cli import app, client


class Command:
    def __init__(self, rig, monkeypatch, capsys):
        self._monkeypatch, self._capsys = monkeypatch, capsys
        get_job = rig.client.get_job

        def get_job_and_work(job_id, wait=0):
            if wait:
                rig.step()
            return get_job(job_id)

        monkeypatch.setattr(client, "in_process", lambda *_: rig.client)
        monkeypatch.setattr(rig.client, "close", lambda: None)
        monkeypatch.setattr(rig.client, "get_job", get_job_and_work)

    def __call__(self, *arguments):
        self._monkeypatch.setattr(sys, "argv", ["remq", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit_:
            app.main()
        out, err = self._capsys.readouterr()
        return SimpleNamespace(status=exit_.value.code, out=out, err=err)

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json").out)
