"""The roles that a user gives to their own classes."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from .classes import Role, class_name
from .errors import FloorgraphError

WINDOW = "window"  # as a role: an opening that nobody walks through
WORDS = (*(role.value for role in Role), WINDOW)


@dataclass(frozen=True)
class Roles:
    words: Mapping[str, str] = field(default_factory=dict)  # by class

    @property
    def by_class(self) -> dict[str, Role]:
        return {name: Role.OPENING if word == WINDOW else Role(word) for name, word in self.words.items()}

    def is_window(self, opening_class: str | None) -> bool:
        return WINDOW in (opening_class, self.words.get(opening_class or ""))

    def __or__(self, other: "Roles") -> "Roles":
        return Roles({**self.words, **other.words})


def parse_roles(text: str | None) -> Roles:
    """From "corridor=space, glazing=barrier"."""
    words = {}
    for entry in filter(str.strip, (text or "").split(",")):
        name, _, word = map(class_name, entry.partition("="))
        if not name or not word or word not in WORDS:
            raise FloorgraphError(
                f'Cannot read the role "{entry.strip()}". Write CLASS=ROLE, where ROLE is one of {", ".join(WORDS)}.'
            )
        words[name] = word
    return Roles(words)
