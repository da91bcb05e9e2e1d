"""The coding agents wrap every issue in the same instructions, which would pass for the task."""

from memory_ops.models.messages import Message

# What stands before and after the issue in the agents' own templates.
_AROUND = (
    ("<pr_description>", "</pr_description>"),
    ("ISSUE:\n", "\nINSTRUCTIONS:"),
    ("Please solve this issue:", "\nYou can execute bash commands"),
)


def with_issue_apart(messages: list[Message]) -> list[Message]:
    """The first user message keeps the issue, and its instructions become a system message."""
    at = next((at for at, message in enumerate(messages) if message.role == "user"), None)
    if at is None:
        return messages
    for opening, closing in _AROUND:
        before, _, rest = messages[at].content.partition(opening)
        issue, closed, after = rest.rpartition(closing)
        if closed and issue.strip():
            rules = Message(role="system", content=f"{before}{opening} …{closing}{after}")
            task = messages[at].model_copy(update={"content": issue.strip()})
            return [*messages[:at], rules, task, *messages[at + 1 :]]
    return messages
