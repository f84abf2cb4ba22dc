"""Which letters move with the variable of a derivative, a limit, an integral, an optimum or a call.

An equation with a letter alone on a side gives that letter's value, so it is seen through like a definition.
Any other tie between a letter and the variable leaves open what is held fixed, and is refused.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Literal, NamedTuple

from derive.terms import build
from derive.terms.context import Context, subject
from derive.terms.facts import (
    Definition,
    Distributed,
    Fact,
    FunctionOf,
    Gaussian,
    Property,
    Relation,
    is_plain_range,
    terms_of,
    variables_of,
)
from derive.terms.general import function_letters, with_functions
from derive.terms.operators import MOMENTS, VARYING
from derive.terms.term import Term, UnsupportedError
from derive.terms.traverse import bare, exposed, is_conditional, split_moment, subterms

_NOTHING = Relation(build.ZERO, "=", build.ZERO)
_EQUATIONAL = ("symmetric", "orthogonal", "diagonal")


class TiedError(UnsupportedError):
    """A hypothesis ties `letter` to `variable`, but does not say how it varies."""

    def __init__(self, letter: Term, variable: Term) -> None:
        super().__init__(letter, variable)
        self.letter, self.variable = letter, variable

    def describe(self, show: Callable[[Term], str]) -> str:
        letter, variable = show(self.letter), show(self.variable)
        return (
            f"a hypothesis ties {letter} to {variable}, but no equation gives {letter} in terms of {variable}"
        )

    def __str__(self) -> str:
        return self.describe(lambda term: term.name)


class _Variation(NamedTuple):
    """`body` is taken at other values of `variable`."""

    kind: Literal["derivative", "limit", "call", "range"]  # "range" is that of an integral or an optimum
    variable: Term
    body: Term
    target: Term | None = None  # the point, the end of the limit, or the argument
    is_stationary: bool = False


def resolved(facts: Sequence[Fact], context: Context) -> Context:
    """The context with each equation that must be seen through replaced by a definition, in its place.

    Raises `TiedError` if one of `facts`, or a hypothesis, holds a letter fixed that cannot be.
    """
    if all(isinstance(fact, Property) and fact.term.op == "symbol" for fact in context.facts):
        return context
    if functions := function_letters(context):
        sources = {source for own in functions.values() for source in own}
        if any(variation.variable in sources for variation in _variations((*facts, *context.facts), context)):
            context = with_functions(context, functions)
    if stale := [h for h in context.hypotheses if h.derived and _is_stale(h.fact, context)]:
        context = Context(replace(h, fact=_NOTHING) if h in stale else h for h in context.hypotheses)
    stated = (*facts, *(h.fact for h in context.hypotheses if not h.derived))
    for variation in _variations(stated, context):
        if (wider := _with_definition(variation, context)) is not None:
            return resolved(facts, wider)  # the definition may hold variations, and changes what others see
    return context


def _is_stale(result: Fact, context: Context) -> bool:
    """Whether an earlier result may have held a letter fixed that now varies."""
    variations = (variation._replace(is_stationary=False) for variation in _variations([result], context))
    try:
        return any(_with_definition(variation, context) for variation in variations)
    except UnsupportedError:
        return True


def as_function_of(variable: Term, term: Term, context: Context) -> Term:
    """The term with all written out that varies with `variable`. Raises `TiedError`."""
    variation = _Variation("call", variable, term)
    if functions := function_letters(context):
        context = with_functions(context, functions)
    while (wider := _with_definition(variation, context)) is not None:
        context = wider
    return context.unfold(term)


def stationary_side(fact: Fact) -> Term | None:
    """The derivative, if the fact says that one is zero."""
    if isinstance(fact, Relation) and fact.sign == "=":
        for side, other in ((fact.lhs, fact.rhs), (fact.rhs, fact.lhs)):
            side = bare(side, "transpose")
            if side.op == "derivative" and build.is_zero(other):
                return side
    return None


def as_definition(name: Term, value: Term, context: Context) -> Definition | None:
    """`name = value` as a definition, if `name` is an undefined letter or the general member of a family."""
    is_member = name.op == "apply" and name.style != "call"
    head, *indices = name.args if is_member else (name,)
    if head.op != "symbol" or head in context.definitions or len(set(indices)) < len(indices):
        return None
    free = context.unfold(value).free
    restricted = {variable for limit in context.restrictions for variable in variables_of(limit)}
    is_general = all(index.op == "index" and index not in restricted for index in indices)
    is_closed = all(variable in indices for variable in free if variable.op == "index")
    loses_randomness = head in context.random and context.random.isdisjoint(free)
    if head in free or not is_general or not is_closed or loses_randomness:
        return None
    return Definition(head, value, tuple(indices))


def lone_summands(term: Term) -> list[Term]:
    """The symbols that a sum adds or subtracts just as they are, or by a member or an entry."""
    summands = (part.args[0] if part.op == "neg" else part for part in term.args) if term.op == "add" else ()
    return [subject(part) for part in summands if subject(part).op == "symbol" and part.style != "call"]


def has_variation(fact: Fact) -> bool:
    """Whether the fact takes something at other values of a letter, as a derivative or a call does."""
    parts = (part for term in terms_of(fact) for part in _varying_parts(term))
    return any(part.op != "apply" or part.style == "call" for part in parts)


def moving_symbols(fact: Fact) -> list[Term]:
    """The variables of the fact's derivatives and the like. They are bound, yet their definitions matter."""
    parts = (part for term in terms_of(fact) for part in _varying_parts(term))
    variables = (_variable_of(part) for part in parts if part.op != "apply")
    return [variable for variable in variables if variable.op == "symbol"]


