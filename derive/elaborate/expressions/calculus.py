"""Gradients and derivatives, however they are written."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from derive.elaborate.expressions import calls, nodes, products
from derive.elaborate.expressions.analysis import variables
from derive.elaborate.expressions.expr import Expr, Letter, NotationError, named, number
from derive.elaborate.expressions.nodes import bare, core, family_key, joined
from derive.syntax import Node, spell
from derive.terms import SCALAR, FunctionOf, Origin, Term, UnsupportedError

if TYPE_CHECKING:
    from derive.elaborate.expressions.resolver import Resolver

_DIFFERENTIALS = ("d", r"\mathrm{d}")


def is_operator(node: Node) -> bool:
    """Whether this differentiates what follows it."""
    if node.kind == "derivative":
        return node.args[0].kind == "missing"
    head = bare(core(node))
    return head.kind == "operator" and head.text in ("nabla", "partial")


def is_other_operator(node: Node) -> bool:
    """Whether this is a nabla with an accent or in bold, such as a natural or an estimated gradient."""
    return core(node).kind == "symbol" and "{nabla}" in core(node).text


def differential(read: Resolver, factors: Sequence[Node], at: int) -> tuple[Expr, int] | None:
    """dX or ∂(XY), of letters that are functions of one variable: the derivative of the next factor."""
    head = factors[at]
    is_mark = head[:2] == ("operator", "partial") or (
        head.kind != "derivative" and head.text in _DIFFERENTIALS and not read.find(head.text)
    )
    if not is_mark or at + 1 == len(factors):
        return None
    names = (read.find(name) for name in nodes.spellings(factors[at + 1 : at + 4]))
    if not any(_sources(read, letter.term) for letter in names if letter and letter.term):
        return None
    body, end = products.item(read, factors, at + 1)
    letters = filter(None, map(variables.letter_of, body.walk()))
    sources = {source: None for letter in letters if letter.term for source in _sources(read, letter.term)}
    if len(sources) != 1:
        raise UnsupportedError("a differential of what is not a function of just one variable")
    variable = named(Letter.of(next(iter(sources))))
    return Expr("derivative", body, variable, variable), end


def _sources(read: Resolver, symbol: Term) -> list[Term]:
    """What this letter, or one that defines it, is said to be a function of. A variable is its own source."""
    if symbol in read.definitions:
        return [source for inner in read.definitions[symbol].body.free for source in _sources(read, inner)]
    said = (fact for fact in read.facts_on(symbol) if isinstance(fact, FunctionOf))
    return [
        source
        for fact in said
        for source in fact.sources
        if source.op == "symbol" and symbol in (fact.term, source)
    ]


def fraction(read: Resolver, node: Node) -> Expr:
    return _differentiated(read, read(node.args[0]), node.args[1:], node)


def at_arguments(read: Resolver, factors: Sequence[Node], at: int) -> Expr | None:
    """∂f/∂x (a, b): the derivative of a function in a parameter, at the arguments that follow."""
    head, *names = factors[at].args
    is_in_one = len(set(map(spell, names))) == 1
    if at + 1 == len(factors) or not nodes.is_bracket(factors[at + 1], "(") or not is_in_one:
        return None
    arguments = nodes.items(factors[at + 1].args[0])
    function = read.find(family_key(spell(head), "call", len(arguments)))
    parameters = [parameter.name for parameter in function.parameters] if function else []
    if function is None and list(map(spell, arguments)) == [spell(names[0])]:
        return None if read.either("df/dx (a)") else fraction(read, factors[at])  # dy/dx (x), of a letter y
    if spell(names[0]) not in parameters or not nodes.are_arguments(factors[at + 1]):
        return None
    if len(arguments) == 1 and read.either("df/dx (a)"):
        return None
    call = Expr("member", *map(read, arguments), data=(function, "call", None))
    position = parameters.index(spell(names[0]))
    return _at_argument(read, call, position, joined(factors[at : at + 2]), order=len(names))


def applied(read: Resolver, factors: Sequence[Node], at: int) -> tuple[Expr, int]:
    """An operator takes the rest of the product. In ∇f(x)ᵀh it takes the function alone."""
    head, rest = factors[at], factors[at + 1 :]
    if not rest:
        raise NotationError("a derivative lacks its body")
    names = _variables(head)
    called = calls.call(read, rest, 0)
    taken = 2 if called else 1
    if called is None and nodes.is_name(named_part := core(rest[0])):
        letter = read.find(spell(named_part))
        called = read(named_part) if letter is not None and letter.parameters else None
    is_alone = len(rest) == taken and core(rest[-1]) is rest[-1]
    if called is not None and (is_alone or not read.either("∇f g")):
        slope = read.standing_for(
            _differentiated(read, called, names, joined([head, *rest[: taken - 1], core(rest[taken - 1])]))
        )
        return read(nodes.with_core(rest[taken - 1], slope)), at + 1 + taken
    return _differentiated(read, read(joined(rest)), names, joined(factors[at:])), len(factors)


def _variables(head: Node) -> tuple[Node | None, ...]:
    if head.kind == "derivative":
        return head.args[1:]
    order = 1
    if head.kind == "sup" and spell(head.args[1]) == "2":
        head, order = head.args[0], 2
    if head.kind not in ("sub", "operator") or len(head.args) > 2:
        raise UnsupportedError("a derivative with such scripts")
    return (head.args[1] if head.kind == "sub" else None,) * order


def _differentiated(read: Resolver, body: Expr, names: Sequence[Node | None], node: Node) -> Expr:
    parts = [_untransposed(variable) for variable in names]
    if len(parts) == 1 and parts[0][1]:
        slope = _once(read, body, parts[0][0], node)
        return Expr("row gradient", slope, body)
    spelled = {(variable and spell(variable), is_turned) for variable, is_turned in parts}
    if len(parts) > 1 and len(spelled) == 1 and not parts[0][1]:
        position = _slot(read, body, parts[0][0], node)
        if position is not None:
            return _at_argument(read, body, position, node, order=len(parts))
    for variable, _ in sorted(parts, key=lambda part: part[1]):
        body = _once(read, body, variable, node)
    if len(parts) == 1 and body.op == "derivative":
        return read.laid_out(body, is_nabla=any(part.text == "nabla" for part in node.walk()))
    return body


def _untransposed(variable: Node | None) -> tuple[Node | None, bool]:
    if variable is None:
        return None, False
    variable = nodes.unbracketed(variable)
    if variable.kind in ("transpose", "prime") or (variable.kind == "sup" and variable.args[1].text == "T"):
        return variable.args[0], True
    return variable, False


def _once(read: Resolver, body: Expr, variable: Node | None, node: Node) -> Expr:
    if (position := _slot(read, body, variable, node)) is not None:
        return _at_argument(read, body, position, node)
    if variable is None:
        letters = {part.data: None for part in body.walk() if part.op == "letter" and not part.data.is_count}
        if len(letters) > 1:
            letters = {letter: None for letter in letters if read.is_parameter(letter.name)}
        if len(letters) != 1:
            return read.out_of_scope(node, "a gradient that does not name its variable")
        letter = named(next(iter(letters)))
        if body.op == "letter":  # ∇J is not the gradient of J in J
            return read.out_of_scope(node, "a gradient that does not name its variable")
        return read.derivative(body, letter, letter, node)
    target = read(variable)
    if (slope := _in_undeclared_part(read, body, target, node)) is not None:
        return slope
    if target.op != "select" and read.may_be_member(variable):
        return read.out_of_scope(node, f"a derivative in {spell(variable)}")
    if target.op == "letter":
        body, value = variables.as_function_of_value(read, body, target.data)
        return read.derivative(body, named(value), target, node)
    if target.op == "power" and spell(variable.args[1]) == "2":
        root = target.args[0]  # by the chain rule
        if root.op == "letter":
            return Expr("div", read.derivative(body, root, root, node), Expr("mul", number(2), root))
        return Expr("div", _once(read, body, variable.args[0], node), Expr("mul", number(2), root))
    if target.op == "select" and target.args[0].op == "letter":
        whole = target.args[0]
        return Expr("gradient entry", read.derivative(body, whole, whole, node), *target.args[1:], data=body)
    if target.op == "member" and target.data[1] != "call" and target.data[0].term not in read.definitions:
        return Expr("partial", body, target)
    return read.out_of_scope(node, f"a derivative in {spell(variable)}")


def _in_undeclared_part(read: Resolver, body: Expr, target: Expr, node: Node) -> Expr | None:
    """The derivative in an entry wₖ of a bold w, or in a bold μₖ of a body that is written out."""
    if not read.is_loose or target.op != "member" or target.data[1] == "call":
        return None
    family, _, whole = target.data
    if _hides_a_part(read, body, nodes.stem(family.name)):
        return None
    if nodes.is_bold(family.name):
        letters = set(filter(None, map(variables.letter_of, body.walk())))
        namesakes = {letter for letter in letters if nodes.stem(letter.name) == nodes.stem(family.name)}
        has_calls = any(part.op == "member" and part.data[1] == "call" for part in body.walk())
        return Expr("partial", body, target) if namesakes == {family} and not has_calls else None
    if whole is None or not nodes.is_bold(whole.name) or len(target.args) != 1 + nodes.is_capital(whole.name):
        return None
    if (letter := variables.letter_of(body)) and nodes.is_bold(letter.name):
        return None  # a vector has no gradient
    gradient = read.derivative(body, named(whole), named(whole), node)
    if gradient.op != "derivative":
        return None
    read.shapes.visit(target)
    return Expr("gradient entry", Expr("derivative", *gradient.args), *target.args, data=body)


def _hides_a_part(read: Resolver, body: Expr, stem: str) -> bool:
    """Whether a letter of the body is given by such a part, as c = aᵀwᵢ is, for one index only."""
    names = {part.data.name for part in body.walk() if part.op == "letter"}
    names = {name for name in names if nodes.stem(name) != stem}
    while more := {name for left, name in read.equations() if left in names} - names:
        names |= more
    return any("_" in name and nodes.stem(name) == stem for name in names)


def _slot(read: Resolver, body: Expr, variable: Node | None, node: Node) -> int | None:
    """Which parameter of a function the derivative is in, if it is taken at an argument, as in ∂f(a)/∂x."""
    parameters = body.data[0].parameters if body.op == "member" and body.data[1] == "call" else ()
    if variable is None:
        return 0 if len(parameters) == 1 else None
    position = next((at for at, each in enumerate(parameters) if each.name == spell(variable)), None)
    if position is None or _has(body, spell(variable)) or not _is_in_slot(read, body, variable, node):
        return None
    return position


def _is_in_slot(read: Resolver, call: Expr, variable: Node, node: Node) -> bool:
    """Whether d/dx f(y) is f′ at y, and not the derivative of f(y) in the letter x, on which y may depend."""
    known = read.find(spell(variable))
    if known is None or (own := known.term) is None:
        return True
    is_total = any(part.kind == "derivative" and part.text == "d" for part in node.walk())
    letters = [letter for arg in call.args for part in arg.walk() if (letter := variables.letter_of(part))]
    if any(letter.term and own in read.as_function_of(own, letter.term).free for letter in letters):
        return not is_total and not read.either("∂f(y)/∂x")
    is_unrelated = call.args[0].op == "letter" and known.name not in letters[0].name
    if is_total and len(call.args) == 1 and is_unrelated and node.kind != "derivative":
        raise UnsupportedError(f"`{spell(node)}`, which may be 0 or the slope at {letters[0].name},")
    return True


def _has(expr: Expr, name: str) -> bool:
    return any(part.op == "letter" and part.data.name == name for part in expr.walk())


def _at_argument(read: Resolver, call: Expr, position: int, node: Node, order: int = 1) -> Expr:
    """The derivative of a function in one of its parameters, taken at the argument that is given."""
    parameter: Letter = call.data[0].parameters[position]
    others = (*call.args[:position], *call.args[position + 1 :])
    if any(_has(other, parameter.name) for other in others):
        raise UnsupportedError("a derivative whose variable is also another argument")
    variable = named(parameter)
    body = Expr("member", *call.args[:position], variable, *call.args[position + 1 :], data=call.data)
    for _ in range(order - 1):
        body = read.derivative(body, variable, variable, node)
    return read.derivative(body, variable, call.args[position], node)


def primed(read: Resolver, head: Node, bracket: Node) -> Expr | None:
    """f′(x), f″(x) and so on, for a function that has been defined."""
    name, order = head, 0
    while name.kind == "prime":
        name, order = name.args[0], order + 1
    function = read.find(family_key(spell(name), "call", 1))
    if function is None or not function.parameters:
        return None
    call = Expr("member", read(bracket.args[0]), data=(function, "call", None))
    return _at_argument(read, call, 0, joined([head, bracket]), order)


def unknown_slope(read: Resolver, name: Node, bracket: Node) -> Expr | None:
    """f′(x), for a function of one number that the text uses but never gives."""
    call = read.unknown_call(name, bracket)
    if call is None or call.op != "member" or len(call.args) != 1:
        return None
    variable = named(Letter("t", SCALAR, origin=Origin.STAND_IN))
    return read.derivative(Expr("member", variable, data=call.data), variable, call.args[0], bracket)


def evaluated(read: Resolver, node: Node) -> Expr:
    """A derivative with a bar that gives its point."""
    where = bare(node.args[1])
    names = where.args[:1] if where.kind == "relation" and read.reads_analysis and not read.is_loose else ()
    is_new = (name for name in names if name.kind == "symbol" and read.find(name.text) is None)
    with read.binding(*(read.bound_variable(name, SCALAR) for name in is_new)):
        body = read(node.args[0])
    is_turned = body.op == "transpose"
    body = body.args[0] if is_turned else body
    if body.op != "derivative" or body.args[1].data is not body.args[2].data:
        return read.out_of_scope(node, "a value taken at a point")
    if where.kind == "relation":
        if where.text != "=" or spell(where.args[0]) != body.args[1].data.name:
            return read.out_of_scope(node, "a value taken at a point")
        where = where.args[1]
    there = Expr("derivative", *body.args[:2], read(where), data=body.data)
    return Expr("transpose", there) if is_turned else there
