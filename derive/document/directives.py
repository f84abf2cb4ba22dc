"""The directives `let` and `assume`, and the words of the others."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import NamedTuple, get_args

from derive import typeset
from derive.document import defining, nodes, statements
from derive.document.defining import Name
from derive.document.expr import Expr, Letter, NotationError, is_zero
from derive.document.lowering import Lowering
from derive.document.nodes import Lexicon, items
from derive.document.randomness import check_randomness
from derive.document.resolve import Resolver
from derive.document.scope import Scope
from derive.read import Chain, Formula, Node, spell
from derive.terms import (
    SCALAR,
    Claim,
    Context,
    Fact,
    FunctionOf,
    Hypothesis,
    Independent,
    Place,
    Quality,
    Relation,
    Shape,
    ShapeError,
    Term,
    UnsupportedError,
    build,
    gaussian,
    is_restriction,
    qualify,
    variables_of,
)

MARKS = ("given", "goal", "wrong", "skip")
WORDS = ("let", "assume", "begin", "end", "reset", *MARKS)
QUALITIES: tuple[Quality, ...] = get_args(Quality)
_AFTER = (*QUALITIES, "independent", "functions of", "function of")
_SIGNED_SPACES: dict[str, Quality] = {
    **dict.fromkeys(("+", r"\ge0", r"\geq0", ">=0", "0+", "+0"), "nonnegative"),
    **dict.fromkeys(("++", ">0", "*+", "+*"), "positive"),
}
_STARTS = {phrase.split()[0] for phrase in _AFTER} | {"for", "is", "are", "mutually", "non", "iid"}
_FILLERS = re.compile(r"\b(is|are|and|mutually|an?)\b|[,.;$]")
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|[{}]|(?<=[\s,])[a-z]{2,}(?=$|[\s,.;-])")


class Parsed(NamedTuple):
    word: str
    formula: Formula  # the whole directive
    body: Formula | None = None
    phrases: tuple[str, ...] = ()
    sources: Formula | None = None  # after "functions of"
    guard: Formula | None = None  # after "for"

    def nodes(self) -> Iterator[Node]:
        for part in filter(None, (self.body, self.sources, self.guard)):
            yield from (side for chain in part.chains for side in chain.sides)


def _mistyped(word: str, what: str, valid: Sequence[str]) -> NotationError:
    nearest = get_close_matches(word, valid, n=1, cutoff=0)[0]
    return NotationError(f"`{word}` is not {what}; the nearest is `{nearest}`")


def parse(formula: Formula) -> Parsed:
    text = formula.text.rstrip()
    first = re.match(r"\s*([^\W\d]*)", text)
    assert first is not None
    word, start = first[1], first.end()
    if word not in WORDS:
        raise _mistyped(word or text.strip(), "a directive", WORDS)
    if word not in ("let", "assume"):
        return Parsed(word, formula)  # what follows is the author's remark
    words = list(_plain_words(text, start))
    guard_at = next((match for match in words if match[0] == "for"), None)
    end = guard_at.start() if guard_at else len(text)
    guard = formula.part(guard_at.end()) if guard_at else None
    if guard is not None and (every := re.match(r"\s*(all|every|each|any)\b", guard.text)):
        guard = guard.part(every.end())
    tail = next((match.start() for match in words if _begins_phrase(match, text, end)), end)
    sources = None
    if of := re.compile(r"functions? of\b").search(text, tail, end):
        sources, end = formula.part(of.end(), end), of.start()
    body = formula.part(start, len(text[:tail].rstrip(" ,")))
    if not body.text.strip():
        raise NotationError(f"`{word}` needs a formula")
    return Parsed(word, formula, body, _phrases(text[min(tail, end) : end]), sources, guard)


def _plain_words(text: str, start: int) -> Iterator[re.Match[str]]:
    depth = 0
    for match in _TOKEN.finditer(text, start):
        depth += (match[0] == "{") - (match[0] == "}")
        if not depth and match[0].isalpha():
            yield match


def _begins_phrase(match: re.Match[str], text: str, end: int) -> bool:
    """A mistyped word has only words after it, and no sign in front."""
    if match[0] in _STARTS:
        return True
    is_operand = re.search(r"([=+\-<>]|\\(le|ge|ne|cdot)q?)\s*$", text[: match.start()])
    return len(match[0]) > 3 and not is_operand and not re.search(r"[=<>+]", text[match.start() : end])


def _phrases(text: str) -> tuple[str, ...]:
    text = re.sub(r"\b(semi|non)[- ]", r"\1", _FILLERS.sub(" ", text)).replace("-", " ")
    words, found = text.split(), []
    while words:
        length = 2 if " ".join(words[:2]) in _AFTER or (words[1:2] and "def" in words[1]) else 1
        phrase, words = " ".join(words[:length]), words[length:]
        if phrase not in (*_AFTER, "iid"):
            raise _mistyped(phrase, "a property", _AFTER)
        found.append("independent" if phrase == "iid" else phrase)
    return tuple(found)


def apply(parsed: Parsed, scope: Scope, lexicon: Callable[[], Lexicon]) -> tuple[Hypothesis, ...]:
    """Takes a `let` or an `assume` into the scope, and returns the hypotheses that it adds."""
    try:
        return _Directive(parsed, scope, lexicon).run()
    except ShapeError as clash:
        raise NotationError(typeset.shape_error(clash)) from None
    except UnsupportedError as error:
        raise NotationError(f"{error} is out of scope") from None


class _Reader(Resolver):
    """In a directive, a letter that any subscript of the document has can be an index."""

    def unknown(self, node: Node) -> Expr:
        if node.kind == "symbol" and node.text in self.lexicon().scripts and (index := self.index(node)):
            return index
        return super().unknown(node)


class _Directive:
    def __init__(self, parsed: Parsed, scope: Scope, lexicon: Callable[[], Lexicon]) -> None:
        self.parsed, self.scope = parsed, scope
        self.read = _Reader(scope.names.get, lexicon)
        self.added: list[Hypothesis] = []
        self.where: tuple[Relation, ...] = ()

    def run(self) -> tuple[Hypothesis, ...]:
        parsed = self.parsed
        assert parsed.body is not None
        if parsed.guard is not None:
            self.where = self._guards(parsed.guard)
        chains = parsed.body.chains
        if any(chain.link in ("implies", "iff") for chain in chains):
            raise NotationError("an implication cannot be assumed; assume its premise and its conclusion")
        if parsed.word == "let":
            subjects = [term for chain in chains for term in self._let(chain)]
        elif any(chain.signs for chain in chains):
            if parsed.phrases or parsed.sources:
                raise NotationError("a relation and a property need a directive each")
            subjects = []
            for chain in chains:
                self._relations(chain)
        elif parsed.phrases or parsed.sources:
            subjects = list(map(self._term, items(parsed.body.expression())))
        else:
            self._term(parsed.body.expression())
            raise NotationError("`assume` needs a relation or a property")
        self._describe(subjects)
        register_counts(self.read, self.scope)
        return tuple(self.added)

    def _guards(self, guard: Formula) -> tuple[Relation, ...]:
        statements.require_fixed_symbols(self.read, _with_conditions(guard.chains))
        for chain in guard.chains:
            for name in (name for side in chain.sides for name in side.walk() if name.kind == "symbol"):
                self.read.index(name)
        found = statements.conditions(self.read, _with_conditions(guard.chains), self.scope.unfold)
        if not all(map(is_restriction, found)):
            raise NotationError("`for` takes conditions on indices and sizes only")
        return tuple(fact for fact in found if isinstance(fact, Relation))

    def _add(self, fact: Fact) -> None:
        formula = self.parsed.formula
        start = len(formula.text) - len(formula.text.lstrip())
        fact = replace(fact, where=(*fact.where, *self.where)) if self.where else fact
        hypothesis = Hypothesis(fact, place=Place(*formula.place(start)[:3]))
        self.scope.assume(hypothesis)
        self.added.append(hypothesis)

    def _term(self, node: Node) -> Term:
        expr = self.read(node)
        self.read.shapes.visit(expr)
        self.read.shapes.settle()
        return Lowering(self.read.shapes)(expr)

    def _describe(self, subjects: list[Term]) -> None:
        for phrase in self.parsed.phrases:
            if phrase == "independent":
                self._independent(subjects)
            for quality in (quality for quality in QUALITIES if quality == phrase):
                for term in subjects:
                    self._qualify(term, quality)
        if self.parsed.sources is not None:
            sources = tuple(map(self._term, items(self.parsed.sources.expression())))
            for term in subjects:
                if term.op != "symbol" or term in self.scope.definitions:
                    raise NotationError(f"{typeset.latex(term)} is not a declared symbol")
                self._add(FunctionOf(term, sources))

    def _qualify(self, term: Term, quality: Quality) -> None:
        """A property that is declared with a function holds at every argument."""
        self._add(qualify(term, quality))
        is_function = (
            term.op == "apply" and term.style == "call" and term.args[0] not in self.scope.definitions
        )
        if is_function and self.parsed.word == "let":
            self._add(qualify(term.args[0], quality))

    def _independent(self, subjects: list[Term]) -> None:
        if len(subjects) == 1 and not any(free.op == "index" for free in subjects[0].free):
            raise NotationError("independence needs two members, or one with an index")
        self._add(Independent(tuple(subjects)))

    def _relations(self, chain: Chain) -> None:
        if not chain.signs:
            raise NotationError("`assume` needs a relation or a property")
        statements.require_fixed_symbols(self.read, chain.conditions)
        guards = statements.conditions(self.read, chain.conditions, self.scope.unfold)
        if not all(map(is_restriction, guards)):
            raise NotationError("`for` takes conditions on indices and sizes only")
        for left, sign, right in zip(chain.sides, chain.signs, chain.sides[1:], strict=False):
            if sign.op == "in":
                raise NotationError("a shape is declared with `let`")
            stated = statements.statement(self.read, left, sign.op, right)
            for claim in stated.claims(statements.solved(self.read, stated), self.scope.unfold):
                check_constants(claim, self.scope)
                self._add(statements.guarded(claim, guards))

    def _name(self, node: Node, body: Node | None) -> Name:
        if node.kind == "error":
            raise NotationError(node.text)
        if (name := defining.name_of(self.read, node, body)) is None:
            raise NotationError(f"{spell(node)} is not a name; a relation is stated with `assume`")
        return name

    def _let(self, chain: Chain) -> list[Term]:
        if len(chain.signs) != 1 or chain.signs[0].op not in ("in", "~", "=", ":=", "≡"):
            if error := next((side for side in chain.sides if side.kind == "error"), None):
                raise NotationError(error.text)
            raise NotationError(r"`let` takes one `\in`, `\sim` or `=`; other relations take `assume`")
        (left, right), sign = chain.sides, chain.signs[0]
        if sign.op == "in":
            return [term for item in items(left) for term in self._member_of(self._name(item, None), right)]
        if sign.op == "~":
            return [self._law(item, right, "i" in sign.note) for item in items(left)]
        definition = defining.define(self.read, self.scope, self._name(left, right), right)
        self._add(definition)
        return [self._term(left)] if self.parsed.phrases else []

    def _declare(self, name: Name, shape: Shape) -> Term:
        """The new symbol, or the general member of the new family."""
        letters = tuple(
            Letter.of(Lowering(self.read.shapes).letter(letter))
            for letter in defining.parameters(self.read, name)
        )
        head = defining.introduce(self.scope, name, shape, letters)
        arguments = [letter.term for letter in letters if letter.term]
        return build.apply(head, *arguments, style=name.style) if name.style else head

    def _member_of(self, name: Name, space: Node) -> list[Term]:
        if nodes.core(space).text in nodes.NATURALS and name.style is None:
            if space.args and statements.marks_of(space) not in ("+", "*", ">0", "1"):
                raise NotationError(f"`{spell(space)}` is out of scope: sizes are positive integers")
            self.scope.introduce(name.text, Letter.of(build.size(name.text)), name.stem)
            return [build.size(name.text)]
        if (shape := shape_of_space(self.read, space)) is None:
            raise NotationError(
                rf"`{spell(space)}` is not `\mathbb{{R}}`, with or without sizes, or `\mathbb{{N}}`"
            )
        term = self._declare(name, shape)
        if sign := sign_of_space(space):
            self._qualify(term, sign)
        return [term]

    def _law(self, left: Node, right: Node, is_iid: bool) -> Term:
        found = statements.law(right)
        if found is None or found.family != "normal" or len(found.arguments) != 2:
            raise NotationError(
                "the only law is N(mean, variance); declare others `random`, and assume their moments"
            )
        left, given = (left.args[0], items(left.args[1])) if left.kind == "given" else (left, ())
        mean, variance = map(self.read, found.arguments)
        name, shapes = self._name(left, None), self.read.shapes
        order = shapes.visit(variance).rows
        shapes.unify(order, variance.shape.cols)
        if not is_zero(mean):
            shapes.same(shapes.visit(mean), Shape.of(order))
        if (old := self.read.find(name.key)) is not None:
            shapes.prefer(order, old.shape.rows)
        shapes.settle()
        lower = Lowering(shapes)
        moments = lower(mean), lower(variance)
        entry = name.style == "subscript" and (whole := self.read.find(name.text)) and whole.shape != SCALAR
        is_entry = entry and moments[1].is_scalar
        term = self._term(left) if is_entry else self._declare(name, Shape.of(moments[1].shape.rows))
        self._add(gaussian(term, *moments, tuple(map(self._term, given))))
        if is_iid and name.style:
            self._independent([term])
        return term


def _with_conditions(chains: Sequence[Chain]) -> Iterator[Chain]:
    for chain in chains:
        yield chain
        yield from chain.conditions


def shape_of_space(read: Resolver, space: Node) -> Shape | None:
    """The shape of the members of ℝ, ℝⁿ or ℝ^{n×p}."""
    if nodes.core(space).text not in nodes.REALS or (statements.marks_of(space) and not sign_of_space(space)):
        return None
    is_sized = space.kind == "sup" and nodes.bare(space.args[1]).kind != "mark"
    return read.dimensions(space.args[1:]) if is_sized else SCALAR


def sign_of_space(space: Node) -> Quality | None:
    """ℝ₊ may or may not hold 0, so it says the less."""
    return _SIGNED_SPACES.get(statements.marks_of(space))


def register_counts(read: Resolver, scope: Scope) -> None:
    """A letter that has been used as a size or an index stays one."""
    for name, letter in read.counts.items():
        if name not in scope.names:
            scope.introduce(name, letter, re.split(r"[_^]", name)[0])


def check_constants(claim: Claim, scope: Scope) -> None:
    check_randomness(claim, Context(scope.near(variables_of(claim))))
