"""What a person means by the text in a search box."""

import re

_QUOTES = '"“”„«»「」'
_TERM = re.compile(
    rf"[{_QUOTES}]([^{_QUOTES}]*)[{_QUOTES}]|(?<!\S)['‘]([^'‘’]+)['’](?!\w)|([^\s{_QUOTES}]+)"
)
_AROUND_A_WORD = "`'‘’,;?!，；？！。"


def search_terms(search: str) -> list[str]:
    """Each word, and each phrase in quotes. A quote that is still open counts for nothing."""
    terms = (
        " ".join((double or single).split()) or word.strip(_AROUND_A_WORD) or word
        for double, single, word in _TERM.findall(search)
    )
    return [term for term in terms if term]
