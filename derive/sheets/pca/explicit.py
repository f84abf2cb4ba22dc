"""SymPy's part in the exercises with explicit matrices. It finds the answers, and the sheet proves them."""

from typing import Any

import sympy

from derive import written


def tidy(expression: Any) -> Any:
    """Expanded, with each sin² written as 1 − cos²."""
    squares = {sine**2: 1 - sympy.cos(sine.args[0]) ** 2 for sine in expression.atoms(sympy.sin)}
    return expression.expand().xreplace(squares).expand()


def eigenvalues(polynomial: Any, variable: Any) -> list[Any]:
    """The roots, from the largest down where every other symbol is 1."""
    roots = sympy.roots(polynomial, variable, multiple=True)
    return sorted(roots, key=lambda root: -root.subs(dict.fromkeys(root.free_symbols, 1)))


def eigenvector(matrix: Any, eigenvalue: Any) -> tuple[Any, Any]:
    """A direction that is free of denominators, and so exists at every angle, with its length."""
    shifted = matrix - eigenvalue * sympy.eye(matrix.rows)
    (vector,) = shifted.nullspace(iszerofunc=lambda entry: tidy(entry.as_numer_denom()[0]) == 0)
    for row in range(matrix.rows):
        vector = (vector * sympy.denom(vector[row])).applyfunc(sympy.cancel)
    if vector[0].is_Number and vector[0] < 0:
        vector = -vector
    return vector, sympy.sqrt(tidy(vector.dot(vector)))


def quotient(top: Any, bottom: Any) -> Any:
    """As people write it: SymPy would move a root to the numerator."""
    return top if top == 0 or bottom == 1 else written(top) / bottom
