"""Checks the steps of a display whose symbols are all declared, and leaves the others to inference."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from derive.document import defining, directives, nodes, statements
from derive.document.expr import Expr, Letter, NotationError, UndeclaredError
from derive.document.findings import Findings
from derive.document.judge import Judge, Memory, best_reading, unknown, unread
from derive.document.nodes import Lexicon
from derive.document.premises import antecedents, is_premise, is_remark, unread_premise
from derive.document.resolve import Resolver
from derive.document.scope import Result, Scope
from derive.document.sites import Declared, Site, all_nodes
from derive.document.statements import EQUALS, Reading
from derive.document.steps import Notice
from derive.read import Formula, Node, spell
from derive.terms import (
    UNIT,
    Claim,
    Fact,
    Hypothesis,
    ShapeError,
    UnsupportedError,
    build,
    is_restriction,
)
from derive.verify import InternalError, Outcome, Verdict, ill_formed


class DeclaredSteps:
    def __init__(self, scope: Scope, memory: Memory, errors: list[Notice]) -> None:
        self.scope, self.errors = scope, errors
        self.judge = Judge(scope, memory)
        self.ranges: dict[str, tuple[Expr, Expr]] = {}
        self._premises: dict[Site, tuple[Hypothesis, ...]] = {}  # what each step was allowed beyond the scope
        self._findings = Findings(self.judge, self._premises)

    def snapshot(self, formula: Formula) -> Declared | None:
        if self.scope.is_empty:
            return None
        names = self.scope.named(nodes.spellings(all_nodes(formula)))
        terms = [variable for letter in names.values() if letter.term for variable in letter.term.free]
        return Declared(names, self.scope.near(terms))

    def check(self, sites: Sequence[Site], earlier: dict[str, Letter] | None = None) -> None:
        """`earlier` has the meaning that letters had where a goal was announced."""
        formula, names = sites[0].formula, self.scope.names
        lexicon = cache(lambda: Lexicon(all_nodes(formula)))
        read = Resolver(
            (lambda name: earlier.get(name) or names.get(name)) if earlier else names.get, lexicon
        )
        read.ranges, read.is_random = dict(self.ranges), self.scope.is_random
        remarks = [site for site in sites if is_remark(site)]
        if not self.scope.is_empty:
            for site in reversed(remarks):  # "where" explains the letters of what precedes it
                self._guarded(site, read, sites)
        for site in sites:
            if site.outcome is None:
                self._guarded(site, read, sites)
        self.ranges = read.ranges
        if not self.scope.is_empty:
            directives.register_counts(read, self.scope)
        if pending := [site for site in sites if site.outcome is None]:
            declared = self.snapshot(formula)
            for site in pending:
                site.declared = declared

    def _guarded(self, site: Site, read: Resolver, sites: Sequence[Site]) -> None:
        try:
            site.outcome = self._step(site, read, sites)
            site.is_provisional = self.scope.is_empty and not site.mark and site.is_flagged
        except UndeclaredError:
            pass
        except ShapeError as clash:
            site.outcome = ill_formed(clash, self.scope.hypotheses)
        except (NotationError, UnsupportedError, RecursionError) as error:
            site.outcome = None if self.scope.is_empty else unread(error)
            if site.mark == "given" and site is sites[0]:
                self.scope.doubt(site.formula.text, site.place.line)
        except InternalError as error:
            site.outcome = unknown(f"internal error: {error}")
            self.errors.append(Notice(site.outcome.message, site.place))

    def _step(self, site: Site, read: Resolver, sites: Sequence[Site]) -> Outcome:
        if site.sign.op == "in":
            return self._membership(site, read)
        if self.scope.is_empty and site.mark != "wrong":
            _require_nothing_implied(site, sites)
        elif stated := self._introduction(site, read):
            return stated
        try:
            extra = statements.conditions(read, site.chain.conditions, self.scope.unfold)
        except (NotationError, UnsupportedError) as error:
            return self._without_condition(site, read, error)
        readings = self._readings(site, read, extra)
        if (site.mark == "given" and site is sites[0]) or is_remark(site) or is_premise(site, sites):
            statements.require_fixed_symbols(read, site.chain.conditions)
            reading = next(readings)
            if reading.clash is not None:
                raise reading.clash
            site.claims = reading.claims
            return self._premise(site, is_local=site.mark != "given" or site is not sites[0], extra=extra)
        local = (
            *self._local(site, sites),
            *(self._hypothesis(c, site) for c in extra if not is_restriction(c)),
        )
        self._premises[site] = local
        reading, outcome = best_reading(
            readings, lambda claim: self.judge.decide(claim, local), self.scope.hypotheses
        )
        site.claims = reading.claims
        if outcome.verdict is Verdict.PROVED:
            outcome = self._with_converse(site, outcome)
            self._remember(site, outcome)
        elif outcome.verdict in (Verdict.REFUTED, Verdict.ILL_FORMED):
            if (other := unread_premise(site, sites)) is not None:
                return unknown(f"it may depend on `{other.left.source}`, whose relation could not be read")
            return self._findings.of(site, outcome, local)
        return outcome

    def _readings(self, site: Site, read: Resolver, guards: Sequence[Claim]) -> Iterator[Reading]:
        """A relation that reads in one way only, from its own letters, is not read again in a later run."""
        memory, left = self.judge.memory, site.left
        where = site.formula.key, site.sign.start, left.formula.key, left.node.start, site.op
        stems = memory.recall(("letters", where), lambda: _plain_letters(site))
        if stems is None or guards or site.mark == "goal":
            yield from site.readings(read, self.scope.unfold, guards)
            return
        meanings = tuple(
            (key, letter.term, *(p.term for p in letter.parameters))
            for key, letter in self.scope.named(stems).items()
        )
        kept: list[Reading] = memory.recall(("reading", where, meanings), list)
        if kept:
            yield kept[0]
            return
        for reading in site.readings(read, self.scope.unfold):
            kept += [reading] * (not read.doubts and not read.counts)
            yield reading

    def _without_condition(self, site: Site, read: Resolver, error: Exception) -> Outcome:
        """A step whose condition cannot be read may still hold without it."""
        outcome = best_reading(site.readings(read, self.scope.unfold), self.judge.decide)[1]
        return outcome if outcome.verdict is Verdict.PROVED else unread(error)

    @staticmethod
    def _hypothesis(fact: Fact, site: Site) -> Hypothesis:
        return Hypothesis(fact, place=site.place)

    def _membership(self, site: Site, read: Resolver) -> Outcome:
        """A shape that is written in a display can be compared with the declared one."""
        for item in nodes.items(site.left.node):
            expr = read(item)
            shape = directives.shape_of_space(read, site.right.node)
            if shape is None or directives.sign_of_space(site.right.node) or self.scope.is_empty:
                raise UndeclaredError("membership of a set is out of scope")
            stated = statements.Statement("=", (expr, Expr("zeros", shape=shape)))
            term = statements.solved(read, stated)(expr)
            if term.shape != shape:
                raise ShapeError("{} is not in the space of {}", term, build.zeros(shape))
        return Outcome(Verdict.STATED, "a shape that agrees with the declarations")

    def _introduction(self, site: Site, read: Resolver) -> Outcome | None:
        """An equation with one new symbol alone on a side defines it."""
        if site.mark in ("wrong", "goal") or site.op not in (*EQUALS, "~"):
            return None
        sides = [(site.left.node, site.right.node), (site.right.node, site.left.node)]
        for side, body in sides[::-1] if site.op == "=:" else sides[: 1 if site.op == "~" else 2]:
            name = defining.name_of(read, side, None if site.op == "~" else body, words=3)
            is_forced = site.op in (":=", "=:") and side is sides[site.op == "=:"][0]
            if name is None or not self._is_new(read, side, name, body, is_forced):
                continue
            if site.op == "~":
                raise UndeclaredError(f"{name.text} is not declared")
            if any(part.kind in ("pm", "mp") for part in body.walk()):
                raise UndeclaredError(f"{name.text} is not declared")
            definition = defining.define(read, self.scope, name, body)
            self.scope.assume(self._hypothesis(definition, site))
            return Outcome(Verdict.STATED, f"defines {name.text}")
        return None

    def _is_new(self, read: Resolver, side: Node, name: defining.Name, body: Node, is_forced: bool) -> bool:
        if is_forced and (name.style is not None or nodes.bare(side).kind != "sub" or read.find(name.key)):
            known = read.find(name.key)
            return known is None or known.term in self.scope.definitions
        if not defining.is_known(read, side, name):
            return True
        if side.text == "e" and read.find("e") is None:  # the name of a residual, unless a limit gives it
            return side.start < body.start and not any(part.kind == "big" for part in body.walk())
        # One subscript on a matrix makes a row, or a name if the other side is no such row.
        side = nodes.bare(side)
        matrix = read.find(spell(side.args[0])) if side.kind == "sub" and not read.find(name.key) else None
        if matrix is None or UNIT in matrix.shape or len(nodes.split_indices(side.args[1:], True)) > 1:
            return False
        row, other = read(side), read(body)
        return read.shapes.visit(row) != read.shapes.shape(read.shapes.visit(other)) and other.op != "term"

    def _premise(self, site: Site, *, is_local: bool, extra: Sequence[Claim]) -> Outcome:
        if is_local:
            outcomes = [self.judge.decide(claim) for claim in site.claims]
            if len(outcomes) == 1 and outcomes[0].verdict is Verdict.PROVED:
                return outcomes[0]
            return Outcome(Verdict.STATED, "a premise of this display", site.claims[0])
        if not all(map(is_restriction, extra)):
            raise NotationError("a hypothesis can have conditions on indices and sizes only")
        for claim in site.claims:
            try:
                directives.check_constants(claim, self.scope)
            except NotationError as error:
                self.errors.append(Notice(str(error), site.place))
                self.scope.doubt(site.formula.text, site.place.line)
                raise
            self.scope.assume(self._hypothesis(claim, site))
        return Outcome(Verdict.STATED, "given", site.claims[0])

    def _local(self, site: Site, sites: Sequence[Site]) -> tuple[Hypothesis, ...]:
        """The premises of the display, and after ⇒ the equation before it."""
        found = [
            self._hypothesis(claim, other)
            for other in sites
            if is_remark(other) and other.outcome is not None and other.outcome.verdict is Verdict.STATED
            for claim in other.claims
        ]
        if any(is_remark(other) and other.outcome is None for other in sites) and not self.scope.is_empty:
            raise UndeclaredError("a condition of this display has undeclared letters")
        if site.before is not None:
            found += self._premises.get(site.before, ())
        elif site.above is not None and site.is_consequence and not site.is_implied:
            found += self._premises.get(site.above, ())
        for above in antecedents(site):
            if above.outcome is None:
                raise UndeclaredError("the equation before it has undeclared letters")
            found += self._premises.get(above, ())
            if above.outcome.verdict is Verdict.STATED and not set(above.claims) <= set(self._facts(above)):
                found += (self._hypothesis(claim, above) for claim in above.claims)
        return tuple(dict.fromkeys(found))

    def _facts(self, site: Site) -> list[Fact]:
        return [claim for claim in site.claims if self._hypothesis(claim, site) in self.scope.hypotheses]

    def _with_converse(self, site: Site, outcome: Outcome) -> Outcome:
        above = site.above
        if site.chain.link != "iff" or above is None or not self._premises[site]:
            return outcome
        assumed = [self._hypothesis(claim, site) for claim in site.claims]
        for claim in above.claims:
            back = self.judge.decide(claim, assumed)
            if back.verdict is not Verdict.PROVED:
                said = "is false" if back.verdict is Verdict.REFUTED else "is not proved"
                return replace(
                    back, message=f"this follows from the equation before it, but the converse {said}"
                )
        return outcome

    def _remember(self, site: Site, outcome: Outcome) -> None:
        if self._premises[site] or site.mark == "wrong" or self.scope.is_empty:
            return
        for claim in site.claims:
            self.scope.remember(Result(self._hypothesis(claim, site), outcome))


def _plain_letters(site: Site) -> tuple[str, ...] | None:
    """The letters of both sides, unless their reading depends on more, as a sum's does on earlier limits."""
    parts = [node for side in (site.left, site.right) for node in side.node.walk()]
    if site.op not in statements.SIGNS or any(
        part.kind == "big" or part.text == "E" or "const" in part.text for part in parts
    ):
        return None
    return nodes.spellings((site.left.node, site.right.node))


def _require_nothing_implied(site: Site, sites: Sequence[Site]) -> None:
    """Without any directive, only an identity of numbers and sums is a claim as it stands."""
    is_lone = any(nodes.is_name(side.node) for side in (site.left, site.right))
    has_letters = any(next(nodes.symbols(side.node), None) for side in (site.left, site.right))
    if is_lone or (has_letters and (site.chain.conditions or site.chain.link not in ("first", "list"))):
        raise UndeclaredError("nothing is declared")
