"""Sums, indexed products and limits: their ranges and how far they reach."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from derive.elaborate.expressions import binders, nodes
from derive.elaborate.expressions.analysis import conditions, values, variables
from derive.elaborate.expressions.expr import Expr, Letter, NotationError, fixed, named, number
from derive.elaborate.expressions.nodes import bare, bound_letters, items, joined, made, mentions
from derive.syntax import Node, spell
from derive.terms import SCALAR, Property, Size, UnsupportedError, build

if TYPE_CHECKING:
    from derive.elaborate.expressions.resolver import Resolver

_INFINITY = made("symbol", text=r"\infty")


def with_binders_extended(read: Resolver, terms: Sequence[Node]) -> Sequence[Node]:
    """A sum or an optimum takes one term, and goes past a plus only if its letter would otherwise be free."""
    for at, term in enumerate(terms[:-1]):
        inner = term.args[0] if term.kind == "neg" else term
        factors = nodes.factors(inner)
        for position, factor in enumerate(factors[:-1]):
            reach = _reach(read, factor, joined(factors[position + 1 :]), terms[at + 1 :])
            if reach and not read.either("sum a + b"):
                if read.is_loose and terms[at + 1 + reach :] and read.either("sum a + b + c"):
                    reach = len(terms) - at - 1  # an author who leaves the brackets out may mean all the rest
                body = made("add", joined(factors[position + 1 :]), *terms[at + 1 : at + 1 + reach])
                whole = joined([*factors[: position + 1], made("group", body, text="(")])
                first = made("neg", whole) if term.kind == "neg" else whole
                return (*terms[:at], first, *with_binders_extended(read, terms[at + 1 + reach :]))
    return terms


def _reach(read: Resolver, binder: Node, body: Node, later: Sequence[Node]) -> int:
    """How many of the later terms belong to the body."""
    if (binder.kind, binder.text) == ("big", "sum"):
        names = [name for name in bound_letters(binder) if name not in read.local]
    elif binder.kind != "optimum":
        return 0
    elif binder.text.startswith("arg") and not nodes.is_bracket(body):
        return len(later)
    else:
        names = read.varied_letters(binder, made("add", body, *later))
    return max((at + 1 for at, term in enumerate(later) if any(mentions(term, n) for n in names)), default=0)


def resolve(read: Resolver, big: Node, rest: Sequence[Node]) -> tuple[Expr, int]:
    """The expression, and how many of the following factors it takes."""
    if not rest:
        raise NotationError(f"a {big.text} lacks its body")
    if big.text == "limit":
        return _limit(read, big, joined(rest)), len(rest)
    names = bound_letters(big) or _index_of_member(read, big) or _implied_index(read, joined(rest))
    big, rest = nodes.with_letters(big, names), [nodes.with_letters(factor, names) for factor in rest]
    if rest[0].kind == "big" and rest[0].text != "limit" and set(names) & set(bound_letters(rest[0])):
        raise NotationError(f"a {big.text} has the same index as the one that it stands in")
    if big.text == "product":
        rest = _before_namesake(rest, names)
        uses = [at for at, factor in enumerate(rest) if any(mentions(factor, name) for name in names)]
        uses = (
            uses or [at - 1 for at, factor in enumerate(rest) if at and factor.text in ("cdot", "times")][:1]
        )
        if uses and uses[-1] + 1 < len(rest) and rest[uses[-1]].kind != "big":
            is_cut = rest[uses[-1] + 1].kind == "infix" or (nodes.is_bracket(rest[0]) and not uses[-1])
            if read.either("prod ab") != is_cut:
                rest = rest[: uses[-1] + 1]
    if bare(big.args[1]).text == r"\infty" and (big.text == "product" or not read.reads_analysis):
        indices = tuple(made("symbol", text=name) for name in names)
        series = binders.Binder(binders.head_of(spell(big), big, variables=indices), indices, joined(rest))
        return read.bound(series, f"an infinite {big.text}"), len(rest)
    return _nested(read, big, _ranges(read, big, names), joined(rest)), len(rest)


def over_indices(read: Resolver, big: Node, body: Node) -> Expr:
    """The greatest or the least of finitely many values, whose range is written as that of a sum is."""
    return _nested(read, big, _ranges(read, big, bound_letters(big)), body)


def _before_namesake(factors: list[Node], names: list[str]) -> list[Node]:
    """A product ends where another over the same index begins."""
    for at, factor in enumerate(factors[1:], 1):
        if (factor.kind, factor.text) == ("big", "product") and set(names) & set(bound_letters(factor)):
            return factors[: at - 1] if factors[at - 1].kind == "infix" and at > 1 else factors[:at]
    return factors


def _index_of_member(read: Resolver, big: Node) -> list[str]:
    """The i of a sum over mᵢ ∈ F."""
    lower = bare(big.args[0])
    parts = nodes.member_parts(lower.args[0]) if (lower.kind, lower.text) == ("relation", "in") else None
    return (
        [script.text for script in parts[2] if read.is_running(script.text)]
        if parts and not parts[2][1:]
        else []
    )


def _implied_index(read: Resolver, body: Node) -> list[str]:
    scripts = (script for node in body.walk() if (parts := nodes.member_parts(node)) for script in parts[2])
    letters = dict.fromkeys(name for script in scripts for name in nodes.symbols(script))
    found = [
        name
        for name in letters
        if name not in read.local and mentions(body, name) and read.is_running(name)
    ]  # fmt: skip
    if len(found) != 1:
        raise NotationError("nothing tells the index of a sum")
    return found


# The letter, its first and last values if they were written, and a sign and a letter that restrict it.
Range = tuple[str, Node | None, Node | None, tuple[str, Node] | None]


def _ranges(read: Resolver, big: Node, names: list[str]) -> list[Range]:
    lower, upper = map(bare, big.args)
    last = None if upper.kind == "missing" else upper
    relations = [part for part in items(lower) if part.kind == "relation"]
    if not relations and any(part.kind in ("words", "opaque") for part in lower.walk()):
        raise UnsupportedError("a range in words")
    for part in items(lower):  # all of the script must be about the indices themselves
        if (part.kind, part.text) == ("relation", "in") and nodes.is_name(part.args[0]):
            continue
        subject = part.args[0] if part.kind == "relation" else part
        subject = subject.args[1] if subject.kind == "relation" else subject
        if any(letter.kind not in ("symbol", "missing") for letter in nodes.split_indices([subject])):
            raise UnsupportedError("a sum with such a range")
    if not relations:
        return [(name, None, last, None) for name in names]
    relation = relations[0]
    left, right = relation.args
    if len(relations) > 1:
        if relation.text != "=" or len(relations) > 2 or relations[1].text != "!=" or len(set(names)) > 1:
            raise UnsupportedError("a sum with several conditions")
        return [(names[0], right, last, ("!=", relations[1].args[1]))]
    if left.kind == "relation" and left.text == relation.text == "<=":
        return [(name, left.args[0], right, None) for name in names]
    if relation.text == "=" and right.kind == "range":
        return [(name, right.args[0], right.args[1], None) for name in names]
    if relation.text == "=" and last is not None:
        return [(name, right, last, None) for name in names]
    if left.kind == "relation" or relation.text not in ("in", "!=", "<", "<=", ">", ">="):
        raise UnsupportedError("a sum with such a range")
    ranges: list[Range] = [(name, None, last, (relation.text, right)) for name in names]
    is_free = relation.text != "in" and right.kind == "symbol" and right.text not in read.local
    if is_free and read.is_running(right.text) and not read.either("sum i<j"):
        ranges.insert(0, (right.text, None, last, None))
    return ranges


def _nested(read: Resolver, big: Node, ranges: list[Range], body: Node) -> Expr:
    if not ranges:
        return read(body)
    name, lowest, highest, restriction = ranges[0]
    if restriction and restriction[0] == "in" and (counted := _counted(restriction[1])):
        (lowest, highest), restriction = counted, None
    elif restriction and highest is None and _is_unbounded(read, name, restriction, body):
        first_value = int(restriction[1].text) + (restriction[0] == ">")
        lowest, highest, restriction = made("number", text=str(first_value)), _INFINITY, None
    is_over_all = not restriction or (
        restriction[0] == "in" and variables.is_range_of(read, restriction[1], name)
    )
    is_listed = read.is_loose and big.text == "sum" and is_over_all and highest is None
    if is_listed and (letter := values.summed_letter(read, name, body)):
        return values.summed(read, letter, name, body, lambda node: _nested(read, big, ranges[1:], node))
    known = read.find(name)
    drawn = named(known) if known and read.reads_analysis and read.is_drawn(named(known)) else None
    counted_by = variables.drawn_at(read, name, body) if read.reads_analysis and highest is None else None
    if counted_by and is_over_all:
        restriction = None
    is_over_set = (
        restriction[0] == "in"
        if restriction
        else highest is None and not counted_by and read.is_element(name)
    )
    if is_over_set:
        index, element = read.over_set(name, restriction[1] if restriction else None)
        stand_in = read.standing_for(element)
        body = nodes.rewritten(body, lambda node: _with_element(node, name, stand_in))
        last = Expr("size", data=index.extent)
        return Expr(big.text, _nested(read, big, ranges[1:], body), number(1), last, data=index)
    if counted_by:
        first, last, extent = *_values_of(read, named(counted_by)), read.shapes.fresh()
    else:
        first, last, extent = _limits(read, name, lowest, highest)
    index = Letter.of(build.index(name), extent=extent)
    index.value_of = drawn
    with read.binding(index):
        inner = _nested(read, big, ranges[1:], body)
    if drawn:
        variables.require_all_in_view(read, drawn, inner)
    if restriction is not None:
        sign, other = restriction[0], read.index(restriction[1]) or read(restriction[1])
        if sign == "!=":
            if big.text != "sum" or any(map(_may_not_exist, inner.walk())):
                raise UnsupportedError("a product or a sum of quotients that leaves out an index")
            inner = Expr(
                "mul", Expr("add", number(1), Expr("neg", Expr("delta", named(index), other))), inner
            )
        elif sign[0] == "<":
            last = other if sign == "<=" else Expr("add", other, Expr("neg", number(1)))
        else:
            first = other if sign == ">=" else Expr("add", other, number(1))
    if last.data is not build.INFINITY:
        return Expr(big.text, inner, first, last, data=index)
    if big.text != "sum":
        raise UnsupportedError("a range without an end")
    return Expr("series", inner, named(index), first)


def _counted(space: Node) -> tuple[Node, Node] | None:
    """The ends of {1, …, n}, {0, 1}, ℕ or ℕ₀."""
    if (
        nodes.core(space).text in nodes.NATURALS
        and space.kind != "sup"
        and nodes.marks_of(space) in ("", "0")
    ):
        return made("number", text=nodes.marks_of(space) or "1"), _INFINITY
    if not nodes.is_bracket(space, "{"):
        return None
    if spell(space.args[0]) == "0, 1":
        return space.args[0].args[0], space.args[0].args[1]
    ends = conditions.counting(space.args[0])
    if ends is None:
        return None
    return ends[0], ends[1] or _INFINITY


def _is_unbounded(read: Resolver, name: str, restriction: tuple[str, Node], body: Node) -> bool:
    """Whether a sum over k ≥ 0 has no end. A vector that k indexes gives it one, and an earlier range may."""
    sign, bound = restriction
    if sign not in (">", ">=") or not bound.text.isdigit() or name in nodes.Lexicon([body]).scripts:
        return False
    return read.reads_analysis and not (name in read.ranges and read.either("sum k > 0"))


def _values_of(read: Resolver, drawn: Expr) -> tuple[Expr, Expr]:
    """The least and the greatest value of a discrete random letter."""
    own, bounds = read.term(drawn), variables.declared_bounds(read, drawn.data)
    qualities = [bound.quality for bound in bounds if isinstance(bound, Property)]
    if "binary" in qualities:
        return number(0), number(1)
    ends = dict(filter(None, (variables.end_of(bound, own) for bound in bounds)))
    if "integer" not in qualities or False not in ends:
        raise UnsupportedError(
            rf"a sum over the values of {own.name}, which no discrete law or `\in \mathbb{{N}}_0` gives,"
        )
    first = build.ONE if "positive" in qualities and ends[False] is build.ZERO else ends[False]
    return fixed(first), fixed(ends.get(True, build.INFINITY))


def _with_element(node: Node, name: str, element: Node) -> Node | None:
    """The element in the place of its letter. Beside a bold x, a bold xᵢ is another vector, and no entry."""
    if node.kind == "sub" and node.args[0].text == name and name.startswith((r"\mathbf", r"\boldsymbol")):
        return node
    return element if node[:2] == ("symbol", name) else None


def _may_not_exist(expr: Expr) -> bool:
    return expr.op in ("div", "inverse") or (expr.op, expr.data) == ("function", "log")


def _limits(read: Resolver, name: str, lowest: Node | None, highest: Node | None) -> tuple[Expr, Expr, Size]:
    """Missing limits come from the index's last range, or else from what it is an index of."""
    if highest is None:
        inner = (part.data for end in read.ranges.get(name, ()) for part in end.walk() if part.op == "letter")
        is_within = all(letter.name in read.local for letter in inner if letter.is_index)
        if name in read.ranges and is_within and not read.either("limits"):
            first, last = read.ranges[name]
        else:
            first, last = number(1), Expr("size", data=read.open_range(name))
    elif lowest is not None and nodes.is_infinity(lowest):
        raise UnsupportedError("a sum over all the integers")
    elif highest.text == r"\infty":
        first = number(1) if lowest is None else read.index(lowest) or read(lowest)
        last = fixed(build.INFINITY)
        read.ranges[name] = first, last
    else:
        first = number(1) if lowest is None else read.index(lowest) or read(lowest)
        last = read.index(highest) or read(highest)
        read.ranges[name] = first, last
    if last.op == "size":
        return first, last, last.data
    is_size = last.op == "letter" and last.data.is_count and not last.data.is_index
    is_whole = first.op == "term" and first.data is build.ONE
    return first, last, Size.of(last.data.name) if is_size and is_whole else read.shapes.fresh()


