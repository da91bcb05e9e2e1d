"""Keeping keys and passwords out of a report, which people paste into tickets."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from pydantic import BaseModel, SecretStr

from memory_ops.text.redaction import REDACTED, redact

_PASSWORD = re.compile(r"://[^/:@]*:(.+)@|[?&]password=([^&]+)")
# Hiding a shorter one wherever it occurs would garble ordinary words, and so give it away.
_SHORTEST = 6


def address(url: str) -> str:
    """The URL without its user, password and query."""
    scheme, _, rest = url.partition("://")
    return f"{scheme}://{re.split('[?#]', rest.rpartition('@')[2])[0]}"


def hidden(text: str, settings: BaseModel | None) -> str:
    for secret in sorted(_secrets(settings), key=len, reverse=True) if settings else ():
        if len(secret) >= _SHORTEST:
            text = text.replace(secret, REDACTED)
    return redact(text)


def _secrets(section: BaseModel) -> Iterator[str]:
    for name, value in section:
        if isinstance(value, BaseModel):
            yield from _secrets(value)
        elif value and name.endswith("url"):
            url = value.get_secret_value() if isinstance(value, SecretStr) else value
            for password in map("".join, _PASSWORD.findall(url)):
                yield from (password, unquote(password))
        elif isinstance(value, SecretStr):
            yield value.get_secret_value()
