"""The small edits of a term that undo the slips people make, the likeliest kind first."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from derive.terms import BINDERS, Term, build, constant_value, rebuild
from derive.terms.build import HALF, ONE, TWO


class Occurrence(NamedTuple):
    """One occurrence of a subterm: `parent.term.args[position]`, or a whole side when it has no parent."""

    term: Term
    parent: Occurrence | None
    position: int
    bound: tuple[Term, ...] = ()  # the variables that enclosing sums and derivatives bind

    @property
    def within(self) -> str:
        return self.parent.term.op if self.parent else ""

    @property
    def is_summand(self) -> bool:
        """Whether this is one whole term of a sum, or stands alone where a sum could."""
        if self.term.op == "add":
            return False
        if self.within in ("sum", "function", "div") and (self.position == 0 or self.within != "sum"):
            return True
        return self.within in ("", "add", "block") or self.is_exponent

    @property
    def can_be_scaled(self) -> bool:
        """Whether a lost factor would stand in front of this."""
        is_whole = self.is_summand or self.within in ("", "neg")
        return is_whole and self.term.op != "neg" and not build.is_zero(self.term)

    @property
    def is_exponent(self) -> bool:
        return self.within == "power" and self.position == 1

    @property
    def is_subscript(self) -> bool:
        """Whether this is an index, a bound of a slice or a limit of a sum."""
        if self.within in ("entry", "slice", "sum", "product"):
            return self.position > 0
        return self.within == "delta" or (self.within == "apply" and self.parent_style != "call")

    @property
    def parent_style(self) -> str:
        return self.parent.term.style if self.parent else ""

    @property
    def side(self) -> int:
        """The position of the whole side that this is in."""
        return self.parent.side if self.parent else self.position

    def side_with(self, new: Term) -> Term:
        """The whole side, with `new` in this place."""
        if self.parent is None:
            return new
        parent, term = self.lifted(new)
        return parent.side_with(term)

    def lifted(self, new: Term) -> tuple[Occurrence, Term]:
        """The parent, and what it becomes with `new` in this place."""
        assert self.parent is not None
        args = self.parent.term.args
        return self.parent, rebuild(
            self.parent.term, (*args[: self.position], new, *args[self.position + 1 :])
        )


def occurrences(side: Term, position: int) -> Iterator[Occurrence]:
    """Every place in a side, the outer ones first."""
    queue = [Occurrence(side, None, position)]
    for site in queue:
        term = site.term
        if term.op == "constrained":  # only its objective is an expression
            queue.append(Occurrence(term.args[0], site, 0, site.bound))
            continue
        yield site
        if site.is_subscript:
            continue
        binds = BINDERS.get(term.op, ())
        inner = (*site.bound, *(term.args[at] for at in binds))
        for at, arg in enumerate(term.args):
            is_own_point = term.op == "derivative" and at == 2 and arg is term.args[1]
            is_head = (term.op, at) in (("apply", 0), ("partial", 1))
            if at not in binds and not is_own_point and not is_head:
                queue.append(Occurrence(arg, site, at, site.bound if at else inner))


# Given a place and the letters that the step may use, an edit yields replacements for the subterm there.
Replacements = Callable[[Occurrence, Sequence[Term]], Iterator[Term]]


def _sign(site: Occurrence, letters: Sequence[Term]) -> Iterator[Term]:
    term = site.term
    if term.op == "neg":
        yield term.args[0]
    elif term.op == "mul" and term.args[0].op == "neg":
        return  # the sign is its first factor's, which is another site
    elif site.can_be_scaled and site.within != "neg":
        yield build.neg(term)


def _transpose(site: Occurrence, letters: Sequence[Term]) -> Iterator[Term]:
    term = site.term
    if term.op == "transpose":
        yield term.args[0]
    elif not term.is_scalar and site.within != "transpose" and term.op not in ("identity", "zeros", "neg"):
        yield build.transpose(term)


def _order(site: Occurrence, letters: Sequence[Term]) -> Iterator[Term]:
    term, args = site.term, site.term.args
    if term.op == "mul":
        places = [at for at, factor in enumerate(args) if not factor.is_scalar]
        pairs = [(i, i + gap) for gap in (1, 2, 3) for i in range(len(places) - gap)]
        for i, j in pairs:
            swapped = list(args)
            swapped[places[i]], swapped[places[j]] = args[places[j]], args[places[i]]
            yield from _fitting(term, swapped)
        if len(places) > 3:
            yield from _fitting(term, args[::-1])
    elif term.op in ("kron", "cov"):
        yield from _fitting(term, (args[1], args[0], *args[2:]))
    elif term.op == "entry":
        yield build.entry(args[0], args[2], args[1])
    elif term.op == "add" and len(args) == 2 and args[1].op == "neg":
        yield build.sub(args[1].args[0], args[0])


def _fitting(term: Term, args: Sequence[Term]) -> Iterator[Term]:
    try:
        yield rebuild(term, args)
    except ValueError:
        return


def _inverse(site: Occurrence, letters: Sequence[Term]) -> Iterator[Term]:
    term = site.term
    if term.op == "inverse":
        yield term.args[0]
    elif term.op == "div":
        if term.is_scalar:
            yield term.args[1] if term.args[0] is ONE else build.div(term.args[1], term.args[0])
        if term.args[0] is not ONE:
            yield build.mul(term.args[1], term.args[0])
    elif term.is_scalar:
        if term.free and site.within in ("mul", ""):
            is_raised = term.op == "power" and term.args[1].op != "neg"
            yield build.power(term.args[0], build.neg(term.args[1])) if is_raised else build.inverse(term)
    elif term.shape.is_square and term.op not in ("identity", "zeros") and site.within != "inverse":
        yield build.inverse(term)


def _number(site: Occurrence, letters: Sequence[Term]) -> Iterator[Term]:
    term = site.term
    if term.op == "number" and term.data.denominator == 1:
        least = 0 if site.is_subscript else 2 if site.within == "power" else 1
        for value in dict.fromkeys((term.data + 1, term.data - 1, term.data * 2, term.data / 2)):
            if value >= least and value.denominator == 1:
                yield build.number(value)
    elif site.can_be_scaled:
        first = term.args[0] if term.op == "mul" else term
        if constant_value(first) is None:  # a person would change the coefficient that is there
            yield _scaled(term, TWO)
            fraction = site.parent.term if site.parent and site.within == "div" else first
            if fraction.op != "div" or fraction.args[1].op != "number":
                yield build.div(term, TWO)
    if term.op == "mul" and constant_value(term.args[0]) in (2, HALF.data):
        yield build.mul(*term.args[1:])


def _scaled(term: Term, factor: Term) -> Term:
    return build.mul(factor, *(term.args if term.op == "mul" else (term,)))


def _power(site: Occurrence, letters: Sequence[Term]) -> Iterator[Term]:
    term = site.term
    if term.op == "power" or (term.op, term.data) == ("function", "sqrt"):
        yield term.args[0]
        if term.op == "power" and constant_value(term.args[1]) == -HALF.data:
            yield build.inverse(term.args[0])
    elif term.shape.is_square and term.free and term.op not in ("identity", "neg") and not site.is_subscript:
        if term.op == "inverse" and term.is_scalar and site.within != "power":
            yield build.power(term.args[0], build.neg(TWO))
        elif site.within != "power":
            yield build.power(term, TWO)


def _root(site: Occurrence, letters: Sequence[Term]) -> Iterator[Term]:
    term = site.term
    is_root = (term.op, term.data) == ("function", "sqrt")
    is_plain = term.op not in ("identity", "neg", "mul", "power") and not is_root
    if is_plain and term.is_scalar and term.free and not site.is_subscript:
        yield build.function("sqrt", term)


def _letter(site: Occurrence, letters: Sequence[Term]) -> Iterator[Term]:
    term = site.term
    if term.op == "apply":
        heads = (other for other in letters if other.op == "symbol" and other.shape == term.shape)
        yield from (rebuild(term, (head, *term.args[1:])) for head in heads if head is not term.args[0])
        if term.style != "call":  # ȳ for yᵢ
            yield from (other for other in letters if other.op == "symbol" and other.shape == term.shape)
    elif term.op == "derivative":
        for other in letters:
            if other.op == "symbol" and other.shape == term.args[1].shape and other is not term.args[1]:
                yield build.derivative(term.args[0], other)
    elif term.op in ("symbol", "size", "index") or (term.op == "number" and site.is_subscript):
        for other in dict.fromkeys((*site.bound, *letters)):
            fits = other.op != "symbol" if site.is_subscript else other.op != "index" or term.op == "index"
            if fits and other.shape == term.shape and other is not term:
                yield other


def _size(site: Occurrence, letters: Sequence[Term]) -> Iterator[Term]:
    term = site.term
    if term.op in ("size", "index"):
        yield from (build.sub(term, ONE), build.add(term, ONE))
    if term.op == "size":
        yield from (build.sub(term, other) for other in letters if other.op == "size" and other is not term)
    elif term.op == "add" and build.as_size(term) is not None and term.args[0].free:
        yield term.args[0]


def _stray(site: Occurrence, letters: Sequence[Term]) -> Iterator[Term]:
    term, args = site.term, site.term.args
    if term.op in ("mul", "add"):
        join = build.mul if term.op == "mul" else build.add
        for at, arg in enumerate(args):
            fits = term.op == "add" or arg.shape.is_square
            if fits and (rest := join(*args[:at], *args[at + 1 :])).shape == term.shape:
                yield rest
    elif term.op in ("div", "expect") or (term.op == "function" and len(args) == 1):
        yield args[0]
        if term.op == "div" and args[0].op == "symbol" and args[0].is_scalar:
            yield build.div(ONE, args[1])


def _lost_factor(site: Occurrence, letters: Sequence[Term]) -> Iterator[Term]:
    term = site.term
    if site.can_be_scaled:
        for letter in letters:
            if letter.is_scalar and letter.op != "index":
                yield from (_scaled(term, letter), build.div(term, letter))
                yield _scaled(term, build.power(letter, TWO))


def _lost_matrix(site: Occurrence, letters: Sequence[Term]) -> Iterator[Term]:
    term = site.term
    if term.is_scalar or term.op in ("mul", "neg") or site.within not in ("", "mul", "add", "neg"):
        return
    for letter in (letter for letter in letters if letter.shape.is_square and not letter.is_scalar):
        if term.op == "power" and term.args[0] is letter:
            continue  # that is another exponent
        inverse = build.inverse(letter)
        for factor, cancelled in ((letter, inverse), (inverse, letter)):
            if term is not cancelled and letter.shape.rows == term.shape.cols:
                yield build.mul(term, factor)
            is_first = site.within != "mul" or site.position == 0
            if term is not cancelled and letter.shape.cols == term.shape.rows and is_first:
                yield build.mul(factor, term)


def _lost_logarithm(site: Occurrence, letters: Sequence[Term]) -> Iterator[Term]:
    term = site.term
    is_factor = site.within in ("mul", "sum", "expect") and term.op in ("div", "apply", "det")
    is_total = site.parent is None and term.op in ("sum", "product")
    if (is_factor or is_total) and term.is_scalar and term.free and not site.is_subscript:
        yield build.function("log", term)


class Kind(Enum):
    SIGN = auto()
    ORDER = auto()
    TRANSPOSE = auto()
    INVERSE = auto()
    NUMBER = auto()
    POWER = auto()
    LETTER = auto()
    SIZE = auto()
    LOGARITHM = auto()
    STRAY = auto()
    FACTOR = auto()


EDITS: tuple[tuple[Kind, Replacements], ...] = (
    (Kind.SIGN, _sign),
    (Kind.ORDER, _order),
    (Kind.TRANSPOSE, _transpose),
    (Kind.INVERSE, _inverse),
    (Kind.NUMBER, _number),
    (Kind.POWER, _power),
    (Kind.POWER, _root),
    (Kind.LETTER, _letter),
    (Kind.SIZE, _size),
    (Kind.LOGARITHM, _lost_logarithm),
    (Kind.STRAY, _stray),
    (Kind.FACTOR, _lost_factor),
    (Kind.FACTOR, _lost_matrix),
)
# A changed sign or a dropped term would mend nearly any bound, by making it useless.
NOT_OF_BOUNDS = frozenset((Kind.SIGN, Kind.STRAY, Kind.FACTOR))
