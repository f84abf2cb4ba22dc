"""The grammar of max, min and their arguments, with the script that names the variable."""

from __future__ import annotations

from derive.syntax.parser.atoms import MathAtom, Read, missing, node
from derive.syntax.parser.names import CONDITION
from derive.syntax.parser.opaque import or_opaque
from derive.syntax.parser.scripts import script_at
from derive.syntax.tree import Node
from derive.syntax.vocabulary import OPTIMA

_JOINTS = (",", "words", "foreign")
_OF_LISTS = {"sup": "max", "inf": "min"}


def with_sets_as_scripts(atoms: list[MathAtom]) -> list[MathAtom]:
    r"""With `\sup_{x > 0} (f)` for `\sup \{f : x > 0\}`, and with `\max \{a, b\}` for `\sup \{a, b\}`."""
    out: list[MathAtom] = []
    for atom in atoms:
        head = out[-1] if out and out[-1].kind in ("operator", "binder") else None
        if head is None or head.text not in OPTIMA or (atom.kind, atom.text) != ("fence", "{"):
            out.append(atom)
        elif any(part.kind in (":", "given") for part in atom.args[0]):
            start = -2 if len(out) > 1 and out[-2].text == "arg" else -1
            if parts := _script_and_objective(atom):  # in brackets, since the set ends the objective
                out[start:] = [_bracketed([*out[start:], *parts], out[start], atom)]
            else:
                out.append(atom)
        else:
            if head.text in _OF_LISTS and any(part.kind == "," for part in atom.args[0]):
                out[-1] = MathAtom("operator", _OF_LISTS[head.text], head.start, head.end)
            out.append(atom)
    return out


def _script_and_objective(fence: MathAtom) -> list[MathAtom]:
    """Nothing if it is unclear what varies in it."""
    inside, comma = fence.args[0], MathAtom(",", ",", fence.start, fence.start)
    cut = next(at for at, atom in enumerate(inside) if atom.kind in (":", "given"))
    member, script = inside[:cut], inside[cut + 1 :]
    if member and member[0].kind == "symbol" and (len(member) == 1 or member[1].text == "in"):
        member, script = member[:1], [*member, comma, *script]
    elif not member or any(a.kind == "sign" for a in member) or any(a.kind in _JOINTS for a in inside):
        return []
    return [MathAtom("script", "_", fence.start, fence.end, (script,)), _bracketed(member, fence, fence)]


def _bracketed(atoms: list[MathAtom], first: MathAtom, last: MathAtom) -> MathAtom:
    return MathAtom("fence", "(", first.start, last.end, (atoms,), "(")


def optimum_end(atoms: list[MathAtom], index: int) -> int | None:
    r"""Where the name and the scripts of `\max_x` or `\arg\min_x` at `index` end."""
    if atoms[index].kind not in ("operator", "binder"):
        return None
    end = index + 2 if atoms[index].text == "arg" else index + 1
    if "".join(atom.text for atom in atoms[index:end]) not in OPTIMA or not script_at(atoms, end, "_"):
        return None
    return end + 2 if script_at(atoms, end + 1, "^") else end + 1


def optimum(read: Read, atoms: list[MathAtom], depth: int) -> Node:
    name = "".join(atom.text for atom in atoms if atom.kind != "script")
    lower, *upper = (atom for atom in atoms if atom.kind == "script")
    parts = [MathAtom(",", ",", a.start, a.end) if _leads_to_constraint(a) else a for a in lower.args[0]]
    parts = [atom for at, atom in enumerate(parts) if atom.kind != "," or parts[at - 1].kind != ","]
    first = or_opaque(lower.args[0] or atoms, lambda: read(parts, lower, depth))
    last = read(upper[0].args[0], upper[0], depth) if upper else missing(lower)
    return node("optimum", name, (first, last), atoms[0], atoms[-1])


def _leads_to_constraint(atom: MathAtom) -> bool:
    return atom.kind in (":", ";", "row") or (
        atom.kind == "words" and bool(CONDITION.fullmatch(atom.text.rstrip(".")))
    )
