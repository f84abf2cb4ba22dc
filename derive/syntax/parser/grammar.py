"""Atoms to syntax: the one grammar of expressions."""

from __future__ import annotations

from derive.syntax import limits
from derive.syntax.parser import conditions, integrals
from derive.syntax.parser.atoms import CONNECTIVES, MathAtom, UnreadableError, missing, node, split
from derive.syntax.parser.derivatives import DIFFERENTIALS, derivative, product_of, with_slash
from derive.syntax.parser.fences import CLOSING, OPENING, enclose
from derive.syntax.parser.opaque import normalised, opaque, or_opaque
from derive.syntax.parser.optima import optimum, optimum_end, with_sets_as_scripts
from derive.syntax.parser.scripts import scripted, subscripts
from derive.syntax.tree import Kind, Node
from derive.syntax.vocabulary import OPAQUE_HEADS, PROBABILITIES

_LAYOUT = {"row", "&", "label", "intertext"}
_SEPARATORS = {"given", ";", ",", "sign", ":", "over", "gap", "arrow", "foreign", *_LAYOUT}
_PAIRS: dict[str, Kind] = {"sign": "relation", "given": "given", ";": "semicolon"}
_SIGNED: dict[str, Kind] = {"-": "neg", "pm": "pm", "mp": "mp"}
_LEAVES: dict[str, Kind] = {kind: kind for kind in ("symbol", "number", "operator", "infix", "dots", "mark")}
_WITH_ARGUMENTS: dict[str, Kind] = {"frac": "frac", "binom": "binom", "root": "root"}
_BARS: dict[str, Kind] = {"|": "bars", "‖": "norm"}
_POSTFIXES = frozenset(("script", "prime", "!"))


def read_side(atoms: list[MathAtom], at: int) -> Node:
    """Never raises. `at` is where an empty side would have been."""
    if not atoms:
        return Node("missing", "", (), at, at)
    try:
        side = _expression(atoms, atoms[0], 0)
        if side.args and _is_too_deep(side):
            raise UnreadableError(limits.TOO_DEEP, side)
    except UnreadableError as error:
        return error.node
    return side._replace(start=min([atom.start for atom in atoms]), end=max([atom.end for atom in atoms]))


def _is_too_deep(tree: Node) -> bool:
    level = [tree]
    for _ in range(limits.TREE_DEPTH):
        level = [arg for parent in level for arg in parent.args]
        if not level:
            return False
    return True


def _expression(atoms: list[MathAtom], owner: MathAtom, depth: int) -> Node:
    """`owner` is the atom that holds or precedes `atoms`: the place to blame when they are empty."""
    if len(atoms) == 1 and atoms[0].kind in ("symbol", "number"):
        return _primary(atoms[0], depth)
    if depth > limits.NESTING:
        raise UnreadableError(limits.TOO_DEEP, owner)
    if not atoms:
        raise UnreadableError("something is missing here", owner)
    atoms = enclose(atoms)
    kinds = {atom.kind for atom in atoms}
    if "error" in kinds:
        fault = next(atom for atom in atoms if atom.kind == "error")
        raise UnreadableError(fault.text, fault)
    if "fence" in kinds and not kinds.isdisjoint(("operator", "binder")):
        atoms = with_sets_as_scripts(atoms)
    if "words" in kinds and any(map(conditions.connective, atoms[1:-1])):
        kinds.add("foreign")
    if kinds.isdisjoint(_SEPARATORS):
        return _sum(integrals.with_integrals(atoms) if "integral" in kinds else atoms, depth + 1)
    return _separated(atoms, kinds, owner, depth)


