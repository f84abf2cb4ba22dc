"""What the usual phrases of mathematical English say. The longest phrase that fits is the one meant."""

from __future__ import annotations

import re
from typing import Literal, TypeVar

from derive.terms import OF_ENTRIES, OF_SQUARES, PROPERTIES

T = TypeVar("T")

# What a sentence makes of the relation that it leads to.
Cue = Literal[
    "",  # nothing is known
    "definition",  # "define", "where", "is defined as"
    "premise",  # "assume", "consider the model", "under the hypothesis"
    "condition",  # "setting this to zero", "solving": it holds at a point, and is no identity
    "goal",  # "show that", "we claim"
    "consequence",  # "hence", "we obtain", "this becomes"
    "lemma",  # "recall that", "using the identity": quoted, and its letters may be its own
    "same",  # only "and" or the like stands between it and the display before, whose role it shares
]


def _table(meanings: dict[T, str]) -> dict[tuple[str, ...], T]:
    return {
        tuple(phrase.split()): meaning
        for meaning, phrases in meanings.items()
        for phrase in phrases.split(",")
    }


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Nouns, in the singular, and what they say of the symbol that they name.
NOUNS = _table(
    {
        ("matrix",): "matrix, array, cross covariance matrix, cross correlation matrix",
        ("vector",): "vector, a column vector, the column vector",
        ("vector", "eigenvector"): "eigenvector",
        ("vector", "column"): "the column, a column",
        ("row",): "row vector",
        ("scalar",): "scalar, number, angle, integer, natural number",
        ("scalar", "eigenvalue"): "eigenvalue",
        ("random",): "noise, noise term, error, error term, disturbance",
        ("vector", "random"): "noise vector",
        ("function",): "function",
        (): "variable, observation, sample, standard error, term, parameter, coefficient, weight, value, "
        "direction, residual, point, draw, datum, data",
        ("constant",): "constant",
        ("matrix", "identity"): "identity, identity matrix, unit matrix",
        (
            "matrix",
            "symmetric",
            "positive semidefinite",
        ): "covariance matrix, correlation matrix, gram matrix, "
        "variance matrix, scatter matrix, dispersion matrix, kernel matrix",
        ("matrix", "symmetric", "positive definite"): "precision matrix, inverse covariance matrix",
        ("matrix", "symmetric", "idempotent"): "projection matrix, orthogonal projection matrix, "
        "orthogonal projector, hat matrix, centering matrix, centring matrix",
        ("symmetric", "idempotent"): "orthogonal projection onto, orthogonal projection on",
        ("idempotent",): "projection onto, projection on",
        ("matrix", "involutory"): "involution",
        ("matrix", "idempotent"): "oblique projection matrix, projector",
        ("matrix", "orthogonal"): "rotation matrix, permutation matrix, reflection matrix",
        ("matrix", "symmetric"): "hessian, hessian matrix",
        ("vector", "unit"): "unit vector, unit length vector, unit norm vector",
        ("vector", "unit", "eigenvector"): "unit eigenvector",
    }
)
PLURALS = {"matrix": "matrices", "identity": "identities"}

ADJECTIVES = _table(
    {
        **{(name,): ", ".join((name, *PROPERTIES[name].synonyms)) for name in OF_SQUARES + OF_ENTRIES},
        ("skew",): "skew symmetric, antisymmetric, anti symmetric",
        ("orthonormal",): "orthonormal",
        ("square",): "square",
        ("oblong",): "rectangular, non square, nonsquare, not square, tall, wide",
        ("involutory",): "involutory, involutive, self inverse, its own inverse",
        ("square", "orthogonal"): "orthonormal basis of eigenvectors",
        ("orthonormal columns",): "orthonormal columns",
        ("orthonormal rows",): "orthonormal rows",
        ("unit",): "unit length, unit norm, of unit length, of unit norm, norm one, length one",
        ("ones",): "all ones, all one, of ones, of all ones",
        ("scalar",): "scalar, univariate",
        ("random",): "random, gaussian, normally distributed",
        ("constant",): "constant, deterministic, nonrandom, non random, fixed",
        ("random", "zero mean"): "zero mean, mean zero, zero expectation",
        ("random", "unit variance"): "unit variance, variance one",
        ("random", "independent"): "independent, mutually independent, statistically independent, iid, "
        "i.i.d., i.i.d, independent and identically distributed, independent identically distributed",
        ("random", "uncorrelated"): "uncorrelated, pairwise independent",
        # These hold a word of the phrases above, and say something else.
        (): "linearly independent, linear independent, conditionally independent, block diagonal, "
        "off diagonal, negative definite, almost symmetric, semi orthogonal, non symmetric, non diagonal, "
        "non invertible, non orthogonal, non positive, non constant, non gaussian, "
        "least square, column orthogonal, column orthonormal, rectangular diagonal, real, real valued, "
        "known, unknown, arbitrary, common, full rank, of full rank, full column rank, full row rank",
    }
)
# A phrase that looks like an adjective and a noun, and says nothing.
NOUNS |= _table({(): "independent variable"})
# Hints that are about several symbols together, or about the members of one family.
JOINT = _words("independent uncorrelated")
OF_MATRICES = _words("symmetric skew diagonal invertible square idempotent")

