"""The one on whose behalf the current request runs."""

from contextvars import ContextVar
from dataclasses import dataclass
from typing import get_args

from memory_ops.models.errors import Forbidden
from memory_ops.models.keys import Role

_ROLES = get_args(Role)


@dataclass(frozen=True)
class Caller:
    name: str
    role: Role = "admin"
    workspaces: frozenset[str] | None = None
    """None is every workspace."""

    def require_role(self, role: Role) -> None:
        if _ROLES.index(self.role) < _ROLES.index(role):
            raise Forbidden(f"this needs a key with the role {role}, and yours has {self.role}")

    def may_use(self, workspace: str) -> bool:
        return self.workspaces is None or workspace in self.workspaces

    def require_workspace(self, workspace: str, field: str = "workspace") -> None:
        if not self.may_use(workspace):
            raise Forbidden("your key is not for this workspace", field=field)

    def require_every_workspace(self) -> None:
        if self.workspaces is not None:
            raise Forbidden("this needs a key for every workspace")


# A key's name can't hold brackets, so no key can pass for one of these.
KEYLESS = Caller("(no key)")
_REMQ = Caller("(remq)")

current_caller: ContextVar[Caller] = ContextVar("caller", default=_REMQ)
"""The gateway sets it for each request. Anywhere else it is Remq itself that acts."""