def _separated(atoms: list[MathAtom], kinds: set[str], owner: MathAtom, depth: int) -> Node:
    """Cuts at the loosest separator."""
    first, last = atoms[0], atoms[-1]
    if kinds & _LAYOUT:  # brackets may span the rows of a display
        return _expression([atom for atom in atoms if atom.kind not in _LAYOUT], owner, depth)
    if "arrow" in kinds:
        return opaque(atoms)
    if "foreign" in kinds and kinds.isdisjoint(("given", ",")):
        return or_opaque(atoms, lambda: conditions.logic(_expression, atoms, depth + 1))
    if "gap" in kinds:
        return _spaced(atoms, owner, depth)
    kind = next(kind for kind in ("over", "given", ";", ",", "sign", ":") if kind in kinds)
    marks = [atom for atom in atoms if atom.kind == kind]
    pieces = split(atoms, kind)
    if kind == ":":
        if len(pieces) > 2:
            return opaque(atoms)
        ends = [_expression(p, marks[0], depth) if p else missing(marks[0]) for p in pieces]
        return node("slice", "", tuple(ends), first, last)
    parts = [_expression(piece, marks[max(n - 1, 0)], depth) for n, piece in enumerate(pieces)]
    if kind == ",":
        return _list(parts)
    if kind == "over" and len(parts) == 2:
        return node(_WITH_ARGUMENTS[marks[0].text], "", tuple(parts), first, last)
    if kind == "over" or (kind == "given" and len(parts) > 2):
        return opaque(atoms)
    result = parts[0]
    for mark, part in zip(marks, parts[1:], strict=True):
        text = mark.text if kind == "sign" or mark.text == "‖" else ""
        result = node(_PAIRS[kind], text, (result, part), result, part)
    return result


def _list(items: list[Node]) -> Node:
    items = [part for item in items for part in _without_dots(item)]
    first, last = items[0], items[-1]
    if len(items) > 2 and items[-2].kind == "dots":
        start = first.args[1] if first.kind == "relation" else first
        counted = [item.text for item in (start, *items[1:-2])]
        if len(items) == 3 or counted in (["0", "1"], ["1", "2"], ["0", "1", "2"], ["1", "2", "3"]):
            span = node("range", "", (start, last), start, last)
            return span if start is first else first._replace(args=(first.args[0], span), end=span.end)
    return node("list", "", tuple(items), first, last)


def _without_dots(item: Node) -> tuple[Node, ...]:
    r"""The comma beside dots is often left out, as in `1, \dots n`."""
    is_pair = item.kind == "product" and len(item.args) == 2
    return item.args if is_pair and "dots" in (item.args[0].kind, item.args[1].kind) else (item,)


def _spaced(atoms: list[MathAtom], owner: MathAtom, depth: int) -> Node:
    """A wide space means nothing beside a sign. Between two expressions in brackets, it makes a row."""
    kept: list[MathAtom] = []
    for atom, following in zip(atoms, [*atoms[1:], None], strict=True):
        beside = (kept[-1].kind if kept else ",", following.kind if following else ",")
        if atom.kind != "gap" or not any(kind in CONNECTIVES or kind in _SEPARATORS for kind in beside):
            kept.append(atom)
    pieces = split(kept, "gap")
    if len(pieces) == 1:
        return _expression(kept, owner, depth)
    if owner.kind != "fence" or owner.args[0][0] is not atoms[0] or owner.text not in "([":
        gap = next(atom for atom in kept if atom.kind == "gap")
        raise UnreadableError("a wide space stands between two expressions: is it a product?", gap)
    cells = tuple(_expression(piece, owner, depth + 1) for piece in pieces)
    return node("matrix", "", (node("row", "", cells, owner, owner),), owner, owner)


def _sum(atoms: list[MathAtom], depth: int) -> Node:
    terms: list[Node] = []
    signs: list[MathAtom] = []
    run: list[MathAtom] = []
    for index, atom in enumerate([*atoms, None]):
        if atom is not None and (atom.kind != "+" or _asks_for_operand(run)):
            run.append(atom)
            continue
        if run:
            if atom is not None and _covers_later_terms(run):
                return opaque(atoms)
            term = _product(run, depth)
            for sign in reversed(signs):
                if sign.text != "+":
                    _refuse_loose_sum(term)
                    term = node(_SIGNED[sign.text], "", (term,), sign, term)
            terms.append(term)
            signs, run = [], []
        elif atom is None:
            raise UnreadableError(f"nothing follows this `{normalised(signs[-1:])}`", atoms[index - 1])
        if atom is not None:
            signs.append(atom)
    return terms[0] if len(terms) == 1 else node("add", "", tuple(terms), atoms[0], atoms[-1])