# Nouns for a moment of something else: "with mean $m$".
MOMENTS = _table(
    {
        "mean": "mean, mean vector, expectation, expected value",
        "variance": "variance, covariance, covariance matrix, variance matrix, variance covariance matrix",
    }
)
DIMENSIONAL = _words("dimensional dim d")

# The small words of a sentence, under the letters that `prose` knows them by. Those under "" are dropped.
GRAMMAR = _table(
    {
        "V": "is, denotes, represents, stands for, is defined to be, is defined as, is assumed to be, "
        "is assumed",
        "W": "are, be, being, denote, denoting, represent, are assumed to be, are assumed, must be, to be, "
        "form",
        "K": "which is, which are, that are",
        "B": "denoted, denoted by, denoted as, called",
        "Y": "denote by, denote with, write",
        "H": "with, having, has, have",
        "Q": "of size, of dimension, of dimensions, of length, of order, of shape, with dimension, "
        "with dimensions",
        "a": "a, an",
        "D": "the, some, any, each, every, all, two, three, four, both, our, another, this, these, its, "
        "their",
        "o": "of",
        "i": "in, from",
        "t": "to, with respect to",
        "c": "as, given, conditional, conditionally",
        "P": "on, between, by, at, over, across, under, about, into, onto, times, than",
        "F": "for, if, assume, assuming, suppose",
        "X": "not, no, non, nor, never, said to be",
        "&": "and",
        ".": "was, were, had, let, where, when, that, which, so, or, but, we, it, consider, using, use, "
        "define, since, because, then, gives, give, yields, becomes, multiply, multiplying, take, taking, "
        "i.e., e.g., such, containing, whose, satisfying",
        "": "also, again, now, thus, therefore, hence, always, still, just, simply, clearly, indeed",
    }
)
# After these, the rest of the sentence asks or denies, and so states no property.
DOUBTS = _table(
    {
        True: "whether, show that, prove that, verify that, check that, to show, to prove, only if, iff, "
        "unless, neither, even if, need not, false that, wrong to, tempting to, contradiction"
    }
)
NEGATIONS = _words("not cannot never no nobody nothing without drop dropping relax t")  # the t of "don't"
CLAUSES = _words("that why assume assuming assumed assumption suppose require imply know say says claim")
FAILURES = _table({True: "does not hold, need not hold, may not hold, fails, is false, is not true"})
MODIFIERS = _words(
    "noise error column integer scalar"
)  # before another noun, as in "noise level", they say nothing
CONDITIONS = ("if", "when", "whenever")
IDENTITIES = _words("identity unit matrix matrices operator diagonal")
PAIRINGS = _words("with corresponding associated belonging for its")
OTHER_PAIRS = _words("left generalized generalised not different other another")
DECOMPOSITION = re.compile(
    r"(?i)(?P<singular>\bsvd\b|singular.value.decomposition)|(?P<qr>\bqr.(?:decomp|factori))"
    r"|(?P<spectral>(?:eigen|eigenvalue|spectral).?(?:decomposition|theorem)|diagonali[sz]ation)"
)

