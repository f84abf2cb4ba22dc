"""The SymPy surface: symbols that stay as written, the bridge to terms, and check, simplify and solve."""

from derive.answers import UnsolvedError
from derive.symbolic.check_claim import check
from derive.symbolic.convert.bridge import Bridge, hypotheses, to_sympy, to_term
from derive.symbolic.moments import Cov, E, Var, grad
from derive.symbolic.objects.calculus import (
    argmax,
    argmin,
    bracket,
    cases,
    indicator,
    integral,
    max_over,
    min_over,
)
from derive.symbolic.objects.constructors import (
    Expression,
    Family,
    adj,
    block,
    call,
    cond,
    delta,
    det,
    diag,
    eig,
    eigenvalue,
    elementary,
    expm,
    family,
    funm,
    group,
    hadamard,
    identity,
    index,
    kron,
    limit,
    matrix,
    norm,
    ones,
    pinv,
    product,
    rank,
    scalar,
    size,
    summation,
    table,
    trace,
    vec,
    vector,
    written,
    zeros,
)
from derive.symbolic.objects.probability import (
    KL,
    P,
    distributed,
    entropy,
    information,
    joint,
    law,
    pdf,
    proportional,
)
from derive.symbolic.result import Counterexample, Result
from derive.symbolic.simplify_solve import Solution, simplify, solve
from derive.symbolic.substitution import substitute
from derive.symbolic.to_latex import latex
from derive.symbolic.to_numpy import numpy_function

__all__ = [
    "KL", "Bridge", "Counterexample", "Cov", "E", "Expression", "Family", "P", "Result", "Solution",
    "UnsolvedError", "Var", "adj", "argmax", "argmin", "block", "bracket", "call", "cases", "check", "cond",
    "delta", "det", "diag", "distributed", "eig", "eigenvalue", "elementary", "entropy", "expm", "family",
    "funm", "grad", "group", "hadamard", "hypotheses", "identity", "index", "indicator", "information",
    "integral", "joint", "kron", "latex", "law", "limit", "matrix", "max_over", "min_over", "norm",
    "numpy_function", "ones", "pdf", "pinv", "product", "proportional", "rank", "scalar", "simplify", "size",
    "solve", "substitute", "summation", "table", "to_sympy", "to_term", "trace", "vec", "vector", "written",
    "zeros",
]  # fmt: skip
