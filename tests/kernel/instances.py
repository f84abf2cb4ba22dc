"""Real uses of each law, taken from the certificates of the tables of claims."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

from proving import attempts, read, table

from derive.elaborate.strings import Declarations
from derive.kernel import LAWS, Earlier, Scope
from derive.kernel.replay import apply_law
from derive.kernel.statements import Statement


class Use(NamedTuple):
    scope: Scope
    arguments: list
    conclusion: Statement


@cache
def uses():
    found = defaultdict(list)
    for _, line, truth in table():
        for attempt in attempts(line) if truth else ():
            if attempt.certificate is None:
                continue
            scope, steps, _ = attempt.certificate
            scope.ring.budget = 10**9
            known = []
            for step in steps:
                arguments = [known[a.position] if isinstance(a, Earlier) else a for a in step.arguments]
                known.append(apply_law(scope, LAWS[step.law], arguments)[0])
                found[step.law].append(Use(scope, arguments, known[-1]))
    return found


class World:
    """A scope with some premises, in which a formula stands for its polynomial."""

    def __init__(self, premises, claim="1 = 1"):
        self.declared = Declarations(texts=premises)
        for premise in premises:
            self.declared.declare(premise)
        (claim,), self.context = read("; ".join(premises) + " |- " + claim)
        self.scope = Scope(claim, self.context, 10**6)
        self.ring = self.scope.ring
        self.one, self.zero, self.nothing = self.ring.one, self.ring.zero, Statement("zero", self.ring.zero)
        self.i = self.ring.atom("index", 50).poly

    def __call__(self, formula):
        return self.scope.translate(self.declared.term(formula))

    def said(self, kind, formula, *guards):
        return Statement(kind, self(formula), frozenset(guards))

    def places_of(self, kind):
        """The positions of the hypotheses of one kind."""
        return [at for at, fact in enumerate(self.context.facts) if isinstance(fact, kind)]
