"""Walking over terms, rebuilding them, and substituting without capture."""

from __future__ import annotations

from collections.abc import Container, Iterator, Mapping, Sequence
from operator import attrgetter

from derive.terms import build
from derive.terms.operators import BINDERS, MOMENTS, Op
from derive.terms.sizes import Shape, Size
from derive.terms.term import ShapeError, Term, UnsupportedError

_shape = attrgetter("shape")


def rebuild(term: Term, args: Sequence[Term]) -> Term:
    """The same operation on other arguments, with its shapes checked again."""
    args = tuple(args)
    if args == term.args:
        return term
    if term.op != "slice" and list(map(_shape, args)) == list(map(_shape, term.args)):
        return Term(term.op, args, term.data, term.shape, term.style)
    if term.op == "table":
        made = build.table(args[0], args[1], args[2], term.shape)
    else:
        made = build.operation(term.op, args, term.data)
    return Term(made.op, made.args, made.data, made.shape, term.style)


def subterms(*roots: Term) -> Iterator[Term]:
    """Each distinct subterm once, parents first, from left to right."""
    seen: set[Term] = set()
    stack = list(reversed(roots))
    while stack:
        term = stack.pop()
        if term not in seen:
            seen.add(term)
            yield term
            stack += term.args[::-1]


def fresh(variable: Term, taken: Container[Term]) -> Term:
    """A variable like this one that is not taken."""
    while variable in taken:
        if variable.op == "symbol":
            variable = build.symbol(
                variable.name + "'", variable.shape, variable.data.tag, variable.data.origin
            )
        else:
            variable = Term(variable.op, data=variable.name + "'")
    return variable


def substitute(term: Term, values: Mapping[Term, Term]) -> Term:
    """Replaces free variables, all at once. A size is replaced in shapes too."""
    sizes: dict[str, Size] = {}
    for variable, value in values.items():
        if variable.op == "size" and (polynomial := build.as_size(value)) is not None:
            sizes[variable.name] = polynomial
    done: dict[Term, Term] = {}

    def resized(node: Term) -> Term:
        names = (*node.shape.rows.names, *node.shape.cols.names)
        if any(name not in sizes and build.size(name) in values for name in names):
            raise UnsupportedError("a dimension that is not made of sizes")
        shape = Shape(*(side.substitute(sizes) for side in node.shape))
        return Term(node.op, node.args, node.data, shape, node.style)

    def visit(node: Term) -> Term:
        if node in done:
            return done[node]
        if node in values:
            result = build.fit_zero(values[node], resized(node).shape)
            if result.shape != resized(node).shape:
                raise ShapeError("cannot put {} in the place of {}", result, node)
        elif values.keys().isdisjoint(node.free):
            result = node
        elif node.op in BINDERS:
            result = under_binder(resized(node) if node.op == "table" else node)
        else:
            result = rebuild(node, [visit(arg) for arg in node.args]) if node.args else resized(node)
        done[node] = result
        return result

    def under_binder(node: Term) -> Term:
        body, positions = node.args[0], BINDERS[node.op]
        bound = [node.args[position] for position in positions]
        inner = {v: values[v] for v in body.free if v in values and v not in bound}
        incoming = {variable for value in inner.values() for variable in value.free}
        args = [arg if at == 0 or at in positions else visit(arg) for at, arg in enumerate(node.args)]
        for position, variable in zip(positions, bound, strict=True):
            args[position] = resized(variable)
            if variable in incoming:
                taken = {*incoming, *body.free, *(args[other] for other in positions)}
                args[position] = inner[variable] = fresh(args[position], taken)
        args[0] = substitute(body, inner)
        return rebuild(node, args)

    return visit(term)


def has_index(term: Term) -> bool:
    """Whether an index is free in it."""
    return any(variable.op == "index" for variable in term.free)


def bare(term: Term, *wrappers: Op) -> Term:
    """The term without its outer brackets, nor these operators around it."""
    while term.op == "group" or term.op in wrappers:
        term = term.args[0]
    return term


def split_moment(term: Term) -> tuple[tuple[Term, ...], tuple[Term, ...]]:
    """The operands of a moment, and what it is conditional on."""
    count = 2 if term.op == "cov" else 1
    return term.args[:count], term.args[count:]


def is_conditional(term: Term) -> bool:
    return term.op in MOMENTS and bool(split_moment(term)[1])


def exposed(term: Term) -> Iterator[Term]:
    """The symbols that stand outside every moment."""
    seen: set[Term] = set()
    pending = [term]
    while pending:
        part = pending.pop()
        if part.op == "symbol":
            yield part
        elif part.op not in MOMENTS and part not in seen:
            seen.add(part)
            pending.extend(reversed(part.args))


def are_written_alike(first: Term, second: Term) -> bool:
    """Whether two terms differ only in brackets, or as A A does from A²."""
    return _outline(first) == _outline(second)


def _outline(term: Term) -> object:
    for op in ("add", "mul"):
        if len(parts := _parts(term, op)) > 1:
            return op, [_outline(part) for part in parts]
    (term,) = parts
    return (term.op, term.data, [_outline(arg) for arg in term.args]) if term.args else term.key


def _parts(term: Term, op: str) -> list[Term]:
    if term.op in (op, "group"):
        return [part for arg in term.args for part in _parts(arg, op)]
    if op == "mul" and term.op == "power" and term.args[1] is build.TWO:
        return 2 * _parts(term.args[0], op)
    return [term]


def differing_parts(old: Term, new: Term) -> tuple[Term, Term]:
    """The smallest parts in which two terms differ."""
    while (old.op, old.data) == (new.op, new.data) and old is not new:
        if len(old.args) != len(new.args):
            return _runs(old, new) if old.op in ("add", "mul") else (old, new)
        pairs = [(a, b) for a, b in zip(old.args, new.args, strict=True) if a is not b]
        if len(set(pairs)) != 1:
            break
        old, new = pairs[0]
    return old, new


def _runs(old: Term, new: Term) -> tuple[Term, Term]:
    """Two sums or products without what they begin and end with alike."""
    first, second = list(old.args), list(new.args)
    for end in (0, -1):
        while len(first) > 1 and len(second) > 1 and first[end] is second[end]:
            del first[end], second[end]
    join = build.add if old.op == "add" else build.mul
    try:
        return join(*first), join(*second)
    except ShapeError:
        return old, new