def _asks_for_operand(run: list[MathAtom]) -> bool:
    """Whether a sign after these atoms is that of the next factor."""
    if not run or run[-1].kind != "script":
        return bool(run) and run[-1].kind in ("infix", "operator")
    return any(optimum_end(run, index) == len(run) for index in range(max(len(run) - 4, 0), len(run)))


def _refuse_loose_sum(factor: Node) -> None:
    """`a - {b + c}` prints as a - b + c, and so it does with a brace under it."""
    is_braced = factor.kind == "brace" or (factor.kind, factor.text) == ("group", "")
    if is_braced and factor.args[0].kind == "add":
        raise UnreadableError("braces are not brackets, so it is unclear whether they group this sum", factor)


def _binder(atoms: list[MathAtom]) -> int | None:
    """The index of the first binder or phrase that is not read: all that follows it in its term is opaque."""
    for index, atom in enumerate(atoms):
        if atom.kind in ("integral", "binder", "words") and not optimum_end(atoms, index):
            return index
        if optimum_end(atoms, index) == len(atoms):
            return index
    return None


def _covers_later_terms(term: list[MathAtom]) -> bool:
    """Whether a binder in this term may also cover the terms after it."""
    index = _binder(term)
    if index is None or term[index].kind == "words":
        return False
    return term[index].kind != "integral" or not any(atom.text in DIFFERENTIALS for atom in term[index:])


def _product(atoms: list[MathAtom], depth: int) -> Node:
    binder = _binder(atoms)
    stop = len(atoms) if binder is None else binder
    factors: list[Node] = []
    index = 0
    while index < stop:
        atom = atoms[index]
        end = index + 1
        if atom.kind == "+":  # as in a \cdot -b
            factors.append(_expression(atoms[index:], atom, depth))
            binder = None
            break
        if atom.text in OPAQUE_HEADS and end < stop and atoms[end].kind == "fence":
            base, end = opaque(atoms[index : end + 1]), end + 1
        elif atom.text in PROBABILITIES and end < stop and atoms[end].kind == "fence":
            base, end = _probability(atom, atoms[end], depth), end + 1
        elif after := conditions.indicator_end(atoms, index):
            base, end = _indicator(atoms[index:after], depth), after
        elif after := optimum_end(atoms, index):
            base, end = optimum(_expression, atoms[index:after], depth), after
        elif atom.kind == "at":
            where = subscripts(_expression, atoms[end], depth)
            args = (_joined(factors), _list(where) if where[1:] else where[0])
            base, end = node("at", "", args, atoms[0], atoms[end]), end + 1
            factors = []
        elif atom.kind == "braces":
            base = _unbraced(atoms, index, factors, depth)
        elif atom.kind == "fence" and (index == 0 or atoms[index - 1].kind != "symbol") and _may_be_row(atom):
            cause = "a space stands between symbols in brackets: is it a product or a row?"
            raise UnreadableError(cause, atom)
        else:
            base = _primary(atom, depth)
            if len(atoms) > 1:
                _refuse_loose_sum(base)
        index = end
        while index < stop and atoms[index].kind in _POSTFIXES:
            index += 1
        scripts = atoms[end - 1 if atom.kind == "at" else end : index]
        if integrals.is_between_limits(atom, scripts):
            base, end = integrals.between(_expression, base, scripts, depth), index
        factors.append(scripted(_expression, base, atoms[end:index], depth) if index > end else base)
    if binder is not None:
        rest = atoms[binder:]
        is_phrase = len(atoms) == 1 and rest[0].kind == "words"
        factors.append(node("words", rest[0].text, (), rest[0], rest[0]) if is_phrase else opaque(rest))
    return _joined(factors)


