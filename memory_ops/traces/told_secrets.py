"""The secrets that a user gave in one piece of a conversation, for its other pieces."""

from collections.abc import Iterable

from memory_ops.models.messages import Message
from memory_ops.text.redaction import ConversationRedactor


class ToldSecrets:
    """A piece that is redacted alone can't tell that `login Sunflower97` repeats a password."""

    def __init__(self) -> None:
        self._redactor = ConversationRedactor()
        self._read: set[tuple[str, str]] = set()

    def note(self, messages: Iterable[Message]) -> None:
        question = ""
        for message in messages:
            if message.role == "assistant":
                question = message.content.strip() or question
            elif message.role == "user":
                if (exchange := (question, message.content)) not in self._read:
                    self._read.add(exchange)
                    self._redactor.text("assistant", question)
                    self._redactor.text("user", message.content)
                question = ""

    def removed_from(self, messages: Iterable[Message]) -> list[Message]:
        clean = self._redactor.without_repeats
        return [
            message.model_copy(
                update={
                    "content": clean(message.content),
                    "tool_calls": [
                        call.model_copy(update={"arguments": clean(call.arguments)})
                        for call in message.tool_calls
                    ],
                }
            )
            for message in messages
        ]
