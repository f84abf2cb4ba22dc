"""Gives a flat product its structure: what each operator, sum and function applies to."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from derive.elaborate.expressions import binders, calculus, calls, dots, nodes, sums
from derive.elaborate.expressions.analysis import laws, moments, optima
from derive.elaborate.expressions.analysis.moments import MOMENTS
from derive.elaborate.expressions.eigenvalues import for_each
from derive.elaborate.expressions.expr import Expr, NotationError, product
from derive.elaborate.expressions.nodes import bare, core, is_bracket, joined
from derive.elaborate.expressions.operators import applied, operator_of
from derive.syntax import Node, spell
from derive.terms import MATRIX_FUNCTIONS, UnsupportedError, build

if TYPE_CHECKING:
    from derive.elaborate.expressions.resolver import Resolver

_LOOSE = {"otimes": "kron", "odot": "hadamard", "circ": "hadamard"}
_STOPS = ("infix", "big", "derivative", "matrix", "integral", "optimum", "cases", "indicator")
_WORDS = {"Var": "var", "var": "var", "Cov": "cov", "cov": "cov", "tr": "trace", "Tr": "trace", "exp": "exp",
          "log": "log", "ln": "log", "det": "det", "diag": "diag", "vec": "vec", "rank": "rank"}  # fmt: skip

Nodes = Sequence[Node]
SQUARED_MEAN = "E(x - m)^2"  # the doubt whether this is the square of a mean


def resolve(read: Resolver, factors: Nodes) -> Expr:
    factors = _with_words(read, factors)
    for at in reversed(range(_first_open(read, factors))):
        if factors[at].kind == "infix" and factors[at].text in _LOOSE:
            if not 0 < at < len(factors) - 1:
                raise NotationError("a sign of multiplication lacks a factor")
            if factors[at].text == "circ" and _is_composition(read, factors[at - 1], factors[at + 1 :]):
                raise UnsupportedError("a composition of functions")
            return Expr(
                _LOOSE[factors[at].text], resolve(read, factors[:at]), resolve(read, factors[at + 1 :])
            )
    if _is_mixed_number(factors) and not read.either("2½"):
        return Expr("add", *map(read, factors))
    if any(factor.kind == "dots" for factor in factors):
        return dots.row_or_series(read, factors)
    done: list[Expr] = []
    signs: list[tuple[int, str]] = []
    at = 0
    while at < len(factors):
        if factors[at].kind != "infix":
            expr, at = item(read, factors, at)
            done.append(expr)
        elif not done or at + 1 == len(factors):
            raise NotationError("a sign of multiplication lacks a factor")
        elif factors[at].text == "slash":
            bottom, at = _run(read, factors, at + 1, "a/bc")
            done, signs = [for_each(read, Expr("div", _multiplied(done, signs), bottom))], []
        else:
            signs.append((len(done), factors[at].text))
            at += 1
    return _multiplied(done, signs)


def _is_composition(read: Resolver, before: Node, after: Nodes) -> bool:
    """Whether a function stands without its arguments beside a ∘, or two letters such as f and g do."""
    names = [spell(before), spell(joined(after))]
    is_usual = read.is_loose and all(name in (*nodes.FUNCTIONS, "h") for name in names)
    return is_usual or any(letter is not None and letter.parameters for letter in map(read.find, names))


def _is_mixed_number(factors: Nodes) -> bool:
    if [factor.kind for factor in factors] != ["number", "frac"]:
        return False
    digits = [spell(part) for part in (factors[0], *factors[1].args)]
    return all(map(str.isdecimal, digits)) and int(digits[1]) < int(digits[2])


def _multiplied(factors: list[Expr], signs: list[tuple[int, str]]) -> Expr:
    return factors[0] if len(factors) == 1 else Expr("mul", *factors, data=tuple(signs))


def _first_open(read: Resolver, factors: Nodes) -> int:
    """The position of the first factor that takes all the rest."""
    is_open = (factor.kind in ("big", "optimum") or calculus.is_operator(factor) for factor in factors)
    return next((at for at, found in enumerate(is_open) if found), len(factors))


def _with_words(read: Resolver, factors: Nodes) -> Nodes:
    """Joins italic letters that spell a name that was introduced, or an operator that lost its backslash."""
    at, result = 0, []
    while at < len(factors):
        if compound := read.compound_name(factors[at : at + 3]):
            result.append(compound)
            at += 2
            continue
        run = nodes.letter_run(factors, at)
        for length in range(len(run), 1, -1):
            word, last = run[:length], factors[at + length - 1]
            joined_word = nodes.with_core(last, nodes.made("symbol", text=word))
            following = factors[at + length : at + length + 1]
            if read.is_word(word) or (word == "KL" and following and _has_bar(following[0])):
                break
            if word in _WORDS and following and is_bracket(core(following[0])) and read.is_free(word[-1]):
                joined_word = nodes.with_core(last, nodes.made("operator", text=_WORDS[word]))
                break
        else:
            length, joined_word = 1, factors[at]
        result.append(joined_word)
        at += length
    return result


def _has_bar(bracket: Node) -> bool:
    return is_bracket(core(bracket)) and core(bracket).args[0].kind == "given"


def item(read: Resolver, factors: Nodes, at: int) -> tuple[Expr, int]:
    """The factor that begins at `at`, and the position after it."""
    node = factors[at]
    is_bare = node.kind == "big" and node.text != "limit" and all(end.kind == "missing" for end in node.args)
    if is_bare and factors[at + 1 :] and operator_of(read, factors, at + 1) == "spectrum":
        values, at = item(read, factors, at + 1)
        if values.op != "spectrum":
            raise NotationError(f"nothing tells the index of a {node.text}")
        return Expr("of_spectrum", *values.args, data=node.text), at
    if node.kind == "big":
        expr, taken = sums.resolve(read, node, factors[at + 1 :])
        return expr, at + 1 + taken
    if calculus.is_other_operator(node):
        return read.out_of_scope(joined(factors[at:]), f"`{spell(node)}`"), len(factors)
    if found := calculus.differential(read, factors, at):
        return found
    if calculus.is_operator(node):
        return calculus.applied(read, factors, at)
    if node.kind == "derivative" and (there := calculus.at_arguments(read, factors, at)):
        return there, at + 2
    if node.kind == "derivative":
        return calculus.fraction(read, node), at + 1
    if node.kind == "optimum":
        return _optimum(read, node, factors[at + 1 :]), len(factors)
    if read.reads_analysis and (density := laws.at_point(read, factors, at)):
        return read(nodes.with_core(factors[density[1]], read.standing_for(density[0]))), density[1] + 1
    if name := operator_of(read, factors, at):
        return _operator(read, name, factors, at)
    if (called := calls.call(read, factors, at)) is not None:
        return read(nodes.with_core(factors[at + 1], read.standing_for(called))), at + 2
    if nodes.is_word_before_operand(factors, at) and read.is_function_word(node):
        ends = (k for k in range(at + 2, len(factors)) if _stops(read, factors, k) or _is_word(factors[k]))
        end = next(ends, len(factors))
        return read.out_of_scope(joined(factors[at:end]), f"`{spell(node)}`"), end
    return read(node), at + 1


def _is_word(factor: Node) -> bool:
    return nodes.is_upright_word(core(factor).text)


def _optimum(read: Resolver, head: Node, rest: Nodes) -> Expr:
    if read.reads_analysis:
        return optima.resolve(read, head, rest)
    if rest and (binder := binders.of_optimum(head, joined(rest))):
        return read.bound(binder, "an optimum")
    return read.out_of_scope(joined([head, *rest]), "an optimum")


def _run(read: Resolver, factors: Nodes, at: int, doubt: str) -> tuple[Expr, int]:
    """The next product, up to a sign or another operator. The other reading takes its first letter only."""
    if at >= len(factors) or factors[at].kind == "infix":
        raise NotationError("an operator lacks its argument")
    is_divisor = doubt == "a/bc"
    taken: list[Expr] = []
    while True:
        was_number = factors[at].kind == "number" and not is_divisor
        is_closed = bool(operator_of(read, factors, at)) or core(factors[at]).kind == "bars"
        expr, at = item(read, factors, at)
        taken.append(expr)
        if at == len(factors) or (is_closed and not is_divisor):
            break
        following = factors[at]
        is_slash = following.text == "slash" and not is_divisor and at + 1 < len(factors)
        if is_slash and not _stops(read, factors, at + 1) and not read.either(doubt):
            bottom, at = _run(read, factors, at + 1, "a/bc")
            return Expr("div", product(taken), bottom), at
        if _stops(read, factors, at):
            break
        is_bracketed = is_bracket(core(factors[at - 1] if is_divisor else following)) and doubt != "tr AB"
        is_weighted = (
            doubt == "log ab"
            and expr.op not in ("pdf", "density", "member")
            and _is_density(read, factors, at)
        )
        if not was_number and read.either(doubt) != (is_bracketed or is_weighted):
            break
    return product(taken), at


def _is_density(read: Resolver, factors: Nodes, at: int) -> bool:
    """Whether a density begins here, which weights the logarithm before it as in log x p(x)."""
    bracket = core(factors[at + 1]) if at + 1 < len(factors) else factors[at]
    if not read.reads_analysis or not is_bracket(bracket, "("):
        return False
    is_customary = core(factors[at]).text in ("p", "q", "f") and nodes.are_arguments(bracket)
    return is_customary or bracket.args[0].kind in ("given", "semicolon")


def _stops(read: Resolver, factors: Nodes, at: int) -> bool:
    node = factors[at]
    return core(node).kind in _STOPS or bool(operator_of(read, factors, at))


def _operator(read: Resolver, name: str, factors: Nodes, at: int) -> tuple[Expr, int]:
    head = factors[at]
    exponent = None
    if head.kind == "sup":
        head, exponent = head.args[0], bare(head.args[1])
        if spell(exponent) == "-1" and f"arc{name}" in build.FUNCTIONS:
            name, exponent = f"arc{name}", None
        elif spell(exponent) == "-1" and name not in (*MATRIX_FUNCTIONS, *MOMENTS):
            return read.out_of_scope(joined(factors[at:]), "an inverse function"), len(factors)
    if head.kind in ("prime", "transpose"):
        return read.out_of_scope(joined(factors[at:]), f"`{spell(head)}`"), len(factors)
    script = head.args[1] if head.kind == "sub" and not name.startswith("eigenvalue") else None
    argument = factors[at + 1] if at + 1 < len(factors) else None
    if script is not None and name != "log" and not (name in MOMENTS and read.averages_over_all(script)):
        is_mean = name in ("expect", "var") and exponent is None
        if is_mean and argument is not None and (mean := moments.under_law(read, name, script, argument)):
            return read(nodes.with_core(argument, read.standing_for(mean))), at + 2
        is_closed = argument is not None and is_bracket(argument, "[{") and exponent is None
        if name != "expect" or not is_closed or factors[at + 1].args[0].kind in ("given", "list"):
            return read.out_of_scope(joined(factors[at:]), f"`{spell(head)}`"), len(factors)
        binder = binders.Binder(binders.head_of(spell(head), script), (), factors[at + 1].args[0])
        return read.bound(binder, f"`{spell(head)}`"), at + 2
    if argument is not None and argument.kind == "brace":
        argument = argument.args[0] if core(argument.args[0]).kind == "group" else argument
    if argument is not None and core(argument).text == "<" and name not in MOMENTS:  # a mean, as in log⟨x⟩
        expr, argument, at = applied(read, name, argument, script), None, at + 2
    elif argument is not None and core(argument).kind == "group" and not _takes_more(read, name, factors, at):
        try:
            expr = applied(read, name, unbraced(core(argument)), script)
        except NotationError as error:
            if name not in MOMENTS or not read.is_loose or read.reads_analysis:
                raise
            expr = read.out_of_scope(joined([head, core(argument)]), str(error))  # given an event, for one
        at += 2
    else:
        doubt = "tr AB" if name in (*MATRIX_FUNCTIONS, *MOMENTS) else "log ab"
        inner, at = _run(read, factors, at + 1, doubt)
        if name in MOMENTS and any(part.op == "letter" and part.data.value_of for part in inner.walk()):
            raise UnsupportedError("a moment without brackets, of the variable of an integral,")
        expr, argument = applied(read, name, read.standing_for(inner), script), None
    if exponent is not None:
        expr = Expr("power", expr, read(exponent))
    return (expr if argument is None else read(nodes.with_core(argument, read.standing_for(expr)))), at


def unbraced(group: Node) -> Node:
    """What stands between the brackets, also when they are doubled by invisible ones."""
    content = bare(group.args[0])
    return content.args[0] if not group.text and is_bracket(content) else content


def _takes_more(read: Resolver, name: str, factors: Nodes, at: int) -> bool:
    """Whether the bracket only begins the argument, as in E(x − μ)² or tr (XᵀX)⁻¹."""
    argument = factors[at + 1]
    bracket = core(argument)
    if bracket.kind != "group" or not bracket.text:
        return bracket is not argument and not is_bracket(bracket.args[0])
    if bracket.text != "(" or bracket.args[0].kind in ("list", "given"):
        return False
    if nodes.is_name(bare(bracket.args[0])):  # nobody brackets a lone name to put a script on it
        return False
    has_script = bracket is not argument
    if name in MOMENTS:
        goes_on = at + 2 < len(factors) and is_bracket(core(factors[at + 2]), "(")
        is_doubtful = bracket.args[0].kind == "add" and (has_script or goes_on)
        return is_doubtful and read.either(SQUARED_MEAN) != (name == "expect")
    if name in ("trace", "log", "det"):
        is_doubtful = has_script and not (argument.kind == "sup" and argument.args[1].kind == "number")
    else:
        is_doubtful = False
    return is_doubtful and read.either("tr (A)^{-1}")
