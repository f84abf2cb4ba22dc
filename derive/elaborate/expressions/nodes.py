"""Small questions about unresolved syntax."""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from itertools import pairwise

from derive.elaborate.expressions.expr import Style
from derive.syntax import Node, spell

FUNCTIONS = frozenset(("f", "g", "F", r"\Gamma", r"\Phi", r"\phi", r"\varphi", r"\psi"))  # by custom
IDENTITY = frozenset(("I", r"\mathbf{I}", r"\boldsymbol{I}", r"\mathbb{I}", r"\mathrm{I}", r"\mathrm{Id}"))
ONES = frozenset((r"\mathbf{1}", r"\boldsymbol{1}", r"\mathbb{1}", r"\mathds{1}", r"\vec{1}"))
ZEROS = frozenset((r"\mathbf{0}", r"\boldsymbol{0}", r"\vec{0}"))
REALS = frozenset((r"\mathbb{R}", r"\mathbf{R}", r"\mathrm{R}", r"\mathcal{R}", r"\Re", "R"))
NATURALS = frozenset((r"\mathbb{N}", r"\mathbf{N}"))
INTEGERS = frozenset((r"\mathbb{Z}", r"\mathbf{Z}"))
POSTFIX = frozenset(("sup", "sub", "transpose", "prime", "factorial"))
SEPARATORS = ("list", "given", "semicolon", "relation")
_SIZED = IDENTITY | ONES | ZEROS | {"0", "1"}
_FONTS = re.compile(r"\\(mathbf|boldsymbol|underline|vec)\{([^{}]*)\}")
_BOLD = re.compile(r"\\(mathbf|boldsymbol|vec|underline)\b")
_ARITHMETIC = ("add", "neg", "product", "group", "slice", "list")
_DRESS = re.compile(
    r"\\(math[a-z]+|boldsymbol|vec|underline|overline|hat|bar|tilde|widehat|widetilde|dot)\b|[{}]"
)


def made(kind: str, *args: Node, text: str = "") -> Node:
    """A node that the author did not write as such."""
    start, end = (args[0].start, args[-1].end) if args else (0, 0)
    return Node(kind, text, args, start, end)  # type: ignore[arg-type]


def bare(node: Node) -> Node:
    """Without invisible braces or a remark under a brace."""
    while node.kind == "brace" or (node.kind == "group" and not node.text):
        node = node.args[0]
    return node


def unbracketed(node: Node) -> Node:
    while node.kind in ("brace", "group"):
        node = node.args[0]
    return node


def items(node: Node) -> tuple[Node, ...]:
    return node.args if node.kind == "list" else (node,)


def factors(node: Node) -> tuple[Node, ...]:
    return node.args if node.kind == "product" else (node,)


def joined(nodes: Sequence[Node]) -> Node:
    return nodes[0] if len(nodes) == 1 else made("product", *nodes)


def core(node: Node) -> Node:
    """What the scripts and other postfix marks stand on."""
    while node.kind in POSTFIX:
        node = node.args[0]
    return node


def with_core(node: Node, new: Node) -> Node:
    if node.kind not in POSTFIX:
        return new
    return node._replace(args=(with_core(node.args[0], new), *node.args[1:]))


def is_bracket(node: Node, kinds: str = "([{") -> bool:
    return node.kind == "group" and node.text != "" and node.text in kinds


def rewritten(node: Node, change: Callable[[Node], Node | None]) -> Node:
    """With each outermost node replaced for which `change` gives one."""
    new = change(node)
    if new is not None or not node.args:
        return node if new is None else new
    args = tuple([rewritten(arg, change) for arg in node.args])
    return node if args == node.args else Node(node.kind, node.text, args, node.start, node.end)


def with_part(whole: Node, old: Node, new: Node) -> Node:
    """With `new` in the place of that very node, and of none that is only written alike."""
    return rewritten(whole, lambda node: new if node is old else None)


