"""How much CPU time does a retrieval take for a user with 10,000 statements?

    python benchmarks/personal_speed.py locomo10.json FOLDER

The statements are the sentences of LoCoMo's conversations, forty to a day, and the queries are its
questions put in the first person. FOLDER keeps the store, so that two versions of Remq can be timed
on copies of one. Each query is also timed without the profile and later statements.
"""

import argparse
import json
import re
import time
from datetime import UTC, datetime, timedelta
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from unittest.mock import patch

import remq
from memory_ops.kinds.personal import recall

STATEMENTS, A_DAY, QUERIES, WARM_UP = 10_000, 40, 220, 20
WORKSPACE, USER = "benchmark", "ann"
START = datetime(2024, 1, 1, 12, tzinfo=UTC)


def sentences(samples: list[dict]) -> list[str]:
    sessions = (each for its in samples for each in its["conversation"].values())
    turns = (turn["text"] for each in sessions if isinstance(each, list) for turn in each)
    found = (each for turn in turns for each in re.split(r"(?<=[.!?]) ", turn))
    return list(dict.fromkeys(each for each in found if len(each.split()) > 4))


def questions(samples: list[dict]) -> list[str]:
    asked = []
    for sample in samples:
        names = "|".join(sample["conversation"][key] for key in ("speaker_a", "speaker_b"))
        for each in sample["qa"][::4]:
            asked.append(re.sub(names, "I", re.sub(f"({names})'s", "my", each["question"])))
    return asked[:QUERIES]


def load(memory: remq.Remq, texts: list[str]) -> None:
    waiting = cycle(texts)
    for day in range(STATEMENTS // A_DAY):
        said = [{"role": "user", "content": text} for text in islice(waiting, A_DAY)]
        when = START + timedelta(days=day)
        memory.add_conversation(
            WORKSPACE, USER, said, conversation_id=str(day), time=when, wait=True
        )


def whole_ms(memory: remq.Remq, query: str, profile: bool | None = None) -> float:
    start = time.process_time()
    memory.retrieve(WORKSPACE, query, user=USER, profile=profile)
    return 1_000 * (time.process_time() - start)


def plain_ms(memory: remq.Remq, query: str) -> float:
    with (
        patch.object(recall, "can_go_stale", lambda _: False),
        patch.object(recall.LaterWords, "lead", lambda _, hits, top_k: hits),
    ):
        return whole_ms(memory, query, profile=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="LoCoMo's JSON file, or a part of it")
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    samples, is_new = json.loads(arguments.data.read_text("utf-8")), not arguments.folder.exists()

    with remq.Remq(data_dir=arguments.folder) as memory:
        if is_new:
            load(memory, sentences(samples))
        taken = {whole_ms: [], plain_ms: []}
        for at, query in enumerate(questions(samples)):
            # Each goes first in turn, since the second finds the caches warm.
            for timed in reversed(taken) if at % 2 else taken:
                taken[timed].append(timed(memory, query))
        count = memory.get_user(WORKSPACE, USER).statements
    whole, plain = (median(each[WARM_UP:]) for each in taken.values())
    print(f"{count:,} statements: median {whole:.1f} ms of CPU time")
    print(f"{whole / plain:.2f}× the {plain:.1f} ms without the profile and later statements")


if __name__ == "__main__":
    main()
