"""Valid, grounded and repeatable answers to the prompts of personal memory.

    server.respond = scripted_facts.answer

It knows the sentences in `_FORMS`, and passes other prompts on to `scripted_lessons`.
"""

import json
import re

from tests.support import scripted_lessons
from tests.support.scripted_llm import asks_for

# The sentence, then the fact's text, attribute, type, whether it is single, and its subject.
_FORMS = [
    (r"I work at (\w+)", "The user works at {0}.", "employer", "fact", True, "user"),
    (r"I moved to (\w+) Inc", "The user works at {0}.", "employer", "fact", True, "user"),
    (r"My office is at (\w+)", "The user works at {0}.", "workplace", "fact", True, "user"),
    (r"I live in (\w+)", "The user lives in {0}.", "city", "fact", True, "user"),
    (r"I play (\w+)", "The user plays {0}.", "hobby", "habit", False, "user"),
    (r"I gave up (\w+)", "The user no longer plays {0}.", "hobby", "habit", False, "user"),
    (
        r"I (?:really )?(like|love|hate) ([\w ]+)",
        "The user {0}s {1}.",
        "opinion of {1}",
        "preference",
        True,
        "user",
    ),
    (
        r"([Yy]esterday|Last week) I went to ([\w ]+)",
        "{0} the user went to {1}.",
        "outing",
        "event",
        False,
        "user",
    ),
    (r"(\w+) is (\w+) of (\w+)", "{0} is {1} of {2}.", "job title", "fact", True, "{0}"),
    (r"(\w+) administers ([\w' ]+)", "{0} administers {1}.", "duties", "fact", False, "{0}"),
    (r"我对(\w+)过敏", "用户对{0}过敏。", "allergy", "fact", False, "user"),
    (r"我住在(\w+)", "用户住在{0}。", "city", "fact", True, "user"),
    (r"我(上周|昨天)去了(\w+)", "用户{0}去了{1}。", "outing", "event", False, "user"),
]
_QUOTED = r'("(?:[^"\\]|\\.)*")'
_TOPICS = {"works": "Work", "lives": "Home", "plays": "Interests"}


def answer(body):
    """The reply to a chat request's body."""
    data = body["messages"][1]["content"]
    if asks_for(body, "LineEdits"):
        return edits_for(data)
    if asks_for(body, "Forgotten"):
        return {"forget": []}
    if asks_for(body, "WrittenFact"):
        return facts_in(data)
    if asks_for(body, "Relations"):
        return relations_in(data)
    return scripted_lessons.answer(body)


def fact(quote, text, attribute="attribute", **fields):
    defaults = {"message": "M1", "type": "fact", "subject": "user", "single": False}
    return {**defaults, "quote": quote, "text": text, "attribute": attribute, **fields}


def facts_in(data):
    facts = [
        fact(
            found[0],
            text.format(*found.groups()),
            attribute.format(*found.groups()),
            message=label,
            type=kind,
            single=single,
            subject=subject.format(*found.groups()),
        )
        for label, said in re.findall(rf"^\[(M\d+)\].*?: {_QUOTED}$", data, re.M)
        for form, text, attribute, kind, single, subject in _FORMS
        for found in re.finditer(form, json.loads(said))
    ]
    return {"facts": facts}


def relations_in(data, always=None):
    pairs = re.findall(rf"^(\d+)\. {_QUOTED} and {_QUOTED}$", data, re.M)
    return {
        "relations": [
            {"pair": int(number), "relation": always or _relation(one, other)}
            for number, one, other in pairs
        ]
    }


def edits_for(data):
    """A line for each fact, except that what the user plays gathers in one."""
    lines = re.findall(rf'^\[(L\d+)\] "Interests": {_QUOTED}$', data, re.M)
    edits = []
    for label, quoted in re.findall(rf"^\[(F\d+)\] {_QUOTED}$", data, re.M):
        text = json.loads(quoted)
        topic = next((topic for word, topic in _TOPICS.items() if word in text), "Other")
        edit = {"action": "add", "line": "", "topic": topic, "text": text, "facts": [label]}
        if topic == "Interests" and lines:
            line, said = lines.pop()
            edit |= {"action": "revise", "line": line, "text": f"{json.loads(said)} {text}"}
        edits.append(edit)
    return {"edits": edits}


def _relation(one, other):
    if any(verb in one and verb in other for verb in ("works at", "lives in", "住在")):
        return "conflict"
    differing = set(one.split()) ^ set(other.split())
    if differing == {"likes", "loves"}:
        return "same"
    return "conflict" if differing in ({"loves", "hates"}, {"no", "longer"}) else "separate"
