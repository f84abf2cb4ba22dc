"""What is random, what a condition holds constant, and what is independent of what."""

from __future__ import annotations

from collections.abc import Sequence

from derive.kernel.algebra.moments import conditions_of
from derive.kernel.algebra.poly import Atom, Poly, Refusal
from derive.kernel.algebra.rebuild import opened
from derive.kernel.algebra.ring import BINDING
from derive.kernel.scope import Scope, Source
from derive.terms import FunctionOf, Independent, Term, bare, build, subject, variables_of


class Information:
    """All that is a function of some polynomials and of some whole symbols or families."""

    def __init__(self, scope: Scope, given: Sequence[Poly] = (), wholes: Sequence[Term] = ()) -> None:
        self.scope, self.given, self.wholes = scope, given, wholes
        atoms = [atom for poly in given if (atom := poly.atom)]
        self._known = dict.fromkeys([atom.id for atom in atoms] + [atom.mirror for atom in atoms], True)
        self._following: set[Term] = set()
        self.uses: set[Source] = set()

    def fixes(self, *polys: Poly) -> bool:
        return all(poly in self.given or all(map(self.fixes_atom, poly.atoms())) for poly in polys)

    def fixes_atom(self, atom: Atom) -> bool:
        if atom.id not in self._known:
            self._known[atom.id] = self._decide(atom)
        return self._known[atom.id]

    def _decide(self, atom: Atom) -> bool:
        if atom.kind in ("expect", "cov"):
            return self.fixes(*conditions_of(atom))
        if atom.kind == "density":  # its first half only names the variables whose density it is
            return self.fixes(*atom.args[len(atom.args) // 2 :])
        if atom.kind == "trace":
            return all(self.fixes_atom(self.scope.ring.atoms[letter]) for letter in atom.data)
        if atom.kind in BINDING:  # Σⱼ xⱼ is no function of the xⱼ that is given
            return self.fixes(*opened(atom, frozenset().union(*(poly.free for poly in self.given)))[1])
        head = atom.data[0] if atom.kind == "partial" else atom.data
        return (not isinstance(head, Term) or self._fixes_symbol(head)) and self.fixes(*atom.args)

    def _fixes_symbol(self, symbol: Term) -> bool:
        scope = self.scope
        if symbol not in scope.context.random or symbol in self.wholes:
            return True
        if symbol in self._following:
            return False
        self._following.add(symbol)
        try:
            for source, fact in enumerate(scope.context.facts):
                if not isinstance(fact, FunctionOf) or fact.term is not symbol or fact.where:
                    continue
                if self.fixes(*(scope.translate(scope.context.unfold(term)) for term in fact.sources)):
                    self.uses.add(source)
                    return True
            return False
        finally:
            self._following.remove(symbol)

    def require(self, *polys: Poly) -> None:
        if not self.fixes(*polys):
            raise Refusal("something that must be held constant is random")
        self.scope.uses |= self.uses


def indices_of(*members: Term) -> tuple[Term, ...]:
    return tuple(dict.fromkeys(v for member in members for v in member.free if v.op == "index"))


def is_every_member(member: Term) -> bool:
    """Whether this is x_i, A_ij, a row or a column, with plain and distinct indices that reach all of it."""
    member = bare(member, "transpose")
    if (
        member.op not in ("apply", "entry", "slice")
        or member.args[0].op != "symbol"
        or not indices_of(member)
    ):
        return False
    places = list(member.args[1:])
    if member.op != "apply":
        spans = (
            zip(places[::2], places[1::2], strict=True) if member.op == "slice" else ((p, p) for p in places)
        )
        sides = zip(spans, member.args[0].shape, strict=True)
        partial = [span for span, side in sides if span != (build.ONE, build.size_term(side))]
        if any(first is not last for first, last in partial):
            return False
        places = [first for first, _ in partial]
    return all(place.op == "index" for place in places) and len(set(places)) == len(places)


def shares_an_index(members: Sequence[Term]) -> bool:
    """As x_i and y_i do. Such members are independent at each index, and nothing is said across indices."""
    indices = [index for member in members for index in indices_of(member)]
    return len(set(indices)) < len(indices)


def independence(
    scope: Scope, source: Source, *, at_one_index: bool = False, given: bool = False
) -> Independent:
    """The hypothesis, if it is one of independence with no index held back.

    Its members are independent across their indices too, unless the caller takes them `at_one_index`.
    They are so without conditions, unless the caller heeds what the fact is `given`.
    """
    fact = scope.fact(source)
    if not isinstance(fact, Independent) or fact.where:
        raise Refusal("the law needs a hypothesis of independence")
    if fact.given and not given:
        raise Refusal("the members are independent only under a condition")
    if shares_an_index(fact.members) and not at_one_index:
        raise Refusal("the members are independent only at each index")
    narrowed = {v for limit in scope.context.restrictions if limit.sign != "≠" for v in variables_of(limit)}
    if any(index in narrowed for member in fact.members for index in indices_of(member)):
        raise Refusal("the independence is only of some members")
    families = [subject(member) for member in fact.members if indices_of(member)]
    if any(sum(family in member.free for member in fact.members) > 1 for family in families):
        raise Refusal("a family cannot be independent of its own members")
    return fact


def information_of(scope: Scope, members: Sequence[Term]) -> Information:
    indexed = {member for member in members if member.contains("index") and indices_of(member)}
    wholes = [subject(member) for member in members if member in indexed and is_every_member(member)]
    return Information(scope, [scope.translate(m) for m in members if m not in indexed], wholes)
