"""Telling from a tool's result whether the call failed, and which line says why.

A result that merely talks about errors (a log, a search hit, a record of a failed payment) is
not a failure, so words count only where tools put their verdict: at the start or the end.
"""

import json
import re
from typing import Any

from memory_ops.text.stopped import is_stopped
from memory_ops.traces.commands import command_in, is_look_up
from memory_ops.traces.shell import SimpleCommand

_EDGE_CHARS = 4_000
_SHORT_CHARS = 200
_MAX_LINE_CHARS = 500

_MESSAGE_KEYS = ("error", "errors", "error_message", "errmsg", "exception", "错误")
_DETAIL_KEYS = ("message", "msg", "detail", "reason", "stderr", "output", "stdout", "text")
_EXIT_KEYS = ("exit_code", "exitcode", "returncode", "return_code", "exit_status", "errcode")
_HTTP_KEYS = ("status", "status_code", "statuscode", "http_status", "code")
_ENVELOPE_KEYS = frozenset(
    {*_MESSAGE_KEYS, *_DETAIL_KEYS, *_HTTP_KEYS}
    | {"body", "data", "headers", "instance", "request_id", "result", "title", "type"}
)
_NOTHING = re.compile(
    r"(?:none|null|nil|false|no|ok|success|n/a|0|no errors?|无|没有)?[.。]?", re.I
)

_EXIT = re.compile(
    r"^\W{0,3}(?:(?:the )?(?:command|process|script) (?:\w+ ){0,3})?"
    r"(?:exit(?:ed with)?(?: exit)?[ _](?:code|status)|return ?code|退出码|返回码)"
    r"[ :=：>]{1,3}(-?\d{1,3})\b",
    re.I | re.M,
)
_COLOUR = re.compile(r"\x1b\[[\d;]{0,20}m")
_STATUS = re.compile(r"(?:exit(?:ed with)?[ _]?(?:code|status)|return_?code)\W{1,3}(\d{1,3})", re.I)
_FRAME = re.compile(
    r"</?output>|Output:(?: \(empty\))?|(?:Error|Signal|Background PIDs): \(none\)"
    r"|(?:Chunk ID|Wall time|Original token count|Process Group PGID): .{1,40}"
    r"|\[(?:The command|Command|Current working directory|Python interpreter)\b.{1,300}\]"
)
_ASKS = re.compile(
    r"(?:[efz]?grep|rg(?! --files )|ag|ack|pgrep|diff|cmp|which|test|\["
    r"|command -v|git (?:grep|diff)) "
)
_EXCEPTION = re.compile(r"[\w.]{0,80}(?:Error|Exception|Interrupt|Timeout)(?::|$)")
_VERDICT = re.compile(
    r"\W{0,3}(?:tool_use_error>|(?:[\w./-]{1,40}:? ){0,2}?(?:error|fatal|panic|exception)"
    r"(?: ?\[\w{1,12}\]| \(?\d{1,5}\)?(?: \(\w{1,8}\))?)? ?[:：\]!>]"
    r"|error (?:\w+ing|in|at|on|near|while|code|from|occurred)\b(?! (?:in|is|guide|best)\b)"
    r"|[1-9]\d{0,3} validation errors?(?::| for )"
    r"|an? (?:\w+ )?(?:error|exception) (?:has )?occurred|npm (?:ERR!|error)|failed(?::| to )"
    r"|(?:HTTP(?:/[\d.]{1,3})?(?: error)? )[45]\d\d\b|(?-i:E[A-Z]{4,12}:)"
    r"|[45]\d\d:? (?:bad|unauth|forbidden|not |conflict|too many|internal|service|gateway)"
    r"|[\w ]{0,40}\[Errno \d|invalid `\w{1,40}` parameter|no replacement was performed"
    r"|.{0,6}(?:错误|异常|失败|出错|报错)了?[:：\]】，,])",
    re.I,
)
_SHELL = re.compile(
    r"[\w./-]{1,40}: .{0,200}(?:not found|no such file|permission denied|cannot |is a directory"
    r"|invalid option|unrecognized |not permitted|could not |failed to )",
    re.I,
)
_LATE_VERDICT = re.compile(
    r"(?:fatal|error): |CONFLICT \(|FAILED\b|make(?:\[\d+\])?: \*\*\*|[= ]{0,80}[1-9]\d* failed\b"
)
# What a runner adds to the error of the program that it ran.
_SAYS_ONLY_THAT_IT_FAILED = re.compile(
    r"make(?:\[\d+\])?: \*\*\* \[|(?:npm (?:ERR!|error)|ELIFECYCLE)"
    r"(?:$| +(?:code|errno|path|command|lifecycle|test failed|a complete log)\b)"
    r"|error command failed|=+ errors =+$|_+ error (?:collecting|at) |ImportError while ",
    re.I,
)
# How agent frameworks end the message that hands a failed call back to the model.
_ASKS_FOR_A_FIX = re.compile(
    r"(?:please )?(?:fix|correct) (?:the|your|these|this) (?:\w+ )?(?:error|mistake)s?"
    r"(?: and (?:try again|retry))?[.!]?",
    re.I,
)
_SHORT = re.compile(
    r"^(?:unable to|could not|couldn't|cannot|can't|invalid|missing required|unknown \w+:"
    r"|unauthori[sz]ed|forbidden|no such |too many requests)"
    r"|^(?:[\w'\"#.@-]{1,60} ){0,5}(?:not found|does not exist|denied|timed out|refused|failed"
    r"|limit exceeded|not allowed)(?:[.:!]|$| (?:after|for|with|because|due)\b)"
    r"|^(?:无法|未找到|找不到|无效|缺少)"
    r"|^[^，。,:：]{0,30}(?:失败|不存在|超时|权限不足|余额不足|被拒绝|无效|未找到)(?:[，。,:：！]|$)",
    re.I,
)
# Among the lines of a call that is known to have failed. A build prints much before its error.
_COMPLAINT = re.compile(
    r"\b(?:\w*(?:Error|Exception)|[Ee]rror|ERROR|ERR_\w+|E[A-Z]{5,12}|[Ff]ailed|[Cc]annot"
    r"|[Cc]ould not|not found|[Nn]o such|[Mm]issing|refused|denied|not set)\b"
)
_ALL_CLEAR = re.compile(
    r"\b(?:0|no|zero|none|nothing|without)(?: \w+)? (?:errors?|failed|failures?)\b"
    r"|^\W{0,3}(?:last )?(?:errors?|failed)[:：] ?(?:0|none|null|false)\W{0,2}$"
    r"|(?:没有|未发现|未|无|(?<!\d)0 ?[个条项]?)(?:任何)?(?:错误|异常|失败|超时)"
    r"|(?:错误|异常|失败)[:：] ?(?:0(?!\w)|无$)",
    re.I,
)