def _probability(head: MathAtom, fence: MathAtom, depth: int) -> Node:
    def read() -> Node:
        return node("probability", head.text, (_expression(fence.args[0], fence, depth),), head, fence)

    return or_opaque([head, fence], read)


def _indicator(atoms: list[MathAtom], depth: int) -> Node:
    return or_opaque(atoms, lambda: conditions.indicator(_expression, atoms, depth))


def _may_be_row(fence: MathAtom) -> bool:
    inside = fence.args[0]
    is_spaced = fence.text in "([" and any(atom.spaced for atom in inside[1:])
    return is_spaced and all(atom.kind in ("symbol", "number", "accent", "script", "dots") for atom in inside)


def _joined(factors: list[Node]) -> Node:
    if len(factors) > limits.FACTORS:
        cause = f"this product has more than {limits.FACTORS:,} factors, which is the limit"
        raise UnreadableError(cause, factors[0], factors[-1])
    for left, right in zip([None, *factors], [*factors, None], strict=True):
        if right and right.kind == "infix" and (left is None or left.kind == "infix"):
            if len(factors) == 1:  # the placeholder of f(\cdot)
                return right._replace(kind="mark", text="bullet")
            raise UnreadableError("this sign of multiplication or division lacks an operand", right)
        if left and left.kind == "infix" and right is None:
            raise UnreadableError("this sign of multiplication or division lacks an operand", left)
        if left and right and left.kind == right.kind == "number":
            raise UnreadableError("two numbers stand side by side", left, right)
    return with_slash(factors) or product_of(factors)


def _unbraced(atoms: list[MathAtom], index: int, factors: list[Node], depth: int) -> Node:
    """Braces do not print. They are dropped where that changes nothing, and kept after an operator.

    The last factor inside is returned, and the others are added to `factors`.
    """
    atom = atoms[index]
    inside = _expression(atom.args[0], atom, depth)
    if inside.kind not in ("add", "product"):
        return inside._replace(start=atom.start, end=atom.end)
    head = factors[-1] if factors else inside
    while head.kind in ("sub", "sup"):
        head = head.args[0]
    has_script = index + 1 < len(atoms) and atoms[index + 1].kind in _POSTFIXES
    is_operand = head.kind in ("operator", "big") or head.text in ("slash", r"\mathbb{E}", r"\mathrm{E}")
    if len(atoms) == 1 or (is_operand and not has_script):
        return node("group", "", (inside,), atom, atom)
    applied = len(inside.args) == 2 and inside.args[1].kind == "group"
    if inside.kind == "add" or (has_script and not applied):
        raise UnreadableError("braces do not print, so it is unclear whether they group this", atom)
    factors += inside.args[:-1]
    return inside.args[-1]


def _primary(atom: MathAtom, depth: int) -> Node:
    kind = atom.kind
    if kind in _LEAVES:
        if atom.text == "top":
            raise UnreadableError("a transpose mark must be a superscript", atom)
        return Node(_LEAVES[kind], atom.text, (), atom.start, atom.end)
    if kind == "fence":
        return _fenced(atom, depth)
    if kind == "frac" and (slope := derivative(_expression, atom, depth)):
        return slope
    if kind in _WITH_ARGUMENTS:
        args = tuple([_expression(argument, atom, depth) for argument in atom.args])
        return node(_WITH_ARGUMENTS[kind], "", args, atom, atom)
    if kind == "big":
        return node("big", atom.text, (missing(atom), missing(atom)), atom, atom)
    if kind == "accent":
        return _accented(atom, _expression(atom.args[0], atom, depth))
    if kind == "brace":
        return node("brace", "", (_expression(atom.args[0], atom, depth), _remark(atom, depth)), atom, atom)
    if kind == "matrix":
        return _matrix(atom, depth)
    if kind == "cases":
        return or_opaque([atom], lambda: conditions.cases(_expression, atom, depth))
    if kind == "integrated":
        return or_opaque([atom], lambda: integrals.integral(_expression, atom, depth))
    if kind in _POSTFIXES:
        raise UnreadableError(f"this `{atom.text}` has nothing to stand on", atom)
    raise UnreadableError(f"`{normalised([atom])}` was not expected here", atom)


