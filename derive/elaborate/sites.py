"""Each relation sign of a display, with its two sides and its place in a chain."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from derive.elaborate import statements
from derive.elaborate.expressions.expr import Letter
from derive.elaborate.expressions.nodes import factors, is_bracket, is_name, items
from derive.elaborate.expressions.resolver import Resolver
from derive.elaborate.places import Extent, Mark
from derive.elaborate.statements import AsFunctionOf, Reading, Statement
from derive.syntax import Formula, Node, RelationChain, Sign, read_formula, spell
from derive.terms import Claim, Hypothesis, Place, UnsupportedError
from derive.verify import Cause, Outcome, Verdict

INDEPENDENT = re.compile(r"(?i)[\s.,;(]*(i\.? ?i\.? ?d|ind|indep|independent(ly)?)[\s.,;)]*")
_ARROW = re.compile(r"ightarrow|\\implies|⇒")
_CONDITION = re.compile(r"\w ?[=<>] ?[\w\\-]|\bH_")
_IMPLYING = ("implies", "iff")
FLAGGED = (Verdict.REFUTED, Verdict.ILL_FORMED, Verdict.SUSPECT)


class Side(NamedTuple):
    node: Node
    formula: Formula

    @property
    def source(self) -> str:
        return self.formula.text[self.node.start : self.node.end]


class Declared(NamedTuple):
    """What the directives say of a formula's letters, at the place where it stands."""

    names: dict[str, Letter]
    hypotheses: Sequence[Hypothesis] = ()
    random: frozenset[str] = frozenset()  # the names that are random and have no definition


@dataclass(eq=False)
class Site:
    """`outcome` is None for as long as the declarations alone do not decide the step."""

    formula: Formula
    display: int
    chain: RelationChain
    sign: Sign
    left: Side
    right: Side
    before: Site | None = None  # the last site of the same chain, which may be in an earlier display
    above: Site | None = None  # for the first of a chain, the last site of the chain before
    mark: Mark = ""
    outcome: Outcome | None = None
    claims: tuple[Claim, ...] = ()
    declared: Declared | None = None
    rests_on: tuple[Hypothesis, ...] = ()  # what it was allowed beyond the scope
    supplies: tuple[Hypothesis, ...] = ()  # what it says, as a premise of its display
    carried_from: Site | None = None  # the flagged step whose slip is its only fault
    lead_in: str = ""  # the sentence before its display
    lead_out: str = ""  # and a "where" or a "for" that ends its sentence
    differentiated: tuple[str, ...] = ()  # the letters of a derivative that this sentence speaks of
    said_before: str = ""  # what stands in front of its ⇒, if that has no sign, as "x even" has none
    first: Site = field(init=False)
    statement: list[Site] = field(default_factory=list)  # its chain, and those listed with it
    is_after_law: bool = field(init=False)
    is_last: bool = True  # of its chain, within its display
    is_given: bool = False  # by its number, after `given step`
    is_tentative: bool = False  # marked `infer`, so that the directives can pass it but not fail it
    is_provisional: bool = False  # refuted with no directive in force, so custom or prose may excuse it

    def __post_init__(self) -> None:
        before = self.before
        self.first = before.first if before else self
        if before is not None and before.formula is self.formula:
            before.is_last = False
        self.is_after_law = before is not None and (before.is_after_law or before.sign.op == "~")

    @property
    def op(self) -> str:
        return "law" if self.is_after_law and self.sign.op in ("~", *statements.EQUALS) else self.sign.op

    @property
    def place(self) -> Place:
        return Place(*self.formula.place(self.sign.start)[:3])

    @property
    def origin(self) -> str:
        return f"line {self.place.line}"

    @property
    def is_demanded(self) -> bool:
        """Whether a mark over the sign sets the sides equal."""
        return self.sign.note in ("!", "set")

    @property
    def unread_condition(self) -> str:
        """What may confine it, but is no premise: "x even ⇒", or an "x = 0" or an "H₀" over its sign."""
        notes = (text for text in (self.sign.note, self.chain.words) if _CONDITION.search(text))
        return next(notes, "") or "".join(first.said_before for first in self.statement[:1])

    @property
    def is_independent(self) -> bool:
        """Whether a note such as "iid" stands over the sign."""
        return bool(INDEPENDENT.fullmatch(self.sign.note))

    @property
    def sides(self) -> tuple[Node, Node]:
        return self.left.node, self.right.node

    @cached_property
    def parts(self) -> Sequence[Node]:
        """Every node of the two sides."""
        return [*self.left.node.walk(), *self.right.node.walk()]

    @property
    def is_flagged(self) -> bool:
        return self.outcome is not None and self.outcome.verdict in FLAGGED

    @property
    def is_left_to_inference(self) -> bool:
        if self.outcome is None:
            return True
        is_passed = self.outcome.verdict in (Verdict.PROVED, Verdict.STATED)
        return self.is_tentative and not is_passed and self.mark not in ("skip", "wrong")

    @property
    def is_implied(self) -> bool:
        return self.before is None and self.chain.link in _IMPLYING

    def require_exact(self) -> None:
        """Raises `UnsupportedError` if a note over the sign weakens the relation."""
        if self.sign.note in ("d", "D", "law", "dist"):
            raise UnsupportedError("equality in distribution")
        if "approx" in self.sign.note or (self.op == "~" and self.sign.note and not self.is_independent):
            raise UnsupportedError(f"a claim with the note `{self.sign.note}`")

    def elaborated(self, read: Resolver) -> Statement:
        self.require_exact()
        chain, note = (self.first.left.node, *self.chain.sides), self.sign.note
        script = items(read_formula(note[1:]).expression()) if note.startswith("_") else ()
        return statements.statement(read, self.left.node, self.op, self.right.node, chain, script)

    def readings(
        self, read: Resolver, as_function_of: AsFunctionOf, guards: Sequence[Claim] = ()
    ) -> Iterator[Reading[Claim]]:
        def make() -> tuple[Claim, ...]:
            stated = self.elaborated(read)
            claims = stated.claims(statements.solved(read, stated), as_function_of)
            return tuple(statements.guarded(claim, guards) for claim in claims)

        return statements.readings(read, make)


