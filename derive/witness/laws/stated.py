"""Which random letters of a problem get laws, and what that leaves of its hypotheses."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from math import inf

from derive.terms import (
    MOMENTS,
    NATURES,
    VARYING,
    Condition,
    Distributed,
    Fact,
    FunctionOf,
    Gaussian,
    Independent,
    Property,
    Relation,
    Term,
    bare,
    build,
    calculus,
    conditions,
    has_index,
    probability,
    split_moment,
    subject,
    subterms,
    symbols_of,
    terms_of,
)
from derive.witness.finding import BeyondError
from derive.witness.laws import dependence, rows
from derive.witness.laws.invented import Invention, bound_on, range_of
from derive.witness.laws.network import Law, Network, at_outcome, letters_of
from derive.witness.patterns import degree, hidden, parts_of, symbols_in

_MOST_PARENTS = 4


def laws_in(facts: Sequence[Fact], claims: Sequence[Fact], random: frozenset[Term]) -> Laws:
    """No letter gets a law if finite sources and the means of polynomials in normal ones will do."""
    if not random:
        return Laws(facts)
    parts = parts_of(*claims, *facts)
    has_laws = any(isinstance(fact, Distributed) for fact in (*claims, *facts))
    has_laws |= any(isinstance(fact, Independent) and fact.given for fact in facts)
    if has_laws or random.intersection(_events(facts)) or any(part.op == "density" for part in parts):
        return Laws(facts).filled(claims, random)
    means = [build.expect(claim.term, claim.given) for claim in claims if isinstance(claim, Gaussian)]
    if _needs_normal_densities(facts, [*parts, *means]):
        with suppress(BeyondError):
            laws = Laws(facts).filled(claims, random)
            if not (laws.invented or laws.further or laws.is_constrained):
                return laws
    return Laws(facts)


def _events(facts: Sequence[Fact]) -> list[Term]:
    return [subject(fact.term) for fact in facts if isinstance(fact, Property) and fact.quality == "binary"]


def _needs_normal_densities(facts: Sequence[Fact], parts: Sequence[Term]) -> bool:
    normal = {letter for fact in facts if isinstance(fact, Gaussian) for letter in letters_of(fact)}
    for moment in (part for part in parts if part.op in MOMENTS) if normal else ():
        operands, given = split_moment(moment)

        def known(part: Term, given: Sequence[Term] = given) -> float | None:
            is_fixed = part in given or normal.isdisjoint(at_outcome(part))
            return 0 if is_fixed else 1 if part in normal or part.op in MOMENTS else None

        if any(degree(operand, known) == inf for operand in operands):
            return True
    return False


class Laws:
    """`rest` has the hypotheses on the other symbols. An instance takes one of the `networks`."""

    def __init__(self, facts: Sequence[Fact]) -> None:
        self.rest = list(facts)
        self.random = frozenset[Term]()
        self.stated: dict[Term, list[Law]] = {}
        self.invented: dict[Term, Invention] = {}
        self.further: list[Law] = []  # of expressions, and second laws of a letter: they are only checked
        self.constraints: list[Condition] = []  # that the constants are chosen to meet
        self.checks: list[Condition] = []
        self.is_constrained = False  # by a hypothesis that is no law
        self.is_sampled = False  # one of those is checked only on some outcomes
        self.apart: set[tuple[Term, Term]] = set()
        self.mutual: list[set[Term]] = []
        self.split: set[Term] = set()  # the letters whose cells are said to be independent
        self.families: set[Term] = set()
        self.networks = [Network({})]
        self.reads: dict[Term, tuple[Term, ...]] = {}  # for each letter, the symbols in its laws
        self.special: set[str] = set()

    @property
    def coins(self) -> list[Term]:
        return [one.coin for one in self.invented.values() if one.coin.op == "symbol"]

    @property
    def traits(self) -> dict[Term, frozenset[str]]:
        whole = [x for x, own in self.networks[0].laws.items() if rows.is_discrete(own[0].law)]
        tables = [one.table for one in self.invented.values()]
        return dict.fromkeys(whole, frozenset(["integer"])) | dict.fromkeys(tables, frozenset(["chances"]))

    def filled(self, claims: Sequence[Fact], random: frozenset[Term]) -> Laws:
        """Takes over the hypotheses on the letters that get laws."""
        facts, self.rest, self.random = self.rest, [], random
        parts = parts_of(*claims, *facts)
        said = [f for f in facts if isinstance(f, Condition) and getattr(f, "quality", "") not in NATURES]
        for fact in facts:
            if isinstance(fact, Law):
                self._state(fact)
        for fact in self._from_conditional_moments(said):
            self._state(fact)
            self.special.add(dependence.INVENTED)
        ranges = [c for own in self.stated.values() for fact in own for c in _ranges(fact)]
        self._invent(parts, said, ranges)
        letters = {*self.stated, *self.invented}
        for fact in (*facts, *ranges):
            if isinstance(fact, Independent):
                self._separate(fact, letters)
            elif not isinstance(fact, Law):
                self._take(fact, letters, is_said=fact in said)
        self.families = {part.args[0] for part in parts if part.op == "apply"} & letters
        self.families |= {subject(one.coin) for one in self.invented.values() if one.cell.args}
        claimed = [symbol for symbol in symbols_of(*claims) if symbol in random]
        self.networks = dependence.networks(self, parts, claimed)
        self.special.update(dependence.special(self, parts, claimed))
        for letter in self.networks[0].laws:
            self.reads[letter] = symbols_in(f.law for network in self.networks for f in network.laws[letter])
        return self

    def _state(self, fact: Law) -> None:
        letters = letters_of(fact)
        earlier = [other for letter in letters for other in self.stated.get(letter, ())]
        is_on_other_cells = all(
            bare(other.term).op == bare(fact.term).op in ("apply", "entry")
            and (other.term, other.where) != (fact.term, fact.where)
            for other in earlier
        )
        if letters and self.random.issuperset(letters) and is_on_other_cells:
            for letter in letters:
                self.stated.setdefault(letter, []).append(fact)
        elif fact not in earlier:
            self.further.append(fact)

    def _from_conditional_moments(self, said: Sequence[Condition]) -> list[Gaussian]:
        """A normal law for each letter whose mean or variance is assumed, given letters that have laws."""
        found: dict[Term, Gaussian] = {}
        for fact in (f for f in said if isinstance(f, Relation) and f.sign == "="):
            for moment, value in ((fact.lhs, fact.rhs), (fact.rhs, fact.lhs)):
                letter, *given = moment.args if moment.op in ("expect", "var") else (moment,)
                is_open = letter in self.random and letter not in (*self.stated, *value.free)
                if (
                    is_open
                    and letter.shape.cols.constant == 1
                    and self.stated.keys() & set(symbols_in(given))
                ):
                    mean, variance = (
                        hidden(f"mean of {letter.key}", letter.shape),
                        build.identity(letter.shape.rows),
                    )
                    law = found.get(letter, Gaussian(letter, mean, variance, tuple(given)))
                    found[letter] = (
                        replace(law, mean=value) if moment.op == "expect" else replace(law, variance=value)
                    )
        return list(found.values())

    def _invent(self, parts: Sequence[Term], said: Sequence[Condition], ranges: Sequence[Condition]) -> None:
        """For letters in a density, for events, and for those that a law or a hypothesis ties to such."""
        pairs = [pair for part in parts if part.op == "density" for pair in probability.pairs_of(part)]
        wanted = [*self.stated, *symbols_in(term for term, _ in pairs), *symbols_of(*self.further)]
        wanted += _events(said)
        wanted += [s for own in self.stated.values() for fact in own for s in at_outcome(fact.law)]
        wanted = [symbol for symbol in dict.fromkeys(wanted) if symbol in self.random]
        for letter in wanted:
            near = symbols_of(*(fact for fact in said if letter in symbols_of(fact)))
            wanted += [symbol for symbol in near if symbol in self.random and symbol not in wanted]
        most_parents = min(max(len(wanted) - 1, 1), _MOST_PARENTS)
        members = {part.args[0]: part for part in parts if part.op == "apply"}
        for letter in (letter for letter in wanted if letter not in self.stated):
            indices = [build.index(f"member {k}") for k, _ in enumerate(members.get(letter, letter).args[1:])]
            cell = build.apply(letter, *indices) if indices else letter
            one = Invention(cell, range_of(letter, [*said, *ranges], self.random), most_parents)
            one = one.without_end() if any(part.op == "series" for part in parts) else one
            self.invented[letter] = one.as_table() if _is_about_entropy_alone(parts, pairs) else one

    def _separate(self, fact: Independent, letters: set[Term]) -> None:
        groups = [[s for s in symbols_in([member]) if s in self.random] for member in fact.members]
        if others := [m for m, group in zip(fact.members, groups, strict=True) if letters.isdisjoint(group)]:
            self.rest.append(replace(fact, members=tuple(others)))
        for member, group in zip(map(bare, fact.members), groups, strict=True):
            if letters.isdisjoint(group):
                continue
            is_cell = member.op in ("apply", "entry") and member.args[0] in letters
            is_repeated = has_index(member) or any(sum(s in other for other in groups) > 1 for s in group)
            if is_repeated and not is_cell:
                raise BeyondError("independence of expressions that share a random symbol")
            if is_repeated and (shared := self._shared_by(member.args[0], fact.given)):
                raise BeyondError(
                    f"the members of {member.args[0].name} are called independent, but share {shared.name}; "
                    rf"if they are so given it, write `\mid {shared.name}` after them"
                )
            if is_repeated:
                self.split.add(member.args[0])
            own = self.stated.get(subject(member), ())
            is_wider = bool(fact.given) and not (own and all(set(fact.given) <= set(f.given) for f in own))
            if is_wider or not (is_repeated or member.op == "symbol"):
                self.special.add("more was made independent than the hypotheses say")
        self.mutual.append({symbol for group in groups for symbol in group})
        for first, second in combinations(groups, 2):
            self.apart.update(pair for a in first for b in second if a is not b for pair in ((a, b), (b, a)))

    def _shared_by(self, family: Term, given: Sequence[Term]) -> Term | None:
        """A random letter, not among those given, on which the laws of several members depend."""
        lineage = [family]
        for letter in lineage:
            for fact in self.stated.get(letter, ()):
                indices = {variable for variable in fact.term.free if variable.op == "index"}
                cells = (part for part in subterms(fact.law) if part.op in ("apply", "entry", "slice"))
                own = {part.args[0] for part in cells if indices <= set(part.free)}
                parents = (s for s in at_outcome(fact.law) if s in self.random and s not in given)
                for parent in (s for s in parents if s not in lineage):
                    if parent not in own:
                        return parent
                    lineage.append(parent)
        return None

    def _take(self, fact: Fact, letters: set[Term], is_said: bool) -> None:
        """An equation on outcomes is never solved, since that would meet it only on those that are tried."""
        terms = terms_of(fact)
        is_equation = isinstance(fact, Relation) and fact.sign == "="
        if letters.isdisjoint(symbols_of(fact)):
            is_estimate = is_equation and not is_said and terms[0].contains("integral")
            (self.checks if is_estimate else self.rest).append(fact)  # type: ignore[arg-type]
        elif isinstance(fact, FunctionOf):
            raise BeyondError("an unspecified function of a letter that has a law")
        elif isinstance(fact, Condition) and getattr(fact, "quality", "") not in NATURES:
            exposed = [s for term in terms for s in at_outcome(term) if s in letters]
            (self.checks if exposed and is_equation else self.constraints).append(fact)
            self.is_constrained |= is_said
            are_events = all(s in self.coins for s in exposed)
            self.is_sampled |= is_said and not (is_equation or are_events or bound_on(fact, self.random))


def _is_about_entropy_alone(parts: Sequence[Term], pairs: Sequence[tuple[Term, Term]]) -> bool:
    """Then tables of outcomes serve as well as densities, and spare an integral in each letter."""
    moments = [part for part in parts if part.op in MOMENTS]
    are_letters = all(term is point and term.op == "symbol" for term, point in pairs)
    is_plain = are_letters and not any(part.op in (*VARYING, "pdf") for part in parts)
    return is_plain and bool(moments) and all(moment.contains("density") for moment in moments)


def _ranges(fact: Law) -> Iterator[Condition]:
    """What writing a law takes for granted."""
    law = fact.law
    found = list(rows.ranges(law) if rows.family(law) else conditions(Relation(law, "=", law)))
    if law.op == "with_density":
        body, variable = law.args
        integrals = (calculus.integral(x, variable) for x in (body, build.function("abs", body)))
        found += [Relation(integral, "=", build.ONE) for integral in integrals]
    elif law.op != "distribution":
        found.append(Relation(rows.with_each_part(law, lambda _: build.ONE), "=", build.ONE))
    for condition in found:
        is_on_members = any(map(has_index, terms_of(condition)))
        yield replace(condition, where=(*fact.where, *condition.where)) if is_on_members else condition
