"""Conditions as values that are 1 or 0: relations, memberships, events, indicators and cases."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from derive.elaborate.expressions import nodes
from derive.elaborate.expressions.expr import Expr, NotationError, number
from derive.elaborate.expressions.nodes import bare, items
from derive.syntax import LOGIC, Node, spell
from derive.terms import Quality, Sign, UnsupportedError

if TYPE_CHECKING:
    from derive.elaborate.expressions.resolver import Resolver

COMPARISONS: dict[str, Sign] = {
    "=": "=", "!=": "≠", "<": "<", "<=": "≤", ">": ">", ">=": "≥", "⪯": "⪯", "⪰": "⪰", "≺": "≺", "≻": "≻",
}  # fmt: skip
COMPLEMENTS = ("c", "C", r"\mathrm{c}", r"\mathrm{C}", r"\mathsf{c}", r"\mathsf{C}", r"\complement")
_SIGNED: dict[str, Quality] = {
    **dict.fromkeys(("+", r"\ge0", r"\geq0", ">=0", "0+", "+0"), "nonnegative"),  # ℝ₊ may or may not hold 0
    **dict.fromkeys(("++", ">0", "*+", "+*"), "positive"),
}
_TRIVIAL_EVENTS = {r"\emptyset": 0, r"\Omega": 1}
_FROM_ONE = ("", "+", "*", ">0", "1")


def compared(left: Expr, sign: Sign, right: Expr) -> Expr:
    return Expr("indicator", left, right, data=sign)


def all_of(parts: Sequence[Expr]) -> Expr:
    if not parts:
        return number(1)
    return Expr("logic", *parts, data="and") if len(parts) > 1 else parts[0]


def negation(part: Expr) -> Expr:
    return Expr("logic", part, data="not")


def is_condition(read: Resolver, node: Node) -> bool:
    """Whether this is a relation or an event, or a list that ends with one."""
    node = nodes.unbracketed(node)
    if node.kind == "list":
        return any(is_condition(read, item) for item in node.args)
    if node.kind == "product":
        return all(is_condition(read, factor) for factor in node.args)
    return node.kind in ("relation", "logic") or _event(read, node) is not None


def condition(read: Resolver, node: Node) -> Expr:
    return all_of(conjuncts(read, node))


def conjuncts(read: Resolver, node: Node) -> list[Expr]:
    """The conditions that must all hold."""
    node = nodes.unbracketed(node)
    if node.kind == "list":
        return [part for item in _with_shared_signs(read, node.args) for part in conjuncts(read, item)]
    if node.kind == "relation":
        return _relation(read, node)
    if node.kind == "logic":
        return _logic(read, node)
    if node.kind == "product" and is_condition(read, node):
        return [condition(read, factor) for factor in node.args]
    if (event := _event(read, node)) is not None:
        return [event]
    read(node)  # an undeclared letter says more than the message below
    raise UnsupportedError(f"`{spell(node)}` as a condition")


def _event(read: Resolver, node: Node) -> Expr | None:
    """A letter that names an event, or the complement of one."""
    is_complement = node.kind == "sup" and spell(bare(node.args[1])) in COMPLEMENTS
    if is_complement or node.kind == "prime" or (node.kind, node.text) == ("accent", r"\bar"):
        return negation(condition(read, node.args[0])) if is_condition(read, node.args[0]) else None
    if not nodes.is_name(node):
        return None
    if node.text in _TRIVIAL_EVENTS and (
        node.text == r"\emptyset" if read.is_loose else not read.find(node.text)
    ):
        return number(_TRIVIAL_EVENTS[node.text])
    if node.text.startswith(r"\bar{") and read.find(node.text) is None:
        barred = _event(read, nodes.made("symbol", text=node.text[len(r"\bar{") : -1]))
        return None if barred is None else negation(barred)
    return read(node) if read.is_event(node) else None


def _logic(read: Resolver, node: Node) -> list[Expr]:
    connective = LOGIC[node.text]
    if connective == "and":
        return [part for operand in node.args for part in conjuncts(read, operand)]
    first, *others = (condition(read, operand) for operand in node.args)
    if connective == "without":
        return [first, *map(negation, others)]
    return [Expr("logic", first, *others, data=connective)]


def _with_shared_signs(read: Resolver, parts: Sequence[Node]) -> list[Node]:
    """Gives each letter its bound in `x, y > 0` and `0 < x, y < 1`, and makes a set of `k = 0, 1, 2`."""
    found: list[Node] = []
    waiting: list[Node] = []
    for part in parts:
        if part.kind == "relation":
            if found and _is_lower_half(found[-1]) and _is_upper_half(part):
                below = found[-1]
                found += (below._replace(args=(below.args[0], name)) for name in (*waiting, part.args[0]))
                waiting.append(below.args[1])
            found += (part._replace(args=(name, part.args[1])) for name in waiting)
            found.append(part)
            waiting = []
        elif is_condition(read, part):
            found.append(part)
        elif nodes.is_name(part):
            waiting.append(part)
        elif found and found[-1].kind == "relation" and found[-1].text in ("=", "in"):
            subject, values = found[-1].args
            listed = nodes.made("list", *items(nodes.unbracketed(values)), *waiting, part)
            found[-1] = nodes.made("relation", subject, nodes.made("group", listed, text="{"), text="in")
            waiting = []
        else:
            found.append(part)
    return [*found, *waiting]


def _is_lower_half(node: Node) -> bool:
    is_bound = node.kind == "relation" and node.text in ("<", "<=")
    return is_bound and next(nodes.symbols(node.args[0]), None) is None and nodes.is_name(node.args[1])


def _is_upper_half(node: Node) -> bool:
    return node.text in ("<", "<=") and nodes.is_name(node.args[0])


def _relation(read: Resolver, node: Node) -> list[Expr]:
    left, right = node.args
    found = []
    if left.kind == "relation":
        found, left = _relation(read, left), left.args[1]
    if node.text == "in" or right.kind == "range":
        return [*found, *membership(read, _operand(read, left), right)]
    if node.text == "notin":
        return [*found, negation(all_of(membership(read, _operand(read, left), right)))]
    if node.text not in COMPARISONS:
        raise UnsupportedError(f"the condition `{spell(node)}`")
    if (node.text[0], spell(right)) == ("<", r"\infty") or (spell(left), node.text[0]) == (r"-\infty", "<"):
        return found
    return [*found, compared(_operand(read, left), COMPARISONS[node.text], _operand(read, right))]


def _operand(read: Resolver, node: Node) -> Expr:
    """A letter that only subscripts use is an index here too."""
    if node.kind == "symbol" and node.text in read.lexicon().scripts and read.find(node.text) is None:
        return read.index(node) or read(node)
    return read(node)


def membership(read: Resolver, member: Expr, space: Node) -> list[Expr]:
    """What it takes to be in an interval, a listed set or a set of numbers, or in a power of one."""
    base = bare(nodes.core(space))
    if base.text in nodes.REALS | nodes.INTEGERS | nodes.NATURALS:
        return [Expr("has", member, data=quality) for quality in _qualities(space)]
    if space.kind not in ("sup", "range", "group", "interval") or (
        space.kind == "sup" and base.kind == "symbol"
    ):
        raise UnsupportedError(f"the set `{spell(space)}`")
    if (bounds := interval(base)) is not None:
        return [compared(member, COMPARISONS[sign], read(end)) for sign, end in bounds]
    listed = base.args[0] if base.kind == "group" else base
    if base.kind == "group" and base.text != "{":
        raise UnsupportedError(f"the set `{spell(space)}`")
    if counted := counting(listed):
        first, last = counted
        found = [Expr("has", member, data="integer"), compared(member, "≥", read.index(first) or read(first))]
        return found if last is None else [*found, compared(member, "≤", read.index(last) or read(last))]
    if sorted(map(spell, items(listed))) == ["0", "1"]:
        return [Expr("has", member, data="binary")]
    choices = [compared(member, "=", read(value)) for value in items(listed)]
    return [Expr("logic", *choices, data="or")] if len(choices) > 1 else choices


def _qualities(space: Node) -> list[Quality]:
    base, marks = bare(nodes.core(space)).text, nodes.marks_of(space)
    if base in nodes.NATURALS and marks in (*_FROM_ONE, "0"):
        return ["integer", "nonnegative" if marks == "0" else "positive"]
    if marks and marks not in _SIGNED:
        raise UnsupportedError(f"the set `{spell(space)}`")
    whole: list[Quality] = [] if base in nodes.REALS else ["integer"]
    return [*whole, _SIGNED[marks]] if marks else whole


def sign_of_space(space: Node) -> Quality | None:
    """What the marks on ℝ say of its members."""
    return _SIGNED.get(nodes.marks_of(space))


def counting(listed: Node) -> tuple[Node, Node | None] | None:
    """The first and the last of 1, …, n. Those of 0, 1, 2, … have no last."""
    if listed.kind == "range":
        return listed.args[0], None if listed.args[1].text == r"\infty" else listed.args[1]
    *numbers, last = items(listed)
    if last.kind != "dots" or not numbers or not all(node.text.isdecimal() for node in numbers):
        return None
    values = [int(node.text) for node in numbers]
    return (numbers[0], None) if values == list(range(values[0], values[-1] + 1)) else None


def interval_ends(space: Node) -> tuple[Node, ...] | None:
    """The two ends, if this is written as an interval."""
    if space.kind == "interval":
        return space.args
    is_pair = nodes.is_bracket(space, "([") and space.args[0].kind == "list" and len(space.args[0].args) == 2
    return space.args[0].args if is_pair else None


def interval(space: Node) -> list[tuple[str, Node]] | None:
    """The finite ends of an interval, each with the sign that a member has to it."""
    if (ends := interval_ends(space)) is None:
        return None
    signs = ">=" if space.text[0] == "[" else ">", "<=" if space.text[-1] in "[]" else "<"
    return [(sign, end) for sign, end in zip(signs, ends, strict=True) if not nodes.is_infinity(end)]


def indicator(read: Resolver, node: Node) -> Expr:
    event = node.args[0]
    if len(node.args) == 2 and not is_condition(read, event):
        return all_of(membership(read, read(node.args[1]), event))
    found = condition(read, event)
    if found.data == "=" and all(side.op == "letter" and side.data.is_index for side in found.args):
        found = Expr("delta", *found.args)
    if len(node.args) == 2 and not set(nodes.symbols(node.args[1])) <= set(nodes.symbols(event)):
        return Expr("mul", found, read(node.args[1]))
    if len(node.args) == 2 and not read.either("1_{x > 0}(x)"):  # the bracket only names the variable
        return found
    return Expr("mul", found, *map(read, node.args[1:])) if len(node.args) == 2 else found


def cases(read: Resolver, node: Node) -> Expr:
    """Each value and its condition in turn, and last the value for "otherwise", if there is one."""
    parts: list[Expr] = []
    for row in node.args:
        value, holds = row.args
        if len(parts) % 2:
            raise NotationError("a case follows `otherwise`")
        parts.append(read(value))
        if holds.kind != "missing":
            parts.append(condition(read, holds))
    return Expr("cases", *parts) if len(parts) > 1 else parts[0]
