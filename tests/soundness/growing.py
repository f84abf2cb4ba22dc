"""Well-shaped terms at random, and the small slips that turn a true claim into a near miss."""

from fractions import Fraction

from casting import M, N, P

from derive.terms import BINDERS, SCALAR, UNIT, Shape, ShapeError, Size, UnsupportedError, rebuild
from derive.terms import build as b

SQUARE_KINDS = (
    "symmetric",
    "definite",
    "orthogonal",
    "diagonal",
    "invertible",
    "projection",
    "weights",
    "skew",
)
NUMBERS = (2, 3, Fraction(1, 2), 1, 4, Fraction(3, 2))


class Grower:
    def __init__(self, cast):
        self.cast, self.rng = cast, cast.rng
        self.size = lambda: self.rng.choice((N, N, N, M, M, P, Size.of(2)))

    def number(self):
        return b.number(self.rng.choice(NUMBERS))

    def leaf(self, shape):
        rng = self.rng
        if shape == SCALAR:
            kind = rng.choice(("any", "any", "positive", "nonzero", "number", "size"))
            return (
                self.number()
                if kind == "number"
                else b.size("n")
                if kind == "size"
                else self.cast.old(shape, kind)
            )
        if rng.random() < 0.08:
            return b.identity(shape.rows) if shape.is_square else b.ones(shape)
        is_special = shape.is_square and rng.random() < 0.3
        return self.cast.old(shape, rng.choice(SQUARE_KINDS) if is_special else "any")

    def term(self, rows=UNIT, cols=UNIT, depth=None, holding=None):
        """`holding` is a term that it may be built around, such as the variable of a derivative."""
        shape, rng = Shape(rows, cols), self.rng
        depth = rng.choice((0, 0, 0, 1, 1, 2)) if depth is None else depth
        if depth <= 0:
            return self.leaf(shape) if holding is None else self._around(holding, shape)

        def part(r=rows, c=cols):
            return self.term(r, c, depth - 1, holding)

        def other(r=rows, c=cols):
            return self.term(r, c, rng.randrange(depth), holding if rng.random() < 0.6 else None)

        k = self.size()
        ways = [
            lambda: b.add(part(), other()),
            lambda: b.sub(part(), other()),
            lambda: b.mul(part(rows, k), other(k, cols)),
            lambda: b.mul(other(rows, k), part(k, cols)),
            lambda: b.mul(other(UNIT, UNIT), part()),
            lambda: b.transpose(part(cols, rows)),
            lambda: b.div(part(), self.leaf(SCALAR)),
        ]
        if shape.is_square:
            ways += [lambda: b.inverse(part()), lambda: b.power(part(), b.TWO)]
        if shape == SCALAR:
            ways += [
                lambda: b.trace(part(k, k)),
                lambda: b.det(part(k, k)),
                lambda: b.power(b.norm(part(k, UNIT)), b.TWO),
                lambda: b.function(rng.choice(("exp", "sin", "cos", "abs", "log", "sqrt", "tanh")), part()),
                lambda: b.entry(part(k, k), b.ONE, b.size_term(k)),
            ]
        elif rng.random() < 0.3:
            ways = [
                lambda: b.hadamard(part(), other()),
                *[lambda: b.diag(part(rows, UNIT))] * shape.is_square,
            ]
        return rng.choice(ways)()

    def _around(self, core, shape):
        if core.shape.rows != shape.rows and core.shape.cols == shape.rows:
            core = b.transpose(core)
        if core.is_scalar:
            return core if shape == SCALAR else b.add(b.mul(core, self.leaf(shape)), self.leaf(shape))
        if core.shape.rows != shape.rows:
            core = b.mul(self.leaf(Shape(shape.rows, core.shape.rows)), core)
        return core if core.shape == shape else b.mul(core, self.leaf(Shape(core.shape.cols, shape.cols)))

    def wrapped(self, left, right):
        """The same operation on both sides of an equation."""
        rows, cols = left.shape
        k = self.size()
        before, after, extra = (lambda: self.term(k, rows, 0)), (lambda: self.term(cols, k, 0)), self.term
        if any(len(side.parts) != 1 or len(side.parts[0][0]) > 1 for side in left.shape):
            return b.transpose(left), b.transpose(right)
        choice = self.rng.randrange(7)
        if choice < 3:
            more = (before, after, lambda: extra(rows, cols))[choice]()
            join = (lambda t: b.mul(more, t), lambda t: b.mul(t, more), lambda t: b.add(t, more))[choice]
        elif choice == 3 or rows != cols:
            join = self.rng.choice((b.transpose, b.norm, b.vec))
        else:
            join = (b.trace, b.det, b.inverse)[choice - 4]
        return join(left), join(right)

    def slipped(self, term):
        """The term with one small change somewhere, or as it was if none fits."""
        for _ in range(12):
            try:
                changed = self._changed(term)
            except (ShapeError, UnsupportedError):
                continue
            if changed is not term and changed.shape == term.shape:
                return changed
        return term

    def _changed(self, term):
        rng, args = self.rng, list(term.args)
        inner = [k for k in range(len(args)) if k not in BINDERS.get(term.op, ())]
        inner = inner[:1] if term.op in ("slice", "derivative", "power") and rng.random() < 0.9 else inner
        if inner and rng.random() < 0.65 and term.op != "slice":
            k = rng.choice(
                inner[:1] if term.op in ("sum", "product", "entry", "derivative", "delta") else inner
            )
            args[k] = self._changed(args[k])
            return rebuild(term, args)
        if term.op == "index":
            return term
        if term.op == "number":
            return b.number(term.data + rng.choice((1, -1)))
        ways = [
            lambda: b.transpose(term),
            lambda: b.neg(term),
            lambda: b.mul(b.TWO, term),
            lambda: b.inverse(term),
        ]
        if term.op == "symbol":
            ways += [lambda: self.cast.old(term.shape)] * 2
        elif args and term.op not in BINDERS:
            ways += (
                [lambda: args[0], lambda: rebuild(term, args[::-1])]
                * (term.op in ("mul", "kron", "cov", "inverse", "transpose", "function", "expect"))
                * 3
            )
        if term.op == "entry":
            ways += [lambda: b.entry(args[0], args[2], args[1])] * 3 * args[0].shape.is_square
        if term.op in ("add", "mul"):
            ways += [lambda: (b.add if term.op == "add" else b.mul)(*args[1:])] * 2
        if term.op in ("expect", "var") and len(args) > 1:
            ways += [lambda: getattr(b, term.op)(args[0])] * 4
        if term.op in ("sum", "product"):
            ways += [lambda: rebuild(term, [*args[:2], b.TWO, args[3]])] * 2
        return rng.choice(ways)()
