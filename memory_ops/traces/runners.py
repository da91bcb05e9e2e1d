"""Telling the commands that test, build or lint a project, and how such a one was put together."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from memory_ops.text.words import word_set
from memory_ops.traces.shell import SimpleCommand, unquoted

Purpose = Literal["tests", "build", "lint"]

INTERPRETER = re.compile(
    r"(?:python|pypy|node|ruby|perl|php|lua|julia|Rscript|bash|sh|zsh|tsx|ts-node|pwsh)[\d.]*"
)
SETS_THE_SCENE = ("cd", "export", "source", ".", "unset")
"""These do nothing but prepare the shell for the command that follows."""

_LAUNCHER = re.compile(
    r"(?:(?:uv|poetry|pipenv|pdm|hatch|pixi|rye|conda|coverage) run(?: (?:-n|--\S+) \S+(?= \S))??"
    r"|(?:bundle|pnpm|npm|yarn) exec|mise (?:exec|x) --|npx|bunx"
    r"|docker[ -]compose (?:exec|run)(?: -\S+)* \S+"
    rf"|{INTERPRETER.pattern}(?: -[WX] ?\S+| -[bBuO])*(?: -m)?) "
)
# The words after these name a task, which says what it is for.
_TAKES_A_TASK = re.compile(
    r"(?:npm|pnpm|yarn|bun|deno|composer|turbo|nx|mise|make|just|task|rake|rails|mix|go|cargo|dotnet"
    r"|mvnw?|gradlew?|sbt|lein|stack|cabal|swift|zig|dart|flutter|bazel(?:isk)?|meson|cmake"
    r"|xcodebuild|playwright|django|django-admin|manage\.py|setup\.py|artisan|hatch|ng)"
)
_TASKS: dict[Purpose, re.Pattern[str]] = {
    "tests": re.compile(r"(?:[\w:-]*[:_-])?(?:tests?|spec|e2e|nextest|verify)(?:[:_A-Z-][\w:-]*)?"),
    "build": re.compile(r"(?:[\w:-]*:|--)?(?:build|compile|assemble|package)(?:[:_A-Z-][\w:-]*)?"),
    "lint": re.compile(r"(?:lint|type-?check|check|clippy|vet|analyze)(?:[:_-][\w:-]*)?"),
}
_PROGRAMS: dict[Purpose, re.Pattern[str]] = {
    "tests": re.compile(
        r"pytest|\w+\.test|unittest|nose2|nosetests|tox|nox|jest|vitest|mocha|ava|karma|rspec|phpunit|pest"
        r"|ctest|gotestsum|bats|prove|busted|(?:run[_-]?)?tests?\.(?:sh|py|js|rb|ps1)|run[_-]?tests?"
    ),
    "build": re.compile(r"tsc|ninja|webpack|(?:build|compile)\.(?:sh|py|js|ps1)"),
    "lint": re.compile(
        r"ruff|flake8|pylint|mypy|pyright|eslint|biome|rubocop|golangci-lint|phpstan|lint\.sh"
    ),
}
_SUBCOMMANDS = ("run", "check", "format", "discover", "./...", ".", "--")
_SELECTS = re.compile(
    r"-k|-t|-g|-e|-run|-Dtest|--(?:grep|filter|tests?|name|example|testNamePattern|deselect)"
)
_TAKES_NO_VALUE = re.compile(r"-[qvxsb]+|--(?:verbose|quiet|run|failfast|no-[\w-]+)?")
# With these it doesn't run to an end, or it changes the files until they pass.
_NOT_A_RUN = word_set(
    "--help -h --version --collect-only --co --list --watch --fix --write -u --update "
    "--updateSnapshot --snapshot-update"
)
_TESTS_RAN = re.compile(
    r"\bRan [1-9]\d* tests?|\b[1-9]\d* (?:passed|failed|passing|failing|examples?|runs|tests?)\b"
    r"|^(?:ok|--- FAIL:|PASS|not ok)\s|\bTests(?: run)?: +[1-9]|\b(?:Passed|Failed)[:!] ",
    re.M,
)
_INSTALLS = re.compile(
    r"(?:pip\d?|pipx|uv|uv pip|poetry|pdm|conda|mamba|npm|pnpm|yarn|bun|bundle|gem|composer|cargo"
    r"|go|apt|apt-get|apk|dnf|yum|brew|mix|dotnet|rustup|mise|nvm)(?: -\S+)*"
    r" (?:install|i|ci|add|sync|get|mod|deps\.get|restore|fetch|update)\b"
)


@dataclass(frozen=True)
class Invocation:
    purpose: Purpose
    runner: str
    """Equal however the runner was launched: `pytest`, `npm test`, `runtests.py`."""
    form: str
    """The line, with placeholders for what it was run on."""
    target: str = ""
    """The first thing that it was run on."""
    folder: str = ""
    """Where it was run, if the line gave a full path. That may differ between machines."""


def invocations_in(line: Sequence[SimpleCommand]) -> list[Invocation]:
    return [found for at in range(len(line)) if (found := invocation_at(line, at))]


def invocation_at(line: Sequence[SimpleCommand], at: int) -> Invocation | None:
    command = line[at]
    words = launched(command)
    only_formats = words[1:2] == ("format",) and "--check" not in words
    if not words or only_formats or not _NOT_A_RUN.isdisjoint(words):
        return None
    program, length = words[0].rpartition("/")[2], 1
    purpose = next((each for each, named in _PROGRAMS.items() if named.fullmatch(program)), None)
    runner = program
    if _TAKES_A_TASK.fullmatch(program):
        tasks = (
            (each, place)
            for place, word in enumerate(words[1:6], 1)
            for each, named in _TASKS.items()
            if named.fullmatch(word)
        )
        purpose, place = next(tasks, ("build" if words == ("make",) else None, 0))
        runner, length = f"{program} {words[place]}" if place else program, place + 1
    elif program == "--test" or words[0].endswith("bin/test"):  # node's own, and a project's
        purpose = "tests"
    if purpose is None or installs(command):
        return None
    head = command.argv[: len(command.argv) - len(words) + length]
    rest, targets = _general(words[length:])
    scene, folder = scene_of(line, at)
    form = " && ".join([*scene, " ".join([*command.variables, *head, *rest])])
    return Invocation(purpose, runner, form, "".join(targets[:1]), folder)


def launched(command: SimpleCommand) -> tuple[str, ...]:
    """Its words from the program that does the work: `pytest -q` of `uv run pytest -q`."""
    words = command.argv
    while words and (found := _LAUNCHER.match(" ".join([words[0].split("/")[-1], *words[1:]]))):
        words = words[found[0].count(" ") :]
    return words


def scene_of(line: Sequence[SimpleCommand], at: int) -> tuple[list[str], str]:
    """What prepared the shell for a command, and apart from that the full path that it went to."""
    scene, folder = [], ""
    for each in line[:at]:
        if each.program == "cd" and unquoted("".join(each.argv[1:])).startswith(("/", "~")):
            folder = unquoted(each.argv[1])
        elif each.program in SETS_THE_SCENE or each.argv[1:2] in (("activate",), ("use",)):
            scene.append(" ".join(each.words))
    return scene, folder


def installs(command: SimpleCommand) -> bool:
    return bool(_INSTALLS.match(" ".join(launched(command)).rpartition("bin/")[2]))


def tests_ran(output: str) -> bool:
    """Whether they passed or not."""
    return bool(_TESTS_RAN.search(output[-4_000:]))


def _general(words: Sequence[str]) -> tuple[list[str], list[str]]:
    """Options stay. What picks the tests or files gives way to its shape."""
    shown: list[str] = []
    targets = []
    for before, word in zip(("", *words), words, strict=False):
        option, equals, _ = word.partition("=")
        is_value = before.startswith("-") and "=" not in before
        is_value &= not _TAKES_NO_VALUE.fullmatch(before) and _shape(word) != "<path>"
        if equals and _SELECTS.fullmatch(option):
            shown.append(f"{option}=<name>")
        elif _SELECTS.fullmatch(before):
            shown.append("<name>")
        elif is_value or word[0] == "-" or word in _SUBCOMMANDS or (equals and option.isupper()):
            shown.append(word)
        else:
            targets.append(unquoted(word))
            if not shown or not shown[-1].startswith("<"):
                shown.append(_shape(word))
    return shown, targets


def _shape(target: str) -> str:
    if re.search(r"/|\.(?:py|[cm]?[jt]sx?|rb|go|rs|php|exs?|java|kt|cs|sh)\b", target):
        return "<path>"
    return "<dotted.name>" if "." in target else "<name>"