def _remark(brace: MathAtom, depth: int) -> Node:
    """The label of a brace, which may be anything. A sign before it is dropped."""
    label = brace.args[1]
    if label and label[0].kind == "sign" and label[0].text in ("=", ":=", "=:", "≡"):
        label = label[1:]
    try:
        return _expression(label, brace, depth)
    except UnreadableError:
        return missing(brace)


def _fenced(atom: MathAtom, depth: int) -> Node:
    inside = atom.args[0]
    if atom.text != atom.part and not any(item.kind == "," for item in inside):
        raise UnreadableError(f"this `{OPENING[atom.text]}` is closed by `{CLOSING[atom.part]}`", atom)
    if {atom.text, atom.part} == {"(", "["} and len(ends := split(inside, ",")) == 2 and all(ends):
        brackets = atom.text + CLOSING[atom.part]
        return node("interval", brackets, tuple(_expression(end, atom, depth) for end in ends), atom, atom)
    if atom.text != atom.part or atom.text in "⌊⌈":
        return opaque([atom])
    content = _expression(inside, atom, depth)
    if atom.text in _BARS:
        return node(_BARS[atom.text], "", (content,), atom, atom)
    if content.kind == "matrix" and not any(item.kind == "matrix" and item.text for item in inside):
        return content._replace(start=atom.start, end=atom.end)
    return Node("group", atom.text, (content,), atom.start, atom.end)


def _matrix(atom: MathAtom, depth: int) -> Node:
    rows = []
    written = [(row, split(row, "&")) for row in atom.args if not _is_rule(row)]
    columns = zip(*(cells for _, cells in written), strict=False)
    rules = {number for number, column in enumerate(columns) if all(c and _is_rule(c) for c in column)}
    for row, own in written:
        cells = [_cell(cell, atom, depth) for number, cell in enumerate(own) if number not in rules]
        rows.append(node("row", "", tuple(cells), row[0], row[-1]))
    if not rows:
        raise UnreadableError("this matrix is empty", atom)
    matrix = node("matrix", "", tuple(rows), atom, atom)
    return node(_BARS[atom.text], "", (matrix,), atom, atom) if atom.text in _BARS else matrix


def _is_rule(atoms: list[MathAtom]) -> bool:
    """Whether a row or a cell of a matrix only draws lines, as between A and b, or above a column."""
    return not atoms or {atom.kind for atom in atoms} - {"&"} == {"bar"}


def _cell(atoms: list[MathAtom], matrix: MathAtom, depth: int) -> Node:
    if len(atoms) > 1 and atoms[-1].kind == ",":
        atoms = atoms[:-1]
    return _expression(atoms, matrix, depth) if atoms else missing(matrix)


def _accented(atom: MathAtom, operand: Node) -> Node:
    r"""An accent is part of a name, so `\hat{\beta_0}` is `\hat{\beta}_0`."""
    if operand.kind in ("symbol", "operator"):
        name = operand.text if operand.kind == "symbol" else rf"\mathrm{{{operand.text}}}"
        return node("symbol", f"{atom.text}{{{name}}}", (), atom, atom)
    is_indexed = operand.kind == "sub" or (operand.kind == "sup" and operand.args[1].kind == "group")
    if is_indexed and operand.args[0].kind == "symbol":
        return node(operand.kind, "", (_accented(atom, operand.args[0]), *operand.args[1:]), atom, atom)
    return node("accent", atom.text, (operand,), atom, atom)
