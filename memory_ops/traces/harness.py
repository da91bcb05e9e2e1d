"""Telling what a user wrote from what the program around the model wrote in the user's turn.

Losing a user's words is worse than keeping a harness's, so code in fences always stays, and so
does markup that the user introduces or whose name says nothing of a harness.
"""

import re

from memory_ops.text.recalled import without_recalled

_FENCE_OR_TAG = re.compile(
    r"^[ \t]*(?P<fence>```|~~~)|`[^`\n]{1,500}`"
    r"|<(?P<name>[A-Za-z][\w-]{0,60})(?:[ \t][^<>\n]{0,500})?>",
    re.M,
)
# Harnesses name their tags for who speaks, for what the text is, or for both.
_SPEAKER = (
    r"system|environment|env|ide|editor|bash|shell|terminal|command|local|tool|function|hook"
    r"|session|turn|subagent|teammate|harness|runtime|sandbox|permissions?|collaboration|developer"
    r"|automated|background|workspace|git"
)
_MATTER = (
    r"reminders?|context|instructions|notifications?|notice|caveat|stdout|stderr|hook|aborted"
    r"|interrupted|heartbeat|snapshot"
)
_EITHER = r"details|info|message|name|input|output|results?|response|error|status|warning|mode"
_SURELY = re.compile(
    rf"(?:{_SPEAKER})(?:_\w+)?_(?:{_MATTER}|{_EITHER})|ide_\w+|returncode|heartbeat"
    r"|user_(?:instructions|info|action|shell_command|prompt_submit_hook)|task_notification"
)
_LIKELY = re.compile(
    rf"(?:{_SPEAKER})_\w+|\w+_(?:{_MATTER})|(?:attached|open|additional|available)_\w+"
    r"|system|env|observation|skill|reminder"
)
_HOLDS_THE_REQUEST = re.compile(
    r"user_(?:query|request|message|input|prompt)|(?:pr|issue)_description|command_args"
)
_INTRODUCES = re.compile(r"[:：]\s*\Z|[?？][ \t]*\n?\Z")

_REQUEST_BETWEEN = re.compile(
    r"^(?:-{3,} ?NEW TASK\b.{0,60}|#+ My request for \w+:)\n(?s:(.*?))(?:^-{3,} ?END OF\b|\Z)", re.M
)
_NOTICE = re.compile(
    r"^[ \t]*(?:\[(?:(?:request|response|tool|turn|task)\b[^\]\n]{0,40}\b(?:interrupt|cancel|abort"
    r"|resum)|system\b|automated\b|interrupted\b|heartbeat\b)[^\]\n]{0,300}\]"
    r"|caveat: the messages below were generated\b.*)[ \t]*$",
    re.I | re.M,
)
_FILES_CONTENT = re.compile(
    r"^--- (?:Content|Context) from\b(?s:.*?)(?:^--- End of\b.*|\Z)"
    r"|^#+ [A-Z]+\.md instructions for\b(?s:.*?)(?:</INSTRUCTIONS>|\Z)",
    re.M,
)
_OPENS_AS_A_PROGRAM = re.compile(
    r"(?:execution result of \[|observation:(?!\s*(?:i|my|we)\b)|tool (?:output"
    r"|result|response)s?:|exit ?code: ?-?\d"
    r"|\[[\w-]{1,40}(?: for .{1,200})?\] result:|the last command <|\[error\] you\b"
    r"|this session is being continued from|this is the [\w ]{1,20} cli\. we are setting up"
    r"|base directory for this skill:|\w{1,20} hook (?:feedback|additional context):"
    r"|the user (?:doesn't want to|has (?:interrupted|cancell?ed)|interrupted|denied|rejected)\b"
    r"|system: please continue|continue from where you left off\.\Z|warmup\Z"
    r"|(?:request|turn) (?:was )?(?:interrupted|cancell?ed|aborted)(?: by .{1,9})?\W*\Z"
    r"|(?:ping|pong|heartbeat|keep-?alive|health ?check)\W*\d*\Z"
    r"|(?-i:[A-Z]+(?:_[A-Z]+)*_(?:OK|ACK|PING|CHECK|ALIVE|REPLY|POLL)|[A-Z_]*HEARTBEAT\w*)\W*\Z)",
    re.I,
)
_ASKS_FOR_A_HEARTBEAT = re.compile(r"\b(?i:reply|respond|answer)\b.{0,30}\b[A-Z]+_(?:OK|ACK)\W*\Z")
_ENDS_WITH_A_PROMPT = re.compile(r"\(Current directory: [^\n]*\)\nbash-\$\Z")
# A complaint that the last reply couldn't be parsed names the protocol, which people don't.
_FORMAT_REMINDER = re.compile(
    r"\b(?:exactly|only) one (?:action|(?:bash |tool )?(?:command|call|code block))\b"
    r"[^.]{0,60}(?:\bfound \d|triple backticks)"
    r"|\A(?:your (?:last |previous )?(?:output|response|reply) (?:was not|wasn't|could not be|did"
    r" not|didn't) (?:formatted correctly|parsed|(?:contain|include) (?:an?|any) (?:valid )?"
    r"(?:action|tool call|function call))|you did not use a tool|no tool calls? (?:was |were )?"
    r"found|(?:invalid format|format error|tool call error):"
    r"|please continue working on the task on whatever approach)",
    re.I,
)
_ENDS_CHARS = 300


