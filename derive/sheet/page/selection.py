"""What of an exercise goes on the question paper, in the handout, and in the author's companion."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from derive.sheet.content.blocks import Block, Figure, Paragraph, ScopeMark
from derive.sheet.content.chains import Chain
from derive.sheet.content.notation import TexPreamble, spelling
from derive.sheet.content.prose import Text, pieces, with_formulas
from derive.sheet.content.statements import Premise, Quotable
from derive.syntax import read_formula, spell

if TYPE_CHECKING:
    from derive.sheet.content.draft import Draft
    from derive.sheet.sheet import Exercise

_LANGUAGES = ("en", "de", "fr", "es", "ru", "el", "zh")  # of these words
_ASKS = (
    r"\b(find|derive|compute|calculate|determine|obtain|give|write|state|express|define|solve|construct|what"
    r"|(bestimm|berechn|ermittl|ermittel|find|leit|geb|schreib|lös|konstruier)en?|gib|was|wie"
    r"|(trouv|calcul|détermin|donn|exprim)e[rz]|quel(le)?s?|(hall|calcul|determin|deriv)(e|a|ar)|encuentr[ea]"
    r"|(найди|вычисли|выведи|определи|запиши)(те)?|найти|βρείτε|υπολογίστε)\b|求(?!证)|计算|推导|写出"
)
_GIVES = (
    r"\b(that|where|when|if|given|using|terms|dass|wobei|wenn|falls|mithilfe|que|où|si|donde|что|где|если"
    r"|ότι|όπου)\b|其中"
)
# "Find the estimator", to the end of the text, unless it goes on to what is given: "the variance of".
_ASKING = re.compile(rf"({_ASKS})((?!{_GIVES})[^.?。？])*(?<! of )(?<! von )(?<! de )$", re.IGNORECASE)


def question_blocks(draft: Draft) -> list[Block]:
    """The questions, what comes before the first part, what a part names, and what is marked as given."""
    kept: list[Block] = []
    marked = set(draft.givens)
    named: set[str] = set()
    in_part = solving = False
    # In another language, a definition that a part names may be the very answer that it asks for.
    is_understood = draft.notation.language.lower().partition("-")[0] in _LANGUAGES
    for block in draft.blocks:
        if isinstance(block, Paragraph) and block.role == "question":
            in_part, solving = in_part or bool(block.label), False
            named, is_asked = set(_names(block.text, draft.notation.preamble)), True
        else:
            solving |= isinstance(block, Paragraph) or (isinstance(block, Chain) and block.mode != "goal")
            is_asked = not solving and (not in_part or _is_named(block, named, is_understood))
        if (is_asked or block in marked) and isinstance(block, Paragraph | Premise | Figure | Chain):
            kept.append(block)
    return kept


def _is_named(block: Block, names: set[str], with_definitions: bool) -> bool:
    if not isinstance(block, Premise) or block.symbol is None:
        return False
    return spelling(block.symbol.name) in names and (with_definitions or block.kind != "definition")


def _names(text: Text, preamble: TexPreamble) -> Iterator[str]:
    """The letters in its formulas, apart from those that it asks for."""
    before = ""
    for piece in pieces(with_formulas(text)):
        if isinstance(piece, Quotable):
            if not _ASKING.search(before):
                chains = read_formula(preamble.expanded(piece.latex)).chains
                yield from (spell(part) for chain in chains for side in chain.sides for part in side.walk())
            before += "x"
        elif isinstance(piece, str):
            before += piece


def errata_blocks(exercise: Exercise) -> list[Block]:
    """From each erratum to the next question; of an appendix that has errata and no questions, all."""
    blocks = exercise.draft.blocks
    roles = {block.role for block in blocks if isinstance(block, Paragraph)}
    if exercise.appendix and "erratum" in roles and "question" not in roles:
        return list(blocks)
    kept, is_erratum = [], False
    for block in blocks:
        if isinstance(block, Paragraph) and block.role in ("erratum", "question"):
            is_erratum = block.role == "erratum"
        if is_erratum:
            kept.append(block)
    return kept


def handout_blocks(exercise: Exercise) -> list[Block]:
    errata = set(errata_blocks(exercise))
    return [block for block in exercise.draft.blocks if block not in errata]


def with_premises(exercise: Exercise, blocks: list[Block]) -> list[Block]:
    """These blocks of the exercise, with its scopes and with every premise that their steps may use."""
    kept: set[Block] = {*blocks, *(p for block in blocks if isinstance(block, Chain) for p in block.premises)}
    return [block for block in exercise.draft.blocks if block in kept or isinstance(block, ScopeMark)]
