"""What the name of a key, a variable or a flag says about its value."""

import re
from enum import Enum


class Label(Enum):
    PASSWORD = "chosen by a person, so it can look like anything"
    CREDENTIAL = "surely an API key, an access token or the like"
    TOKEN = "a secret if it looks generated: models and parsers have tokens too"
    KEY = "a secret if it is long and random: maps and caches have keys too"
    COOKIE = "a secret if it looks like an HTTP cookie"

    @property
    def certain(self) -> bool:
        return self in (Label.PASSWORD, Label.CREDENTIAL)


_FOREIGN_PASSWORD = "密码|密碼|口令|パスワード|비밀번호|пароль|contraseña|passwort|senha"
LAST_WORD = (
    f"(?:{_FOREIGN_PASSWORD}"
    r"|pass(?:words?|wd|phrase|code|)|pwd?|secrets?|tokens?|keys?|auth(?:orization|)"
    r"|credentials?|cookies?|session_?id|密钥|秘钥|私钥|密鑰|令牌)"
)
"""How, in lower case, every name that labels a secret ends, but for a `QUALIFIER`."""

QUALIFIER = r"(?:[_-]?(?:\d{1,2}|value|b64|base(?:64)?|hash|confirm(?:ation)?|prod|dev|old|new))?"

_DESCRIBES_IT = (
    "ALG|ALGO|ALGORITHM|ARN|DIR|ENDPOINT|ENV|EXPIRES|EXPIRY|FIELD|FILE|HASHER|HEADER|ID|LENGTH|LIMIT"
    "|MODEL|NAME|PATH|PREFIX|REF|REGION|SCOPE|TIMEOUT|TTL|TYPE|URI|URL|VERSION"
)
WORD_FIRST = (
    r"(?<![A-Z0-9])(?:PASSWORD|PASSWD|SECRET|TOKEN|(?:API|ACCESS|PRIVATE)_?KEY)"
    rf"(?:_(?!(?:{_DESCRIBES_IT})(?![A-Z0-9]))[A-Z0-9]{{1,30}}+){{1,4}}+"
)
"""How a variable ends that says whose secret it holds last, such as API_KEY_OPENAI."""

_LONGEST_NAME = 80
_ENDING = re.compile(rf"({LAST_WORD}){QUALIFIER}$")
_WORD_FIRST = re.compile(f"{WORD_FIRST}$")
_SEPARATORS = re.compile(r"[\W_]+")

_ABOUT_A_SECRET = re.compile(r"(?:has|is|use|needs?|requires?|show|ask|no|num|max|min)$")
_PASS_OWNER = re.compile(
    r"(?:db|database|user|admin|root|smtp|mail|ftp|ssh|sql|pg|redis|mq|proxy|auth|key|store)$"
)
_CREDENTIAL_KEY = re.compile(
    r"(?:api|access|secret|private|signing|encryption|master|account|licen[sc]e|auth|app"
    r"|subscription|shared|admin|ssh)$"
)
_CREDENTIAL_TOKEN = re.compile(
    r"(?:access|refresh|auth|api|bearer|session|bot|secret|private|security|^id)$"
)
_NO_SECRET = re.compile(
    r"page|paging|pagination|next|prev|continu|cursor|sync|resume|scroll|idempoten|public"
    r"|cache|primary|foreign|partition|sort|object|row|routing|dedup|issue|project|lookup|^s3$"
)


def label_of(name: str) -> Label | None:
    lower = name[-_LONGEST_NAME:].lower()
    ending = _ENDING.search(lower)
    if ending is None:
        return Label.TOKEN if _WORD_FIRST.search(name[-_LONGEST_NAME:]) else None
    word, owner = ending[1], _SEPARATORS.sub("", lower[: ending.start()])
    if word in _FOREIGN_PASSWORD.split("|"):
        return Label.PASSWORD
    if not word.isascii():
        return Label.CREDENTIAL
    if _ABOUT_A_SECRET.match(owner):
        return None
    match word.removesuffix("s") if word != "pass" else word:
        case "pass":  # not a boarding pass, a bypass or a test's result
            return Label.PASSWORD if _PASS_OWNER.search(owner) else None if owner else Label.TOKEN
        case "pwd":  # also the shell's working folder
            return Label.TOKEN if owner in ("", "old") else Label.PASSWORD
        case "pw":
            return None if owner and not _PASS_OWNER.search(owner) else Label.TOKEN
        case "password" | "passwd" | "passphrase" | "passcode":
            return Label.PASSWORD
        case "secret" | "credential":
            return Label.CREDENTIAL
        case "authorization":  # not an insurer's prior authorization
            return Label.CREDENTIAL if owner in ("", "proxy", "http", "x") else Label.KEY
        case "cookie":
            return Label.COOKIE
        case "auth":
            return None if owner == "o" else Label.TOKEN
        case "token" if _CREDENTIAL_TOKEN.search(owner) and word == "token":
            return Label.CREDENTIAL
        case "token":
            return None if _NO_SECRET.search(owner) else Label.TOKEN
        case "key" if _CREDENTIAL_KEY.search(owner):
            return Label.CREDENTIAL
        case "key":
            return Label.KEY if owner and not _NO_SECRET.search(owner) else None
        case _:  # agents number their sessions too; only a web server's id logs someone in
            return Label.TOKEN if owner in ("j", "aspnet") else None