def own_words(text: str) -> str:
    """What the user wrote in a message with the role `user`. Empty if a harness wrote it all."""
    text = without_recalled(text).strip()
    if text.startswith("<returncode>"):
        return ""
    text = _FILES_CONTENT.sub("", text)
    if framed := _REQUEST_BETWEEN.search(text):
        text = framed[1]
    left = _outside_harness_tags(text).strip()
    start, end = left[:_ENDS_CHARS], left[-_ENDS_CHARS:]
    if (
        _OPENS_AS_A_PROGRAM.match(start)
        or _FORMAT_REMINDER.search(start)
        or _ASKS_FOR_A_HEARTBEAT.search(end)
        or _ENDS_WITH_A_PROMPT.search(end)
    ):
        return ""
    return left


def _outside_harness_tags(text: str) -> str:
    kept: list[str] = []
    requests = []
    unclosed: set[str] = set()
    done = at = 0
    while found := _FENCE_OR_TAG.search(text, at):
        start, at = found.span()
        closing = found["fence"] or (found["name"] and f"</{found['name']}>")
        if not closing:
            continue
        # Each search for an end that isn't there reads all the rest.
        closes = -1 if closing in unclosed or len(unclosed) > 50 else text.find(closing, at)
        end = len(text) if closes < 0 else closes + len(closing)
        name = (found["name"] or "").lower().replace("-", "_")
        before = text[max(done, start - _ENDS_CHARS) : start]
        opens_a_line = not before.rpartition("\n")[2].strip()
        stands_apart = opens_a_line and not _INTRODUCES.search(before)
        if closes < 0:
            unclosed.add(closing)
            if not (stands_apart and _SURELY.fullmatch(name)):  # else it was cut short
                continue
        if found["fence"]:
            kept += [_without_notices(text[done:start]), text[start:end]]
            done = end
        elif stands_apart and _HOLDS_THE_REQUEST.fullmatch(name):
            requests.append(text[at:closes].strip())
            done = end
        elif _is_a_harness_tag(name, stands_apart, text[end : end + 1]):
            kept.append(_without_notices(text[done:start]))
            done = end
        at = end
    kept.append(_without_notices(text[done:]))
    return "\n".join(requests) if any(requests) else "".join(kept)


def _is_a_harness_tag(name: str, stands_apart: bool, after: str) -> bool:
    if _SURELY.fullmatch(name):
        # Not "what does <system-reminder>…</system-reminder> mean?"
        return stands_apart or after in ("", "\n", "\r", "<")
    return stands_apart and bool(_LIKELY.fullmatch(name))


def _without_notices(text: str) -> str:
    return _NOTICE.sub("", text)
