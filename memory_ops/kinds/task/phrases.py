"""How a memory says when it applies. In a language with no wording here, it is left bare."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Phrases:
    comma: str
    request: str
    request_about: str
    no_request: str
    not_when: str


_BY_LANGUAGE = {
    "en": Phrases(
        comma=", ",
        request="Request: {goal}",
        request_about="A request that mentions {terms}.",
        no_request="A task that calls for {actions}.",
        not_when="Not when: {situation}",
    ),
    "zh": Phrases(
        comma="、",
        request="请求：{goal}",
        request_about="提到 {terms} 的请求。",
        no_request="需要用到 {actions} 的任务。",
        not_when="不适用于：{situation}",
    ),
    "other": Phrases(", ", "{goal}", "{terms}", "{actions}", "✗ {situation}"),
}
LANGUAGES = tuple(_BY_LANGUAGE)


def phrases_in(language: str) -> Phrases:
    return _BY_LANGUAGE.get(language, _BY_LANGUAGE["other"])
