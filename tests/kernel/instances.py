"""Real uses of each law, taken from the certificates of the tables of claims."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

from proving import attempts, table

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
