"""A proof takes each letter for a real constant, and each operator in its usual sense.

This finds where the page has said otherwise.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from derive import typeset
from derive.document.kinds import Kinds
from derive.elaborate.expressions import nodes
from derive.infer.reading import Line, Section
from derive.infer.roles import Law
from derive.syntax import Node, spell
from derive.terms import (
    MOMENTS,
    VARYING,
    Claim,
    Independent,
    Origin,
    build,
    exposed,
    subject,
    subterms,
    terms_of,
)
from derive.verify import Cause, Outcome, Verdict, unknown

_PLAIN_LOG = re.compile(r"\\log(?![_a-z])")
_OF_A_LAW = (r"\mu", r"\sigma", r"\Sigma")  # the x of μₓ says whose it is


def vetoed(line: Line, section: Section, kinds: Kinds) -> Outcome | None:
    """For a step that was shown without directives, if it needs a meaning that the section denies."""
    outcome = line.site.outcome
    if outcome is None or outcome.claim is None:
        return None
    doubts: Iterable[str] = ()
    if outcome.verdict is Verdict.FOLLOWS:
        doubts = chain(_varying(line, kinds), kinds.doubts(line), _partial_means(line, outcome))
    if outcome.verdict in (Verdict.FOLLOWS, Verdict.PROVED) and not line.passage.declared:
        doubts = chain(doubts, _other_base(line, outcome.claim, section))
    why = next(iter(doubts), None)
    return unknown(Cause.MISSING_CONTEXT, why, next(iter(line.claims), outcome.claim)) if why else None


def _varying(line: Line, kinds: Kinds) -> Iterator[str]:
    """Each y that is held fixed as x varies, though yₓ is written or the section ties y to x."""
    parts, given = line.subterms, line.letters.survey.given
    applied = {(part.args[0], x) for part in parts if part.op == "apply" for x in part.free}
    pairs = ((y, part.args[1]) for part in parts if part.op == "derivative" for y in part.args[0].free)
    held = [pair for pair in pairs if pair not in applied]
    outside = [y for claim in line.claims for side in terms_of(claim) for y in exposed(side)]
    inside = [letter for part in parts if part.op in MOMENTS for letter in part.free]
    held += ((y, x) for y in outside if y in inside for x in inside if x not in outside)
    scripted = (part for part in (line.site.parts if held else ()) if part.kind == "sub")
    unexplained = (y for y in scripted if (name := nodes.core(y).text) not in given and name not in _OF_A_LAW)
    written = {(spell(y), spell(y.args[1])) for y in unexplained}
    for y, x in held:
        is_open = y.origin is Origin.INFERRED and y is not x and y.name not in given
        if is_open and ((y.name, x.name) in written or kinds.depends(y.name, x.name)):
            yield f"it holds if {typeset.text(y)} is constant, but that depends on {typeset.text(x)}"


def _other_base(line: Line, claim: Claim, section: Section) -> Iterator[str]:
    """A plain log in a step that depends on its base, where the text speaks of base 2 or 10."""
    if "base" in section.part.topics and _PLAIN_LOG.search(line.site.left.source + line.site.right.source):
        parts = subterms(*terms_of(claim))
        if any(part is build.EULER or part.op in VARYING or part.data == "exp" for part in parts):
            yield "it holds for the natural logarithm, and the text names another base"


def _partial_means(line: Line, outcome: Outcome) -> Iterator[str]:
    """Each y that is averaged out by an Eₓ, though it has a law of its own or a mean without the x."""
    heads = (head for part in line.site.parts if part.kind == "product" for head in part.args)
    scripts = {spell(head.args[1]) if head.kind == "sub" else "" for head in heads if _is_mean(head)}
    inside = {letter for part in line.subterms if part.op in MOMENTS for letter in part.free}
    is_conditional = any(part.kind == "given" for part in line.site.parts)
    if is_conditional or scripts.isdisjoint(letter.name for letter in inside):
        return
    facts = [hypothesis.fact for hypothesis in outcome.uses]
    own = [fact.term for fact in facts if isinstance(fact, Law)]
    own += (term for fact in facts if isinstance(fact, Independent) for term in terms_of(fact))
    own += (part.args[0] for part in line.subterms if part.op == "expect" and "" in scripts)
    for letter in map(subject, own):
        if letter in inside and letter.name not in scripts:
            yield f"the subscript of the mean may leave {typeset.text(letter)} as it is"


def _is_mean(head: Node) -> bool:
    return nodes.core(head).text in ("E", "expect") or nodes.core(head).text.endswith("{E}")
