"""The two services that agentscope-runtime builds on. Each user has a workspace."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

from remq.reme._app import ReMeApp

Filters = Mapping[str, Any] | None


class _MemoryService(ABC):
    _KIND: ClassVar[str]

    def __init__(self) -> None:
        self.app = ReMeApp("reme.single_user=true")
        self._learned: dict[tuple[str, str | None], list[str]] = defaultdict(list)

    async def start(self) -> None:
        await self.app.async_start()

    async def stop(self) -> None:
        await self.app.async_stop()

    async def health(self) -> bool:
        return await self.app._is_ready()

    async def __aenter__(self) -> Self:
        await self.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.stop()

    async def add_memory(
        self, user_id: str, messages: Sequence[Any], session_id: str | None = None
    ) -> None:
        result = await self.app.async_execute(
            f"summary_{self._KIND}_memory",
            workspace_id=user_id,
            trajectories=[{"messages": messages, "score": 1.0}],
        )
        learned = result["metadata"].get("memory_list", [])
        self._learned[user_id, session_id] += [memory["memory_id"] for memory in learned]

    async def search_memory(
        self, user_id: str, messages: Sequence[Any], filters: Filters = None
    ) -> list[str]:
        """One text, which is empty if nothing was found."""
        if not (asked := self._question(messages)):
            return [""]
        result = await self.app.async_execute(
            f"retrieve_{self._KIND}_memory",
            workspace_id=user_id,
            top_k=(filters or {}).get("top_k", 1),
            **asked,
        )
        return [result["answer"]]

    async def list_memory(self, user_id: str, filters: Filters = None) -> list[dict[str, Any]]:
        """Every memory of the user's. As in ReMe, `filters` selects nothing."""
        result = await self.app.async_execute("vector_store", workspace_id=user_id, action="list")
        return list(result["metadata"]["action_result"])

    async def delete_memory(self, user_id: str, session_id: str | None = None) -> None:
        """Erase the memories that this object has added under `session_id`."""
        if ids := self._learned.get((user_id, session_id)):
            await self.app.async_execute(
                "vector_store", workspace_id=user_id, action="delete_ids", memory_ids=ids
            )
        self._learned.pop((user_id, session_id), None)

    @abstractmethod
    def _question(self, messages: Sequence[Any]) -> dict[str, Any]: ...


class TaskMemoryService(_MemoryService):
    """Lessons from what an agent did."""

    _KIND = "task"

    def _question(self, messages: Sequence[Any]) -> dict[str, Any]:
        return {"messages": messages} if _texts(messages) else {}


class PersonalMemoryService(_MemoryService):
    """Facts from what a user said."""

    _KIND = "personal"

    def _question(self, messages: Sequence[Any]) -> dict[str, Any]:
        return {"query": texts[-1]} if (texts := _texts(messages)) else {}


def _texts(messages: Sequence[Any]) -> list[str]:
    """A message of pictures or tool calls arrives with no content."""
    return [text for message in messages if (text := dict(message).get("content"))]
