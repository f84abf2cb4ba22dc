"""One spelling for each piece of syntax."""

from __future__ import annotations

from functools import lru_cache
from itertools import pairwise

from derive.syntax.parser.fences import CLOSING, OPENING
from derive.syntax.parser.opaque import BIG_COMMANDS, INFIX_COMMANDS, SIGN_COMMANDS, operator_command
from derive.syntax.tree import Node

# fmt: off
_TEMPLATES = {
    "neg": "-{0}", "pm": r"\pm {0}", "mp": r"\mp {0}", "frac": r"\frac{{{0}}}{{{1}}}",
    "binom": r"\binom{{{0}}}{{{1}}}", "transpose": r"{0}^\top", "prime": "{0}'", "factorial": "{0}!",
    "bars": "|{0}|", "norm": r"\|{0}\|", "given": r"{0} \mid {1}", "semicolon": "{0}; {1}",
    "range": r"{0}, \dots, {1}", "dots": r"\dots", "brace": r"\underbrace{{{0}}}", "missing": "",
    "at": r"\left. {0} \right|_{{{1}}}", "error": "?", "slice": "{0}:{1}", "law": "{0}",
    "between": r"\left[ {0} \right]_{{{1}}}^{{{2}}}",
}
# fmt: on


def spell(node: Node) -> str:
    r"""Normalised LaTeX, the same however the node was typed: a name such as `\hat{\beta}_{pc}` or `x_i`."""
    return node.text if node.kind in ("symbol", "number", "opaque") else _spelled(node)


@lru_cache(maxsize=4096)
def _spelled(node: Node) -> str:
    kind, text = node.kind, node.text
    args = [spell(arg) for arg in node.args]
    if kind in ("sup", "transpose") and node.args[0].kind in ("sup", "transpose"):
        args[0] = f"{{{args[0]}}}"
    if (kind, text) == ("given", "‖"):
        return rf"{args[0]} \| {args[1]}"
    if kind in _TEMPLATES:
        return _TEMPLATES[kind].format(*args)
    match kind:
        case "sub":
            return args[0] + "_" + _script(",".join(args[1:]))
        case "sup":
            return args[0] + "^" + _script(args[1])
        case "product":
            return _side_by_side(args)
        case "add":
            signed = (arg.kind in ("neg", "pm", "mp") for arg in node.args[1:])
            return args[0] + "".join(a if s else "+" + a for a, s in zip(args[1:], signed, strict=True))
        case "group":
            return _side_by_side([OPENING[text], args[0], CLOSING[text]]) if text else f"{{{args[0]}}}"
        case "list" | "row":
            return (", " if kind == "list" else " & ").join(args)
        case "matrix":
            return r"\begin{pmatrix} " + r" \\ ".join(args) + r" \end{pmatrix}"
        case "relation":
            return f"{args[0]} {SIGN_COMMANDS[text]} {args[1]}"
        case "root":
            return rf"\sqrt[{args[1]}]{{{args[0]}}}" if args[1:] else rf"\sqrt{{{args[0]}}}"
        case "big":
            return BIG_COMMANDS[text] + _limits(args)
        case "optimum":
            return operator_command(text) + _limits(args)
        case "integral":
            return f"{text}{_limits(args[:2])} {args[2]}" + "".join(rf" \, d {name}" for name in args[3:])
        case "cases":
            rows = (
                row.removesuffix("& ") + r"& \text{otherwise}" if row.endswith("& ") else row for row in args
            )
            return r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}"
        case "indicator" if len(args) == 2:
            return f"{text}_{{{args[0]}}}({args[1]})"
        case "indicator" | "probability":
            return f"{text}({args[0]})"
        case "logic":
            sign = rf"\text{{ {text} }}" if text.isalpha() else text
            return f" {sign} ".join(args) if len(args) > 1 else f"{sign} {args[0]}"
        case "interval":
            return f"{text[0]}{args[0]}, {args[1]}{text[1]}"
        case "derivative":
            mark = r"\partial" if text == "partial" else r"\mathrm{d}"
            order = f"^{len(args) - 1}" if len(args) > 2 else ""
            return rf"\frac{{{mark}{order} {args[0]}}}{{{' '.join(f'{mark} {a}' for a in args[1:])}}}"
        case "accent":
            return f"{text}{{{args[0]}}}"
        case "operator":
            return operator_command(text)
        case "infix":
            return INFIX_COMMANDS[text]
        case "mark":
            return "\\" + text if text.isalpha() else text
    return rf"\text{{{text}}}"


def _limits(ends: list[str]) -> str:
    return "".join(f"{mark}{{{end}}}" for mark, end in zip("_^", ends, strict=True) if end)


def _script(text: str) -> str:
    return text if len(text) == 1 else f"{{{text}}}"


def _side_by_side(pieces: list[str]) -> str:
    """With a space only where a command would otherwise run into a letter."""
    spaced = pieces[:1]
    for before, piece in pairwise(pieces):
        ends_in_command = "\\" in before and before.rpartition("\\")[2].isalpha()
        spaced.append(" " + piece if ends_in_command and piece[:1].isalpha() else piece)
    return "".join(spaced)