def letters_with_next(parts: Iterable[Node]) -> Iterator[tuple[Node, Node]]:
    """Each letter that is a factor of one of these products, with the factor after it."""
    pairs = (pair for node in parts if node.kind == "product" for pair in pairwise(node.args))
    return (pair for pair in pairs if pair[0].kind == "symbol")


def has_a_convolution(parts: Iterable[Node]) -> bool:
    """Whether an asterisk stands beside a matrix that is written out."""
    kinds = {(node.kind, node.text) for node in parts}
    return ("infix", "ast") in kinds and any(kind == "matrix" for kind, _ in kinds)


def is_mean(factor: Node) -> bool:
    """Whether this is the letter E, in any font and with any scripts."""
    return without_bold(core(factor).text) in ("E", r"\mathbb{E}", r"\mathrm{E}")


def is_infinity(node: Node) -> bool:
    return spell(bare(node)) in (r"\infty", r"-\infty")


def marks_of(space: Node) -> str:
    """What narrows a set of numbers, such as the + of ℝⁿ₊."""
    found = []
    while space.kind in ("sub", "sup"):
        if space.kind == "sub" or bare(space.args[1]).kind == "mark":
            found.append(spell(bare(space.args[1])))
        space = bare(space.args[0])
    return "".join(found).replace(" ", "")


def mentions(node: Node, name: str) -> bool:
    """Whether the letter occurs outside every sum, integral and optimum that binds it."""
    if is_letter(node) and spell(node) == name:
        return True
    if node.kind == "integral" and name in map(spell, node.args[3:]):
        return any(mentions(end, name) for end in node.args[:2])
    for arg in node.args:
        if arg.kind == "big" and name in bound_letters(arg):
            return False
        if arg.kind == "optimum" and name in (bound_letters(arg) or symbols(arg)):
            return False
        if mentions(arg, name):
            return True
    return False


def symbols(node: Node) -> Iterator[str]:
    return (part.text for part in node.walk() if part.kind == "symbol")


def spellings(roots: Iterable[Node]) -> tuple[str, ...]:
    """The plain letters, and those with a subscript."""
    parts = (part for root in roots for part in root.walk())
    names = (part for part in parts if part.kind == "symbol" or (part.kind == "sub" and is_name(part)))
    return tuple(dict.fromkeys(map(spell, names)))


def names_in(roots: Iterable[Node]) -> Iterator[str]:
    """The spellings, and the words that italic letters may make."""
    roots = list(roots)
    yield from spellings(roots)
    for product in (part for root in roots for part in root.walk() if part.kind == "product"):
        yield from filter(None, (letter_run(product.args, at) for at in range(len(product.args))))


def split_indices(scripts: Sequence[Node], digits: bool = False) -> tuple[Node, ...]:
    """The two indices of `ij`, and of `12` too if `digits`."""
    if len(scripts) != 1:
        return tuple(scripts)
    script = bare(scripts[0])
    if script.kind == "number" and digits and script.text.isdigit():
        return tuple(script._replace(text=digit) for digit in script.text)
    if script.kind == "product" and all(arg.kind != "infix" or arg.text == "cdot" for arg in script.args):
        return script.args
    return items(script)


def member_parts(node: Node) -> tuple[Node, Style, tuple[Node, ...]] | None:
    """The base and the scripts of `x_i` or `x^{(i)}`."""
    if node.kind == "sub":
        return node.args[0], "subscript", node.args[1:]
    if node.kind == "sup" and is_bracket(script := bare(node.args[1]), "(["):
        inner = items(script.args[0])
        if all(part.kind in ("symbol", "number", "add") for part in inner):
            return node.args[0], "superscript", inner
    return None


def is_name(node: Node) -> bool:
    """Whether this could be the name of one quantity, such as `\\hat{\\beta}_{pc}` or `w^*`."""
    if node.kind == "sup":
        script = bare(node.args[1])
        is_label = script.kind in ("mark", "words") or (script.kind == "symbol" and "mathrm" in script.text)
        return (is_label or member_parts(node) is not None) and is_name(node.args[0])
    if node.kind in ("sub", "prime"):
        return is_name(node.args[0])
    return node.kind in ("symbol", "accent") or (
        node.kind == "group" and not node.text and is_name(node.args[0])
    )


