"""The formula of a density, under an integral in one of its letters."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from derive.document.densities.ties import DENSITIES, is_tied
from derive.elaborate.namesakes import hides_variable
from derive.infer.equations import Equation, Equations, Rule
from derive.terms import Claim, Term, rebuild, relate, subterms, terms_of

_MOST_FORMULAS = 3


def with_formulas(claim: Claim, equations: Equations) -> Iterator[Equation]:
    """For each integral that only one side has, equations that put in one formula after another."""
    sides = [[part for part in subterms(side) if part.op == "integral"] for side in terms_of(claim)]
    inner = {part for side in sides for whole in side for part in subterms(whole.args[0])}
    for integral in (part for side in sides for part in side if part not in inner):
        for _ in range(_MOST_FORMULAS if sum(integral in side for side in sides) == 1 else 0):
            if (rule := next(_formulas(integral, equations), None)) is None:
                break
            following = _replaced(integral, rule)
            yield replace(rule.equation, relation=relate(integral, "=", following))
            integral = following


def _formulas(integral: Term, equations: Equations) -> Iterator[Rule]:
    """The latest for each density in it, unless it may hold at one point only or hide a variable."""
    variables = [part.args[1] for part in subterms(integral) if part.op == "integral"]
    for part in (
        part for part in subterms(integral) if part.style == "call" and part.args[0].name in DENSITIES
    ):
        rules = (rule for rule in equations.rules(part) if rule.equation.relation.lhs is part)
        rule = next(rules, None)
        if rule is None or rule.equation.is_special or rule.definition.body.contains("integral"):
            continue
        formula = rule.definition.body
        is_hidden = any(
            hides_variable(formula, v) or (v in formula.free) != (v in part.free) for v in variables
        )
        if not is_hidden and not is_tied(formula, variables.__contains__, equations):
            yield rule


def _replaced(term: Term, rule: Rule) -> Term:
    if term is rule.key:
        return rule.definition.body
    is_open = term.op in ("integral", "mul", "div", "add", "neg", "group", "function", "power")
    return rebuild(term, [_replaced(arg, rule) for arg in term.args]) if is_open else term
