"""Closed forms for the equations that are not linear: Gram matrices, spectra, projections and ranks."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from flint import fmpq, fmpq_mat

from derive.terms import UNIT, Relation, Term, bare, build
from derive.witness.construct import linear_equations
from derive.witness.construct.plan_step import PlanStep, gaps
from derive.witness.evaluate import matrices, scalars, truth
from derive.witness.evaluate.environment import Environment
from derive.witness.evaluate.matrices import Mat, Value, as_matrix, diagonal_matrix, identity, scale
from derive.witness.evaluate.scalars import ZERO, sign
from derive.witness.finding import OutOfRangeError, UndefinedError
from derive.witness.patterns import degree_in, factors, head, is_transpose, isolated, symbols_in
from derive.witness.random.draws import SYMMETRIC

if TYPE_CHECKING:
    from derive.witness.construct.instance import Instance

Traits = Mapping[Term, frozenset[str]]
Option = tuple[float, PlanStep]  # lower costs are more likely to give a general instance
Rule = Callable[[Environment, int], dict[Term, Value]]
_ROOTS = tuple(map(fmpq, ("0", "1", "-1", "2", "-2", "3", "-3", "4", "1/2", "-1/2")))


def recognise(symbol: Term, equations: Sequence[Relation], traits: Traits) -> Iterator[Option]:
    """The constructions that may meet all the equations on the symbol."""
    own = traits.get(symbol, frozenset())
    for equation in equations:
        rest = [other for other in equations if other is not equation]
        for position, (side, other) in enumerate(isolated(equation)):
            if symbol not in side.free:
                continue
            # The other equations are met by luck, or follow from this one.
            extra = 14 * len(rest) + 4 * (position > 1)
            for cost, unknowns, rule in _rules(symbol, side, other, traits):
                is_assignment = getattr(rule, "func", None) is _assign
                tries = 1 if is_assignment else 4
                is_special = not is_assignment and any(_is_curved(symbol, lucky) for lucky in rest)
                method = partial(_apply, equation, rule)
                yield cost + extra, PlanStep(method, unknowns, (), False, tries, is_assignment, is_special)
            if len(rest) == 1 and (pair := _eigenpair(symbol, side, other)):
                yield 13, PlanStep(partial(_apply, equation, pair[1]), pair[0], tries=3)
            is_inner = _gram_form(symbol, side, other) if own.isdisjoint((*SYMMETRIC, "orthogonal")) else None
            if is_inner is not None and all(_is_homogeneous(symbol, linear) for linear in rest):
                yield 9, PlanStep(partial(_rescale, equation, side, other, is_inner), (symbol,), tries=3)
    is_square = symbol.shape.is_square and not symbol.is_scalar
    if is_square and any(e.lhs.shape == symbol.shape and _is_curved(symbol, e) for e in equations):
        has_other_matrix = any(
            not s.is_scalar and s is not symbol for e in equations for s in symbols_in([e.lhs, e.rhs])
        )
        is_special = has_other_matrix or sum(_is_curved(symbol, equation) for equation in equations) > 1
        step = PlanStep(_spectrum, (symbol,), is_special=is_special)
        yield 10 + 4 * has_other_matrix + 8 * ("orthogonal" in own), step


def _is_homogeneous(symbol: Term, equation: Relation) -> bool:
    if _is_curved(symbol, equation):
        return False
    return symbol.shape.cols == UNIT or build.is_zero(equation.lhs) or build.is_zero(equation.rhs)


def _rules(
    symbol: Term, side: Term, other: Term, traits: Traits
) -> Iterator[tuple[float, tuple[Term, ...], Rule]]:
    own = traits.get(symbol, frozenset())
    is_structured = not symbol.is_scalar and not own.isdisjoint(("orthogonal", "diagonal"))
    if pair := _eigenpair(symbol, side, other):
        yield 12, *pair
    if symbol in other.free:
        return
    if head(side) is symbol and symbol not in symbols_in(side.args[1:]):
        yield (20 if is_structured else min(len(own), 3)), (symbol,), partial(_assign, side, other)
    if (inner := _unwrapped(side, other)) is not None:
        yield from ((cost + 1, unknowns, rule) for cost, unknowns, rule in _rules(symbol, *inner, traits))
    if side.op == "rank" and bare(side.args[0]) is symbol and not symbol.is_scalar:
        yield 7, (symbol,), partial(_of_rank, symbol, other)
    if side.op == "det" and bare(side.args[0]) is symbol and build.is_zero(other) and not symbol.is_scalar:
        yield 7, (symbol,), partial(_of_rank, symbol, None)
    if side.op == "norm" and side.data == "euclidean":
        side, other = build.power(side, build.TWO), build.power(other, build.TWO)
    numbers, chain = factors(side)
    if symbol in symbols_in(numbers):
        return
    target = build.div(other, build.mul(*numbers)) if numbers else other
    if len(chain) == 2 and not is_structured and own.isdisjoint(SYMMETRIC):
        for is_inner, (first, second) in ((True, chain), (False, chain[::-1])):
            if head(second) is symbol and is_transpose(first, second):
                yield 6, (symbol,), partial(_gram, second, target, is_inner)
    if len(chain) == 3 and "diagonal" in traits.get(chain[1], ()) and chain[1] not in target.free:
        for is_flipped, (first, last) in ((False, chain[::2]), (True, chain[::-2])):
            if first is symbol and is_transpose(last, symbol) and symbol.shape.is_square:
                yield 5, (symbol, chain[1]), partial(_diagonalise, symbol, chain[1], target, is_flipped)


def _unwrapped(side: Term, other: Term) -> tuple[Term, Term] | None:
    """The equation with the outermost function of the side undone."""
    if side.op == "function" and side.is_scalar and side.data in ("log", "exp", "sqrt"):
        if side.data == "sqrt":
            return bare(side.args[0]), build.mul(other, other)
        return bare(side.args[0]), build.function("exp" if side.data == "log" else "log", other)
    return (bare(side.args[0]), build.neg(other)) if side.op == "neg" else None


def _gram_form(symbol: Term, side: Term, other: Term) -> bool | None:
    """True for Xᵀ W X, and False for X W Xᵀ."""
    numbers, chain = factors(side)
    if len(chain) < 2 or symbol in symbols_in([*numbers, *chain[1:-1], other]):
        return None
    if chain[-1] is symbol and is_transpose(chain[0], symbol):
        return True
    return False if chain[0] is symbol and is_transpose(chain[-1], symbol) else None


def _rescale(
    equation: Relation,
    side: Term,
    other: Term,
    is_inner: bool,
    instance: Instance,
    step: PlanStep,
    attempt: int,
) -> None:
    """Solves the linear equations, then mixes the columns, which keeps those of the form A X = 0."""
    linear = tuple(fact for fact in step.equations if fact is not equation)
    linear_equations.solve(instance, step._replace(facts=linear, is_affine=True), 0)

    def mixed(env: Environment, attempt: int) -> dict[Term, Value]:
        now, wanted = (matrices.gram_root(as_matrix(env.value(term))) for term in (side, other))
        if not now.nrows() == wanted.nrows() == now.ncols():
            raise UndefinedError("a Gram matrix is singular")
        mixing, value = matrices.inverse(now) * wanted, env.value(step.unknowns[0])
        return {step.unknowns[0]: value * mixing if is_inner else mixing.transpose() * value}

    _apply(equation, mixed, instance, step, attempt)


def _eigenpair(symbol: Term, side: Term, other: Term) -> tuple[tuple[Term, ...], Rule] | None:
    numbers, chain = factors(other)
    if len(numbers) != 1 or numbers[0].op != "symbol" or chain != [symbol] or symbol.shape.cols != UNIT:
        return None
    scales, product = factors(side)
    if len(product) < 2 or product[-1] is not symbol:
        return None
    operator = build.mul(*scales, *product[:-1])
    if symbol in operator.free or numbers[0] in operator.free or not operator.shape.is_square:
        return None
    return (symbol, numbers[0]), partial(_eigenvector, symbol, numbers[0], operator)


def _is_curved(symbol: Term, equation: Relation) -> bool:
    return max(degree_in(equation.lhs, symbol), degree_in(equation.rhs, symbol)) > 1


def _apply(equation: Relation, rule: Rule, instance: Instance, step: PlanStep, attempt: int) -> None:
    for env in truth.cases(instance, equation):
        try:
            for term, value in rule(env, attempt).items():
                instance.put(env, term, value)
        except OutOfRangeError:
            if not truth.has_free_index(equation):
                raise
    instance.refresh()


def _assign(target: Term, value: Term, env: Environment, attempt: int) -> dict[Term, Value]:
    return {target: env.value(value)}


def _of_rank(symbol: Term, rank: Term | None, env: Environment, attempt: int) -> dict[Term, Value]:
    instance = env.instance
    rows, cols = instance.dimensions(symbol.shape)
    rng = instance.sampler.rng
    wanted = rows - rng.choice((1, 1, 2)) if rank is None else scalars.integer(env.value(rank))
    if not 0 <= wanted <= min(rows, cols):
        raise UndefinedError("a rank is larger than its matrix allows")
    if wanted == min(rows, cols):
        return {symbol: instance.draw(symbol)}
    return {symbol: instance.sampler.of_rank(rows, cols, wanted, instance.traits(symbol))}


def _gram(unknown: Term, target: Term, is_inner: bool, env: Environment, attempt: int) -> dict[Term, Value]:
    """XᵀX = M, or X Xᵀ = M: orthonormal columns times a root of M."""
    instance = env.instance
    root = matrices.gram_root(as_matrix(env.value(target)))
    length = instance.dimensions(unknown.shape)[not is_inner]
    if root.nrows() > length:
        raise UndefinedError("a Gram matrix has a larger rank than its factor can")
    columns = instance.sampler.axes(length, root.nrows())
    factor = columns * root if is_inner else (columns * root).transpose()
    return {unknown: factor[0, 0] if unknown.is_scalar else factor}


def _diagonalise(
    frame: Term, values: Term, target: Term, is_flipped: bool, env: Environment, attempt: int
) -> dict[Term, Value]:
    """U D Uᵀ = M, or Uᵀ D U = M."""
    m, rng = env.value(target), env.instance.sampler.rng
    env.instance.spend(m.nrows() ** 3)
    pairs = matrices.eigensystem(m)
    if attempt == 0:
        rng.shuffle(pairs)
    elif attempt == 2:
        pairs.reverse()
    signs = diagonal_matrix([fmpq(rng.choice((1, -1))) for _ in pairs])
    rows = signs * matrices.from_rows([vector for _, vector in pairs], m.ncols())
    return {frame: rows if is_flipped else rows.transpose(), values: diagonal_matrix([d for d, _ in pairs])}


def _eigenvector(
    vector: Term, value: Term, operator: Term, env: Environment, attempt: int
) -> dict[Term, Value]:
    """A v = λ v. After the first attempt, v has length 1."""
    m, sampler = env.value(operator), env.instance.sampler
    env.instance.spend(m.nrows() ** 3)
    spectrum = matrices.real_eigenvalues(m) if type(m) is fmpq_mat or matrices.is_symmetric(m) else []
    basis = matrices.eigenvectors(m, chosen := sampler.rng.choice(spectrum)) if spectrum else []
    if not basis:
        raise UndefinedError("a matrix has no real eigenvalue")
    column = (sampler.dense(1, len(basis)) * matrices.from_rows(basis, m.ncols())).transpose()
    if attempt:
        column = scale(column, scalars.reciprocal(scalars.sqrt((column.transpose() * column)[0, 0])))
    return {vector: column, value: chosen}


def _spectrum(instance: Instance, step: PlanStep, attempt: int) -> None:
    """A polynomial equation in one matrix, such as P² = P: its roots become the eigenvalues."""
    symbol = step.unknowns[0]
    if not any(map(sign, gaps(instance, step.equations))):
        return
    values, order = instance.store[symbol], instance.dimensions(symbol.shape)[0]
    own = [e for e in step.equations if e.lhs.shape == symbol.shape and _is_curved(symbol, e)][:1]

    def is_solved_by(make: Callable[[], Mat], equations: list[Relation]) -> bool:
        values.update({key: make() for key in values})
        instance.refresh()
        try:
            return not any(map(sign, gaps(instance, equations)))
        except UndefinedError:
            return False

    roots = [root for root in _ROOTS if is_solved_by(partial(scale, identity(order), root), own)]
    traits = instance.traits(symbol)
    for make in _solutions(instance, order, roots, traits):
        if is_solved_by(make, step.equations):
            instance.is_degenerate |= all(map(matrices.is_trivial, values.values()))
            return


def _solutions(
    instance: Instance, order: int, roots: list[fmpq], traits: frozenset[str]
) -> Iterator[Callable[[], Mat]]:
    sampler, rng = instance.sampler, instance.sampler.rng

    def spectrum() -> Mat:
        distinct = rng.sample(roots, min(len(roots), order)) if rng.random() < 0.85 else []
        return diagonal_matrix(rng.sample(distinct + rng.choices(roots, k=order - len(distinct)), order))

    def turned(core: Callable[[], Mat]) -> Mat:
        frame = sampler.frame(order)
        return frame * core() * frame.transpose()

    def sheared(core: Callable[[], Mat]) -> Mat:
        basis = sampler.matrix(order, order, frozenset(("invertible",)))
        return basis * core() * basis.inv()

    def chained(length: int, below: int) -> Mat:
        """Jordan blocks of this length, or quarter turns."""
        m = identity(order) * rng.choice(roots or [ZERO])
        for k in range(1, order):
            if k % length:
                m[k - 1, k], m[k, k - 1] = 1, below
        return m

    if "diagonal" in traits:
        if roots:
            yield spectrum
        return
    if traits.isdisjoint(SYMMETRIC):
        lengths = range(2, min(order, 5) + 1)
        cores: list[Callable[[], Mat]] = [partial(chained, length, 0) for length in lengths]
        cores.append(partial(chained, 2, -1))
        if roots:
            cores += [spectrum] * 3
        rng.shuffle(cores)
        for core in cores:
            if "orthogonal" not in traits and sampler.flavour.twist != "aligned":
                yield partial(sheared, core)
            yield partial(turned, core)
    elif roots:
        yield partial(turned, spectrum)
