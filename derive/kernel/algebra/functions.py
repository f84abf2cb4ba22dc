"""The elementary functions of scalars, indexed products and limits."""

from __future__ import annotations

from flint import fmpq

from derive.kernel.algebra.ring import Poly, Refusal
from derive.kernel.algebra.sums import Range


def function(name: str, *args: Poly) -> Poly:
    """One of `terms.build.FUNCTIONS`, of arguments in its domain."""
    return args[0].ring.atom("function", name, args).poly


def constant(like: Poly, name: str) -> Poly:
    return like.ring.atom("constant", name).poly


def root(base: Poly, degree: int) -> Poly:
    """The nonnegative root of a scalar, or the semidefinite one of a semidefinite matrix."""
    return base.ring.atom("root", degree, (base,), base.shape, lambda: (base.T,)).poly


def power(base: Poly, exponent: Poly, whole: bool) -> Poly:
    """A power whose exponent is not a number. The base is positive unless the exponent is `whole`."""
    return base.ring.atom("power", whole, (base, exponent), base.shape).poly


def indexed_product(body: Poly, own: Range) -> Poly:
    raise Refusal("an indexed product")


def limit(body: Poly, variable: int, target: Poly, side: str) -> Poly:
    raise Refusal("a limit")


def slope(atom_data: str, argument: Poly) -> Poly:
    """The derivative of a function of one argument, where the function is written and so is smooth."""
    raise Refusal(f"the derivative of {atom_data}")


HALF = fmpq(1, 2)
