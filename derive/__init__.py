"""A verifier of derivations in linear algebra and statistics.

Each name is imported on first use, so `import derive` loads neither SymPy nor NumPy.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from derive.sheet import Sheet, markdown, tex
    from derive.symbolic import *

__all__ = [
    "KL", "Counterexample", "Cov", "E", "P", "Result", "Sheet", "Solution", "UnsolvedError", "Var", "adj",
    "argmax", "argmin", "block", "bracket", "call", "cases", "check", "cond", "delta", "det", "diag",
    "distributed", "eig", "eigenvalue", "elementary", "entropy", "expm", "family", "funm", "grad", "group",
    "hadamard", "identity", "index", "indicator", "information", "integral", "joint", "kron", "latex", "law",
    "limit", "markdown", "matrix", "max_over", "min_over", "norm", "numpy_function", "ones", "pdf", "pinv",
    "product", "proportional", "rank", "scalar", "simplify", "size", "solve", "substitute", "summation",
    "table", "tex", "trace", "vec", "vector", "written", "zeros",
]  # fmt: skip

if not TYPE_CHECKING:  # type checkers would take a misspelt name for one of these

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'derive' has no attribute {name!r}")
        package = "derive.sheet" if name in ("Sheet", "markdown", "tex") else "derive.symbolic"
        value = getattr(import_module(package), name)
        globals()[name] = value
        return value

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
