"""Finds what was carried from one side to the next with one mark changed, even if neither is understood."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from derive.document.slips.expansions import Expander, added, plain
from derive.document.slips.likeness import Feature, Likeness, is_closed, length
from derive.elaborate.expressions import binders, nodes
from derive.elaborate.expressions.nodes import is_transposed, made, unbracketed
from derive.syntax import Node

# The weights of what a mended mark brings into agreement, at which that is no chance.
_LEAST_ALONE, _LEAST_BORNE_OUT, _LEAST_AGAINST_A_NEIGHBOUR = 4, 2, 8
_LEAST_TWICE_WRITTEN, _LEAST_ONCE_WRITTEN = 3, 9  # letters in a sum that is written elsewhere too
_GAIN_OVER_LOSS = 5
_LONGEST = 220  # letters in a step
_SIGN, _SQUARE = "have the wrong sign", "have lost its square"
_SPREADS = ("var", "cov", "V", r"\mathbb{V}")
_DERIVATIVES = ("nabla", "partial")
_TWO = made("number", text="2")


class ChainStep(NamedTuple):
    """Two sides of a chain, with the sides before and after them, and the others that stand near."""

    left: Node
    right: Node
    before: Node | None
    after: Node | None
    near: Sequence[Node]
    is_transposing_prime: Callable[[Node], bool]


class Miscopy(NamedTuple):
    """Compared with its `model`, a part seems to have this `fault`."""

    part: Node
    fault: str
    is_left: bool = False
    model: str = "the other side"


def miscopy(step: ChainStep) -> Miscopy | None:
    left, right = step.left, step.right
    if length(left) + length(right) > _LONGEST:
        return None
    expand = Expander((left, right), step.is_transposing_prime)
    if expand(left) == expand(right) or _changes_variable(left, right) or _may_be_a_symmetry(left, right):
        return None
    return _mark_that_mends(step, Likeness(expand)) or _turned_term(step, expand) or _odd_one_out(step)


def _mark_that_mends(step: ChainStep, likeness: Likeness) -> Miscopy | None:
    """The one mark without which much more of the two sides agrees, and hardly anything less."""
    if {*nodes.symbols(step.left)}.isdisjoint(nodes.symbols(step.right)):
        return None
    best, found = 0, None
    for side, other, neighbour in ((step.right, step.left, step.after), (step.left, step.right, step.before)):
        comparison = _Comparison(side, other, neighbour, likeness)
        for part, fault, variant in reversed(list(_variants(side))):  # of a − b, blame the b
            if (weight := comparison.evidence(part, fault, variant)) > best:
                best, found = weight, Miscopy(part, fault, side is step.left)
    return found


class _Comparison:
    """Of the variants of one side with the other side, and with its other neighbour in the chain."""

    def __init__(self, side: Node, other: Node, neighbour: Node | None, likeness: Likeness) -> None:
        self.side, self.other, self.neighbour, self.likeness = side, other, neighbour, likeness
        self.own, self.others = likeness.traits(side), likeness.traits(other)
        self.lacking = {trait for trait in self.others - self.own if not self._has_ratio(trait)}

    def _has_ratio(self, trait: Feature) -> bool:
        return trait.kind == "ratio" and trait in self.own

    def _differing(self, side: Node) -> int:
        return len(added(self.likeness.expand(side), self.likeness.expand(self.other), -1))

    def _has_lost_a_square(self, bracket: Node) -> bool:
        """Whether the other side alone has the square of this sum, and no derivative explains that."""
        square = self.likeness.part(made("sup", bracket, _TWO))
        parts = (part for side in (self.side, self.other) for part in side.walk())
        has_derivative = any(part.kind == "derivative" or part.text in _DERIVATIVES for part in parts)
        is_lost = self.others[square] > self.own[square]
        return is_lost and bracket.args[0].kind == "add" and not has_derivative

    def _is_carried_over(self, part: Node, fault: str) -> bool:
        """Whether each side has this term, or has this fraction as often while a derivative is taken."""
        sides, text = (self.side, self.other), plain(part)
        if fault == _SIGN:
            return all(side.kind == "add" and text in map(plain, side.args) for side in sides)
        if fault == _SQUARE or not any(node.kind == "derivative" for side in sides for node in side.walk()):
            return False
        own, others = ([plain(node) for node in side.walk() if node.kind == "frac"] for side in sides)
        return own.count(text) == others.count(text)

    def evidence(self, part: Node, fault: str, variant: Node) -> int:
        """The weight of what speaks for the variant, or 0 if that may be chance."""
        weight, traits = self.likeness.weight, self.likeness.traits(variant)
        new, gone = set(traits - self.own), set(self.own - traits)
        if fault == _SQUARE:
            gone = self.own.keys() - traits.keys()  # the bracket itself stays, and agrees as before
        gain, loss = weight(new & self.lacking), weight(gone & self.others.keys())
        differing = self._differing(variant)
        is_further = differing > self._differing(self.side)
        if fault == _SQUARE:
            is_further = not self._has_lost_a_square(part) and (is_further or differing > 0)
        if not gain or is_further or _cancels(part, self.side, self.likeness):
            return 0
        if self._is_carried_over(part, fault):
            return 0
        around = set(self.likeness.traits(self.neighbour) if self.neighbour else ())
        support = weight(new & around) - weight(gone & around)
        if not differing:
            least = _LEAST_BORNE_OUT if fault == _SIGN else _LEAST_ALONE
        elif gain <= _GAIN_OVER_LOSS * loss:
            return 0
        elif support < 0:
            least = _LEAST_AGAINST_A_NEIGHBOUR
        else:
            least = _LEAST_BORNE_OUT if fault == _SIGN and support else _LEAST_ALONE
        return max(gain + support, 1) if gain >= least else 0


def _cancels(part: Node, side: Node, likeness: Likeness) -> bool:
    """Whether the part is a term of a sum such as x − x, which was written to show that it is 0."""
    sums = (node for node in side.walk() if node.kind == "add" and any(arg is part for arg in node.args))
    return any(not likeness.expand(node) for node in sums)


def _variants(node: Node) -> Iterator[tuple[Node, str, Node]]:
    """Each part that may have a wrong mark, what is wrong with it, and the node with that mended."""
    if is_closed(node):
        return
    if node.kind == "frac" and all(nodes.bare(arg).kind == "number" for arg in node.args):
        yield node, "be too small by half", made("product", _TWO, node)
        yield node, "be twice too large", made("frac", node, _TWO)
    for at, arg in enumerate(node.args):
        changes = list(_variants(arg))
        if node.kind == "norm" or (node.kind == "sup" and not is_transposed(node)):
            changes = [change for change in changes if change[1] != _SQUARE or at]  # squared already
        if node.kind == "add" and not _has_any_sign(arg):
            changes.insert(0, (arg, _SIGN, arg.args[0] if arg.kind == "neg" else made("neg", arg)))
        if _may_lack_a_square(node, at):
            changes.insert(0, (arg, _SQUARE, made("sup", arg, _TWO)))
        for part, fault, new in changes:
            yield part, fault, node._replace(args=(*node.args[:at], new, *node.args[at + 1 :]))


def _has_any_sign(term: Node) -> bool:
    """Whether the term is an O(·), a constant without a name, or stands for the rest of a series."""
    term = _unsigned(term)
    if any(factor.kind == "dots" for factor in nodes.factors(term)):
        return True
    return binders.is_unspecified(term) or plain(term).removeprefix("\\text") in ("const", "constant", "C")


def _may_lack_a_square(parent: Node, at: int) -> bool:
    """A variance is a square already, and I − H or an indicator may be its own."""
    node = parent.args[at]
    if not nodes.is_bracket(node) or parent.kind in ("sup", "transpose", "prime"):
        return False
    if parent.kind == "product":
        is_twice = sum(plain(nodes.core(factor)) == plain(node) for factor in parent.args) > 1
        if is_twice or (at and nodes.core(parent.args[at - 1]).text in _SPREADS):
            return False
    return not any(
        p.text in nodes.IDENTITY or p.kind in (*nodes.SEPARATORS, "indicator") for p in node.walk()
    )


def _turned_term(step: ChainStep, expand: Expander) -> Miscopy | None:
    """In a sum that is rewritten term by term, the one term that turns its sign as it is copied or named."""
    left, right = unbracketed(step.left), unbracketed(step.right)
    if left.kind != "add" or right.kind != "add" or len(left.args) != len(right.args):
        return None
    pairs = list(zip(left.args, right.args, strict=True))
    turned = [(old, new) for old, new in pairs if (old.kind == "neg") != (new.kind == "neg")]
    if len(turned) != 1:
        return None
    old, new = turned[0]
    others = [pair for pair in pairs if pair[0] is not old]
    if _has_any_sign(new) or not _letters(new) or not all(_are_related(*pair, expand) for pair in others):
        return None
    is_copy = expand(_unsigned(old)) == expand(_unsigned(new))
    is_named = length(new) <= length(old) and not _may_hide_a_sign(old) and not _may_hide_a_sign(new)
    is_permuted = Counter(nodes.symbols(old)) == Counter(nodes.symbols(new))  # as in εᵢⱼₖ = −εⱼᵢₖ
    return Miscopy(new, _SIGN) if is_copy or (is_named and not is_permuted) else None


def _are_related(old: Node, new: Node, expand: Expander) -> bool:
    return expand(old) == expand(new) or not _letters(old).isdisjoint(_letters(new))


def _letters(node: Node) -> set[str]:
    return {plain(part) for part in node.walk() if part.kind == "symbol"}


def _may_hide_a_sign(term: Node) -> bool:
    return any(
        part.kind in ("neg", "derivative", "integral", "opaque", "optimum")
        or part.text in ("log", *_DERIVATIVES)
        for part in _unsigned(term).walk()
    )


def _odd_one_out(step: ChainStep) -> Miscopy | None:
    """A sum on the right that the steps around it only ever write with one sign turned."""
    if step.before is None:
        return None  # the first step of a chain may be the second of two cases
    own = list(_sums(step.right))
    written: dict[tuple[str, ...], Counter[tuple[bool, ...]]] = {}
    for side in step.near:
        for terms, signs in {(terms, signs) for _, terms, signs in _sums(side)}:
            written.setdefault(terms, Counter())[signs] += 1
    for node, terms, signs in own:
        if len(written.get(terms, ())) != 1 or any(t == terms and s != signs for _, t, s in own):
            continue
        ((usual, count),) = written[terms].items()
        turned = sum(a != b for a, b in zip(signs, usual, strict=True))
        least = _LEAST_TWICE_WRITTEN if count > 1 else _LEAST_ONCE_WRITTEN
        if turned in (1, len(signs) - 1) and _names_in(node) >= least:
            return Miscopy(node, "have a wrong sign in it", model="the steps around it")
    return None


def _sums(side: Node) -> Iterator[tuple[Node, tuple[str, ...], tuple[bool, ...]]]:
    """Each sum, with its terms in a fixed order, and whether each has the sign of the first."""
    if side.kind == "add" and not any(map(_has_any_sign, side.args)):
        terms = sorted((plain(_unsigned(arg)), arg.kind == "neg") for arg in side.args)
        yield side, tuple(text for text, _ in terms), tuple(sign == terms[0][1] for _, sign in terms)
    for arg in () if is_closed(side) else side.args:
        yield from _sums(arg)


def _names_in(node: Node) -> int:
    return sum(part.kind == "symbol" for part in node.walk())


def _may_be_a_symmetry(left: Node, right: Node) -> bool:
    """Whether the sides are two values of one function, as in f(x − 1) = f(x + 1)."""
    (head, *rest), (other, *others) = nodes.factors(left), nodes.factors(right)
    are_calls = len(rest) == len(others) == 1 and all(
        nodes.is_bracket(each, "(") for each in (*rest, *others)
    )
    return are_calls and nodes.is_name(head) and plain(head) == plain(other)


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


def _unsigned(node: Node) -> Node:
    return unbracketed(node.args[0] if node.kind == "neg" else node)
