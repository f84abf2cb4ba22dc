"""Two sides and a sign, as claims: relations, laws, ± and ∝."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, product
from typing import Generic, NamedTuple, TypeVar

from derive.elaborate import constants, spaces
from derive.elaborate.expressions import brackets, nodes
from derive.elaborate.expressions.analysis import conditions as conditions_of
from derive.elaborate.expressions.analysis import laws, samples, variables
from derive.elaborate.expressions.analysis.laws import named_law
from derive.elaborate.expressions.expr import Expr, Letter, NotationError, is_zero
from derive.elaborate.expressions.lowering import Lowering
from derive.elaborate.expressions.nodes import bare, items, marks_of
from derive.elaborate.expressions.resolver import Resolver
from derive.elaborate.expressions.shapes import Shapes
from derive.syntax import Node, RelationChain, spell
from derive.syntax import Sign as WrittenSign
from derive.terms import (
    UNIT,
    Claim,
    Fact,
    Relation,
    ShapeError,
    Sign,
    Term,
    UnsupportedError,
    build,
    is_restriction,
    probability,
    relate,
    spectra,
    variables_of,
)
from derive.terms.proportion import up_to_constant

EQUALS = ("=", ":=", "=:", "≡")
SIGNS: dict[str, Sign] = {
    **dict.fromkeys(EQUALS, "="),
    "!=": "≠", "<": "<", "<=": "≤", ">": ">", ">=": "≥", "⪯": "⪯", "⪰": "⪰", "≺": "≺", "≻": "≻", "≈": "≈",
}  # fmt: skip
_MOST_DOUBTS = 3
_MOST_DEPTH = 100

AsFunctionOf = Callable[[Term, Term], Term]  # a term with all written out that varies with a variable
Said = TypeVar("Said", bound=Fact)


@dataclass
class Statement:
    """`parts` are pairs of sides; for ∼, the subject, its law and the conditions."""

    sign: str
    parts: tuple[Expr, ...]
    variables: tuple[Letter, ...] = ()  # of ∝, or of an equation up to a constant
    is_normal: bool = False  # whether the pairs are the means and the variances of two normal laws

    @property
    def pairs(self) -> Iterator[tuple[Expr, Expr]]:
        return zip(self.parts[::2], self.parts[1::2], strict=True)

    def constrain(self, shapes: Shapes) -> None:
        if self.sign == "~":
            shapes.equate(self.parts[:2])
            for condition in self.parts[2:]:
                shapes.visit(condition)
        else:
            found = [shapes.equate(pair) for pair in self.pairs]
            for pair in self.pairs:  # tr A = tr Iₙ gives A its order
                if {side.op for side in pair} == {"trace"} and pair[1].args[0].op == "identity":
                    shapes.prefer(*(side.args[0].shape.rows for side in pair))
            if self.is_normal and not all(map(is_zero, self.parts[:2])):
                shapes.prefer(found[0].rows, found[1].rows)

    def claims(self, lower: Lowering, as_function_of: AsFunctionOf) -> tuple[Claim, ...]:
        """They must all hold."""
        if self.sign == "~":
            subject, drawn_from, *given = map(lower, self.parts)
            return (probability.distributed(subject, drawn_from, given),)
        if self.variables:
            return (_up_to_constant(self, lower, as_function_of),)
        return tuple(claim for pair in self.pairs for claim in _relations(pair, SIGNS[self.sign], lower))


def statement(
    read: Resolver,
    left: Node,
    sign: str,
    right: Node,
    chain: Sequence[Node] = (),
    script: Sequence[Node] = (),
) -> Statement:
    """The sign "law" compares two laws, argument by argument.

    `chain` has the sides of the whole chain, and `script` the letters under a ∝.
    """
    head = chain[0] if chain else left
    if sign == "law":
        first, second = named_law(left), named_law(right)
        if first and second and first.family == second.family and len(first[1]) == len(second[1]):
            parts = tuple(read(node) for pair in zip(first[1], second[1], strict=True) for node in pair)
            return Statement("=", parts, is_normal=first.family == "normal" and len(parts) == 4)
        if not read.reads_analysis:
            raise UnsupportedError("a comparison of different kinds of law")
        return _drawn(read, head, right)
    if sign == "~":
        return _drawn(read, left, right)
    if sign in EQUALS and (slopes := constants.slopes(read, left, right, chain)):
        return Statement("=", slopes)
    sides = [constants.without_constant(side) for side in (left, right)]
    if sign == "∝" or (sign in EQUALS and sides != [left, right]):
        letters = constants.varying(read, head, sides[1], script or constants.named_by_constant(left, right))
        values = [letter for letter in letters if letter.value_of]
        if sign == "∝":
            sides = [samples.unnormalised(read, side, [letter.name for letter in letters]) for side in sides]
        parts = tuple(variables.read_under(read, values, side) for side in sides)
        return Statement("∝" if sign == "∝" else "=", parts, tuple(letters))
    if sign in (*EQUALS, "subset") and are_events(read, left, right):
        events = (conditions_of.condition(read, side) for side in sides)
        return Statement("<=" if sign == "subset" else "=", tuple(events))
    if sign not in SIGNS:
        raise UnsupportedError("this relation")
    if read.is_loose and sign in EQUALS and _lists_its_entries(read, left, right):
        return Statement(sign, (read.side(left), brackets.column(read, right.args[0])))
    return Statement(sign, (read.side(left), read.side(right)))


def _lists_its_entries(read: Resolver, name: Node, listed: Node) -> bool:
    """Whether this is x = (x₁, …, xₙ) for a column x, which is written in a row only to save space."""
    if name.kind != "symbol" or not nodes.is_bracket(listed, "([") or listed.args[0].kind != "range":
        return False
    is_own = all(
        end.kind == "sub" and f"{{{end.args[0].text}}}" in f"{{{name.text}}}" for end in listed.args[0].args
    )
    return is_own and read.shapes.shape(read.shapes.visit(read(name))).cols == UNIT


def are_events(read: Resolver, *sides: Node) -> bool:
    """Whether the sides are sets of outcomes. An Ω or a product alone need not be one."""
    if not read.reads_analysis or all(side.kind == "product" or side.text == r"\Omega" for side in sides):
        return False
    return all(conditions_of.is_condition(read, side) for side in sides) and any(
        read.is_event(part) for side in sides for part in side.walk() if nodes.is_name(part)
    )


def _drawn(read: Resolver, left: Node, right: Node) -> Statement:
    left = bare(left)
    subject, given = (left.args[0], items(left.args[1])) if left.kind == "given" else (left, ())
    if not read.reads_analysis and (
        not (found := named_law(right)) or not found.is_known or found.family != "normal"
    ):
        raise UnsupportedError("a law other than a normal one")
    if posterior := samples.posterior(read, subject, given):
        return Statement("=", (posterior, Expr("pdf", laws.law(read, right, subject), read(subject))))
    given, right = laws.with_values_given(read, given, right)
    factor, right = laws.without_factor(read, right, subject)
    value = Expr("div", read(subject), read(factor)) if factor else read(subject)
    return Statement("~", (value, laws.law(read, right, subject), *map(read, given)))


def _up_to_constant(stated: Statement, lower: Lowering, as_function_of: AsFunctionOf) -> Relation:
    """The ratio, or the difference, is the same at any other value of the variables."""
    left, right = map(lower, stated.parts)
    varied = list(map(lower.letter, stated.variables))
    for variable in varied:
        left, right = (as_function_of(variable, side) for side in (left, right))
        is_density = left.contains("pdf", "density") and right.op == "number"
        if (
            variable not in left.free
            or variable.op != "symbol"
            or not (is_density or {*varied} & {*right.free})
        ):
            raise NotationError(f"nothing tells how both sides depend on {variable.name}")
    return up_to_constant(left, "∝" if stated.sign == "∝" else "=", right, *varied)


def _relations(pair: tuple[Expr, Expr], sign: Sign, lower: Lowering) -> Iterator[Relation]:
    """With ± on both sides the relation holds for each sign; with ± on one, for one sign or the other."""
    has_signs = [any(part.op == "pm" for part in side.walk()) for side in pair]
    marks = [part.data for side in pair for part in side.walk() if part.op == "pm"]
    if not all(has_signs) and len(marks) > len(set(marks)) == 1:
        raise UnsupportedError("± more than once on one side only")
    cases = []
    choices = (1, -1) if any(has_signs) else (1,)
    for choice in choices:
        lower.sign = choice
        left, right = map(lower, pair)
        if sign == "≈" and not _is_decimal(pair[1]):
            if not _is_decimal(pair[0]):
                raise UnsupportedError("≈ before anything but a decimal")
            left, right = right, left
        if sign == "≈" and right.op == "neg":
            right = build.number(-right.args[0].data, "-" + (right.args[0].style or str(right.args[0].data)))
        is_of_eigenvalues = "spectrum" in (left.op, right.op)
        cases.append((spectra.compared if is_of_eigenvalues else relate)(left, sign, right))
    if len(cases) == 1 or all(has_signs) or sign != "=":
        yield from cases
    elif not variables_of(cases[0]):
        raise UnsupportedError("± on one side of an equation between numbers, which has one sign only")
    else:
        gaps = (build.sub(case.lhs, case.rhs) for case in cases)
        yield relate(build.mul(*(gap if gap.is_scalar else build.norm(gap) for gap in gaps)), "=", build.ZERO)


def _is_decimal(expr: Expr) -> bool:
    expr = expr.args[0] if expr.op == "neg" else expr
    return expr.op == "term" and expr.data.op == "number" and not is_zero(expr)


class Reading(NamedTuple, Generic[Said]):
    """One way to read a relation: what it says, or the clash of shapes that it runs into."""

    claims: tuple[Said, ...] = ()
    clash: ShapeError | None = None
    doubts: tuple[str, ...] = ()  # the kinds of ambiguous notation in it
    turned: frozenset[str] = frozenset()  # those that it does not take in the usual way


def solved(read: Resolver, stated: Statement) -> Lowering:
    if read.is_open:
        stated.constrain(read.shapes)
        read.shapes.settle()
    return Lowering(read.shapes)


def readings(read: Resolver, make: Callable[[], tuple[Said, ...]]) -> Iterator[Reading[Said]]:
    """The usual reading first. The others are made only when they are asked for."""

    def reading(turned: Iterable[str]) -> Reading[Said]:
        read.turned = frozenset(turned)
        try:
            return Reading(make(), None, tuple(read.doubts), read.turned)
        except ShapeError as clash:
            return Reading((), clash, tuple(read.doubts), read.turned)
        finally:
            read.turned = frozenset()

    read.doubts, ranges = {}, dict(read.ranges)
    failure = None
    try:
        yield reading(())
    except UnsupportedError as error:
        failure = error
    doubts, after = list(read.doubts), read.ranges
    for turned in (some for size in range(1, _MOST_DOUBTS + 1) for some in combinations(doubts, size)):
        read.ranges = dict(ranges)
        try:
            other = reading(turned)
        except (NotationError, UnsupportedError):
            continue
        if other.clash is None:
            failure = None
        if failure is None:
            yield other
    read.ranges = after
    if failure is not None:
        raise failure


def conditions(
    read: Resolver,
    chains: Iterable[RelationChain],
    as_function_of: AsFunctionOf,
    lower: Lowering | None = None,
) -> tuple[Claim, ...]:
    """What follows "for" or "if". Raises `NotationError` for one that cannot be said as a fact."""
    found: list[Claim] = []
    lower = lower or Lowering(read.shapes)
    for chain in _with_shared_bounds(chains):
        if "some" in chain.words or "least" in chain.words or "exist" in chain.words:
            raise NotationError("a claim about some value is out of scope")
        if any(word in chain.words for word in ("unless", "except")):
            raise NotationError("an exception is out of scope")
        if re.search(r"\b(unless|except|or|otherwise|not|only|iff|small|large|almost)\b", chain.words):
            raise NotationError(f"a condition with `{chain.words}` cannot be read")
        if not chain.signs and not all(nodes.is_name(item) for item in items(chain.sides[0])):
            raise NotationError(f"the condition `{spell(chain.sides[0])}` cannot be read")
        for left, sign, right in zip(chain.sides, chain.signs, chain.sides[1:], strict=False):
            span = nodes.unbracketed(right)
            if span.kind == "range":
                first, last = (lower(read.index(end) or read(end)) for end in span.args)
                for name in items(left):
                    index = lower(read.index(name) or read(name))
                    found += [relate(first, "≤", index), relate(index, "≤", last)]
            elif (lowest := _lowest_count(sign, span)) is not None:
                found += (relate(lower(read.index(name) or read(name)), "≥", lowest) for name in items(left))
            elif sign.op == "in" and (bounds := conditions_of.interval(right)) is not None:
                for name, (inequality, end) in product(items(left), bounds):
                    found += statement(read, name, inequality, end).claims(lower, as_function_of)
            elif sign.op == "in" and _is_listed(right) and read.reads_analysis:
                for name in items(left):
                    found += spaces.bounds(read, lower(read.index(name) or read(name)), right)
            elif not is_whole_space(sign, right):
                for one, other in product(_each(left, right, chain), _each(right, left, chain)):
                    stated = statement(read, one, sign.op, other)
                    solved(read, stated)
                    found += stated.claims(lower, as_function_of)
    return tuple(found)


def _is_listed(space: Node) -> bool:
    """Whether this is a set such as {0, 1}."""
    return nodes.is_bracket(space, "{") and all(
        item.kind in ("number", "neg") for item in items(space.args[0])
    )


def _each(side: Node, other: Node, chain: RelationChain) -> Sequence[Node]:
    """Each letter of x, y > 0. After "for all" the list stays whole, as x may be any number there."""
    is_shared = all(map(nodes.is_name, items(side))) and len(items(other)) == 1
    return items(side) if is_shared and not re.search(r"\b(all|every|any|each)\b", chain.words) else (side,)


def _with_shared_bounds(chains: Iterable[RelationChain]) -> list[RelationChain]:
    """The conditions, with the two halves of 0 < x, y < 1 joined into a range for each letter."""
    found: list[RelationChain] = []
    for chain in chains:
        if found and are_halves(below := found[-1], chain):
            letters = (*items(below.sides[1]), *items(chain.sides[0]))
            signs, low, high = (*below.signs, *chain.signs), below.sides[0], chain.sides[1]
            found[-1:] = (below._replace(sides=(low, letter, high), signs=signs) for letter in letters)
        else:
            found.append(chain)
    return found


def are_halves(below: RelationChain, above: RelationChain) -> bool:
    """Whether these are the 0 < x and the y < 1 that a comma makes of one range for two letters."""
    if not all(len(half.signs) == 1 and half.signs[0].op in ("<", "<=") for half in (below, above)):
        return False
    letters = (*items(below.sides[1]), *items(above.sides[0]))
    is_number = next(nodes.symbols(below.sides[0]), None) is None
    return is_number and above.words in ("", below.words) and all(map(nodes.is_name, letters))


def _lowest_count(sign: WrittenSign, span: Node) -> Term | None:
    """The first of 0, 1, 2, … or of ℕ₀."""
    if sign.op == "in" and nodes.core(span).text in nodes.NATURALS and marks_of(span) == "0":
        return build.ZERO
    *numbers, last = (node.text if node.kind == "number" else node.kind for node in items(span))
    if last == "dots" and numbers and all(map(str.isdecimal, numbers)):
        first = int(numbers[0])
        return build.number(first) if numbers == [str(first + k) for k in range(len(numbers))] else None
    return None


def is_whole_space(sign: WrittenSign, space: Node) -> bool:
    """Whether this is ∈ ℝⁿ or ∈ ℕ, which narrows nothing."""
    return sign.op == "in" and nodes.core(space).text in nodes.REALS | nodes.NATURALS and not marks_of(space)


def require_fixed_symbols(read: Resolver, chains: Iterable[RelationChain]) -> None:
    """A hypothesis can be for all indices, but speaks of one value of each symbol."""
    for chain in chains:
        if chain.signs and chain.signs[0].op != "in":
            continue
        for name in items(chain.sides[0]):
            if (letter := read.find(spell(name))) is not None and not letter.is_count:
                raise NotationError(f"a hypothesis for every {spell(name)} is out of scope")


def guarded(claim: Claim, conditions: Iterable[Claim]) -> Claim:
    """The claim for those indices only that meet the conditions on indices and sizes."""
    where = tuple(c for c in conditions if isinstance(c, Relation) and is_restriction(c))
    return replace(claim, where=(*claim.where, *where)) if where else claim


def shallow(stated: Statement) -> Statement:
    level = list(stated.parts)
    for _ in range(_MOST_DEPTH):
        level = list({id(arg): arg for expr in level for arg in expr.args}.values())
        if not level:
            return stated
    raise NotationError(f"operations are nested past the limit of {_MOST_DEPTH}")
