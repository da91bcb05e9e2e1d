"""The one place that names the gateway and the workers.

They are `api` and `workers` in the repository, where type checkers look, and `remq.api` and
`remq.workers` once installed.
"""

from typing import TYPE_CHECKING

from memory_ops.settings import IN_PROCESS

if TYPE_CHECKING:
    from api.app import create_app
    from api.gate import DOOR, Door
    from api.mcp.sdk_version import require_mcp_2
    from workers.app import Broker, make_app
    from workers.crew import Crew
    from workers.flower import run_flower
    from workers.sweeper import Chore
    from workers.tickets import Tickets
else:
    from remq.api.app import create_app
    from remq.api.gate import DOOR, Door
    from remq.api.mcp.sdk_version import require_mcp_2
    from remq.workers.app import Broker, make_app
    from remq.workers.crew import Crew
    from remq.workers.flower import run_flower
    from remq.workers.sweeper import Chore
    from remq.workers.tickets import Tickets

__all__ = [
    "DOOR",
    "IN_PROCESS",
    "Broker",
    "Chore",
    "Crew",
    "Door",
    "Tickets",
    "create_app",
    "make_app",
    "require_mcp_2",
    "run_flower",
]
