"""Normal forms as terms, for those who look for an answer. Nothing here is trusted: prove what you take."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from fractions import Fraction

from derive.kernel import OutOfBudget, Refusal, Scope
from derive.kernel.algebra.rebuild import Substitution
from derive.kernel.algebra.ring import Atom, Monomial, Poly
from derive.kernel.algebra.sums import ranges_of
from derive.kernel.scope import CLAIM
from derive.prove.attempt import THOROUGH
from derive.prove.search import Search
from derive.prove.strategy import load, settle, stages
from derive.terms import UNIT, Context, Relation, Shape, Term, UnsupportedError, build, fresh

COMPLETION_STEPS = 40


def normal_form(term: Term, context: Context, prefer: Iterable[Term] = ()) -> Term:
    """The term multiplied out and reduced by the hypotheses, with moments and derivatives taken.

    Where there is a choice, it is written in the symbols of `prefer`. Raises `UnsupportedError`.
    """
    try:
        scope = Scope(Relation(term, "=", build.zeros(term.shape)), context, THOROUGH)
        poly, search = scope.goals[0].poly, Search(scope)
        kept = (variable for symbol in prefer for variable in context.unfold(symbol).free)
        search.completion.kept = frozenset(scope.translate.variable(variable).id for variable in kept)
        load(search, [CLAIM, *(source for stage in stages(scope) for source in stage)])
    except (Refusal, OutOfBudget) as error:
        raise UnsupportedError(str(error) or "the limit on the work for one step was reached") from error
    try:
        for _ in range(COMPLETION_STEPS):
            settle(search, poly)
            poly = search.reduce(poly).normal
            if not search.completion.step():
                break
    except OutOfBudget:
        pass  # what has been reached so far is equal too
    scope.ring.budget = THOROUGH
    scope.ring.memo["holds"] = search.holds
    return as_term(poly)


def as_term(poly: Poly) -> Term:
    ordered = sorted(poly.terms.items(), key=lambda item: item[1] < 0)
    return (
        build.add(*(_summand(poly, monomial, c) for monomial, c in ordered))
        if poly
        else build.zeros(poly.shape)
    )


def _summand(poly: Poly, monomial: Monomial, c: object) -> Term:
    (word, scalars), value, atoms = monomial, Fraction(str(c)), poly.ring.atoms
    above = [build.number(abs(value.numerator))] * (abs(value.numerator) != 1)
    below = [build.number(value.denominator)] * (value.denominator != 1)
    for scalar, power in Counter(scalars).items():
        atom = atoms[scalar]
        base = as_term(atom.args[0]) if atom.kind == "inverse" else _atom(atom)
        (below if atom.kind == "inverse" else above).append(
            build.power(base, build.number(power)) if power > 1 else base
        )
    factors = [build.div(build.mul(*above), build.mul(*below))] if below else above
    if word:
        factors += _letters([atoms[letter] for letter in word])
    elif not poly.is_scalar:
        factors.append(build.identity(poly.shape.rows))
    return build.neg(build.mul(*factors)) if value < 0 else build.mul(*factors)


def _span(atom: Atom) -> tuple[Term, Term]:
    first = as_term(atom.args[0] + 1)
    return first, first if atom.shape.cols == UNIT else as_term(
        atom.args[0] + atom.poly.ring.size(atom.shape.cols)
    )


def _letters(letters: list[Atom]) -> list[Term]:
    """A shift becomes a slice of its neighbour, so that U S is U_{:,1:m} and Sᵀ Uᵀ its transpose."""
    terms: list[Term] = []
    at = 0
    while at < len(letters):
        atom, following = letters[at], letters[at + 1 : at + 3]
        mirror = atom.poly.ring.atoms[atom.mirror]
        if following and _takes_rows(atom) and following[0].kind != "shift":
            closes = len(following) == 2 and _takes_columns(following[1])
            inner, columns = following[0], _span(following[1]) if closes else None
            if inner.kind == "transpose" and not closes and inner.shape.cols != UNIT:
                terms.append(build.transpose(_slice(as_term(inner.args[0]), None, _span(mirror))))
            else:
                terms.append(_slice(_atom(inner), _span(mirror), columns))
            at += 2 + closes
        elif terms and _takes_columns(atom) and terms[-1].shape.cols != UNIT:
            terms[-1] = _slice(terms[-1], None, _span(atom))
            at += 1
        else:
            terms.append(_atom(atom))
            at += 1
    return terms


def _takes_rows(atom: Atom) -> bool:
    """Whether this is a wide shift, which takes rows of the matrix after it."""
    ring, (rows, cols) = atom.poly.ring, atom.shape
    if atom.kind != "shift" or UNIT in atom.shape:
        return atom.kind == "shift" and rows == UNIT
    return ring.evident(-atom.args[0]) if atom.args[0] else ring.memo["holds"](ring.size(cols.minus(rows)))


def _takes_columns(atom: Atom) -> bool:
    return atom.kind == "shift" and not _takes_rows(atom)


def _slice(matrix: Term, rows: tuple[Term, Term] | None, columns: tuple[Term, Term] | None) -> Term:
    part = build.submatrix(matrix, rows, columns)
    return build.entry(matrix, part.args[1], part.args[3]) if part.is_scalar else part


def _atom(atom: Atom) -> Term:
    ring = atom.poly.ring
    if atom.kind in ("sum", "product"):
        return _binder(atom)
    args = [as_term(arg) for arg in atom.args]
    match atom.kind:
        case "symbol" if isinstance(atom.data, Term):
            return atom.data
        case "size":
            return build.size(atom.data)
        case "index" if isinstance(atom.data, str):
            return build.index(atom.data)
        case "constant":
            return Term("constant", data=atom.data)
        case "trace":
            product = build.mul(*_letters([ring.atoms[letter] for letter in atom.data]))
            return product if product.is_scalar else build.trace(product)
        case "ones":
            return build.ones(atom.shape)
        case "shift" if _takes_rows(atom):
            return build.transpose(_atom(ring.atoms[atom.mirror]))
        case "shift":
            return build.submatrix(build.identity(atom.shape.rows), None, _span(atom))
        case "delta":
            negative = Poly(ring, Shape(UNIT, UNIT), {m: -c for m, c in atom.args[0].terms.items() if c < 0})
            return build.delta(as_term(atom.args[0] + negative), as_term(negative))
        case "pivot":
            return build.entry(args[0], *[as_term(atom.args[1] + 1)] * 2)
        case "apply":
            return build.apply(
                atom.data, *args, style="subscript" if all(map(build.as_size, args)) else "call"
            )
        case "expect":
            return build.expect(args[0], args[1:])
        case "cov":
            return (
                build.var(args[0], args[2:]) if args[0] is args[1] else build.cov(args[0], args[1], args[2:])
            )
        case "function":
            return build.function(atom.data, *args)
        case "root" if atom.data == 2 and atom.poly.is_scalar:
            return build.function("sqrt", args[0])
        case "root":
            return build.power(args[0], build.div(build.ONE, build.number(atom.data)))
        case "eigenvalue":
            return build.eigenvalue(args[0], atom.data)
        case "transpose" | "inverse" | "power" | "det" | "rank" | "kron" | "vec":
            made: Term = getattr(build, atom.kind)(*args)
            return made
    raise UnsupportedError(f"a normal form with {atom.kind} in it")


def _binder(atom: Atom) -> Term:
    ring = atom.poly.ring
    taken = {
        build.index(a.data) for a in atom.poly.atoms_within() if a.kind == "index" and isinstance(a.data, str)
    }
    names = []
    for _ in atom.data:
        names.append(
            next((i for i in map(build.index, "ijkl") if i not in taken), fresh(build.index("i"), taken))
        )
        taken.add(names[-1])
    rename = Substitution(
        {old: ring.atom("index", new.name).poly for old, new in zip(atom.data, names, strict=True)}
    )
    body, *limits = map(rename, atom.args)
    term, bind = as_term(body), build.summation if atom.kind == "sum" else build.product
    for name, own in reversed(list(zip(names, ranges_of(atom.data, limits), strict=True))):
        term = bind(term, name, as_term(own.first), as_term(own.last))
    return term