def extent(formula: Formula, start: int, end: int) -> Extent:
    first, last = formula.place(start), formula.place(end)
    return Extent(first.line, first.column, last.line, last.column)


def all_nodes(formula: Formula) -> Iterator[Node]:
    for chain in formula.chains:
        yield from chain.sides
        yield from (side for condition in chain.conditions for side in condition.sides)


def gives_names_to(sites: Sequence[Site], users: Sequence[Site]) -> bool:
    """Whether each of `sites` gives a name a value, and `users` have one of these names but give it none."""
    is_plain = all(site.op in ("=", ":=") and site.before is None and not site.is_implied for site in sites)
    names = {_name_given(site) for site in sites}
    if not is_plain or "" in names:
        return False
    used = {spell(part) for site in users for part in site.right.node.walk() if is_name(part)}
    return bool(names & used) and not any(_name_given(site.first) in names for site in users)


def _name_given(site: Site) -> str:
    """The name that the left side is, or that it calls with letters."""
    head, *rest = factors(site.left.node)
    is_call = len(rest) == 1 and is_bracket(rest[0], "(") and all(map(is_name, items(rest[0].args[0])))
    return spell(head) if is_name(head) and (is_call or not rest) else ""


def condition_sites(formula: Formula, display: int) -> Iterator[Site]:
    """The signs after "for" or "if", apart from ranges. They are stated, and take no part in any chain."""
    conditions = {c.signs[0].start: c for chain in formula.chains for c in chain.conditions if c.signs}
    for chain in conditions.values():
        for left, sign, right in zip(chain.sides, chain.signs, chain.sides[1:], strict=False):
            if sign.op != "in" and right.kind not in ("range", "list"):
                site = Site(formula, display, chain, sign, Side(left, formula), Side(right, formula))
                site.outcome = Outcome(Verdict.STATED, Cause.PREMISE, "a condition")
                yield site


def _opens_next_case(side: Side, last: Site | None) -> bool:
    """Whether this is the second k of `k = 1 ⇒ …, k = 2 ⇒ …`, and so no part of the first conclusion."""
    opening = last.statement[0] if last else None
    if opening is None or not opening.is_implied or opening.above is None:
        return False
    rest = side.formula.text[side.node.end :].split(r"\\")[0]
    return opening.above.first.left.source == side.source and bool(_ARROW.search(rest))


def _unbracketed(chain: RelationChain, formula: Formula) -> RelationChain:
    """The x = 0 of (x = 0) ⇒ …"""
    inner = chain.sides[0].args[0] if is_bracket(chain.sides[0], "(") else chain.sides[0]
    if chain.signs or inner.kind != "relation" or any(side.kind == "relation" for side in inner.args):
        return chain
    start, end = inner.args[0].end, inner.args[1].start
    start += len(gap := formula.text[start:end]) - len(gap.lstrip())
    return chain._replace(sides=inner.args, signs=(Sign(inner.text, start, start + len(gap.strip())),))


class Sites:
    """Follows chains from one display to the next."""

    def __init__(self) -> None:
        self._last: Site | None = None
        self._side: Side | None = None

    def of(self, formula: Formula, display: int) -> list[Site]:
        sites: list[Site] = []
        chains = formula.chains
        if any(chain.link in _IMPLYING for chain in chains):
            chains = tuple(_unbracketed(chain, formula) for chain in chains)
        for earlier, chain in zip((None, *chains), chains, strict=False):
            sites += (own := self.of_chain(formula, chain, display))
            if own and earlier and chain.link in _IMPLYING:
                above = own[0].above.statement[0].said_before if own[0].above else ""
                own[0].said_before = (
                    above if earlier.signs else Side(earlier.sides[0], formula).source.strip()
                )
        return sites

    def of_chain(self, formula: Formula, chain: RelationChain, display: int = 0) -> list[Site]:
        sites: list[Site] = []
        sides = [Side(node, formula) for node in chain.sides]
        before, left = None, sides[0]
        if left.node.kind == "missing" and chain.link == "first" and chain.words:
            # The words that open a display may be its left side, on a row of their own.
            left = Side(left.node._replace(kind="words", text=chain.words), formula)
        elif left.node.kind == "missing" and self._side is not None:
            left = self._side
            before = self._last if self._last is not None and self._last.right is left else None
        for at, (sign, right) in enumerate(zip(chain.signs, sides[1:], strict=True)):
            if right.node.kind == "missing" and at + 1 < len(chain.signs):
                continue  # a sign that is repeated across a break
            before = Site(formula, display, chain, sign, left, right, before, None if before else self._last)
            sites.append(before)
            is_listed = chain.link == "list" and self._last is not None and self._last.formula is formula
            is_listed = is_listed and not _opens_next_case(left, self._last)
            if partner := before.before or (self._last if is_listed else None):
                before.statement = partner.statement
            before.statement.append(before)
            left = right if right.node.kind != "missing" else left
        is_remark = chain.link in ("where", "words") or (not chain.signs and chain.link != "first")
        if not is_remark and left.node.kind not in ("missing", "words"):
            self._side, self._last = left, before or self._last
        return sites
