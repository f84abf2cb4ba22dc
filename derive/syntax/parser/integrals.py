"""The grammar of an integral, which runs from its sign to its differentials, and of the bracket [F]ₐᵇ."""

from __future__ import annotations

from itertools import pairwise, takewhile
from typing import NamedTuple

from derive.syntax.parser.atoms import MathAtom, Read, missing, node
from derive.syntax.parser.derivatives import DIFFERENTIALS
from derive.syntax.parser.fences import enclose
from derive.syntax.parser.scripts import script_at
from derive.syntax.tree import Node

_ORDERS = {r"\int": 1, r"\iint": 2, r"\iiint": 3}


class _Differential(NamedTuple):
    start: int
    variable: int  # where its name begins
    end: int


def with_integrals(atoms: list[MathAtom]) -> list[MathAtom]:
    """Each integral whose differentials are found as one `integrated` atom: its body may hold a plus."""
    out, index = [], 0
    while index < len(atoms):
        end = _end(atoms, index) if atoms[index].kind == "integral" else None
        if end is None:
            out.append(atoms[index])
        else:
            out.append(
                MathAtom("integrated", "", atoms[index].start, atoms[end - 1].end, (atoms[index:end],))
            )
        index = end or index + 1
    return out


def _after_scripts(atoms: list[MathAtom], index: int) -> int:
    while index < len(atoms) and atoms[index].kind in ("script", "prime"):
        index += 1
    return index


def _differential(atoms: list[MathAtom], index: int) -> _Differential | None:
    """dx or dⁿx at this position. The dF(x) of a measure is none."""
    if index >= len(atoms) or atoms[index].kind != "symbol" or atoms[index].text not in DIFFERENTIALS:
        return None
    name = index + 2 if script_at(atoms, index + 1, "^") else index + 1
    if (
        name >= len(atoms)
        or atoms[name].kind not in ("symbol", "accent")
        or atoms[name].text in DIFFERENTIALS
    ):
        return None
    return _Differential(index, name, _after_scripts(atoms, name + 1))


def _is_of_bracket(atoms: list[MathAtom], index: int) -> bool:
    """Whether the d(2u + 1) of a substitution stands at this position."""
    marks = [(atom.kind, atom.text) for atom in atoms[index : index + 2]]
    return any(marks == [("symbol", mark), ("fence", kind)] for mark in DIFFERENTIALS for kind in "([")


def _run(atoms: list[MathAtom], index: int) -> list[_Differential]:
    """The differentials that stand side by side from this position on."""
    found = []
    while differential := _differential(atoms, index):
        found.append(differential)
        index = differential.end
    return found


def _on_top(atom: MathAtom) -> _Differential | None:
    """The differential that ends the numerator of a fraction, unless that is a derivative."""
    if atom.kind != "frac" or any(first.text in DIFFERENTIALS for first in atom.args[1][:1]):
        return None
    top = atom.args[0]
    found = (_differential(top, index) for index in range(len(top)))
    return next((each for each in found if each and each.end == len(top)), None)


def _has_later_differential(atoms: list[MathAtom], index: int) -> bool:
    """Whether one follows before the next integral, so that the d of `d x^2 dx` is a factor."""
    for position in range(index, len(atoms)):
        if atoms[position].kind == "integral":
            return False
        if _differential(atoms, position):
            return True
    return False


def _may_end_here(atoms: list[MathAtom], run: list[_Differential]) -> bool:
    """Whether this dx is followed by one in another letter, so that either d may be a factor."""
    own = atoms[run[-1].variable].text
    later = takewhile(lambda index: atoms[index].kind != "integral", range(run[-1].end, len(atoms)))
    others = {atoms[each.variable].text for index in later if (each := _differential(atoms, index))}
    before = next(atom for atom in reversed(atoms[: run[0].start]) if atom.kind != "script")
    return bool(others - {own}) and before.kind not in ("+", "integral")


def _end(atoms: list[MathAtom], start: int) -> int | None:
    wanted, index = 0, start
    while index < len(atoms):
        atom = atoms[index]
        if atom.kind == "integral":
            if atom.text not in _ORDERS:
                return None
            index = _after_scripts(atoms, index + 1)
            if not _leading(atoms, index):
                wanted += _ORDERS[atom.text]
            elif wanted:
                return None
            else:  # the body follows, up to the next term
                return next((at for at in range(index, len(atoms)) if atoms[at].kind == "+"), len(atoms))
        elif run := _run(atoms, index):
            index = run[-1].end
            if len(run) < wanted:
                wanted -= len(run)
            elif _may_end_here(atoms, run):
                return None
            elif not _has_later_differential(atoms, index):
                is_measure = index < len(atoms) and atoms[index].kind == "fence" and _is_plain(atoms[index])
                return None if is_measure else index
        elif wanted == 1 and _is_of_bracket(atoms, index) and not _has_later_differential(atoms, index + 1):
            return index + 2 if _after_scripts(atoms, index + 2) == index + 2 else None
        else:
            index += 1
            if wanted == 1 and _on_top(atom) and not _has_later_differential(atoms, index):
                return index
    return None


def _is_plain(fence: MathAtom) -> bool:
    return all(atom.kind in ("symbol", "script", ",", "given", ";") for atom in fence.args[0])


