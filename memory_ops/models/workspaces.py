"""Workspace names."""

import unicodedata

from memory_ops.models.errors import CallerError

WHOLE_STORE = "/"
"""Holds the jobs that belong to no workspace. No caller can name it."""

# Controls, surrogates and line breaks. `str.isprintable` would refuse the joiners of Persian.
_UNPRINTABLE = frozenset({"Cc", "Cs", "Zl", "Zp"})


def check_name(name: str, field: str = "workspace") -> str:
    if (
        not 1 <= len(name) <= 128
        or name in (".", "..")  # URLs resolve these away
        or any(char in "/\\" or unicodedata.category(char) in _UNPRINTABLE for char in name)
    ):
        raise CallerError(
            "a workspace's name is 1 to 128 printable characters, without slashes",
            code="invalid_workspace",
            field=field,
        )
    return name
