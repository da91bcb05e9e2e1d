"""The endpoint that an HTTP request went to, whether a tool or `curl` sent it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from pydantic import JsonValue

from memory_ops.text.words import name_parts, word_set
from memory_ops.traces.shell import unquoted

METHODS = word_set("DELETE GET HEAD OPTIONS PATCH POST PUT")
URL_FIELDS = ("url", "uri", "endpoint", "path")
METHOD_FIELDS = ("method", "http_method", "httpMethod", "verb")
_BODY_FIELDS = ("body", "data", "json", "payload")
_CLIENTS = word_set("curl http https requests rest")
_VERBS = {"PATCH": "update", "POST": "create", "PUT": "update"}
_MOST_SEGMENTS = 10
_MAX_URL_CHARS = 2_000
_HOST = re.compile(r"^(?:[a-zA-Z]+://[^/]*|[^/]*[.:$][^/]*|localhost)")
_NAME = re.compile(
    r"v\d{1,2}(?:\.\d|[a-z]+\d?)?|oauth2|_?[A-Z]?[a-z]{1,20}(?:[-_.:A-Z][a-z]{2,20}){0,4}"
)
_COLLECTION = re.compile(r"(?!settings|.*(?:ics|ss|us|is)$).{3,}s")
_NO_ITEMS = word_set("all batch bulk current me")
_VIEWS = word_set("count latest list search")

_CURL_METHOD = re.compile(r"(?:^| )(?:-[a-zA-Z]*X ?|--request[ =])([A-Za-z]+)\b")
_CURL_IMPLIES = (
    ("GET", re.compile(r"-[sSLfk]*G[sSLfk]*|--get")),
    ("POST", re.compile(r"-[sSLfkiv]*[dF].*|--(?:data|form|json).*", re.S)),
    ("PUT", re.compile(r"-[sSLfkiv]*T.*|--upload-file")),
    ("HEAD", re.compile(r"-[sSLfk]*I[sSLfk]*|--head")),
)
_CURL_TAKES_A_VALUE = re.compile(
    r"-[a-zA-Z]*[AFHTXbcdemouwx]|--(?:data.*|form|json|header|output|proxy|referer|user|cookie"
    r"|cacert|cert|key|resolve|upload-file|write-out)"
)
_CURL_SAVES = re.compile(
    r"(?:^| )(?:-[a-zA-Z]*O\b|--remote-name|(?:-[a-zA-Z]*o|--output) (?!/dev/))"
)
_URL = re.compile(r"[a-z]+://|\$\{?\w|localhost\b|[\w-]+(?:\.[\w-]+)+(?:[:/?]|$)|[\w-]+:\d")


@dataclass(frozen=True)
class Endpoint:
    method: str
    url: str

    @property
    def only_looks(self) -> bool:
        return self.method in ("GET", "HEAD", "OPTIONS")

    @property
    def path(self) -> str:
        """With placeholders for its ids. The host and the query go, since they may hold secrets."""
        path = _HOST.sub("", re.split(r"[?#]", self.url[:_MAX_URL_CHARS])[0])
        segments = [each for each in path.split("/") if each][:_MOST_SEGMENTS]
        shown: list[str] = []
        for at, segment in enumerate(segments, 1):
            # What is posted to is a collection or an action, and seldom one item.
            is_view = self.only_looks and segment in _VIEWS
            is_target = at == len(segments) and (self.method == "POST" or is_view)
            is_item = _names_an_item(shown) and not is_target and segment not in _NO_ITEMS
            item, colon, action = segment.rpartition(":")
            if colon and action.isalpha() and _NAME.fullmatch(action):  # `/jobs/17:cancel`
                is_name = _NAME.fullmatch(item) and not _names_an_item(shown)
                shown.append(f"{item if is_name else '<id>'}:{action}")
            else:
                shown.append(segment if _NAME.fullmatch(segment) and not is_item else "<id>")
        return "/" + "/".join(shown)

    def __str__(self) -> str:
        return f"{self.method} {self.path}"


def endpoint_of_call(tool: str, arguments: dict[str, JsonValue]) -> Endpoint | None:
    """None unless the tool is a general HTTP client."""
    url, method = _first(arguments, URL_FIELDS), _first(arguments, METHOD_FIELDS).upper()
    if url and not method and _CLIENTS.intersection(parts := name_parts(tool)):
        has_body = any(arguments.get(field) for field in _BODY_FIELDS)
        named = (part.upper() for part in parts if part.upper() in METHODS)
        is_general = parts[-1] in (*_CLIENTS, "request", "call", "client")
        method = next(named, ("POST" if has_body else "GET") if is_general else "")
    return Endpoint(method, url) if url and method in METHODS else None


def endpoint_of_curl(argv: Sequence[str]) -> Endpoint | None:
    words = [unquoted(word) for word in argv]
    urls = (
        word
        for before, word in pairwise(words)
        if _URL.match(word) and not _CURL_TAKES_A_VALUE.fullmatch(before)
    )
    given = _CURL_METHOD.search(" ".join(word for word in words if " " not in word))
    implied = (method for method, option in _CURL_IMPLIES if any(map(option.fullmatch, words)))
    method = given[1].upper() if given else next(implied, "GET")
    return Endpoint(method, url) if (url := next(urls, None)) else None


def words_of_endpoint(key: str) -> list[str]:
    """As a tool for it would be named: `DELETE /previews/<id>` is "delete previews"."""
    method, _, path = key.removeprefix("curl ").partition(" /")
    segments = [each for each in re.split("[/:]", path) if each not in ("", "<id>")]
    if method not in METHODS or not segments:
        return []
    if method == "POST" and not _COLLECTION.fullmatch(segments[-1]):
        return name_parts(" ".join(reversed(segments)))
    return [_VERBS.get(method, method.lower()), *name_parts(" ".join(segments))]


def curl_saves_a_file(argv: Sequence[str]) -> bool:
    return bool(_CURL_SAVES.search(" ".join(argv)))


def _first(arguments: dict[str, JsonValue], fields: Sequence[str]) -> str:
    return next((v.strip() for field in fields if isinstance(v := arguments.get(field), str)), "")


def _names_an_item(before: list[str]) -> bool:
    """Whether the next segment does. A repository goes by its owner and its name."""
    return bool(before and _COLLECTION.fullmatch(before[-1])) or before[-2:] == ["repos", "<id>"]
