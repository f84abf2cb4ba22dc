"""Reads an exercise's page back, as `derive check` would, to see that it says what is checked."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from derive import typeset, witness
from derive.elaborate.expressions.expr import NotationError
from derive.elaborate.laws.validity import NoLawError
from derive.elaborate.places import Notice
from derive.elaborate.strings import Declarations
from derive.sheet.content.blocks import Block, ScopeMark
from derive.sheet.content.chains import AsPrinted, Chain
from derive.sheet.content.notation import spelling
from derive.sheet.content.statements import Premise, hypotheses_of
from derive.sheet.errors import SheetError, describe_fault
from derive.terms import (
    Context,
    Definition,
    Fact,
    Place,
    Property,
    ShapeError,
    Term,
    UnsupportedError,
    is_general,
    rebuild,
    relate,
    substitute,
    subterms,
    terms_of,
)

_OPTIMA = ("optimum", "optimiser")


def proofread(inherited: Sequence[Premise], blocks: Sequence[Block]) -> list[Notice]:
    """A warning for the first line that cannot be read. Raises `SheetError` if one means something else."""
    premises = [block for block in (*inherited, *blocks) if isinstance(block, Premise)]
    texts = [line for premise in premises for line in premise.directives]
    texts += [step.latex for block in blocks if isinstance(block, Chain) for step in block.steps]
    warnings: list[Notice] = []
    reader, outer = _Reader(texts, inherited, warnings), []
    for block in blocks:
        if isinstance(block, Premise):
            reader.take(block)
        elif isinstance(block, Chain) and block.mode != "skip":
            reader.compare_steps(block)
        elif block == ScopeMark("begin"):
            outer.append(list(reader.premises))
        elif block == ScopeMark("end"):
            reader = _Reader(texts, outer.pop(), warnings)
    return warnings[:1]


class _Reader:
    def __init__(self, texts: Sequence[str], premises: Sequence[Premise], warnings: list[Notice]) -> None:
        self.premises: list[Premise] = []
        self._declarations, self._warnings = Declarations(texts=texts), warnings
        for premise in premises:
            self.take(premise)

    def take(self, premise: Premise) -> None:
        self.premises.append(premise)
        for at, line in enumerate(premise.directives):
            stated = [] if premise.declaration else [premise.facts[at]]
            self._compare(stated, premise.latex, premise.place, partial(self._declare, line))

    def compare_steps(self, chain: Chain) -> None:
        for step in chain.steps:
            if not isinstance(step.claim, AsPrinted | Exception):
                read = partial(self._declarations.claims, step.latex)
                self._compare([step.claim], step.latex, step.place, read)

    def _declare(self, directive: str) -> list[Fact]:
        return [hypothesis.fact for hypothesis in self._declarations.declare(directive)]

    def _compare(
        self, meant: Sequence[Fact], latex: str, place: Place, read: Callable[[], Sequence[Fact]]
    ) -> None:
        try:
            found = read()
            misread = next(filter(None, (self._misreading(fact, found) for fact in meant)), None)
        except ShapeError as clash:
            misread = clash.operands[0]
        except NoLawError as error:
            raise SheetError(str(error), place) from error
        except Exception as error:
            is_expected = isinstance(error, NotationError | UnsupportedError)
            cause = str(error) if is_expected else f"an internal error, {describe_fault(error)}"
            message = f"`derive check` will not be able to read {typeset.plain(latex)} from the .tex: {cause}"
            self._warnings.append(Notice(message, place))
            return
        if misread is not None:
            is_optimum = misread.op in _OPTIMA
            advice = "give the range of its variable as `subject_to`" if is_optimum else "rename a letter"
            raise SheetError(
                f"on the page, {typeset.plain(latex)} would not say what is checked: "
                f"{typeset.text(misread)} can be taken for something else; {advice}",
                place,
            )

    def _misreading(self, meant: Fact, found: Sequence[Fact]) -> Term | None:
        """The part of the fact that the page gives another meaning, if there is one."""
        for fact in found:
            if type(fact) is type(meant) and len(_parts(fact)) == len(_parts(meant)):
                for own, read in zip(_parts(meant), _parts(fact), strict=True):
                    translated = self._in_own_letters(read, own)
                    if self._differ(own, translated):
                        return _first_difference(own, translated)
                return None
        raise NotationError("it reads as another kind of statement")

    def _in_own_letters(self, read: Term, own: Term) -> Term:
        """What was read, in the sheet's symbols: the reader makes its own, and takes x_i for a member."""
        declared = [premise.symbol for premise in self.premises if premise.symbol]
        letters = {spelling(letter.name): letter for letter in (*declared, *own.free)}
        # N and N_k may be two symbols.
        twins = {(spelling(p.symbol.name), p.is_family): p.symbol for p in self.premises if p.symbol}

        def with_names(term: Term) -> Term:
            is_member = term.op == "apply" and spelling(term.args[0].name) not in letters
            if is_member and (letter := letters.get(spelling(typeset.latex(term)))):
                return letter
            return rebuild(term, [with_names(arg) for arg in term.args])

        read = with_names(read)
        heads = {part.args[0] for part in subterms(read) if part.op == "apply" and part.style == "subscript"}

        def own_letter(free: Term) -> Term:
            name = spelling(free.name)
            twin = None if is_general(free) else twins.get((name, free in heads))
            return twin or letters.get(name, free)

        return substitute(read, {free: own_letter(free) for free in read.free})

    def _differ(self, own: Term, read: Term) -> bool:
        """Whether the terms differ in shape or in value. Brackets and the like do not count."""
        if own is read:
            return False
        if own.shape != read.shape:
            return True
        context = Context(hypotheses_of(self.premises))
        random = (Property(symbol, "random") for symbol in sorted(context.random, key=lambda s: s.key))
        meanings = Context([*context.definitions.values(), *context.restrictions, *random])
        try:
            return witness.spot_check(relate(own, "=", read), meanings).counterexample is not None
        except UnsupportedError:
            return False


def _parts(fact: Fact) -> tuple[Term, ...]:
    return (fact.body,) if isinstance(fact, Definition) else terms_of(fact)


def _first_difference(own: Term, read: Term) -> Term:
    if (own.op, own.data, len(own.args)) == (read.op, read.data, len(read.args)):
        if own.op in _OPTIMA and own.args[0].args[0].key == read.args[0].args[0].key:
            return own  # the objectives agree, so the constraints do not
        for mine, theirs in zip(own.args, read.args, strict=True):
            if mine.key != theirs.key:
                return _first_difference(mine, theirs)
    return own
