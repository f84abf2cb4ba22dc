"""The density of an independent sample is the product of those of its members."""

from __future__ import annotations

import re

from derive.elaborate.expressions import nodes
from derive.elaborate.expressions.analysis import samples
from derive.infer.equations import Equation
from derive.infer.knowledge import Knowledge, inferred
from derive.infer.phrases import NEGATIONS
from derive.infer.reading import Line, Reader, Section
from derive.syntax import Node, spell
from derive.terms import Independent, Relation, subject, subterms

_INDEPENDENT = re.compile(
    r"(?P<subject>[^\s,]+) are (assumed to be |all |conditionally |mutually |drawn |sampled )*"
    r"\[?(independent(ly)?|i\.?i\.?d)\b(?! of | variables)"
    r"|\b(by|from|assuming|to) (the |their |conditional )*\[?independence\b(?! of)"
)
_MEMBERS = ("they", "these", "observations", "data", "points", "samples", "trials", "draws", "measurements")
_GIVEN = re.compile(r"independent\S* (?:given|conditional on) ([^,]*)")
_DOUBTS = NEGATIONS | {"if", "would", "unless", "only"}
_GREEK = re.compile(
    r"\\(alpha|beta|gamma|[a-z]?eta|theta|kappa|lambda|mu|nu|xi|pi|rho|[sS]igma|tau|[a-z]*phi|psi|Theta)"
)


def add_products(line: Line, section: Section, reader: Reader, known: Knowledge) -> None:
    """Remembers that the density of an independent sample is a product, if the step has both."""
    site = line.site
    if line.passage.is_inline or not line.claims or site.op != "=" or site.outcome is not None:
        return
    products = [part for part in site.right.node.walk() if part.kind == "big" and part.text != "limit"]
    for whole, product, member in samples.likelihoods(site.left.node, products[:1]):
        laws = [
            other for other in section.lines if other.law and spell(other.site.left.node) == spell(member)
        ]
        parameters = {name for law in laws for name in nodes.symbols(law.site.right.node)}
        is_marginal = bool(parameters.difference(nodes.symbols(whole)) & line.letters.survey.spread)
        if (
            is_marginal
            or not _keeps_independence(whole, parameters, line)
            or not _is_whole_sample(whole, product, section)
        ):
            continue
        for claim in reader.rewritten(line, whole, product):
            if isinstance(claim, Relation) and _is_said_independent(line, claim, known):
                equation = Equation(inferred(claim, site.place), claim, is_weak=True, display=site.display)
                known.equations.add(equation)


def _keeps_independence(whole: Node, parameters: set[str], line: Line) -> bool:
    """Whether the conditions are parameters. Given what they cause, independent letters become dependent."""
    conditions = nodes.halves(nodes.bare(whole.args[1].args[0]))[1]
    names = (nodes.core(condition).text for condition in conditions)
    words = line.site.first.lead_in
    if said := _GIVEN.search(words):
        return set(re.findall(r"\\[a-zA-Z]+|\b[a-zA-Z]\b", said[1])) == set(names)
    is_said = "conditional" in words.lower()
    return is_said or all(name in parameters or (_GREEK.search(name) and "hat" not in name) for name in names)


def _is_whole_sample(whole: Node, product: Node, section: Section) -> bool:
    """Whether the density lists its sample, or the text says that y is the y₁, …, yₙ of the product."""
    letter, *rest = nodes.halves(nodes.bare(whole.args[1].args[0]))[0]
    if rest or letter.kind != "symbol":
        return True
    ends = [
        spell(nodes.made("sub", letter, end))
        for end in (nodes.made("number", text="1"), nodes.bare(product.args[0].args[1]))
    ]
    values = (line.site.right.node for line in section.lines if spell(line.site.left.node) == letter.text)
    return any(ends == list(map(spell, nodes.unbracketed(value).args)) for value in values)


def _is_said_independent(line: Line, claim: Relation, known: Knowledge) -> bool:
    """In the sentence before the step, or of the members wherever they were described."""
    words = line.site.first.lead_in.lower()
    if _DOUBTS.intersection(re.findall("[a-z]+", words)):
        return False
    members = [part.args[1] for part in subterms(claim.rhs) if part.style == "call"][:1]
    facts = (hypothesis.fact for member in members for hypothesis in known.about(subject(member)))
    stems = tuple(f"{subject(member).name.lower()}_" for member in members if subject(member).op == "symbol")
    subjects = (said["subject"] or "they" for said in _INDEPENDENT.finditer(words))
    return any(each in _MEMBERS or each.startswith(stems) for each in subjects) or any(
        isinstance(f, Independent) and f.members == (*members,) for f in facts
    )
