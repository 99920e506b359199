"""Mend the letters that furniture and door swings spoil in a name. The reader's scores do not show them."""

from collections import Counter
from difflib import get_close_matches
from itertools import takewhile

from .vocabulary import Vocabulary, plain

SHORTEST_WORD = 6  # letters; shorter words are too often one letter from another, as "stove" is from "store"
STRAY_MARKS = "[]|_ "


def mended(texts: list[str], vocabulary: Vocabulary) -> list[str]:
    """A word seen once, and one letter from a known word or from one that the sheet repeats, becomes that."""
    texts = [text.strip(STRAY_MARKS) for text in texts]
    counts = Counter(texts)
    repeated = {plain(text): text for text, count in counts.items() if count > 1 and text.isalpha()}
    words = [word for word in (*repeated, *vocabulary.types) if len(word) >= SHORTEST_WORD]

    def one(text: str) -> str:
        if text.isalpha() and (same := repeated.get(plain(text))) and same.isupper() == text.isupper():
            return same  # but for an accent
        if plain(text) in vocabulary.types or any(map(str.isdigit, text)):
            return text
        letters = "".join(plain(letter)[:1] or letter for letter in text)
        return next(filter(None, (_respelt(text, letters, word) for word in get_close_matches(letters, words))), text)

    return [text if counts[text] > 1 else one(text) for text in texts]


def _respelt(text: str, letters: str, word: str) -> str | None:
    """With its own case and accents. None if more than a letter differs, or the last one, as in a plural."""
    start = _alike_for(letters, word)
    ending = _alike_for(letters[start:][::-1], word[start:][::-1])
    if not ending or max(len(letters), len(word)) - start - ending > 1:
        return None
    letter = word[start:-ending]
    return text[:start] + (letter.upper() if text.isupper() or start == 0 else letter) + text[-ending:]


def _alike_for(first: str, second: str) -> int:
    return sum(takewhile(bool, map(str.__eq__, first, second)))
