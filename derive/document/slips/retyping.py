"""Edits of the text of a step, for one that has no terms to edit."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import islice

from derive.document.attempts import Prover
from derive.document.slips.doubts import repeated_terms
from derive.elaborate.rewrites import Rewrite
from derive.elaborate.sites import Side
from derive.infer import Line, Reader, Section
from derive.syntax import Node, spell
from derive.terms import (
    Claim,
    Relation,
    ShapeError,
    Term,
    build,
    subterms,
    terms_of,
)
from derive.verify import Memory, Repair

_MOST_REWRITES = 60


def answer_key(reader: Reader, line: Line, question: str) -> object:
    """For an answer that rests on this reading of the whole document, which only a scout shares."""
    return question, reader.serial, id(line.site)


class Retyper:
    def __init__(self, section: Section, reader: Reader, memory: Memory) -> None:
        self.reader, self.memory = reader, memory
        self._transposed = section.letters.survey.transposed

    def proved(self, prove: Prover, edits: Callable[[Side], Iterator[Rewrite]]) -> Repair | None:
        def is_earlier_subject(claim: Claim) -> bool:
            """Whether the edit has turned a new left side into one that was worked out before."""
            side = terms_of(claim)[0]
            is_edited = all(side is not terms_of(written)[0] for written in prove.line.claims)
            return bool(prove.line.claims) and is_edited and bool(prove.known.equations.rules(side))

        def is_proved(claims: tuple[Claim, ...]) -> bool:
            sides = [
                side for claim in claims if isinstance(claim, Relation) for side in (claim.lhs, claim.rhs)
            ]
            parts = list(subterms(*sides))
            has_layout = any(part.op == "derivative" for part in parts)
            if prove.line.claims and any(map(self._may_be_symmetric, parts)):
                return False
            is_idle = any(map(repeated_terms, claims)) or any(map(build.is_zero, sides))
            if is_idle and not _is_times_itself(prove.line.any_clash):
                return False  # what comes to 0 does so in any shape, as y′ − y does without its prime
            if has_layout or (prove.line.site.before is None and any(map(is_earlier_subject, claims))):
                return False
            return prove(claims).outcome is not None

        return None if prove.line.has_derivative else self.first(prove, edits, is_proved)

    def _may_be_symmetric(self, part: Term) -> bool:
        """Whether this transposes a square matrix that its author never does."""
        letter = part.args[0] if part.op == "transpose" else part
        is_square = letter.op == "symbol" and letter.shape.is_square
        return letter is not part and is_square and letter.name not in self._transposed

    def first(
        self,
        prove: Prover,
        edits: Callable[[Side], Iterator[Rewrite]],
        mends: Callable[[tuple[Claim, ...]], bool],
    ) -> Repair | None:
        """The first edit of the text that mends a step which has no terms to edit."""
        line = prove.line
        left, right = line.site.left, line.site.right
        idle: set[tuple[bool, int]] = self.memory.recall(
            answer_key(self.reader, line, edits.__name__), set
        )  # fit no shapes
        misfits = self.memory.recall(answer_key(self.reader, line, "misfits"), lambda: self._misfits(line))
        for side in (right, left):
            near = (edit for edit in edits(side) if all(_covers(misfit, edit.old) for misfit in misfits))
            for number, edit in enumerate(islice(near, _MOST_REWRITES)):
                sides = (left.node, edit.side) if side is right else (edit.side, right.node)
                if (side is right, number) in idle or spell(sides[0]) == spell(sides[1]):
                    continue
                if not (claims := self.reader.rewritten(line, *sides)):
                    idle.add((side is right, number))
                elif mends(claims):
                    return Repair(edit.advice(side), claims[0], edit=edit.in_text(side, line.site))
        return None

    def _misfits(self, line: Line) -> list[Node]:
        """The terms of the two sides whose shapes clash even alone. One edit must mend them all."""
        if line.claims or line.site.op != "=" or line.site.left.formula is not line.site.right.formula:
            return []
        sides = line.site.sides
        terms = (term for side in sides for term in (side.args if side.kind == "add" else (side,)))
        return [term for term in terms if not self.reader.rewritten(line, term, term)]


def _covers(whole: Node, part: Node) -> bool:
    return whole.start <= part.start and part.end <= whole.end


def _is_times_itself(clash: ShapeError | None) -> bool:
    """No shape of a vector y lets y y stand."""
    return clash is not None and len(clash.operands) == 2 and clash.operands[0] is clash.operands[1]
