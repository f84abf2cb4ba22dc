"""Decides what the notation means, given the names that have been introduced."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from fractions import Fraction
from types import MappingProxyType

from derive.elaborate.expressions import (
    binders,
    brackets,
    calculus,
    dots,
    eigenvalues,
    nodes,
    products,
    scripted,
    sizes,
    sums,
)
from derive.elaborate.expressions.analysis import (
    chances,
    conditions,
    integrals,
    laws,
    optima,
    variables,
)
from derive.elaborate.expressions.expr import (
    Expr,
    Letter,
    NotationError,
    UndeclaredError,
    fixed,
    named,
    number,
)
from derive.elaborate.expressions.lowering import Lowering
from derive.elaborate.expressions.nodes import Lexicon, bare
from derive.elaborate.expressions.scripted import MADE
from derive.elaborate.expressions.shapes import Shapes
from derive.syntax import Node, spell
from derive.terms import (
    SCALAR,
    UNIT,
    Definition,
    Fact,
    Property,
    Relation,
    Shape,
    Size,
    Term,
    UnsupportedError,
    build,
)
from derive.terms.calculus import DUMMY_TAG

_CONSTANTS = {"e": build.EULER, r"\mathrm{e}": build.EULER, r"\pi": build.PI, r"\infty": build.INFINITY}
_MOST_DIGITS = 1000
ROW_GRADIENT, TRANSPOSED_JACOBIAN = "∂f/∂x", "∂y/∂x"  # the two doubts about the layout of derivatives


class Resolver:
    """Reads with declared names only. A subclass can go on where this raises `UndeclaredError`.

    Where the notation has two readings, `either` takes the usual one unless its kind is in `turned`.
    """

    is_loose = False  # whether the author's own habits count for more than the letter of the notation
    reads_analysis = True  # whether integrals, optima, conditions and densities are more than atoms

    definitions: Mapping[Term, Definition] = MappingProxyType({})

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
        self.facts_on: Callable[[Term], Sequence[Fact]] = lambda symbol: ()
        self.as_function_of: Callable[[Term, Term], Term] = lambda variable, term: term
        self.has_scales: Callable[[], bool] = lambda: False  # whether Gamma(a, b) has the scale b
        self.integrated: set[str] = set()  # the variables of the integrals so far
        self.granted: dict[Term, list[Fact]] = {}  # the range of each letter that a claim has brought in
        self.row_facts: Sequence[Relation | Property] = ()  # the "s.t." and the like of the step being read
        self.values: dict[Letter, Letter] = {}  # the unknown list of each random letter that is summed over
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
        return nodes.made("symbol", text=f"{MADE}{len(self._made) - 1}")

    def term(self, expr: Expr) -> Term:
        """The term of an expression whose letters have their shapes."""
        return Lowering(self.shapes)(expr)

    def varied_letters(self, optimum: Node, body: Node) -> list[str]:
        try:
            return list(map(spell, optima.varied(self, optimum, body)))
        except (NotationError, UnsupportedError):
            return list(nodes.symbols(body))

    # What a subclass can infer.

    def unknown(self, node: Node) -> Expr:
        raise UndeclaredError(f"{spell(node)} is not declared")

    def unknown_member(self, node: Node) -> Expr:
        return self.unknown(node)

    def unknown_call(self, head: Node, bracket: Node) -> Expr | None:
        return None

    def out_of_scope(self, node: Node, what: str) -> Expr:
        raise UndeclaredError(f"{what} is out of scope")

    def bound(self, binder: binders.Binder, what: str) -> Expr:
        return self.out_of_scope(binder.head, what)

    def is_dependent(self, name: str) -> bool:
        """Whether this is a scalar that is defined by other letters, and so may be used as their function."""
        letter = self.find(name)
        if letter is None or letter.term is None or letter.shape != SCALAR or letter.parameters:
            return False
        return letter.term in self.definitions and bool(self.definitions[letter.term].body.free)

    def is_free(self, name: str) -> bool:
        """Whether a letter such as E or e can have its customary meaning."""
        return self.find(name) is None

    def is_transposing_prime(self, operand: Node) -> bool:
        letter = self.find(spell(operand)) if nodes.is_name(operand) else None
        return not nodes.is_name(operand) or (letter is not None and letter.shape != SCALAR)

    def is_sure_of_primes(self) -> bool:
        """Whether a prime on a bracket is a transpose even where all the letters may be numbers."""
        return False

    def could_be_partitioned(self, name: Node) -> bool:
        letter = self.find(spell(name))
        return letter is not None and len(letter.shape.rows.parts) > 1

    def identity(self) -> Expr:
        order = self.fresh(wide=True)
        return Expr("identity", shape=Shape(order, order))

    def ones(self, name: str) -> Expr:
        return Expr("ones", shape=Shape(self.fresh(proper=True), UNIT))

    def is_parameter(self, name: str) -> bool:
        """Whether an undeclared letter is a variable of a function that the text gives."""
        return False

    def equations(self) -> Collection[tuple[str, str]]:
        """Each left side of the text, with each name that stands on its right."""
        return ()

    def may_be_member(self, node: Node) -> bool:
        """Whether a name such as zₖ may be one of the zⱼ, so that it cannot vary while they stay fixed."""
        return False

    def derivative(self, body: Expr, variable: Expr, point: Expr, node: Node) -> Expr:
        return Expr("derivative", body, variable, point)

    def laid_out(self, derivative: Expr, *, is_nabla: bool) -> Expr:
        """A derivative in a vector is a column or has a row for each output, unless the layout is turned."""
        if derivative.args[1].shape.cols != UNIT or derivative.args[1].shape == SCALAR:
            return derivative
        shape = self.shapes.visit(derivative.args[0])
        self.shapes.settle()
        if self.shapes.shape(shape) != SCALAR:
            is_turned = self.either(TRANSPOSED_JACOBIAN)
        else:
            is_turned = not is_nabla and self.either(ROW_GRADIENT)
        return Expr("transpose", derivative) if is_turned else derivative

    def averages_over_all(self, script: Node) -> bool:
        """Whether a subscript on E only says what is random."""
        return False

    def over_set(self, name: str, collection: Node | None) -> tuple[Letter, Expr]:
        """The index of a sum over a set, and what the bound letter stands for."""
        raise UndeclaredError("a sum over a set is out of scope")

    def is_element(self, name: str) -> bool:
        """Whether a sum over this letter, with no range, is over a set."""
        return False

    def is_function_word(self, word: Node) -> bool:
        """Whether nothing shows that this upright word is a quantity."""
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

    def bound_variable(self, node: Node, shape: Shape | None) -> Letter:
        """The variable of an integral or an optimum, where its name is no letter outside."""
        if shape is None:
            may_be_matrix = spell(node).isupper()
            shape = Shape(self.fresh(), self.fresh() if may_be_matrix else UNIT)
        return Letter(spell(node), shape, tag=DUMMY_TAG)

    def is_drawn(self, expr: Expr) -> bool:
        """Whether a random letter stands in the expression."""
        for part in expr.walk():
            letter = variables.letter_of(part)
            if letter is None or (
                self.local.get(letter.name) is letter and self.names(letter.name) is not letter
            ):
                continue
            is_member = part.op == "member"
            if self.is_random(
                nodes.family_key(letter.name, part.data[1], len(part.args)) if is_member else letter.name
            ):
                return True
        return False

    def has_bits(self) -> bool:
        """Whether information is measured in bits unless a reading turns that."""
        return False

    def is_density(self, name: str) -> bool:
        """Whether a function that nobody declared is used as a density."""
        return False

    def is_event(self, name: Node) -> bool:
        """Whether this is declared an event, or is a capital that has the words `random` and `binary`."""
        parts = nodes.member_parts(name)
        family = self.find(nodes.family_key(spell(parts[0]), parts[1], len(parts[2]))) if parts else None
        letter = self.find(spell(name)) or family
        if letter is None or letter.term is None or letter.shape != SCALAR:
            return False
        if letter.is_event is not None or letter.name.islower():
            return bool(letter.is_event)
        facts = self.facts_on(letter.term)
        return {"binary", "random"} <= {fact.quality for fact in facts if isinstance(fact, Property)}

    # The notation itself.

    def __call__(self, node: Node) -> Expr:
        match node.kind:
            case "number":
                return _number(node.text)
            case "symbol" | "accent":
                return self._name(node)
            case "product" | "operator" | "big" | "derivative" | "optimum":
                return products.resolve(self, nodes.factors(node))
            case "add":
                return eigenvalues.for_each(self, self._add(node))
            case "neg":
                return Expr("neg", self(node.args[0]))
            case "pm" | "mp":
                return Expr("pm", self(node.args[0]), data=1 if node.kind == "pm" else -1)
            case "frac":
                return eigenvalues.for_each(self, Expr("div", *map(self, node.args)))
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
                return self.known(node) or scripted.subscripted(self, node)
            case "sup":
                return self.known(node) or self.superscripted(node)
            case "transpose":
                return self.transposed(node.args[0])
            case "prime":
                is_transpose = self.known(node) is None and self.is_transposing_prime(node.args[0])
                if not is_transpose:
                    return self._name(node)
                operand = self.transposed(node.args[0])
                is_sure = nodes.is_name(node.args[0]) or self.is_sure_of_primes()
                return operand if is_sure else Expr("transpose", *operand.args, data="′")
            case "group" | "brace":
                return brackets.group(self, node)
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
            case "integral" if not self.reads_analysis:
                return self.bound(binders.of_integral(node), "an integral")
            case kind if kind in _ANALYSIS and not self.reads_analysis:
                return self.out_of_scope(node, f"`{spell(node)[:40]}`")
            case kind if kind in _ANALYSIS:
                return _ANALYSIS[kind](self, node)
            case "opaque" | "interval":
                return self.out_of_scope(node, f"`{spell(node)[:40]}`")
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

    def known(self, node: Node) -> Expr | None:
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
        if name.startswith(MADE):
            if not name[1:].isdigit():
                raise UnsupportedError("a mark on the index of a sum")
            return self._made[int(name[1:])]
        if known := self.known(node):
            return known
        if name in nodes.ONES:
            return self.ones(name)
        if name in nodes.ZEROS:
            return self.zeros()
        if name in nodes.IDENTITY and self.is_free(name):
            return self.identity()
        if name in _CONSTANTS and self.is_free(name):
            return fixed(_CONSTANTS[name])
        return self.count(node) or self.unknown(node)

    def zeros(self) -> Expr:
        return Expr("zeros", shape=Shape(self.fresh(wide=True), self.fresh(wide=True)))

    def count(self, node: Node, *, is_script: bool = False) -> Expr | None:
        name, lexicon = spell(node), self.lexicon()
        if name in lexicon.sizes:
            self.counts[name] = Letter.of(build.size(name))
        elif node.kind == "symbol" and (is_script or name in lexicon.ranged):
            self.counts[name] = Letter.of(build.index(name))
        else:
            return None
        return named(self.counts[name])

    def _add(self, node: Node) -> Expr:
        terms = sums.with_binders_extended(self, node.args)
        if self.reads_analysis:
            terms = integrals.with_bars_extended(self, terms)
        if any(_is_dots(term) for term in terms):
            return dots.series(self, terms, "sum")
        # Like 0, and unlike other numbers, − 0 fits any shape.
        terms = [term.args[0] if term.kind == "neg" and term.args[0].text == "0" else term for term in terms]
        return Expr("add", *map(self, terms)) if len(terms) > 1 else self(terms[0])

    def size(self, node: Node) -> Size:
        return sizes.size(self, node)

    def dimensions(self, scripts: Sequence[Node]) -> Shape:
        return sizes.dimensions(self, scripts)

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
        if not self.is_index(node) or (
            nodes.is_bracket(node, "(") and node.args[0].kind != "add"
        ):  # x₍₁₎ is no x₁
            return None
        for part in node.walk():
            if part.kind == "symbol" and self.find(part.text) is None and node.kind != "sub":
                self.count(part, is_script=True)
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
        return letter.is_count or self._is_whole_number(letter)

    def _is_whole_number(self, letter: Letter) -> bool:
        if letter.term is None or letter.shape != SCALAR or letter.parameters:
            return False
        return Property(letter.term, "integer") in variables.declared_bounds(self, letter)

    def indices(self, scripts: Sequence[Node]) -> list[Expr] | None:
        found = [self.index(script) for script in scripts]
        return None if None in found else [index for index in found if index]

    def superscripted(self, node: Node) -> Expr:
        return eigenvalues.for_each(self, scripted.superscripted(self, node))


_ANALYSIS: dict[str, Callable[[Resolver, Node], Expr]] = {
    "integral": integrals.integral,
    "between": integrals.bracket,
    "cases": conditions.cases,
    "indicator": conditions.indicator,
    "logic": conditions.condition,
    "probability": lambda read, node: chances.probability(read, node.args[0]),
    "law": lambda read, node: laws.law(read, node.args[0]),
}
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
