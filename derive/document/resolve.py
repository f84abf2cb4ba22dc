"""Decides what the notation means, given the names that have been introduced."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction

from derive.document import calculus, dots, nodes, products, sums
from derive.document.expr import Expr, Letter, NotationError, Style, UndeclaredError, fixed, named, number
from derive.document.lowering import Lowering
from derive.document.nodes import Lexicon, bare, family_key, items, split_indices
from derive.document.shapes import Shapes
from derive.read import Node, spell
from derive.terms import SCALAR, UNIT, Shape, Size, UnsupportedError, build

_CONSTANTS = {"e": build.EULER, r"\mathrm{e}": build.EULER, r"\pi": build.PI, r"\infty": build.INFINITY}
_NORMS = {"2": "spectral", "F": "euclidean", r"\mathrm{F}": "euclidean", "1": "1", r"\infty": "inf"}
_MADE = "§"
_MOST_DIGITS = 1000


class Resolver:
    """Reads with declared names only. A subclass can go on where this raises `UndeclaredError`.

    Where the notation has two readings, `either` takes the usual one unless its kind is in `turned`.
    """

    is_loose = False  # whether the author's own habits count for more than the letter of the notation

    def __init__(self, names: Callable[[str], Letter | None], lexicon: Callable[[], Lexicon]) -> None:
        self.names, self.lexicon = names, lexicon
        self.shapes = Shapes()
        self.local: dict[str, Letter] = {}
        self.counts: dict[str, Letter] = {}  # the sizes and indices that needed no declaration
        self.ranges: dict[str, tuple[Expr, Expr]] = {}  # the last limits of each index
        self.turned: frozenset[str] = frozenset()
        self.doubts: dict[str, None] = {}
        self.is_open = False  # whether any size is left to unification
        self.is_random: Callable[[str], bool] = lambda name: False
        self._made: list[Expr] = []

    def either(self, kind: str) -> bool:
        self.doubts[kind] = None
        return kind in self.turned

    def fresh(self, *, wide: bool = False, proper: bool = False) -> Size:
        self.is_open = True
        return self.shapes.fresh(wide=wide, proper=proper)

    def find(self, name: str) -> Letter | None:
        return self.local.get(name) or self.names(name) or self.counts.get(name)

    @contextmanager
    def binding(self, *letters: Letter) -> Iterator[None]:
        outer, self.local = self.local, self.local | {letter.name: letter for letter in letters}
        try:
            yield
        finally:
            self.local = outer

    def standing_for(self, expr: Expr) -> Node:
        """A node for what has been resolved already, so that scripts can be put on it."""
        self._made.append(expr)
        return nodes.made("symbol", text=f"{_MADE}{len(self._made) - 1}")

    # What a subclass can infer.

    def unknown(self, node: Node) -> Expr:
        raise UndeclaredError(f"{spell(node)} is not declared")

    def unknown_member(self, node: Node) -> Expr:
        return self.unknown(node)

    def unknown_call(self, head: Node, bracket: Node) -> Expr | None:
        return None

    def out_of_scope(self, node: Node, what: str) -> Expr:
        raise UndeclaredError(f"{what} is out of scope")

    def is_free(self, name: str) -> bool:
        """Whether a letter such as E or e can have its customary meaning."""
        return self.find(name) is None

    def is_transposing_prime(self, operand: Node) -> bool:
        letter = self.find(spell(operand)) if nodes.is_name(operand) else None
        return not nodes.is_name(operand) or (letter is not None and letter.shape != SCALAR)

    def could_be_partitioned(self, name: Node) -> bool:
        letter = self.find(spell(name))
        return letter is not None and len(letter.shape.rows.parts) > 1

    def identity(self) -> Expr:
        order = self.fresh(wide=True)
        return Expr("identity", shape=Shape(order, order))

    def derivative(self, body: Expr, variable: Expr, point: Expr, node: Node) -> Expr:
        return Expr("derivative", body, variable, point)

    def averages_over_all(self, script: Node) -> bool:
        """Whether a subscript on E only says what is random."""
        return False

    def over_set(self, name: str, collection: Node | None) -> tuple[Letter, Expr]:
        """The index of a sum over a set, and what the bound letter stands for."""
        raise UndeclaredError("a sum over a set is out of scope")

    def is_element(self, name: str) -> bool:
        """Whether a sum over this letter, with no range, is over a set."""
        return False

    def is_word(self, letters: str) -> bool:
        """Whether a run of italic letters is one name."""
        return self.names(letters) is not None

    def compound_name(self, factors: Sequence[Node]) -> Node | None:
        """The one name that the first two factors make, if they do."""
        return None

    def is_running(self, name: str) -> bool:
        """Whether a letter could be the index of a sum that does not name one."""
        letter = self.find(name)
        return letter.is_index if letter else len(name) == 1 and name not in self.lexicon().sizes

    def open_range(self, name: str) -> Size:
        return self.fresh()

    def limit_variable(self, node: Node) -> Letter:
        return Letter.of(build.symbol(spell(node)))

    # The notation itself.

    def __call__(self, node: Node) -> Expr:
        match node.kind:
            case "number":
                return _number(node.text)
            case "symbol" | "accent":
                return self._name(node)
            case "product" | "operator" | "big" | "derivative":
                return products.resolve(self, nodes.factors(node))
            case "add":
                return self._add(node)
            case "neg":
                return Expr("neg", self(node.args[0]))
            case "pm" | "mp":
                return Expr("pm", self(node.args[0]), data=1 if node.kind == "pm" else -1)
            case "frac":
                return Expr("div", *map(self, node.args))
            case "factorial" if node.args[0].kind == "factorial":
                raise UnsupportedError("a double factorial")
            case "binom" | "factorial":
                name = "binomial" if node.kind == "binom" else "factorial"
                return Expr("function", *map(self, node.args), data=name)
            case "root" if len(node.args) == 1:
                return Expr("function", self(node.args[0]), data="sqrt")
            case "root":
                return Expr("power", self(node.args[0]), Expr("div", number(1), self(node.args[1])))
            case "sub":
                return self._known(node) or self._sub(node)
            case "sup":
                return self._known(node) or self._sup(node)
            case "transpose":
                return self.transposed(node.args[0])
            case "prime":
                is_transpose = self._known(node) is None and self.is_transposing_prime(node.args[0])
                if not is_transpose:
                    return self._name(node)
                operand = self.transposed(node.args[0])
                return operand if nodes.is_name(node.args[0]) else Expr("transpose", *operand.args, data="′")
            case "group" | "brace":
                return self._group(node)
            case "bars":
                return Expr("bars", self(node.args[0]))
            case "norm":
                letter = self.find(spell(nodes.core(node.args[0])))
                is_matrix = letter is not None and letter.term is not None and UNIT not in letter.shape
                kind = "spectral" if is_matrix and self.either("‖A‖") else "euclidean"
                return Expr("norm", self(node.args[0]), data=kind)
            case "matrix":
                return dots.matrix(self, [list(row.args) for row in node.args])
            case "at":
                return calculus.evaluated(self, node)
            case "opaque":
                return self.out_of_scope(node, f"`{node.text[:40]}`")
            case "error":
                raise NotationError(node.text)
            case "missing":
                raise NotationError("a side or an operand is missing")
        raise NotationError(f"{_NO_VALUE.get(node.kind, 'a sign')} where a value should be")

    def side(self, node: Node) -> Expr:
        """A side of a relation, which the next one may share."""
        return self(node)

    def transposed(self, node: Node) -> Expr:
        return Expr("transpose", self(node))

    def _known(self, node: Node) -> Expr | None:
        """A name that was introduced as a whole, unless a sum binds a letter in its scripts."""
        if node.kind == "symbol":
            letter = self.find(node.text)
        elif nodes.core(node).kind not in ("symbol", "accent") or any(
            self.local[name].is_index for name in nodes.symbols(node) if name in self.local
        ):
            return None
        else:
            letter = self.find(spell(node))
        if letter is not None and letter.parameters:  # a function without its arguments has its own
            arguments = [self(nodes.made("symbol", text=parameter.name)) for parameter in letter.parameters]
            return Expr("member", *arguments, data=(letter, "call", None))
        return None if letter is None else named(letter)

    def _name(self, node: Node) -> Expr:
        name = node.text
        if name.startswith(_MADE):
            return self._made[int(name[1:])]
        if known := self._known(node):
            return known
        if name in nodes.ONES:
            return Expr("ones", shape=Shape(self.fresh(proper=True), UNIT))
        if name in nodes.ZEROS:
            return self.zeros()
        if name in nodes.IDENTITY and self.is_free(name):
            return self.identity()
        if name in _CONSTANTS and self.is_free(name):
            return fixed(_CONSTANTS[name])
        return self._count(node) or self.unknown(node)

    def zeros(self) -> Expr:
        return Expr("zeros", shape=Shape(self.fresh(wide=True), self.fresh(wide=True)))

    def _count(self, node: Node, *, is_script: bool = False) -> Expr | None:
        name, lexicon = spell(node), self.lexicon()
        if name in lexicon.sizes:
            self.counts[name] = Letter.of(build.size(name))
        elif node.kind == "symbol" and (is_script or name in lexicon.ranged):
            self.counts[name] = Letter.of(build.index(name))
        else:
            return None
        return named(self.counts[name])

    def _add(self, node: Node) -> Expr:
        terms = sums.with_sums_extended(self, node.args)
        if any(_is_dots(term) for term in terms):
            return dots.series(self, terms, "sum")
        return Expr("add", *map(self, terms)) if len(terms) > 1 else self(terms[0])

    def _group(self, node: Node) -> Expr:
        content = node.args[0]
        if node.text == "<":
            parts = list(map(self, items(content)))
            if len(parts) == 2:
                return Expr("trace", Expr("mul", Expr("transpose", parts[0]), parts[1]))
            return Expr("expect", parts[0]) if len(parts) == 1 else self.out_of_scope(node, "this bracket")
        if content.kind in ("list", "range"):
            if node.text == "{":
                return self.out_of_scope(node, "a set")
            cells = list(content.args)
            if content.kind == "range":
                cells.insert(1, nodes.made("dots"))
            if node.text == "(" and self.either("(a, b)"):  # a tuple may be a column
                return dots.matrix(self, [[cell] for cell in cells])
            return dots.matrix(self, [cells])
        if content.kind == "given":  # (A | B)
            return dots.matrix(self, [list(content.args)])
        if content.kind == "product" and any(arg.kind == "dots" for arg in content.args):
            return dots.row_or_series(self, content.args, is_bracketed=True)
        return self(content)

    def size(self, node: Node) -> Size:
        """A dimension. Its letters are sizes, unless they are declared as something else."""
        for name, _ in nodes.names_in_size(node):
            if self.find(name) is None:
                self.counts[name] = Letter.of(build.size(name))
        expr = self(node)
        if any(part.op in ("letter", "member") and not _is_size(part) for part in expr.walk()):
            raise NotationError(f"{spell(node)} is not a size")
        if (size := build.as_size(Lowering(self.shapes)(expr))) is None:
            raise NotationError(f"{spell(node)} is not a sum or a product of sizes")
        return size

    def dimensions(self, scripts: Sequence[Node]) -> Shape:
        """The shape written n, n × p or n, p."""
        sides: list[list[Node]] = [[]]
        for script in scripts:
            for part in _times_separated(bare(script)):
                sides += [[]] if part is None else []
                sides[-1] += [] if part is None else [part]
            sides.append([])
        sides.pop()
        if len(sides) > 2 or not all(sides):
            raise NotationError("a shape has one or two dimensions")
        return Shape.of(*(self.size(nodes.joined(side)) for side in sides))

    def index(self, node: Node) -> Expr | None:
        """An integer in a script, or None if the script is part of a name."""
        node = bare(node)
        if node.kind == "slice":
            first, last = (None if end.kind == "missing" else self._bound(end) for end in node.args)
            return Expr("span", data=(first or UNIT, last))
        if node.kind == "mark" and node.text in ("+", "-"):  # a positive part, and no whole row
            return None
        if node.kind == "mark" or (node.kind, node.text) == ("infix", "cdot"):
            return Expr("span", data=(UNIT, None))
        if not self.is_index(node):
            return None
        for part in node.walk():
            if part.kind == "symbol" and self.find(part.text) is None and node.kind != "sub":
                self._count(part, is_script=True)
        return self(node)

    def _bound(self, node: Node) -> Size:
        if node.kind == "symbol" and (letter := self.find(node.text)) and letter.term and letter.is_index:
            raise UnsupportedError("a slice that ends at an index")
        return self.size(node)

    def is_index(self, node: Node) -> bool:
        if node.kind in ("add", "neg", "product", "group"):
            return all(map(self.is_index, node.args))
        if node.kind == "number":
            return node.text.isdigit()
        letter = self.find(spell(node)) if nodes.is_name(node) else None
        if letter is None:
            return len(node.text) == 1 or (nodes.is_name(node) and spell(node) in self.lexicon().sizes)
        return letter.is_count

    def indices(self, scripts: Sequence[Node]) -> list[Expr] | None:
        found = [self.index(script) for script in scripts]
        return None if None in found else [index for index in found if index]

    def _family(self, base: Node, style: Style, scripts: Sequence[Node]) -> Expr | None:
        for parts in (split_indices(scripts), scripts, split_indices(scripts, digits=True)):
            family = self.find(family_key(spell(base), style, len(parts)))
            if family is not None and (indices := self.indices(parts)):
                return Expr("member", *indices, data=(family, style, None))
        return None

    def _sub(self, node: Node) -> Expr:
        base, scripts = bare(node.args[0]), node.args[1:]
        if base.kind == "group" and base.text == "<":
            return (
                self(base) if self.averages_over_all(scripts[0]) else self.out_of_scope(node, "this average")
            )
        if base.kind == "norm":
            if (kind := _NORMS.get(spell(scripts[0]))) is None:
                return self.out_of_scope(node, "this norm")
            return Expr("norm", self(base.args[0]), data=kind)
        if (member := self._family(base, "subscript", scripts)) is not None:
            return member
        if base.kind in ("symbol", "number") and (sized := self._sized(base.text, scripts)):
            return sized
        if base.kind == "number":
            return self.out_of_scope(node, "a number in another base")
        if nodes.is_name(base) and not base.text.startswith(_MADE):
            letter = self.find(spell(base))
            if letter is None or letter.shape == SCALAR or letter.term is None:
                return self._count(node) or self.unknown_member(node)
            is_vector = UNIT in letter.shape
            parts = scripts if is_vector else split_indices(scripts, digits=True)
            indices = None if len(parts) > 2 or spell(parts[0]) == "0" else self.indices(parts)
            if is_vector and parts[0].kind == "product" and parts[0].args[0].kind != "number":
                indices = None
            return Expr("select", named(letter), *indices) if indices else self.unknown(node)
        letters = (name for script in scripts for name in nodes.symbols(script))
        is_entry = all(self.find(n) or self.is_running(n) or n in self.lexicon().sizes for n in letters)
        indices = self.indices(split_indices(scripts, digits=True)) if is_entry else None
        return Expr("select", self(base), *indices) if indices else self.out_of_scope(node, "this subscript")

    def _sized(self, name: str, scripts: Sequence[Node]) -> Expr | None:
        """I, the ones and zero with their sizes, and Kronecker's delta."""
        if name in nodes.ONES or name in nodes.ZEROS or name in ("0", "1"):
            op = "ones" if name in nodes.ONES or name == "1" else "zeros"
            is_pair = len(pair := split_indices(scripts)) == 2 and all(map(nodes.is_name, pair))
            is_matrix = is_pair and self.either("0_{np}") != self.is_loose
            return Expr(op, shape=self.dimensions(pair if is_matrix else scripts))
        if (name not in nodes.IDENTITY and name != r"\delta") or not self.is_free(name):
            return None
        parts = split_indices(scripts)
        is_pair = len(parts) == 2 and not self.lexicon().sizes.issuperset(map(spell, parts))
        if (name == r"\delta" or is_pair) and len(parts) == 2 and (indices := self.indices(parts)):
            return Expr("delta", *indices)
        if name == r"\delta":
            return None
        order = self.dimensions(scripts)
        if order.cols not in (UNIT, order.rows):
            raise UnsupportedError("an identity matrix that is not square")
        return Expr("identity", shape=Shape(order.rows, order.rows))

    def _sup(self, node: Node) -> Expr:
        base, script = node.args[0], bare(node.args[1])
        if (parts := nodes.member_parts(node)) and nodes.is_name(base):
            if (member := self._family(*parts)) is not None:
                return member
            if parts[2][0].kind != "add" or self.find(spell(base)) is None:
                return self.unknown_member(node)
        if nodes.is_name(node) and not parts and self.find(script.text) is None:
            return self.unknown(node)
        if (swapped := self._entry_of_power(node)) is not None:
            return self(swapped)
        if re.fullmatch("[1-3]{2}", script.text) and nodes.is_name(base) and self.could_be_partitioned(base):
            return self.unknown(node)  # a block of an inverse, such as S^{12}
        if script.kind == "mark":
            return self.out_of_scope(node, f"the superscript {script.text}")
        if self._is_transpose_mark(script, base):
            return self.transposed(base)
        if script.kind == "neg" and self._is_transpose_mark(bare(script.args[0]), base):
            return Expr("transpose", Expr("inverse", self(base)))
        if script.kind == "neg" and script.args[0].text == "1":
            return Expr("inverse", self(base))
        return self._of_declared_square(base, script) or Expr("power", self(base), self(script))

    def _entry_of_power(self, node: Node) -> Node | None:
        """A^{-1}_{ij}, with the superscript typed first, is an entry of the inverse."""
        entry, script = node.args[0], node.args[-1]
        if entry.kind != "sub" or script.start > entry.args[1].start or self._known(entry):
            return None
        matrix = self.find(spell(entry.args[0]))
        if matrix is None or matrix.term is None or UNIT in matrix.shape:
            return None
        if script.kind == "number" and not self.either("A^2_{ij}"):
            return None
        raised = nodes.made("group", node._replace(args=(entry.args[0], script)), text="(")
        return entry._replace(args=(raised, *entry.args[1:]))

    def _of_declared_square(self, base: Node, script: Node) -> Expr | None:
        """σ⁴ or σ⁻², where σ² is the variable itself."""
        digits = script.args[0] if script.kind == "neg" else script
        if digits.kind != "number" or not digits.text.isdigit() or not nodes.is_name(base):
            return None
        square = self.find(spell(nodes.made("sup", base, nodes.made("number", text="2"))))
        if square is None or int(digits.text) % 2:
            return None
        half = number(int(digits.text) // 2)
        return Expr("power", named(square), Expr("neg", half) if script.kind == "neg" else half)

    def _is_transpose_mark(self, script: Node, base: Node) -> bool:
        if script.kind != "symbol" or script.text not in ("T", "t", r"\top"):
            return script.kind == "transpose" and script.args[0].kind == "missing"
        if script.text in self.local or base.kind == "number" or (base.text == "e" and self.is_free("e")):
            return False
        if self.find(script.text) is None and script.text not in self.lexicon().sizes:
            return True
        letter = self.find(spell(base)) if nodes.is_name(base) else None
        if letter is not None and letter.term is not None and not letter.shape.is_square:
            return True
        if letter is not None and letter.shape == SCALAR:
            return False
        return self.either(f"^{script.text}") != (script.text == "T")


_NO_VALUE = {
    "words": "words", "dots": "dots", "list": "a list", "range": "a range", "given": "a lone bar",
    "relation": "a relation", "slice": "a colon", "semicolon": "a semicolon",
}  # fmt: skip


def _number(text: str) -> Expr:
    if len(text) > _MOST_DIGITS:
        raise NotationError(f"a number is longer than the limit of {_MOST_DIGITS} digits")
    return fixed(build.number(Fraction(text), text if "." in text else ""))


def _is_dots(node: Node) -> bool:
    return node.kind == "dots" or (node.kind == "neg" and node.args[0].kind == "dots")


def _is_size(expr: Expr) -> bool:
    return expr.op == "letter" and expr.data.is_count and not expr.data.is_index


def _times_separated(node: Node) -> Iterator[Node | None]:
    """The factors of a shape, with None for each ×, also where it stands inside a sum: n × p + 1."""
    if node.kind == "add":
        for at, term in enumerate(node.args):
            parts = list(_times_separated(term.args[0] if term.kind == "neg" else term))
            if None in parts:
                cut = parts.index(None)
                left, right = (nodes.joined([p for p in side if p]) for side in (parts[:cut], parts[cut:]))
                left = nodes.made("neg", left) if term.kind == "neg" else left
                yield nodes.made("add", *node.args[:at], left)
                yield None
                yield nodes.made("add", right, *node.args[at + 1 :])
                return
    for factor in nodes.factors(node):
        yield None if (factor.kind, factor.text) == ("infix", "times") else factor
