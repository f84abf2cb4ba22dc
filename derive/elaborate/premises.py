"""Which relations of a display are premises of the others."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from derive.elaborate import statements
from derive.elaborate.expressions import customs, nodes
from derive.elaborate.expressions.analysis import functions
from derive.elaborate.expressions.resolver import Resolver
from derive.elaborate.sites import Site, all_nodes
from derive.syntax import Formula, Node, Prose, RelationChain
from derive.terms import (
    MOMENTS,
    Claim,
    Fact,
    Relation,
    Term,
    is_restriction,
    subject,
    subterms,
    terms_of,
    variables_of,
)
from derive.verify import Outcome, Verdict

_CONNECTIVE = re.compile(
    r"(?i)\W*(and |but )?(if|let|when|whenever|provided|given|assum\w+|suppose|(?P<reason>since|because|as)"
    r"|s\.t|subject to|such)( that)?\W*"
)
_QUALIFIER = re.compile(r"(?i)\b(if|iff|when|whenever|where|provided|assum\w+|suppos\w+|since|because)\b")
_ASSERTION = re.compile(
    r"(?i)\b(we (have|get|obtain|know|find|see)|recall|hence|thus|therefore|by|rule|identity)\b"
)
_OF_DERIVATIVE = re.compile(r"(?i)\b((derivative|gradient)s? (of|in)|respect to|w\.?r\.?t\.?)\W*$")
_DERIVATIVE = re.compile(r"\\(partial|nabla)|[∂∇]")
_SYSTEM = re.compile(r"(?s)\s*(\\begin\{d?cases\}.*\\end\{d?cases\}|\\left\\\{.*\\right\.)\W*")
_OF_A_SYSTEM = re.compile(
    r"(?i)\b(system|simultaneous|(two|three|four|pair of) (\w+ )?(equations|conditions))\b"
)
_CONSEQUENCE = re.compile(
    r"(?i)\W*(which |this |and )?(so|implies|gives|hence|thus|therefore|i\.?e)( that)?\W*"
)
_NAMING = re.compile(r"\s*(be|is|denotes?|represents?|stands? for) (the|an?) (?P<noun>[^.,;]*)")
_OF_CONSTANT = re.compile(
    r"(?i)\b(base|euler|napier|constant|number|circle|circumference|exponential|irrational)"
)
_OF_FUNCTION = re.compile(r"(?i)\b(normal|gauss|standard|beta|\w*gamma)")
_OF_MEAN = re.compile(r"(?i)\b(mean|average|cent)")
_BARRED = re.compile(r"\\(bar|overline) ?\{?[a-zA-Z]\}?")
_CLAUSE = re.compile(r"\.\s+(?=[A-Z])|\bthen\b")
_SUPPOSING = re.compile(
    r"(?i)\b(let|suppose|assume|if|iff|given|for|where|when|whenever|with|consider|any|every|an?)\b"
)
_FUNCTIONS = ("B", r"\psi", r"\Phi", r"\phi", r"\varphi", r"\mathrm{erf}")  # special, but with other meanings
_USUAL_NOUNS = {"e": _OF_CONSTANT, r"\pi": _OF_CONSTANT, **dict.fromkeys(_FUNCTIONS[1:], _OF_FUNCTION)}
_MAY_LEAVE_DOMAIN = re.compile(r"\b(all|every|any|(?<!non-)(negative|singular))\b")
_MEMBERS = ("entry", "apply")
_SUPPOSITION = re.compile(
    r"(?i)\b(if|when|whenever|suppos\w+|assum\w+|let|solv\w+|implication|implies|impose)\b"
)


def _may_be_premise(site: Site) -> bool:
    """Whether a link may state a fact. A later link between two worked-out expressions is a step."""
    if site.before is None:
        return True
    sides = (site.left.node, site.right.node)
    has_number = any(next(nodes.symbols(side), None) is None for side in sides)
    is_range = all(side.kind == "number" or nodes.is_name(side) for side in site.chain.sides)
    return is_range or (has_number and any(next(nodes.symbols(side), None) for side in sides))


def is_remark(site: Site) -> bool:
    """Whether this follows "where", "since" or the like."""
    chain = site.chain
    is_led_in = chain.link == "where" or bool(chain.words and _CONNECTIVE.fullmatch(chain.words))
    return is_led_in and _may_be_premise(site)


def is_reason(site: Site) -> bool:
    return bool((match := _CONNECTIVE.fullmatch(site.chain.words)) and match["reason"])


def remarks_on(site: Site, sites: Sequence[Site]) -> list[Site]:
    """The remarks of the display that hold for this step. A reason is for its own statement only."""
    return [
        other
        for other in sites
        if is_remark(other)
        and (not is_reason(other) or other.first.above is None or site in other.first.above.statement)
    ]


def conditions_on(premise: Site, sites: Sequence[Site]) -> Sequence[RelationChain]:
    """The conditions of a premise, led by the whole range if it is the first half of 0 < x, y < 1."""
    remarks = (other.chain for other in sites[sites.index(premise) + 1 :][:1] if is_remark(other))
    following = premise.chain.conditions or tuple(remarks)
    if following and statements.are_halves(premise.chain, following[0]):
        return (premise.chain, *following)
    return premise.chain.conditions


def is_qualified(site: Site) -> bool:
    """Whether words such as "with equality if" stand before this, so that it may be no claim."""
    return site.before is None and not is_remark(site) and bool(_QUALIFIER.search(site.chain.words))


def is_bound(site: Site) -> bool:
    """Whether this is the later half of a range, such as 0 < x < 1."""
    return site.before is not None and site.sign.op not in statements.EQUALS and _may_be_premise(site)


def antecedents(site: Site) -> Sequence[Site]:
    """The statement in front of the ⇒ or the ⇔ that this one follows."""
    opening = site.statement[0]
    return opening.above.statement if opening.is_implied and opening.above else ()


def is_premise(site: Site, sites: Sequence[Site]) -> bool:
    """Whether this is a demand, or in front of the first ⇒ of its display."""
    if site.is_demanded:
        return True
    if not _may_be_premise(site) or site.statement[0].is_implied or site.mark in ("wrong", "given"):
        return False
    return any(site in antecedents(other) for other in sites)


def is_recalled(site: Site, sites: Sequence[Site], unfold: Callable[[Term], Term]) -> bool:
    """Whether what stands where a premise would is put forward as a general rule, and so is a claim.

    A rule has the same letters on both sides, and does more than reorder or mark them as AB = BA does.
    """
    if len(site.claims) != 1 or not isinstance(claim := site.claims[0], Relation) or site.is_demanded:
        return False
    is_settled = claim.lhs.op in (*MOMENTS, "derivative") and unfold(claim.lhs) is not claim.lhs
    if is_settled and _letters(unfold(claim.lhs)) == _letters(unfold(claim.rhs)):  # by a definition
        return not _SUPPOSITION.search(f"{site.lead_in} {site.chain.words}")
    left, right = _letters(claim.lhs), _letters(claim.rhs)
    is_plain = all(arg.op == "symbol" for side in terms_of(claim) for arg in side.args)
    if left != right or (left and (is_plain or "symbol" in (claim.lhs.op, claim.rhs.op))):
        return False
    if is_remark(site):
        return is_reason(site)
    conclusion = next(other for other in sites if site in antecedents(other))
    has_own_row = r"\\" in site.formula.text[site.sign.end : conclusion.left.node.start]
    # Nobody solves an equation between numbers, or one that works out a moment or a derivative.
    is_no_equation = not claim.lhs.free or any(part.op in MOMENTS for part in subterms(claim.lhs))
    is_no_equation = is_no_equation or claim.lhs.op == "derivative"
    is_asserted = has_own_row or is_no_equation or bool(_ASSERTION.search(site.lead_in))
    return is_asserted and not _SUPPOSITION.search(site.lead_in)


def _letters(term: Term) -> set[Term]:
    return {variable for variable in term.free if variable.op == "symbol"}


def is_case_of(premise: Fact, claim: Claim) -> bool:
    """Whether a premise may single out some values of the claim's indices, as xᵢ ≥ xⱼ does.

    With one index in all, as in "xᵢ > 0", and in a model such as Cᵢⱼ = aᵢbⱼ, it is about every value,
    unless the claim goes on from i to i + 1 as an induction does.
    """
    if not isinstance(premise, Relation) or premise.where or is_restriction(premise):
        return False
    own, claimed = ({v for v in variables_of(fact) if v.op == "index"} for fact in (premise, claim))
    name, explaining = subject(premise.lhs), [v for v in premise.rhs.free if v.op == "symbol"]
    is_model = premise.sign == "=" and name.op == "symbol" and bool(explaining) and name not in explaining
    if own.isdisjoint(claimed):
        return False
    if _has_shift(claim) and not _has_shift(premise):
        return not (is_model and any(part.op in _MEMBERS for part in subterms(premise.rhs)))
    return len(own | claimed) > 1 and not is_model


def _has_shift(fact: Fact) -> bool:
    """Whether a subscript is worked out from an index, as i + 1 is."""
    scripts = (
        script for part in subterms(*terms_of(fact)) if part.op in _MEMBERS for script in part.args[1:]
    )
    return any(script.args and any(v.op == "index" for v in script.free) for script in scripts)


def is_a_case(site: Site) -> bool:
    """Whether a premise picks out a case, as x > 0 and k = 1 do, and is no equation to be solved."""
    is_value = nodes.is_name(site.left.node) and next(nodes.symbols(site.right.node), None) is None
    return bool(site.supplies) and (site.sign.op not in statements.EQUALS or is_value)


def leads_to_conclusion(site: Site, sites: Sequence[Site]) -> bool:
    """Whether this is one of several rows in front of ⇒, or stands in front of a word such as "so"."""
    for later in sites[sites.index(site) + 1 :]:
        if later.is_implied or _CONSEQUENCE.fullmatch(later.chain.words):
            return site.before is None
        if later.before is not None or later.chain.link not in ("row", "list"):
            return False
    return False


def is_given(site: Site, sites: Sequence[Site]) -> bool:
    """Whether the mark `given` covers this: the first relation, a range, or a row of a system in a brace."""
    if site.is_given:
        return True
    if site.mark != "given":
        return False
    is_row = site.before is None and site.chain.link in ("row", "list") and not site.statement[0].is_implied
    if is_row and _SYSTEM.fullmatch(site.formula.text):
        return True
    return site is sites[0] or (site.first is sites[0] and is_bound(site))


def is_in_a_system(site: Site) -> bool:
    """Whether this opens one of several equations that hold together, by a brace or by the words before."""
    is_named = _OF_A_SYSTEM.search(site.lead_in) or _SYSTEM.fullmatch(site.formula.text)
    return site.before is None and not site.is_implied and bool(is_named)


def quantified(read: Resolver, conditions: Sequence[RelationChain]) -> list[Term]:
    """The letters whose range the conditions give, as "for all x" and "for x ≠ 0" do."""
    found = []
    for chain in conditions:
        is_listed = not chain.signs or chain.signs[0].op == "in" or chain.sides[-1].kind in ("list", "range")
        sides = nodes.items(chain.sides[0]) if is_listed else chain.sides
        letters = [read.find(name) for name in nodes.spellings(sides)]
        terms = [letter.term for letter in letters if letter and letter.term]
        if is_listed or (len(terms) == 1 and all(sign.op not in statements.EQUALS for sign in chain.signs)):
            found += terms
    return found


def may_widen(read: Resolver, conditions: Sequence[RelationChain], outcome: Outcome) -> bool:
    """Whether conditions that could not be read claim more than the step without them: ℤ, ℂ or "only if"."""
    if any(re.search(r"\b(iff|only)\b", chain.words) for chain in conditions):
        return True
    if outcome.conditions and any(_MAY_LEAVE_DOMAIN.search(chain.words) for chain in conditions):
        return True
    is_complex = any(r"\mathbb{C}" in nodes.symbols(side) for chain in conditions for side in chain.sides)
    return is_complex or any(term.op == "size" for term in quantified(read, conditions))


def lead_in(prose: Prose) -> str:
    """The last sentence of a paragraph."""
    text = "".join(part if isinstance(part, str) else part.text for part in prose.parts)
    return re.split(r"[.!?]\s+(?=[A-Z])", " ".join(text.split()))[-1]


def lead_out(prose: Prose) -> str:
    """The words with which a paragraph ends the sentence of the display before it."""
    text = "".join(part if isinstance(part, str) else part.text for part in prose.parts)
    words = re.split(r"[.!?](?:\s|$)", " ".join(text.split()))[0]
    return words if words.startswith(("where ", "for ")) else ""


def conclusions(prose: Prose) -> list[Formula]:
    """What the words that end a theorem claim: the formulas of their last clause, if it supposes nothing."""
    found: list[Formula] = []
    is_supposed = is_condition = False
    for part in prose.parts:
        if isinstance(part, str):
            *before, clause = _CLAUSE.split(part)
            if before or (is_condition and part.strip() == ","):  # as in "if a > 0, b < 1"
                found, is_supposed, is_condition = [], False, False
            is_condition |= "if" in clause.lower().split()
            is_supposed |= bool(_SUPPOSING.search(clause))
        elif not is_supposed:
            found.append(part)
    return found


def differentiated(prose: Prose) -> tuple[str, ...]:
    """The letters of the derivatives that the last sentence names, as in "the gradient of L in λ"."""
    sentence = lead_in(prose)
    named = (
        formula
        for words, formula in pairwise(prose.parts)
        if isinstance(words, str) and not isinstance(formula, str)
        if " ".join(formula.text.split()) in sentence
        if _OF_DERIVATIVE.search(words) or _DERIVATIVE.search(formula.text)
    )
    return nodes.spellings(node for formula in named for node in all_nodes(formula))


def renamed_constants(prose: Prose) -> Iterator[tuple[Node, Formula]]:
    """Each e, π, φ or x̄ to which the text gives another meaning, as in "let e be the error"."""
    for before, (formula, words) in zip(("", *prose.parts), pairwise(prose.parts), strict=False):
        if isinstance(formula, str) or not isinstance(words, str):
            continue
        name = formula.text.strip()
        usual = _OF_MEAN if _BARRED.fullmatch(name) else _USUAL_NOUNS.get(name)
        if usual is _OF_MEAN and words.lstrip().startswith("is a constant"):
            continue  # within a sum
        if usual and (naming := _NAMING.match(words)):
            noun = naming["noun"]
            if noun.startswith("corresponding") and isinstance(before, str):
                noun += " " + re.split(r"[.,;]", before)[-1]
            if not usual.search(noun):
                yield formula.chains[0].sides[0], formula


def redefined(formula: Formula) -> Iterator[str]:
    """The customary letters that it may define anew, as φ(t) = f(x + t d) and π = 0.3 do."""
    for chain in formula.chains:
        if not chain.signs or chain.signs[0].op not in statements.EQUALS:
            continue
        left, right = chain.sides[:2]
        yield from (name for name in functions.keys_if_special(left) if name in _FUNCTIONS)
        yield from customs.renumbered(left, right)


def unread_premise(site: Site, sites: Sequence[Site]) -> Site | None:
    """What a step may rest on, if that is beyond reading: a premise, an "as n → ∞", a ⇏."""
    needed = (*antecedents(site), *remarks_on(site, sites))
    unread = [above for above in needed if not above.claims and above.outcome is not None]
    unread += filter(_is_foreign, sites)
    undecided = (
        other for other in unread if other.outcome is None or other.outcome.verdict is Verdict.UNKNOWN
    )
    qualified = (other for other in sites if is_qualified(other) and "equality" not in other.chain.words)
    return next(undecided, None) or next(qualified, None)


def _is_foreign(site: Site) -> bool:
    if site.sign.op == "in":
        return bool(nodes.marks_of(site.right.node))
    is_arrow = "arrow" in site.formula.text[site.sign.start : site.sign.end]
    return site.sign.op == "to" or (is_arrow and site.sign.op not in statements.SIGNS)
