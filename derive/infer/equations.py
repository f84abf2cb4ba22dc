"""The equations that a document has given so far, and the choice of those that a step may need.

An equation serves as a rule where it can: one side is replaced by the other. That costs the prover nothing,
and the witness always finds an instance.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from derive.elaborate.namesakes import at_member
from derive.terms import (
    UNIT,
    Claim,
    Condition,
    Definition,
    Fact,
    Hypothesis,
    Op,
    Origin,
    Relation,
    Term,
    build,
    fresh,
    rebuild,
    subject,
    subterms,
    terms_of,
)

if TYPE_CHECKING:
    from derive.infer.reading import Line

T = TypeVar("T")

_RECENT = 4  # how many of the latest rules for one thing are looked at
_RECENT_MENTIONS = 11
_MOST_RULES = 24


@dataclass(eq=False)
class Equation:
    hypothesis: Hypothesis
    relation: Relation
    basis: tuple[Hypothesis, ...] = ()  # what a proved one rests on
    conditions: tuple[Condition, ...] = ()
    unchecked: int = 0  # the line of a claim that it takes on trust
    is_proved: bool = False
    is_joined: bool = False  # from the first side of a chain to a later one
    slip: int = 0  # the line of the flagged step that it comes from
    is_trusted: bool = True  # if not, only the next row may follow from it
    is_weak: bool = False  # it may not mean what it seems to, so nothing is flagged on its word
    is_recalled: bool = False  # from an earlier section
    display: int = -1
    is_special: bool = False  # it may hold in one case only, as V = I does
    is_assumed: bool = False  # by the theorem or the exercise that it stands in
    expires: int | None = None  # the last display that may use it without citing it
    source: tuple[Line, Line] | None = None  # the relations that have its left side and its right side
    extra: tuple[Fact, ...] = ()  # what a further reading of it takes for granted
    rules: list[Rule] = field(default_factory=list)


class Rule(NamedTuple):
    """`key` is the symbol that it defines, or the compound side that it replaces."""

    key: Term
    definition: Definition
    equation: Equation
    parts: frozenset[Term]  # the subterms of its value

    @property
    def is_compound(self) -> bool:
        return self.key.op != "symbol"


def symbols(terms: Iterable[Term]) -> set[Term]:
    return {term for term in terms if term.op == "symbol"}


def replaced(term: Term, done: dict[Term, Term]) -> Term:
    """Replaces the subterms in `done`. Not in a derivative: an equation may hold at one point only."""
    if term not in done:
        is_kept = not term.args or term.op == "derivative"
        done[term] = term if is_kept else rebuild(term, [replaced(arg, done) for arg in term.args])
    return done[term]


def _indices(term: Term) -> tuple[Term, ...]:
    return tuple(variable for variable in term.free if variable.op == "index")


def rules_of(equation: Equation, overloaded: frozenset[Term]) -> Iterator[Rule]:
    relation = equation.relation
    if relation.sign != "=" or relation.where:
        return
    for side, value in ((relation.lhs, relation.rhs), (relation.rhs, relation.lhs)):
        parts = frozenset(subterms(value))
        if side in parts or not symbols(side.free) or not set(_indices(value)) <= set(_indices(side)):
            continue
        if side is relation.lhs and (solved := _solved(side, value)) and solved[0] not in parts:
            yield Rule(solved[0], Definition(*solved), equation, frozenset(subterms(solved[1])))
        if definition := _definition(side, value, parts, overloaded):
            yield Rule(definition.term, definition, equation, parts)
        else:
            yield Rule(side, Definition(side, value), equation, parts)


def _solved(side: Term, value: Term) -> tuple[Term, Term] | None:
    """What s is, given s / c or log s."""
    name = side.args[0] if side.args else side
    if name.op != "symbol" or not name.is_scalar or _indices(side):
        return None
    if side.op == "div" and name not in side.args[1].free:
        return name, build.mul(side.args[1], value)
    return (name, build.function("exp", value)) if (side.op, side.data) == ("function", "log") else None


def _definition(
    side: Term, value: Term, parts: frozenset[Term], overloaded: frozenset[Term]
) -> Definition | None:
    if side.op == "symbol":
        return Definition(side, value)
    if side.op == "transpose" and side.args[0].op == "symbol" and side.args[0] not in parts:
        return Definition(side.args[0], build.transpose(value))
    if side.op not in ("apply", "entry") or side.args[0].op != "symbol" or side.args[0] in parts:
        return None
    head, *arguments = side.args
    if side.op == "entry":
        row, column = arguments
        column = fresh(build.index("j"), {row, *value.free}) if head.shape.cols == UNIT else column
        is_general = row.op == column.op == "index" and row is not column
        return Definition(head, build.table(value, row, column, head.shape)) if is_general else None
    for at, argument in enumerate(arguments):
        if argument.op == "power" and argument.args[0].op == "symbol" and argument.args[1] is build.TWO:
            square = build.symbol(f"{argument.args[0].name}^2", argument.shape, origin=Origin.STAND_IN)
            if argument.args[0] not in (in_square := replaced(value, {argument: square})).free:
                arguments[at], value = square, in_square
    is_general = all(arg.op == "index" or (arg.op == "symbol" and arg in value.free) for arg in arguments)
    if is_general and len(set(arguments)) == len(arguments) and head not in overloaded:
        return Definition(head, value, tuple(arguments))
    return None


class Equations:
    def __init__(self, overloaded: frozenset[Term], parent: Equations | None = None) -> None:
        self.overloaded = overloaded  # the functions that no one formula defines, such as p
        self.labelled: dict[str, list[Equation]] = parent.labelled if parent else {}
        self.added: list[Equation] = []
        self._rules: list[dict[Term, list[Rule]]] = [{}, *(parent._rules if parent else ())]
        self._mentions: list[dict[Term, list[Equation]]] = [{}, *(parent._mentions if parent else ())]

    def add(self, equation: Equation, labels: Iterable[str] = ()) -> None:
        self.added.append(equation)
        equation.rules = list(rules_of(equation, self.overloaded))
        for rule in equation.rules:
            rules = self._rules[0].setdefault(rule.key, [])
            if equation.is_special:  # one case replaces the last, and two in one paragraph are mere examples
                last = [other.equation for other in rules[-1:] if other.equation.is_special]
                equation.is_weak |= any(e.expires is not None and e.display == equation.display for e in last)
                rules[-_RECENT:] = [other for other in rules[-_RECENT:] if not other.equation.is_special]
            rules.append(rule)
        for side in (equation.relation.lhs, equation.relation.rhs):
            for symbol in side.free:
                self._mentions[0].setdefault(symbol, []).append(equation)
        for label in labels:
            self.labelled.setdefault(label, []).append(equation)

    def rules(self, key: Term) -> list[Rule]:
        """The latest first."""
        return _latest(self._rules, key, _RECENT)

    def instances(self, call: Term) -> list[Rule]:
        """The rule for p(xᵢ) from the latest value of p(x)."""
        for equation in self.mentioning(call.args[0]) if call.style == "call" else ():
            if relation := at_member(equation.relation, call):
                return [
                    Rule(call, Definition(call, relation.rhs), equation, frozenset(subterms(relation.rhs)))
                ]
        return []

    def mentioning(self, symbol: Term) -> list[Equation]:
        return _latest(self._mentions, symbol, _RECENT_MENTIONS)


def _latest(scopes: Sequence[dict[Term, list[T]]], key: Term, count: int) -> list[T]:
    """Those of the innermost part that has any."""
    for scope in scopes:
        if key in scope:
            return scope[key][: -count - 1 : -1]
    return []


class Plan:
    """A choice of equations for one claim: rules that do not go round in a circle, and plain hypotheses."""

    def __init__(self, claim: Claim, rules: Iterable[Rule] = (), plain: Sequence[Equation] = ()) -> None:
        self.claim, self.plain = claim, tuple(plain)
        self.rules = {rule.key: rule for rule in rules}
        self._reached: dict[tuple[Term, ...], dict[Term, None]] = {}

    @property
    def signature(self) -> tuple[object, ...]:
        return frozenset((key, rule.equation) for key, rule in self.rules.items()), self.plain

    @property
    def equations(self) -> list[Equation]:
        return [*(rule.equation for rule in self.rules.values()), *self.plain]

    def copy(self, plain: Sequence[Equation] = ()) -> Plan:
        return Plan(self.claim, self.rules.values(), (*self.plain, *plain))

    def reach(self, *terms: Term) -> dict[Term, None]:
        """The subterms that are left once the rules have been applied."""
        if terms in self._reached:
            return self._reached[terms]
        found = self._reached[terms] = {}
        seen: set[Term] = set()
        pending = list(reversed(terms))
        while pending:
            term = pending.pop()
            if term not in seen:
                seen.add(term)
                if term in self.rules:
                    pending.append(self.rules[term].definition.body)
                    continue
                if not (term.op in ("apply", "entry") and term.args[0] in self.rules):
                    found[term] = None
                pending += reversed(term.args)
        return found

    def add(self, rule: Rule) -> bool:
        if rule.key in self.rules or rule.equation in self.equations or len(self.rules) >= _MOST_RULES:
            return False
        if rule.key in self.reach(rule.definition.body) or rule.key in rule.parts or self._cycles(rule):
            return False
        if is_model(rule, self) or any(rule.key is part.args[1] for part in self.parts("derivative")):
            return False
        self.rules[rule.key] = rule
        self._reached.clear()
        return True

    def _cycles(self, new: Rule) -> bool:
        reached = [new]
        for rule in reached:
            if rule is not new and new.key in rule.parts:
                return True
            reached += (
                other for key, other in self.rules.items() if key in rule.parts and other not in reached
            )
        return False

    def parts(self, *ops: Op) -> list[Term]:
        terms = (*terms_of(self.claim), *(rule.definition.body for rule in self.rules.values()))
        return [part for part in subterms(*(term for term in terms if term.contains(*ops))) if part.op in ops]

    @property
    def facts(self) -> list[tuple[Fact, Equation]]:
        """Each hypothesis, with the equation that it comes from."""
        rules = [(rule.definition, rule.equation) for rule in self.rules.values()]
        return [*rules, *((equation.relation, equation) for equation in self.plain)]


def is_model(rule: Rule, plan: Plan) -> bool:
    """Whether this is y = Xβ + ε beside a derivative or a mean of y − Xβ in β, in which y is data."""
    return any(
        (_is_fitted if part.op == "derivative" else is_data)(
            rule, plan.reach(part.args[0]).keys(), part.args[1]
        )
        for part in plan.parts("derivative", "integral", "average")
    )


def is_data(rule: Rule, inside: Set[Term], variable: Term) -> bool:
    """Under a mean the noise must be called ε, since z = μ + σu is meant to vary with u."""
    has_noise = any("epsilon" in part.name for part in symbols(rule.parts) - inside)
    return has_noise and _is_fitted(rule, inside, variable)


def _is_fitted(rule: Rule, inside: Set[Term], variable: Term) -> bool:
    """Whether this is y = Xβ + ε, for the variable β of an expression that has y and X `inside`, but no ε."""
    value = rule.definition.body
    value = value.args[0] if value.op == "table" else value
    if value.op != "add" or rule.is_compound or rule.key not in inside:
        return False
    signal = [term for term in value.args if variable in subterms(term)]
    has_noise = any(subject(term).op == "symbol" and subject(term) not in inside for term in value.args)
    return bool(signal) and has_noise and all(t.op != "neg" and symbols(t.free) <= inside for t in signal)
