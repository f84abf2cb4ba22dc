"""How a theory joins the search. Whatever it proposes, the kernel decides."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from derive.kernel.algebra.poly import Atom, Poly
from derive.prove.lemmas import Lemma

if TYPE_CHECKING:
    from derive.prove.search import Search

Rewrite = Callable[["Search", Atom], Lemma | None]
Notice = Callable[["Search", Atom], bool]
Reaction = Callable[["Search", Lemma], None]
Tactic = Callable[["Search", Poly], Lemma | None]
F = TypeVar("F")

REWRITES: dict[str, list[Rewrite]] = defaultdict(list)
NOTICES: dict[str, list[Notice]] = defaultdict(list)
REACTIONS: dict[str, list[Reaction]] = defaultdict(list)
TACTICS: dict[str, list[Tactic]] = defaultdict(list)


def _registrar(table: dict[str, list[F]], keys: tuple[str, ...]) -> Callable[[F], F]:
    def register(function: F) -> F:
        for key in keys:
            table[key].append(function)
        return function

    return register


def rewrite(*kinds: str) -> Callable[[Rewrite], Rewrite]:
    """For an atom of these kinds whose arguments are reduced: a lemma `atom - replacement = 0`, or None.

    It is asked again whenever more has become known.
    """
    return _registrar(REWRITES, kinds)


def notice(*kinds: str) -> Callable[[Notice], Notice]:
    """For an atom that stays: tell `search.learn` what holds of it. Return False to be asked again later."""
    return _registrar(NOTICES, kinds)


def reaction(*kinds: str) -> Callable[[Reaction], Reaction]:
    """For each statement of these kinds that is learnt: draw its consequences."""
    return _registrar(REACTIONS, kinds)


def tactic(*aims: str) -> Callable[[Tactic], Tactic]:
    """For a reduced polynomial: a lemma that exactly this polynomial is what the aim says, or None.

    The aims are the kinds of statement, with "zero" in three strengths: "zero" for quick steps that any
    rule may trigger, "zero, harder" for those tried between rounds of completion, and "zero, last".
    "semidefinite" tactics return a definite lemma where they can; "semidefinite, harder" ones run
    only for a goal, or for `signed(..., hard=True)`.
    """
    return _registrar(TACTICS, aims)
