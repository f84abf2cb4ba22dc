"""Reads formulas whose letters nobody declared. Their shapes come from the products that they stand in."""

from __future__ import annotations

import re
from collections.abc import Collection, Container, Iterator, Sequence
from contextlib import contextmanager

from derive.elaborate.expressions import binders, calculus, customs, nodes
from derive.elaborate.expressions.analysis import laws, summaries, variables
from derive.elaborate.expressions.analysis.variables import letter_of
from derive.elaborate.expressions.expr import Expr, Letter, NotationError, fixed, named
from derive.elaborate.expressions.nodes import are_arguments, bare, family_key, is_bold, is_capital
from derive.elaborate.expressions.resolver import Resolver
from derive.infer.atoms import Atoms
from derive.infer.survey import Survey
from derive.syntax import Node, spell
from derive.terms import SCALAR, UNIT, Origin, Shape, Size, UnsupportedError, build

_MAY_BE_ATOMS = ("matrix", "group", "sub", "sup", "words", "integral", "probability", "indicator")
_OF_A_LETTER = re.compile(r"[fFM]_(\w)( call 1)?")


class Letters(Resolver):
    """One for each part of a document. `declared` has the directives' names at the formula being read."""

    is_loose = True
    reads_analysis = False

    def __init__(self, survey: Survey, parent: Letters | None = None) -> None:
        super().__init__(self._lookup, lambda: survey.lexicon)
        self.survey, self.parent = survey, parent
        self.table: dict[str, Letter] = {}
        self.declared: dict[str, Letter] = {}
        self.stated: dict[str, Shape] = {}  # the shapes that the text gives in so many words
        self.opaque: set[Letter] = parent.opaque if parent else set()
        self.nameless: set[Letter] = set()  # atoms, such as integrals, that no equation can define
        self.customary: set[str] = set()  # the functions that the text defines as they usually are
        self.tags: dict[str, dict[str, int]] = parent.tags if parent else {}
        self.is_guessing = True  # that a small letter is no matrix, that I is the identity, and the like
        self.atoms = Atoms(self)
        self._of_matrices: list[Shape] = []  # the values of new functions of declared matrices
        self._drawn: Container[str] = ()
        self._events: Container[str] = ()
        self.is_random = lambda key: key.partition(" ")[0] in self._drawn
        self._last_side: tuple[Node, Expr, dict[str, None]] | None = None
        if parent is not None:
            self.shapes, self.ranges = parent.shapes, dict(parent.ranges)
            self.stated = {name: shape for name, shape in parent.stated.items() if name in nodes.ONES}

    def __call__(self, node: Node) -> Expr:
        """A part that cannot be understood is an atom, so that the algebra around it is still checked."""
        try:
            return super().__call__(node)
        except (NotationError, UnsupportedError) as error:
            if node.kind not in _MAY_BE_ATOMS:
                raise
            return self.out_of_scope(node, str(error))

    @contextmanager
    def analysing(self, drawn: Container[str] = (), events: Container[str] = ()) -> Iterator[None]:
        """For as long as integrals and the like are read, with these names random."""
        self.reads_analysis, self._drawn, self._events, self._last_side = True, drawn, events, None
        try:
            yield
        finally:
            self.reads_analysis, self._drawn, self._events, self._last_side = False, (), (), None

    def bound_variable(self, node: Node, shape: Shape | None) -> Letter:
        if node.kind == "symbol" and self.is_random(node.text) and self.find(node.text) is None:
            self.unknown(node)  # the variable stands for a value of it
            return variables.variable(self, node, shape)
        return super().bound_variable(node, shape)

    def has_bits(self) -> bool:
        return self.survey.has_bits

    def is_density(self, name: str) -> bool:
        return name in self.survey.densities

    def is_event(self, name: Node) -> bool:
        return spell(name) in self._events

    def side(self, node: Node) -> Expr:
        """Neighbours in a chain share one expression, and so agree on its sizes."""
        self.atoms.begin_side()
        if self.turned:
            return self(node)
        if self._last_side is None or self._last_side[0] is not node:
            outer, self.doubts = self.doubts, {}
            try:
                self._last_side = node, self._with_matrix_values(self(node)), self.doubts
            finally:
                self.doubts = outer
        self.doubts.update(self._last_side[2])
        return self._last_side[1]

    def _with_matrix_values(self, side: Expr) -> Expr:
        """An unknown function of a matrix is no number, unless its own side uses it as one."""
        while self._of_matrices:
            self.shapes.visit(side)
            self.shapes.mark(self._of_matrices.pop().rows, proper=True)
        return side

    def _lookup(self, name: str) -> Letter | None:
        if self.declared and name in self.declared:
            return self.declared[name]
        if self._drawn and (density := _OF_A_LETTER.fullmatch(name)) and density[1] in self._drawn:
            return None  # f_X is now the density of X, and no longer an unknown function
        if (self.reads_analysis and name in self.customary) or (self._drawn and summaries.is_key(name)):
            return None
        name = name.replace(r"\boldsymbol", r"\mathbf")
        letters: Letters | None = self
        while letters is not None:
            if name in letters.table:
                return letters.table[name]
            letters = letters.parent
        return None

    def introduce(self, key: str, name: str, shape: Shape) -> Letter:
        """Letters get one tag, and so one term, only if they were written alike and not introduced twice."""
        tags = self.tags.setdefault(name, {})
        tag = tags.setdefault(f"{key} {len(tags)}" if self._lookup(key) else key, len(tags))
        letter = self.table[key.replace(r"\boldsymbol", r"\mathbf")] = Letter(
            name, shape, tag=tag, origin=Origin.INFERRED
        )
        return letter

    def renew(self, expr: Expr, shape: Shape) -> None:
        """Makes a letter or a family a new one with this shape, since the text uses it again."""
        old, letters = letter_of(expr), self
        while old not in letters.table.values() and letters.parent is not None:
            letters = letters.parent
        for key, letter in list(letters.table.items()):
            if letter is old:
                self.introduce(key, letter.name, shape).parameters = letter.parameters
            elif letters is self and old in letter.parameters:  # a function of the old letter ends with it
                del self.table[key]

    def likely_shape(self, name: str, *, is_entry: bool = False, spelling: str = "") -> Shape:
        """A capital may be any matrix. A small letter is a scalar, unless something makes it a column."""
        is_proper = (spelling or name) in self.survey.transposed
        if name in self.survey.costs and not (is_proper or name in self.survey.matrices):
            return SCALAR
        if is_bold(name) and not is_entry:
            is_proper |= self.is_guessing or not is_capital(name)
        is_proper |= is_capital(name) and not is_entry and name in self.survey.leading
        if (spelling or name) in self.survey.numbers and not (is_proper or name in self.survey.matrices):
            return SCALAR
        is_matrix = is_capital(name) and (is_proper or not (is_entry or name in self.survey.spread))
        if is_matrix or name in self.survey.matrices or not (self.is_guessing or is_bold(name)):
            return Shape(self.fresh(wide=True, proper=is_proper), self.fresh(wide=True))
        return Shape(self.fresh(proper=is_proper), UNIT)

    def unknown(self, node: Node) -> Expr:
        name = spell(node)
        if node.kind != "symbol" and self._runs_within(node):
            return self.out_of_scope(node, "")
        if letter := self.find(name):
            return named(letter)
        if name not in self.survey.given and (axis := customs.unit_vector(name, self.survey.alone)):
            return fixed(axis)
        if node.kind == "symbol" and name in self.survey.indices and name not in self.survey.lexicon.bound:
            return self.count(node, is_script=True) or named(self.introduce(name, name, SCALAR))
        return named(self.introduce(name, name, self.likely_shape(name)))

    def _runs(self, script: Node) -> bool:
        """Whether the script has an index or a bound letter in it."""
        for name in nodes.symbols(script):
            is_index = self.declared[name].is_index if name in self.declared else name in self.survey.indices
            if is_index or name in self.local or name.startswith("§"):
                return True
        return False

    def unknown_member(self, node: Node) -> Expr:
        parts = nodes.member_parts(node)
        assert parts is not None
        base, style, scripts = parts[0], parts[1], nodes.split_indices(parts[2])
        name = spell(base)
        is_numbered = len(scripts) == 1 and scripts[0].kind == "number" and len(scripts[0].text) == 1
        running = [self._runs(script) and not nodes.is_label(script) for script in scripts]
        if is_numbered and name in (
            self.survey.from_nought if scripts[0].text == "0" else self.survey.indexed
        ):
            running = [True]
        if spell(node) in self.survey.listed and all(map(self.is_index, scripts)):
            running = [True] * len(scripts)
        if not any(running) or (nodes.is_label(parts[2][0]) and not self._runs_within(node)):
            return self.count(node) or self.unknown(node)
        if self._runs_within(base):
            return self.out_of_scope(node, "")
        indices = [self.member_index(script) for script, runs in zip(scripts, running, strict=True) if runs]
        if not all(running):
            label = "".join(
                r"\cdot " if runs else f"{spell(s)} " for s, runs in zip(scripts, running, strict=True)
            )
            name = f"{{{name}_{{{label.strip()}}}}}"
        if style == "superscript" and bare(node.args[1]).text == "[":  # x^{[i]} is no x^{(i)}
            name = rf"{{{name}^{{[\cdot]}}}}"
        key = family_key(name, style, len(indices)) + " inferred"
        family = self.find(key)
        if family is None:
            is_entry = len(indices) > 1 or not (is_capital(name) or is_bold(name))
            family = self.introduce(
                key, name, self.likely_shape(name, is_entry=is_entry, spelling=spell(node))
            )
            family.parameters = tuple(Letter.of(build.index("i"), extent=self.fresh()) for _ in indices)
        if spell(node) in self.survey.transposed:
            self.shapes.mark(family.shape.rows, proper=True)
        are_counts = all(part.data.is_count for i in indices for part in i.walk() if part.op == "letter")
        whole = self._whole(base) if all(running) and are_counts and style == "subscript" else None
        return Expr("member", *indices, data=(family, style, whole))

    def equations(self) -> Collection[tuple[str, str]]:
        return self.survey.made_of

    def is_parameter(self, name: str) -> bool:
        return name in self.survey.parameters

    def may_be_member(self, node: Node) -> bool:
        node = bare(node)
        if node.kind == "sup" and spell(node.args[1]) == "2":
            node = node.args[0]
        parts = nodes.member_parts(node)
        return bool(parts and spell(parts[0]) in self.survey.indexed) and spell(node) not in self.declared

    def _runs_within(self, base: Node) -> bool:
        """Whether a letter is bound within a compound name, as in X_i^{(j)}."""
        scripts = [arg for part in base.walk() if part.kind in ("sub", "sup") for arg in part.args[1:]]
        scripts = [script for script in scripts if not (nodes.is_label(script) and spell(script).istitle())]
        inside = [base] if nodes.core(base).kind == "accent" else scripts
        return any(name in self.local or "§" in name for part in inside for name in nodes.symbols(part))

    def member_index(self, script: Node) -> Expr:
        for part in script.walk():
            if part.kind == "symbol" and part.text in self.survey.indices and part.text not in self.local:
                known = self.find(part.text)
                if known is None or not known.is_index:
                    with self.binding(Letter.of(build.index(part.text))):
                        return self.member_index(script)
        return self.index(script) or self(script)

    def _whole(self, base: Node) -> Letter | None:
        """The vector or the matrix whose entries these may be: the same letter, perhaps in bold."""
        name = spell(base)
        for whole in (name, rf"\mathbf{{{name}}}", rf"\boldsymbol{{{name}}}", rf"\vec{{{name}}}"):
            if whole in self.survey.alone or self._lookup(whole):
                if whole in self.survey.lexicon.sizes:
                    return None
                return self.find(whole) or self.introduce(whole, whole, self.likely_shape(whole))
        return None

    def superscripted(self, node: Node) -> Expr:
        base, script = node.args[0], bare(node.args[1])
        if nodes.is_name(base) and customs.names_a_block(script, self.survey.superscripts):
            return self.unknown(node)
        if nodes.is_name(base) and self._is_label(script, nodes.core(base).text):
            if script.kind == "product":
                script = nodes.made("symbol", text=rf"\mathrm{{{spell(script)}}}")
                return self(node._replace(args=(base, script)))
            return self(node._replace(args=(base, nodes.made("group", script, text="("))))
        if nodes.member_parts(node) and nodes.core(base).text in self.survey.iterated:
            return self.unknown_member(node)
        if base.text == "e" and self.is_free("e") and self.survey.has_matrix(script):
            return self.atoms.exponential(script)
        # σ² is a variable of its own where σ never stands without it.
        if script.text == "2" and nodes.is_name(base) and not self._runs(base) and "§" not in base.text:
            name, whole = spell(base), spell(node)
            is_plain = name in self.survey.alone and name not in self.survey.unsquared and not self.find(name)
            if is_plain and name not in {r"\pi", "e", *nodes.IDENTITY, *self.survey.lexicon.sizes}:
                shape = self.likely_shape(name)
                self.shapes.unify(*shape)
                return named(self.introduce(whole, whole, shape))
        return super().superscripted(node)

    def _is_label(self, script: Node, base: str) -> bool:
        """Whether a superscript tells quantities apart, as on a vector, which has no powers."""
        label = spell(script)
        is_acronym = script.kind == "product" and label.isalpha() and label.isupper()
        if is_acronym or nodes.is_label(script):
            is_bound = not self.local.keys().isdisjoint(nodes.symbols(script))
            return not is_bound and ("hat" in base or (is_bold(base) and not is_acronym))
        is_numbered = script.kind == "number" and "1" in self.survey.labels
        if not (is_numbered or script.kind in ("symbol", "add")) or label not in self.survey.labels - {"T"}:
            return False
        if is_bold(base) and not is_capital(base):
            return label != "t" or bool(self.survey.marks)
        return is_bold(base) and label.startswith("\\")

    def unknown_call(self, head: Node, bracket: Node) -> Expr | None:
        name = spell(head)
        if (
            nodes.is_transposed(head)
            or "§" in name
            or not (are_arguments(bracket) or self._is_function(name.rstrip("'"), bracket))
        ):
            return None
        if head.kind == "prime" and self.is_transposing_prime(head.args[0]):
            return None
        if head.kind == "prime" and (call := self.survey.defining.get(name.rstrip("'"))):
            self(call)  # a derivative may be used before its function is given
            if slope := calculus.primed(self, head, bracket):
                return slope
        is_slope = head.kind == "prime" and self.survey.called.get(name[:-1]) == {1} and name[0].islower()
        is_slope &= name not in self.survey.defined and not self.survey.has_matrix(bracket)
        if is_slope and (slope := calculus.unknown_slope(self, head.args[0], bracket)):
            return slope
        whole = nodes.joined([head, bracket])
        if self._runs_within(head) or binders.is_unspecified(whole):
            return self.out_of_scope(whole, "")
        written = nodes.arguments(bracket)
        try:
            arguments = list(map(self, written))
        except (NotationError, UnsupportedError):
            return self.out_of_scope(whole, "")
        if (law := laws.named_law(whole)) and law.point and law.family == "normal":
            self.shapes.visit(Expr("pdf", Expr("distribution", *arguments[1:], data="normal"), arguments[0]))
        # p(x, y | z) and p(x | y, z) are different functions.
        pattern = spell(nodes.rewritten(bare(bracket.args[0]), _blank))
        arities = self.survey.called.get(name, set())
        is_density = 0 in arities or bool(pattern.strip("§, "))
        is_overloaded = is_density or (len(arities) > 1 and not is_capital(name))
        key = family_key(name, "call", len(arguments))
        is_definition = name in self.survey.defined and all(
            argument.op == "letter"
            or (part.kind == "sup" and nodes.is_name(part.args[0]) and part.args[1].text == "2")
            for argument, part in zip(arguments, written, strict=True)
        )
        applied_key = f"{key} inferred {pattern}"
        if is_overloaded or not is_definition or self.find(applied_key):
            key = applied_key
        function = self.find(key)
        if function is None:
            shape = SCALAR if is_density else self.likely_shape(name, is_entry=not is_capital(name))
            if matrices := [letter for argument in arguments for letter in _declared_matrices(argument)]:
                is_wide = any(UNIT not in letter.shape for letter in matrices)
                shape = Shape(self.fresh(wide=True), self.fresh(wide=True) if is_wide else UNIT)
                self._of_matrices.append(shape)
            function = self.introduce(key, name, shape)
            function.pattern = pattern if pattern.strip("§, ") else ""
            if is_overloaded:
                self.opaque.add(function)
            elif is_definition:
                function.parameters = tuple(map(self._parameter, arguments, map(spell, written)))
                if name not in self.survey.alone | self.survey.powers and not self.find(name):
                    self.table[name] = function
        return Expr("member", *arguments, data=(function, "call", None))

    def _parameter(self, argument: Expr, name: str) -> Letter:
        """The letter itself, also where an integral or an optimum has bound it."""
        if argument.op != "letter":
            return Letter(name, SCALAR, origin=Origin.STAND_IN)
        is_bound = argument.data in self.opaque and name in self.local
        return self._lookup(name) or self.introduce(name, name, argument.shape) if is_bound else argument.data

    def _is_function(self, name: str, bracket: Node) -> bool:
        """Whether a bracket that could be a factor holds an argument."""
        if binders.is_unspecified(nodes.joined([nodes.made("symbol", text=name), bracket])):
            return name not in self.survey.alone
        if nodes.is_upright_word(name) or name.partition("_")[0] in ("O", "o"):
            return name not in self.survey.unsquared or name in self.survey.called
        if bracket.text == "[" and name.startswith((r"\mathrm", r"\mathcal")):  # a functional, as F[q(z)]
            return self.is_density(spell(nodes.factors(bracket.args[0])[0]))
        is_known = name in self.survey.called or name in self.survey.defined or name in nodes.FUNCTIONS
        return bracket.text == "(" and is_known and name not in self.survey.alone | self.survey.powers

    def out_of_scope(self, node: Node, what: str) -> Expr:
        return self.atoms.atom(node, is_definable=not what)

    def bound(self, binder: binders.Binder, what: str) -> Expr:
        return self.atoms.bound(binder)

    def is_free(self, name: str) -> bool:
        if name in self.declared or name in self.survey.ordinary:
            return False
        if self.reads_analysis and name in self.customary:
            return True
        if name in self.stated and name not in nodes.IDENTITY:
            return False
        if name == "I" and not self.is_guessing:
            return False
        if name.partition("_")[0] in nodes.IDENTITY or name in (r"\pi", r"\infty", r"\delta") or "{" in name:
            return self.find(name) is None
        return name not in self.survey.alone

    def is_transposing_prime(self, operand: Node) -> bool:
        return not nodes.is_name(operand) or self.survey.marks == {"'"}

    def is_sure_of_primes(self) -> bool:
        return self.survey.is_sure_of_primes

    def is_function_word(self, word: Node) -> bool:
        return spell(word) not in self.survey.alone and not self.find(spell(word))

    def is_word(self, letters: str) -> bool:
        return letters in self.survey.words or super().is_word(letters)

    def compound_name(self, factors: Sequence[Node]) -> Node | None:
        """Δx is a difference, dx a differential, and 𝓜𝓝(…) one law."""
        if len(factors) < 2 or factors[0].kind != "symbol" or not nodes.is_name(factors[1]):
            return None
        first, second = factors[0].text, factors[1]
        if first in {r"\Delta", *self.survey.differentials} - self.survey.transposed and not self.find(first):
            if (known := self.declared.get(spell(second))) and (known.parameters or first == "d"):
                raise UnsupportedError(f"`{first} {known.name}`")
            return nodes.with_core(second, nodes.made("symbol", text=f"{first} {spell(nodes.core(second))}"))
        is_script = first.startswith(r"\mathcal") and second.text.startswith(r"\mathcal")
        is_call = len(factors) > 2 and nodes.is_bracket(factors[2]) and are_arguments(factors[2])
        return nodes.made("symbol", text=first + second.text) if is_script and is_call else None

    def is_running(self, name: str) -> bool:
        return name in self.survey.indices

    def is_element(self, name: str) -> bool:
        return (
            name in self.survey.alone and name not in self.survey.lexicon.ranged | self.survey.lexicon.scripts
        )

    def could_be_partitioned(self, name: Node) -> bool:
        return is_capital(spell(name))

    def identity(self) -> Expr:
        order = self.fresh(proper=True)
        return Expr("identity", shape=Shape(order, order))

    def ones(self, name: str) -> Expr:
        return Expr("ones", shape=self.stated[name]) if name in self.stated else super().ones(name)

    def derivative(self, body: Expr, variable: Expr, point: Expr, node: Node) -> Expr:
        parts = list(body.walk())
        if variable.data.is_count or any(letter_of(part) in self.opaque for part in parts):
            return self.out_of_scope(node, "a derivative")
        if self._is_unexplained(body) and all(letter_of(part) is not variable.data for part in parts):
            return self.out_of_scope(node, "a derivative")  # it is not known to be 0
        is_gradient = any(part.text == "nabla" for part in node.walk())
        return Expr("derivative", body, variable, point, data=None if is_gradient else "either layout")

    def _is_unexplained(self, body: Expr) -> bool:
        """Whether this is a lone letter or a function that no equation gives."""
        letter = letter_of(body)
        if letter is None or letter.origin is not Origin.INFERRED:
            return False
        return (
            re.split("[_^]", letter.name)[0] not in self.survey.given
            and letter.name not in self.survey.defined
        )

    def laid_out(self, derivative: Expr, *, is_nabla: bool) -> Expr:
        return derivative  # the shapes decide

    def averages_over_all(self, script: Node) -> bool:
        is_fixed = self.survey.varied.isdisjoint(nodes.symbols(script))  # unlike the law in ∇_θ E_θ[…]
        return len(self.survey.averaged) <= 1 and is_fixed and not (self.reads_analysis and script.args)

    def open_range(self, name: str) -> Size:
        key = f"{name} range"
        letter = self.find(key) or self.introduce(key, name, Shape(self.fresh(), UNIT))
        return letter.shape.rows

    def limit_variable(self, node: Node) -> Letter:
        letter: Letter = self.unknown(node).data
        return letter

    def over_set(self, name: str, collection: Node | None) -> tuple[Letter, Expr]:
        """The sum runs over the positions of the members, which are an unknown family."""
        key = f"{name} set"
        title = spell(collection) if collection else name
        members = self.find(f"{title} members") if collection else self.find(key)
        if members is None:
            shape = self.likely_shape(name) if is_bold(name) else SCALAR
            members = self.introduce(f"{title} members", title, shape)
            members.extent = self.fresh()
        self.table[key] = members
        index = Letter.of(build.index(f"i_{{{name}}}"), extent=members.extent)
        names = nodes.symbols(collection) if collection else ()
        outer = [named(self.local[each]) for each in names if each in self.local]
        return index, Expr("member", named(index), *outer, data=(members, "subscript", None))


def _blank(node: Node) -> Node | None:
    return None if node.kind in nodes.SEPARATORS else nodes.made("symbol", text="§")


def _declared_matrices(expr: Expr) -> list[Letter]:
    letters = filter(None, map(letter_of, expr.walk()))
    return [x for x in letters if x.term and x.origin is not Origin.INFERRED and x.shape != SCALAR]