def error_in(
    result: str, is_error: bool | None = None, arguments: dict[str, Any] | str = ""
) -> str | None:
    """The line that says what went wrong, or None if the call worked. `is_error` overrules.

    A shell's exit status can mislead, so with the call's `arguments` its command counts too.
    """
    if is_stopped(result):
        return None
    if is_error is False:
        return _error(output_of(result), None) if _hides_its_status(_typed(arguments)) else None
    error = _error(result, is_error)
    return None if error and _only_answers_no(_typed(arguments), result) else error


def output_of(result: str) -> str:
    """What a command printed, without the lines that a harness puts around it."""
    body = json_in(result)
    if isinstance(body, dict) and (printed := body.keys() & {"output", "stdout", "stderr"}):
        return "\n".join(str(body[key] or "") for key in sorted(printed, reverse=True)).strip()
    return "\n".join(line for line in result.splitlines() if not _is_frame(line)).strip()


def _typed(arguments: dict[str, Any] | str) -> tuple[SimpleCommand, ...]:
    command = command_in("", arguments)
    return command.shell if command else ()


def _is_frame(line: str) -> bool:
    return bool(_EXIT.match(line) or _FRAME.fullmatch(line.strip()))


def _hides_its_status(typed: tuple[SimpleCommand, ...]) -> bool:
    """`make | tail` succeeds whatever becomes of `make`."""
    is_cut = typed and typed[-1].joint == "|" and typed[-1].program in ("head", "tail", "tee")
    return bool(is_cut) and not all(map(is_look_up, typed[:-1]))


def _only_answers_no(typed: tuple[SimpleCommand, ...], result: str) -> bool:
    """Some programs exit with 1 to say that nothing matched, or that files differ."""
    asking = [each for each in typed if _ASKS.match(" ".join([each.program, *each.argv[1:2], ""]))]
    status = asking and _STATUS.search(result[:_SHORT_CHARS] + "\n" + result[-_SHORT_CHARS:])
    if not asking or (status and status[1] not in ("1", "123")):  # the second is from xargs
        return False
    output = output_of(result)
    return not output or (asking[-1] is typed[-1] and not _error_in_text(output))


def _error(result: str, is_error: bool | None) -> str | None:
    body = json_in(result)
    if isinstance(body, dict):
        error = _error_in_object({key.lower(): value for key, value in body.items()})
    else:
        error = None if isinstance(body, list) else _error_in_text(body or result)
    if error is None and is_error:
        error = _detail(body) or _best_line(result)
    return None if error is None else " ".join(error[:_MAX_LINE_CHARS].split()) or "error"


