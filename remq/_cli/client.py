"""Finding the Remq that a command means, and reading its lists."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from remq._cli.collector import give_large_blocks_back, kept_for_good
from remq._cli.output import complain

if TYPE_CHECKING:
    from memory_ops.models.base import Page
    from memory_ops.settings import Settings
    from remq._client.clients import Client

T = TypeVar("T")

_NAMES_A_STORE = {"data_dir", "database_url", "broker_url"}


def connect(config: str | None, data_dir: Path | None, url: str | None) -> "Client":
    """A gateway or a store that was named; else a gateway on our own port; else ~/.remq."""
    with kept_for_good():
        from remq._client.clients import Client
        from remq._config import load_settings

    settings = load_settings(config, data_dir=data_dir, url=url)
    api_key = settings.api_key.get_secret_value() if settings.api_key else None
    if settings.url and (url or not data_dir):
        return Client(settings.url, api_key=api_key)
    if not settings.model_fields_set & _NAMES_A_STORE and (found := _running_gateway(settings)):
        complain(f"Using the gateway at {found}")
        return Client(found, api_key=api_key)
    return in_process(config, data_dir)


def in_process(config: str | None, data_dir: Path | None) -> "Client":
    from remq._client.in_process import Remq
    from remq._runtime.logs import log_to_stderr

    log_to_stderr("error")  # a job's own record tells of its retries
    give_large_blocks_back()
    with kept_for_good():
        return Remq(config=config, data_dir=data_dir)


def every_item(list_page: Callable[..., "Page[T]"]) -> list[T]:
    page = list_page()
    items = page.items
    while page.next_cursor:
        page = list_page(cursor=page.next_cursor)
        items += page.items
    return items


def _running_gateway(settings: "Settings") -> str | None:
    import httpx

    from memory_ops.models.service import Readiness

    url = f"http://127.0.0.1:{settings.port}"
    try:
        answer = httpx.get(f"{url}/ready", timeout=5, trust_env=False, verify=False)
        Readiness.model_validate_json(answer.content)
    except (httpx.HTTPError, ValueError):
        return None
    return url
