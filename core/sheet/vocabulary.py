"""The words that tell a room's type."""

import functools
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ..base.errors import FloorgraphError
from ..base.files import RESOURCES, require_file

BUILT_IN = RESOURCES / "vocabulary.txt"
SHORTEST_ENDING = 5  # letters; a word this long also names a compound that ends in it, as in "Gästezimmer"
ABBREVIATION = 2  # letters; this short a word counts only where it is all that is written


def plain(text: str) -> str:
    """Lower case letters and single spaces, since scans lose accents and dots."""
    letters = "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
    return " ".join(re.findall(r"[^\W\d_]+", letters.replace(".", "")))


@dataclass(frozen=True)
class Vocabulary:
    types: dict[str, str]  # by `plain` word

    def type_of(self, name: str) -> str | None:
        """That of the first part of a name that tells one, as in "Kitchen/Dining"."""
        for part in (name, *re.split(r"[/+,&-]", name)):
            words = plain(part).split()
            phrases = [" ".join(words), "".join(words)]
            if part is not name or not re.search(r"[/+,&]", name):
                runs = (" ".join(words[start : start + size]) for start in range(len(words)) for size in (3, 2, 1))
                phrases += [run for run in runs if len(run) > ABBREVIATION]
                phrases += [word[start:] for word in words for start in range(1, len(word) - SHORTEST_ENDING + 1)]
            if found := next((self.types[phrase] for phrase in phrases if phrase in self.types), None):
                return found
        return None

    def knows(self, text: str) -> bool:
        return self.type_of(text) is not None


def load_vocabulary(own: Mapping[str, str] | None = None) -> Vocabulary:
    """The built-in words, with the user's on top."""
    return Vocabulary({**_built_in(), **(own or {})})


@functools.cache
def _built_in() -> dict[str, str]:
    return read_words(BUILT_IN)


def read_words(path: Path) -> dict[str, str]:
    require_file(path)
    try:
        lines = path.read_text("utf-8-sig").splitlines()
    except UnicodeDecodeError as error:
        raise FloorgraphError(f"{path.name} is not UTF-8 text. Save it again with that encoding.") from error
    types: dict[str, str] = {}
    for number, line in enumerate(lines, 1):
        name, colon, words = line.partition("#")[0].partition(":")
        if name.strip() and not colon:
            raise FloorgraphError(f'Line {number} of {path.name} has no colon. Write it as "type: word, another word".')
        types |= {plain(word): " ".join(name.split()) for word in re.split("[,;\t]", words) if plain(word)}
    return types
