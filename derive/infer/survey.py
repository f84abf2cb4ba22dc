"""How a part of a document uses each letter, which decides what the letter is."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import pairwise

from derive.elaborate.expressions import customs, nodes
from derive.elaborate.expressions.analysis import habits
from derive.elaborate.expressions.nodes import Lexicon, bare, core, is_bold, is_capital, is_transposed, items
from derive.syntax import Node, RelationChain, spell

_VARIANCE = ("operator", "var")
_CUSTOMARY_INDICES = ("i", "j")
_NOTATION = (
    "called", "words", "averaged", "marks", "indices", "labels", "ordinary", "parameters", "iterated",
    "differentials", "superscripts", "made_of", "primed_matrices", "given", "defined",
)  # fmt: skip


class Survey:
    def __init__(
        self, chains: Iterable[RelationChain], sizes: Iterable[Node] = (), parent: Survey | None = None
    ) -> None:
        self.alone: set[str] = set()  # the names that stand as a quantity of their own
        self.unsquared: set[str] = set()
        self.transposed: set[str] = set()
        self.leading: set[str] = set()  # the first factors of products that are transposed
        self.spread: set[str] = set()  # the names whose variance or density is taken
        self.called: dict[str, set[int]] = {}  # each function's numbers of arguments; 0 for one with a bar
        self.defined: set[str] = set()  # the functions that stand alone on the left of an equation
        self.defining: dict[str, Node] = {}  # the first such side of each that has letters for arguments
        self.given: set[str] = set()  # the names that stand alone on the left of an equation
        self.made_of: set[tuple[str, str]] = set()  # each left side with each name on its right
        self.words: set[str] = set()
        self.averaged: set[str] = set()  # the subscripts of E
        self.members: set[tuple[str, str]] = set()  # each base with each letter of its subscripts
        self.listed: set[str] = set()  # the members beside dots, such as the last of x₁, …, xₙ
        self.parameters: set[str] = set()  # the arguments of defined functions, and what varies
        self.iterated: set[str] = set()  # the letters that have a superscript such as (k)
        self.primed_matrices: set[str] = set()  # what shows that a prime is no derivative
        self.labels: set[str] = set()  # the superscripts of vectors, which are no powers
        self.ordinary: set[str] = set()  # the names such as I that do not have their customary meaning
        self.costs: set[str] = set()  # the names of quadratic forms, which are numbers even in bold
        self.matrices: set[str] = set()  # the names that the text calls matrices
        self.differentials: set[str] = {r"\mathrm{d}"}  # and the d of dy = 2x dx
        self.marks: set[str] = set()  # the spellings of a transpose
        self._primed_factors: list[Node] = []
        chains = [each for chain in chains for each in (chain, *chain.conditions)]
        sides = [side for chain in chains for side in chain.sides]
        self.lexicon = Lexicon(sides)
        self.lexicon.sizes.update(name for size in sizes for name, _ in nodes.names_in_size(size))
        for chain in chains:
            self._chain(chain)
        parts = [node for side in sides for node in side.walk()]
        self.varied = {name for node in parts for name in customs.varied(node)}
        self.parameters |= self.varied
        self.spread |= habits.random_names(parts)[0] | habits.with_ordered_means(chains)
        self.has_bits = any(
            [arg.text for arg in node.args] == ["log", "2"] for node in parts if node.kind == "sub"
        )
        self.events = habits.events_in(chains, parts)
        self.drawn = habits.averaged_letters(parts)
        self.densities = habits.named_densities(parts)
        self.numbers = set(customs.capitals_for_numbers(parts))
        self.ordinary.update(customs.currents(parts, self.numbers))
        self.from_nought = customs.counted_from_nought(parts)
        self.powers = customs.lone_powers(parts)
        self.superscripts = {part.args[1].text for part in parts if part.kind == "sup"}
        if parent is not None:
            self._inherit(parent)
        if self.is_sure_of_primes:
            for operand in self._primed_factors:
                self._transposed(operand)
        running = self.lexicon.bound | {*_CUSTOMARY_INDICES}
        self.indices = running - (self.lexicon.sizes - self.lexicon.ranged)
        self.indexed = {base for base, letter in self.members if letter in self.indices}

    def _inherit(self, parent: Survey) -> None:
        for own, other in ((self, parent), (self.lexicon, parent.lexicon)):
            for name, found in vars(own).items():
                if isinstance(found, set):
                    found |= getattr(other, name)
        for name, arities in parent.called.items():
            self.called.setdefault(name, set()).update(arities)

    def take_notation(self, whole: Survey) -> None:
        """For one relation out of a part: what its signs mean there, but nothing about shapes."""
        for name in _NOTATION:
            setattr(self, name, getattr(whole, name))

    @property
    def is_sure_of_primes(self) -> bool:
        """Whether the prime is the one mark of a transpose, and is seen on more than numbers."""
        return self.marks == {"'"} and bool(self.primed_matrices)

    def has_matrix(self, node: Node) -> bool:
        """Whether something in the node is surely a matrix: written out, called one, or a bold capital."""
        return any(
            part.kind == "matrix"
            or part.text in self.matrices
            or (is_bold(part.text) and is_capital(part.text))
            for part in node.walk()
        )

    def _chain(self, chain: RelationChain) -> None:
        for left, sign, right in zip(chain.sides, chain.signs, chain.sides[1:], strict=False):
            span = nodes.unbracketed(right)
            if span.kind == "range" and span.args[0].kind == "number":
                for letters in (self.lexicon.bound, self.lexicon.ranged):
                    letters.update(item.text for item in items(left) if item.kind == "symbol")
                self.lexicon.sizes.update(
                    name for name, size in nodes.names_in_size(span.args[1]) if size.kind == "symbol"
                )
                return
            if sign.op == "=":
                self._left_side(bare(left))
                if left.kind == "symbol" and customs.is_quadratic_form(right):
                    self.costs.add(left.text)
                self.made_of.update((spell(left), name) for name in nodes.spellings([right]))
                self.ordinary.update(
                    customs.function_like_a_moment(bare(left), right), customs.renumbered(left, right)
                )
                if len(nodes.factors(left)) == 2 and all(map(customs.has_differential, (left, right))):
                    self.differentials.add("d")
                if core(left).text in nodes.IDENTITY and nodes.is_name(left) and customs.is_number(right):
                    self.ordinary.add(spell(left))
        if chain.signs:
            for at, side in enumerate(chain.sides):
                is_law = at and chain.signs[at - 1].op == "~" and side.kind == "product"
                if not at or (chain.signs[at - 1].op != "in" and side.text != "e"):  # the e of b = e
                    self._visit(side.args[-1] if is_law else side)

    def _left_side(self, side: Node) -> None:
        self.given.add(core(side).text)
        *head, last = nodes.factors(side)
        is_call = bool(head) and nodes.is_bracket(last, "(")
        letters = head if is_call else [*head, last]
        word = nodes.letter_run(letters, 0)
        scripted = (letters[-1], *letters[-1].args[:1])  # as in dist_{ij}^2
        is_named = letters[-1].kind == "symbol" or any(part.kind == "sub" for part in scripted)
        if len(word) == len(letters) > 2 and is_named:
            self.words.add(word)
        if is_call and (len(head) == 1 or word in self.words):
            self.defined.add(word if len(head) > 1 else spell(head[0]))
            self.parameters.update(part.text for part in nodes.arguments(last) if part.kind == "symbol")
            if all(map(nodes.is_name, nodes.arguments(last))):
                self.defining.setdefault(spell(head[0]), side)

    def _visit(self, node: Node, is_squared: bool = False) -> None:
        if node.kind == "sub" and node.args[0].text == "<":
            self.averaged.add(spell(node.args[1]))
        if node.kind == "matrix" and any(cell.kind == "dots" for row in node.args for cell in row.args):
            self.listed.update(spell(part) for part in node.walk() if part.kind == "sub")
        if node.kind == "frac" and node.args[1].text in nodes.IDENTITY:
            self.ordinary.add(node.args[1].text)
        if node.kind == "sup" and is_bold(name := core(node).text) and not is_capital(name):
            self.labels.add(spell(bare(node.args[1])))
        if node.kind == "integral":
            self._visit(node.args[2])
        elif nodes.is_name(node):
            self._name(bare(node), is_squared)
        elif node.kind == "product":
            operands = (
                operand for head, operand in pairwise(node.args) if (head.kind, head.text) == _VARIANCE
            )
            self.spread.update(spell(nodes.unbracketed(operand)) for operand in operands)
            self._product(node.args)
        elif node.kind == "sup" and node.args[0].text == "e" and not is_transposed(node):
            self._visit(node.args[1])
        elif is_transposed(node):
            self.marks.add("T")
            self._transposed(node.args[0])
            self._visit(node.args[0])
        elif node.kind == "sup":
            self._visit(node.args[0], nodes.is_even(bare(node.args[1])))
            self._visit(node.args[1])
        elif node.kind == "derivative":
            body, *variables = node.args
            if not nodes.is_name(body):
                self._visit(body)
            for variable in variables:
                self._visit(variable)
        elif node.kind not in ("big", "optimum", "opaque"):
            if node.kind == "prime":
                self.marks.add("'")
            for arg in nodes.operands(node):
                self._visit(arg)

    def _name(self, node: Node, is_squared: bool) -> None:
        name = spell(node)
        self.alone.add(name)
        if not is_squared:
            self.unsquared.add(name)
        if parts := nodes.member_parts(node):
            base = spell(parts[0])
            if parts[1] == "superscript" and parts[2][0].kind == "symbol":
                self.iterated.add(core(node).text)
            self.members.update((base, letter) for script in parts[2] for letter in nodes.symbols(script))

    def _transposed(self, node: Node) -> None:
        if nodes.is_name(node):
            self.transposed.add(spell(bare(node)))
        elif node.kind == "product" and nodes.is_name(node.args[0]):
            self.leading.add(spell(bare(node.args[0])))
        elif node.kind in ("group", "add", "neg", "brace"):
            for arg in nodes.operands(node):
                self._transposed(arg)

    def _primed(self, operand: Node, rest: Sequence[Node]) -> None:
        """A prime is a transpose in x′x, on a bold factor, and in (x − m)′ S (x − m)."""
        is_factor = is_bold(spell(operand)) and not nodes.is_bracket(core(rest[0]))
        is_form = nodes.is_bracket(operand) and any(spell(other) == spell(operand) for other in rest)
        if is_form:
            self._transposed(operand)
        if not (nodes.is_bracket(core(rest[0])) and nodes.are_arguments(core(rest[0]))):
            self._primed_factors.append(operand)
        is_square = spell(core(rest[0])) == spell(operand)
        if is_form or is_factor or is_square:
            self.marks.add("'")
        if is_form or is_factor or (is_square and is_capital(spell(operand))):
            self.primed_matrices.add(spell(operand))

    def _product(self, factors: Sequence[Node]) -> None:
        for at, factor in enumerate(factors):
            following = core(factors[at + 1]) if at + 1 < len(factors) else factor
            head = core(factor)
            if head.text.endswith("{E}") or head.text == "E" or head.text in ("var", "cov"):
                self.averaged.update(spell(script) for script in factor.args[1:] if factor.kind == "sub")
            if customs.is_slope(factor, following):
                self.called.setdefault(factor.args[0].text, set()).add(len(items(following.args[0])))
                continue
            if factor.kind == "prime" and following is not factor:
                self._primed(factor.args[0], factors[at + 1 :])
            elif (
                factor.kind == "prime"
                and at
                and nodes.is_bracket(head)
                and spell(head) == spell(factors[at - 1])
            ):
                self._primed(head, [head])  # as in (x − m)(x − m)′
            if (
                head.kind in ("symbol", "accent")
                and following is not factor
                and nodes.is_bracket(following, "([")
                and not nodes.is_outer_product(factor, factors[at + 1])
            ):
                content = following.args[0]
                if not is_transposed(factor) and nodes.are_arguments(following):
                    arity = len(items(content))
                    has_bar = any(part.kind in ("given", "semicolon") for part in (content, *items(content)))
                    self.called.setdefault(spell(factor), set()).add(0 if has_bar else arity)
                is_mean = head.text in ("E", r"\mathbf{E}") and following.text == "["
                if factor.kind != "symbol" and not is_mean and spell(factor) != r"\mathrm{erf}^{-1}":
                    self._visit(factor)
            elif factor.text == "e" and any(other.text == r"\pi" for other in factors):
                continue  # as in the 2πe of an entropy
            elif not nodes.is_word_before_operand(factors, at) and not (
                at and core(factors[at - 1]).text == "nabla" and customs.is_function_name(factors[at:])
            ):
                self._visit(factor)
