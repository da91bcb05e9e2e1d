"""Events of Google's Agent Development Kit, each of which may hold a Gemini message."""

from memory_ops.models.dialects.values import Fields, dig


def matches(event: Fields) -> bool:
    return (
        "author" in event
        and "role" not in event
        and ("invocation_id" in event or bool(dig(event, "content", "parts")))
    )


def messages(event: Fields) -> list[Fields]:
    parts = dig(event, "content", "parts")
    # A streamed reply is written once more when it is whole.
    if not parts or event.get("partial") or dig(event, "options", "partial"):
        return []
    role = "user" if event["author"] == "user" else "assistant"
    return [{"role": role, "content": parts, "time": event.get("time")}]
