"""`derive shell`: IPython with SymPy, derive and the built-in sheets at hand."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any

BANNER = """\
derive: SymPy, derive and the sheets are loaded. Type `pca` or `covariance` to list the exercises.
The symbols of `pcr` are at hand, and Tab completes: pcr.expectation, two_variables.noise.subs(rho, 0.5)
Try: check(E(beta_pc, given=X), U_m * U_m.T * beta, given=pcr)
"""
_SHARED = ("det", "diag", "limit", "ones", "product", "summation", "trace", "zeros")


def _by_arguments(ours: Callable[..., Any], sympys: Callable[..., Any]) -> Callable[..., Any]:
    """SymPy's function, unless an argument is made of derive's symbols and none is SymPy's `(i, 1, n)`."""
    from derive.notation.recording import Written

    @wraps(ours)
    def chosen(*args: Any, **options: Any) -> Any:
        is_ours = any(isinstance(arg, Written) for arg in args) and tuple not in map(type, args)
        return (ours if is_ours else sympys)(*args, **options)

    return chosen


def namespace() -> dict[str, Any]:
    """Later names hide earlier ones: derive's `E` is the expectation, and SymPy's is `sympy.E`."""
    import numpy
    import sympy

    import derive
    from derive.sheets import SHEETS, covariance, pca

    names: dict[str, Any] = {name: getattr(sympy, name) for name in sympy.__all__}
    names |= {"rho": pca.two_variables.rho, "alpha": pca.three_variables.alpha, **pca.pcr.symbols}
    names |= {name: getattr(derive, name) for name in derive.__all__}
    names |= {name: _by_arguments(getattr(derive, name), getattr(sympy, name)) for name in _SHARED}
    names |= {each.name: each for sheet in SHEETS for each in sheet.exercises}
    return names | {
        "derive": derive,
        "sympy": sympy,
        "np": numpy,
        "pca": pca.sheet,
        "covariance": covariance.sheet,
    }


def main() -> int:
    from IPython.terminal.ipapp import TerminalIPythonApp
    from traitlets.config import Config

    config = Config(
        TerminalInteractiveShell={"banner1": BANNER, "enable_tip": False, "confirm_exit": False},
        InteractiveShell={"xmode": "Minimal"},
        # Jedi reads source code, and so cannot see the names that an exercise gets by being run.
        IPCompleter={"use_jedi": False},
    )
    TerminalIPythonApp.launch_instance(argv=[], user_ns=namespace(), config=config)
    return 0
