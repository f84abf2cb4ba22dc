"""What an exercise shows: chains of steps."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from derive import symbolic, typeset
from derive.sheet.content.notation import ReservedNames
from derive.sheet.content.statements import (
    Expr,
    FormulaRow,
    Premise,
    Quotable,
    Reference,
    Relating,
    hypotheses_of,
)
from derive.sheet.errors import SheetError
from derive.terms import (
    Claim,
    Hypothesis,
    Place,
    Relation,
    ShapeError,
    Sign,
    Term,
    UnsupportedError,
    relate,
)

if TYPE_CHECKING:
    from derive.sheet.content.draft import Draft

Mode = Literal["show", "goal", "wrong", "skip"]
LAW = r"\sim"
PROPORTIONAL = r"\propto"
_ORDERS: tuple[tuple[Sign, Sign], ...] = (("≤", "<"), ("≥", ">"), ("⪯", "≺"), ("⪰", "≻"))


@dataclass(frozen=True)
class ChainSide:
    """An expression as the author gave it, as it is checked, and as it is printed."""

    expression: Expr
    checked: Term | ShapeError | UnsupportedError
    shown: Quotable

    @property
    def term(self) -> Term:
        if isinstance(self.checked, Exception):
            raise self.checked
        return self.checked


@dataclass(frozen=True)
class AsPrinted:
    """A claim that is made by reading this formula, as in a document: ∝, and "+ const"."""

    formula: Quotable


@dataclass(eq=False)
class SheetStep:
    """One relation sign of a chain."""

    sides: tuple[Quotable, Quotable]
    sign: str
    claim: Claim | AsPrinted | ShapeError | UnsupportedError
    by: tuple[Premise | Chain, ...] | None
    place: Place

    @property
    def left(self) -> str:
        return self.sides[0].latex

    @property
    def right(self) -> str:
        return self.sides[1].latex

    @property
    def latex(self) -> str:
        return f"{self.left} {self.sign} {self.right}"


def _of_the_check(member: str) -> property:
    return property(lambda chain: getattr(chain.check(), member))


@dataclass(eq=False, repr=False)
class Chain(Quotable, Relating["Chain"]):
    """Steps in a row, each checked on its own. As a statement, it relates its two ends."""

    draft: Draft
    mode: Mode
    start: ChainSide
    end: ChainSide
    place: Place
    steps: list[SheetStep] = field(default_factory=list)
    premises: tuple[Premise, ...] = ()  # those in force where it is checked
    boxed: bool = False
    up_to: tuple[Term, ...] = ()  # after "+ const", the variables in which it is constant
    conclusion: Expr = None  # what it says of its first side, if it ends in a law
    letters: ReservedNames = field(default_factory=ReservedNames)

    def _relate(self, sign: Sign, rhs: Expr, by: object) -> Chain:
        return self.draft.add_step(self, sign, rhs, by)

    def normal(self, mean: Expr, variance: Expr, by: object = None) -> Chain:
        """The last side has this normal law."""
        return self.draft.add_normal(self, mean, variance, by)

    def sim(self, law: Expr, by: object = None, *, given: Expr = ()) -> Chain:
        """The last side has this law, given some random expressions: `sim(law("Gamma", a, b), given=x)`."""
        return self.draft.add_law(self, law, given, by)

    def propto(self, rhs: Expr, variables: Expr, by: object = None) -> Chain:
        """The ratio of the sides does not depend on the variable, or on any of a list."""
        return self.draft.add_proportion(self, rhs, variables, by)

    def eq_plus_const(self, rhs: Expr, variables: Expr, by: object = None) -> Chain:
        """The difference of the sides does not depend on them. Each later `eq` keeps the "+ const"."""
        return self.draft.add_offset(self, rhs, variables, by)

    def box(self) -> Chain:
        """Frames the last side, as the answer."""
        self.boxed = True
        return self

    @property
    def number(self) -> Reference:
        return Reference(self)

    @property
    def lhs(self) -> Expr:
        return self.start.expression

    @property
    def rhs(self) -> Expr:
        return self.end.expression

    @property
    def latex(self) -> str:
        return self.so_far().latex

    def so_far(self) -> Quotable:
        """The statement that relates its two ends, as they are now."""
        if self._is_relation or not self.steps:
            return FormulaRow((self.start.shown, f" {typeset.SIGNS[self.sign]} ", self.end.shown))
        signs = list(dict.fromkeys(step.sign for step in self.steps if step.sign != "=")) or ["="]
        if len(signs) > 1 or (signs == [LAW] and self.steps[-1].sign != LAW):
            raise SheetError(f"a chain with the signs {' '.join(signs)} says nothing about its two ends")
        return FormulaRow((self.steps[0].sides[0], f" {signs[0]} ", self.steps[-1].sides[1]))

    @property
    def _is_relation(self) -> bool:
        return not any(step.sign == LAW or isinstance(step.claim, AsPrinted) for step in self.steps)

    @property
    def sign(self) -> Sign:
        """The relation between its two ends."""
        signs = {latex: sign for sign, latex in typeset.SIGNS.items()}
        if not self.steps or not self._is_relation:
            raise SheetError("this chain is not a relation between two sides")
        return _composed([signs[step.sign] for step in self.steps])

    def check(self) -> symbolic.Result:
        """What `derive.check` says of its two ends, under its hypotheses."""
        if self.conclusion is not None:
            return symbolic.check(self.conclusion, given=self)
        return symbolic.check(self.lhs, self.rhs, given=self, relation=self.sign)

    def __bool__(self) -> bool:
        """So that `assert result` is a test, as it is for `derive.check`."""
        return self.check().proved

    verdict, proved, proof = map(_of_the_check, ("verdict", "proved", "proof"))
    uses, conditions, counterexample = map(_of_the_check, ("uses", "conditions", "counterexample"))

    def subs(self, *replacements: Any) -> symbolic.Result:
        """The verdict on a special case: `subs(m, p)` or `subs({rho: 0.5})`."""
        return self.check().subs(*replacements)

    def without(self, *hypotheses: Any) -> symbolic.Result:
        """The verdict with fewer hypotheses."""
        return self.check().without(*hypotheses)

    def function(self, *arguments: Expr) -> Callable[..., Any]:
        """The right side as a NumPy function of these symbols."""
        return symbolic.numpy_function(self.rhs, arguments, given=self)

    @property
    def relation(self) -> Relation:
        return relate(self.start.term, self.sign, self.end.term)

    @property
    def rests_on(self) -> tuple[Premise, ...]:
        """The assumptions that its steps may use, directly or through the results that they cite."""
        return tuple(dict.fromkeys(premise for step in self.steps for premise in self.allowed(step)))

    def allowed(self, step: SheetStep) -> tuple[Premise, ...]:
        if step.by is None:
            return tuple(premise for premise in self.premises if premise.needs_citing)
        cited = (reason.rests_on if isinstance(reason, Chain) else [reason] for reason in step.by)
        return tuple(premise for premises in cited for premise in premises)

    def _hypotheses_(self) -> tuple[Hypothesis, ...]:
        return hypotheses_of(self.premises)

    def __repr__(self) -> str:
        if not self.steps:
            return typeset.plain(self.start.shown.latex)
        first, *rest = (typeset.plain(f"{step.sign} {step.right}").strip() for step in self.steps)
        left = typeset.plain(self.steps[0].left)
        return "\n  ".join([left, first, *rest]) if rest else f"{left} {first}"

    def _repr_latex_(self) -> str:
        rows = r" \\ ".join(f"&{step.sign} {step.right}" for step in self.steps)
        return rf"$\displaystyle \begin{{aligned}} {self.start.shown.latex} {rows} \end{{aligned}}$"

    def _fragment_(self) -> str:
        from derive.sheet.page.tex import chain_fragment

        return chain_fragment(self)


def _composed(signs: Sequence[Sign]) -> Sign:
    others = [sign for sign in signs if sign != "="]
    if len(others) < 2:
        return others[0] if others else "="
    for weak, strict in _ORDERS:
        if {*others} <= {weak, strict}:
            return strict if strict in others else weak
    raise SheetError(f"a chain with the signs {' '.join(others)} says nothing about its two ends")