def are_arguments(bracket: Node) -> bool:
    """Whether nobody would write this bracket as a factor."""
    content = bare(bracket.args[0])
    if content.kind == "list":
        return not any(item.kind == "dots" for item in content.args) or bracket.text == "("
    is_single = is_name(content) or content.kind == "number"
    return content.kind in ("given", "semicolon", "relation") or (is_single and bracket.text == "(")


def arguments(bracket: Node) -> list[Node]:
    """The arguments of a function, whatever marks stand between them."""
    found, pending = [], [bare(bracket.args[0])]
    while pending:
        part = pending.pop()
        if part.kind in SEPARATORS:
            pending += reversed(part.args)
        else:
            found.append(part)
    return found


def is_outer_product(factor: Node, following: Node) -> bool:
    """Whether these are as in x⁽ⁱ⁾(x⁽ʲ⁾)ᵀ, where the bracket holds no argument."""
    bracket = core(following)
    return (
        bracket is not following
        and bool(bracket.args)
        and core(bare(bracket.args[0]))[:2] == core(factor)[:2]
    )


def is_label(script: Node) -> bool:
    """Whether a subscript is a word, as in u_{min} or b_{OLS}. Indices run through the alphabet."""
    letters = letter_run(script.args, 0) if script.kind == "product" else ""
    if not len(letters) == len(script.args) > 2:
        return False
    if letters.istitle() or letters.isupper():
        return len(letters) > 3 or (letters.isupper() and letters != "IJK")
    is_word = letters.islower() and letters[0] not in "ij"
    return is_word and not set(letters).isdisjoint("aeiou") and "j" not in letters


def letter_run(parts: Sequence[Node], at: int) -> str:
    """The italic Latin letters typed together from `at` on, of which only the last may carry a script."""
    run = ""
    for position in range(at, len(parts)):
        letter = core(parts[position])
        if (
            letter.kind != "symbol"
            or len(letter.text) != 1
            or (run and parts[position - 1].end != letter.start)
        ):
            break
        run += letter.text
        if letter is not parts[position]:
            break
    return run


def family_key(base: str, style: Style, arity: int, before_bar: int = 0) -> str:
    """Where a family or a function is kept among the names. f(x | y) is another function than f(x, y)."""
    return f"{base} {style} {arity} given {before_bar}" if before_bar else f"{base} {style} {arity}"


def halves(content: Node) -> tuple[Sequence[Node], Sequence[Node]]:
    """What stands before the bar or the semicolon, and all that stands after it."""
    if content.kind not in ("given", "semicolon"):
        return items(content), ()
    first, after = halves(content.args[0])
    return first, (*after, *(item for half in halves(content.args[1]) for item in half))


def bound_letters(big: Node) -> list[str]:
    """The letters that a sum's lower script names."""
    lower = bare(big.args[0])
    found = []
    for part in items(lower):
        if part.kind == "relation":
            part = part.args[0].args[1] if part.args[0].kind == "relation" else part.args[0]
        found += [spell(item) for item in split_indices([part]) if is_letter(item)]
    return found


def is_bold(name: str) -> bool:
    return bool(_BOLD.search(re.split("[_^]", name)[0]))


def looks_like_matrix(node: Node) -> bool:
    """Whether anything in the node may be more than a number."""
    return any(
        part.kind in ("matrix", "prime") or is_transposed(part) or is_bold(part.text) or is_capital(part.text)
        for part in node.walk()
        if part.kind != "opaque"
    )


def is_transposed(node: Node) -> bool:
    return node.kind == "transpose" or (node.kind == "sup" and bare(node.args[1]).text == "T")


def without_bold(name: str) -> str:
    return _FONTS.sub(r"\2", name)


