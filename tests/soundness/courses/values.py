"""The value of a formula of algebra and calculus, where each letter has one."""

import ast
import math
import operator

import mpmath
import numpy as np

from courses import analysis
from courses.analysis import DivergesError, UnsureError
from courses.densities import DENSITIES
from courses.functions import FUNCTIONS, Draws, power
from courses.problems import BINDERS, called, names_in

_OPERATORS = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv,
    ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge, ast.Eq: operator.eq,
    ast.NotEq: operator.ne, ast.BitAnd: operator.and_, ast.BitOr: operator.or_,
}  # fmt: skip
_COSTLY = (*BINDERS, "E", "P", "Var", "Cov", "KL", "H", "f")


def _calls(node):
    return set(map(called, ast.walk(node)))


class Formulas:
    """The call `Name(...)` is the method `_name_of`, unless it is a plain function."""

    def __init__(self, problem, values):
        self.problem, self.values = problem, values
        self._compiled = {}

    def value(self, node, at=None):
        return self.compiled(node)({**self.values, **(at or {})})

    def compiled(self, node):
        """A function of the values of the letters."""
        if node not in self._compiled:
            self._compiled[node] = self._compile(node)
        return self._compiled[node]

    def _compile(self, node):
        match node:
            case ast.Constant(value):
                return lambda at: float(value)
            case ast.Name(name) if self.problem.kinds.get(name) == "moving":
                return lambda at: at[name][0] + at["t"] * at[name][1] + at["t"] ** 2 * at[name][2]
            case ast.Name(name):
                return (lambda at: FUNCTIONS[name]) if name in ("oo", "pi") else operator.itemgetter(name)
            case ast.UnaryOp(sign, operand):
                inner = self.compiled(operand)
                return (lambda at: -inner(at)) if isinstance(sign, ast.USub) else lambda at: not inner(at)
            case ast.Compare(left, signs, rights):
                sides, tests = list(map(self.compiled, (left, *rights))), [_OPERATORS[type(s)] for s in signs]
                if len(tests) == 1:
                    return lambda at: tests[0](_rounded(sides[0](at)), _rounded(sides[1](at)))
                return lambda at: tests[0](sides[0](at), sides[1](at)) & tests[1](sides[1](at), sides[2](at))
            case ast.BinOp(left, sign, right):
                return self._binary(self.compiled(left), sign, self.compiled(right), right)
        if (
            method := getattr(self, f"_{called(node).lower()}_of", None)
            if called(node) not in FUNCTIONS
            else None
        ):
            return lambda at: method(at, node, *node.args)
        function, args = FUNCTIONS[called(node)], list(map(self.compiled, node.args))
        return lambda at: function(*[arg(at) for arg in args])

    def _binary(self, left, sign, right, right_node):
        if isinstance(sign, ast.Pow):
            is_whole = self._is_whole(right_node)
            return lambda at: power(left(at), right(at), is_whole)
        if isinstance(sign, ast.MatMult):
            return lambda at: _matrix_product(left(at), right(at))
        combine = _OPERATORS[type(sign)]

        def value(at):
            x, y = left(at), right(at)
            if type(y) is np.ndarray or type(x) is np.ndarray:
                is_scaled = np.ndim(y) == 0 or (np.ndim(x) == 0 and combine is operator.mul)
                if not (
                    is_scaled if combine in (operator.mul, operator.truediv) else np.shape(x) == np.shape(y)
                ):
                    raise UnsureError
            return combine(x, y)

        return value

    def _is_whole(self, node):
        def is_integer(name):
            law = DENSITIES.get(called(self.problem.laws.get(name)))
            return (
                name in "jk"
                or (law and law.is_discrete)
                or self.problem.kinds.get(name) in ("natural", "whole", "integer")
            )

        has_other = any(isinstance(part, ast.Div | ast.Call | ast.Pow) for part in ast.walk(node))
        return not has_other and all(map(is_integer, names_in(node)))

    def _varying(self, at, body, variable):
        function = self.compiled(body)
        return lambda x: function({**at, variable.id: x})

    def _marks(self, at, *nodes):
        """The points at which the formulas may jump: simple combinations of their numbers and letters."""
        parts = [part for node in nodes for part in ast.walk(node)]
        found = [at.get(part.id) for part in parts if isinstance(part, ast.Name)]
        found += [part.value for part in parts if isinstance(part, ast.Constant)]
        return {0.0, *(side * float(x) for x in found if isinstance(x, int | float) for side in (-1, 1))}

    def _edges(self, at, body):
        """Those of the marks that the parts which can jump or have a pole give."""
        parts = [
            p
            for p in ast.walk(body)
            if isinstance(p, ast.Compare) or called(p) in ("abs", "sign", "max", "min", "log", "pdf", "f")
        ]
        parts += [p.right for p in ast.walk(body) if isinstance(p, ast.BinOp) and isinstance(p.op, ast.Div)]
        parts += [p.left for p in ast.walk(body) if isinstance(p, ast.BinOp) and isinstance(p.op, ast.Pow)]
        return self._marks(at, *parts) | (
            {k * math.pi / 2 for k in range(-9, 10)} if "tan" in _calls(body) else set()
        )

    def _cases_of(self, at, node, value, condition, otherwise):
        met = self.compiled(condition)(at)
        if isinstance(met, Draws):
            return np.where(met, self.compiled(value)(at), self.compiled(otherwise)(at)).view(Draws)
        return self.compiled(value if met else otherwise)(at)

    def _ends(self, at, ends):
        return [float(self.compiled(end)(at)) for end in ends]

    def _int_of(self, at, node, body, variable, *ends):
        ends = self._ends(at, ends)
        outer = {name: float(x) if isinstance(x, mpmath.mpf) else x for name, x in at.items()}
        is_plain = _calls(body).isdisjoint(_COSTLY)
        try:
            return analysis.integral(
                self._varying(outer, body, variable), *ends, self._edges(outer, body), is_plain
            )
        except DivergesError:
            # Far out, a sine takes any value, and log(1 + exp(x)) loses all its digits.
            is_blurred = {"sin", "cos"} & _calls(body) or {"log", "exp"} <= _calls(body)
            raise UnsureError if is_blurred and math.inf in map(abs, ends) else DivergesError from None

    def _sum_of(self, at, node, body, variable, *ends):
        (first, last), term = self._ends(at, ends), self._varying(at, body, variable)
        if first % 1 or (last % 1 and last < math.inf) or last < first - 1:
            raise UnsureError
        if last < math.inf:
            return sum(term(float(k)) for k in range(int(first), int(last) + 1))
        return analysis.series(term, int(first))

    def _prod_of(self, at, node, body, variable, *ends):
        first, last = map(int, self._ends(at, ends))
        return math.prod(self._varying(at, body, variable)(float(k)) for k in range(first, last + 1))

    def _over_of(self, at, node, body, variable):
        return sum(map(self._varying(at, body, variable), (False, True)))

    def _bracket_of(self, at, node, body, variable, *ends):
        (lower, upper), function = self._ends(at, ends), self._varying(at, body, variable)
        inwards = 1 if lower <= upper else -1
        return analysis.limit(function, upper, -inwards) - analysis.limit(function, lower, inwards)

    def _d_of(self, at, node, body, variable):
        return analysis.slope(self._varying(at, body, variable), float(at[variable.id]))

    def _optimum(self, at, node, body, variable, constraint=None):
        side, objective = -1 if "max" in called(node).lower() else 1, self._varying(at, body, variable)
        if type(at.get(variable.id)) is np.ndarray:
            if np.ndim(objective(at[variable.id])):
                raise UnsureError
            gap = constraint and self._varying(
                at, ast.BinOp(constraint.left, ast.Sub(), constraint.comparators[0]), variable
            )
            if constraint and not isinstance(constraint.ops[0], ast.Eq):
                raise UnsureError
            equation = gap and {"type": "eq", "fun": lambda x: gap(x[:, None])}
            value, points = analysis.least_over_vectors(
                lambda x: side * objective(x), equation, len(at[variable.id])
            )
        else:
            is_allowed = self._varying(at, constraint, variable) if constraint else lambda x: True
            marks = self._edges({**at, variable.id: 0.0}, ast.Tuple([body, constraint or body]))
            value, points = analysis.least(lambda x: side * objective(x), is_allowed, marks)
        if not called(node).startswith("Arg"):
            return side * value
        if not len(points) or np.ptp(points, axis=0).max() > 1e-4:
            raise UnsureError
        return points[0]

    _max_of = _min_of = _argmax_of = _argmin_of = _optimum


def _rounded(x):
    """So that a tie stays one."""
    return float(f"{x:.13g}") if type(x) is float else x


def _matrix_product(left, right):
    if np.ndim(left) == 0 or np.ndim(right) == 0:
        return left * right
    if left.shape[1] != right.shape[0]:
        raise UnsureError
    found = left @ right
    return float(found[0, 0]) if found.shape == (1, 1) else found
