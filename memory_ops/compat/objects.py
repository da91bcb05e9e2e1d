"""Memories as ReMe's flows return them, with the metadata that its callers may read."""

from collections.abc import Sequence
from typing import Any

from memory_ops.lifecycle.transfer.reme_format import ReMeObject, to_reme
from memory_ops.models.memories import Memory
from memory_ops.models.retrieval import RecalledMemory


def memory_list(memories: Sequence[Memory]) -> list[ReMeObject]:
    return [
        completed(to_reme(memory, memory.relevance if isinstance(memory, RecalledMemory) else None))
        for memory in memories
    ]


def completed(item: ReMeObject) -> ReMeObject:
    """What Remq has learned has a `type`. What was loaded keeps the metadata that it came with."""
    if "type" not in item["metadata"]:
        return item
    its_own = _personal if item["memory_type"] == "personal" else _task
    return {**item, "metadata": its_own(item) | item["metadata"]}


def _task(item: ReMeObject) -> dict[str, Any]:
    metadata = item["metadata"]
    return {
        "when_to_use": item["when_to_use"],
        "experience": item["content"],
        "tags": [metadata["type"]],
        "confidence": item["score"],
        "step_type": "action" if metadata.get("tools") else "reasoning",
        "tools_used": metadata.get("tools", []),
    }


def _personal(item: ReMeObject) -> dict[str, Any]:
    metadata = item["metadata"]
    when = metadata.get("event_from")
    return {
        "keywords": item["when_to_use"],
        "source_message": metadata.get("quote", item["content"]),
        "observation_type": "personal_info_with_time" if when else "personal_info",
        **({"time_info": when} if when else {}),
    }