def _limit(read: Resolver, big: Node, body: Node) -> Expr:
    lower = bare(big.args[0])
    if lower.kind != "relation" or lower.text != "to":
        raise NotationError("a limit needs a variable and its target")
    name, target = lower.args
    if read.is_loose and name.kind == "sup" and name.args[1].text == "2" and not read.find(spell(name)):
        whole = nodes.made("symbol", text=spell(name))
        inner = nodes.rewritten(body, lambda node: whole if spell(node) == whole.text else None)
        if spell(name.args[0]) not in nodes.spellings([inner]):  # the square is the variable itself
            name, body = whole, inner
    if not nodes.is_name(name):
        square = read(name)  # σ² may be a variable of its own
        if square.op != "letter" or square.data.name != spell(name):
            raise NotationError("a limit needs a variable and its target")
    side = ""
    if target.kind == "sup" and bare(target.args[1]).kind == "mark" and bare(target.args[1]).text in "+-":
        target, side = target.args[0], bare(target.args[1]).text
    letter = read.find(spell(name)) or read.limit_variable(name)
    if letter.is_index or (letter.term is not None and letter.shape != SCALAR):
        raise UnsupportedError("a limit in something other than a scalar")
    goal = fixed(build.INFINITY) if target.text == r"\infty" else read(target)
    with read.binding(letter):
        return Expr("limit", read(body), named(letter), goal, data=side)
