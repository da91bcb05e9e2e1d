"""`remq keys`."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from remq._cli.client import connect, every_item
from remq._cli.options import AsJson, Config, DataDir, Url
from remq._cli.output import complain, say, say_json

if TYPE_CHECKING:
    from memory_ops.models.keys import Key

app = typer.Typer(help="Make, list and revoke API keys.", no_args_is_help=True)


@app.command()
def create(
    name: str,
    role: Annotated[Literal["read", "write", "admin"], typer.Option()] = "write",
    workspaces: Annotated[
        list[str] | None,
        typer.Option("--workspace", "-w", metavar="NAME", help="Repeat it. [default: all]"),
    ] = None,
    requests_per_second: float | None = None,
    as_json: AsJson = False,
    url: Url = None,
    data_dir: DataDir = None,
    config: Config = None,
) -> None:
    """Make a key, and print it. From the first key on, the gateway needs one."""
    with connect(config, data_dir, url) as client:
        key = client.create_key(
            name, role, workspaces=workspaces, requests_per_second=requests_per_second
        )
    if as_json:
        say_json(key)
    else:
        complain(f"{_describe(key)}. Keep it: it can't be shown again.")
        say(key.secret)


@app.command("list")
def list_(
    as_json: AsJson = False, url: Url = None, data_dir: DataDir = None, config: Config = None
) -> None:
    """List the keys, without their secrets."""
    with connect(config, data_dir, url) as client:
        keys = every_item(client.list_keys)
    if as_json:
        say_json(keys)
    else:
        say("\n".join(map(_describe, keys)) or "There are no keys.")


@app.command()
def revoke(name: str, url: Url = None, data_dir: DataDir = None, config: Config = None) -> None:
    """Refuse a key from now on."""
    with connect(config, data_dir, url) as client:
        say(_describe(client.revoke_key(name)))


def _describe(key: "Key") -> str:
    where = ", ".join(key.workspaces) if key.workspaces else "every workspace"
    return f"{key.name}: {key.role} on {where}{' (revoked)' if key.revoked_at else ''}"
