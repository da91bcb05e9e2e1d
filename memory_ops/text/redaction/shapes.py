"""Secrets that their own form gives away, or the syntax around them.

Each pattern either is bounded or consumes what it scans, which keeps the search linear.
"""

import base64
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from memory_ops.text.redaction.labels import WORD_FIRST
from memory_ops.text.redaction.values import Span, is_placeholder, is_words, looks_generated

# In JSON inside a string, a line can start after the letter of an escape.
_WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%3D)|(?<=%20))"

# Keys are long unbroken runs. Finding those first spares ordinary text the search for each shape.
_LONG_RUN = re.compile(r"[\w.:-]{20,}", re.ASCII)
_VENDOR_KEY = re.compile(
    _WORD_START
    + r"""(?:
      sk-[\w-]{17,}                                  # OpenAI, Anthropic, DeepSeek, DashScope
    | [sr]k_(?:live|test)_\w{12,} | whsec_\w{20,}    # Stripe
    | gh[pousr]_\w{20,} | github_pat_\w{20,} | gl(?:pat|rt|dt|ptt)-[\w-]{16,}
    | xox[abeprs]-[\w-]{15,} | xapp-\d-[\w-]{15,}    # Slack
    | (?:AKIA|ASIA)[A-Z0-9]{16}\b | LTAI[A-Za-z0-9]{16,} | AKID[A-Za-z0-9]{28,}
    | AIza[\w-]{30,} | ya29\.[\w.-]{20,} | GOCSPX-[\w-]{20,}
    | (?:hf|gsk|npm|r8|ntn|sbp|shpat|shpss|lin_api|do[por]_v1)_[A-Za-z0-9]{30,}
    | (?:xai|pplx|tvly|nvapi|pypi)-[\w-]{30,} | (?:lsv2_(?:pt|sk)|dckr_pat|pcsk)_[\w-]{24,}
    | SG\.[\w-]{16,64}\.[\w-]{16,} | hv[sb]\.[\w-]{24,} | dapi[0-9a-f]{32}
    | AGE-SECRET-KEY-1\w{40,} | ATATT[\w-]{40,}
    | \d{8,10}:AA[\w-]{30,}                          # Telegram
    | (?:(?<![\w-])|(?<=\\[nrt])|(?<=%3D)|(?<=%20))eyJ[\w-]{8,}+\.[\w-]*+(?:\.[\w-]++){1,3}
    | (?<![\w-])eyJ[\w-]{8,}+\.eyJ[\w-]++            # a JWT that is unsigned or cut off
    )""",
    re.VERBOSE | re.ASCII,
)

_KEY_MARKER = re.compile(r"-{4,5} ?(BEGIN|END) [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)? ?-{4,5}")
_BREAK = r"(?:\s|\\++[nr])"
# What is left of a block that lost its end: headers, lines of base64, and a last short one.
_KEY_BODY = re.compile(
    rf"(?:{_BREAK}*+(?:(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{{0,80}}"
    r"|(?:[A-Za-z0-9+/=]|\\++/){16,}+))*+"
    rf"(?:{_BREAK}++[A-Za-z0-9+/=]{{1,15}}+(?![ \t]*\w))?"
)
# The same, written backwards, for a block that lost its beginning.
_KEY_BODY_REVERSED = re.compile(
    r"(?:(?:\s|[nr]\\++)*+[A-Za-z0-9+/=]{1,15}(?=\s|[nr]\\)){0,2}"
    r"(?:(?:\s|[nr]\\++)*+(?:(?![nr]\\)[A-Za-z0-9+/=]){16,}+)++"
)
_BASE64_LINE = re.compile(r"[A-Za-z0-9+/]{16}")


class _Rule(NamedTuple):
    hint: str
    """Text without this, in lower case, is not searched."""
    pattern: re.Pattern[str]
    """Its last group to match is the secret."""
    accepts: Callable[[str], bool] = bool


def _rule(hint: str, pattern: str, accepts: Callable[[str], bool] = bool) -> _Rule:
    return _Rule(hint, re.compile(pattern, re.ASCII), accepts)


def _command(name: str, flag: str) -> _Rule:
    """A short flag that takes a password in this command, and something else in others."""
    value = r"""(?:\\*+"([^"\\\n]{1,200})|'([^'\n]{1,200})|([^\s"'\\`-][^\s"'\\`]*+))"""
    return _rule(name, rf"{name}[^\n|;&]{{0,200}}? {flag}{value}")


def _encodes_private_key(value: str) -> bool:
    """As in a kubeconfig, where a certificate beside it starts the same way."""
    return b"PRIVATE KEY" in base64.b64decode(value[:56])


