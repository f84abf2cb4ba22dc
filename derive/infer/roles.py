"""Tells a premise from a claim."""

from __future__ import annotations

from collections.abc import Mapping

from derive.elaborate.expressions import nodes
from derive.elaborate.sites import Site
from derive.infer.equations import Equation, Equations, symbols
from derive.infer.reading import Line
from derive.terms import (
    MOMENTS,
    Claim,
    Distributed,
    Fact,
    Gaussian,
    Relation,
    Term,
    bare,
    build,
    is_equation,
    subject,
    subterms,
    terms_of,
    variables_of,
)

Law = Gaussian | Distributed

_PREMISES = ("definition", "premise", "condition")
_ATOMS = ("symbol", "apply", "entry")


def atom_head(side: Term) -> Term | None:
    """The symbol, if the side is one quantity: x, xᵢ, f(x), xᵀ or x²."""
    if side.op == "transpose" or (side.op == "power" and side.args[1].op == "number"):
        side = side.args[0]
    return head if side.op in _ATOMS and (head := subject(side)).op == "symbol" else None


def is_special_case(claim: Claim) -> bool:
    """Whether this gives a letter a plain value, as V = I does. A superscript on it may be a label."""
    if not is_equation(claim) or atom_head(bare(claim.lhs, "power")) is None:
        return False
    return (not claim.rhs.free and claim.rhs.op != "block") or claim.rhs.op in ("identity", "zeros", "ones")


def gives_a_moment(claim: Claim) -> bool:
    """Whether this is E[ε | X] = 0 or Var(ε) = σ²I: a moment of one letter, with a value that has none."""
    if not is_equation(claim) or claim.lhs.op not in ("expect", "var") or claim.rhs.contains(*MOMENTS):
        return False
    letter = subject(claim.lhs.args[0])
    return letter.op == "symbol" and letter not in claim.rhs.free


def is_a_property(fact: Fact) -> bool:
    """Whether this is UᵀU = I or HH = H, which describe one matrix."""
    if not isinstance(fact, Relation) or fact.lhs.op != "mul":
        return False
    return fact.rhs.op == "identity" or fact.lhs.args == (fact.rhs, fact.rhs)


def called_symmetric(claim: Relation) -> Term | None:
    """The S of S = Sᵀ."""
    plain, turned = sorted(terms_of(claim), key=lambda side: side.op == "transpose")
    return plain if plain.op == "symbol" and turned.op == "transpose" and turned.args[0] is plain else None


def renews(claim: Claim, said: Relation) -> bool:
    """Whether the claim denies what was said of a letter, or gives the letter a value."""
    if not isinstance(claim, Relation) or claim == said:
        return False
    is_value = claim.sign == "=" and claim.lhs.op == "symbol" and claim.lhs in (*said.lhs.args[:1], said.lhs)
    return is_value or (claim.sign == "≠" and claim.lhs in terms_of(said))


def opens_a_case(line: Line) -> bool:
    """Whether this is the k = 2 of `k = 2 ⇒ …`."""
    is_antecedent = any(site.is_implied and site.above is line.site for site in line.passage.sites)
    return is_antecedent and not line.site.is_implied and any(map(is_special_case, line.claims))


def is_balanced(claim: Claim) -> bool:
    """Whether this looks like an identity: the same letters and the same unknown values on both sides."""
    atoms = [
        {
            *symbols(side.free),
            *(part for part in subterms(side) if part.op == "apply" and part.style == "call"),
        }
        for side in terms_of(claim)
    ]
    return len(atoms) == 2 and atoms[0] == atoms[1]


def has_loose_index(claim: Claim) -> bool:
    """Whether only the right side has an index, as u = xᵢ has, so that it is not said of every i."""
    left, *others = terms_of(claim)
    return any(v.op == "index" and v not in left.free for side in others for v in side.free)


