"""Directives and formulas that come as strings, not in a file."""

from __future__ import annotations

import re
from collections.abc import Iterable

from derive.document import directives, statements
from derive.document.expr import NotationError
from derive.document.lowering import Lowering
from derive.document.nodes import Lexicon
from derive.document.resolve import Resolver
from derive.document.scope import Scope
from derive.document.sites import Site, Sites, all_nodes
from derive.document.statements import Reading
from derive.read import Formula, Node, read_formula
from derive.terms import Claim, Hypothesis, Term, is_restriction

_COMMENT_MARKS = re.compile(r"\s*(%|<!--)?\s*(derive:)?|-->\s*$")


def _directive(text: str) -> directives.Parsed:
    return directives.parse(read_formula(_COMMENT_MARKS.sub("", text, count=1).removesuffix("-->")))


class Declarations:
    """The letters that strings may use. `symbols` are those already known, from SymPy objects.

    `texts` are the directives and formulas to come, from which it learns the sizes and indices.
    """

    def __init__(self, symbols: Iterable[Term] = (), texts: Iterable[str] = ()) -> None:
        self._scope = Scope(symbols)
        self._texts = list(texts)

    @property
    def hypotheses(self) -> tuple[Hypothesis, ...]:
        return tuple(Hypothesis(hypothesis.fact) for hypothesis in self._scope.hypotheses)

    def declare(self, directive: str) -> tuple[Hypothesis, ...]:
        """Takes in one `let` or `assume`, and returns what it adds to `hypotheses`."""
        parsed = _directive(directive)
        if parsed.body is None:
            raise NotationError(
                f"`{parsed.word}` is for documents; a hypothesis begins with `let` or `assume`"
            )
        added = directives.apply(parsed, self._scope, lambda: self._lexicon(directive))
        return tuple(Hypothesis(hypothesis.fact) for hypothesis in added)

    def _lexicon(self, directive: str) -> Lexicon:
        found: list[Node] = []
        for text in (directive, *self._texts):
            try:
                found += _directive(text).nodes()
            except NotationError:
                found += all_nodes(read_formula(text))
        return Lexicon(found)

    def symbol(self, name: str) -> Term | None:
        """The symbol, size or index with this LaTeX name."""
        letter = self._scope.names.get(name)
        return letter.term if letter else None

    def _resolver(self, formula: Formula) -> Resolver:
        lexicon = Lexicon(all_nodes(formula))
        return Resolver(self._scope.names.get, lambda: lexicon)

    def readings(self, formula: str) -> tuple[tuple[Reading, ...], ...]:
        """For each relation sign, the ways to read it, the usual one first."""
        parsed = read_formula(formula)
        read = self._resolver(parsed)
        sites = Sites().of(parsed, 0)
        if not sites:
            self.term(formula)
            raise NotationError("the formula has no relation sign")
        return tuple(tuple(self._readings(read, site)) for site in sites)

    def _readings(self, read: Resolver, site: Site) -> Iterable[Reading]:
        guards = statements.conditions(read, site.chain.conditions, self._scope.unfold)
        if not all(map(is_restriction, guards)) or site.chain.link in ("implies", "iff"):
            raise NotationError("a condition or a premise goes into `given`")
        return site.readings(read, self._scope.unfold, guards)

    def claims(self, formula: str) -> tuple[Claim, ...]:
        """The claims of the usual reading. Raises NotationError, ShapeError or UnsupportedError."""
        found: list[Claim] = []
        for readings in self.readings(formula):
            reading = next((reading for reading in readings if reading.clash is None), readings[0])
            if reading.clash is not None:
                raise reading.clash
            found += reading.claims
        return tuple(found)

    def term(self, formula: str) -> Term:
        parsed = read_formula(formula)
        read = self._resolver(parsed)
        expr = read(parsed.expression())
        if any(part.op == "pm" for part in expr.walk()):
            raise NotationError("an expression with ± has two values")
        if read.is_open:
            read.shapes.visit(expr)
            read.shapes.settle()
        return Lowering(read.shapes)(expr)
