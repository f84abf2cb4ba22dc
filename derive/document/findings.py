"""What is reported of a declared step that fails: its repair, or why it is not to blame."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from derive import typeset
from derive.document.judge import Judge
from derive.elaborate.constants import has_no_limits
from derive.elaborate.expressions.builders import NO_LIMITS
from derive.elaborate.expressions.expr import NotationError, UndeclaredError
from derive.elaborate.expressions.resolver import Resolver
from derive.elaborate.laws.customary import is_a_model
from derive.elaborate.premises import leads_to_conclusion
from derive.elaborate.rewrites import located
from derive.elaborate.sites import Site
from derive.syntax import Node
from derive.terms import (
    Claim,
    Distributed,
    Gaussian,
    Hypothesis,
    Relation,
    UnsupportedError,
    has_variation,
    is_equation,
    relate,
    subject,
    subterms,
    terms_of,
    variables_of,
)
from derive.verify import Cause, Edit, Outcome, Verdict, unknown

_PROPERTY = re.compile(
    r"(?<![\\\w])(even|odd|symmetric|orthogonal|invertible|diagonal|independent|positive)\b"
)
_MODEL = "if this equation is a premise and not a claim, put `derive: given` above its display"


class Findings:
    def __init__(self, judge: Judge) -> None:
        self.judge, self.scope = judge, judge.scope

    def of(self, site: Site, outcome: Outcome, local: Sequence[Hypothesis]) -> Outcome:
        if site.sign.note == "?":
            return unknown(
                Cause.AMBIGUOUS, "it is put as a question, and does not always hold", outcome.claim
            )
        if site.mark != "wrong" and (doubt := _in_words(site) or self._may_be_a_family(outcome)):
            return unknown(Cause.AMBIGUOUS, doubt, outcome.claim)
        if site.mark != "wrong" and site.op == "=" and is_a_model(self.scope, *site.sides):
            return unknown(
                Cause.MAY_BE_PREMISE, r"it may be a model; `let … \sim …` would state it", outcome.claim
            )
        if isinstance(outcome.claim, Distributed) and self.scope.are_constant(outcome.claim.term.free):
            return unknown(
                Cause.AMBIGUOUS, "nothing in front of ∼ is random, so it may be no law", outcome.claim
            )
        is_missing = outcome.cause in (Cause.DIVERGENT, Cause.UNDEFINED)
        if doubt := (is_missing and _may_exist(site)) or self._may_be_an_antiderivative(outcome):
            return unknown(Cause.AMBIGUOUS, doubt, outcome.claim)
        if site.mark != "wrong" and (origin := self._carried_from(site, outcome)) is not None:
            site.rests_on, site.carried_from = (*local, *origin.rests_on), origin
            return unknown(
                Cause.CARRIED_SLIP, f"it carries on the slip of line {origin.place.line}", outcome.claim
            )
        outcome = self.judge.with_repair(outcome, local)
        if (
            outcome.verdict is Verdict.REFUTED
            and site.before is None
            and site.chain.link not in ("row", "implies", "iff")
            and self._looks_like_model(outcome.claim)
        ):
            return replace(outcome, message="; ".join(filter(None, (outcome.message, _MODEL))))
        return outcome

    def in_system(self, site: Site, sites: Sequence[Site], outcome: Outcome) -> Outcome | None:
        """`unknown`, if the step may be a premise of its display, or follow from such a one."""
        claim = outcome.claim
        if outcome.verdict is not Verdict.REFUTED or claim is None or site.mark:
            return None
        is_free = not outcome.uses and all(self.scope.unfold(side) is side for side in terms_of(claim))
        is_open = not site.statement[0].is_implied and not site.rests_on
        earlier = [
            h for other in sites[: sites.index(site)] for h in other.supplies if h not in site.rests_on
        ]
        if earlier and self.judge.decide(claim, [*site.rests_on, *earlier]).verdict is Verdict.PROVED:
            assert earlier[0].place is not None
            why = f"it may rest on the relation of line {earlier[0].place.line}; `assume` would say so"
            return unknown(Cause.UNCHECKED_PREMISE, why, claim)
        if is_free and is_open and self._looks_like_model(claim) and leads_to_conclusion(site, sites):
            site.supplies = (Hypothesis(claim, place=site.place),)
            return unknown(
                Cause.MAY_BE_PREMISE, "it is no identity, but may be a premise of what follows", claim
            )
        return None

    def _may_be_an_antiderivative(self, outcome: Outcome) -> str | None:
        """A name for an integral without limits was taken over the whole range, which may not be meant."""
        letters = variables_of(outcome.claim) if outcome.claim else ()
        for letter in (letter for letter in letters if letter in self.scope.definitions):
            for part in subterms(self.scope.unfold(self.scope.definitions[letter].body)):
                is_used = part.style == NO_LIMITS and part.args[1].name in (other.name for other in letters)
                if is_used or (part.style == NO_LIMITS and outcome.cause is Cause.DIVERGENT):
                    return f"{letter.name} may be an antiderivative, and a name for one is out of scope"
        return None

    def _may_be_a_family(self, outcome: Outcome) -> str | None:
        """A name such as u_k that is declared beside a vector u may have been meant for all its entries."""
        parts = subterms(*terms_of(outcome.claim)) if outcome.claim else ()
        vectors = dict.fromkeys(
            part.args[0].name for part in parts if part.op == "entry" and not part.args[0].args
        )
        for name in (f"{vector}_{index}" for vector in vectors for index in "klmt"):
            if name in self.scope.names:
                return f"`{name}` is one quantity; if it is meant for every entry, add `for all`"
        return None

    def with_edit(self, site: Site, outcome: Outcome, read: Resolver) -> Outcome:
        """The outcome, with the place of its repair in the source if that can be told."""
        if outcome.repair is None or any(part.kind in ("pm", "mp") for part in site.right.node.walk()):
            return outcome
        if edit := _other_sign(site, outcome.repair.claim):
            return replace(outcome, repair=replace(outcome.repair, edit=edit))

        def reread(left: Node, right: Node) -> tuple[Claim, ...]:
            edited = replace(site, left=site.left._replace(node=left), right=site.right._replace(node=right))
            ranges = dict(read.ranges)
            try:
                readings = edited.readings(read, self.scope.as_function_of)
                return next((reading.claims for reading in readings if reading.clash is None), ())
            except (NotationError, UndeclaredError, UnsupportedError):
                return ()
            finally:
                read.ranges = ranges

        return replace(outcome, repair=located(outcome.repair, site, reread))

    def _carried_from(self, site: Site, outcome: Outcome) -> Site | None:
        """The flagged step whose slip is the only fault in this one."""
        if outcome.verdict is Verdict.ILL_FORMED:
            before = site.before
            is_same = before is not None and before.outcome is not None and before.is_flagged
            return (
                before
                if is_same and before and before.outcome and _same_clash(before.outcome, outcome)
                else None
            )
        above, claim = site.above, outcome.claim
        if (
            above is None
            or above.mark == "wrong"
            or not isinstance(claim, Relation)
            or len(above.claims) != 1
        ):
            return None
        origin, last = self._origin(above), above.claims[0]
        if origin is None or not is_equation(last):
            return None
        head = above.first.claims[0] if above.first.claims else last
        if isinstance(head, Relation) and head.lhs is claim.lhs and last.rhs is not claim.rhs:
            follows = self.judge.decide(relate(last.rhs, claim.sign, claim.rhs))
        elif site.is_implied or (
            site.chain.link == "row" and set(variables_of(claim)) <= set(variables_of(last))
        ):
            follows = self.judge.decide(claim, [Hypothesis(last, place=above.place)])
        else:
            return None
        return origin if follows.verdict is Verdict.PROVED else None

    @staticmethod
    def _origin(site: Site) -> Site | None:
        """The step of this chain that is flagged, or that carries a slip on."""
        link: Site | None = site
        while link is not None:
            if link.is_flagged or link.carried_from is not None:
                return link
            link = link.before
        return None

    def _looks_like_model(self, claim: Claim | None) -> bool:
        """Whether one side is a free symbol, a moment of one, or 0, and the other does not explain it."""
        if isinstance(claim, Gaussian | Distributed):
            return subject(claim.term) not in self.scope.definitions
        if not is_equation(claim) or has_variation(claim):
            return False
        left, right = (set(self.scope.unfold(side).free) for side in (claim.lhs, claim.rhs))
        return any(variable.op == "symbol" for variable in left ^ right)


def _other_sign(site: Site, mended: Claim) -> Edit | None:
    """The edit that gives the step the sign of the mended claim, if it has another."""
    claim, sign = site.claims[0], site.sign
    if not isinstance(claim, Relation) or not isinstance(mended, Relation):
        return None
    if claim.sign in (mended.sign, "≈") or sign.note:
        return None
    gap = " " if site.formula.text[sign.end : sign.end + 1].isalpha() else ""
    return Edit(sign.start, sign.end, typeset.SIGNS[mended.sign] + gap)


def _same_clash(first: Outcome, second: Outcome) -> bool:
    return first.cause is second.cause and first.operands == second.operands


def _in_words(site: Site) -> str | None:
    """Why the row may claim less than the relation does: it has a remark, or lists several roots."""
    row = site.formula.text[site.right.node.end :].split(r"\\")[0]
    if site.is_last and (remark := _PROPERTY.search(row)):
        return f"it may hold where its remark `{remark[0]}` does; `assume` would say so"
    openings = [other.left.source for other in site.statement if other.before is None]
    if site.statement[0].is_implied and openings.count(site.left.source) > 1:
        return "it may be one of several solutions"
    return None


def _may_exist(site: Site) -> str | None:
    """Why what does not exist as it was read may yet have a meaning."""
    sides = [list(side.node.walk()) for side in (site.left, site.right)]
    if any(part.kind == "optimum" and part.text in ("sup", "inf") for side in sides for part in side):
        return "a supremum or an infimum that is not attained is out of scope"
    if all(any(map(has_no_limits, side)) for side in sides):
        return "over the whole range these integrals diverge, but they may be antiderivatives"
    return None
