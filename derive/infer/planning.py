"""Which of a document's equations to try for a step, the fewest first."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from derive.infer.equations import Equation, Equations, Plan, Rule, is_model, symbols
from derive.infer.roles import atom_head
from derive.terms import (
    BINDERS,
    MOMENTS,
    Claim,
    Op,
    Relation,
    Term,
    subject,
    subterms,
    terms_of,
    variables_of,
)

_ROUNDS = 5
_MOST_PLAIN = 3
_VARYING: tuple[Op, ...] = (
    "derivative", "limit", "integral", "evaluated", "optimum", "optimiser", "average", "partial",
)  # fmt: skip
_OPAQUE = (*MOMENTS, "derivative", "limit")


@dataclass
class Planner:
    """The sign refers to the `cited` equations, and the step may follow from the one `above`."""

    claim: Claim
    known: Equations
    display: int
    cited: Sequence[Equation]
    above: Equation | None
    after_slip: bool
    with_special: bool = False

    def __post_init__(self) -> None:
        self.above = None if self.above and is_update(self.above.relation, self.claim) else self.above
        self.sides = terms_of(self.claim)[:1], terms_of(self.claim)[1:]

    def plans(self) -> Iterator[Plan]:
        seen: set[tuple[object, ...]] = set()
        for plan in map(self._with_ties, self._plans()):
            if plan is not None and plan.signature not in seen:
                seen.add(plan.signature)
                yield plan

    def _with_ties(self, plan: Plan) -> Plan | None:
        """The plan with each definition that makes a letter vary under a derivative or the like."""
        for _ in range(_ROUNDS if plan.parts(*_VARYING) else 0):
            varying = [part for part in plan.reach(*terms_of(self.claim)) if part.op in _VARYING]
            ties = [
                rule
                for part in varying
                for rule in filter(None, map(self._definition, plan.reach(part.args[0])))
                if any(subject(part.args[at]) in self._sources(rule) for at in BINDERS.get(part.op, (1,)))
                and rule.key is not part.args[1]  # as the u of a substitution, which is the variable itself
            ]
            ties = [rule for rule in ties if not is_model(rule, plan)]
            if not ties:
                break
            plan = plan.copy()
            added = [rule for rule in ties if plan.add(rule)]
            if not added:
                return None
        return plan

    def _definition(self, letter: Term) -> Rule | None:
        """The latest equation that has this letter alone on its left."""
        rules = self._rules(letter) if letter.op == "symbol" else ()
        return next((rule for rule in rules if atom_head(rule.equation.relation.lhs) is letter), None)

    def _sources(self, rule: Rule) -> dict[Term, None]:
        """The variables that the rule's value depends on, through other definitions too."""
        found = dict.fromkeys(rule.definition.body.free)
        for _ in range(_ROUNDS):
            rules = list(filter(None, map(self._definition, found)))
            found.update((variable, None) for rule in rules for variable in rule.definition.body.free)
        return found

    def _plans(self) -> Iterator[Plan]:
        nothing = Plan(self.claim)
        is_balanced = set(variables_of(self.claim)).isdisjoint(self._difference(nothing, compound=False))
        if is_balanced:
            yield nothing
        if self.cited:
            yield self._of_cited()
        for rule in self._restatements():
            plan = Plan(self.claim)
            if plan.add(rule):
                yield plan.copy()
                self._narrow(plan, compound=True, rounds=1)
                yield plan.copy()
                self._narrow(plan, compound=True)
                yield plan
        if self.above is not None and self._is_derivation(self.above):
            yield Plan(self.claim, plain=[self.above])
        for compound, rounds in ((True, 1), (False, _ROUNDS), (True, _ROUNDS)):
            plan = Plan(self.claim)
            self._narrow(plan, compound=compound, rounds=rounds)
            yield plan
        yield nothing
        if self.above is not None:
            plan = Plan(self.claim, plain=[self.above])
            self._narrow(plan, compound=True)
            yield plan
        for with_special in (False, True):
            self.with_special = with_special
            plan = Plan(self.claim)
            self._narrow(plan, compound=self.with_special)
            self._unfold_all(plan)
            yield plan
            if plain := self._plain(plan):
                yield plan.copy(plain)

    def _of_cited(self) -> Plan:
        """Each equation that the sign refers to, read from the side that the step has."""
        plan, written = Plan(self.claim), set(subterms(*terms_of(self.claim)))
        for rule in (rule for equation in self.cited for rule in equation.rules):
            if rule.key in written and self._is_usable(rule.equation):
                plan.add(rule)
        return plan

    def _is_derivation(self, above: Equation) -> bool:
        own, its = (symbols(subterms(*terms_of(fact))) for fact in (self.claim, above.relation))
        return own <= its

    def _is_usable(self, equation: Equation) -> bool:
        if (equation.slip and not self.after_slip) or is_update(equation.relation, self.claim):
            return False
        if equation in self.cited or equation is self.above:
            return True
        is_at_hand = equation.is_assumed and equation.display >= self.display - 1
        is_mere_case = equation.is_special and not is_at_hand
        if (is_mere_case or equation.is_recalled) and self._is_kept(equation.relation.lhs):
            return False
        has_expired = equation.expires is not None and self.display > equation.expires
        return not has_expired and (self.with_special or not equation.is_special)

    def _is_kept(self, side: Term) -> bool:
        """Whether the step still writes this quantity on both sides, and so puts no value in its place."""
        name = side if side.op != "apply" or side.style != "call" else side.args[0]
        return all(name in subterms(*terms) for terms in self.sides)

    def _restatements(self) -> list[Rule]:
        """What a whole side has been said to equal before."""
        if not isinstance(self.claim, Relation):
            return []
        found: list[Rule] = []
        for side, other in ((self.claim.lhs, self.claim.rhs), (self.claim.rhs, self.claim.lhs)):
            keys = (side, side.args[0]) if side.op in ("apply", "entry") else (side,)
            rules = [rule for key in keys for rule in self._rules(key)]
            target = set(subterms(other))
            closest = min(rules, key=lambda rule: len(rule.parts ^ target), default=None)
            found += (rule for rule in reversed(rules) if rule is closest or rule is rules[0])
        return found

    def _rules(self, key: Term) -> list[Rule]:
        cited = [rule for equation in self.cited for rule in equation.rules if rule.key is key]
        rules = cited + (self.known.rules(key) or self.known.instances(key))
        return rules and [rule for rule in rules if self._is_usable(rule.equation)]

    def _reached(self, plan: Plan) -> tuple[dict[Term, None], dict[Term, None]]:
        if plan.plain:  # the claim is compared with the equation that it should follow from
            return plan.reach(*terms_of(self.claim)), plan.reach(*terms_of(plan.plain[0].relation))
        return plan.reach(*self.sides[0]), plan.reach(*self.sides[1])

    def _difference(self, plan: Plan, *, compound: bool) -> list[Term]:
        left, right = self._reached(plan)
        lone = (term for term in (*left, *right) if (term in left) != (term in right))
        return [term for term in lone if term.op == "symbol" or (compound and term.args)]

    def _narrow(self, plan: Plan, *, compound: bool, rounds: int = _ROUNDS) -> None:
        """Replaces what stands on one side only, until nothing that does can be replaced."""
        for _ in range(rounds):
            left, right = self._reached(plan)
            present = {*left, *right}
            options = [
                (self._cost(rule, present, right if key in left else left), rule)
                for key in self._difference(plan, compound=compound)
                for rule in self._rules(key)
                if not rule.is_compound or self._is_worth(rule, present)
            ]
            before = len(plan.rules)
            for _, rule in sorted(options, key=lambda option: option[0]):
                if len(plan.rules) == before or rule.key in self._difference(plan, compound=compound):
                    plan.add(rule)
            if len(plan.rules) == before:
                return

    def _is_worth(self, rule: Rule, present: set[Term]) -> bool:
        """A compound side is replaced if it cannot be worked out, or if that brings in no new letter."""
        is_opaque = rule.key.op in (*_OPAQUE, "apply")
        return is_opaque or rule.equation in self.cited or symbols(rule.parts) <= present

    def _cost(self, rule: Rule, present: set[Term], other: dict[Term, None]) -> tuple[bool, bool, int]:
        """A rule is best if its value is on the other side, if it is cited, or if it brings in little."""
        is_direct = rule.definition.body in other or (rule.equation.is_special and not rule.is_compound)
        return not is_direct, rule.equation not in self.cited, len(symbols(rule.parts) - present)

    def _unfold_all(self, plan: Plan) -> None:
        for _ in range(_ROUNDS):
            present = plan.reach(*terms_of(self.claim))
            rules = (rule for key in present if key.op == "symbol" for rule in self._rules(key))
            forward = [rule for rule in rules if rule.key in subterms(rule.equation.relation.lhs)]
            before = len(plan.rules)
            for rule in sorted(forward, key=lambda rule: rule.equation.is_proved):
                plan.add(rule)
            if len(plan.rules) == before:
                return

    def _plain(self, plan: Plan) -> list[Equation]:
        """The equations that speak of the step's letters only, such as UᵀU = I."""
        reached = (*subterms(*terms_of(self.claim)), *plan.reach(*terms_of(self.claim)))
        present = [term for term in reached if term.op == "symbol"]
        candidates = dict.fromkeys(
            (*self.cited, *(e for symbol in present for e in self.known.mentioning(symbol)))
        )
        found = [
            equation
            for equation in candidates
            if self._is_usable(equation)
            and equation not in plan.equations
            and (not equation.is_proved or equation in self.cited)
            and symbols(subterms(*terms_of(equation.relation))) <= {*present}
            and (equation in self.cited or not _is_costly(equation.relation))
        ]
        found.sort(
            key=lambda e: (e not in self.cited, -(e.hypothesis.place.line if e.hypothesis.place else 0))
        )
        return found[:_MOST_PLAIN]


def is_update(relation: Relation, claim: Claim) -> bool:
    """w = w − ηg does not say that g is 0, and nor does P = AP say anything of a second P = BP."""
    name, value = relation.lhs, relation.rhs
    if atom_head(name) not in value.free or name not in subterms(value):
        return False
    is_again = isinstance(claim, Relation) and claim.lhs is name and name in subterms(claim.rhs)
    return is_again or (value.op == "add" and name in value.args)


def _is_costly(relation: Relation) -> bool:
    """An instance of an equation between moments or nested sums takes long to find, and seldom helps."""
    parts = subterms(relation.lhs, relation.rhs)
    return any(part.op in MOMENTS or part.op == part.args[0].op == "sum" for part in parts if part.args)
