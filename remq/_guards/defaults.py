"""The values that a tool gives to the arguments that a call leaves out."""

import inspect
from collections.abc import Mapping
from decimal import Decimal
from enum import Enum
from pathlib import PurePath
from typing import Any

from pydantic.fields import FieldInfo

# Any other default is a client, a sentinel or the like, and nothing that a model could pass.
_DATA = (str, int, float, Decimal, Enum, PurePath, list, tuple, dict)


def defaults_of(signature: inspect.Signature) -> dict[str, Any]:
    given = {name: parameter.default for name, parameter in signature.parameters.items()}
    found = {name: it.default if isinstance(it, FieldInfo) else it for name, it in given.items()}
    return {name: value for name, value in found.items() if isinstance(value, _DATA)}


def defaults_in(properties: Mapping[str, Any] | None) -> dict[str, Any]:
    """Of the `properties` of a JSON Schema."""
    described = {name: it for name, it in (properties or {}).items() if isinstance(it, Mapping)}
    return {name: it["default"] for name, it in described.items() if "default" in it}
