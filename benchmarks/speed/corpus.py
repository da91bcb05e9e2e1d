"""The texts that are stored and asked about."""

import ast
import csv
import random
import sysconfig
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

MEMORIES = 10_000
QUERIES = 600


@dataclass(frozen=True)
class Corpus:
    name: str
    memories: list[str]
    queries: list[str]
    """None of them is among the memories."""

    def enlarged(self, size: int) -> dict[str, tuple[int, int]]:
        """The memories, and then texts that begin like one of them and end like another.

        Each comes with the positions of those two.
        """
        draw, texts = random.Random(0), {text: (at, at) for at, text in enumerate(self.memories)}
        while len(texts) < size:
            one, other = draw.sample(range(len(self.memories)), 2)
            first, second = self.memories[one].split(), self.memories[other].split()
            spliced = " ".join(first[: len(first) // 2] + second[len(second) // 2 :])
            texts.setdefault(spliced, (one, other))
        return texts


def read_corpus(data: Path | None) -> Corpus:
    name = "MetaTool's queries" if data else "Python's docstrings"
    found = _metatool(data) if data else _docstrings()
    texts = list({" ".join(text.lower().split()): text.strip() for text in found}.values())
    if len(texts) < MEMORIES + QUERIES:
        raise SystemExit(f"{name} give only {len(texts):,} distinct texts")
    random.Random(0).shuffle(texts)
    return Corpus(name, texts[:MEMORIES], texts[MEMORIES : MEMORIES + QUERIES])


def _metatool(data: Path) -> list[str]:
    with (data / "metatool" / "queries.csv").open(encoding="utf-8", newline="") as file:
        return [row["Query"] for row in csv.DictReader(file)]


def _docstrings() -> Iterator[str]:
    """English that every machine has: paragraphs from the standard library and from numpy."""
    roots = Path(sysconfig.get_path("stdlib")), Path(sysconfig.get_path("purelib"), "numpy")
    for root in roots:
        for path in sorted(root.rglob("*.py")):
            if not {"site-packages", "test", "tests"} & set(path.relative_to(root).parts):
                yield from _paragraphs(path)


def _paragraphs(path: Path) -> Iterator[str]:
    try:
        tree = ast.parse(path.read_bytes())
    except SyntaxError:
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            for paragraph in (ast.get_docstring(node) or "").split("\n\n"):
                if len(words := paragraph.split()) >= 5 and words[0].isalpha():
                    yield " ".join(islice(words, 30))