def json_in(text: str) -> Any:
    """The object, list or string that `text` spells in JSON, else None."""
    if text.lstrip()[:1] not in ("{", "[", '"'):
        return None
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _error_in_object(body: dict[str, Any]) -> str | None:
    for key in _EXIT_KEYS:
        if type(code := body.get(key)) is int:
            return (_detail(body) or f"exit code {code}") if code else None
    status = str(body.get("status")).lower()
    if body.get("success") is True or body.get("ok") is True or status in ("ok", "success"):
        return None
    # A record with fields of its own may describe something else's failure.
    is_envelope = body.keys() <= _ENVELOPE_KEYS
    failed = (
        False in [body[key] for key in ("success", "ok") if isinstance(body.get(key), bool)]
        or any(body.get(key) is True for key in ("error", "is_error", "iserror"))
        or any(_says_something(body.get(key)) for key in _MESSAGE_KEYS if key != "errors")
        or (is_envelope and _says_something(body.get("errors")) and not body.get("data"))
        or status == "error"
        or (is_envelope and status in ("fail", "failed", "failure", "失败"))
        or (is_envelope and any(_is_http_error(body.get(key)) for key in _HTTP_KEYS))
    )
    if failed:
        return _detail(body) or "error"
    return _error_in_text(_detail(body)) if is_envelope else None


def _says_something(value: Any) -> bool:
    if isinstance(value, str):
        return not _NOTHING.fullmatch(value.strip())
    return isinstance(value, dict | list) and bool(value)


def _is_http_error(code: Any) -> bool:
    return type(code) is int and 400 <= code < 600


def _detail(value: Any, depth: int = 4) -> str:
    if isinstance(value, str):
        return _best_line(value)
    if depth and isinstance(value, list) and value:
        return _detail(value[0], depth - 1)
    if depth and isinstance(value, dict):
        for key in (*_MESSAGE_KEYS, *_DETAIL_KEYS, "content", "title", "body", "code"):
            if _says_something(value.get(key)) and (text := _detail(value[key], depth - 1)):
                return text
    return ""


def _edge_lines(text: str) -> list[str]:
    if len(text) > 2 * _EDGE_CHARS:
        text = f"{text[:_EDGE_CHARS]}\n{text[-_EDGE_CHARS:]}"
    text = _COLOUR.sub("", text)
    return [line.strip()[:_MAX_LINE_CHARS] for line in text.splitlines() if line.strip()]


def _error_in_text(text: str) -> str | None:
    lines = _edge_lines(text)
    if not lines:
        return None
    if exit_code := _EXIT.search("\n".join([lines[0], *lines[-3:]])):
        return _best_line(text) if int(exit_code[1]) else None
    first, ending = lines[0], lines[-5:]
    has_trace = any(line.startswith(("Traceback (most", 'File "')) for line in lines)
    failed = (
        (_is_verdict(first) and not _ALL_CLEAR.search(first))
        or (has_trace and any(_EXCEPTION.match(line) for line in ending))
        or first.startswith("Traceback (most")
        or any(_LATE_VERDICT.match(line) for line in lines[-2:])
        or (_ASKS_FOR_A_FIX.fullmatch(lines[-1]) and len(text) <= _EDGE_CHARS)
        or (len(lines) <= 12 and any(line.startswith(("error: ", "fatal: ")) for line in lines))
        or (len(text) <= _SHORT_CHARS and _SHORT.search(first) and not _ALL_CLEAR.search(first))
    )
    return _best_line(text) if failed else None


def _is_verdict(line: str) -> bool:
    # grep puts "file:line:" before a hit, and the hit may well be an error message.
    if re.match(r"[\w./-]{1,200}:\d+:(?!\d+: error)|\d{4}-\d\d-\d\d", line):
        return False
    return any(pattern.match(line) for pattern in (_VERDICT, _EXCEPTION, _SHELL))


def _best_line(text: str) -> str:
    lines = [re.sub(r"</?[a-z_]{3,20}>|^E {3}", "", line).strip() for line in _edge_lines(text)]
    told = [line for line in lines if line and not line.isdigit() and not _is_frame(line)]
    if any(line.startswith(("Traceback (most", 'File "')) for line in told):
        return next((line for line in reversed(told) if _EXCEPTION.match(line)), told[-1])
    # A wrapper may put "Error:" before output whose own verdict comes further down.
    if own := next((line for line in told if line.startswith(("error: ", "fatal: "))), None):
        return own
    told = [line for line in told if not _SAYS_ONLY_THAT_IT_FAILED.match(line)] or told
    for at, line in enumerate(told):
        if _is_verdict(line) or _LATE_VERDICT.match(line):
            is_heading = line.endswith((":", "：")) and len(line) < 30
            return " ".join(told[at : at + 2]) if is_heading else line
    said = (line for line in told if _COMPLAINT.search(line))
    return next(said, next(iter(told or lines), ""))
