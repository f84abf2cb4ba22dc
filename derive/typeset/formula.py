"""A term as LaTeX, in the order written and with every bracket that its meaning needs."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from enum import IntEnum
from fractions import Fraction

from derive.terms import (
    BINDERS,
    MATRIX_FUNCTIONS,
    UNIT,
    Shape,
    Sign,
    Size,
    Term,
    build,
    calculus,
    substitute,
    subterms,
)
from derive.typeset.names import braced


class Level(IntEnum):
    """How tightly a piece of a formula holds together."""

    SUM = 0  # a + b
    SIGNED = 1  # -a b
    INFIX = 2  # A ⊗ B
    OPEN = 3  # ∑ a, which would swallow a factor after it
    PRODUCT = 4
    FACTOR = 5  # a fraction or a power, which takes no further script
    ATOM = 6


Piece = tuple[str, Level]
# What other modules print, such as integrals and laws. Each gives None for a term that is not its own.
NOTATIONS: list[Callable[[TermPrinter, Term], Piece | None]] = []

SIGNS: dict[Sign, str] = {
    "=": "=", "≠": r"\ne", "<": "<", "≤": r"\le", ">": ">", "≥": r"\ge", "≈": r"\approx",
    "≺": r"\prec", "⪯": r"\preceq", "≻": r"\succ", "⪰": r"\succeq",
}  # fmt: skip
_TRIGONOMETRIC = ("sin", "cos", "tan", "sinh", "cosh", "tanh")
# The names of functions; the second is for where the first is a letter.
_COMMANDS = {
    "sign": (r"\operatorname{sign}",), "erf": (r"\operatorname{erf}",), "gamma": (r"\Gamma",),
    "beta": ("B", r"\mathrm{B}"), "digamma": (r"\psi", r"\operatorname{digamma}"),
    "trigamma": (r"\psi'", r"\operatorname{trigamma}"), "normal_cdf": (r"\Phi", r"\operatorname{pnorm}"),
    "normal_pdf": (r"\phi", r"\varphi"),
}  # fmt: skip
_NORMS = {"euclidean": "", "spectral": "_2", "1": "_1", "inf": r"_\infty", "max": r"_{\max}", "nuclear": "_*"}
_IDENTITIES = ("I", r"\mathbf{I}", r"\mathbb{I}", r"\mathrm{Id}")
_SLOTS = re.compile(r"\{([^_]+)_\{(.+)\}\}")  # a family such as x_{i1}, with a dot for each running index
_PLACE = re.compile(r"§#(\d+)|§\d*")  # in the name of an atom, for the argument with this number
_TWIN = re.compile(r"\{(\\?[A-Za-z]+(?:\{[^_^]*\})?)\}")  # {N}, the name of the family N_k beside a letter N
_TALL = re.compile(r"\\(frac|sum|prod|int|begin|binom|lim|left)(?![a-z])")


def fenced(body: str, left: str = "(", right: str = ")") -> str:
    if _TALL.search(body):
        return rf"\left{left} {body} \right{right}"
    return f"{left} {body} {right}" if left[0] == "\\" else f"{left}{body}{right}"


def number_latex(value: Fraction) -> str:
    size = abs(value)
    digits = str(size) if size.denominator == 1 else rf"\frac{{{size.numerator}}}{{{size.denominator}}}"
    return f"-{digits}" if value < 0 else digits


def pmatrix(rows: list[list[str]]) -> str:
    return r"\begin{pmatrix} " + r" \\ ".join(" & ".join(row) for row in rows) + r" \end{pmatrix}"


def variables_in(*roots: Term) -> list[Term]:
    """The symbols, sizes and indices, whether free or bound."""
    bound = [node.args[at] for node in subterms(*roots) for at in BINDERS.get(node.op, ())]
    return list(dict.fromkeys([*(variable for root in roots for variable in root.free), *bound]))


def _has_script(latex: str, marks: str) -> bool:
    depth = 0
    for character in latex:
        depth += (character == "{") - (character == "}")
        if not depth and character in marks:
            return True
    return False


class TermPrinter:
    """Prints the terms of one statement. An operator with no name in its row has a method `_op`.

    When `brief`, it writes U_m for a leading slice and leaves off the sizes that a person would infer.
    `letters` are the names in use around the statement. No customary sign is spelled like one of them.
    """

    def __init__(self, *roots: Term, brief: bool = False, letters: Iterable[str] = ()) -> None:
        self.brief = brief
        self.names = {*letters, *(variable.name for variable in variables_in(*roots))}
        nodes = list(subterms(*roots)) if brief else []
        leading = {node: name for node in nodes if (name := self._leading_name(node))}
        taken = [*self.names, *leading.values()]
        self.short = {node: name for node, name in leading.items() if taken.count(name) == 1}
        self.bare_ones = len({side for n in nodes if n.op == "ones" for side in n.shape} - {UNIT}) == 1

    def __call__(self, term: Term, level: Level = Level.SUM) -> str:
        latex, own = self.piece(term)
        return latex if own >= level else fenced(latex)

    def piece(self, term: Term) -> Piece:
        if term.op in MATRIX_FUNCTIONS:
            return self._matrix_function(term)
        for notation in NOTATIONS:
            if (found := notation(self, term)) is not None:
                return found
        piece: Piece = getattr(self, "_" + term.op)(term)
        return piece

    def beside(self, term: Term, *others: Term) -> str:
        """A zero needs no size beside something that has one."""
        is_clear = self.brief or not all(map(build.is_zero, others))
        return "0" if term.op == "zeros" and is_clear else self(term)

    def listed(self, terms: tuple[Term, ...]) -> str:
        return ", ".join(map(self, terms))

    def size(self, size: Size, level: Level = Level.SUM) -> str:
        return self(build.size_term(size), level)

    def shape(self, shape: Shape) -> str:
        """As a script: the length of a column, or both dimensions."""
        return braced(self.size(shape.rows) if shape.cols == UNIT else self.dimensions(shape))

    def dimensions(self, shape: Shape) -> str:
        return r" \times ".join(self.size(side, Level.PRODUCT) for side in shape)

    def _number(self, term: Term) -> Piece:
        latex = term.style or number_latex(term.data)
        return latex, Level.SIGNED if term.data < 0 else Level.FACTOR if "frac" in latex else Level.ATOM

    def _constant(self, term: Term) -> Piece:
        euler = r"\mathrm{e}" if "e" in self.names else "e"
        return {"pi": r"\pi", "e": euler, "inf": r"\infty"}[term.data], Level.ATOM

    def _symbol(self, term: Term) -> Piece:
        name = twin[1] if (twin := _TWIN.fullmatch(term.name)) else _PLACE.sub(r"\\cdot ", term.name)
        return name, Level.FACTOR if _has_script(name, "^'") else Level.ATOM

    _size = _index = _symbol

    def _identity(self, term: Term) -> Piece:
        script = "_" + braced(self.size(term.shape.rows))
        letter = next((name for name in _IDENTITIES if self.names.isdisjoint((name, name + script))), "I")
        return letter + script, Level.ATOM

    def _zeros(self, term: Term) -> Piece:
        return f"0_{self.shape(term.shape)}", Level.ATOM

    def _ones(self, term: Term) -> Piece:
        if term.shape.rows == UNIT != term.shape.cols:
            return self._transpose(build.transpose(build.ones(term.shape.transposed)))
        if self.bare_ones and UNIT not in term.shape:
            return r"\mathbf{1} \mathbf{1}^T", Level.FACTOR
        bare = self.bare_ones and term.shape.cols == UNIT
        return r"\mathbf{1}" + ("" if bare else f"_{self.shape(term.shape)}"), Level.ATOM

    def _add(self, term: Term) -> Piece:
        latex = ""
        for summand in term.args:
            part, level = self.piece(summand)
            if summand.op == "zeros":
                part = self.beside(summand, *term.args)
            elif level in (Level.SUM, Level.INFIX):
                part = fenced(part)
            latex += part if not latex else f" - {part[1:]}" if level == Level.SIGNED else f" + {part}"
        return latex, Level.SUM

    def _neg(self, term: Term) -> Piece:
        return "-" + self(term.args[0], Level.OPEN), Level.SIGNED

    def _mul(self, term: Term) -> Piece:
        latex, result = "", Level.PRODUCT
        for position, factor in enumerate(term.args):
            part, level = self.piece(factor)
            following = term.args[position + 1] if position + 1 < len(term.args) else None
            if level == Level.SIGNED and factor.op == "number" and not position:
                result = Level.SIGNED
            elif level == Level.OPEN and following is None and factor.op != "mul":
                result = min(result, Level.OPEN)
            elif level == Level.OPEN and (closed := self._trigonometric(factor, closed=True)):
                part = part if following and self._trigonometric(following) else closed
            elif level < Level.FACTOR:
                part = fenced(part)
            after_digit = position and term.args[position - 1].op == "number"
            if latex and (part[0].isdigit() or (after_digit and part.startswith(r"\frac"))):
                latex += r" \cdot"
            elif latex and factor.op == "expect":
                latex += r" \,"
            latex += f" {part}"
        return latex[1:], result

    def _div(self, term: Term) -> Piece:
        top, bottom = map(self, term.args)
        if re.match(r"d (?![-+])", bottom):  # d y over d x would be a derivative
            top = re.sub(r"^d(?=$|[ ^])", "(d)", top)
        return rf"\frac{{{top}}}{{{bottom}}}", Level.FACTOR

    def _raised(self, base: Term, script: str) -> Piece:
        return f"{self(base, Level.ATOM)}^{braced(script)}", Level.FACTOR

    def _power(self, term: Term) -> Piece:
        if latex := self._trigonometric(term):
            return latex, Level.OPEN if term.args[0].args[0].op == "symbol" else Level.FACTOR
        exponent = re.sub(r"^(-?)\\frac\{(\d+)\}\{(\d+)\}$", r"\1\2/\3", self(term.args[1]))
        if exponent == "T" and not all(part.is_scalar for part in subterms(term.args[0])):
            exponent = r"1 \cdot T"  # on a matrix, a bare T is taken for a transpose
        return self._raised(term.args[0], exponent)

    def _inverse(self, term: Term) -> Piece:
        return self._raised(term.args[0], "-1")

    def _transpose(self, term: Term) -> Piece:
        mark = r"\top" if "T" in self.names or term.args[0].op == "number" else "T"
        if term.args[0].op == "expect":
            return f"{self(term.args[0])}^{mark}", Level.FACTOR
        return self._raised(term.args[0], mark)

    def _group(self, term: Term) -> Piece:
        return fenced(self(term.args[0])), Level.ATOM

    def _matrix_function(self, term: Term) -> Piece:
        operand = self(term.args[0])
        is_fenced = term.args[0].op in ("block", "table")
        return MATRIX_FUNCTIONS[term.op] + (operand if is_fenced else fenced(operand)), Level.FACTOR

    def _eigenvalue(self, term: Term) -> Piece:
        return rf"\lambda_{{\{term.data}}}{fenced(self(term.args[0]))}", Level.FACTOR

    def _pseudoinverse(self, term: Term) -> Piece:
        return self._raised(term.args[0], "+")

    def _exponential(self, term: Term) -> Piece:
        return self._raised(build.EULER, self(term.args[0]))

    def _analytic(self, term: Term) -> Piece:
        return "\\" + term.data + fenced(self(term.args[0])), Level.FACTOR

    def _of_spectrum(self, term: Term) -> Piece:
        values = self(build.operation("spectrum", term.args))
        if term.data == "radius":
            return rf"\max {fenced(values, '|', '|')}", Level.OPEN
        return (r"\sum " if term.data == "sum" else r"\prod ") + values, Level.OPEN

    def _p_norm(self, term: Term) -> Piece:
        return fenced(self(term.args[0]), r"\lVert", r"\rVert") + "_" + braced(self(term.args[1])), Level.ATOM

    def _norm(self, term: Term) -> Piece:
        frobenius = term.data == "euclidean" and UNIT not in term.args[0].shape
        script = "_F" if frobenius else _NORMS[term.data]
        return fenced(self(term.args[0]), r"\lVert", r"\rVert") + script, Level.ATOM

    def _kron(self, term: Term) -> Piece:
        sign = r" \otimes " if term.op == "kron" else r" \odot "
        return sign.join(self(arg, Level.FACTOR) for arg in term.args), Level.INFIX

    _hadamard = _kron

    def _block(self, term: Term) -> Piece:
        rows = build.block_rows(term)

        def cell(row: tuple[Term, ...], at: int) -> str:
            sized_by_row = not all(map(build.is_zero, row))
            return (
                self.beside(row[at], *(other[at] for other in rows))
                if sized_by_row or self.brief
                else self(row[at])
            )

        return pmatrix([[cell(row, at) for at in range(len(row))] for row in rows]), Level.ATOM

    def _table(self, term: Term) -> Piece:
        body, row, column = term.args

        def positions(side: Size) -> list[Term | None]:
            if side.constant is not None and side.constant <= 3:
                return [build.number(at + 1) for at in range(side.constant)]
            return [build.ONE, None, build.size_term(side)]

        def ends(entry: tuple[Term, Term], shape: Shape, index: Term, side: Size) -> list[str]:
            """The first and the last vector, if the table is a dotted row or column of vectors."""
            vector = body.args[0] if body.op == "entry" and body.args[1:] == entry else body
            is_whole = vector.shape == shape and index in vector.free and {*entry}.isdisjoint(vector.free)
            if vector is body or not is_whole or None not in positions(side):
                return []
            return [self(substitute(vector, {index: at})) for at in (build.ONE, build.size_term(side))]

        height, width = term.shape
        if found := ends((row, build.ONE), Shape(height, UNIT), column, width):
            return pmatrix([[found[0], r"\cdots", found[1]]]), Level.ATOM
        if found := ends((build.ONE, column), Shape(UNIT, width), row, height):
            return pmatrix([[found[0]], [r"\vdots"], [found[1]]]), Level.ATOM

        def cell(i: Term | None, j: Term | None) -> str:
            if i is None or j is None:
                return r"\cdots" if i else r"\vdots" if j else r"\ddots"
            return self(substitute(body, {row: i, column: j}))

        rows, columns = map(positions, term.shape)
        return pmatrix([[cell(i, j) for j in columns] for i in rows]), Level.ATOM

    def _subscripted(self, base: Term, scripts: list[str]) -> Piece:
        latex, level = self.piece(base)
        script = braced(("" if all(len(s) == 1 and s.isalnum() for s in scripts) else ",").join(scripts))
        hidden = f"{latex}_{script}" in self.names or f"{latex}_{{{script}}}" in self.names
        if level < Level.ATOM or hidden or _has_script(latex, "_") or base.op in ("number", "function"):
            latex = fenced(latex)
        return f"{latex}_{script}", Level.ATOM

    def _entry(self, term: Term) -> Piece:
        matrix, row, column = term.args
        if matrix.op == "derivative" and matrix.args[0].is_scalar and matrix.args[1] is matrix.args[2]:
            part = self(build.entry(matrix.args[1], row, column))
            return rf"\frac{{\partial}}{{\partial {part}}} {self(matrix.args[0], Level.FACTOR)}", Level.OPEN
        is_column = matrix.shape.cols == UNIT and column is build.ONE
        return self._subscripted(matrix, [self(row)] if is_column else [self(row), self(column)])

    def _slice(self, term: Term) -> Piece:
        if term in self.short:
            return self.short[term], Level.ATOM
        spans = [self._span(term, axis) for axis in (0, 1)]
        is_column = term.args[0].shape.cols == UNIT and spans[1] == ":" and ":" in spans[0][1:]
        return self._subscripted(term.args[0], spans[:1] if is_column else spans)

    def _span(self, term: Term, axis: int) -> str:
        first, last = term.args[1 + 2 * axis : 3 + 2 * axis]
        if first is build.ONE and build.as_size(last) == term.args[0].shape[axis]:
            return ":"
        return self(first) if first is last else f"{self(first)}:{self(last)}"

    @staticmethod
    def _leading_name(term: Term) -> str:
        """U_m, for the first m columns of U or its leading m×m block."""
        if term.op != "slice":
            return ""
        matrix, top, bottom, left, right = term.args
        is_plain = matrix.op == "symbol" and not _has_script(matrix.name, "_^'") and right.op == "size"
        is_leading = top is left is build.ONE and (bottom is right or term.shape.rows == matrix.shape.rows)
        return f"{matrix.name}_{braced(right.name)}" if is_plain and is_leading else ""

    def _delta(self, term: Term) -> Piece:
        return self._subscripted(build.symbol(r"\delta"), [self(arg) for arg in term.args])

    def _sum(self, term: Term) -> Piece:
        body, index, first, last = term.args
        sign = r"\sum" if term.op == "sum" else r"\prod"
        return (
            f"{sign}_{{{index.name}={self(first)}}}^{braced(self(last))} {self(body, Level.OPEN)}",
            Level.OPEN,
        )

    _product = _sum

    def _limit(self, term: Term) -> Piece:
        body, variable, target = term.args
        goal = f"{self(target, Level.ATOM)}^{term.data}" if term.data else self(target)
        return rf"\lim_{{{self(variable)} \to {goal}}} {self(body, Level.OPEN)}", Level.OPEN

    def _trigonometric(self, term: Term, closed: bool = False) -> str:
        """`cos α` or `cos² α`, with brackets if `closed` or if it needs them; empty for any other term."""
        script = ""
        if term.op == "power" and term.args[1].op == "number" and term.args[1].data in range(2, 10):
            term, script = term.args[0], f"^{term.args[1].data}"
        if term.op != "function" or term.data not in _TRIGONOMETRIC:
            return ""
        angle = self(term.args[0])
        return f"\\{term.data}{script}" + (
            fenced(angle) if closed or term.args[0].op != "symbol" else f" {angle}"
        )

    def _function(self, term: Term) -> Piece:
        first = term.args[0]
        match term.data:
            case "sqrt":
                return rf"\sqrt{{{self(first)}}}", Level.FACTOR
            case "abs":
                return fenced(self(first), r"\lvert", r"\rvert"), Level.ATOM
            case "factorial":
                return self(first, Level.ATOM) + "!", Level.FACTOR
            case "binomial":
                return rf"\binom{{{self(first)}}}{{{self(term.args[1])}}}", Level.ATOM
        if latex := self._trigonometric(term):
            return latex, Level.OPEN if first.op == "symbol" else Level.FACTOR
        names = _COMMANDS.get(term.data, ("\\" + term.data,))
        name = names[-1] if names[0].rstrip("'") in self.names else names[0]
        return name + fenced(self.listed(term.args)), Level.FACTOR

    def _apply(self, term: Term) -> Piece:
        head, arguments = term.args[0], term.args[1:]
        if term.style == "subscript":
            if (slots := _SLOTS.fullmatch(head.name)) and slots[2].count(r"\cdot") == len(arguments):
                scripts = iter(map(self, arguments))
                filled = (next(scripts) if part == r"\cdot" else part for part in slots[2].split())
                return self._subscripted(build.symbol(slots[1]), list(filled))
            return self._subscripted(head, [self(argument) for argument in arguments])
        if term.style == "superscript":
            return f"{head.name}^{{({self.listed(arguments)})}}", Level.FACTOR
        if head.op == "symbol" and head.data.pattern.count("§") == len(arguments):
            printed = map(self, arguments)
            return head.name + fenced(re.sub("§", lambda _: next(printed), head.data.pattern)), Level.FACTOR
        placed = {arguments[int(place)] for place in _PLACE.findall(head.name) if place}
        name = _PLACE.sub(lambda place: self(arguments[int(place[1])]) if place[1] else r"\cdot", head.name)
        is_shown = all(part in placed or (part.op == "symbol" and part.name in name) for part in arguments)
        if is_shown and (placed or name.endswith(")")):
            return name, Level.FACTOR  # an atom, whose text shows its letters already
        return name + fenced(self.listed(arguments)), Level.FACTOR

    def _conditioned(self, term: Term, count: int) -> str:
        given = term.args[count:]
        return self.listed(term.args[:count]) + (rf" \mid {self.listed(given)}" if given else "")

    def _expect(self, term: Term) -> Piece:
        return r"\mathbb{E}" + fenced(self._conditioned(term, 1), "[", "]"), Level.FACTOR

    def _var(self, term: Term) -> Piece:
        return r"\operatorname{Var}" + fenced(self._conditioned(term, 1)), Level.FACTOR

    def _cov(self, term: Term) -> Piece:
        return r"\operatorname{Cov}" + fenced(self._conditioned(term, 2)), Level.FACTOR

    def _derivative(self, term: Term) -> Piece:
        body, variable, point = term.args
        order = ""
        if body.op == "derivative" and body.args[1:] == (variable, variable) and body.args[0].is_scalar:
            body, order = body.args[0], "^2"
        if body.is_scalar and not variable.is_scalar:
            operator = rf"\nabla_{braced(self(variable))}{order}"
        else:
            operator = rf"\frac{{\partial{order}}}{{\partial {self(variable, Level.ATOM)}{order}}}"
        latex = f"{operator} {self(body, Level.FACTOR)}"
        if point is variable or (calculus.is_dummy(variable) and self(point) == self(variable)):
            return latex, Level.OPEN
        return rf"\left. {latex} \right|_{{{self(variable)} = {self.beside(point, variable)}}}", Level.OPEN
