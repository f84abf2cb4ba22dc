"""Facts as the directives that state them, without the comment mark."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from derive.terms import (
    Definition,
    Fact,
    FunctionOf,
    Independent,
    Property,
    Quality,
    Relation,
    Term,
    terms_of,
)
from derive.typeset.formula import Level, Piece, TermPrinter
from derive.typeset.statements import generality, guards, statement

DOTTED = re.compile(r"\{(.+)_\{((?:\\cdot ?|\\bullet ?)+)\}\}")  # the name of the family of ȳ_{i•}


class _Printer(TermPrinter):
    def _apply(self, term: Term) -> Piece:
        """Puts each index of a dotted family back in its place."""
        if term.style != "subscript" or not (dotted := DOTTED.fullmatch(term.args[0].name)):
            return super()._apply(term)
        indices = map(self, term.args[1:])
        scripts = (next(indices) if slot == r"\cdot" else slot for slot in dotted[2].split())
        return f"{dotted[1]}_{{{', '.join(scripts)}}}", Level.FACTOR


def declaration(term: Term, qualities: Sequence[Quality] = ()) -> str:
    """The directive that declares a size, a symbol or, given one of its members, a family."""
    line = f"let {membership(term)} {', '.join(qualities)}".rstrip()
    # A subscript other than i or j would be read as part of the name.
    indices = tuple(v for v in term.free if v.op == "index" and v.name not in ("i", "j"))
    return line + (f" for all {_Printer().listed(indices)}" if indices else "")


def definition(equation: Relation) -> str:
    """The directive that defines the left side of an equation."""
    return f"let {statement(equation, _Printer(*terms_of(equation)))}"


def comment(directive: str, file: str) -> str:
    """The directive as a comment of that file's kind."""
    is_markdown = file.lower().endswith((".md", ".markdown", ".qmd", ".rmd", ".ipynb"))
    return f"<!-- derive: {directive} -->" if is_markdown else f"% derive: {directive}"


def membership(term: Term) -> str:
    r"""`x \in \mathbb{R}^n`."""
    show = _Printer()
    space = r"\mathbb{N}" if term.op == "size" else r"\mathbb{R}"
    shape = "" if term.is_scalar else f"^{show.shape(term.shape)}"
    return rf"{show(term)} \in {space}{shape}"


def directive(fact: Fact, letters: Iterable[str] = ()) -> str:
    """The directive that states a fact about symbols that are already declared."""
    show = _Printer(*terms_of(fact), letters=letters)
    match fact:
        case Definition():
            line = f"let {statement(fact, show)}"
        case Property(term, quality):
            line = f"assume {show(term)} {quality}"
        case Independent(members, given=given):
            condition = rf" \mid {show.listed(given)}" if given else ""
            line = f"assume {show.listed(members)}{condition} {'iid' if fact.is_identical else 'independent'}"
        case FunctionOf(term, sources):
            line = f"assume {show(term)} function of {show.listed(sources)}"
        case _:
            line = f"assume {statement(fact, show)}"
    line += f" for {guards(fact, show)}" if fact.where else ""
    return line + "".join(f" for all {x}" for x in generality(fact, show))
