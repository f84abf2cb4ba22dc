"""The draws of one mean, and what observing some of them does."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derive.terms import Term, bare, build, calculus, subject, substitute
from derive.terms.build import ONE, ZERO, div, mul, sub
from derive.terms.probability import pdf
from derive.witness.finding import BeyondError, LimitError
from derive.witness.laws import rows
from derive.witness.laws.averages import degree_of, is_condition
from derive.witness.laws.joint_laws import Draw, averaged
from derive.witness.patterns import degree_in, hidden, is_hidden

if TYPE_CHECKING:
    from derive.witness.laws.grounding import Grounding

MOST_CELLS = 40
TOO_MANY_CELLS = f"a moment passes the limit of {MOST_CELLS} random variables"


class DrawScope:
    """The draws of one mean. Observing takes one of them out, and puts its density among the `factors`."""

    def __init__(self, grounding: Grounding) -> None:
        self.grounding = grounding
        self.variables: dict[Term, Term] = {}  # for each cell
        self.draws: dict[Term, Draw] = {}  # for each variable, parents first
        self.pins: dict[Term, Term] = {}
        self.factors: list[Term] = []
        self._depth = 0

    def variable(self, cell: Term) -> Term:
        grounding = self.grounding
        cell = grounding.network.original(cell)
        if cell not in self.variables:
            self._depth += 1
            if self._depth > MOST_CELLS:
                raise LimitError(TOO_MANY_CELLS)
            law = grounding.written(grounding.network.law_of(grounding.env, cell, self.variables), self)
            variable = self.variables[cell] = hidden(f"draw {next(grounding.serial)}", cell.shape)
            self.draws[variable] = Draw(variable, law)
        return self.variables[cell]

    def _is_discrete(self, value: Term) -> bool:
        laws = [self.draws[v].law for v in value.free if v in self.draws]
        return is_condition(value) or all(map(rows.is_discrete, laws))

    def _solvable(self, value: Term) -> Term | None:
        """The last draw that the value is, or that it is affine in, and whose kind is that of the value."""
        if bare(value) in self.draws:
            return bare(value)
        is_discrete = self._is_discrete(value)
        for variable in reversed([v for v in self.draws if v in value.free]):
            is_alike = variable.is_scalar and rows.is_discrete(self.draws[variable].law) == is_discrete
            has_child = any(variable in draw.law.free for draw in self.draws.values())
            if is_alike and not has_child and degree_in(value, variable) == 1:
                return variable if not is_discrete or bare(value).op == "add" else None
        return None

    def can_observe(self, value: Term) -> bool:
        return self._is_discrete(value) or self._solvable(value) is not None

    def observe(self, value: Term, point: Term) -> bool:
        """Takes the value to be at the point. False if earlier observations have left nothing open in it."""
        value = substitute(value, self.pins)
        if self.draws.keys().isdisjoint(value.free):
            return False
        variable, is_discrete = self._solvable(value), self._is_discrete(value)
        if variable is None:
            if not is_discrete:
                raise BeyondError("a continuous condition that is not affine in a random letter")
            self.factors.append(calculus.indicator(value, "=", point))
            return True
        if bare(value) is not variable:
            start, end = (substitute(value, {variable: x}) for x in (ZERO, ONE))
            point = div(sub(point, start), sub(end, start))
            self.factors += [] if is_discrete else [build.inverse(build.function("abs", sub(end, start)))]
        pin = {variable: point}
        self.factors = [pdf(self.draws.pop(variable).law, point), *(substitute(x, pin) for x in self.factors)]
        self.draws = {v: Draw(v, substitute(law, pin)) for v, law in self.draws.values()}
        self.pins = {**{v: substitute(x, pin) for v, x in self.pins.items()}, **pin}
        return True

    def fixed_and_varying(self) -> tuple[list[Term], list[Term]]:
        """The factors without a draw in them, and the others."""
        fixed = [factor for factor in self.factors if self.draws.keys().isdisjoint(factor.free)]
        return fixed, [factor for factor in self.factors if factor not in fixed]

    def mean(self, body: Term) -> Term:
        """Integrals stand innermost, where it shows if they diverge."""

        def rank(draw: Draw) -> int:
            is_light = rows.family(draw.law) not in ("", *rows.HEAVY_TAILED)
            return 0 if rows.is_finite(draw.law) else 2 - (is_light and degree_of(body, draw.variable) < 99)

        pending, ordered = dict(self.draws), []
        while pending:
            ready = [draw for draw in pending.values() if pending.keys().isdisjoint(draw.law.free)]
            ordered.append(pending.pop(min(ready, key=rank).variable))
        for draw in reversed(ordered):
            body = _by_halves(body, draw) if _is_invented_coin(draw.law) else averaged(body, [draw])
        return body


def centred_lowness(draw: Draw) -> Term:
    """A function of the draw that has the mean 0, and lies between -1 and 1."""
    _, lower, upper = rows.support(draw.law)
    middle = div(build.add(lower, upper), build.TWO) if rows.family(draw.law) == "uniform" else build.HALF
    is_low = calculus.indicator(draw.variable, "≤", lower if rows.is_discrete(draw.law) else middle)
    return sub(is_low, averaged(is_low, [draw]))


def _is_invented_coin(law: Term) -> bool:
    """Whether it is one of the witness's own, whose chance is an entry of a hidden table."""
    return rows.family(law) == "Bernoulli" and law.args[0].op == "entry" and is_hidden(subject(law.args[0]))


def _by_halves(body: Term, coin: Draw) -> Term:
    """The mean as a plain sum, which an integral around it can evaluate quickly."""
    if coin.variable not in body.free:
        return body
    chance = coin.law.args[0]
    halves = [(chance, ONE), (sub(ONE, chance), ZERO)]
    parts = [
        (mul(w, substitute(body, {coin.variable: x})), calculus.indicator(w, ">", ZERO)) for w, x in halves
    ]
    return build.add(*(calculus.cases([part], build.zeros(body.shape)) for part in parts))
