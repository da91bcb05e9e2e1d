"""What does redaction take out of data that holds next to no secrets, and how fast is it?

    python benchmarks/redaction.py DATA

Reads every file under DATA: JSON and JSON Lines as parsed values, gzipped or not, and the rest as
text. Prints each distinct replacement with the text around it, for a reader to judge.
"""

import argparse
import gzip
import json
import time
from collections import Counter
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any

from memory_ops.text.redaction import REDACTED, redact_json


def records(file: Path) -> list[Any]:
    data = file.read_bytes()
    text = (gzip.decompress(data) if file.suffix == ".gz" else data).decode()
    for documents in ([text], text.split("\n")):
        try:
            return [json.loads(document) for document in documents if document.strip()]
        except ValueError:
            continue
    return [text]


def values(sent: Any, stored: Any, key: str = "") -> Iterator[tuple[str, str, str]]:
    """Each key and value, before and after."""
    if isinstance(sent, dict):
        for (name, value), (kept_name, kept) in zip(sent.items(), stored.items(), strict=True):
            if name != kept_name:
                yield key, name, kept_name
            yield from values(value, kept, name)
    elif isinstance(sent, list):
        for value, kept in zip(sent, stored, strict=True):
            yield from values(value, kept, key)
    else:
        yield key, str(sent), str(stored)


def replacements(sent: str, stored: str) -> Iterator[str]:
    """The text as it was sent, around each place where the stored text differs."""
    while sent != stored:
        pairs = enumerate(zip_longest(sent, stored))
        at = next(place for place, (was, now) in pairs if was != now)
        stored = stored[at:].partition(REDACTED)[2].lstrip('\\"')
        end = sent.find(stored.partition(REDACTED)[0][:20], at + 1) if stored else -1
        end = len(sent) if end < 0 else end
        yield f"{sent[max(0, at - 40) : at]}⟦{sent[at:end][:60]}⟧{sent[end : end + 15]}"
        sent = sent[end:] if stored else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    files = sorted(file for file in parser.parse_args().data.rglob("*") if file.is_file())
    found: Counter[str] = Counter()
    count = changed = characters = 0
    seconds = 0.0
    for file in files:
        for record in records(file):
            started = time.process_time()
            stored = redact_json(record)
            seconds += time.process_time() - started
            for key, before, after in values(record, stored):
                count, characters = count + 1, characters + len(before)
                changed += before != after
                found.update(f"{file.name} {key}: {one!r}" for one in replacements(before, after))
    for place, times in found.items():
        print(f"{times:4} {place}")
    print(
        f"{len(files)} files, {count:,} values, {characters:,} characters, {seconds:.1f} s of CPU"
    )
    print(f"{changed:,} values changed, by {found.total():,} replacements")


if __name__ == "__main__":
    main()
