"""Working out which of a submission's messages are stored already, and which were edited."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from sqlalchemy import Connection

from memory_ops.kinds.personal.ledger import personal_messages
from memory_ops.kinds.personal.ledger.personal_messages import MessageRow
from memory_ops.kinds.personal.sent import Sent

_LOOK_BACK = 2_000  # messages, beyond as many as were sent


@dataclass
class Recognised:
    """Both maps are keyed by a message's place in `Sent.messages`."""

    known: dict[int, MessageRow] = field(default_factory=dict)
    edited: dict[int, MessageRow] = field(default_factory=dict)
    last: MessageRow | None = None
    """The message that the new ones follow."""


def recognise(db: Connection, workspace: str, sent: Sent) -> Recognised:
    if sent.conversation_id is None:
        keys = [message.key for message in sent.messages]
        return _by_start(sent, personal_messages.with_keys(db, workspace, sent.conversation, keys))
    limit = len(sent.messages) + _LOOK_BACK
    stored = personal_messages.latest(db, workspace, sent.conversation, limit)
    if not stored:
        return Recognised()
    found = _by_order(sent, stored)
    found.last = stored[-1]
    by_id = {row.message_id: row for row in stored if row.message_id}
    by_key = {row.key: row for row in stored}
    for at, message in enumerate(sent.messages):
        if message.id:
            found.edited.pop(at, None)
            if message.key in by_key:
                found.known[at] = by_key[message.key]
            elif message.id in by_id:
                found.edited[at] = by_id.pop(message.id)
    return found


def _by_start(sent: Sent, rows: Sequence[MessageRow]) -> Recognised:
    """With no id, a conversation goes on from an earlier submission that it starts with."""
    keys = [message.key for message in sent.messages]
    places = {key: at for at, key in enumerate(keys)}
    same_time = [row for row in rows if _same_time(sent, places[row.key], row)]
    if any(row.key == keys[-1] for row in same_time):
        count = len(keys)
    elif any(row.key == keys[-1] for row in rows):
        count = 0  # the same words on another occasion
    else:
        # A caller may date each sending anew. One message in common is then too little to go by.
        fitting = [*same_time, *(row for row in rows if places[row.key] > 0)]
        count = max((places[row.key] + 1 for row in fitting if row.ends_source), default=0)
    by_key = {row.key: row for row in (*rows, *same_time)}
    known = {at: by_key[key] for at, key in enumerate(keys[:count]) if key in by_key}
    return Recognised(known, last=known.get(count - 1))


def _by_order(sent: Sent, stored: Sequence[MessageRow]) -> Recognised:
    ours, theirs = [message.key for message in sent.messages], [row.key for row in stored]
    overlaps = _overlaps(ours, theirs)
    ends = [end for end, length in enumerate(overlaps, 1) if length == len(ours)]
    for end in reversed(ends):
        run = stored[end - len(ours) : end]
        if _is_resent(sent, run, is_latest=end == len(stored)):
            return Recognised(dict(enumerate(run)))
    if ends:
        return Recognised()
    by_difference = _by_difference(sent, stored) if overlaps[-1] < len(stored) else Recognised()
    if len(by_difference.known) > overlaps[-1]:
        return by_difference
    return Recognised(dict(enumerate(stored[len(stored) - overlaps[-1] :])))


def _overlaps(ours: Sequence[str], theirs: Sequence[str]) -> list[int]:
    """For each of `theirs`, the longest start of `ours` that ends there (Knuth-Morris-Pratt)."""
    joined = [*ours, None, *theirs]
    lengths = [0]
    for key in joined[1:]:
        length = lengths[-1]
        while length and joined[length] != key:
            length = lengths[length - 1]
        lengths.append(length + (joined[length] == key))
    return lengths[len(ours) + 1 :]


def _is_resent(sent: Sent, run: Sequence[MessageRow], *, is_latest: bool) -> bool:
    """Whether messages that equal a stored run are that run, and weren't just said again."""
    first, *rest = sent.messages
    if sum(message.fields["role"] == "user" for message in sent.messages) > 1:
        return True
    if sent.time is not None or "time" in first.fields:
        return _same_time(sent, 0, run[0])
    return is_latest or bool(rest)


def _by_difference(sent: Sent, stored: Sequence[MessageRow]) -> Recognised:
    """For a history that was edited, trimmed, or went on differently from some point."""
    matcher = SequenceMatcher(None, [row.key for row in stored], [m.key for m in sent.messages])
    changes = matcher.get_opcodes()
    found = Recognised()
    for number, (change, start, end, our_start, our_end) in enumerate(changes, 1):
        pairs = zip(range(our_start, our_end), stored[start:end], strict=False)
        if change == "equal":
            found.known.update(pairs)
        elif change == "replace" and end - start == our_end - our_start and number < len(changes):
            found.edited.update(pairs)
    # Any new turn may share an "ok" or a stock answer with an old one.
    shares_a_statement = any(sent.messages[at].is_statement for at in found.known)
    if not shares_a_statement or (len(found.known) == 1 and changes[0][0] != "equal"):
        return Recognised()
    if len(found.known) <= 2 and not all(_same_time(sent, *pair) for pair in found.known.items()):
        return Recognised()
    return found


def _same_time(sent: Sent, at: int, row: MessageRow) -> bool:
    """A message's own id or time is in its key, which leaves the conversation's to compare."""
    if sent.messages[at].fields.keys() & {"id", "time"}:
        return True
    return sent.time is None or row.conversation_time in (None, sent.time)
