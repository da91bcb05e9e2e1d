"""Choosing the checks that fit the settings, and gathering what they find."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from memory_ops.lifecycle.ledger.inspection import LedgerState, inspect_ledger, latest_schema
from memory_ops.models.errors import SettingsError
from memory_ops.settings import Settings
from remq._client.clients import Client
from remq._config import load_settings
from remq._doctor import models, queue, stores
from remq._doctor.findings import Checks, Finding
from remq._doctor.gateway import check_gateway
from remq._doctor.secrets import hidden

_PARTS = ("ledger", "broker", "workers", "index", "embedder", "llm")
# A check that builds on another waits for this share of the time, and then does without it.
_FIRST_HALF = 0.5


def examine(
    config: str | None, data_dir: Path | None, url: str | None, seconds: float
) -> dict[str, Finding]:
    settings = None
    try:
        settings = load_settings(config, data_dir=data_dir, url=url)
        if settings.url and (url or not data_dir):
            findings = _of_gateway(settings, settings.url, seconds)
        else:
            findings = _of_parts(settings, seconds)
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


def _of_parts(settings: Settings, seconds: float) -> dict[str, Finding]:
    first = _check_settings(settings)
    checks = Checks(seconds)
    states: list[LedgerState] = []

    def ledger() -> Finding:
        states.append(inspect_ledger(settings))
        return stores.check_ledger(settings, states[0])

    def state() -> LedgerState | None:
        checks.finding("ledger", _FIRST_HALF)
        return states[0] if states and states[0].schema in (None, latest_schema()) else None

    def workers() -> Finding:
        broker_is_up = checks.finding("broker", _FIRST_HALF).status == "ok"
        return queue.check_workers(settings, state(), broker_is_up)

    mend_ledger = (
        "Start the database, or mend database_url."
        if settings.database_url
        else f"Check the permissions in {settings.data_dir}, or restore ledger.db from a backup."
    )
    checks.start("ledger", ledger, mend_ledger)
    checks.start("broker", lambda: queue.check_broker(settings), "Start Redis, or mend broker_url.")
    checks.start("workers", workers, "Restart `remq serve` or `remq worker`, and read its log.")
    checks.start(
        "index",
        lambda: stores.check_index(settings, state()),
        "Start the index's server, or mend index.url and index.api_key.",
    )
    checks.start(
        "embedder",
        lambda: models.check_embedder(settings, state()),
        "Check embedding.model, embedding.base_url and embedding.api_key.",
    )
    for name, llm in models.llms_of(settings).items():
        remedy = f"Check {name}.model, {name}.base_url and {name}.api_key."
        checks.start(name, partial(models.check_llm, llm), remedy)
    return {"settings": first, **checks.findings()}


def _check_settings(settings: Settings) -> Finding:
    """What loading them doesn't show."""
    url = settings.database_url.get_secret_value() if settings.database_url else ""
    if url.partition("?")[0].count("@") > 1:  # the rest of the password would pass for the host
        raise SettingsError("database_url has an @ in its user or password: write it as %40")
    if settings.distributed:
        return Finding("ok", "valid; distributed")
    if reason := stores.obstacle(settings.data_dir / "owner.lock"):
        return Finding("fault", f"data_dir cannot be used: {reason}", "Choose another data_dir.")
    return Finding("ok", f"valid; embedded in {settings.data_dir}")
