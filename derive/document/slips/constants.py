"""A proof takes each letter for a real constant. This finds where the page has said otherwise."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain, takewhile

from derive import typeset
from derive.elaborate.expressions import nodes
from derive.infer.reading import Line, Section
from derive.syntax import spell
from derive.terms import Origin, Relation, is_length
from derive.verify import Cause, Outcome, unknown

_DEPENDS = re.compile(r"(\S+) (?:depends on|(?:is|be|as) (?:an? )?(?:\w+ )?function of) ([^\s.,:;]+)")
_COMPLEX = re.compile(r"\bcomplex (?:numbers? )?([^\s.,:;]+)|(\S+) (?:is|be) (?:an? )?complex\b")
_NO_NUMBERS = re.compile(r"\b(?:is|be|are) (?:an? |two )?(?:permutations?|elements? of \w+ (?:group|ring))\b")


def no_real_constant(line: Line, section: Section) -> Outcome | None:
    """For a step that follows, if it needs a letter to be one that the section says is not."""
    why = next(chain(_varying(line, section), _complex(line, section), _no_numbers(line)), None)
    return unknown(Cause.MISSING_CONTEXT, why, line.claims[0]) if why else None


def _varying(line: Line, section: Section) -> Iterator[str]:
    """Each y that is held fixed under d/dx, though dy/dx is written, or x = y/2, or words say it depends."""
    parts = line.subterms
    applied = {(part.args[0], x) for part in parts if part.op == "apply" for x in part.free}
    pairs = ((y, part.args[1]) for part in parts if part.op == "derivative" for y in part.args[0].free)
    held = [pair for pair in pairs if pair not in applied]
    if not held:
        return
    sides = (side.node for other in section.lines for side in (other.site.left, other.site.right))
    slopes = (part.args for side in sides for part in side.walk() if part[:2] == ("derivative", "d"))
    said = {(spell(args[0]), spell(args[-1])) for args in slopes if nodes.is_name(args[0])}
    said.update(_DEPENDS.findall(f"{line.site.lead_in} {line.site.lead_out}"))
    said.update(_substitutions(line, section))
    for y, x in held:
        is_open = y.origin is Origin.INFERRED and y is not x and y.name not in line.letters.survey.given
        if is_open and (y.name, x.name) in said:
            yield f"it holds if {typeset.text(y)} is constant, but that depends on {typeset.text(x)}"


def _substitutions(line: Line, section: Section) -> Iterator[tuple[str, str]]:
    """The y and the x of each earlier x = g(y). An x = y may only name a point."""
    for other in takewhile(lambda each: each is not line, section.lines):
        left, right = other.site.sides
        if other.site.op == "=" and nodes.is_name(left) and not nodes.is_name(right):
            names = set(nodes.symbols(right))
            yield from ((name, spell(left)) for name in names if len(names) == 1)


def _complex(line: Line, section: Section) -> Iterator[str]:
    """Each letter in ℂ, in a step with an order or a length."""
    parts = line.subterms
    has_order = any(isinstance(claim, Relation) and claim.sign != "=" for claim in line.claims)
    if not has_order and not any(map(is_length, parts)):
        return
    sites = (other.site for other in section.lines if other.site.sign.op == "in")
    members = (site.first.left.node for site in sites if nodes.core(site.right.node).text == r"\mathbb{C}")
    names = {
        *nodes.spellings(members),
        *chain(*_COMPLEX.findall(f"{line.site.lead_in} {line.site.lead_out}")),
    }
    for letter in (part for part in parts if part.op == "symbol" and part.name in names):
        yield f"{typeset.text(letter)} is complex, which is out of scope"


def _no_numbers(line: Line) -> Iterator[str]:
    """Each product of two letters, if the sentence before calls them permutations or the like."""
    said = _NO_NUMBERS.search(line.site.lead_in)
    names = re.findall(r"[^\s,]+", line.site.lead_in[: said.start()]) if said else []
    for part in line.subterms if names else ():
        letters = {each for each in part.free if each.name in names and each.is_scalar}
        if part.op == "mul" and len(letters) > 1:
            yield f"{' and '.join(sorted(map(typeset.text, letters)))} are no numbers, and need not commute"
