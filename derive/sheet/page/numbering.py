"""Which formulas of a page have numbers, and the reason that the margin gives for each step."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import count

from derive.sheet.content.blocks import Block, Figure, Paragraph
from derive.sheet.content.chains import Chain, SheetStep
from derive.sheet.content.prose import Piece, Text, listed, phrase, pieces
from derive.sheet.content.statements import Premise, Printed, Reference
from derive.sheet.page.widths import is_tall, width
from derive.terms import Independent
from derive.verify import Outcome, Verdict

Target = Premise | Chain
_WIDEST_QUOTE = 9.5  # ems
_WIDEST_MARGIN = 14.0


class Numbering:
    """A short assumption is quoted where it is used. A long one, and a result that is cited, has a number."""

    def __init__(
        self, blocks: Sequence[Block], outcomes: Mapping[SheetStep, Outcome], prefix: str, has_margins: bool
    ) -> None:
        chains = [block for block in blocks if isinstance(block, Chain) and has_margins]
        self._reasons = {
            step: _reasons(chain, step, outcomes.get(step)) for chain in chains for step in chain.steps
        }
        cited = {target for block in blocks for target in _referred_to(block)}
        for chain in chains:
            for step in chain.steps:
                cited.update(_too_long_to_quote(self._reasons[step], chain))
        numbered = (block for block in blocks if block in cited)
        self.numbers: dict[object, str] = {block: f"{prefix}{n}" for block, n in zip(numbered, count(1))}

    def reason(self, chain: Chain, step: SheetStep) -> Text:
        """The margin of a step. Its references are still to be resolved."""
        order = list(self.numbers)
        reasons = sorted(
            self._reasons[step], key=lambda r: order.index(r) if r in self.numbers else len(order)
        )
        names = [self._named(reason, chain) for reason in reasons]
        is_quoted = (isinstance(n, Reference) and n.target not in self.numbers for n in names)
        return (phrase("since {}" if all(is_quoted) else "by {}", listed(names)),) if names else ()

    def _named(self, reason: Target, chain: Chain) -> Piece:
        if isinstance(reason, Chain) or reason in self.numbers:
            return Reference(reason)
        if reason.kind == "definition":
            return phrase("the definition of {}", Printed(reason.latex.partition(" = ")[0]))
        return phrase("independence") if _is_only_independence(reason, chain) else Reference(reason)


def _reasons(chain: Chain, step: SheetStep, outcome: Outcome | None) -> tuple[Target, ...]:
    """What the step cites, or else the assumptions that its proof used."""
    if step.by is not None:
        return step.by
    used = set(outcome.uses) if outcome and outcome.verdict is Verdict.PROVED else set()
    return tuple(premise for premise in chain.allowed(step) if used & {*premise.hypotheses})


def _referred_to(block: Block) -> Iterator[Target]:
    text = block.caption if isinstance(block, Figure) else block.text if isinstance(block, Paragraph) else ()
    return (piece.target for piece in pieces(text) if isinstance(piece, Reference))


def _too_long_to_quote(reasons: Sequence[Target], chain: Chain) -> Iterator[Target]:
    room = _WIDEST_MARGIN
    for reason in sorted(reasons, key=lambda reason: 0 if isinstance(reason, Chain) else width(reason.latex)):
        if isinstance(reason, Chain):
            yield reason
        elif reason.kind != "definition" and not _is_only_independence(reason, chain):
            if width(reason.latex) > min(room, _WIDEST_QUOTE) or is_tall(reason.latex):
                yield reason
            else:
                room -= width(reason.latex)


def _is_only_independence(premise: Premise, chain: Chain) -> bool:
    found = [each for each in chain.premises if any(isinstance(fact, Independent) for fact in each.facts)]
    return found == [premise]
