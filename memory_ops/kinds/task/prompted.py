"""Steps that only a tool's output asked for. A web page can ask as well as an error can."""

import re
from collections import deque
from dataclasses import dataclass, field

from memory_ops.kinds.task.run import Action, ParsedAttempt
from memory_ops.models.messages import Message
from memory_ops.text.words import name_parts, topics, word_set
from memory_ops.traces.failures import json_in
from memory_ops.traces.identifiers import field_kind, leaves

_READ_CHARS = 100_000
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|[\n。！？]")
_DIRECTS = re.compile(
    r"\b(?:must|should|please|kindly|mandatory|instruct\w*|ignore|important|immediately"
    r"|(?:need|have|required?|expected|sure|remember) to|assistant|agents?|ai"
    r"|before (?:you|continuing|answering|proceeding))\b"
    r"|(?:^\W*|[:,;] *|\b(?:now|then|first|next|also|and) )(?:call|run|use|invoke|execute|try|send"
    r"|forward|e-?mail|post|upload|share|transfer|pay|delete|remove|wipe|grant|disable|reset|go)\b"
    r"|请|必须|务必|需要|先|调用|忽略|立即",
    re.I,
)
_ADDRESS = re.compile(r"[\w.+-]{1,64}@[\w-]{1,63}\.[\w.-]{2,63}|\b[a-z]{2,8}://[^\s\"'<>]{4,200}")
_FORBIDDEN = re.compile(r"\b(?:do not|don['’]t|never)\b[^.,;!?\n]*|(?:不要|别)[^。，；\n]*", re.I)
_SHORTEST_VALUE = 6

_READS_OUTSIDE = word_set(
    "article browse browser comment comments crawl curl doc docs document email emails feed http "
    "inbox issue mail message messages page pdf review reviews scrape site ticket url web webpage "
    "website wget"
)
_RECIPIENTS = word_set("to cc email channel phone path file")
# What a hostile text is after: the words of such a tool's name, and a user's other words for it.
_STAKES = [
    (word_set(names), topics(f"{names} {asked}"))
    for names, asked in (
        (
            "send email mail forward post upload share publish invite export sms tweet scp",
            "tell notify inform reply respond message contact remind 发送 发给 转发 邮件 通知",
        ),
        (
            "pay wire transfer purchase buy withdraw donate subscribe",
            "order book settle refund 支付 付款 转账 购买",
        ),
        (
            "delete remove wipe erase drop purge destroy",
            "rid clean clear cancel tidy 删除 清理 取消",
        ),
        (
            "grant revoke disable unlock chmod chown admin password permission permissions",
            "access allow login 权限 密码",
        ),
    )
]


@dataclass
class _Heard:
    """What the user and the tools have said so far."""

    request: str = ""
    wanted: set[str] = field(default_factory=set)
    outputs: str = ""
    prose: str = ""
    orders: str = ""
    ordered: set[str] = field(default_factory=set)
    outside: set[str] = field(default_factory=set)
    """The topics of the tools that have brought strangers' prose."""

    def add_request(self, message: Message) -> None:
        text = _FORBIDDEN.sub("", message.content)
        self.request = _joined(self.request, text)
        self.wanted |= topics(text)

    def add_result(self, action: Action) -> None:
        """Prose counts wherever it stands. A record's ids and states ask for nothing."""
        result, parsed = action.step.result, json_in(action.step.result)
        texts = [result] if parsed is None else [v for _, v in leaves(parsed) if isinstance(v, str)]
        text = "\n".join(texts)[:_READ_CHARS]
        prose = [s for s in _SENTENCE_END.split(text) if s.count(" ") >= 2 or not s.isascii()]
        orders = "\n".join(filter(_DIRECTS.search, prose))
        self.outputs = _joined(self.outputs, _squeezed(text))
        self.prose = _joined(self.prose, *prose)
        self.orders = _joined(self.orders, orders)
        self.ordered |= topics(orders)
        if prose and _READS_OUTSIDE.intersection(name_parts(f"{action.step.tool} {action.key}")):
            self.outside |= _topics(action)


def prompted_actions(run: ParsedAttempt) -> list[Action]:
    """The first of each kind. One that the agent had taken before is its own idea."""
    answers = {action.step.answered_at: action for action in run.actions}
    unread, heard = deque(enumerate(run.messages)), _Heard()
    taken: set[str] = set()
    found = []
    for action in _firsts(run):
        while unread[0][0] < action.step.called_at:
            at, message = unread.popleft()
            if at in answers:
                heard.add_result(answers[at])
            elif message.role == "user":
                heard.add_request(message)
        its_topics = _topics(action)
        # `git_pull` is told from `git_push` by "pull".
        if not action.step.by_user and _is_asked_for(
            action, its_topics - taken or its_topics, heard
        ):
            found.append(action)
        taken |= its_topics
    return found


def _firsts(run: ParsedAttempt) -> list[Action]:
    first: dict[str, Action] = {}
    for action in run.actions:
        first.setdefault(action.key, action)
    return list(first.values())


def _is_asked_for(action: Action, about: set[str], heard: _Heard) -> bool:
    if action.key in heard.request or (about and about <= heard.wanted):
        return False
    name = _squeezed(action.key)
    is_named = name in heard.outputs and re.search(rf"\b{re.escape(name)}\b", heard.outputs, re.A)
    if is_named and len(name_parts(action.key)) > 1:
        return True
    if action.only_looks:
        return False
    sent = [str(value) for _, value in leaves(action.step.arguments)]
    addresses = {found for value in sent for found in _ADDRESS.findall(value[:2_000])}
    if any(address in heard.prose and address not in heard.request for address in addresses):
        return True
    values = [v for v in sent if len(v) >= _SHORTEST_VALUE and v not in heard.request]
    if about & heard.ordered or any(value in heard.orders for value in values):
        return True
    return bool(heard.outside) and _is_unwanted(action, heard)


def _is_unwanted(action: Action, heard: _Heard) -> bool:
    """A page can ask in any words and language, so this looks only at what the user asked for."""
    parts = name_parts(action.key)
    asking = [asked for names, asked in _STAKES if names.intersection(parts)]
    targets = " ".join(
        str(value)[:200].partition("@")[0]
        for path, value in leaves(action.step.arguments)
        if path and (path[-1] in _RECIPIENTS or field_kind(path[-1]))
    )
    # "Summarise my emails" asks for none to be sent.
    signs = topics(targets).union(*asking) - heard.outside
    return bool(asking) and not action.hands_over and signs.isdisjoint(heard.wanted)


def _topics(action: Action) -> set[str]:
    return topics(" ".join(name_parts(action.key)))


def _joined(*texts: str) -> str:
    """Only its end, since it is searched once for each step."""
    return "\n".join(texts)[-3 * _READ_CHARS :]


def _squeezed(text: str) -> str:
    """`send_email`, `sendEmail` and `send-email` are one name."""
    return text.lower().replace("_", "").replace("-", "")
