"""Valid, grounded and repeatable answers to the prompts that write and judge lessons.

server.respond = scripted_lessons.answer
"""

import re

from memory_ops.text.words import topics
from tests.support.scripted_llm import asks_for

_ATTEMPT = re.compile(
    r"^ATTEMPT (\w) \((NEW|only for comparison)\): (\w+).*\n((?:[\[(|\"-].*\n?)*)", re.M
)
_CALL = re.compile(
    r'^\[(\w+)\] \w+ calls "([^"]*)"(?: with "[^"]*")?(?:\n[|"].*)*\s-> ?(ERROR)?', re.M
)
_SAID = re.compile(r'^\[(\w+)\] user: "([^"]*)"', re.M)
_ENGLISH = {
    "success": "Finish this request by calling {tools}, in that order.",
    "failure": "Calling {tools} failed to settle this request, so take another route.",
    "recovery": "After an error from {tools}, correct its cause and repeat the call.",
    "comparison": "Prefer the route through {tools}, which scored better.",
    "not_when": "The request is about something else.",
}
_CHINESE = {
    "success": "处理这类请求时，依次调用 {tools} 即可完成。",
    "failure": "调用 {tools} 没有解决这类请求，应当另想办法。",
    "recovery": "{tools} 报错之后，先消除原因再重新调用。",
    "comparison": "优先采用经过 {tools} 的做法，它的得分更高。",
    "not_when": "请求与此无关。",
}


def answer(body):
    """The reply to a chat request's body."""
    data = "\n".join(message["content"] for message in body["messages"][1:])
    if asks_for(body, "Verdicts"):
        return verdicts_on(data)
    return lessons_from(data, with_outcomes=asks_for(body, "OutcomesAndLessons"))


def lessons_from(data, with_outcomes=False):
    """For each new attempt: its success or failure, a recovery, and a comparison if it failed.

    An attempt with no score is taken for a success unless its last call failed.
    """
    attempts = [_read(*found) for found in _ATTEMPT.findall(data)]
    attempts = [attempt for attempt in attempts if attempt["calls"] or attempt["said"]]
    best = next((a for a in attempts if a["outcome"] == "success" and a["calls"]), None)
    lessons = []
    for attempt in attempts:
        calls = attempt["calls"]
        if attempt["new"] and calls:
            lessons.append(_lesson(attempt["outcome"], attempt, calls[-4:]))
            error = next((at for at, call in enumerate(calls) if call[2]), len(calls))
            if fixes := [c for c in calls[error:] if c[1] == calls[error][1] and not c[2]]:
                lessons.append(_lesson("recovery", attempt, [calls[error], fixes[0]]))
        if best and calls and attempt["outcome"] == "failure" and (attempt["new"] or best["new"]):
            lesson = _lesson("comparison", best, best["calls"][-1:])
            lessons.append({**lesson, "steps": [*lesson["steps"], calls[-1][0]]})
    outcomes = [
        {"attempt": a["letter"], "outcome": a["outcome"]} for a in attempts if a["unscored"]
    ]
    return {**({"outcomes": outcomes} if with_outcomes else {}), "lessons": lessons[:6]}


def verdicts_on(data):
    """Keep every lesson. It repeats a stored one that has the same situation and advice."""
    verdicts, stored = [], re.findall(r'^STORED (\w+): when "(.*?)" advice "(.*)"', data, re.M)
    for number, block in re.findall(r"^LESSON (\d+) .*\n((?:.+\n?)*)", data, re.M):
        said = dict(re.findall(r'^(when|advice): "(.*)"', block, re.M))
        when, advice = said.get("when"), said.get("advice")
        same = [label for label, w, a in stored if w == when and a.startswith(advice)]
        verdicts.append(
            {"lesson": int(number), "reason": "Shown.", "keep": True, "same_as": "".join(same[:1])}
        )
    return {"verdicts": verdicts}


def _read(letter, role, outcome, lines):
    calls, unscored = _CALL.findall(lines), outcome == "not"
    failed = (calls and calls[-1][2]) if unscored else outcome == "failed"
    return {
        "letter": letter,
        "new": role == "NEW",
        "unscored": unscored,
        "outcome": "failure" if failed else "success",
        "calls": calls,
        "said": _SAID.findall(lines),
    }


def _lesson(kind, attempt, calls):
    request = next((text[:160] for _, text in attempt["said"] if topics(text)), "Any task.")
    request = re.sub(r"[\w.@-]*[\d@][\w.@-]*|\b[A-Z]{3,}\b", "", request, flags=re.A)
    words = _CHINESE if re.search("[\u4e00-\u9fff]", request) else _ENGLISH
    tools = list(dict.fromkeys(tool for _, tool, _ in calls))
    return {
        "kind": kind,
        "steps": [label for label, _, _ in calls],
        "tools": tools,
        "when": request,
        "advice": words[kind].format(tools=", ".join(tools)),
        "not_when": words["not_when"],
    }
