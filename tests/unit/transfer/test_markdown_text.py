"""A memory's text stays in its place in Markdown and in a skill, and comes back as it was."""

import io
import zipfile

import pytest
import skills_ref
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from memory_ops.lifecycle.transfer.readable.entries import Entry
from memory_ops.lifecycle.transfer.readable.markdown import as_markdown
from memory_ops.lifecycle.transfer.readable.quoting import clean
from memory_ops.lifecycle.transfer.readable.sections import Unreadable, read_sections
from memory_ops.lifecycle.transfer.readable.skills import as_skills
from memory_ops.models.memories import Memory

PIECES = [
    *(
        "word",
        "退款",
        " ",
        "    ",
        "\n",
        "\n\n",
        "\r",
        "\u2028",
        "\x1b[2J",
        "\\",
        '"',
        ": ",
        "&amp;",
    ),
    *("# ", "### ", " #", "---", "===", "- ", "1. ", "> ", "`", "``", "```", "~~~", "~~", "!`ls`"),
    *("<id>", "<script>", "<details ", "<!--", "-->", "![x](http://a.test/)", "[a]: /b", " @notes"),
    *("```verbatim", "<<<<<<< ", "<!-- remq:end -->", "<!-- remq:begin 1", "Playbooks"),
    "<!-- remq lesson other 00000000 00000000 -->",
]
texts = st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join).filter(clean)


def entry(when, content, id_="first", **metadata):
    fields = {"when_to_use": when, "content": content, "metadata": metadata}
    return Entry("playbook", Memory.model_construct(id=id_, workspace="w", **fields))


FILE = as_markdown([entry("A tap drips", "Do this:\n- Shut the `main_valve`.\n- Call us.")], "0")


@settings(max_examples=400, derandomize=True, deadline=None)
@given(texts, texts)
def test_any_text_stays_in_its_section_and_reads_back(when, content):
    file = as_markdown([entry(when, content), entry("Next", "Go on.", "a--b >")], "0")

    first, second = read_sections(file)
    assert (first.when_to_use, first.content) == (" ".join(clean(when).split()), clean(content))
    assert (first.changed, first.is_struck, second.id, second.changed) == ([], False, "a--b >", [])
    tokens = MarkdownIt().parse(file)
    assert [t.tag for t in tokens if t.type == "heading_open"] == ["h1", "h2", "h3", "h3"]
    assert sum(t.type == "html_block" for t in tokens) == 4
    inline = [child for t in tokens for child in t.children or ()]
    assert not [
        t
        for t in inline
        if t.type in ("html_inline", "image") or (t.type == "text" and " @notes" in t.content)
    ]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(texts, texts, texts)
def test_any_text_makes_a_valid_skill(tmp_path_factory, when, content, tool):
    folder = tmp_path_factory.mktemp("skills")
    packed = as_skills([entry(when * 80, content, tools=[tool], match={"verb": tool * 9})])
    zipfile.ZipFile(io.BytesIO(packed)).extractall(folder)

    [skill] = folder.iterdir()
    assert skills_ref.validate(skill) == []
    _, head, body = (skill / "SKILL.md").read_text().split("---", 2)
    assert yaml.safe_load(head).keys() == {"name", "description", "metadata"}
    assert "!`" not in body
    assert "```!" not in body


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("- Shut the `main_valve`.\n- Call", "\n* Shut the\n  `main_valve`.  \n* Call"),
        ("drips\n", "drips ###\n\n"),
        ("### A", "#### A"),
        ("Call us.\n", "Call us\\.\n\n---\n"),
        ("<!-- remq:begin", "# Our project\n\nRun the tests.\n\n<!-- remq:begin"),
    ],
)
def test_formatting_is_no_edit(old, new):
    assert old in FILE
    [section] = read_sections(FILE.replace(old, new))
    assert (section.id, section.changed) == ("first", [])


def test_a_new_section_may_have_any_level_and_headings_of_its_own():
    added = "## Ours\n\n### Frost\nDrain it.\n#### Outside\nCover it.\n\n## Heat\nWait.\n"
    _, *new = read_sections(FILE.replace("<!-- remq:end", f"{added}<!-- remq:end"))
    assert [(s.when_to_use, s.content, s.sort) for s in new] == [
        ("Frost", "Drain it.\n#### Outside\nCover it.", None),
        ("Heat", "Wait.", None),
    ]


@pytest.mark.parametrize(
    ("old", "new", "line", "why"),
    [
        ("<!-- remq:end", "", 20, "cut short"),
        ("### A tap drips\n", "", 13, "lost its heading"),
        ("remq playbook first", "remq playbook", 14, "damaged"),
        ("## Playbooks\n", "## Playbooks\nBe kind.\n", 12, "needs a `###` heading"),
        ("Call us.", "Call us.\n\n```sh\nls", 20, "never closed"),
        ("- Call us.", "<<<<<<< HEAD\n- Call us.\n>>>>>>> main", 18, "merge conflict"),
        ("Do this:\n- Shut the `main_valve`.\n- Call us.", "", 13, "~~heading~~"),
        ("Call us.", "Call us.\n### New\nA\n### New\nB", 21, "line 19 has the same heading"),
        ("Call us.", "Call us.\n### New\n### Next\nB", 19, "needs a heading and text"),
        ("Call us.", "Call \udce9", 18, "UTF-8"),
        ("Call us.", "x" * 64_001, 13, "over 64,000"),
        ("Call us.", "Call us.\n" + FILE, 19, "second export"),
    ],
    ids=range(12),
)
def test_a_broken_file_is_refused_with_its_line(old, new, line, why):
    with pytest.raises(Unreadable) as refused:
        list(read_sections(FILE.replace(old, new)))
    assert why in refused.value.why
    assert refused.value.line == line
