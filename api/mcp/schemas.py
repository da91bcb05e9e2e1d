"""The routes' models as JSON Schemas that are short, and plain enough for any model's API."""

from collections.abc import Collection
from typing import Any

from pydantic import BaseModel

FOR_PROGRAMS = (
    "metadata",
    "time",
    "seconds",
    "explain",
    "preview",
    "generated_run_id",
    "tags",
    "since",
)
"""Fields that a model has no use for. They aren't listed, and are accepted all the same."""

_NOISE = ("title", "$defs")


def input_schema(model: type[BaseModel], *, without: Collection[str] = ()) -> dict[str, Any]:
    """With no `$ref`, which several providers refuse, and no fields named in `without`."""
    schema = model.model_json_schema()
    plain = _plain(schema, schema.get("$defs", {}), without)
    plain.pop("description", None)
    return plain


def _plain(node: dict[str, Any], named: dict[str, Any], without: Collection[str]) -> dict[str, Any]:
    node = {key: value for key, value in node.items() if key not in _NOISE and value is not None}
    if "$ref" in node:
        target = named[node.pop("$ref").rpartition("/")[2]]
        # A model's docstring is written for programmers; the tool's description replaces it.
        target = {key: value for key, value in target.items() if key != "description"}
        return _plain(target | node, named, without)
    if "anyOf" in node:
        options = [_plain(o, named, without) for o in node.pop("anyOf") if o != {"type": "null"}]
        return (options[0] if len(options) == 1 else {"anyOf": options}) | node
    if "properties" in node:
        node["properties"] = {
            name: _plain(field, named, without)
            for name, field in node["properties"].items()
            if name not in without
        }
    for key in ("items", "additionalProperties"):
        if isinstance(node.get(key), dict):
            node[key] = _plain(node[key], named, without) or True
    return node
