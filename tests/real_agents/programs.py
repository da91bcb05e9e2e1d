"""The real coding agents, each with a home of its own, a made-up key and no telemetry."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from tests.real_agents.scripted_model import ScriptedModel

_CODEX_CONFIG = """\
model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false
model_providers.scripted = {name = "scripted", wire_api = "responses", env_key = "SCRIPTED_KEY"}
"""
_GEMINI_SETTINGS = {
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "security": {"auth": {"selectedType": "gemini-api-key"}},
}


class Program:
    def __init__(self, name, home, project):
        self.name, self.home = name, home
        self._modules = Path(os.environ["REMQ_TEST_AGENTS"]) / "node_modules"
        node = Path(shutil.which("node")).resolve().parent
        self.environment = {"HOME": str(home), "PATH": f"{node}:/usr/bin:/bin", "LANG": "C.UTF-8"}
        for folder in (".codex", ".gemini"):
            (home / folder).mkdir(parents=True)
        trust = f'projects.{json.dumps(str(project))}.trust_level = "trusted"\n'
        (home / ".codex/config.toml").write_text(_CODEX_CONFIG + trust)
        (home / ".gemini/settings.json").write_text(json.dumps(_GEMINI_SETTINGS))
        trusted = {str(home): "TRUST_FOLDER"}
        (home / ".gemini/trustedFolders.json").write_text(json.dumps(trusted))

    def run(self, folder, prompt, commands):
        """One session in which the model runs `commands`. Returns the requests that it got."""
        with ScriptedModel(commands) as model:
            command, variables = self._command(model.url, prompt)
            done = subprocess.run(
                command,
                cwd=folder,
                env=self.environment | variables,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                timeout=240,
            )
        self.output = done.stdout + done.stderr
        assert done.returncode == 0 and not model.commands, self.output
        return model.requests

    def trust_hooks(self):
        """What Codex's /hooks does, through the interface that its own screen uses."""
        address = 'model_providers.scripted.base_url="http://127.0.0.1/unused"'
        with subprocess.Popen(
            [self._modules / ".bin/codex", "app-server", "-c", address],
            cwd=self.home,
            env=self.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as codex:

            def ask(method, **params):
                request = {"id": method, "method": method, "params": params}
                print(json.dumps(request), file=codex.stdin, flush=True)
                return next(a for a in map(json.loads, codex.stdout) if a.get("id") == method)

            ask("initialize", clientInfo={"name": "test", "version": "1"})
            hooks = ask("hooks/list")["result"]["data"][0]["hooks"]
            state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in hooks}
            edit = {"keyPath": "hooks.state", "value": state, "mergeStrategy": "upsert"}
            assert "result" in ask("config/value/write", **edit)

    def _command(self, url, prompt):
        if self.name == "claude-code":
            # Its install script, which npm may skip, only copies this file.
            [claude] = self._modules.glob("@anthropic-ai/claude-code-*/claude")
            return [claude, "-p", prompt, "--allowedTools", "Bash"], {
                "ANTHROPIC_BASE_URL": url,
                "ANTHROPIC_API_KEY": "made-up",
                "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
                "DISABLE_TELEMETRY": "1",
                "DISABLE_AUTOUPDATER": "1",
            }
        program = self._modules / ".bin" / self.name
        if self.name == "codex":
            address = f'model_providers.scripted.base_url="{url}/v1"'
            options = ["-c", address, "--sandbox", "danger-full-access"]
            return [program, "exec", *options, prompt], {"SCRIPTED_KEY": "made-up"}
        return [program, "--yolo", "--model", "gemini-2.5-pro", "--prompt", prompt], {
            "GOOGLE_GEMINI_BASE_URL": url,
            "GEMINI_API_KEY": "made-up",
            "GEMINI_CLI_NO_RELAUNCH": "1",
        }
