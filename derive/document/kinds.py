"""The letters that the text calls something other than real constants, and the steps that forget it."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator
from functools import cached_property
from itertools import pairwise

from derive import typeset
from derive.document.slips.misreadings import has_the_imaginary_unit
from derive.elaborate.expressions import nodes
from derive.elaborate.mentions import members
from derive.infer.prose import Hint
from derive.infer.reading import Line, Section
from derive.syntax import spell
from derive.terms import UNIT, Origin, Relation, Term, bare, is_length


class Kinds:
    """What the text has called its letters so far, in a section and in those around it."""

    def __init__(self, section: Section, outer: Kinds | None) -> None:
        self._section = section
        self._kinds: dict[str, str] = dict(outer._kinds) if outer else {}
        self._dependent: set[tuple[str, str]] = set(outer._dependent) if outer else set()
        self._substituted: set[tuple[str, str]] = set()

    @cached_property
    def _slopes(self) -> set[tuple[str, str]]:
        parts = (part for line in self._section.lines for part in line.site.parts)
        slopes = (part.args for part in parts if part[:2] == ("derivative", "d"))
        return {(spell(args[0]), spell(args[-1])) for args in slopes if nodes.is_name(args[0])}

    def depends(self, y: str, x: str) -> bool:
        """Whether words have said so, an x = g(y) stood before, or the section has a dy/dx."""
        return (y, x) in self._dependent or (y, x) in self._substituted or (y, x) in self._slopes

    def hear(self, hint: Hint) -> None:
        name = spell(hint.subjects[0])
        if hint.word == "dependent":
            self._dependent.add((name, spell(hint.values[0])))
        else:
            self._kinds[name] = hint.word

    def meet(self, line: Line) -> None:
        """Notes a substitution, the z of z = a + ib, and the members of ℂ, of ℝ or of a group."""
        left, right = line.site.sides
        if line.site.op == "=" and nodes.is_name(left) and not nodes.is_name(right):  # x = y may name a point
            names = set(nodes.symbols(right))
            self._substituted.update((name, spell(left)) for name in names if len(names) == 1)
        is_sum = line.site.op == "=" and left.kind == "symbol" and right.kind == "add"
        if is_sum and has_the_imaginary_unit([term for term in right.args if term.kind == "product"]):
            self._kinds[left.text] = "complex"
        if line.site.sign.op == "in":
            whole = nodes.core(line.site.right.node).text
            is_group = self._kinds.get(whole) == "group"
            kind = "complex" if whole == r"\mathbb{C}" else "noncommuting" if is_group else ""
            if kind or whole == r"\mathbb{R}":
                self._kinds.update((spell(name), kind) for name in members(line.site.first.left.node))

    def doubts(self, line: Line) -> Iterator[str]:
        """Each reason why a proof among real numbers may not hold for the letters of this step."""
        parts = line.subterms
        symbols = (part for part in parts if part.op == "symbol" and part.origin is Origin.INFERRED)
        called: dict[str, list[Term]] = {}
        for symbol in symbols:
            called.setdefault(self._kinds.get(symbol.name, ""), []).append(symbol)
        has_order = any(isinstance(claim, Relation) and claim.sign != "=" for claim in line.claims)
        for letter in called.get("complex", ()):
            if has_order or any(is_length(part) and letter in part.free for part in parts):
                yield f"{typeset.text(letter)} is complex, which is out of scope"
        products = [part for part in parts if part.op == "mul"]
        scalars = [letter for letter in called.get("noncommuting", ()) if letter.is_scalar]
        for names in _together(scalars, (product.free for product in products)):
            yield f"{names} are no numbers, and need not commute"
        sums = ([bare(term, "neg", "group") for term in part.args] for part in parts if part.op == "add")
        for names in _together(called.get("set", []), sums):
            yield f"{names} are sets, and do not add as numbers do"
        for kind, is_misused in (("function", _has_a_bracket), ("operator", _is_moved)):
            for letter in called.get(kind, ()):
                if is_misused(letter, products):
                    yield f"the {kind} {typeset.text(letter)} may be no factor"


def _together(letters: list[Term], groups: Iterable[Container[Term]]) -> Iterator[str]:
    """The names of the letters, for each group that has several of them."""
    for group in groups if len(letters) > 1 else ():
        if len(names := [typeset.text(letter) for letter in letters if letter in group]) > 1:
            yield " and ".join(names)


def _has_a_bracket(function: Term, products: list[Term]) -> bool:
    """As in g(x + h), unlike the σ(1 − σ) of a function's value."""
    after = (rest for product in products for head, rest in pairwise(product.args) if head is function)
    return any(rest.op in ("group", "add") and function not in rest.free for rest in after)


def _is_moved(operator: Term, products: list[Term]) -> bool:
    """Whether it acts on a product, as in D(fg), or one letter stands now before it and now after."""
    rows = [_factors(product) for product in products]
    cuts = [(row[:at], row[at + 1 :]) for row in rows for at, each in enumerate(row) if each is operator]
    passed = {factor for before, _ in cuts for factor in before if factor.is_scalar} - {operator}
    operands = ([x for x in after if x.shape.cols == UNIT and x is not operator] for _, after in cuts)
    return any(len(after) > 1 or not passed.isdisjoint(after) for after in operands)


def _factors(term: Term) -> list[Term]:
    """Those that have a letter, also from within brackets."""
    if (term := bare(term)).op == "mul":
        return [factor for arg in term.args for factor in _factors(arg)]
    return [term] if term.free else []
