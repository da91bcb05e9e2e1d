"""Reading what a ReMe caller gives: `key=value` strings, YAML files and FLOW_* variables."""

import io
import json
import os
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml
from dotenv import dotenv_values

from memory_ops.models.errors import SettingsError

Options = dict[str, Any]
"""Values by their dotted keys."""

_DOTENV_PARENTS = 4


def parse(arguments: Iterable[str]) -> Options:
    options: Options = {}
    for position, argument in enumerate(arguments, 1):
        key, sign, text = argument.lstrip("-").partition("=")
        if not (sign and key.strip()):
            # Its text is left out: after a stray space, it may be a secret.
            raise SettingsError(f"argument {position} must be key=value, such as http.port=8002")
        options |= flatten({key.strip(): _value(text.strip())})
    return options


def flatten(values: Mapping[Any, Any], prefix: str = "") -> Options:
    flat: Options = {}
    for name, value in values.items():
        if isinstance(value, Mapping):
            flat |= flatten(value, f"{prefix}{name}.")
        elif value is not None and value != "":
            flat[f"{prefix}{name}"] = value
    return flat


def nest(options: Options) -> dict[str, Any]:
    nested: dict[str, Any] = {}
    for key, value in options.items():
        *sections, name = key.split(".")
        place = nested
        for section in sections:
            place = place.setdefault(section, {})
            if not isinstance(place, dict):
                raise SettingsError(f"{section} is given a value, and also keys under it")
        place[name] = value
    return nested


def find_config(name: str, folder: Path = Path()) -> Path | None:
    """As in ReMe, the `.yaml` may be left off."""
    candidates = (folder / Path(name + ending).expanduser() for ending in ("", ".yaml"))
    return next((path for path in candidates if path.is_file()), None)


def read_config(path: Path, importers: tuple[Path, ...] = ()) -> Options:
    """The file's options, over those of the files that its `import_config` names."""
    if path.resolve() in importers:
        raise SettingsError(f"{path} imports itself, by way of import_config")
    try:
        document = yaml.safe_load(path.read_bytes()) or {}
    except OSError as error:
        raise SettingsError(f"cannot read {path}: {error.strerror}") from None
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)  # the message quotes the line, secrets and all
        place = f"{path}:{mark.line + 1}" if mark else path
        raise SettingsError(f"{place} is not valid YAML") from None
    if not isinstance(document, dict):
        raise SettingsError(f"{path} must hold `key: value` pairs")
    options = flatten(document)
    imported: Options = {}
    for name in filter(None, map(str.strip, str(options.get("import_config", "")).split(","))):
        if not is_stock_config(name):
            if (other := find_config(name, path.parent) or find_config(name)) is None:
                raise SettingsError(f"import_config in {path} names {name}, which is not a file")
            imported |= read_config(other, (*importers, path.resolve()))
    return imported | options


def is_stock_config(name: str) -> bool:
    return name in ("default", "default.yaml")


def flow_variables() -> dict[str, str]:
    """As in ReMe, the nearest .env file outranks the environment."""
    real, from_file = _flow_only(os.environ), {}
    folders = [Path.cwd(), *Path.cwd().parents[:_DOTENV_PARENTS]]
    # Path.is_file raises in a folder that we can't enter.
    if path := next(filter(os.path.isfile, (folder / ".env" for folder in folders)), None):
        try:
            data = path.read_bytes()
            stream = io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data), "replace")
            from_file = _flow_only(dotenv_values(stream=stream))
        except OSError as error:
            raise SettingsError(f"cannot read {path}: {error.strerror}") from None
    if clashes := [name for name, value in from_file.items() if real.get(name, value) != value]:
        warnings.warn(f"{path} overrides the environment's {', '.join(clashes)}", stacklevel=2)
    return real | from_file


def _flow_only(variables: Mapping[str, str | None]) -> dict[str, str]:
    return {
        name: value.strip()
        for name, value in variables.items()
        if name.startswith("FLOW_") and value and value.strip()
    }


def _value(text: str) -> Any:
    """Numbers stay text, so that the model 3.10 and the key 0123 survive: settings convert them."""
    if text.lower() in ("true", "false", "null", "none"):
        return {"true": True, "false": False}.get(text.lower())
    try:
        return json.loads(text) if text.startswith(("{", "[", '"')) else text
    except ValueError:
        return text
