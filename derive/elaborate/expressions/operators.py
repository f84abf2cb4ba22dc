"""Which words and letters are operators, such as tr, log and E, and what each makes of its argument."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from derive.elaborate.expressions import dots, nodes
from derive.elaborate.expressions.analysis import moments
from derive.elaborate.expressions.analysis.moments import MOMENTS
from derive.elaborate.expressions.expr import Expr, NotationError, number
from derive.elaborate.expressions.nodes import bare, core, family_key, is_bracket, items
from derive.syntax import Node, spell
from derive.terms import MATRIX_FUNCTIONS, SCALAR

if TYPE_CHECKING:
    from derive.elaborate.expressions.resolver import Resolver

_RATIOS = {"cot": ("cos", "sin"), "coth": ("cosh", "sinh"), "sec": (None, "cos"), "csc": (None, "sin")}
_MARKED_LETTERS = {
    **dict.fromkeys((r"\mathbb{E}", r"\mathrm{E}", r"\mathsf{E}", r"\mathds{E}"), "expect"),
    **dict.fromkeys((r"\mathbb{V}", r"\mathrm{V}"), "var"),
    # The parser takes an upright word that is not in its vocabulary for a name.
    **{latex.replace("operatorname", "mathrm"): op for op, latex in MATRIX_FUNCTIONS.items()},
}
# These are operators only in front of a bracket.
_PLAIN_LETTERS = {
    "E": "expect",
    r"\mathbf{E}": "expect",
    r"\mathcal{E}": "expect",
    "V": "var",
    r"\Gamma": "gamma",
}


def operator_of(read: Resolver, factors: Sequence[Node], at: int) -> str:
    head = bare(core(factors[at]))
    if head.kind == "operator":
        return head.text
    if head.kind != "symbol" or at + 1 == len(factors):
        return ""
    if head.text in _MARKED_LETTERS:
        name = _MARKED_LETTERS[head.text]
        is_other = name in MATRIX_FUNCTIONS and _is_own_word(read, head.text, bare(factors[at + 1]))
        return name if read.is_free(head.text) and not is_other else ""
    if not is_bracket(core(bare(factors[at + 1]))):
        # To ask what is random keeps a reading from being remembered, so that comes last.
        is_free = factors[at].text == "E" and read.is_free("E")
        return "expect" if is_free and any(map(read.is_random, nodes.symbols(factors[at + 1]))) else ""
    if head.text == r"\lambda" and factors[at].kind == "sub" and read.find(spell(factors[at])) is None:
        which = factors[at].args[1]
        return next((f"eigenvalue {end}" for end in ("max", "min") if end in spell(which)), "")
    if head.text == r"\Gamma" and core(bare(factors[at + 1])).args[0].kind == "list":
        return ""
    if head.text in _PLAIN_LETTERS and read.is_free(head.text) and read.is_free(spell(factors[at])):
        is_defined = read.find(family_key(spell(factors[at]), "call", 1)) is not None
        return "" if is_defined or factors[at].kind in ("transpose", "prime") else _PLAIN_LETTERS[head.text]
    return ""


def _is_own_word(read: Resolver, word: str, following: Node) -> bool:
    """Whether the word is the document's own function, or a label as in adj R², the adjusted R²."""
    if read.find(family_key(word, "call", 1)) is not None:
        return True
    if core(following).kind in ("group", "matrix"):
        return False
    letter = read.find(spell(following))
    return following.kind == "sup" or (letter is not None and letter.shape == SCALAR)


def applied(read: Resolver, name: str, content: Node, script: Node | None) -> Expr:
    if name in MOMENTS:
        return moments.moment(read, name, content)
    if name == "diag" and content.kind == "list" and read.either("diag(A, B)"):
        blank, span = nodes.made("missing"), range(len(content.args))
        return dots.matrix(read, [[content.args[i] if i == j else blank for j in span] for i in span])
    if name == "diag" and content.kind in ("list", "range"):
        return Expr("diag", read(nodes.made("group", content, text="(")), data="list")
    if name == "diag" and (entries := dots.by_typical_entry(read, content)):
        return Expr("diag", entries)
    is_dotted = content.kind == "range" or any(item.kind == "dots" for item in items(content))
    if name in ("max", "min") and is_dotted and read.reads_analysis:
        return dots.extreme(read, name, content)
    args = [read(argument) for argument in items(content)]
    if name not in ("max", "min") and len(args) != 1:
        raise NotationError(f"{name} takes one argument")
    if name == "diag" and read.either("diag A"):  # of a matrix, its diagonal as a matrix
        return Expr("diag", *args, data="square")
    if name in MATRIX_FUNCTIONS:
        return Expr(name, *args)
    if name in ("max", "min") and [arg.op for arg in args] == ["spectrum"]:
        return Expr("eigenvalue", *args[0].args, data=name)
    if name == "max" and [arg.op for arg in args] == ["bars"] and args[0].args[0].op == "spectrum":
        return Expr("of_spectrum", *args[0].args[0].args, data="radius")
    if name.startswith("eigenvalue"):
        return Expr("eigenvalue", *args, data=name.split()[1])
    if name in _RATIOS:
        top, bottom = (Expr("function", *args, data=part) if part else number(1) for part in _RATIOS[name])
        return Expr("div", top, bottom)
    if name.startswith("log") and (script is not None or name != "log"):
        base = number(int(name[3:])) if script is None else read(script)
        return Expr("div", Expr("function", *args, data="log"), Expr("function", base, data="log"))
    return Expr("function", *args, data=name)
