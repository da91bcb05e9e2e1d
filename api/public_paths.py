"""The paths that need no key."""

_PROBES = ("/health", "/ready")
_PAGES = ("/", "/docs", "/openapi.json")


def is_public(path: str) -> bool:
    """These hold nothing that was stored."""
    return path in _PROBES or path in _PAGES or path.startswith("/console/")
