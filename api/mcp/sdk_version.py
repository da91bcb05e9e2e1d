"""Remq installs beside version 1 of the MCP SDK, which AgentScope needs, but can't serve on it."""

from importlib.metadata import version

from memory_ops.models.errors import SettingsError


class McpUnavailable(SettingsError):
    code = "mcp_unavailable"


def require_mcp_2() -> None:
    if (found := version("mcp")).startswith("1."):
        raise McpUnavailable(
            f"serving MCP needs version 2 of the mcp package, and this is {found}. Upgrade it or, "
            "if AgentScope holds it back, serve MCP from another environment"
        )
