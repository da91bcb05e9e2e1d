"""Loading settings: defaults, then a YAML file, `.env`, the environment and overrides.

pydantic-settings decodes the variables. Its own readers are not used: in 2.16 they silently skip a
misspelt variable, a malformed `.env` line and the first of two YAML sections of one name. They also
fail on UTF-16, on YAML's `null` and on the model `3.10`, and their errors can quote a key.
"""

import difflib
import io
import json
import os
import re
from collections.abc import Iterator, Mapping
from importlib.resources import files
from pathlib import Path
from types import UnionType
from typing import Any, Literal, NamedTuple, get_args, get_origin

import pydantic_settings
import yaml
from dotenv import dotenv_values
from dotenv.parser import parse_stream
from pydantic import BaseModel, ValidationError
from yaml.constructor import SafeConstructor

from memory_ops.models.errors import SettingsError
from memory_ops.models.refusals import faults_in
from memory_ops.settings import Settings
from memory_ops.text.redaction import redact

_Key = tuple[str, ...]

_PREFIX = "REMQ_"
_CONFIG = "REMQ_CONFIG"
# Kubernetes describes each service to each pod, so one named remq or remq-redis lands here too.
_NOT_A_SETTING = re.compile(
    r"REMQ_(?:CONFIG=|TEST_|(?:[A-Z0-9]+_)*"
    r"(?:SERVICE_(?:HOST=|PORT)|PORT_\d+_(?:TCP|UDP|SCTP)|PORT=(?:tcp|udp|sctp)://))"
)


class _Given(NamedTuple):
    key: _Key
    value: Any
    origin: str


class _Variables(Settings, pydantic_settings.BaseSettings):
    """The settings, as pydantic-settings needs them to decode variables."""

    model_config = pydantic_settings.SettingsConfigDict(
        env_prefix=_PREFIX, env_nested_delimiter="__"
    )


def _annotations(model: type[BaseModel], parent: _Key = ()) -> Iterator[tuple[_Key, Any]]:
    for name, field in model.model_fields.items():
        kind = field.annotation
        if isinstance(kind, UnionType):  # a section may be optional
            kind = get_args(kind)[0]
        if isinstance(kind, type) and issubclass(kind, BaseModel):
            yield from _annotations(kind, (*parent, name))
        else:
            yield (*parent, name), field.annotation


_SETTINGS = dict(_annotations(Settings))
_SECTIONS = {key[:length] for key in _SETTINGS for length in range(len(key))}


def load_settings(config: str | Path | None = None, **overrides: Any) -> Settings:
    """The settings in force, or a `SettingsError` that says where the wrong one came from.

    `config` is a YAML file or the name of a shipped profile; it defaults to REMQ_CONFIG.
    Overrides nest as dicts, as in `llm={"model": "m"}`, and None means not given.
    """
    return _loaded(config, _ours(_read_dotenv(Path(".env"))), overrides)


def load_without_dotenv(config: str | Path | None = None, **overrides: Any) -> Settings:
    """For what serves every project, over which the .env of one must have no say."""
    return _loaded(config, {}, overrides)


def _loaded(
    config: str | Path | None, dotenv: dict[str, str], overrides: dict[str, Any]
) -> Settings:
    environment = _ours(os.environ)
    config = config or environment.get(_CONFIG) or dotenv.get(_CONFIG)
    return _validated(
        [
            *(_from_yaml(_config_file(config)) if config else ()),
            *_from_variables(dotenv, ".env"),
            *_from_variables(environment, "the environment"),
            *_from_values((), overrides, "the arguments"),
        ]
    )


def _validated(given: list[_Given]) -> Settings:
    values: dict[str, Any] = {}
    for key, value, _ in given:
        section = values
        for name in key[:-1]:
            section = section.setdefault(name, {})
        if get_origin(_SETTINGS[key]) is Literal and isinstance(value, str):
            value = value.lower()
        elif isinstance(value, dict) and isinstance(section.get(key[-1]), dict):
            value = section[key[-1]] | value
        section[key[-1]] = value
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        origins = {key: origin for key, _, origin in given}
        problems = []
        for problem, fault in zip(error.errors(), faults_in(error.errors()), strict=True):
            place = tuple(map(str, problem["loc"]))
            key = next((key for key in origins if place[: len(key)] == key), place)
            where = ".".join(key) + (f" ({origins[key]})" if key in origins else "")
            problems.append(f"{where}: {fault.detail}" if where else fault.detail)
        # Not chained: the original holds the values.
        raise SettingsError("; ".join(problems)) from None


def _from_values(key: _Key, value: Any, origin: str) -> Iterator[_Given]:
    if key not in _SETTINGS and key not in _SECTIONS:
        raise _unknown(key, origin)
    if value is None or value == "":
        return
    if key in _SETTINGS:
        yield _Given(key, value, origin)
        return
    if isinstance(value, BaseModel):
        value = value.model_dump(exclude_unset=True)
    if not isinstance(value, Mapping):
        example = next(setting for setting in _SETTINGS if setting[: len(key)] == key)
        raise SettingsError(
            f"{'.'.join(key) or 'the file'} ({origin}) must hold `key: value` pairs, "
            f"such as `{example[len(key)]}: ...`"
        )
    for name, item in value.items():
        yield from _from_values((*key, str(name)), item, origin)


def _ours(variables: Mapping[str, str | None]) -> dict[str, str]:
    """Remq's variables. An empty one is unset, since Compose passes those for what is missing."""
    return {
        name.upper(): value.strip()
        for name, value in variables.items()
        if name.upper().startswith(_PREFIX) and value and value.strip()
    }


