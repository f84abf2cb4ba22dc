"""LaTeX as Unicode text, for terminals."""

from __future__ import annotations

import re
import unicodedata
from contextlib import suppress
from typing import Literal, NamedTuple

from derive.typeset.names import ACCENTS, FONTS, LETTERS, UPRIGHT

Kind = Literal["letter", "word", "name", "fraction", "sign", "open", "close", "comma"]

_TOKEN = re.compile(r"\\(?:text|begin|end)\{(?:\\.|\{\}|[^{}\\])*\}|\\[A-Za-z]+|\\.|\d+(?:\.\d+)?|\S", re.S)
_SIGNS = {
    "+": "+", "-": "-", "=": "=", "<": "<", ">": ">", r"\ne": "≠", r"\le": "≤", r"\ge": "≥", r"\prec": "≺",
    r"\preceq": "⪯", r"\succ": "≻", r"\succeq": "⪰", r"\approx": "≈", r"\sim": "~", r"\mid": "|",
    r"\propto": "∝",
    r"\otimes": "⊗", r"\odot": "⊙", r"\to": "→", r"\in": "∈", r"\pm": "±", r"\cdot": "·",
    r"\neq": "≠", r"\leq": "≤", r"\geq": "≥", r"\cap": "∩", r"\cup": "∪", r"\mapsto": "↦",
}  # fmt: skip
_OPEN = {r"\langle": "⟨", "(": "(", "[": "[", r"\lVert": "‖", r"\lvert": "|", r"\{": "{"}
_CLOSE = {r"\rangle": "⟩", ")": ")", "]": "]", r"\rVert": "‖", r"\rvert": "|", r"\}": "}"}
_MARKS = {
    **LETTERS, "epsilon": "ε", "infty": "∞", "partial": "∂", "nabla": "∇", "top": "T", "times": "×",
    "sum": "∑", "prod": "∏", "cdots": "…", "dots": "…", "vdots": "⋮", "ddots": "⋱", "ast": "*", "star": "*",
    "prime": "'", "perp": "⊥", "|": "‖", "int": "∫", "iint": "∬", "lfloor": "⌊", "rfloor": "⌋", "lceil": "⌈",
    "rceil": "⌉", "wedge": "∧", "vee": "∨", "neg": "¬",
}  # fmt: skip
_STYLED = {
    ("mathbf", "1"): "𝟏",
    ("mathbb", "R"): "ℝ",
    ("mathbb", "N"): "ℕ",
    ("mathbb", "Z"): "ℤ",
    ("mathbb", "1"): "𝟙",
}
_ALPHABETS = {
    "mathbf": "BOLD", "boldsymbol": "BOLD", "mathcal": "SCRIPT", "mathbb": "DOUBLE-STRUCK",
    "mathfrak": "FRAKTUR", "mathsf": "SANS-SERIF", "mathrm": "SANS-SERIF", "mathtt": "MONOSPACE",
}  # fmt: skip
_IN_FONT = re.compile(rf"\\({'|'.join(_ALPHABETS)})\{{([A-Za-z]|\\(?:{'|'.join(LETTERS)}))\}}")
_NOT_PLAIN = re.compile(rf"\\(?:{'|'.join((*FONTS, *UPRIGHT))})\{{[^{{}}]*\}}|\^T")
_ESCAPED = {"backslash": "\\", "asciicircum": "^", "asciitilde": "~", "less": "<", "greater": ">"}
_SCRIPTS = {
    "^": dict(zip("0123456789+-()Tijkmnp", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ᵀⁱʲᵏᵐⁿᵖ", strict=True)),
    "_": dict(zip("0123456789+-=aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₌ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", strict=True)),
}


class _Part(NamedTuple):
    text: str
    kind: Kind  # a "word" is set off by spaces; so is a "name", but not from the bracket after it


def plain(latex: str, beside: str = "") -> str:
    r"""`(X X^T)^{-1} \hat{\beta}` as `(XXᵀ)⁻¹β̂`. Control characters do not survive.

    A font is dropped, unless it is all that tells a letter from another, here or in the LaTeX `beside`.
    """
    unstyled = set(_TOKEN.findall(_NOT_PLAIN.sub(" ", f"{latex} {beside}")))
    latex = _IN_FONT.sub(lambda found: _in_alphabet(found) if found[2] in unstyled else found[0], latex)
    tokens = _TOKEN.findall(latex)[::-1]
    parts = _parts(tokens)
    while tokens:
        parts += _parts(tokens)
    return "".join(character if character.isprintable() else "?" for character in _join(parts))


def _in_alphabet(styled: re.Match[str]) -> str:
    """The letter from one of Unicode's mathematical alphabets, if it is there."""
    font, letter = styled.groups()
    name = re.sub("LATIN |GREEK |LETTER ", "", unicodedata.name(LETTERS.get(letter[1:], letter[-1])))
    for block in ("MATHEMATICAL ", ""):  # a few, such as ℰ, are older than the rest
        with suppress(KeyError):
            return unicodedata.lookup(f"{block}{_ALPHABETS[font]} {name}")
    return styled[0]


def _parts(tokens: list[str]) -> list[_Part]:
    """Takes tokens from the end of the list, up to the close of the current group."""
    parts: list[_Part] = []
    while tokens and (token := tokens.pop()) != "}" and not token.startswith(r"\end{"):
        if token in _SCRIPTS and parts:
            parts[-1] = _scripted(parts[-1], token, _join(_argument(tokens)))
        elif token in (r"\left", r"\right"):
            if tokens and tokens[-1] == ".":
                tokens.pop()
        elif token in ("'", "!") and parts:
            parts[-1] = _Part(parts[-1].text + token, parts[-1].kind)
        else:
            parts += _token(token, tokens)
    return parts


def _argument(tokens: list[str]) -> list[_Part]:
    return _token(tokens.pop(), tokens) if tokens else []


def _token(token: str, tokens: list[str]) -> list[_Part]:
    command = token[1:] if token[0] == "\\" else ""
    if token == "{":
        return _parts(tokens)
    if token in _SIGNS:
        return [_Part(_SIGNS[token], "sign")]
    if token in _OPEN or token in _CLOSE:
        return [_Part(_OPEN[token], "open") if token in _OPEN else _Part(_CLOSE[token], "close")]
    if token in (",", "&", ";", "\\\\"):
        return [_Part("," if token in ",&" else ";", "comma")]
    if command == "," and tokens[-1:] == ["d"] and len(tokens) > 1:  # the differential of an integral
        tokens.pop()
        return [_Part("d" + _join(_argument(tokens)), "word")]
    if command == "," and tokens[-2:] == [r"\,", r"\|"]:
        del tokens[-2:]
        return [_Part("‖", "sign")]
    if command in ("quad", "limits", ",", ";", "!", " "):
        return []
    return [_command(command, tokens) if command else _Part(token, "letter")]


def _command(command: str, tokens: list[str]) -> _Part:
    if command.startswith("text{"):
        words = re.sub(r"\\text([a-z]+)\{\}|\\(.)", lambda m: m[2] or _ESCAPED.get(m[1], ""), command[5:-1])
        return _Part(words.strip(), "word")
    if command == "begin{cases}":
        return _Part(f"{{{_join(_parts(tokens))}}}", "letter")
    if command.startswith("begin{"):
        return _Part(f"[{_join(_parts(tokens))}]", "letter")
    if command in ("frac", "binom"):
        top, bottom = _argument(tokens), _argument(tokens)
        if command == "binom":
            return _Part(f"C({_join(top)}, {_join(bottom)})", "word")
        is_partial = bool(bottom) and bottom[0].text == "∂"
        return _Part(f"{_term(top)}/{_join(bottom) if is_partial else _factor(bottom)}", "fraction")
    if command == "sqrt":
        body = _join(_argument(tokens))
        return _Part("√" + (body if len(body) == 1 or body.isdecimal() else f"({body})"), "word")
    if command in (*ACCENTS, *FONTS, *UPRIGHT):
        body = _join(_argument(tokens))
        if command in UPRIGHT:
            return _Part(body, "name" if len(body) > 1 else "letter")
        kind: Kind = "name" if (command, body) == ("mathbb", "E") else "letter"
        return _Part(_STYLED.get((command, body), body) + ACCENTS.get(command, ""), kind)
    if command in _MARKS:
        return _Part(_MARKS[command], "word" if command in ("sum", "prod", "int") else "letter")
    return _Part(command, "name" if command.isalpha() else "letter")


def _scripted(base: _Part, mark: str, script: str) -> _Part:
    compact = script.replace(" ", "")
    if mark == "_" and re.fullmatch(r"[^\W_],[^\W_]", compact) and set(compact[::2]) <= _SCRIPTS[mark].keys():
        compact = compact[::2]
    if all(character in _SCRIPTS[mark] for character in compact):
        return _Part(base.text + "".join(_SCRIPTS[mark][character] for character in compact), base.kind)
    if base.kind in ("name", "word") and mark == "_" and (":" in compact or re.search("[a-z]{2} ", script)):
        return _Part(f"{base.text}_({script})", "word")  # a constraint
    if mark == "_" and ":" in compact:
        return _Part(f"{base.text}[{compact}]", base.kind)
    bare = compact == "∞" or (compact.isalnum() and (mark == "_" or len(compact) == 1))
    script = compact if bare else f"({compact})"
    return _Part(base.text + mark + script, base.kind if base.kind in ("close", "name") else "word")


def _outside(parts: list[_Part]) -> list[_Part]:
    """The parts that no bracket encloses; a bracket counts once, as its opening."""
    depth, found = 0, []
    for part in parts:
        if not depth:
            found.append(part)
        depth += (part.kind == "open") - (part.kind == "close")
    return found


def _term(parts: list[_Part]) -> str:
    loose = any(part.kind in ("sign", "fraction") or part.text[:1] in "∑∏" for part in _outside(parts))
    loose |= len(parts) > 1 and parts[-2].kind == "name"  # sin α
    return f"({_join(parts)})" if loose else _join(parts)


def _factor(parts: list[_Part]) -> str:
    kinds = [part.kind for part in _outside(parts)]
    tight = (
        kinds == ["name", "open"]
        or (kinds == ["letter", "open"] and _is_call(parts))
        or (len(kinds) == 1 and kinds != ["fraction"])
    )
    return _join(parts) if tight else f"({_join(parts)})"


def _is_call(parts: list[_Part]) -> bool:
    """Whether this is a density or a probability, such as p(x | y), and no product."""
    return parts[0].text in ("p", "P") and not any(part.text in "+-" for part in parts)


def _join(parts: list[_Part]) -> str:
    text = ""
    before: Kind = "open"
    for position, (part, kind) in enumerate(parts):
        after = parts[position + 1].kind if position + 1 < len(parts) else "close"
        if kind == "fraction" and after not in ("sign", "close", "comma"):
            part, kind = f"({part})", "letter"
        if kind == "sign":
            unary = before in ("open", "sign", "comma") and part in "+-"
            part, kind = (part, "open") if unary else (f" {part} ", "sign")
        elif kind in ("close", "comma"):
            part += " " if kind == "comma" else ""
        elif before not in ("open", "sign", "comma"):
            spaced = {before, kind} & {"word", "name", "fraction"} and (before, kind) != ("name", "open")
            part = f" {part}" if spaced else part
        text, before = text + part, kind
    return text.strip()
