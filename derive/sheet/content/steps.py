"""The steps of chains: the part of `ex` that `.eq(...)` and its kin write on."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING, cast

import sympy

from derive import symbolic, typeset
from derive.sheet.content.assumptions import conditioned
from derive.sheet.content.chains import LAW, PROPORTIONAL, AsPrinted, Chain, ChainSide, Mode, SheetStep
from derive.sheet.content.notation import Notation
from derive.sheet.content.premises import Premises
from derive.sheet.content.statements import Expr, FormulaRow, Premise, Printed, Quotable
from derive.sheet.errors import SheetError, here
from derive.symbolic.objects.operands import listed
from derive.terms import Claim, ShapeError, Sign, Term, UnsupportedError, build, gaussian, relate
from derive.terms.probability import distributed, pairs_of

if TYPE_CHECKING:
    from derive.sheet.content.draft import Draft

_CONSTANT = r" + \mathrm{const}"


class Steps(Premises):
    def __init__(self, before: Premises | None, notation: Notation) -> None:
        super().__init__(before, notation)
        self._goals: list[Chain] = []
        self._begun: list[Chain] = []

    def add_step(self, chain: Chain, sign: Sign, rhs: Expr, by: object) -> Chain:
        if chain.up_to:
            if sign != "=":
                raise SheetError(f'{sign} says nothing after "+ const"')
            return self._add_offset(chain, rhs, chain.up_to, by)
        right = _decimal(rhs) if sign == "≈" else self._side(rhs)
        left, latex = chain.end, typeset.SIGNS[sign]
        chain = self._extend(chain, latex, right.shown, lambda: relate(left.term, sign, right.term), by)
        chain.end = right
        return chain

    def add_normal(self, chain: Chain, mean: Expr, variance: Expr, by: object) -> Chain:
        subject, first, second = chain.end, self._side(mean), self._side(variance)
        name = r"\mathcal{N}" if "N" in chain.letters else "N"
        law = FormulaRow((name, r"\left(", first.shown, ", ", second.shown, r"\right)"))
        return self._extend(chain, LAW, law, lambda: gaussian(subject.term, first.term, second.term), by)

    def add_law(self, chain: Chain, law: Expr, given: Expr, by: object) -> Chain:
        subject, named, known = chain.end, self._law(law), [self._side(each) for each in listed(given)]
        if known:  # the condition stands beside the subject, so the law has a row of its own
            chain = self._chain(chain.mode, chain.rhs) if chain.steps else chain
            chain.end = replace(subject, shown=conditioned(subject, known))
        chain = self._extend(
            chain,
            LAW,
            named.shown,
            lambda: distributed(subject.term, named.term, [k.term for k in known]),
            by,
        )
        if isinstance(law, sympy.Basic) and all(step.sign in ("=", LAW) for step in chain.steps):
            chain.conclusion = symbolic.distributed(chain.lhs, law, given)
        return chain

    def add_proportion(self, chain: Chain, rhs: Expr, variables: Expr, by: object) -> Chain:
        if chain.up_to:
            raise SheetError('∝ says nothing after "+ const"')
        left, right, varied = chain.end, self._side(rhs), self._variables(variables)
        named = f"{PROPORTIONAL}{_subscript(varied)}"
        sign = PROPORTIONAL if _is_function_of(chain.start, varied) and self._goes_on(chain) else named
        chain = self._extend(chain, sign, right.shown, lambda: _as_printed(left, f" {named} ", right, ""), by)
        chain.end = right
        return chain

    def add_offset(self, chain: Chain, rhs: Expr, variables: Expr, by: object) -> Chain:
        return self._add_offset(chain, rhs, self._variables(variables), by)

    def _add_offset(self, chain: Chain, rhs: Expr, varied: tuple[Term, ...], by: object) -> Chain:
        left, right, named = chain.end, self._side(rhs), _CONSTANT + _subscript(varied)
        is_clear = _is_function_of(chain.start, varied) and self._goes_on(chain)
        shown = FormulaRow((right.shown, _CONSTANT if is_clear else named))
        chain = self._extend(chain, "=", shown, lambda: _as_printed(left, " = ", right, named), by)
        chain.end, chain.up_to = right, varied
        return chain

    def _variables(self, variables: Expr) -> tuple[Term, ...]:
        terms = tuple(map(self._term, listed(variables)))
        if not terms or any(term.op != "symbol" for term in terms):
            raise SheetError("this needs the symbol that varies, or a list of them")
        return terms

    def _goes_on(self, chain: Chain) -> bool:
        """Whether its next step is in the same display. If something came between, a new one begins."""
        return not chain.steps or self.blocks[-1] is chain

    def _chain(self, mode: Mode, start: Expr) -> Chain:
        side = self._side(start)
        self._begun.append(Chain(cast("Draft", self), mode, side, side, here(), letters=self.letters))
        return self._begun[-1]

    def _extend(
        self, chain: Chain, sign: str, right: Quotable, make: Callable[[], Claim | AsPrinted], by: object
    ) -> Chain:
        self._require_open()
        if not self._goes_on(chain):
            chain = self._chain(chain.mode, chain.rhs)
        if not chain.steps:
            self._add(chain)
            chain.premises = tuple(self.premises)
            if chain.mode == "goal":
                self._goals.append(chain)
        claim: Claim | AsPrinted | ShapeError | UnsupportedError
        try:
            claim = make()
        except (ShapeError, UnsupportedError) as error:
            claim = error
        reasons = None if by is None else tuple(self._reasons(by, chain))
        chain.steps.append(SheetStep((chain.end.shown, right), sign, claim, reasons, here()))
        return chain

    def _reasons(self, by: object, chain: Chain) -> Iterator[Premise | Chain]:
        if isinstance(by, Premise | Chain):
            needs: Iterable[Premise] = [by] if isinstance(by, Premise) else by.rests_on
            if isinstance(by, Chain) and (by.mode not in ("show", "skip") or by is chain):
                raise SheetError("`by` can cite only a result that has already been shown")
            if any(premise not in self.premises for premise in needs):
                raise SheetError(f"`by` cites {by}, whose hypotheses are not in force here")
            yield by
        elif isinstance(by, list | tuple):
            for reason in by:
                yield from self._reasons(reason, chain)
        elif (premise := self._premise_of(by)) and premise.kind == "definition":
            yield premise
        else:
            raise SheetError(f"`by` takes assumptions, results and defined symbols, and not {by!r}")


def _subscript(variables: Sequence[Term]) -> str:
    return f"_{{{', '.join(map(typeset.latex, variables))}}}"


def _is_function_of(head: ChainSide, variables: Sequence[Term]) -> bool:
    """Whether the head of a chain shows its variables, as f(θ) and log p(θ | x) do."""
    term = head.checked
    if isinstance(term, Exception):
        return False
    if (term.op, term.data) == ("function", "log"):
        term = term.args[0]
    if term.op == "density":
        return pairs_of(term)[: term.data] == [(variable, variable) for variable in variables]
    return term.op == "apply" and term.style == "call" and term.args[1:] == tuple(variables)


def _as_printed(left: ChainSide, sign: str, right: ChainSide, rest: str) -> AsPrinted:
    relate(left.term, "=", right.term)  # each side must be known, and their shapes must agree
    return AsPrinted(FormulaRow((left.shown, sign, right.shown, rest)))


def _decimal(value: object) -> ChainSide:
    digits = str(value).removeprefix("-")
    if not re.fullmatch(r"\d+(\.\d+)?", digits):
        raise SheetError(f"`approx` takes a decimal, such as 0.97, and not {value}")
    number = build.number(Fraction(digits), digits)
    term = number if digits == str(value) else build.neg(number)
    return ChainSide(float(str(value)), term, Printed(str(value)))
