"""The one place that names the gateway and the workers.

They are `api` and `workers` in the repository, where type checkers look, and `remq.api` and
`remq.workers` once installed.
"""

from typing import TYPE_CHECKING

from memory_ops.settings import IN_PROCESS

if TYPE_CHECKING:
    from api.app import create_app
    from api.gate import LISTENER, ListenerKind
    from api.mcp.sdk_version import require_mcp_2
    from workers.app import Broker, make_app
    from workers.distributed import make_worker_app
    from workers.embedded import embedded_workers
    from workers.flower import run_flower
    from workers.periodic import PeriodicTask
    from workers.publisher import open_publishing_engine
else:
    from remq.api.app import create_app
    from remq.api.gate import LISTENER, ListenerKind
    from remq.api.mcp.sdk_version import require_mcp_2
    from remq.workers.app import Broker, make_app
    from remq.workers.distributed import make_worker_app
    from remq.workers.embedded import embedded_workers
    from remq.workers.flower import run_flower
    from remq.workers.periodic import PeriodicTask
    from remq.workers.publisher import open_publishing_engine

__all__ = [
    "IN_PROCESS",
    "LISTENER",
    "Broker",
    "ListenerKind",
    "PeriodicTask",
    "create_app",
    "embedded_workers",
    "make_app",
    "make_worker_app",
    "open_publishing_engine",
    "require_mcp_2",
    "run_flower",
]