def _variable_of(part: Term) -> Term:
    return subject(part.args[1])


@lru_cache(maxsize=8192)
def _varying_parts(term: Term) -> tuple[Term, ...]:
    return tuple(part for part in subterms(term) if part.op in (*VARYING, "partial", "apply"))


def _variations(facts: Sequence[Fact], context: Context) -> Iterator[_Variation]:
    stated = [fact for fact in facts if not isinstance(fact, Definition)]
    parts: dict[tuple[Term, bool], None] = {}
    for fact in (*stated, *context.definitions_used(*stated)):
        for part in (part for term in terms_of(fact) for part in _varying_parts(term)):
            parts[part, part is stationary_side(fact)] = None
    for part, is_stationary in parts:
        if part.op == "derivative":
            yield _Variation("derivative", part.args[1], part.args[0], part.args[2], is_stationary)
        elif part.op == "limit":
            yield _Variation("limit", part.args[1], part.args[0], part.args[2])
        elif part.op == "partial":
            yield _Variation("derivative", _variable_of(part), part.args[0])
        elif part.op != "apply":
            for end in part.args[2:] or (None,):
                yield _Variation("range", part.args[1], part.args[0], end)
        elif definition := context.definitions.get(part.args[0]):
            for parameter, argument in zip(definition.parameters, part.args[1:], strict=False):
                if parameter.op == "symbol" and argument is not parameter:
                    yield _Variation("call", parameter, definition.body, argument)


def _with_definition(variation: _Variation, context: Context) -> Context | None:
    if (found := _Ties(variation, context).needed_definition()) is None:
        return None
    position, definition = found
    return Context(
        replace(h, fact=definition) if at == position else h for at, h in enumerate(context.hypotheses)
    )


