"""What 0.1.0 showed of one user to all is private once this code has it.

0.1.0 wrote both files, with no LLM, from runs and calls of alice's that hold the words below.
"""

import lzma
import tarfile
from pathlib import Path

import pytest

from tests.integration.privacy.answers import given_to
from tests.integration.transfer.workspace import load

FILES = Path(__file__).with_name("0.1.0")
PRIVATE = ("hiv", "husband", "bankruptcy", "hepatitis", "schizophrenia", "send_email", "抑郁症")
QUERIES = ("refill my medication", "book my appointment", "summarise the pricing page", "续药")


@pytest.mark.parametrize("arrives_as", ["data folder", "export"])
def test_stored_lessons_and_guides_are_worded_again(make_rig, arrives_as):
    exported = lzma.decompress((FILES / "private-export.jsonl.xz").read_bytes())
    if arrives_as == "data folder":
        with tarfile.open(FILES / "private-folder.tar.xz") as archive:
            archive.extractall("data", filter="data")
    rig = make_rig()
    if arrives_as == "export":
        load(rig, exported)

    answers = "".join(given_to(rig, "bob", query) for query in QUERIES)
    answers += rig.client.retrieve("w", "a guide", tools=["book_visit", "lookup"]).text
    answers += rig.client.list_memories("w", status="all").model_dump_json().lower()

    shown_then = b"".join(line for line in exported.splitlines() if b'"record":"memory"' in line)
    assert [word for word in PRIVATE if word in shown_then.decode().lower()] == list(PRIVATE)
    assert [word for word in PRIVATE if word in answers] == []
    assert all(f"`{name}" in answers for name in ("refill_prescription", "close_case", "condition"))
    assert "HIV" in rig.client.retrieve("w", QUERIES[0], user="alice").text
