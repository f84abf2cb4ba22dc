"""Writes a moment or a density of letters with laws as nested means, at the sizes of one instance."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import count

from derive.terms import (
    BINDERS,
    MOMENTS,
    UNIT,
    Term,
    bare,
    build,
    calculus,
    has_index,
    rebuild,
    split_moment,
    subject,
    substitute,
    subterms,
)
from derive.terms.build import ONE, ZERO, div, mul, sub
from derive.terms.probability import pairs_of
from derive.witness.evaluate import scalars
from derive.witness.evaluate.environment import Environment
from derive.witness.finding import BeyondError, LimitError, OutOfRangeError
from derive.witness.laws.joint_laws import assembled, entry_at, places
from derive.witness.laws.scope import MOST_CELLS, TOO_MANY_CELLS, DrawScope, centred_lowness
from derive.witness.patterns import hidden

_OVER_THE_OTHERS = "over the letters without laws"  # the style of a mean that is written out already
_FOLDS: dict[str, Callable[..., Term]] = {
    "sum": build.add,
    "product": mul,
    "max": partial(build.function, "max"),
    "min": partial(build.function, "min"),
}


@lru_cache(maxsize=8192)
def described(term: Term) -> frozenset[Term]:
    """The variables that stand in its moments, or whose density it takes."""
    if not term.contains(*MOMENTS, "density"):
        return frozenset()
    if term.op == "density" or (term.op in MOMENTS and term.style != _OVER_THE_OTHERS):
        return frozenset(term.free)
    return frozenset().union(*map(described, term.args))


def grounded(env: Environment, term: Term) -> Term:
    """The term with its moments and densities written out. A letter that is left stands for its value."""
    known, key = env.instance.plan.groundings, (term, tuple(env.instance.sizes.values()))
    if key in known:
        env.instance.spend(known[key][1])
        return known[key][0]
    grounding, before = Grounding(env), env.instance.work
    written = grounding.written(term)
    if grounding.needs_only_sizes and not has_index(term):
        known[key] = written, env.instance.work - before  # the work must not depend on what was done before
    return written


class Grounding:
    def __init__(self, env: Environment) -> None:
        self.env, self.network = env, env.instance.plan.network
        self.letters = self.network.laws.keys()
        self.serial = count()
        self.needs_only_sizes = True
        self._bound: list[Term] = []  # by what is being written, so that they have no value yet

    def written(self, term: Term, scope: DrawScope | None = None) -> Term:
        """In a scope, each cell is replaced too, by the variable of its draw."""
        if self.letters.isdisjoint(term.free if scope else described(term)):
            return term
        self.env.instance.spend(1)
        if term.op == "density" or (term.op in MOMENTS and term.style != _OVER_THE_OTHERS):
            inner = self._density(term) if term.op == "density" else self._moment(term)
            return self.written(inner, scope)
        if scope and (found := self._cell(term, scope)):
            return found
        if term.op in ("sum", "product", "extreme", "table") and self._picks_cells(term):
            return self.written(self._unrolled(term), scope)
        args, positions = list(term.args), BINDERS.get(term.op, ())
        for position in positions:
            if args[position] in self.letters:
                renamed = hidden(f"bound {next(self.serial)}", args[position].shape)
                args[0], args[position] = substitute(args[0], {args[position]: renamed}), renamed
        others = [self.written(arg, scope) for arg in args[1:]]
        self._bound += [args[position] for position in positions]
        first = self.written(args[0], scope)
        del self._bound[len(self._bound) - len(positions) :]
        if (
            term.op == "indicator" and first is others[0] and first.op == "symbol"
        ):  # no interval shows this tie
            return ONE if term.data in "=≤≥⪯⪰" else ZERO
        return rebuild(term, [first, *others])

    def _integer(self, term: Term) -> int:
        if any(variable in self._bound or variable in self.letters for variable in term.free):
            raise BeyondError("a number of random variables that is not fixed")
        self.needs_only_sizes &= all(variable.op == "size" for variable in term.free)
        return scalars.integer(self.env.value(term))

    def _picks_cells(self, fold: Term) -> bool:
        indices = {fold.args[position] for position in BINDERS[fold.op]}
        parts = (part for part in subterms(fold.args[0]) if part.op in ("apply", "entry"))
        return any(subject(part) in self.letters and not indices.isdisjoint(part.free) for part in parts)

    def _unrolled(self, fold: Term) -> Term:
        body = fold.args[0]
        if fold.op == "table":
            at = places(*self.env.instance.dimensions(fold.shape))
            values = {p: dict(zip(fold.args[1:], map(build.number, p), strict=True)) for p in at}
            return assembled(fold.shape, {place: substitute(body, values[place]) for place in at})
        first, last = map(self._integer, fold.args[2:])
        if last - first > MOST_CELLS:
            raise LimitError(TOO_MANY_CELLS)
        parts = [substitute(body, {fold.args[1]: build.number(k)}) for k in range(first, last + 1)]
        if not parts and fold.op == "extreme":
            raise OutOfRangeError("there is no greatest or least of no numbers")
        if not parts and fold.op == "sum":
            return build.zeros(fold.shape)
        return parts[0] if len(parts) == 1 else _FOLDS[fold.data or fold.op](*parts)

    def _cell(self, term: Term, scope: DrawScope) -> Term | None:
        """What stands for a letter, a member of one or an entry of one."""
        if term in self.letters and self.network.is_by_entries(term) and not term.is_scalar:
            at = places(*self.env.instance.dimensions(term.shape))
            return assembled(term.shape, {place: scope.variable(entry_at(term, place)) for place in at})
        if term in self.letters:
            return scope.variable(term)
        if term.op not in ("apply", "entry") or term.args[0] not in self.letters:
            return None
        letter = term.args[0]
        if term.op == "entry" and any(
            v.op != "size" and v.op != "index" for x in term.args[1:] for v in x.free
        ):
            return None
        indices = list(map(self._integer, term.args[1:]))
        if term.op == "apply":
            return scope.variable(build.apply(letter, *map(build.number, indices)))
        if (place := (indices[0], indices[1])) not in places(*self.env.instance.dimensions(letter.shape)):
            raise OutOfRangeError("an entry lies outside its matrix")
        if self.network.is_by_entries(letter):
            return scope.variable(entry_at(letter, place))
        return entry_at(scope.variable(letter), place)

    def _moment(self, term: Term) -> Term:
        operands, given = split_moment(term)
        if term.op == "expect":
            return self._mean(operands[0], given)
        left, right = (x if x.shape.cols == UNIT else build.transpose(x) for x in (operands[0], operands[-1]))
        right = right if right.is_scalar else build.transpose(right)
        return sub(
            self._mean(mul(left, right), given), mul(self._mean(left, given), self._mean(right, given))
        )

    def _mean(self, operand: Term, given: Sequence[Term]) -> Term:
        layout = self.env.instance.layout
        own = [term for term in given if not self.letters.isdisjoint(term.free)]
        if layout.sources_in(own):
            raise BeyondError("a condition on letters of which only some have laws")
        scope = DrawScope(self)
        observed = [(self.written(part, scope), self.written(part)) for x in own for part in self._pieces(x)]
        body = self.written(operand, scope)
        if layout.sources_in([body]):
            others = (term for term in given if term not in own)
            body = Term("expect", (body, *others), None, body.shape, _OVER_THE_OTHERS)
        tilted = [scope.variables[x] for x in self.network.tilted if x in scope.variables]
        if len(tilted) == 2:
            scope.factors.append(build.add(ONE, mul(*(centred_lowness(scope.draws[x]) for x in tilted))))
        for value, point in observed:
            scope.observe(value, point)
        factors = scope.fixed_and_varying()[1]
        body = substitute(body, scope.pins)
        return (
            div(scope.mean(mul(*factors, body)), scope.mean(mul(*factors))) if factors else scope.mean(body)
        )

    def _pieces(self, term: Term) -> list[Term]:
        """The parts of it that are observed one at a time."""
        term = bare(term)
        if term.op == "block":
            return [piece for arg in term.args for piece in self._pieces(arg)]
        is_cell = subject(term) in self.letters and term.op in ("symbol", "apply")
        if term.is_scalar or (is_cell and not self.network.is_by_entries(subject(term))):
            return [term]
        return [entry_at(term, place) for place in places(*self.env.instance.dimensions(term.shape))]

    def _density(self, term: Term) -> Term:
        pairs, invented = pairs_of(term), self.env.instance.plan.system.laws.invented
        for letter, point in pairs:
            is_summed = has_index(point) and build.as_size(point) is not None
            if is_summed and letter in invented and not invented[letter].is_discrete:
                raise BeyondError(f"a sum over the values of {letter.name}, which is not said to be discrete")
        above, below = self._joint(pairs), self._joint(pairs[term.data :])
        if all(letter is point for letter, point in pairs):  # then no factor is 0, so they may cancel
            above, below = [x for x in above if x not in below], [x for x in below if x not in above]
        return div(mul(*above), mul(*below)) if below else mul(*above)

    def _joint(self, pairs: Sequence[tuple[Term, Term]]) -> list[Term]:
        """The factors of a joint density."""
        scope, observed = DrawScope(self), []
        for term, point in pairs:
            if self.letters.isdisjoint(term.free):
                continue  # a constant behind the bar
            pieces, point = self._pieces(term), self.written(point)
            if pieces == [bare(term)]:
                observed.append((self.written(term, scope), point))
            elif all(piece.is_scalar for piece in pieces):
                at = places(*self.env.instance.dimensions(term.shape))
                observed += [
                    (self.written(x, scope), entry_at(point, p)) for x, p in zip(pieces, at, strict=True)
                ]
            else:
                raise BeyondError("the density of a stack of vectors")
        if len(observed) == 1 and observed[0][0].is_scalar and not scope.can_observe(observed[0][0]):
            end = hidden(f"end {next(self.serial)}")
            below = scope.mean(calculus.indicator(observed[0][0], "≤", end))
            return [build.derivative(below, end, observed[0][1])]
        for value, point in observed:
            if not scope.observe(value, point):
                raise BeyondError("the joint density of terms that determine one another")
        fixed, varying = scope.fixed_and_varying()
        return [*fixed, scope.mean(mul(*varying))] if varying else fixed
