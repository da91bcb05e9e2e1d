"""Checking each part that the settings name, from where it runs."""

from functools import partial

from memory_ops.lifecycle.ledger.inspection import LedgerState, inspect_ledger, latest_schema
from memory_ops.models.errors import SettingsError
from memory_ops.settings import Settings
from remq._doctor import models, queue, stores
from remq._doctor.findings import Checks, Finding
from remq._runtime.logs import route_to_logging

# A check that builds on another waits for this share of the time, and then does without it.
_FIRST_HALF = 0.5


def check_parts(settings: Settings, seconds: float) -> dict[str, Finding]:
    route_to_logging()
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