CUES: dict[tuple[str, ...], Cue] = _table(
    {
        "definition": "define, defines, defining, defined, denote, denotes, denoting, denoted, definition, "
        "is called, where, introduce, introducing, abbreviate, shorthand, notation, let, put",
        "premise": "assume, assumes, assuming, assumed, assumption, suppose, supposing, consider, given a, "
        "given the, given that, given two, let there be, if, when, whenever, provided, hypothesis, "
        "subject to, constraint, constraints, in the case, special case, satisfy, satisfies, satisfying, "
        "is modelled, is modeled, the model is, choose, choosing",
        "condition": "substituting, setting, "
        "set it, set this, set the, set them, set these, we set, equating, equate, "
        "first order condition, first order conditions, optimality condition, necessary condition, "
        "normal equations, must satisfy, must vanish, solving, solve, require, requiring, "
        "we want, find all, look for, stationary point, at the optimum, at the minimum, at the maximum",
        "goal": "show that, prove that, verify that, check that, we claim, to show, to prove, to be shown, "
        "derive that, demonstrate that, will show",
        "consequence": "hence, thus, therefore, so, so that, it follows, we obtain, we get, we have, "
        "we find, we see, we arrive, we conclude, obtain, obtains, gives, yields, giving, yielding, becomes, "
        "implies, leads to, reduces to, simplifies, simplified, rewritten, rearranging, developed, "
        "consequently, finally, which means, this means, this is equal, results in, then, "
        "derive, be written, be expressed, is equal to, we note, we observe, we recognize, we recognise",
        "lemma": "recall, remember, it is known, well known, we know, we also know, it can be shown, states, "
        "the identity, the fact that, the property, the properties, the formula, the rule, the relation, "
        "the relationship, in general, for any, for all matrices",
    }
)
# With one of these before it, a law is being quoted: "using the trace property".
QUOTING = _words("using use applying apply by with employing because since due")
LAWS = _words(
    "property properties identity identities rule formula relation relationship theorem lemma law fact"
)
LINKS = _words("and as well or respectively also similarly likewise")
# A paragraph that starts so goes on with the sentence of the display before it.
AFTERTHOUGHTS = _table({True: "where, with, here, in which, wherein, for, whose, and where"})

# What comes after these is wrong on purpose, is approximate, or is no arithmetic of real numbers.
DISCLAIMERS = _table(
    {
        True: "wrong, wrongly, false, falsely, incorrect, incorrectly, mistake, mistakes, mistakenly, "
        "erroneous, erroneously, fallacy, tempting, tempted, naively, not true, not the case, not hold, "
        "nor is it, is it true, whether, disprove, counterexample, absurd, absurdity, contradiction, "
        "impossible, nonsense, modulo, mod, gf, boolean, approximately, roughly, to first order, "
        "to second order, to leading order, neglecting, for large, for small, up to a, up to an, "
        "up to constants, broadcast, broadcasting, numerator layout, find the error, spot the error, "
        "integer division, floor division, student claims, student writes, "
        "do not have, cannot, might guess, might think",
        False: "false positive, false positives, false negative, false negatives, false discovery, "
        "false alarm",
    }
)
# After these, a letter that has a value may get another one.
VARIATIONS = _words(
    "instead other another opposite similarly likewise analogously conversely alternative alternatively "
    "however whereas rather repeat new upper lower second case convention correction "
    "corrected modified adjusted unbiased rescaled normalised normalized redefine update updated replace "
    "drop ignore absorb omit rescale normalise normalize flip negate swap reverse "
    "dropping ignoring absorbing omitting rescaling normalising normalizing halving doubling negating"
)
RETRACTIONS = _words(
    "general arbitrary otherwise alternative instead drop dropping relax relaxing longer dependent"
)
POINTERS = _words("follows following below next")
BACK_REFERENCES = _words(", which but this that is a an contradiction absurd wrong false")
# A clause that starts with one of the first may confine a formula, and does so if it has one of the second.
RESTRICTING = _words("on over in inside within for if when whenever where provided near around with as let ,")
RANGES = _words(
    "positive negative nonnegative even odd interval between near around small large region support "
    "inside outside range neighbourhood neighborhood less greater"
)
CLAUSE_ENDS = _words(", . ; : then we let so")