def has_a_zeroth_power(claim: Claim) -> bool:
    """Whether it has a θ⁰, whose 0 is likelier a label."""
    powers = (part for part in subterms(*terms_of(claim)) if part.op == "power")
    return any(part.args[1] is build.ZERO and atom_head(part.args[0]) for part in powers)


def _works_out_derivative(line: Line) -> bool:
    """After "with" or "where" too, the value of a derivative is a claim and no definition."""
    claim = next(iter(line.claims), None)
    return (
        isinstance(claim, Relation)
        and claim.lhs.op == "derivative"
        and atom_head(claim.rhs) is None
        and bool(claim.rhs.free)
    )


class Role:
    """What the author means by a relation, as far as the document has shown before it."""

    def __init__(self, line: Line, known: Equations, results: Mapping[Site, Equation]) -> None:
        self.line, self.known = line, known
        site, cue = line.site, line.passage.cue
        self._cue = "" if cue == "definition" and _works_out_derivative(line) else cue
        self.is_row = site.before is None and (site.is_implied or site.chain.link == "row")
        is_next = self.is_row or cue in ("consequence", "condition", "")
        self.above = results.get(site.above) if site.before is None and site.above and is_next else None
        if (
            self.above is not None
            and not self.is_row
            and (not self.above.is_trusted or self.above.expires == -1)
        ):
            self.above = None
        self.atoms = self._atoms()
        if (
            cue == "condition"
            and self.atoms
            and not self.names_something
            and not is_special_case(line.claims[0])
        ):
            self._cue = ""  # "substituting", before what has a value already
        self._previous = results.get(site.above) if site.above and site.above.before is None else None

    def _atoms(self) -> list[tuple[Term, Term]]:
        """Each side that is one undeclared quantity, and its symbol."""
        claim, declared = next(iter(self.line.claims), None), self.line.passage.declared
        if not is_equation(claim):
            return []
        fixed = {letter.term for letter in declared.names.values()} if declared else set()
        fixed |= {letter.term for letter in self.line.letters.nameless}
        return [
            (side, head)
            for side, other in ((claim.lhs, claim.rhs), (claim.rhs, claim.lhs))
            if (head := atom_head(side)) is not None and head not in fixed and head not in other.free
        ]

    @property
    def _is_to_be_checked(self) -> bool:
        return (self.line.passage.is_goal and not opens_a_case(self.line)) or self.line.site.mark == "wrong"

    @property
    def is_introduction(self) -> bool:
        """Whether there is nothing to prove: no earlier equation has a quantity that this one gives."""
        site = self.line.site
        if site.mark == "given" and site is self.line.passage.sites[0]:
            return True
        is_new = self.line.clash is None and any(not self.known.mentioning(head) for _, head in self.atoms)
        return not self._is_to_be_checked and (
            site.sign.op in (":=", "=:") or site.sign.note == "!" or is_new
        )

    @property
    def names_something(self) -> bool:
        """Whether a side is a quantity that has not yet been given a value."""
        return any(not self._has_value(side, head) for side, head in self.atoms)

    def _has_value(self, side: Term, head: Term) -> bool:
        rules = (r for key in (head, side) for r in self.known.rules(key) if not r.equation.is_recalled)
        return any(atom_head(rule.definition.body) is None and not rule.equation.is_special for rule in rules)

    @property
    def follows_on(self) -> bool:
        """Whether this is the next row of a derivation, and not the next of a list."""
        if self.above is None:
            return False
        is_next_value = is_special_case(self.line.claims[0]) and any(
            self.known.rules(h) for _, h in self.atoms
        )
        if (is_next_value or is_special_case(self.above.relation)) and not self.line.site.is_implied:
            return False
        own, its = (symbols(variables_of(fact)) for fact in (self.line.claims[0], self.above.relation))
        if not self.is_row:
            is_next = self._previous is not None and self.line.site.chain.link == "first"
            return own == its and is_next and (self.line.passage.is_sequel or self._isolates_a_letter)
        is_same_side = (
            terms_of(self.line.claims[0])[0] is self.above.relation.lhs and not self.names_something
        )
        return self.line.site.is_implied or own == its or is_same_side

    @property
    def _isolates_a_letter(self) -> bool:
        """Whether a letter stands alone here which the equation above has only among others."""
        assert self.above is not None
        alone = map(atom_head, terms_of(self.above.relation))
        return bool(self.atoms) and self.names_something and self.atoms[0][1] not in alone

    @property
    def may_vary(self) -> bool:
        """Whether the words before it may give an old name a new value, as "for the other class" does."""
        line = self.line
        is_restated = bool(self.atoms) or bool(self.known.rules(terms_of(line.claims[0])[0]))
        return line.passage.is_variation and is_restated and line.site.before is None and not self.is_row

    @property
    def is_premise(self) -> bool:
        """Whether a relation that could not be proved was never meant to be."""
        site, claim, cue = self.line.site, self.line.claims[0], self._cue
        if self._is_to_be_checked or (site.is_implied and site.above is not None):
            return False
        if site.sign.note == "!" or site.chain.link in ("where", "words") or site.chain.words.endswith(":"):
            return site.before is None or self.names_something
        if site.before is not None:
            is_set_to_zero = isinstance(claim, Relation) and not claim.rhs.free and cue == "condition"
            return is_set_to_zero or (self.names_something and not self._goes_on_from_a_chance)
        if self.follows_on:
            return False
        if gives_a_moment(claim) and cue != "consequence" and site.chain.link in ("list", "first"):
            is_noise = self._is_noise(subject(terms_of(claim)[0].args[0]))
            if is_noise or site.chain.link == "list":
                return is_noise
        if isinstance(claim, Law):  # what a sum or a product is distributed as can be worked out
            return cue != "consequence" and (cue == "premise" or subject(claim.term).op == "symbol")
        if cue == "definition" and not self.atoms and (is_balanced(claim) or has_loose_index(claim)):
            return False
        return (
            cue in _PREMISES
            or (is_special_case(claim) and bool(self.atoms))
            or (self.names_something and not self.follows_on and cue != "consequence")
        )

    @property
    def _goes_on_from_a_chance(self) -> bool:
        """A chain that has come to P(X > c) works it out, and does not define it."""
        head, *rest = nodes.factors(self.line.site.left.node)
        is_chance = head.kind == "probability" or (head.text == "P" and len(rest) == 1)
        return is_chance and any(part.kind == "relation" for part in self.line.site.left.node.walk())

    def _is_noise(self, letter: Term) -> bool:
        """Whether this display or the last has the letter as a term of a model, as y = Xβ + ε has."""
        recent = (
            e.relation for e in self.known.mentioning(letter) if e.display >= self.line.site.display - 1
        )
        sums = (model.rhs for model in recent if model.rhs.op == "add" and atom_head(model.lhs))
        return not self.known.rules(letter) and any(letter in map(subject, each.args) for each in sums)

    @property
    def may_define(self) -> bool:
        """Whether this could be saying what something is, however it was introduced."""
        if self.follows_on or self.line.passage.is_goal:
            return False
        claim = self.line.claims[0]
        if self.names_something or self.line.site.before is not None or not isinstance(claim, Relation):
            return self.names_something
        is_call = claim.lhs.op == "apply" and claim.lhs.style == "call"
        return is_call and all(
            e.relation.lhs is not claim.lhs for e in self.known.mentioning(claim.lhs.args[0])
        )

    @property
    def is_claim(self) -> bool:
        """Whether the author says that this follows, so that a failure means something."""
        line, site = self.line, self.line.site
        if (
            line.is_qualified
            or line.extra
            or site.sign.note in ("!", "?")
            or site.chain.link in ("where", "words")
        ):
            return False
        if site.before is not None or line.passage.is_goal or (line.claims and self.follows_on):
            return True
        return self._cue not in ("definition", "premise", "condition") and not site.chain.words