class _Ties:
    """Follows the hypotheses outwards from the variable of one variation."""

    def __init__(self, variation: _Variation, context: Context) -> None:
        self.variation, self.variable = variation, variation.variable
        self.facts = {at: h.fact for at, h in enumerate(context.hypotheses) if not h.derived}
        own = context.definitions.get(self.variable)
        if own is not None and not own.parameters:  # the variable is bound, so its definition is one more tie
            self.facts[-1] = Relation(self.variable, "=", own.body)
            context = Context(fact for fact in context.facts if fact is not own)
        self.context, self.body = context, context.unfold(variation.body)
        self.is_at_a_point = variation.is_stationary and self.variable in self.body.free
        self.moving = {self.variable}  # with the letters whose values or whole laws follow it
        self.solved: dict[Term, tuple[int, Definition]] = {}
        self.tied: dict[Term, None] = {}
        self.shifted: dict[Term, None] = {}  # random letters whose law follows it

    def needed_definition(self) -> tuple[int, Definition] | None:
        """An equation that the body must see through, and its position. Raises `TiedError`."""
        pending = {at: fact for at, fact in self.facts.items() if not isinstance(fact, Definition)}
        while reached := [at for at, fact in pending.items() if self._is_reached(fact)]:
            # Explicit equations first: the others may be about the letters that they give.
            at = next((at for at in reached if self._definition(pending[at])), reached[0])
            self._follow(at, pending.pop(at))
        for letter in self.body.free:
            if letter in self.solved:
                return self.solved[letter]
        for definition in (*self.context.definitions.values(), *(d for _, d in self.solved.values())):
            if all(parameter.op == "index" for parameter in definition.parameters):
                self.tied.update(dict.fromkeys(self._residuals(definition)))
        moments = [part for part in subterms(self.body) if part.op in MOMENTS]
        described = [t for part in subterms(self.body) if part.op == "density" for t in part.args[::2]]
        averaged = dict.fromkeys(letter for part in (*moments, *described) for letter in part.free)
        is_sequence = self.variation.kind == "limit" and self.variable.op == "size"  # then no letter is data
        for letter in self.body.free:
            if letter in self.tied or (letter in self.shifted and (letter in averaged or is_sequence)):
                raise TiedError(letter, self.variable)
        given = (term for moment in moments for term in split_moment(moment)[1])
        is_conditioned_on = any(self.variable in term.free for term in given)
        is_averaged = self.variable in self.context.random and self.variation.kind != "call" and moments
        is_described = self.variable in self.context.random and any(
            self.variable in t.free for t in described
        )
        if is_conditioned_on or is_averaged or is_described:
            raise UnsupportedError(f"a moment as a function of the random or given {self.variable.name}")
        if self.variable in averaged:
            self._require_no_capture()
        return None

    def _require_no_capture(self) -> None:
        """Raises `UnsupportedError` if putting the target in a moment would change what is averaged."""
        name, target = self.variable.name, self.variation.target
        if target is None:
            return
        if self.variable in self.context.random:
            if self.variable in exposed(self.body):  # the E[x] of x − E[x] may be one number
                raise UnsupportedError(f"a function of both the value and the law of {name}")
            return
        value = self.context.unfold(target)
        given = (letter for part in subterms(value) if is_conditional(part) for letter in part.free)
        if not self.context.random.isdisjoint((*exposed(value), *given)):
            raise UnsupportedError(f"a random value for {name}, which a moment holds constant")

    def _letters(self, *terms: Term) -> list[Term]:
        """Sizes count only beside a variable that is one."""
        free = dict.fromkeys(variable for term in terms for variable in self.context.unfold(term).free)
        return [variable for variable in free if variable.op in ("symbol", self.variable.op)]

    def _is_reached(self, fact: Fact) -> bool:
        if isinstance(fact, FunctionOf) and fact.term is not self.variable:
            return not self.moving.isdisjoint(self._letters(*fact.sources))
        sides = terms_of(fact)
        if self.moving.isdisjoint(self._letters(*sides)):
            is_explicit = isinstance(fact, Relation) and fact.lhs.op == "symbol"
            return is_explicit and not self.shifted.keys().isdisjoint(self._letters(*sides[1:]))
        return True

    def _definition(self, fact: Fact) -> Definition | None:
        if not isinstance(fact, Relation) or fact.sign != "=" or not all(map(is_plain_range, fact.where)):
            return None
        found = as_definition(fact.lhs, fact.rhs, self.context)
        if (found is None or found.term in self.moving) and not self.is_at_a_point:
            found = as_definition(fact.rhs, fact.lhs, self.context)
        return None if found is None or found.term in self.moving else found

    def _follow(self, position: int, fact: Fact) -> None:
        sides = [self.context.unfold(term) for term in terms_of(fact)]
        parts = list(subterms(*sides))
        slopes = [part for part in parts if part.op in ("derivative", "partial")]
        slopes = [slope for slope in slopes if _variable_of(slope) is self.variable]
        for slope in slopes:
            if self.moving.isdisjoint(slope.args[0].free):  # dy/dx = 2x says that y is no constant
                self._tie(self._letters(slope.args[0]))
        if position >= 0 and (definition := self._definition(fact)):
            self.solved[definition.term] = position, definition
            self.moving.add(definition.term)
        elif isinstance(fact, FunctionOf):
            self._tie(self._letters(*sides) if fact.term is self.variable else [fact.term])
        elif isinstance(fact, Gaussian | Distributed):
            drawn = [letter for letter in self._letters(fact.term) if letter in self.context.random]
            self.shifted.update(dict.fromkeys(drawn))
            self.moving.update(drawn)
        elif self._binds(fact) and not slopes:
            averaged = self._letters(*(part for part in parts if part.op in (*MOMENTS, "density")))
            drawn = [v for v in averaged if v in self.context.random and v not in self.moving]
            if drawn and position >= 0:
                self.shifted.update(dict.fromkeys(drawn))
            elif not self.is_at_a_point or not self._are_in_body(sides):
                self._tie(self._bound_by(sides))

    def _binds(self, fact: Fact) -> bool:
        """Whether the fact may fail once the variable moves. Only a limit moves it past a bound."""
        if not isinstance(fact, Relation):
            return isinstance(fact, Property) and fact.quality in _EQUATIONAL
        if fact.sign in "=≠" or self.variation.kind != "limit":
            return fact.sign == "="
        greater = fact.lhs if fact.sign in ">≥" else fact.rhs
        return greater is not self.variable or self.variation.target is not build.INFINITY

    def _bound_by(self, sides: list[Term]) -> list[Term]:
        """The letters that an implicit equation may determine. With none, it only places the variable.

        A limit leaves that place, so it moves whatever gives the variable its value, even a size.
        """
        arguments = (arg for side in sides if side.op == "apply" for arg in side.args[1:])
        if any(not self.moving.isdisjoint(arg.free) for arg in arguments):
            return []  # it is about an unknown function, whose argument shows how it varies
        others = [letter for letter in self._letters(*sides) if letter not in self.moving]
        free = dict.fromkeys(variable for side in sides for variable in side.free)
        if self.variation.kind == "limit" and (self.variable in sides or not others):
            return [*others, *(variable for variable in free if variable.op == "size")]
        unknowns = [subject(part) for part in _atoms(sides, set(free)) if part.shape == sides[0].shape]
        if solvable := [letter for letter in others if letter in unknowns]:
            return solvable
        has_its_shape = sides[0].shape == self.variable.shape and not self.variable.is_scalar
        return [] if has_its_shape or self._are_in_body(sides) else others

    def _are_in_body(self, terms: Sequence[Term]) -> bool:
        return all(letter in self.body.free or letter is self.variable for letter in self._letters(*terms))

    def _residuals(self, definition: Definition) -> list[Term]:
        """The r of y = Xw + r. If the body has r and not the rest, y may be the letter that stays fixed."""
        value = self.context.unfold(definition.body)
        if self.moving.isdisjoint(value.free) or self._are_in_body([value]):
            return []
        return [letter for letter in lone_summands(value) if letter not in self.moving]

    def _tie(self, letters: Sequence[Term]) -> None:
        self.tied.update(dict.fromkeys(letter for letter in letters if letter is not self.variable))
        self.moving.update(letters)


def _atoms(terms: Sequence[Term], free: set[Term]) -> Iterator[Term]:
    """The letters, members and entries that an equation could be solved for: those that no sum runs over."""
    for term in terms:
        if not subject(term).args and term.op not in ("group", "transpose"):
            if free.issuperset(term.free):
                yield term
        else:
            yield from _atoms(term.args, free)
