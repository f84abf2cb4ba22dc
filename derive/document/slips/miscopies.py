"""Finds what was carried from one side to the next with one mark changed, even if neither is understood."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from derive.document.slips.expansions import Expander, added, merged, plain
from derive.document.slips.forms import unlike_twins
from derive.document.slips.likeness import Feature, Likeness, length
from derive.document.slips.marks import (
    DERIVATIVES,
    LONGEST,
    SIGN,
    SQUARE,
    TWO,
    ChainStep,
    Miscopy,
    Variant,
    differentiated,
    unindexed,
    variants_of,
)
from derive.document.slips.surroundings import odd_one_out
from derive.document.slips.turned_terms import turned_term
from derive.elaborate.expressions import nodes
from derive.elaborate.expressions.nodes import made
from derive.syntax import Node

# The weights of what a mended mark brings into agreement, at which that is no chance.
_LEAST_ALONE, _LEAST_BORNE_OUT, _LEAST_AGAINST_A_NEIGHBOUR = 4, 2, 8
_GAIN_OVER_LOSS = 5
_RATIOS = ("sin", "cos", "tan", "cot", "sec", "csc")


def miscopy(step: ChainStep) -> Miscopy | None:
    left, right = step.left, step.right
    if length(left) + length(right) > LONGEST:
        return None
    expand = Expander((left, right), step.is_transposing_prime)
    if expand(left) == expand(right) or _changes_variable(left, right) or _may_be_a_symmetry(left, right):
        return None
    if _has_trigonometry(left) != _has_trigonometry(right):  # an identity was used, and nothing was copied
        return None
    likeness = Likeness(expand)
    variants = [_doubtful_marks(side) for side in (right, left)]
    return (
        _mark_that_mends(step, likeness, variants)
        or turned_term(step, expand)
        or unlike_twins(step)
        or odd_one_out(step, likeness, variants[0])
    )


def _doubtful_marks(side: Node) -> list[Variant]:
    """The later marks first, so that of a − b the b is blamed. A sum that the side has twice is meant."""
    sums = [(plain(node), node) for node in side.walk() if node.kind == "add"]
    times = Counter(text for text, _ in sums)
    meant = {id(term) for text, node in sums if times[text] > 1 for term in node.args}
    has_a_matrix = any(node.kind == "matrix" for node in side.walk())  # whose product may form any square
    return [
        variant
        for variant in reversed(list(variants_of(side)))
        if not (variant.fault == SIGN and id(variant.part) in meant)
        and not (variant.fault == SQUARE and has_a_matrix)
    ]


def _mark_that_mends(
    step: ChainStep, likeness: Likeness, variants: Sequence[Sequence[Variant]]
) -> Miscopy | None:
    """The one mark without which much more of the two sides agrees, and hardly anything less."""
    if {*nodes.symbols(step.left)}.isdisjoint(nodes.symbols(step.right)):
        return None
    best, found = 0, None
    pairs = ((step.right, step.left, step.after), (step.left, step.right, step.before))
    for (side, other, neighbour), own in zip(pairs, variants, strict=True):
        comparison = _Comparison(side, other, neighbour, likeness)
        for part, fault, variant in own:
            if (weight := comparison.evidence(part, fault, variant)) > best:
                best, found = weight, Miscopy(part, fault, side is step.left)
    return found


class _Comparison:
    """Of the variants of one side with the other side, and with its other neighbour in the chain."""

    def __init__(self, side: Node, other: Node, neighbour: Node | None, likeness: Likeness) -> None:
        self.side, self.other, self.neighbour, self.likeness = side, other, neighbour, likeness
        self.own, self.others = likeness.traits(side), likeness.traits(other)
        self.lacking = {trait for trait in self.others - self.own if not self._has_ratio(trait)}
        self._as_written = self._differing(side)

    def _has_ratio(self, trait: Feature) -> bool:
        return trait.kind == "ratio" and trait in self.own

    def _differing(self, side: Node) -> int:
        """The number of terms that only one side has, or of such factors if each side is one term."""
        own, others = self.likeness.expand(side), self.likeness.expand(self.other)
        if len(own) == len(others) == 1 and own.keys() != others.keys():
            return 1 + len(merged(next(iter(own)), next(iter(others)), -1))
        return len(added(own, others, -1))

    def _has_lost_a_square(self, bracket: Node) -> bool:
        """Whether the other side alone has the square of this sum, and no derivative explains that."""
        square = self.likeness.part(made("sup", bracket, TWO))
        parts = (part for side in (self.side, self.other) for part in side.walk())
        has_derivative = any(part.kind == "derivative" or part.text in DERIVATIVES for part in parts)
        inner = self.likeness.part(bracket)
        own, others = (traits[inner] - traits[square] for traits in (self.own, self.others))
        is_lost = self.others[square] > self.own[square] and own > others
        return is_lost and bracket.args[0].kind == "add" and not has_derivative

    def _is_paired(self, bracket: Node) -> bool:
        """Whether its side has it at another index too, so that the two may make the square."""
        brackets = {plain(node): node for node in self.side.walk() if node.kind == "group"}
        return sum(unindexed(node) == unindexed(bracket) for node in brackets.values()) > 1

    def _is_worked_out(self, part: Node) -> bool:
        """Whether a derivative in the part or around it is gone on the other side, as any mark may be."""
        own, others = ([*differentiated(side)] for side in (self.side, self.other))
        inside = {id(node) for node in own}
        return any(id(node) in inside for node in part.walk()) and len(others) < len(own)

    def _may_be_collected(self, part: Node, variant: Node) -> bool:
        """Whether terms with a factor of the part are gone, and the coefficients add up only as written."""
        own, others, mended, term = map(self.likeness.expand, (self.side, self.other, variant, part))
        factors = {factor for monomial in term for factor, _ in monomial}
        is_related = any(not factors.isdisjoint(dict(monomial)) for monomial in own.keys() ^ others.keys())
        return is_related and sum(own.values()) == sum(others.values()) != sum(mended.values())

    def _is_carried_over(self, part: Node, fault: str) -> bool:
        """Whether the other side has this term or bracket as often, or this fraction under a derivative."""
        sides, text = (self.side, self.other), plain(part)
        if fault == SQUARE and self._is_paired(part):
            return True
        if fault in (SIGN, SQUARE):
            own, others = (_count_written(text, side, fault) for side in sides)
            return 0 < own <= others
        if not any(node.kind == "derivative" for side in sides for node in side.walk()):
            return False
        left, right = ([plain(node) for node in side.walk() if node.kind == "frac"] for side in sides)
        return left.count(text) == right.count(text)

    def evidence(self, part: Node, fault: str, variant: Node) -> int:
        """The weight of what speaks for the variant, or 0 if that may be chance."""
        differing = self._differing(variant)
        is_further = differing > self._as_written
        if fault == SQUARE:
            is_further = (is_further or differing > 0) and not self._has_lost_a_square(part)
        if is_further or not self.lacking:
            return 0
        weight, traits = self.likeness.weight, self.likeness.traits(variant)
        new, gone = set(traits - self.own), set(self.own - traits)
        if fault == SQUARE:
            gone = self.own.keys() - traits.keys()  # the bracket itself stays, and agrees as before
        gain, loss = weight(new & self.lacking), weight(gone & self.others.keys())
        if not gain or _cancels(part, self.side, self.likeness):
            return 0
        more = len(self.likeness.expand(variant)) - len(self.likeness.expand(self.side))
        changes_what_cancels = fault == SIGN and (more < 0 or (more > 0 and differing > 0))
        if changes_what_cancels or (differing and self._may_be_collected(part, variant)):
            return 0
        if self._is_carried_over(part, fault) or self._is_worked_out(part):
            return 0
        around = set(self.likeness.traits(self.neighbour) if self.neighbour else ())
        support = weight(new & around) - weight(gone & around)
        if not differing:
            least = _LEAST_BORNE_OUT if fault == SIGN else _LEAST_ALONE
        elif gain <= _GAIN_OVER_LOSS * loss:
            return 0
        elif support < 0:
            least = _LEAST_AGAINST_A_NEIGHBOUR
        else:
            least = _LEAST_BORNE_OUT if fault == SIGN and support else _LEAST_ALONE
        return max(gain + support, 1) if gain >= least else 0


def _count_written(text: str, node: Node, fault: str) -> int:
    """How often it is a term of a sum, or a bracket without a power. A term may cross a relation."""
    if fault == SIGN and node.kind == "relation":
        return 0
    is_place = node.kind == "add" if fault == SIGN else node.kind != "sup"
    here = (arg for arg in node.args if is_place and (fault == SIGN or arg.kind == "group"))
    return sum(plain(arg) == text for arg in here) + sum(
        _count_written(text, arg, fault) for arg in node.args
    )


def _cancels(part: Node, side: Node, likeness: Likeness) -> bool:
    """Whether the part is a term of a sum such as x − x, which was written to show that it is 0."""
    sums = (node for node in side.walk() if node.kind == "add" and any(arg is part for arg in node.args))
    return any(not likeness.expand(node) for node in sums)


def _may_be_a_symmetry(left: Node, right: Node) -> bool:
    """Whether the sides are two values of one function, as in f(x − 1) = f(x + 1)."""
    (head, *rest), (other, *others) = nodes.factors(left), nodes.factors(right)
    are_calls = len(rest) == len(others) == 1 and all(
        nodes.is_bracket(each, "(") for each in (*rest, *others)
    )
    return are_calls and nodes.is_name(head) and plain(head) == plain(other)


def _has_trigonometry(side: Node) -> bool:
    return any(node.kind == "operator" and node.text.removesuffix("h") in _RATIOS for node in side.walk())


def _changes_variable(left: Node, right: Node) -> bool:
    """Whether the sums run over other ranges on the right, or that side has more than one further −k."""
    starts = [{plain(node.args[0]) for node in side.walk() if _has_a_start(node)} for side in (left, right)]
    values = [{start.partition("=")[2] for start in each} for each in starts]
    if all(values) and values[0] != values[1]:
        return True
    before, after = _negated(left), _negated(right)
    return any(abs(after[name] - before[name]) > 1 for name in {*before, *after})


def _has_a_start(node: Node) -> bool:
    return node.kind == "big" and node.args[0].kind == "relation" and node.args[0].text == "="


def _negated(side: Node) -> Counter[str]:
    """How often each letter that a sum or an integral binds stands after a minus."""
    bound = {name for node in side.walk() if node.kind == "big" for name in nodes.bound_letters(node)}
    bound.update(name.text for node in side.walk() if node.kind == "integral" for name in node.args[3:])
    operands = (node.args[0] for node in side.walk() if node.kind == "neg")
    return Counter(node.text for node in operands if node.kind == "symbol" and node.text in bound)