def stem(name: str) -> str:
    """The letter of a name, in lower case and without its font and its subscript."""
    return without_bold(name).partition("_")[0].lstrip("{").lower()


def is_capital(name: str) -> bool:
    stem = re.match(r"\\?([A-Za-z]+)", _DRESS.sub("", name))
    return stem is not None and stem[1][0].isupper() and not is_upright_word(name)


def is_upright_word(name: str) -> bool:
    return name.startswith(r"\mathrm{") and name.index("}") > len(r"\mathrm{x")


def is_word_before_operand(factors: Sequence[Node], at: int) -> bool:
    """Whether a word stands right before what it may be applied to, as in lg n. So does the 𝓕 of 𝓕{g}."""
    word, operands = core(factors[at]).text, factors[at + 1 : at + 2]
    if word.startswith(r"\mathcal"):
        return any(is_bracket(each, "{") for each in operands)
    return is_upright_word(word) and any(x.kind != "infix" and not is_bracket(x, "([") for x in operands)


def is_letter(node: Node) -> bool:
    """Whether this is one letter, perhaps with a prime or a mark, as k′ and x⁺ are."""
    is_marked = node.kind == "prime" or (node.kind == "sup" and bare(node.args[1]).kind == "mark")
    return node.kind == "symbol" or (is_marked and node.args[0].kind == "symbol")


def with_letters(node: Node, names: Container[str]) -> Node:
    """With one symbol for each compound name among these."""

    def as_symbol(part: Node) -> Node | None:
        if part.args and is_name(part) and spell(part) in names:
            return part._replace(kind="symbol", text=spell(part), args=())
        return None

    return rewritten(node, as_symbol)


class Lexicon:
    """The letters that some formulas use as sizes, as the indices of sums, and in subscripts."""

    def __init__(self, roots: Iterable[Node]) -> None:
        self.sizes: set[str] = set()
        self.bound: set[str] = set()
        self.scripts: set[str] = set()
        self.ranged: set[str] = set()  # those bound to a range of integers
        self.integrated: set[str] = set()  # the variables of integrals
        members: list[tuple[str, str]] = []
        counts: list[Node] = []
        for node in (node for root in roots for node in root.walk()):
            if node.kind == "sub" and node.args[0].text in _SIZED:
                counts += (script for script in node.args[1:] if not is_label(script))
            elif node.kind == "sub" and node.args[0].kind not in ("operator", "norm"):
                self.scripts.update(name for script in node.args[1:] for name in symbols(script))
                members += ((spell(node.args[0]), script.text) for script in node.args[1:])
            elif node.kind == "integral":
                self.integrated.update(map(spell, node.args[3:]))
            elif node.kind == "slice":
                counts.append(node)
            elif node.kind == "sup" and node.args[0].text in REALS - {"R"}:
                counts.append(node.args[1])
            elif node.kind == "big" and node.text != "limit":
                self.bound.update(bound_letters(node))
                if node.args[1].kind != "missing":
                    self.ranged.update(bound_letters(node))
                    counts += [node.args[1], *bare(node.args[0]).args[1:]]
        self.indexed = {base for base, script in members if script in self.bound}  # as the x of ∑ⱼ xⱼ
        for name, node in (pair for count in counts for pair in names_in_size(count)):
            if self.ranged.isdisjoint(symbols(node)):
                self.sizes.add(name)


def names_in_size(node: Node) -> Iterator[tuple[str, Node]]:
    if node.kind in _ARITHMETIC:
        for arg in node.args:
            yield from names_in_size(arg)
    elif is_name(node) and node.text != r"\infty":
        yield spell(node), node


def operands(node: Node) -> Sequence[Node]:
    """The label under a brace is none."""
    return node.args[:1] if node.kind == "brace" else node.args


def is_even(script: Node) -> bool:
    digits = script.args[0] if script.kind == "neg" else script
    return digits.kind == "number" and digits.text.isdigit() and int(digits.text[-1]) % 2 == 0
