"""Commands that run a part of the service."""

import os
from contextlib import ExitStack
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Any

import typer

from remq._cli.collector import give_large_blocks_back, kept_for_good
from remq._cli.options import Config, DataDir, Host
from remq._cli.output import complain, say

if TYPE_CHECKING:
    from memory_ops.settings import Settings


def serve(
    host: Host = None,
    port: Annotated[int | None, typer.Option(help="[default: 8002]")] = None,
    flower: Annotated[bool, typer.Option("--flower", help="Run Flower beside it.")] = False,
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """Run the gateway; with workers inside, unless distributed."""
    settings = _start(config, data_dir=data_dir, host=host, port=port)
    with kept_for_good():
        from remq._runtime import gateway

    def announce(url: str) -> None:
        where = "distributed" if settings.distributed else f"data in {settings.data_dir}"
        complain(f"Remq is listening on {url} ({where}; LLM: {settings.llm.model or 'none'})")
        if flower:
            complain(f"Flower is on {url.rpartition(':')[0]}:{settings.flower.port}")

    gateway.serve(settings, flower=flower, on_listening=announce)


def worker(
    check: Annotated[
        bool, typer.Option("--check", help="Only exit with 0 if a worker here is consuming.")
    ] = False,
    config: Config = None,
) -> None:
    """Run a worker of a distributed service."""
    settings = _start(config)
    if check:
        from remq._runtime.heartbeat import is_beating

        consuming = all(map(is_beating, settings.worker.threads or ["direct"]))
        say("A worker is consuming." if consuming else "No worker here is consuming.")
        raise typer.Exit(0 if consuming else 1)
    with ExitStack() as stack:
        if settings.worker.metrics_port:
            # For the metrics of both queues' processes. It is read when they are imported.
            folder = stack.enter_context(TemporaryDirectory(prefix="remq-metrics-"))
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        with kept_for_good():
            from remq._runtime.worker import work

        raise typer.Exit(work(settings))


def flower(
    host: Host = None,
    port: Annotated[int | None, typer.Option(help="[default: 5555]")] = None,
    config: Config = None,
) -> None:
    """Run Flower, which shows a distributed service's workers."""
    settings = _start(config, host=host, flower={"port": port})
    from remq._runtime import flower

    flower.flower(settings)


def migrate(data_dir: DataDir = None, config: Config = None) -> None:
    """Bring the ledger's schema up to date, as any start does."""
    settings = _start(config, data_dir=data_dir)
    from memory_ops.ledger.database import open_ledger

    open_ledger(settings).close()
    say("The ledger is up to date.")


def _start(config: str | None, **flags: Any) -> "Settings":
    from remq._config import load_settings
    from remq._runtime.logs import log_to_stderr

    settings = load_settings(config, **flags)
    log_to_stderr(settings.log_level)
    give_large_blocks_back()
    return settings
