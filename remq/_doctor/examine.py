"""Choosing the checks that fit the settings, and gathering what they find."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from memory_ops.models.errors import SettingsError
from memory_ops.settings import Settings
from remq._client.clients import Client
from remq._config import load_settings
from remq._doctor.coding_agents import as_connected, check_coding_agents
from remq._doctor.findings import Checks, Finding
from remq._doctor.gateway import check_gateway
from remq._doctor.secrets import hidden

_PARTS = ("ledger", "broker", "workers", "index", "embedder", "llm")


def examine(
    config: str | None, data_dir: Path | None, url: str | None, seconds: float
) -> dict[str, Finding]:
    settings = None
    try:
        settings = load_settings(config, data_dir=data_dir, url=url)
        if not (url or data_dir or config or settings.url or settings.distributed):
            settings = as_connected(settings)
        agents = check_coding_agents(settings.data_dir, seconds)
        if settings.url and (url or not data_dir):
            findings = _of_gateway(settings, settings.url, seconds)
        else:
            from remq._doctor.parts import check_parts  # which needs the whole of Remq

            findings = check_parts(settings, seconds)
        findings |= agents.findings()
    except SettingsError as error:
        findings = {
            "settings": Finding("fault", str(error), "Mend that setting, and run this again."),
            **dict.fromkeys(_PARTS, Finding("skipped", "it depends on the settings")),
        }
    return {name: replace(f, detail=hidden(f.detail, settings)) for name, f in findings.items()}


def _of_gateway(settings: Settings, url: str, seconds: float) -> dict[str, Finding]:
    found = dict.fromkeys(_PARTS, Finding("skipped", "the gateway did not tell"))
    found["broker"] = Finding("skipped", "a gateway doesn't show it; stuck work would")
    api_key = settings.api_key.get_secret_value() if settings.api_key else None
    with Client(url, api_key=api_key, timeout=2 * seconds) as client:
        checks = Checks(seconds)
        check = partial(check_gateway, client._http, found)
        checks.start("gateway", check, "Start `remq serve`, or mend the URL.")
        gateway = checks.findings()
        return {"settings": Finding("ok", "valid; the gateway has its own"), **gateway, **found}