_RULES = (
    # A password may hold @ or /, but host:8080/a@b has a port and a path.
    _rule(
        "://",
        r"""://[^\s:/"'\\\[]{0,128}+:(?!\d{1,5}[/?#,])"""
        r"""([^\s/"\\]{1,2048}|[^\s@"\\]{1,64})@(?=[\w\[/$<{])""",
    ),
    _rule("://", r"://([\w-]{20,256}+)@", lambda user: looks_generated(user, 20)),
    _rule(
        "://",
        r"[?&](?:key|sig|(?i:(?:x-amz-|x-goog-)?signature))=([\w%+/=-]{20,}+)",
        lambda value: not is_words(value),
    ),
    _rule(
        "hooks", r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]{20,})"
    ),
    _rule("@tcp(", r":([^\s:]{1,128})@tcp\("),
    _rule(
        "bearer",
        r"(?i:bearer)(?: {1,4}|%20)([\w.~+/=|-]{7,}[\w=])",
        lambda v: looks_generated(v, 8),
    ),
    _rule("basic ", r"Basic ((?=[a-z]{0,8}[A-Z0-9])[A-Za-z0-9+/]{10,}+={1,2})"),
    _rule(
        "identified ",
        r"""(?i:identified (?:with \w{1,40} )?by) {1,4}\\*+"""
        r"""(?:'((?:[^'\n]|''){1,200})'|"([^"\\\n]{1,200}))""",
    ),
    _rule(
        "curl",
        r"""curl[^\n|;]{0,400}? (?:-u ?|--user[ =])\\*+["']?[^\s:"']{0,128}+:([^\s"'\\`]++)""",
    ),
    _rule("curl", r"""curl[^\n|;]{0,400}? -b \\*+["']([\w-]{1,64}=[^"'\\\n]++)"""),
    _rule("auth=", r"""auth=\w{0,20}\(\\*+["'][^"'\n]{0,128}["'], ?\\*+["']([^"'\\\n]{1,200})"""),
    _rule("ls0tls1crudjti", r"(LS0tLS1CRUdJTi[A-Za-z0-9+/]{42,}+={0,2})", _encodes_private_key),
    *(
        _rule(
            hint,
            rf"""{WORD_FIRST}(?:\\*+["'])? ?[=:] ?(?:\\*+["'])?([^\s"'`\\,;]{{1,4096}}+)""",
            lambda value: looks_generated(value, 6),
        )
        for hint in ("password_", "passwd_", "secret_", "token_", "key_")
    ),
    _rule(
        "--password-stdin",
        r"""echo (?:-n )?\\*+["']?([^\s"'\\|]{1,4096}+)\\*+["']? ?\|"""
        r"[^\n|]{0,200}?--password-stdin",
    ),
    _command("mysql", "-p"),
    _command("sshpass", "-p ?"),
    _command("docker login", "-p "),
    _command("redis-cli", "-a "),
)
_SHORTEST_MATCH = 10


def shaped_secrets(text: str, lower: str) -> Iterator[Span]:
    if len(text) < _SHORTEST_MATCH:
        return
    for run in _LONG_RUN.finditer(text):
        for key in _VENDOR_KEY.finditer(text, *run.span()):
            if not _is_slug(key[0]):
                yield Span(*key.span())
    if "private key" in lower:
        yield from _private_keys(text)
    for hint, pattern, accepts in _RULES:
        if hint in lower:
            for match in pattern.finditer(text):
                group = match.lastindex or 0
                if accepts(match[group]) and not is_placeholder(match[group]):
                    yield Span(*match.span(group))


def _is_slug(text: str) -> bool:
    """Whether a match is short words with hyphens, such as the CSS class sk-folding-cube-grid."""
    return text.islower() and max(map(len, re.split("[-_]", text))) < 12 and text.count("-") > 1


def _private_keys(text: str) -> Iterator[Span]:
    """Whole blocks, and blocks cut off at either end. Markers with no key between them stay."""
    markers = list(_KEY_MARKER.finditer(text))
    for before, marker, after in zip([None, *markers], markers, [*markers[1:], None], strict=False):
        if marker[1] == "BEGIN":
            end = after if after and after[1] == "END" else None
            if end and _BASE64_LINE.search(text, marker.end(), end.start()):
                yield Span(marker.start(), end.end())
            elif (body := _KEY_BODY.match(text, marker.end())) and _BASE64_LINE.search(body[0]):
                yield Span(marker.start(), body.end())
        else:
            preceding = text[before.end() if before else 0 : marker.start()]
            if body := _KEY_BODY_REVERSED.match(preceding[::-1]):
                yield Span(marker.start() - body.end(), marker.end())
