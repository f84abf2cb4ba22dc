"""Checks the steps of a display whose symbols are all declared, and leaves the others to inference."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from derive.document import arithmetic
from derive.document.equivalences import with_converse
from derive.document.findings import Findings
from derive.document.judge import Judge
from derive.document.stationary import Stationarity
from derive.elaborate import definitions, directives, spaces, statements
from derive.elaborate.conventions import Conventions
from derive.elaborate.expressions import nodes
from derive.elaborate.expressions.analysis import conditions
from derive.elaborate.expressions.analysis.laws import named_law
from derive.elaborate.expressions.expr import Expr, Letter, NotationError, UndeclaredError
from derive.elaborate.expressions.nodes import Lexicon
from derive.elaborate.failures import unread
from derive.elaborate.hypotheses import Assumer
from derive.elaborate.laws import customary
from derive.elaborate.places import Notice
from derive.elaborate.premises import (
    antecedents,
    conditions_on,
    is_a_case,
    is_given,
    is_premise,
    is_qualified,
    is_reason,
    is_recalled,
    is_remark,
    may_widen,
    quantified,
    remarks_on,
    unread_premise,
)
from derive.elaborate.randomness import RandomnessError
from derive.elaborate.reader import DeclaredReader
from derive.elaborate.scope import ProvedResult, Scope
from derive.elaborate.sites import Declared, Site, all_nodes
from derive.elaborate.spoiled import spoil, stem, why_spoiled
from derive.elaborate.statements import Reading
from derive.syntax import Formula, Node, spell
from derive.terms import (
    Claim,
    Context,
    Hypothesis,
    Property,
    Relation,
    ShapeError,
    UnsupportedError,
    build,
    is_restriction,
    variables_of,
)
from derive.verify import Cause, Memory, Outcome, Verdict, ill_formed, internal_error, unknown
from derive.verify.content import within_range

_TAKEN_IN = (Verdict.STATED, Verdict.PROVED)


class DeclaredSteps:
    def __init__(self, scope: Scope, memory: Memory, conventions: Conventions, errors: list[Notice]) -> None:
        self.scope, self.conventions, self.errors = scope, conventions, errors
        self.judge = Judge(scope, memory)
        self.ranges: dict[str, tuple[Expr, Expr]] = {}
        self.renamed: set[str] = set()  # e, π or φ, where the text has given it another meaning
        self._unchecked: set[Hypothesis] = set()  # premises that are put forward as rules
        self._findings, self._stationarity = Findings(self.judge), Stationarity(self.judge)

    def snapshot(self, formula: Formula) -> Declared | None:
        if self.scope.is_empty:
            return None
        roots = list(all_nodes(formula))
        names = self.scope.named(nodes.spellings(roots))
        terms = [variable for letter in names.values() if letter.term for variable in letter.term.free]
        varies = any(letter.parameters for letter in names.values()) or any(map(_varies, roots))
        undefined = (name for name, letter in names.items() if letter.term not in self.scope.definitions)
        random = frozenset(filter(self.scope.is_random, undefined))
        return Declared(names, self.scope.near(terms, varies=varies), random)

    def begin_section(self) -> None:
        self.renamed.clear()
        self._stationarity.lapse()

    def check(self, sites: Sequence[Site], earlier: dict[str, Letter] | None = None) -> None:
        """`earlier` has the meaning that letters had where a goal was announced."""
        formula, names = sites[0].formula, self.scope.names
        lexicon = cache(lambda: Lexicon(all_nodes(formula)))
        point = customary.new_point(self.scope, sites[0].left.node)
        earlier = {point.name: point, **(earlier or {})} if point else earlier
        lookup = (lambda name: earlier.get(name) or names.get(name)) if earlier else None
        read = DeclaredReader(self.scope, lexicon, self.conventions, lookup)
        read.ranges = dict(self.ranges)
        read.letters = lambda: self.scope.named(nodes.spellings(all_nodes(formula)))
        laws = [site for site in sites if is_remark(site) and _is_law_of_new(site, sites[0], read)]
        remarks = [site for site in sites if is_remark(site) and site not in laws]
        if not self.scope.is_empty:
            for site in reversed(remarks):  # "where" explains the letters of what precedes it
                self._guarded(site, read, sites)
        for site in sites:
            if site.outcome is None:
                self._guarded(site, read, sites)
        for site in laws:  # the definition has settled the law, so it is no premise
            if site.outcome and site.outcome.verdict is Verdict.STATED and site.supplies:
                why = "it is not shown to follow from the definition"
                site.outcome = unknown(Cause.NO_PROOF, why, site.outcome.claim)
        if point and not customary.has_no_range(self.scope, sites[0].left.node):
            for site in sites:
                if site.outcome and site.is_flagged:
                    why = f"it fails for some real {point.name}; declare the range of {point.name} with `let`"
                    site.outcome = unknown(Cause.MISSING_CONTEXT, why, site.outcome.claim)
        self.ranges = read.ranges
        if not self.scope.is_empty:
            directives.register_counts(read, self.scope)
        if pending := [site for site in sites if site.is_left_to_inference]:
            declared = self.snapshot(formula)
            for site in pending:
                site.declared = declared

    def _guarded(self, site: Site, read: DeclaredReader, sites: Sequence[Site]) -> None:
        read.row_facts = ()
        try:
            site.outcome = self._spoiled(site) or self._step(site, read, sites)
            site.is_provisional = self.scope.is_empty and not site.mark and site.is_flagged
            if site.is_provisional and not arithmetic.has_only_numbers(site):
                site.outcome, site.is_provisional = None, False
        except UndeclaredError:
            pass
        except ShapeError as clash:
            is_inferred = self.scope.is_empty and not site.mark
            site.outcome = None if is_inferred else ill_formed(clash, self.scope.hypotheses)
        except (NotationError, UnsupportedError, RecursionError) as error:
            site.outcome = None if self.scope.is_empty else unread(error)
            if isinstance(error, RandomnessError) and site.mark == "given":
                self.errors.append(Notice(str(error), site.place))
        except Exception as fault:  # it costs this step, and not the file
            site.outcome = internal_error(fault)
            self.errors.append(Notice(site.outcome.message, site.place))
        is_needed = is_given(site, sites) or (site.mark == "given" and is_remark(site))
        if is_needed and (site.outcome is None or site.outcome.verdict not in _TAKEN_IN):
            why = f"it may need the hypothesis on line {site.place.line}, which could not be read"
            if site.outcome is not None:
                spoil(self.scope, site.formula.part(site.left.node.start, site.right.node.end), why)
            else:  # inference takes it up, and the declared letters lack it
                known = self.scope.named(nodes.names_in(site.sides)).values()
                self.scope.spoil((letter.name for letter in known if not letter.is_count), why)

    def _spoiled(self, site: Site) -> Outcome | None:
        sides = site.sides
        if not self.scope.spoiled or (why := why_spoiled(self.scope, nodes.names_in(sides))) is None:
            return None
        lone = (spell(side) for side in sides if nodes.is_name(side))  # it may have meant to define one
        self.scope.spoil((name for name in lone if name not in self.scope.names), why)
        return unknown(Cause.BAD_DIRECTIVE, why)

    def _step(self, site: Site, read: DeclaredReader, sites: Sequence[Site]) -> Outcome:
        if site.sign.op == "in":
            return self._membership(site, read)
        if self.scope.is_empty and site.mark != "wrong" and not is_given(site, sites):
            _require_nothing_implied(site, sites)
        elif site.mark not in ("wrong", "goal") and (name := self._new_name(site, read)):
            self._assume(site, read)
            return self._stationarity.solution(site, name) or self._defined(site, name)
        if is_given(site, sites):
            self._assume(site, read)
            return Outcome(Verdict.STATED, Cause.PREMISE, "given", site.claims[0])
        if self.renamed and not all(map(read.find, self.renamed.intersection(_spellings(site)))):
            raise UndeclaredError("the text has its own meaning for a customary letter")
        if is_remark(site) or (is_premise(site, sites) and not _is_gradient(site)):
            return self._premise(site, read, sites)
        if site.is_independent:
            raise UnsupportedError("a claim of independence")
        for letter in (
            node for chain in site.chain.conditions for side in chain.sides for node in side.walk()
        ):
            if letter.kind == "symbol" and letter.text in read.lexicon().scripts:
                read.index(letter)  # the condition is read before the sides that show it to be an index
        try:
            extra, lost = statements.conditions(read, site.chain.conditions, self.scope.as_function_of), None
        except (NotationError, UnsupportedError) as error:
            extra, lost = (), error  # the step may still hold without its condition
        site.rests_on = (*self._local(site, sites), *self._on_symbols(extra, site))
        beside = (*extra, *(hypothesis.fact for hypothesis in self._remarked(site, sites)))
        read.row_facts = [fact for fact in beside if isinstance(fact, Relation | Property) and not fact.where]
        outcome = self._decide(site, read, extra)
        if letters := quantified(read, site.chain.conditions):
            outcome = within_range(
                outcome, Context([*(self.scope.connected(letters) or ()), *site.rests_on]), letters
            )
        is_needed = outcome.verdict is not Verdict.PROVED or _has_optimum(site)
        if lost and (is_needed or may_widen(read, site.chain.conditions, outcome)):
            return unread(lost)
        outcome = self._concluded(site, sites, self._stationarity.reconsidered(site, outcome, site.rests_on))
        return self._findings.with_edit(site, outcome, read)

    def _defined(self, site: Site, name: definitions.Name) -> Outcome:
        if any(map(is_a_case, antecedents(site))):
            self.scope.spoil([name.text], f"{site.origin} defines {name.text} in one case only")
        if definitions.is_result(self.scope, site, name):
            why = f"it is put as a result, but nothing says what {name.text} is; `:=` would define it"
            return unknown(Cause.MISSING_CONTEXT, why)
        return Outcome(Verdict.STATED, Cause.DEFINITION, f"defines {name.text}")

    def _new_name(self, site: Site, read: DeclaredReader) -> definitions.Name | None:
        """What a display introduces: by an equation, or by giving it a law."""
        if site.op != "~":
            return (definitions.new_name(read, self.scope, site) or (None,))[0]
        subject = site.left.node.args[0] if site.left.node.kind == "given" else site.left.node
        name = definitions.name_of(read, subject, None, words=3)
        if name is None or definitions.is_known(read, subject, name):
            return None
        if (law := named_law(site.right.node)) is None or not law.is_known:
            raise UndeclaredError(f"{name.text} is not declared")
        if name.text != stem(name.text) and self.scope.named([stem(name.text)]):  # the law of x̄ is a result
            raise NotationError(f"{name.text} is not defined; `let` would say what it is")
        return name

    def _decide(self, site: Site, read: DeclaredReader, extra: Sequence[Claim]) -> Outcome:
        reading, outcome = self.conventions.decide(
            self._readings(site, read, extra),
            lambda claim: self._judged(claim, [*site.rests_on, *read.granted_to(claim)]),
            self.scope.hypotheses,
            site.origin,
            continues=site.before is not None,
        )
        site.claims = reading.claims
        return outcome

    def _judged(self, claim: Claim, local: Sequence[Hypothesis]) -> Outcome:
        def hypotheses() -> list[Hypothesis]:
            return [*self.scope.near(variables_of(claim), varies=self.scope.varies(claim)), *local]

        outcome = self.judge.decide(claim, local)
        return self.conventions.parameters.reviewed(claim, outcome, hypotheses, self.judge.memory.verify)

    def _concluded(self, site: Site, sites: Sequence[Site], outcome: Outcome) -> Outcome:
        if outcome.verdict in (Verdict.PROVED, Verdict.TESTED):
            if unchecked := next((used for used in outcome.uses if used in self._unchecked), None):
                assert unchecked.place is not None
                return unknown(
                    Cause.UNCHECKED_PREMISE,
                    f"it rests on line {unchecked.place.line}, which is not checked",
                    outcome.claim,
                )
            if outcome.verdict is Verdict.PROVED:
                outcome = with_converse(site, outcome, self._remarked(site, sites), self.judge)
                self._remember(site, outcome)
        elif outcome.verdict in (Verdict.REFUTED, Verdict.ILL_FORMED) and not site.is_tentative:
            if is_qualified(site):
                return unknown(
                    Cause.MAY_BE_PREMISE,
                    f"after `{site.chain.words}` it may be a condition, and no claim",
                    outcome.claim,
                )
            if (other := unread_premise(site, sites)) is not None:
                return unknown(
                    Cause.UNREADABLE,
                    f"it may depend on `{other.left.source}`, whose relation could not be read",
                )
            if words := site.unread_condition:
                return unknown(Cause.UNREADABLE, f"it may depend on `{words}`, which is no premise here")
            return self._findings.in_system(site, sites, outcome) or self._findings.of(
                site, outcome, site.rests_on
            )
        return outcome

    def _assume(self, site: Site, read: DeclaredReader) -> None:
        hypotheses = Assumer(read, self.scope, self.conventions).hypotheses(site, site.place)
        site.claims = tuple(h.fact for h in hypotheses if isinstance(h.fact, Claim))
        for hypothesis in hypotheses:
            self.scope.assume(hypothesis)

    def _premise(self, site: Site, read: DeclaredReader, sites: Sequence[Site]) -> Outcome:
        """A relation that holds for the rest of its display."""
        if self._new_name(site, read):
            raise UndeclaredError("a premise on an undeclared letter")
        limits = statements.conditions(read, conditions_on(site, sites), self.scope.as_function_of)
        on_symbols = self._on_symbols(limits, site)  # these hold for the whole row
        plain = replace(site, chain=site.chain._replace(conditions=())) if on_symbols else site
        hypotheses = Assumer(read, self.scope, self.conventions).hypotheses(plain, site.place)
        site.claims = tuple(h.fact for h in hypotheses if isinstance(h.fact, Claim))
        is_denied = False
        if len(hypotheses) == 1:
            outcome = self.judge.decide(site.claims[0])
            is_denied = self.judge.never_holds(outcome)
            if outcome.verdict is Verdict.PROVED or (is_denied and is_reason(site)):
                site.supplies = tuple(on_symbols)
                return outcome
        if site.chain.conditions:
            self.judge.general.update(site.claims)
        site.supplies = (*hypotheses, *on_symbols)
        if is_recalled(site, sites, self.scope.unfold):
            self._unchecked.update(hypotheses)
            why = "it is not shown to hold in general; if it is a hypothesis, put `derive: given` above it"
            return unknown(Cause.MAY_BE_PREMISE, why, site.claims[0])
        if is_denied:  # it may open a proof by contradiction
            return unknown(Cause.NO_INSTANCE, "it is put as a premise, but never holds", site.claims[0])
        if not is_remark(site) and (condition := self._stationarity.premise(site)):
            return condition
        return Outcome(Verdict.STATED, Cause.PREMISE, "a premise of this display", site.claims[0])

    @staticmethod
    def _on_symbols(conditions: Sequence[Claim], site: Site) -> list[Hypothesis]:
        return [Hypothesis(fact, place=site.place) for fact in conditions if not is_restriction(fact)]

    def _readings(
        self, site: Site, read: DeclaredReader, guards: Sequence[Claim]
    ) -> Iterator[Reading[Claim]]:
        """A relation that reads in one way only, from its own letters, is not read again in a later run."""
        memory, left = self.judge.memory, site.left
        where = site.formula.key, site.sign.start, left.formula.key, left.node.start, site.op
        stems = memory.recall(("letters", where), lambda: _plain_letters(site))
        if stems is None or guards or read.row_facts or site.mark == "goal":
            yield from site.readings(read, self.scope.as_function_of, guards)
            return
        meanings = tuple(
            (key, letter.term, read.is_dependent(key), *(p.term for p in letter.parameters))
            for key, letter in self.scope.named(stems).items()
        )
        kept: list[Reading[Claim]] = memory.recall(("reading", where, meanings), list)
        if kept:
            yield kept[0]
            return
        for reading in site.readings(read, self.scope.as_function_of):
            if not read.doubts and not read.counts and not read.has_asked:
                kept.append(reading)
            yield reading

    def _membership(self, site: Site, read: DeclaredReader) -> Outcome:
        """A shape that is written in a display can be compared with the declared one."""
        for item in nodes.items(site.left.node):
            expr = read(item)
            shape = spaces.shape_of_space(read, site.right.node)
            is_shape = shape is not None and not conditions.sign_of_space(site.right.node)
            if not is_shape and not nodes.is_name(item):
                raise UnsupportedError("membership of a set")
            if shape is None or not is_shape or self.scope.is_empty:
                raise UndeclaredError("membership of a set is out of scope")
            stated = statements.Statement("=", (expr, Expr("zeros", shape=shape)))
            term = statements.solved(read, stated)(expr)
            if term.shape != shape:
                raise ShapeError("{} is not in the space of {}", term, build.zeros(shape))
        return Outcome(Verdict.STATED, Cause.PREMISE, "a shape that agrees with the declarations")

    def _remarked(self, site: Site, sites: Sequence[Site]) -> list[Hypothesis]:
        remarks = remarks_on(site, sites)
        if any(other.outcome is None for other in remarks) and not self.scope.is_empty:
            kind = NotationError if any(map(_varies, all_nodes(site.formula))) else UndeclaredError
            raise kind("a condition of this display has undeclared letters")
        is_lost = any(o.outcome and o.outcome.verdict is Verdict.UNKNOWN and not o.supplies for o in remarks)
        if is_lost and any(map(_varies, all_nodes(site.formula))):  # it may tie a letter to the variable
            raise NotationError("a condition of this display could not be read")
        return [hypothesis for other in remarks for hypothesis in other.supplies]

    def _local(self, site: Site, sites: Sequence[Site]) -> tuple[Hypothesis, ...]:
        """The premises of the display, and after ⇒ the statement before it."""
        found = self._remarked(site, sites)
        if site.before is not None:
            found += site.before.rests_on
        for above in antecedents(site):
            if above.outcome is None:
                raise UndeclaredError("the equation before it has undeclared letters")
            found += (*above.rests_on, *above.supplies)
        return tuple(dict.fromkeys(found))

    def _remember(self, site: Site, outcome: Outcome) -> None:
        if site.rests_on or site.mark == "wrong" or self.scope.is_empty:
            return
        for claim in site.claims:
            self.scope.remember(ProvedResult(Hypothesis(claim, place=site.place, derived=True), outcome))


def _varies(root: Node) -> bool:
    return _has_slope(root) or any(node.kind in ("integral", "between", "optimum") for node in root.walk())


def _has_slope(root: Node) -> bool:
    return any(
        node.kind == "derivative" or node.text in ("nabla", "partial", "limit") for node in root.walk()
    )


def _has_optimum(site: Site) -> bool:
    return any(node.kind == "optimum" for side in (site.left, site.right) for node in side.node.walk())


def _spellings(site: Site) -> tuple[str, ...]:
    return nodes.spellings(site.sides)


def _is_law_of_new(remark: Site, first: Site, read: DeclaredReader) -> bool:
    """Whether a remark gives the law of the letter that its display defines, as in W = 2X where W ∼ …."""
    name = spell(remark.left.node)
    is_defined = first.op in statements.EQUALS and spell(first.left.node) == name and read.find(name) is None
    return remark.op == "~" and is_defined and nodes.is_name(first.left.node)


def _is_gradient(site: Site) -> bool:
    """Whether an equation ends the working of a derivative, and so holds beyond its display."""
    return site.sign.op == "=" and bool(site.is_demanded or site.before) and _has_slope(site.first.left.node)


def _plain_letters(site: Site) -> tuple[str, ...] | None:
    """The letters of both sides, unless their reading depends on more, as a sum's does on earlier limits."""
    parts = site.parts
    if site.op not in statements.SIGNS or any(
        part.kind == "big" or part.text == "E" or "const" in part.text for part in parts
    ):
        return None
    return _spellings(site)


def _require_nothing_implied(site: Site, sites: Sequence[Site]) -> None:
    """Without any directive, only an identity of numbers and sums is a claim as it stands."""
    is_lone = any(nodes.is_name(side.node) for side in (site.left, site.right))
    has_letters = any(next(nodes.symbols(side.node), None) for side in (site.left, site.right))
    if is_lone or (has_letters and (site.chain.conditions or site.chain.link not in ("first", "list"))):
        raise UndeclaredError("nothing is declared")
