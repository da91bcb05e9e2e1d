"""The command and its subcommands. Each imports what it needs when it runs, so --help is quick."""

import io
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from memory_ops.models.errors import CallerError, RemqError, SettingsError
from remq._cli import (
    backtest,
    backup,
    check,
    coding_agents,
    demo,
    doctor,
    impact,
    ingest,
    jobs,
    keys,
    library,
    mcp,
    memories,
    review,
    servers,
    tools,
    transfer,
    undo,
    users,
    webhooks,
    workspace,
)
from remq._cli.output import complain, say

_REME_USAGE = """\
Usage: reme [KEY=VALUE]...   or   remq KEY=VALUE...

Start Remq with ReMe's options. Remq's own settings may stand among them.

  backend=http http.port=8002 http.host=127.0.0.1
  backend=mcp mcp.transport=sse|http|stdio mcp.port=8002
  llm.default.model_name=NAME              with FLOW_LLM_BASE_URL and FLOW_LLM_API_KEY
  embedding_model.default.model_name=NAME  with FLOW_EMBEDDING_BASE_URL and FLOW_EMBEDDING_API_KEY
  vector_store.default.backend=local|qdrant|elasticsearch
  config=FILE data_dir=FOLDER"""

app = typer.Typer(
    epilog="ReMe's options start the service too: remq backend=http http.port=8002",
    help="A memory service for AI agents: submit what happened, retrieve what it taught.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they print local variables, and so users' text
    rich_markup_mode=None,
)

_COMMANDS: list[Callable[..., None]] = [
    demo.demo,
    backtest.backtest,
    *coding_agents.COMMANDS,
    servers.serve,
    doctor.doctor,
    ingest.ingest,
    memories.retrieve,
    memories.memories,
    *users.COMMANDS,
    *tools.COMMANDS,
    *impact.COMMANDS,
    workspace.workspace,
    review.review,
    *undo.COMMANDS,
    *transfer.COMMANDS,
    jobs.jobs,
    jobs.relearn,
    jobs.reindex,
    jobs.compact,
    check.check,
    *backup.COMMANDS,
    *mcp.COMMANDS,
    servers.worker,
    servers.flower,
    servers.migrate,
]
for command in _COMMANDS:
    app.command()(command)
app.add_typer(library.app, name="library")
app.add_typer(keys.app, name="keys")
app.add_typer(webhooks.app, name="webhooks")


def _print_version(asked: bool) -> None:
    if asked:
        from remq._distribution import version

        say(version())
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    """Exits with 0, with 1 if the work failed, or with 2 if it was asked for wrongly."""
    if any("=" in argument for argument in sys.argv[1:2]):  # no subcommand has one
        reme()
        return
    with _errors_as_exits():
        app(prog_name="remq")


def reme() -> None:
    """Start the service from ReMe's `key=value` options."""
    if {"-h", "--help"} & set(sys.argv[1:]):
        say(_REME_USAGE)
        return
    with _errors_as_exits():
        from remq.reme._arguments import parse
        from remq.reme._serve import serve

        serve(parse(sys.argv[1:]))


@contextmanager
def _errors_as_exits() -> Iterator[None]:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    warnings.formatwarning = lambda message, *_, **__: f"warning: {message}\n"
    try:
        try:
            yield
        except ModuleNotFoundError:
            from remq._distribution import require_server

            require_server()
            raise
    except RemqError as error:
        complain(f"error: {error}")
        sys.exit(2 if isinstance(error, CallerError | SettingsError) else 1)
