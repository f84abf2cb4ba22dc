"""First-order conditions: a gradient that is set to zero is no identity, and later steps may rest on it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from derive.document.judge import Judge
from derive.elaborate.definitions import Name
from derive.elaborate.expressions import nodes
from derive.elaborate.premises import antecedents
from derive.elaborate.sites import Site
from derive.elaborate.spoiled import stem
from derive.terms import (
    Claim,
    Hypothesis,
    Relation,
    Term,
    build,
    is_equation,
    map_fact,
    relate,
    stationary_side,
    substitute,
    subterms,
    symbols_of,
    terms_of,
    variables_of,
)
from derive.verify import Cause, Outcome, Verdict, together, unknown

_CUE = re.compile(
    r"(?i)\b(set|setting|equat(e|ing)|put|putting)\b.*\b(zero|0|null)\b|\bvanish|first.order|\bFOCs?\b"
    r"|stationar|critical point|normal equation|\b(at|for) (the|a|an) (optim|minim|maxim)"
)


class _Gradient(NamedTuple):
    """`condition` says that it is zero. Until the author sets it so, that only excuses a step."""

    term: Term
    condition: Hypothesis
    is_set: bool = False


def _is_cued(site: Site) -> bool:
    return site.is_demanded or bool(_CUE.search(f"{site.lead_in} {site.chain.words}"))


def _is_identity(site: Site, variable: Term) -> bool:
    """Whether the equation is claimed at every value of the variable, with ≡ or "for all"."""
    ranges = (
        chain.sides[0] for chain in site.chain.conditions if not chain.signs or chain.signs[0].op == "in"
    )
    return site.sign.op == "≡" or variable.name in nodes.spellings(ranges)


def _at_zero(outcome: Outcome) -> Outcome:
    return replace(outcome, message=outcome.message or "where the gradient is zero")


class Stationarity:
    """The gradients of the function that was last differentiated, one for each variable."""

    def __init__(self, judge: Judge) -> None:
        self.judge, self.scope = judge, judge.scope

    @property
    def _gradients(self) -> dict[Term, _Gradient]:
        gradients: dict[Term, _Gradient] = self.scope.notes.get("gradients", {})
        return gradients

    def _keep(self, slope: Term, site: Site, *, is_set: bool) -> None:
        body, variable, _ = slope.args
        same = {v: gradient for v, gradient in self._gradients.items() if gradient.term.args[0] is body}
        if is_set or variable not in same:
            condition = Hypothesis(relate(slope, "=", build.ZERO), place=site.place)
            self.scope.note("gradients", {**same, variable: _Gradient(slope, condition, is_set)})

    def lapse(self) -> None:
        """From here on the gradients only excuse a step, until they are set to zero again."""
        if self._gradients:
            self.scope.note("gradients", {v: g._replace(is_set=False) for v, g in self._gradients.items()})

    def reconsidered(self, site: Site, outcome: Outcome, local: Sequence[Hypothesis]) -> Outcome:
        """The outcome of a step, given that it may state such a condition or follow from one."""
        claim = outcome.claim if len(site.claims) == 1 else None
        slope = self._slope(site)
        if slope is not None:
            self._keep(slope, site, is_set=False)
        if outcome.verdict is not Verdict.REFUTED or claim is None or site.mark in ("wrong", "goal"):
            return outcome
        is_cued = _is_cued(site)
        if slope is None:
            return self._consequence(site, claim, outcome, local, is_cued)
        if (
            not isinstance(claim, Relation)
            or claim.sign != "="
            or not any(map(build.is_zero, terms_of(claim)))
            or (_is_identity(site, slope.args[1]) and not is_cued)
        ):
            return outcome
        if site.before is not None and build.is_zero(claim.lhs):  # the chain goes on from the zero
            site.rests_on = (*local, *(gradient.condition for gradient in self._gradients.values()))
            return _at_zero(self.judge.decide(claim, site.rests_on))
        if self.judge.decide(claim, [Hypothesis(claim)]).verdict is not Verdict.PROVED:
            return unknown(
                Cause.NO_INSTANCE, "it is no identity, and no point was found at which it holds", claim
            )
        if is_cued or site.before is not None or not site.is_last:
            self._keep(slope, site, is_set=True)
            return Outcome(Verdict.STATED, Cause.PREMISE, f"a condition on {slope.args[1].name}", claim)
        why = f"it is no identity; if it is a condition on {slope.args[1].name}, put `derive: given` above it"
        return unknown(Cause.MAY_BE_PREMISE, why, claim)

    def premise(self, site: Site) -> Outcome | None:
        """The outcome of an equation in front of ⇒, where that is put forward as the condition."""
        gradients, claim = self._meant(site), site.claims[0]
        if (
            not (_is_cued(site) or self._is_next(site))
            or not isinstance(claim, Relation)
            or claim.sign != "="
        ):
            return None
        sides = [self.scope.unfold(side) for side in terms_of(claim)]
        has_variable = any(variable in side.free for side in sides for variable in gradients)
        if not has_variable or any(part.op == "derivative" for part in subterms(*sides)):
            return None
        conditions = [gradient.condition for gradient in gradients.values()]
        there = self.judge.decide(claim, conditions)
        if there.verdict is Verdict.PROVED:
            site.rests_on = tuple(conditions)
            return _at_zero(there)
        why = "it is not shown to hold where the gradient is zero; `derive: given` would assume it"
        return unknown(Cause.MAY_BE_PREMISE, why, claim)

    def _meant(self, site: Site) -> dict[Term, _Gradient]:
        """The last gradients, unless the sentence before the step names another function or variable."""
        gradients, letters = self._gradients, map(self.scope.names.get, site.differentiated)
        named = {letter.term for letter in letters if letter and letter.term and not letter.is_count}
        terms = (gradient.term for gradient in gradients.values())
        own = {free for term in terms for free in (*term.free, *self.scope.unfold(term).free)}
        variables = named.difference(self.scope.definitions)
        return gradients if named <= own and not (variables and variables.isdisjoint(gradients)) else {}

    def _is_next(self, site: Site) -> bool:
        """Whether the step before this one sets a gradient to zero, or follows from that."""
        above = site.first.above
        return above is not None and any(
            gradient.is_set
            and (gradient.condition.place == above.place or gradient.condition in above.rests_on)
            for gradient in self._gradients.values()
        )

    def solution(self, site: Site, name: Name) -> Outcome | None:
        """The outcome of ŵ = …, where that is put forward as solving the condition or the equation on w."""
        equations = [h.fact for above in antecedents(site) for h in (*above.supplies, *above.rests_on)]
        if not equations and (self._is_next(site) or _CUE.search(site.lead_in)):
            equations = [gradient.condition.fact for gradient in self._gradients.values()]
        letter = self.scope.names.get(name.key)
        if letter is None or letter.term is None or letter.parameters:
            return None
        value = self.scope.unfold(letter.term)
        unfolded = [map_fact(equation, self.scope.unfold) for equation in equations]
        variables = (v for v in symbols_of(*unfolded) if v.name == stem(name.text) and v.shape == value.shape)
        if (variable := next(variables, None)) is None or variable in value.free:
            return None
        own = [fact for fact in unfolded if variable in variables_of(fact)]
        solved = [map_fact(fact, partial(substitute, values={variable: value})) for fact in own]
        outcome = together([self.judge.decide(fact) for fact in solved if isinstance(fact, Claim)])
        if outcome.verdict is Verdict.PROVED:
            return replace(
                outcome, message=f"defines {name.text}, which solves the equation on {variable.name}"
            )
        return unknown(
            Cause.NO_PROOF,
            f"it defines {name.text}, which is not shown to solve the equation on {variable.name}",
        )

    def _slope(self, site: Site) -> Term | None:
        """The first derivative that this chain works out, in a variable that nothing has fixed."""
        link: Site | None = site
        while link is not None:
            for side in (side for claim in link.claims for side in terms_of(claim)):
                slope = stationary_side(
                    Relation(self.scope.unfold(side) if side.op == "symbol" else side, "=", build.ZERO)
                )
                if slope is not None and self._is_free(slope):
                    return slope
            link = link.before
        return None

    def _is_free(self, slope: Term) -> bool:
        body, variable, point = slope.args
        equations = (h.fact for h in self.scope.near([variable, *body.free]) if isinstance(h.fact, Relation))
        is_fixed = variable in self.scope.definitions or any(
            equation.sign == "=" and variable in terms_of(equation) for equation in equations
        )
        is_first = not any(part.op == "derivative" for part in subterms(body))
        return point is variable and is_first and not is_fixed and variable in self.scope.linked(body.free)

    def _consequence(
        self, site: Site, claim: Claim, outcome: Outcome, local: Sequence[Hypothesis], is_cued: bool
    ) -> Outcome:
        sides = [self.scope.unfold(side) for side in terms_of(claim)]
        if any(part.op == "derivative" for part in subterms(*sides)):
            return outcome
        gradients = self._meant(site)
        variables = [variable for variable in gradients if any(variable in side.free for side in sides)]
        if not variables:
            is_whole = site.before is None or build.is_zero(terms_of(claim)[-1])
            if is_cued and is_whole and is_equation(claim):
                self.scope.note("unchecked condition", Hypothesis(claim, place=site.place))
                return unknown(
                    Cause.MAY_BE_PREMISE,
                    "it may be a first-order condition, but no gradient stands before it",
                    claim,
                )
            return self._after_unchecked(claim, outcome, local)
        is_set = is_cued or any(gradient.is_set for gradient in gradients.values())
        is_drawn = is_cued or site.statement[0].is_implied
        is_two_sided = all(variable in side.free for side in sides for variable in variables)
        if site.chain.conditions or (is_two_sided and not is_set):
            return outcome
        conditions = [gradient.condition for gradient in gradients.values()]
        there = self.judge.decide(claim, [*local, *conditions])
        if there.verdict is Verdict.REFUTED:
            return there if is_set else outcome
        if there.verdict is not Verdict.PROVED:
            return (
                there if is_set and there.verdict is Verdict.UNKNOWN else self._excused(claim, conditions[0])
            )
        if is_two_sided and not is_drawn:  # it looks like an identity, which may hold there by chance
            return self._excused(claim, conditions[0])
        if is_cued:
            self.scope.note("gradients", {v: g._replace(is_set=True) for v, g in gradients.items()})
        elif not all(gradient.is_set for gradient in gradients.values() if gradient.condition in there.uses):
            return self._excused(claim, conditions[0])
        site.rests_on = tuple(conditions)
        return _at_zero(there)

    def _after_unchecked(self, claim: Claim, outcome: Outcome, local: Sequence[Hypothesis]) -> Outcome:
        condition: Hypothesis | None = self.scope.notes.get("unchecked condition")
        if condition is None or self.judge.decide(claim, [*local, condition]).verdict is Verdict.REFUTED:
            return outcome
        assert condition.place is not None
        return unknown(
            Cause.UNCHECKED_PREMISE,
            f"it may rest on line {condition.place.line}, which is not checked",
            claim,
        )

    @staticmethod
    def _excused(claim: Claim, condition: Hypothesis) -> Outcome:
        assert condition.place is not None
        line = condition.place.line
        return unknown(
            Cause.MAY_BE_PREMISE,
            f"it is no identity, but may hold where the gradient of line {line} is zero",
            claim,
        )
