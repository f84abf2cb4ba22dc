"""Expectations: constants move out, independent parts come apart, and second moments become covariances."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations

from derive.kernel import Refusal
from derive.kernel.algebra.moments import conditions_of, expect
from derive.kernel.algebra.poly import Atom, Poly, Word
from derive.kernel.laws import core, moments
from derive.kernel.scope import CLAIM
from derive.prove.lemmas import Lemma, linear
from derive.prove.quadratic.forms import spelled
from derive.prove.search import ProofSearch
from derive.prove.theories.distributions.means import mean_by_law
from derive.prove.theories.distributions.quantities import information, leaves, stated_laws
from derive.prove.theories.indexed.sums import openings
from derive.prove.theories.probability import independence
from derive.prove.theories.probability.higher_moments import is_power_of_an_entry
from derive.prove.theory import atom_tactic, notice, rewrite, tactic
from derive.terms import MOMENTS, UNIT, has_index, split_moment, subterms, terms_of


@rewrite("expect")
def move_constants_out(search: ProofSearch, atom: Atom) -> Lemma | None:
    """Only the ends of a word move. In E[xᵀAx] the constant is fenced in, and the trace turns it out."""
    ring, (monomial, *given) = search.ring, atom.args
    held = information(search, given)
    ((word, scalars),) = monomial.terms

    def is_constant(part: int) -> bool:
        return held.fixes_atom(ring.atoms[part])

    fixed, varying = ring.scalars(filter(is_constant, scalars)), [s for s in scalars if not is_constant(s)]
    start, stop = _random_span(word, is_constant)
    if fixed != ring.one or stop - start < len(word) or not (word or monomial.is_scalar):
        left = fixed * (ring.word(word[:start]) if start < stop else ring.word(word, monomial.shape.rows))
        right = ring.word(word[stop:]) if start < stop else ring.one
        middle = ring.scalars(varying) * ring.word(word[start:stop])
        return search.infer(moments.pull_out, left, middle, right, False, *given)
    if monomial.shape.rows == UNIT != monomial.shape.cols:
        mirrored = move_constants_out(search, ring.atoms[atom.mirror])
        return search.infer(core.transposed, mirrored) if mirrored else None
    if not given and is_power_of_an_entry(search, monomial):
        return None
    for at, trace in enumerate(ring.atoms[scalar] for scalar in scalars):
        if trace.kind != "trace" or not any(map(is_constant, trace.data)):
            continue
        rest = ring.scalars(scalars[:at] + scalars[at + 1 :]) * ring.word(word)
        if not word:
            turn = _turned(trace.data, is_constant)
            start, _ = _random_span(turn, is_constant)
            left, middle = spelled(ring, turn[:start], ring.one), spelled(ring, turn[start:], ring.one)
            return search.infer(moments.pull_out, left, rest * middle, ring.one, True, *given)
        for row in (trace.data, ring.mirror(trace.data)):
            _, stop = _random_span(row, is_constant)
            if monomial.shape.cols == UNIT and ring.row_start(row) == 0 and stop < len(row):
                middle, right = rest * ring.word(row[:stop]), ring.word(row[stop:])
                return search.infer(moments.pull_out, ring.one, middle, right, False, *given)
    return None


def _random_span(word: Word, is_constant: Callable[[int], bool]) -> tuple[int, int]:
    random = [at for at, letter in enumerate(word) if not is_constant(letter)]
    return (random[0], random[-1] + 1) if random else (0, 0)


def _turned(word: Word, is_constant: Callable[[int], bool]) -> Word:
    """The turn of a cyclic word that starts where a run of constants does."""
    at = next(at for at, letter in enumerate(word) if is_constant(letter) and not is_constant(word[at - 1]))
    return word[at:] + word[:at]


@rewrite("expect")
def move_sums_out(search: ProofSearch, atom: Atom) -> Lemma | None:
    ring, (monomial, *given) = search.ring, atom.args
    ((word, scalars),) = monomial.terms
    factors = [ring.atoms[part] for part in word + scalars]
    for at, factor in enumerate(factors):
        if factor.kind == "sum" and not information(search, given).fixes_atom(factor):
            opened = next(openings(search, factor, atom.poly))
            body = ring.product(opened.body if other == at else f.poly for other, f in enumerate(factors))
            lemma = search.attempt(moments.expect_terms, body, *opened[1:], *given)
            if lemma and lemma.poly.terms.get(next(iter(atom.poly.terms))) == 1:
                return lemma
    return None


@rewrite("expect")
def drop_conditions(search: ProofSearch, atom: Atom) -> Lemma | None:
    return independence.drop_conditions(search, atom)


@rewrite("expect")
def condition_further(search: ProofSearch, atom: Atom) -> Lemma | None:
    """Where something is written given X, every moment goes through X, so that the two forms meet."""
    monomial, *given = atom.args
    finer = [f for f in _conditionings(search) if _is_finer(search, f, given)]
    only = monomial.atom
    if not (only and only.kind == "expect"):
        finer = [fine for fine in finer if not _is_bypassed(search, monomial, fine)]
    nearest = next((f for f in finer if not any(_is_finer(search, f, other) for other in finer)), None)

    if nearest is None:
        return None
    if only and only.kind == "expect" and not information(search, nearest).fixes(monomial):
        collapsed = search.attempt(moments.tower, only.args[0], len(given), *given, *conditions_of(only))
        if collapsed and not _is_finer(search, conditions_of(only), nearest):
            return search.times(-search.ring.one, collapsed)
    if information(search, nearest).fixes(monomial) or independence.is_apart(search, monomial, nearest):
        return None
    inner = (conditions_of(part) for part in monomial.atoms_within() if part.kind in ("expect", "cov"))
    if any(own and not information(search, own).fixes(*nearest) for own in inner):
        return None
    return search.attempt(moments.tower, monomial, len(given), *given, *nearest)


def _is_finer(search: ProofSearch, fine: Sequence[Poly], coarse: Sequence[Poly]) -> bool:
    return information(search, fine).fixes(*coarse) and not information(search, coarse).fixes(*fine)


def _conditionings(search: ProofSearch) -> list[tuple[Poly, ...]]:
    """The conditions that the claim and the hypotheses write."""
    if "conditionings" not in search.memo:
        scope = search.scope
        found: dict[tuple[Poly, ...], None] = {}
        for source in range(CLAIM, len(scope.context.facts)):
            fact = scope.fact(source)
            written = (split_moment(t)[1] for t in subterms(*terms_of(fact)) if t.op in MOMENTS)
            for given in (getattr(fact, "given", ()), *written):
                if given and not any(map(has_index, given)):
                    found[tuple(scope.translate(scope.context.unfold(term)) for term in given)] = None
        search.memo["conditionings"] = list(found)
    conditionings: list[tuple[Poly, ...]] = search.memo["conditionings"]
    return conditionings


def _is_bypassed(search: ProofSearch, monomial: Poly, fine: Sequence[Poly]) -> bool:
    """Whether all here has a stated law, and none that the monomial needs is given these conditions."""
    laws = stated_laws(search)
    own = leaves(search, monomial) if laws else []
    if not own or any(leaf.data not in laws for poly in (monomial, *fine) for leaf in leaves(search, poly)):
        return False
    stated = (fact.given for leaf in own for fact in laws[leaf.data])
    return all(tuple(map(search.scope.translate, given)) != fine for given in stated)


@notice("expect")
def total_expectation(search: ProofSearch, atom: Atom) -> bool:
    """A conditional mean that no law gives is tied to the plain one."""
    monomial, *given = atom.args
    for fine in _conditionings(search) if given and stated_laws(search) else ():
        if set(fine) == set(given) and _is_bypassed(search, monomial, fine):
            search.learn_by(moments.tower, monomial, 0, *given)
    return True


@rewrite("expect")
def by_law(search: ProofSearch, atom: Atom) -> Lemma | None:
    return mean_by_law(search, atom)


@rewrite("expect")
def integrate_one_side(search: ProofSearch, atom: Atom) -> Lemma | None:
    return independence.integrate_one_side(search, atom)


@rewrite("expect")
def split_members(search: ProofSearch, atom: Atom) -> Lemma | None:
    return independence.split_members(search, atom)


@rewrite("expect")
def gaussian_moment(search: ProofSearch, atom: Atom) -> Lemma | None:
    return independence.gaussian_moment(search, atom)


@rewrite("expect")
def covariance_and_means(search: ProofSearch, atom: Atom) -> Lemma | None:
    """E[xyᵀ] = Cov(x, y) + E[x]E[y]ᵀ, and E[xᵀy] is its trace."""
    ring, (monomial, *given) = search.ring, atom.args
    ((word, scalars),) = monomial.terms
    if any(part.kind == "indicator" and not part.free.isdisjoint(search.ranges) for part in monomial.atoms()):
        return None  # a sum of chances is taken under the mean
    if len(word) + len(scalars) == 2 and all(UNIT in ring.atoms[part].shape for part in word):
        halves = [ring.atoms[part].poly for part in word + scalars]
        left, right = halves[::-1] if halves[0].shape.cols != UNIT else halves
        lemma = search.attempt(moments.second_moment, left, right.T, *given)
        return lemma if left * right == monomial else None
    only = monomial.atom
    if only and only.kind == "trace":
        cut = ring.column_end(only.data[1:]) if ring.row_start(only.data) == 0 else None
        turn = only.data[-1:] + only.data[:-1] if cut else only.data
        return search.infer(moments.pull_out, ring.one, ring.word(turn), ring.one, True, *given)
    return None


@rewrite("cov")
def by_second_moment(search: ProofSearch, atom: Atom) -> Lemma | None:
    """A law may have come to be known since the covariance was made."""
    left, right, *given = atom.args
    second = expect(left * right.T, given).atom if stated_laws(search) else None
    mean = mean_by_law(search, second) if second else None
    return linear((1, mean), (-1, search.infer(moments.second_moment, *atom.args))) if mean else None


@notice("cov")
def variance_is_signed(search: ProofSearch, atom: Atom) -> bool:
    left, right, *given = atom.args
    if left == right:
        signed = search.infer(moments.variance_is_signed, left, *given)
        search.learn_by(core.transport, signed, search.infer(moments.second_moment, left, left, *given))
    independence.uncorrelated_entries(search, left)
    independence.uncorrelated_pairs(search, left, right)
    return True


@atom_tactic("expect", "semidefinite")
def mean_of_signed(search: ProofSearch, atom: Atom) -> Lemma | None:
    return search.conclude(atom.poly, moments.expected, search.signed(atom.args[0]), *conditions_of(atom))


@tactic("semidefinite, harder")
def signs_of_written_moments(search: ProofSearch, poly: Poly) -> Lemma | None:
    """Multiplying out hides that a variance, or the mean of a square, is nonnegative."""
    if "written moments" not in search.memo and search.scope.context.random:
        search.memo["written moments"] = True
        for lemma in _written_signs(search):
            search.learn(lemma)
    return None


def _written_signs(search: ProofSearch) -> Iterator[Lemma | None]:
    translate, scalars = search.scope.translate, []
    for term in subterms(*terms_of(search.scope.fact(CLAIM))):
        if term.op not in MOMENTS:
            continue
        try:
            args = [translate(arg) for arg in term.args]
        except Refusal:
            continue
        given = args[1 + (term.op == "cov") :]
        if term.op == "expect":
            yield search.attempt(moments.expected, search.signed(args[0], hard=True), *given)
            factors = term.args[0].args if term.args[0].op == "mul" else ()
            if len(factors) == 2:
                yield search.attempt(moments.moment_bound, *map(translate, factors), False, *given)
        for vector in args[: len(args) - len(given)]:
            if UNIT in vector.shape:
                yield search.attempt(moments.variance_is_signed, vector, *given)
                if vector.is_scalar and not given and vector not in scalars:
                    scalars.append(vector)
    for left, right in combinations(scalars[:4], 2):
        yield search.infer(moments.moment_bound, left, right, True)
        for sign in (1, -1):
            yield search.infer(moments.variance_is_signed, left + right * sign)
