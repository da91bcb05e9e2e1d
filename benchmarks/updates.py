"""When a user has taken something back, does a question bring the later statement?

    python benchmarks/updates.py [--part chosen_on]

Each update in updates.json is a statement, a later one that overturns it, and a question. They are
dealt to four users, sent with no LLM among over a hundred unrelated statements each, and read with
the default `top_k`. The profile is off, so only the search counts.
"""

import argparse
import json
import random
import tempfile
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

import remq

WORKSPACE = "benchmark"
USERS = 4
LANGUAGES = {"en": "English", "zh": "Chinese"}
START = datetime(2025, 1, 1, 12, tzinfo=UTC)


def history(unrelated: list[str], *said: str) -> list[dict]:
    """`said` in its order, at random places. The assistant's turns keep statements apart."""
    chance = random.Random(said[0])
    texts = chance.sample(unrelated, len(unrelated))
    for text, at in zip(said, sorted(chance.sample(range(len(texts)), len(said))), strict=True):
        texts.insert(at, text)
    return [
        {"role": role, "content": content, "time": START + timedelta(days=day)}
        for day, text in enumerate(texts)
        for role, content in (("user", text), ("assistant", "OK."))
    ]


def outcome(
    memory: remq.Client, user: str, earlier: datetime, later: datetime, question: str
) -> str:
    found = memory.retrieve(WORKSPACE, question, user=user, profile=False).memories
    # Stored words may have dates written into them, so the day tells which statement it is.
    days = {each.valid_from for each in found}
    if later in days:
        return "later"
    return "outdated alone" if earlier in days else "neither"


def measure(memory: remq.Client, language: str, updates: list, unrelated: list[str]) -> Counter:
    counts = Counter()
    for number in range(USERS):
        user, theirs = f"{language}-{number}", updates[number::USERS]
        messages = history(unrelated, *(each[at] for at in (0, 1) for each in theirs))
        memory.add_conversation(WORKSPACE, user, messages, wait=True)
        time = {message["content"]: message["time"] for message in messages}
        for earlier, later, question in theirs:
            counts[outcome(memory, user, time[earlier], time[later], question)] += 1
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--part", choices=("chosen_on", "kept_aside"), default="kept_aside")
    part = parser.parse_args().part
    data = json.loads(Path(__file__).with_suffix(".json").read_text("utf-8"))
    with tempfile.TemporaryDirectory() as folder, remq.Remq(data_dir=folder) as memory:
        for language, name in LANGUAGES.items():
            counts = measure(memory, language, data[language][part], data[language]["unrelated"])
            results = (f"{key} {counts[key]}" for key in ("later", "outdated alone", "neither"))
            print(f"{name}, {counts.total()} updates: {', '.join(results)}")


if __name__ == "__main__":
    main()
