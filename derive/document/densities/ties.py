"""Letters that vary with another one, though a formula does not show it."""

from __future__ import annotations

from collections.abc import Callable

from derive.infer.equations import Equations, is_data
from derive.terms import Term, subterms


def is_tied(term: Term, varies: Callable[[Term], bool], equations: Equations) -> bool:
    """Whether equations define a letter of the term by one that varies. The y of y = Xβ + ε is data."""
    inside = set(subterms(term))
    letters = [letter for letter in term.free if not varies(letter)]
    for letter in letters:
        for rule in equations.rules(letter):
            sources = rule.definition.body.free
            if not any(varies(source) and is_data(rule, inside, source) for source in sources):
                if any(map(varies, sources)):
                    return True
                letters += (source for source in sources if source not in letters)
    return False