def _leading(atoms: list[MathAtom], index: int) -> list[_Differential]:
    """The differentials of ∫ dx f(x), which stand in front of the body."""
    run = _run(atoms, index)
    if not run or run[-1].end == len(atoms) or atoms[run[-1].end].kind == "+":
        return []
    return [] if _has_later_differential(atoms, run[-1].end) else run


def integral(read: Read, whole: MathAtom, depth: int) -> Node | None:
    """The node of an `integrated` atom, if its sign and its differentials fit together."""
    atoms = whole.args[0]
    sign, first = atoms[0], _after_scripts(atoms, 1)
    scripts = {script.text: script for script in atoms[1:first] if script.args and script.args[0]}
    ends = [read(scripts[mark].args[0], sign, depth) if mark in scripts else missing(sign) for mark in "_^"]
    if _is_of_bracket(atoms, len(atoms) - 2) and not _leading(atoms, first):
        return _substituted(read, whole, ends, depth) if len(scripts) == 2 else None
    variables, body = _parts(atoms[first:], _ORDERS[sign.text])
    if len(variables) < _ORDERS[sign.text]:
        return None
    power = next((atom for atom, after in pairwise(atoms[first:]) if after is variables[0][0]), sign)
    if power.kind == "script" and not scripts:  # dⁿx is over ℝⁿ
        reals = node("symbol", r"\mathbb{R}", (), power, power)
        ends[0] = node("sup", "", (reals, read(power.args[0], power, depth)), power, power)
    one = [MathAtom("number", "1", sign.end, sign.end)]
    parts = (*ends, read(body or one, whole, depth), *(read(name, whole, depth) for name in variables))
    return node("integral", sign.text, parts, whole, whole)


def _substituted(read: Read, whole: MathAtom, ends: list[Node], depth: int) -> Node | None:
    """∫ f(u) g′(u) du for ∫ f(u) d(g(u)), between limits of u. None unless one letter can be the u."""
    *atoms, mark, bracket = whole.args[0][_after_scripts(whole.args[0], 1) :]
    if atoms and (atoms[-1].kind, atoms[-1].text) == ("infix", "cdot"):
        atoms.pop()
    body = read(atoms or [MathAtom("number", "1", mark.start, mark.start)], whole, depth)
    inner = read([bracket], whole, depth)
    if any(part.kind in ("indicator", "cases") or part.text == "sign" for part in inner.walk()):
        return None  # its jumps count too
    shared = _letters(inner).keys() & _letters(body if atoms else inner).keys()
    names = shared - {"e", r"\pi", *_letters(ends[0]), *_letters(ends[1])}
    names = {name for name in names if len(name) == 1} or names  # beside a Latin letter, σ is a parameter
    has_angles = any(_letters(end) for end in ends)  # else d(cos θ) may well run between values of the cosine
    if len(names) != 1 or (not has_angles and any(part.text == "cos" for part in inner.walk())):
        return None
    variable = _letters(inner)[names.pop()]
    slope = node("derivative", "d", (inner, variable), mark, bracket)
    product = node("product", "", (node("group", "(", (body,), body, body), slope), body, bracket)
    return node("integral", r"\int", (*ends, product, variable), whole, whole)


def _letters(root: Node) -> dict[str, Node]:
    return {part.text: part for part in root.walk() if part.kind == "symbol"}


def _parts(atoms: list[MathAtom], order: int) -> tuple[list[list[MathAtom]], list[MathAtom]]:
    """The names of the variables, and the body."""
    if run := _leading(atoms, 0):
        return [atoms[each.variable : each.end] for each in run], atoms[run[-1].end :]
    if last := _on_top(fraction := atoms[-1]):
        top = fraction.args[0]
        rest = top[: last.start] or [MathAtom("number", "1", fraction.start, fraction.start)]
        bare = MathAtom("frac", "", fraction.start, fraction.end, (rest, fraction.args[1]))
        return [enclose(top[last.variable :])], [*atoms[:-1], bare]
    runs = (_run(atoms, index) for index in range(len(atoms)))
    run = next((each for each in runs if each and each[-1].end == len(atoms)), [])
    own = run[-order:] if any(atom.kind == "integral" for atom in atoms) else run
    body = atoms[: own[0].start] if own else atoms
    if body and body[-1].kind == "infix" and body[-1].text == "cdot":
        body = body[:-1]
    return [atoms[each.variable : each.end] for each in own], body


def between(read: Read, base: Node, scripts: list[MathAtom], depth: int) -> Node:
    """`base` is a bracket, or an `at` that has taken the lower limit."""
    lower, upper = sorted(scripts, key=lambda script: script.text != "_")
    ends = (read(script.args[0], script, depth) for script in (lower, upper))
    body = base if base.kind == "matrix" else base.args[0]
    return node("between", "|" if base.kind == "at" else "", (body, *ends), base, scripts[-1])


def is_between_limits(atom: MathAtom, scripts: list[MathAtom]) -> bool:
    """`[F]_a^b` and `F |_a^b` may be F(b) - F(a). `[A]_{ij}^2` is the square of an entry."""
    if len(scripts) != 2 or {script.text for script in scripts} != {"_", "^"}:
        return False
    lower = min(scripts, key=lambda script: script.text != "_").args[0]
    is_pair = len(lower) > 1 and all(item.kind in ("symbol", "number", ",") for item in lower)
    is_limit = any(item.kind != "+" for item in lower) and not is_pair
    return atom.kind == "at" or ((atom.kind, atom.text) == ("fence", "[") and is_limit)
