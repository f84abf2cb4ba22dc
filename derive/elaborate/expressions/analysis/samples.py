"""A whole sample x₁, …, xₙ in a density or after a bar, written out by its independence and Bayes' rule."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from derive.elaborate.expressions import nodes
from derive.elaborate.expressions.analysis import densities, variables
from derive.elaborate.expressions.expr import Expr
from derive.elaborate.expressions.nodes import bare, joined, made
from derive.syntax import Node, spell
from derive.terms import Independent, Term, is_restriction, subject, variables_of

if TYPE_CHECKING:
    from derive.elaborate.expressions.resolver import Resolver

_LIKELIHOODS = ("p", "f", "P", r"\mathrm{p}")


class Sample(NamedTuple):
    """Members of one family, which are independent given the random letters `unknowns`."""

    first: Node
    last: Node
    unknowns: tuple[Node, ...]

    def likelihood(self, constants: Sequence[Node] = ()) -> Node:
        """p(x₁ | θ) ⋯ p(xₙ | θ)."""
        first, last = (_density([end], [*self.unknowns, *constants]) for end in (self.first, self.last))
        return made("product", *first.args, made("dots"), *last.args)

    def joint(self, *factors: Node) -> Node:
        """The density of the sample and the unknowns together, times the factors."""
        return joined([*factors, _bracketed(_density(self.unknowns)), _bracketed(self.likelihood())])

    def integral(self, body: Node, kept: Sequence[Node] = ()) -> Node:
        """The body, with all the unknowns but those that are kept integrated out."""
        gone = [unknown for unknown in self.unknowns if spell(unknown) not in map(spell, kept)]
        return made("integral", made("missing"), made("missing"), body, *gone, text=r"\int") if gone else body

    def has(self, names: Sequence[Node]) -> bool:
        """Whether these are some of the unknowns, each once."""
        spelled = set(map(spell, names))
        return len(spelled) == len(names) and spelled <= set(map(spell, self.unknowns))


def _bracketed(node: Node) -> Node:
    return made("group", node, text="(")


def _density(before: Sequence[Node], after: Sequence[Node] = ()) -> Node:
    halves = [made("list", *half) if half[1:] else half[0] for half in (before, after) if half]
    return made(
        "product", made("symbol", text="p"), _bracketed(made("given", *halves) if after else halves[0])
    )


def _listed(items: Sequence[Node]) -> tuple[Node, Node, list[Node]] | None:
    """The first and the last of x₁, x₂, …, xₙ or of x_{1:n}, and the other items."""
    for at, item in enumerate(items):
        if item.kind == "range":
            return item.args[0], item.args[1], [*items[:at], *items[at + 1 :]]
        if item.kind == "sub" and len(item.args) == 2 and (span := bare(item.args[1])).kind == "slice":
            first, last = (item._replace(args=(item.args[0], end)) for end in (span.args[0], span.args[-1]))
            return (first, last, [*items[:at], *items[at + 1 :]]) if len(span.args) == 2 else None
        if item.kind == "dots" and 0 < at < len(items) - 1:
            last, start = items[at + 1], at - 1
            if start and _subscripts(items[start - 1 : at], last) == ["1", "2"]:
                start -= 1
            return items[start], last, [*items[:start], *items[at + 2 :]]
    return None


def _subscripts(items: Sequence[Node], like: Node) -> list[str]:
    """Those of the items that are members of the same family as `like`."""
    members = (item for item in items if item.kind == like.kind == "sub")
    return [spell(bare(item.args[1])) for item in members if spell(item.args[0]) == spell(like.args[0])]


def _among(read: Resolver, items: Sequence[Node]) -> tuple[Sample, list[Node]] | None:
    """The sample that the items list, if it is declared to be independent, and the other items."""
    listed = _listed(items) if read.reads_analysis and not read.is_loose else None
    if listed is None or len(_subscripts(listed[:2], listed[0])) != 2:
        return None
    first, last, others = listed
    family = read.find(nodes.family_key(spell(first.args[0]), "subscript", 1))
    if family is None or family.term is None:
        return None
    for fact in read.facts_on(family.term):
        if isinstance(fact, Independent) and _is_of_every_member(read, fact, family.term):
            return Sample(first, last, tuple(made("symbol", text=x.name) for x in fact.given)), others
    return None


def _is_of_every_member(read: Resolver, fact: Independent, family: Term) -> bool:
    own = [member for member in fact.members if family in member.free]
    if fact.where or len(own) != 1 or own[0].op != "apply" or subject(own[0]) is not family:
        return False
    index = own[0].args[1]
    is_narrowed = any(is_restriction(said) and index in variables_of(said) for said in read.facts_on(index))
    are_in_view = all(_is_in_view(read, unknown) for unknown in fact.given)
    is_shared = sum(index in member.free for member in fact.members) > 1
    return index.op == "index" and not is_shared and not is_narrowed and are_in_view


def _is_in_view(read: Resolver, symbol: Term) -> bool:
    """Whether its name still means this letter, or a value of it."""
    term = densities.random_term(read, made("symbol", text=symbol.name)) if read.find(symbol.name) else None
    return term is not None and read.term(term) is symbol


def density(read: Resolver, content: Node) -> Expr | None:
    """p(content), if it has a sample on one side of the bar, and else only what that sample is given."""
    before, after = nodes.halves(content)
    if found := _among(read, after):
        sample, others = found
        if others or not sample.has(before):
            return None
        joint = sample.joint()
        return read(made("frac", sample.integral(joint, before), sample.integral(joint)))
    if not (found := _among(read, before)):
        return None
    sample, others = found
    drawn = [node for node in after if densities.random_term(read, node)]
    if not others and sample.has(drawn) and len(drawn) == len(sample.unknowns):
        return read(sample.likelihood([node for node in after if node not in drawn]))
    if after or not sample.has(others):
        return None
    return read(sample.integral(sample.joint(), others))


def unnormalised(read: Resolver, side: Node, varied: Sequence[str]) -> Node:
    """A side of ∝ in these letters. If it is their posterior, it loses the evidence, which is constant."""
    head, *rest = nodes.factors(bare(side))
    if spell(head) != "p" or read.find("p") or len(rest) != 1 or not nodes.is_bracket(rest[0], "("):
        return side
    before, after = nodes.halves(bare(rest[0].args[0]))
    sample, others = _among(read, after) or (None, ())
    if sample is None or others or not sample.has(before) or not set(varied) <= set(map(spell, before)):
        return side
    return sample.integral(sample.joint(), before)


def posterior(read: Resolver, unknown: Node, given: Sequence[Node]) -> Expr | None:
    """The density of an unknown given a sample, if these are such."""
    return density(read, made("given", unknown, made("list", *given))) if _among(read, given) else None


def posterior_mean(read: Resolver, value: Node, given: Sequence[Node], power: int = 1) -> Expr | None:
    """The mean of a power of a function of the unknowns, if what is given is a sample."""
    sample, others = _among(read, given) or (None, ())
    if sample is None or others or not sample.unknowns:
        return None
    parts = list(read(value).walk())
    letters = filter(None, map(variables.letter_of, parts))
    drawn = {letter.name for letter in letters if letter.term and read.is_random(letter.name)}
    is_plain = all(part.op not in (*variables.OF_LAWS, "density", "member") for part in parts)
    if not is_plain or not drawn <= set(map(spell, sample.unknowns)):
        return None
    factors = [_bracketed(value), made("transpose", _bracketed(value))][:power]
    return read(made("frac", sample.integral(sample.joint(*factors)), sample.integral(sample.joint())))


def likelihoods(side: Node, products: Sequence[Node]) -> Iterator[tuple[Node, Node, Node]]:
    """Each p(y | θ) or p(y₁, …, yₙ | θ) in the side, with ∏ᵢ p(yᵢ | θ) and the yᵢ.

    `products` are the ∏ that say how far a sample may run.
    """
    for head, bracket in nodes.letters_with_next(side.walk()):
        if head.text not in _LIKELIHOODS or not nodes.is_bracket(bracket, "("):
            continue
        content = bare(bracket.args[0])
        if content.kind not in ("given", "semicolon"):
            continue
        before = nodes.items(content.args[0])
        first, last, others = _listed(before) or (None, None, before[1:])
        letter = nodes.core(first or before[0])
        for big in products if not others and (first or before[0] is letter) else ():
            start, end = map(bare, big.args)
            if (start.kind, start.text) != ("relation", "=") or spell(start.args[1]) != "1":
                continue
            ends = [spell(made("sub", letter, index)) for index in (start.args[1], end)]
            if first and last and ends != [spell(first), spell(last)]:
                continue
            member = made("sub", letter, start.args[0])
            single = _bracketed(content._replace(args=(member, *content.args[1:])))
            yield joined([head, bracket]), joined([big._replace(text="product"), head, single]), member
