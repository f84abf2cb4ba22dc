"""The names that people give to symbols in Python, as LaTeX."""

from __future__ import annotations

import re
from functools import lru_cache

_GREEK = (
    "alpha α beta β gamma γ delta δ epsilon ϵ varepsilon ε zeta ζ eta η theta θ vartheta ϑ iota ι kappa κ "
    "lambda λ mu μ nu ν xi ξ pi π varpi ϖ rho ρ varrho ϱ sigma σ varsigma ς tau τ upsilon υ phi ϕ varphi φ "
    "chi χ psi ψ omega ω Gamma Γ Delta Δ Theta Θ Lambda Λ Xi Ξ Pi Π Sigma Σ Upsilon Υ Phi Φ Psi Ψ Omega Ω "
    "ell ℓ"
)
LETTERS = dict(zip(_GREEK.split()[::2], _GREEK.split()[1::2], strict=True))
ACCENTS = {
    "hat": "\u0302", "widehat": "\u0302", "bar": "\u0304", "overline": "\u0304", "tilde": "\u0303",
    "widetilde": "\u0303", "dot": "\u0307", "ddot": "\u0308", "check": "\u030c", "breve": "\u0306",
    "vec": "\u20d7", "underline": "\u0332",
}  # fmt: skip
FONTS = ("mathbf", "boldsymbol", "mathcal", "mathbb", "mathfrak", "mathit", "mathsf", "mathtt")
UPRIGHT = ("mathrm", "text", "textrm", "operatorname")

_COMMANDS = {*LETTERS, *ACCENTS, *FONTS, *UPRIGHT, "ast", "star", "prime", "perp", "infty", "max", "min"}
_SPELLED = {**{name: name for name in LETTERS}, **{v: k for k, v in LETTERS.items()}, "lamda": "lambda"}
_LETTER = "|".join(sorted(_SPELLED, key=len, reverse=True)) + "|[A-Za-z]"
_ACCENTED = re.compile(rf"({_LETTER})_?(hat|bar|tilde)")
_WORDS = re.compile(r"([^\W\d_]+(?:_(?:hat|bar|tilde)(?![^\W_]))?)(\d*)((?:_[^\W_]+)*)('*)")
_TOKEN = re.compile(r"\\[A-Za-z]+|\S")
_ESCAPES = {
    **{mark: "\\" + mark for mark in "%&_#${}"},
    "\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}",
    "<": r"\textless{}", ">": r"\textgreater{}",
}  # fmt: skip


@lru_cache(maxsize=4096)
def latex_name(name: str) -> str:
    r"""`beta_hat` is `\hat{\beta}` and `x1` is `x_1`. Harmless LaTeX is kept, and anything else is text."""
    if match := _WORDS.fullmatch(name):
        stem, digits, rest, primes = match.groups()
        words = [_word(word) for word in (stem, digits, *rest.split("_")) if word]
        if all(word.isascii() for word in words):
            subscript = ",".join(words[1:])
            return words[0] + (f"_{braced(subscript)}" if subscript else "") + primes
    elif _is_harmless(name):
        return re.sub(rf"\\({'|'.join((*ACCENTS, *FONTS))})\s*(\\[A-Za-z]+|(?<=\s)\w)", r"\\\1{\2}", name)
    return r"\text{" + "".join(_ESCAPES.get(c, c if c.isprintable() else "?") for c in name) + "}"


def braced(script: str) -> str:
    return script if len(script) == 1 or (script[1:] in LETTERS and script[0] == "\\") else f"{{{script}}}"


def _word(word: str) -> str:
    if word in _SPELLED:
        return "\\" + _SPELLED[word]
    if len(word) == 1 or word.isdigit() or re.fullmatch("[i-n]{2}", word):
        return word
    if match := _ACCENTED.fullmatch(word):
        return rf"\{match[2]}{{{_word(match[1])}}}"
    return rf"\mathrm{{{word.replace('_', chr(92) + '_')}}}"


def _is_harmless(name: str) -> bool:
    """Whether this is one letter or marked-up word with its scripts, in commands that only draw."""
    if not re.fullmatch(r"[A-Za-z0-9\\{}_^'(),*+\- ]+", name) or "^^" in name:
        return False
    tokens = _TOKEN.findall(name)
    if any(token[0] == "\\" and token[1:] not in _COMMANDS for token in tokens):
        return False
    outline = "".join("@" if t[1:] in (*ACCENTS, *FONTS, *UPRIGHT) else "x" if t[1:] else t for t in tokens)
    while "{" in outline:
        outline, count = re.subn(r"\{[^{}]*[^{}@_^]\}", "x", outline)
        if not count:
            return False
    return bool(
        re.fullmatch(r"@*[A-Za-z](_@*[^\W_])?('*|\^@*[^_^@}'])|@*[A-Za-z]('+|\^[^_^@}'])_@*[^\W_]", outline)
    )
