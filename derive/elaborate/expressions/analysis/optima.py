"""Maxima, minima and their arguments: which letter varies, and under which constraints."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from derive.elaborate.expressions import nodes, sums
from derive.elaborate.expressions.analysis import conditions, summaries, variables
from derive.elaborate.expressions.expr import Expr, Letter, NotationError, fixed, named
from derive.elaborate.expressions.nodes import bare, items, joined
from derive.syntax import Node, spell
from derive.terms import UNIT, Shape, UnsupportedError, symbols_of

if TYPE_CHECKING:
    from derive.elaborate.expressions.resolver import Resolver

_GOALS = {"max": "max", "argmax": "max", "sup": "max", "min": "min", "argmin": "min", "inf": "min"}


def resolve(read: Resolver, head: Node, rest: Sequence[Node]) -> Expr:
    """The optimum of all the factors after it."""
    if not rest:
        raise NotationError("an optimum lacks its objective")
    goal, gives_point, body = _GOALS[head.text], head.text.startswith("arg"), joined(rest)
    names = varied(read, head, body)
    if all(_is_index(read, name, head, body) for name in names):
        if gives_point:
            raise UnsupportedError("the index at which an optimum is attained")
        return sums.over_indices(read, head._replace(kind="big", text=goal), body)
    if head.args[1].kind != "missing":
        raise UnsupportedError("an optimum with an upper limit")
    if any((known := read.find(spell(name))) and known.is_count and not known.is_index for name in names):
        raise UnsupportedError("an optimum over a size")
    letters = [variables.variable(read, name, _shape_in(read, head, name)) for name in names]
    objective = variables.read_under(read, letters, body)
    constraints = _constraints(read, letters, bare(head.args[0]))
    is_density = objective.op == "density" and [[point.data] for point in objective.args[1:]] == [letters]
    if head.text == "argmax" and is_density and not constraints and objective.args[0].op == "letter":
        return summaries.mode(read, objective.args[0])
    constraint = conditions.all_of(constraints)
    problem = Expr("constrained", objective, constraint)
    if len(letters) > 1:  # they are stacked into one, which no definition has
        for letter in letters:
            variables.require_all_in_view(read, named(letter), problem, may_have_it=True)
    return Expr(
        "optimiser" if gives_point else "optimum",
        problem,
        *map(named, letters),
        data=goal if gives_point else head.text,
    )


def varied(read: Resolver, head: Node, body: Node) -> list[Node]:
    """The names that the script lists, or else the one letter of the objective that it constrains."""
    parts = items(nodes.unbracketed(head.args[0]))
    if len(parts) == 1 and parts[0].kind == "product" and all(map(nodes.is_letter, parts[0].args)):
        return list(parts[0].args)
    listed: list[Node] = []
    for part in parts:
        if part.kind in ("relation", "logic"):
            if not listed or part.text == "in" or _is_listed_too(part, body, listed):
                listed += _constrained(read, part, body)
            break
        listed.append(part)
    if not listed or not all(nodes.is_name(name) or read.find(spell(name)) for name in listed):
        raise UnsupportedError(f"an optimum over `{spell(head.args[0])}`")
    return list({spell(name): name for name in listed}.values())


def _is_listed_too(relation: Node, body: Node, listed: Sequence[Node]) -> bool:
    """Whether this is as the σ > 0 of `μ, σ > 0`, and no constraint on the letters before it."""
    others = {*nodes.spellings([relation])}
    return others.isdisjoint(map(spell, listed)) and spell(relation.args[0]) in nodes.spellings([body])


def _constrained(read: Resolver, constraint: Node, body: Node) -> list[Node]:
    first = constraint.args[0]
    subject = first.args[1] if first.kind == "relation" else first
    in_body = nodes.spellings([body])
    is_square = subject.kind == "sup" and read.find(spell(subject)) is not None
    if is_square or (nodes.is_name(subject) and (spell(subject) in in_body or constraint.text == "in")):
        return [subject]
    bound = nodes.Lexicon([constraint]).bound
    shared = [
        name
        for name in nodes.spellings([constraint])
        if name in in_body and name not in (*bound, "T", *_norm_scripts(constraint))
    ]
    known = {name: read.find(name) for name in shared if name not in read.local}
    new = [name for name, letter in known.items() if letter is None and "_" not in name and name != "e"]
    plain = {name: letter for name, letter in known.items() if letter and not letter.is_count}
    on_left = [name for name in plain if name in nodes.spellings([first])]
    columns = [name for name in on_left if plain[name].shape.cols == UNIT]
    for found in (new, list(plain), on_left, columns):
        if len(found) == 1:
            return [nodes.made("symbol", text=found[0])]
    raise NotationError(f"nothing tells which letter varies under `{spell(constraint)}`; name it first")


def _norm_scripts(node: Node) -> list[str]:
    return [spell(part.args[1]) for part in node.walk() if part.kind == "sub" and part.args[0].kind == "norm"]


def _is_index(read: Resolver, name: Node, head: Node, body: Node) -> bool:
    known = read.find(spell(name))
    if known is not None and not known.is_count:
        return False
    is_counted = head.args[1].kind != "missing" or any(part.kind == "range" for part in head.walk())
    return is_counted or spell(name) in nodes.Lexicon([body]).scripts


def _shape_in(read: Resolver, head: Node, name: Node) -> Shape | None:
    """The shape that the script gives to a variable, as x ∈ ℝⁿ does."""
    for part in head.args[0].walk():
        if (part.kind, part.text) == ("relation", "in") and spell(part.args[0]) == spell(name):
            space = part.args[1]
            is_sized = space.kind == "sup" and bare(space.args[1]).kind != "mark"
            return read.dimensions(space.args[1:]) if is_sized else None
    return None


def _constraints(read: Resolver, letters: Sequence[Letter], script: Node) -> list[Expr]:
    """Those that are written, and what the declarations say of the ends that these leave open."""
    script = nodes.with_letters(nodes.unbracketed(script), [letter.name for letter in letters])
    written = [part for part in items(script) if part.kind in ("relation", "logic")]
    spaces = [part.args[1] for part in written if part.text == "in"]
    if len(spaces) == len(written) == 1 and len(letters) > 1:  # x, y ∈ ℝ
        written = [script]
    with read.binding(*letters):
        found = [each for part in written for each in conditions.conjuncts(read, part)]
    own = [letter.term for letter in letters]
    beside = (fact for fact in read.row_facts if any(symbol in own for symbol in symbols_of(fact)))
    found += (fixed(variables.as_condition(fact)) for fact in beside)
    if spaces:
        return found
    for letter in letters:
        bounds = variables.declared_bounds(read, letter)
        if not written and (assumed := variables.assumed_bounds(read, letter)) and read.either("max over x"):
            bounds += assumed
        closed = _closed_ends(found, letter)
        for bound in bounds:
            end = variables.end_of(bound, read.term(named(letter)))
            if end is None or end[0] not in closed:
                found.append(fixed(variables.as_condition(bound)))
    return found


def _closed_ends(constraints: Sequence[Expr], letter: Letter) -> set[bool]:
    """True if they bound the letter from above, and False if from below."""
    return {
        (part.data in "<≤") == (position == 0)
        for part in constraints
        if part.op == "indicator" and part.data in "<≤>≥"
        for position, side in enumerate(part.args)
        if side.data is letter
    }
