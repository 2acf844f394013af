"""How a treebank cuts its text, as far as the constraints on boundaries need to know."""

from bisect import bisect_right
from dataclasses import dataclass, field


@dataclass
class Conventions:
    forms: list[str] = field(default_factory=list)  # of its tokens, as the model reads them
    clitics: list[str] = field(default_factory=list)  # tokens that follow their host after a hyphen, as -il does
    openers: list[str] = field(default_factory=list)  # capitalized words that start several sentences
    finals: list[str] = field(default_factory=list)  # short words before the last full stop of several
    # The names of the constraints that do not hold for it, and the characters around single exceptions to others.
    contradicted: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.written = frozenset(self.forms)
        self.known = frozenset(form.lower() for form in self.forms)
        self.usual_openers, self.usual_finals = frozenset(self.openers), frozenset(self.finals)
        self.exceptions = frozenset(self.contradicted)
        self._in_order = sorted(self.known)

    def is_common_word(self, form: str) -> bool:
        """Unlike a name, it is also written in lower case."""
        return form.lower() in self.written

    def starts_longer_word(self, letters: str) -> bool:
        place = bisect_right(self._in_order, letters)
        return any(
            form.startswith(letters) and len(form) > len(letters) + 2 for form in self._in_order[place : place + 20]
        )
