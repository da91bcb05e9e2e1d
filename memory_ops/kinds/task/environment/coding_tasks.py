"""Telling a request to work on code from any other, with no LLM.

Such requests have no subject in common, so they are told by what they are more like.
"""

import re
from weakref import WeakKeyDictionary

import numpy as np

from memory_ops.embedding.base import Embedder
from memory_ops.memories.search import Query
from memory_ops.models.vectors import Vector

_READ_CHARS = 4_000
_CODE = re.compile(
    r"```|`[^`\n]{1,80}`|\w\(\)|\w\.[a-z_]{1,40}\(|(?<![\w-])--[a-z]{2}|Traceback \(most"
    r"|\b[A-Z]\w{1,40}Error\b|\b[a-z]{2,20}(?:[A-Z][a-z]{2,20})+\b|\b(?:[A-Z][a-z]{2,20}){3}"
    r"|(?<![\w.])[a-z]{2,20}_[a-z]{2,20}\b(?!@)|\bPR (?:description|#?\d)"
    r"|\w\.(?:py|[cm]?[jt]sx?|go|rs|rb|java|kt|cs|cpp|php|swift|sh|toml|ya?ml|css|sql|vue)\b"
    r"|(?i:\b(?:refactor\w*|codebase|repo|debug\w*|linter|lint|regex|endpoints?|stack ?trace"
    r"|(?:unit|failing|flaky|integration) tests?|(?:run|fix) the (?:tests|build)|pull request)\b)"
    r"|代码|函数|单元测试|重构|编译|接口|脚本|报错|(?:修复|实现|添加|增加|加上).{0,12}(?:功能|页面|bug)"
)
# Everyday words too, so they only tip the scale.
_SOFTWARE = re.compile(
    r"(?i)\b(?:api|app|bug|build|button|cache|cli|code|column|commit|config\w*|crash\w*|database"
    r"|error|feature|fix|flag|function|implement\w*|login|module|page|parser?|quer(?:y|ies)|script"
    r"|sort\w*|table|tests?|ui|webhook|argument|attribute|exception|javascript|method|parameter"
    r"|string|variable)s?\b"
)
_CODING = (
    "Fix a bug in the source code: a function returns the wrong result or raises an exception",
    "Add a new feature to the app",
    "Add an option to the command line tool",
    "Change a button, page or component of the web app's user interface",
    "Make the tests pass, and write new tests",
    "Rename a class, clean up a module, and remove unused code",
    "Upgrade a library or the language's version in the project",
    "Change the database schema, a query or a migration",
    "Make the server handle requests, errors and timeouts",
    "The program is slow or crashes: find the cause and fix it",
    "Parse, validate, sort or export data in the application",
    "The build or the deployment fails",
)
_OTHER = (
    "Hello, I need help with my booking, order, account or subscription",
    "Book, change or cancel a trip, and get a refund",
    "Send, forward or delete an email",
    "Schedule, move or cancel a meeting in my calendar",
    "Update a customer's record, or my to-do list",
    "Plot a chart of our visitors or sales",
    "My phone or my internet isn't working",
    "Give me advice on cooking, gardening, pets or home repairs",
    "A question about my health, exercise, or a medical test",
    "Help me prepare for an exam, a test or an interview",
    "Insects and other bugs in the house or garden",
    "Put something on my shopping list",
    "Edit a photo, or make a picture or a video",
    "Translate a phrase, or do a calculation",
    "Explain some history, science or mathematics",
    "Write a poem, a letter or a post",
    "Recommend a product, a film, music, a job or a course",
    "Find the news, the weather or the price of a stock",
    "Summarise this document, video or website",
)
# In standard deviations of the cosines, since each embedder has a scale of its own.
_MARGIN = 1.0
_FOR_A_WORD = 1.25

_examples: WeakKeyDictionary[Embedder, Vector] = WeakKeyDictionary()


def is_coding_task(query: Query) -> bool:
    if _CODE.search(query.text[:_READ_CHARS]):
        return True
    if query.vector is None:
        return False
    cosines = _vectors(query.embedder) @ query.vector
    coding, other = cosines[: len(_CODING)].max(), cosines[len(_CODING) :].max()
    words = {word.lower() for word in _SOFTWARE.findall(query.text[:_READ_CHARS])}
    return bool((coding - other) / cosines.std() + _FOR_A_WORD * min(3, len(words)) > _MARGIN)


def _vectors(embedder: Embedder) -> Vector:
    if embedder not in _examples:
        _examples[embedder] = np.array(embedder.embed([*_CODING, *_OTHER]))
    return _examples[embedder]
