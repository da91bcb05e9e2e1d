"""Short ways to hold a conversation with a rig, and to see what it taught."""

JANUARY, JUNE, SEPTEMBER = (f"2025-{month:02}-10T12:00:00Z" for month in (1, 6, 9))


def user(text, **fields):
    return {"role": "user", "content": text, **fields}


def assistant(text, **fields):
    return {"role": "assistant", "content": text, **fields}


def send(rig, *messages, who="ann", **fields):
    messages = [user(each) if isinstance(each, str) else each for each in messages]
    return rig.client.add_conversation("w", who, messages, **fields)


def tell(rig, *messages, **fields):
    return rig.finish(send(rig, *messages, **fields))


def facts(rig, who="ann", status="active"):
    return [m for m in rig.memories(user=who, status=status) if m.author == "scripted"]


def statements(rig, who="ann", status="active"):
    return [m for m in rig.memories(user=who, status=status) if m.author == "extractive"]


def texts(memories):
    return [memory.content for memory in memories]


def reasons(job):
    return [skip.reason for skip in job.result.skipped]