def _from_variables(variables: dict[str, str], place: str) -> Iterator[_Given]:
    source = pydantic_settings.EnvSettingsSource(_Variables)
    # One at a time, so that each value keeps its origin; a whole section goes before its keys.
    for name, value in sorted(variables.items()):
        if _NOT_A_SETTING.match(f"{name}={value}"):
            continue
        key = tuple(name.removeprefix(_PREFIX).lower().split("__"))
        in_a_dict = any(get_origin(_SETTINGS.get(key[:n])) is dict for n in range(len(key)))
        if key not in _SETTINGS and key not in _SECTIONS and not in_a_dict:
            raise SettingsError(
                f"{_printable(name)} (in {place}) is not a setting. "
                f"The nearest is {_PREFIX}{'__'.join(_nearest(key)).upper()}."
            )
        origin = f"{name} in {place}"
        source.env_vars = {name.lower(): value}
        try:
            decoded = source()
        except pydantic_settings.SettingsError:
            hint = f", or set one key, as in {name}__KEY" if key in _SECTIONS else ""
            raise SettingsError(f"{origin} must be JSON{hint}") from None
        yield from _from_values((), decoded, origin)


def _read_dotenv(path: Path) -> Mapping[str, str | None]:
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises in a folder we can't enter)
        return {}
    # The file is shared with other programs: only Remq's own lines have to be readable.
    text = _read_text(path)
    ours = []
    for line in parse_stream(io.StringIO(text)):
        statement = line.original.string
        if re.match(rf"\s*(?:export\s+|set\s+|\$env:)?{_PREFIX}", statement, re.IGNORECASE):
            named = (line.key or "").upper().startswith(_PREFIX)
            if line.error or not named or "\ufffd" in (line.value or ""):
                number = line.original.line + statement[: -len(statement.lstrip())].count("\n")
                raise SettingsError(f"{path}:{number} must be NAME=value, in UTF-8")
        if not line.error:
            ours.append(statement)
    return dotenv_values(stream=io.StringIO("".join(ours)))


def _read_text(path: Path) -> str:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise SettingsError(f"cannot read {path}: {error.strerror}") from None
    return io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data), "replace").read()


def _config_file(config: str | Path) -> Path:
    path = Path(config).expanduser()
    if path.suffix or path.name != str(config):
        return path
    profiles = {file.stem: file for file in Path(str(files("remq.configs"))).glob("*.yaml")}
    if path.name not in profiles and not path.is_file():
        raise SettingsError(
            f"there is no profile named {path.name!r}: "
            f"give one of {', '.join(sorted(profiles))}, or the path of a YAML file"
        )
    return profiles.get(path.name, path)


def _from_yaml(path: Path) -> Iterator[_Given]:
    try:
        if root := yaml.compose(_read_text(path), yaml.SafeLoader):
            yield from _from_node((), root, path, root.start_mark.line)
    except (yaml.YAMLError, ValueError) as error:
        # The parser's own message quotes the line, which may hold a key.
        mark = getattr(error, "problem_mark", None)
        raise SettingsError(
            f"{path}{f':{mark.line + 1}' if mark else ''} is not valid YAML: "
            "indent with spaces, and quote values that hold punctuation"
        ) from None


def _from_node(key: _Key, node: yaml.Node, path: Path, line: int) -> Iterator[_Given]:
    origin = f"{path}:{line + 1}"
    if key in _SECTIONS and isinstance(node, yaml.MappingNode):
        seen = set()
        for name, child in node.value:
            inner = (*key, str(name.value))
            yield from _from_node(inner, child, path, name.start_mark.line)
            if inner in seen:
                place = f"{path}:{name.start_mark.line + 1}"
                raise SettingsError(f"{'.'.join(inner)} ({place}) is given twice")
            seen.add(inner)
    elif isinstance(node, yaml.ScalarNode) and not node.tag.endswith(":null"):
        if "\ufffd" in node.value:
            raise SettingsError(f"{origin} is not UTF-8: save the file in that encoding")
        # As written: YAML would turn the model 3.10 into 3.1, and the key 0123 into 83.
        value = node.value.strip()
        if value and key[-1:] == ("prompt_file",):
            # An MCP client starts Remq in a folder of its own choosing.
            value = path.absolute().parent / Path(value).expanduser()
        yield from _from_values(key, value, origin)
    else:
        yield from _from_values(key, SafeConstructor().construct_document(node), origin)


def _unknown(key: _Key, origin: str) -> SettingsError:
    return SettingsError(
        f"{_printable('.'.join(key))} ({origin}) is not a setting. "
        f"The nearest is {'.'.join(_nearest(key))}."
        + (" In YAML, write it nested under its section." if "." in key[-1] else "")
    )


def _printable(name: str) -> str:
    """A missing space or sign can leave a value in a name, so stop where a name would."""
    return re.sub(r"(?s)[^\w.-].*", "…", redact(name))[:80]


def _nearest(key: _Key) -> _Key:
    def likeness(known: _Key) -> float:
        whole = difflib.SequenceMatcher(None, wanted, "_".join(known)).ratio()
        # A right name in the wrong section is nearer than a chance resemblance.
        return whole + (0.3 if known[-1] == key[-1].lower() else 0)

    wanted = "_".join(key).lower()
    return max([*_SETTINGS, *sorted(_SECTIONS - {()})], key=likeness)
