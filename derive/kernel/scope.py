"""A claim and its hypotheses as the kernel sees them, and the ledger of what a step relies on."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from derive.kernel.algebra.moments import covariance, expect, has_law
from derive.kernel.algebra.poly import Poly, Refusal
from derive.kernel.algebra.rebuild import Substitution, unused
from derive.kernel.algebra.ring import Ring
from derive.kernel.algebra.translate import Translator
from derive.kernel.arithmetic import entailed, is_integer
from derive.kernel.statements import Statement, statements_of
from derive.terms import (
    NATURES,
    OF_ENTRIES,
    UNIT,
    Claim,
    Condition,
    Context,
    Definition,
    Distributed,
    Fact,
    Gaussian,
    Property,
    Relation,
    Sign,
    Term,
    build,
    conditions,
    index_ranges,
    is_equation,
    is_restriction,
    map_fact,
    moving_symbols,
    resolved,
    subject,
    substitute,
    subterms,
    terms_of,
    variables_of,
)

CLAIM = -1  # stands where the number of a hypothesis would
Source = int


class Scope:
    """Hypotheses go by their position. While a law runs, `guards` and `uses` collect its needs."""

    def __init__(self, claim: Claim, context: Context, budget: int) -> None:
        context = resolved([claim], context)
        self.written, self.given = claim, context
        self.always_used: set[Source] = set()
        self.claim, self.context = self._with_equal_sizes_merged(claim, context)
        self.ring = Ring(budget)
        self.translate = Translator(self.ring, self.context.random)
        self.guards: set[Poly] = set()
        self.uses: set[Source] = set()
        self.memo: dict[Any, Any] = {}
        self._declare_integers()

    def _declare_integers(self) -> None:
        """What holds at each integer need not hold at a random one, nor of a variable that moves."""
        for source, fact in enumerate(self.context.facts):
            if not isinstance(fact, Property) or fact.quality not in ("integer", "binary") or fact.where:
                continue
            letter, *subscripts = fact.term.args if fact.term.op == "apply" else (fact.term,)
            narrowed = {v for limit in self.context.restrictions for v in variables_of(limit)}
            is_general = all(s.op == "index" and s not in narrowed for s in subscripts)
            is_plain = letter.op == "symbol" and letter.is_scalar and letter not in self.context.random
            is_moved = any(letter in moving_symbols(other) for other in (self.claim, *self.context.facts))
            if is_plain and is_general and not is_moved and len(set(subscripts)) == len(subscripts):
                self.ring.integers.add(letter)
                self.always_used.add(source)
            if not any(_is_said_positive(letter, other) for other in self.context.facts):
                self.ring.may_be_nought.add(letter)

    def _with_equal_sizes_merged(self, claim: Fact, context: Context) -> tuple[Fact, Context]:
        for source in range(len(context.facts)):
            fact = context.facts[source]
            if is_equation(fact) and not fact.where and is_restriction(fact):
                name, value = (fact.lhs, fact.rhs) if fact.lhs.op == "size" else (fact.rhs, fact.lhs)
                plain = build.as_size(value) is not None and all(v.op == "size" for v in value.free)
                if name.op == "size" and plain and name not in value.free and value.op in ("size", "number"):
                    self.always_used.add(source)
                    claim, context = _with_size(claim, context, name, value)
        return claim, context

    def fact(self, source: Source) -> Fact:
        """The claim or a hypothesis, with its definitions written out."""
        if ("fact", source) not in self.memo:
            if not CLAIM <= source < len(self.context.facts):
                raise Refusal("no such hypothesis")
            fact = self.claim if source == CLAIM else self.context.facts[source]
            self.memo["fact", source] = (
                fact if isinstance(fact, Definition) else self.context.unfold_fact(fact)
            )
        unfolded: Fact = self.memo["fact", source]
        return unfolded

    def conditions(self, source: Source) -> tuple[Condition, ...]:
        if ("conditions", source) not in self.memo:
            fact = self.fact(source)
            self.memo["conditions", source] = (
                () if isinstance(fact, Definition) else conditions(fact, self.ring.integers)
            )
        found: tuple[Condition, ...] = self.memo["conditions", source]
        return found

    @cached_property
    def goals(self) -> list[Statement]:
        claim = self.fact(CLAIM)
        if isinstance(claim, Gaussian) and not claim.given:
            return [*self._moments(claim), Statement("gaussian", self.translate(claim.term))]
        if isinstance(claim, Gaussian | Distributed):
            return [self._law(claim)]
        assert isinstance(claim, Relation | Property)
        return statements_of(claim, self.translate)

    def _moments(self, law: Gaussian) -> list[Statement]:
        value, given = self.translate(law.term), [self.translate(term) for term in law.given]
        return [
            Statement("zero", expect(value, given) - self.translate(law.mean)),
            Statement("zero", covariance(value, value, given) - self.translate(law.variance)),
        ]

    def _law(self, fact: Gaussian | Distributed) -> Statement:
        value, law, *given = map(self.translate, (fact.term, fact.law, *fact.given))
        return Statement("distributed", has_law(value, law, given))

    def normal_law(self, source: Source) -> Statement:
        """The whole law in a `Gaussian` hypothesis, of which `assumed` gives just the moments."""
        fact = self.fact(source)
        if source == CLAIM or not isinstance(fact, Gaussian):
            raise Refusal("the law needs a hypothesis that gives a normal law")
        return self._quantified([self._law(fact)], fact, ())[0]

    def assumed(self, source: Source) -> list[Statement]:
        """What a hypothesis says, for every index in range."""
        if ("assumed", source) not in self.memo:
            fact, said = self.fact(source), []
            if source == CLAIM:
                raise Refusal("the claim is not a hypothesis")
            if isinstance(fact, Gaussian):
                said = self._moments(fact)
            elif isinstance(fact, Distributed):
                said = [self._law(fact)]
            elif isinstance(fact, Relation) or (isinstance(fact, Property) and fact.quality not in NATURES):
                fact = self._of_every_member(fact)
                said = statements_of(fact, self.translate)
            restricts = is_restriction(fact) and not fact.where
            self.memo["assumed", source] = said if restricts else self._quantified(said, fact, ())
        found: list[Statement] = self.memo["assumed", source]
        return found

    def _of_every_member(self, fact: Relation | Property) -> Relation | Property:
        """A property of the entries that is stated of a family's letter is one of each member."""
        if not isinstance(fact, Property) or fact.quality not in OF_ENTRIES or fact.term.op != "symbol":
            return fact
        parts = subterms(*terms_of(self.fact(CLAIM)))
        member = next(
            (p for p in parts if p.op == "apply" and p.args[0] is fact.term and p.style != "call"), None
        )
        if member is None:
            return fact
        indices = (build.index(f"member {position}") for position in range(len(member.args) - 1))
        return replace(fact, term=build.apply(fact.term, *indices, style="subscript"))

    def implied(self, source: Source, position: int) -> list[Statement]:
        """What the notation of the claim or of a hypothesis takes for granted."""
        if not 0 <= position < len(self.conditions(source)):
            raise Refusal("no such condition")
        condition, fact = self.conditions(source)[position], self.fact(source)
        seen = set(variables_of(fact))
        for lower, upper in zip(condition.where[::2], condition.where[1::2], strict=True):
            seen.update(lower.lhs.free, upper.rhs.free)
            if lower.rhs in seen:
                raise Refusal("a bound index hides another")
            seen.add(lower.rhs)
        said = statements_of(condition, self.translate)
        return self._quantified(said, None if source == CLAIM else fact, condition.where)

    def _quantified(
        self, said: list[Statement], fact: Fact | None, sums: tuple[Relation, ...]
    ) -> list[Statement]:
        """Gives numbers to the free indices of `fact` and to those of enclosing sums, and guards them."""
        free = [variable for variable in variables_of(fact) if variable.op == "index"] if fact else []
        indices = [*free, *(lower.rhs for lower in sums[::2])]
        limits = [*sums, *(self._range_of(fact, free) if fact else ())]
        if not indices and not limits:
            return said
        bounds = [bound for limit in limits if limit.sign != "≠" for bound in self._bounds(limit)]
        apart = [self._gap(limit) for limit in limits if limit.sign == "≠"]
        taken = frozenset().union(*(s.poly.free for s in said))
        names = zip(indices, unused(self.ring, taken), strict=False)
        rename = Substitution({self.translate.variable(index).id: name.poly for index, name in names})
        result = []
        for statement in said:
            if apart and statement.kind not in ("zero", "semidefinite"):
                continue
            weights = (self.ring.one - self.ring.shift(UNIT, UNIT, gap) for gap in apart)
            poly = rename(self.ring.product(weights) * statement.poly)
            result.append(Statement(statement.kind, poly, statement.guards.union(map(rename, bounds))))
        return result

    def _range_of(self, fact: Fact, indices: list[Term]) -> list[Relation]:
        limits = list(fact.where)
        if not indices:
            return limits
        for limit in (*index_ranges(fact), *self.context.restrictions):
            own = [variable for variable in variables_of(limit) if variable.op == "index"]
            shared = [index for index in own if index in indices]
            if limit.where and any(index in (*limit.lhs.free, *limit.rhs.free) for index in shared):
                raise Refusal("the range of an index depends on a sum")
            # i ≠ j does not narrow a hypothesis that is about i alone.
            if shared and not limit.where and (limit.sign != "≠" or shared == own):
                limits.append(limit)
        return limits

    def _gap(self, relation: Relation) -> Poly:
        gap = self.translate(self.context.unfold(relation.lhs)) - self.translate(
            self.context.unfold(relation.rhs)
        )
        if not is_integer(gap):
            raise Refusal("a range that is not made of integers")
        return gap

    def _bounds(self, relation: Relation) -> list[Poly]:
        gap = self._gap(relation)
        if relation.sign not in "=<≤>≥":
            raise Refusal(f"a range with {relation.sign}")
        above = gap if relation.sign in "=>≥" else -gap
        return [gap, -gap] if relation.sign == "=" else [above - int(relation.sign in "<>")]

    @cached_property
    def _ambient(self) -> dict[Poly, Source]:
        """The bounds on sizes and on the claim's own indices."""
        found: dict[Poly, Source] = {}
        for source in range(CLAIM, len(self.context.facts)):
            fact = self.fact(source)
            if isinstance(fact, Definition):
                continue
            limits = [limit for limit in index_ranges(fact) if not limit.where]
            if source == CLAIM:
                limits += fact.where
            elif fact.where or any(variable.op == "index" for variable in variables_of(fact)):
                limits = []
            if source != CLAIM and isinstance(fact, Relation) and not fact.where:
                is_on_integers = all(v.op == "size" or v in self.ring.integers for v in variables_of(fact))
                if is_restriction(fact) or (is_on_integers and self.ring.integers):
                    limits.append(fact)
            is_integer_letter = isinstance(fact, Property) and fact.term in self.ring.integers
            if source != CLAIM and is_integer_letter and not fact.where and (sign := _sign_in(fact)):
                limits.append(Relation(terms_of(fact)[0], sign, build.ZERO))
            sides = dict.fromkeys(side for term in subterms(*terms_of(fact)) for side in term.shape)
            for bound in (*map(self.ring.size, sides), *self._integer_bounds(limits)):
                if not self.ring.evident(bound):
                    found.setdefault(bound, source)
        return found

    def _integer_bounds(self, limits: Iterable[Relation]) -> Iterable[Poly]:
        for limit in limits:
            try:
                yield from self._bounds(limit)
            except Refusal:
                continue  # knowing less is safe

    def follows(self, bound: Poly, guards: Iterable[Poly] = ()) -> list[Source] | None:
        """The hypotheses by which `bound` is at least 0 wherever the guards are, or None."""
        if self.ring.evident(bound):
            return []
        local = sorted(guards, key=lambda guard: sorted(guard.terms.items()))
        sources = [CLAIM] * len(local) + list(self._ambient.values())
        used = entailed(bound, [*local, *self._ambient])
        return None if used is None else [sources[at] for at in used]

    def require(self, bound: Poly) -> None:
        """A side condition `bound` ≥ 0. One on a numbered index becomes a guard of the conclusion."""
        sources = self.follows(bound)
        if sources is not None:
            self.uses.update(sources)
        elif any(atom.kind == "index" and isinstance(atom.data, int) for atom in bound.atoms_within()):
            self.guards.add(bound)
        else:
            raise Refusal(f"it is not known that {bound} is at least 0")


def _is_said_positive(letter: Term, fact: Fact) -> bool:
    if not isinstance(fact, Property | Relation) or fact.where or subject(terms_of(fact)[0]) is not letter:
        return False
    if isinstance(fact, Property):
        return fact.quality == "positive"
    return (fact.sign, fact.rhs) in ((">", build.ZERO), ("≥", build.ONE))


def _sign_in(fact: Fact) -> Sign | None:
    signs: dict[str, Sign] = {"positive": ">", "nonnegative": "≥", "binary": "≥"}
    return signs.get(fact.quality) if isinstance(fact, Property) else None


def _with_size(claim: Fact, context: Context, name: Term, value: Term) -> tuple[Fact, Context]:
    """Definitions are written out first, since a limit in this size binds it in them too."""

    def changed(fact: Fact) -> Fact:
        unfolded = fact if isinstance(fact, Definition) else context.unfold_fact(fact)
        return map_fact(unfolded, partial(substitute, values={name: value}))

    return changed(claim), Context(replace(h, fact=changed(h.fact)) for h in context.hypotheses)
