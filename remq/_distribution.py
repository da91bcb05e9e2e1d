"""Which of the two distributions is installed. They hold the same files."""

from importlib import metadata

from memory_ops.models.errors import SettingsError


def version() -> str:
    return metadata.version("remq" if _is_installed("remq") else "remq-client")


def require_server() -> None:
    if _is_installed("remq-client") and not _is_installed("remq"):
        raise SettingsError(
            "this runs Remq itself, and only remq-client is installed. Install remq too "
            "(`pip install .` in its repository), or name a gateway: Client(url), or --url",
            code="server_not_installed",
        ) from None


def _is_installed(name: str) -> bool:
    return any(metadata.distributions(name=name))
