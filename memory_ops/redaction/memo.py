"""Remembering texts in which nothing was found: a growing history is sent again at each turn."""

import hashlib

_MOST_TEXTS = 100_000


class SeenTexts:
    """It keeps only hashes, so nothing of an erased text stays in memory."""

    def __init__(self) -> None:
        self._hashes: set[bytes] = set()

    def __contains__(self, text: str) -> bool:
        return _hash(text) in self._hashes

    def add(self, text: str) -> None:
        if len(self._hashes) >= _MOST_TEXTS:
            self._hashes.clear()
        self._hashes.add(_hash(text))


def _hash(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()
