"""The value of each optimum that is written: a point is guessed, and shown to be feasible and unbeaten."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from derive.kernel import Refusal
from derive.kernel.algebra.functions import is_function, log
from derive.kernel.algebra.indicators import is_condition
from derive.kernel.algebra.poly import Atom, Poly, reciprocal
from derive.kernel.laws import cases, order
from derive.kernel.optima import attainment, existence
from derive.kernel.optima.problems import OPTIMA, OptimisationProblem, problem_of, squared_length
from derive.prove.lemmas import Lemma, added
from derive.prove.optima.bounds import Attainment
from derive.prove.optima.points import Guess, Guesses, quadratic_part
from derive.prove.optima.regions import SIDE_WORK, Region, general_point
from derive.prove.optima.unsolved import pair_up, same_maximiser, take_to_exist, written_optima
from derive.prove.scalars.parts import is_radical
from derive.prove.search import ProofSearch
from derive.prove.theory import rewrite, survey
from derive.terms import UNIT

ALLOWANCE = 70_000  # work for one optimum, so that other theories keep theirs
MOST_BOUNDS = 3  # feasible points for which a bound is sought


@survey("optimum", "optimiser")
def evaluate_optima(search: ProofSearch) -> None:
    search.completion.absorb()
    solved = search.memo.setdefault("solved optima", set())
    for atom in written_optima(search):
        _note_tried(search, atom)
    for atom in pair_up(search, [atom for atom in written_optima(search) if atom not in solved]):
        if lemma := solution(search, atom, _claimed(search, atom)):
            solved.add(atom)
            search.completion.urgent.append((atom, lemma))
        search.completion.absorb()
    if any(search.reduce(goal.poly).normal for goal in search.scope.goals):
        take_to_exist(search, [atom for atom in written_optima(search) if atom not in solved])


@rewrite(*OPTIMA)
def inner_optimum(search: ProofSearch, atom: Atom) -> Lemma | None:
    """One under a sum or another optimum, which only turns up when that is opened."""
    if "solved optima" not in search.memo or ("tried", atom) in search.memo:
        return None
    _note_tried(search, atom)
    return solution(search, atom, None)


def _note_tried(search: ProofSearch, atom: Atom) -> None:
    for kind in OPTIMA:
        search.memo["tried", *problem_of(atom).atom(kind).atoms()] = True


def _claimed(search: ProofSearch, atom: Atom) -> Poly | None:
    """The value that the claim gives the atom, if it is an equation that can be solved for it."""
    (monomial,) = atom.poly.terms
    for goal in search.scope.goals:
        if goal.kind == "zero" and goal.poly.shape == atom.shape and monomial in goal.poly.terms:
            value = atom.poly - goal.poly * reciprocal(goal.poly.terms[monomial])
            is_given = all(part.kind not in OPTIMA for part in value.atoms_within())
            return value if value and is_given else None
    return None


def solution(search: ProofSearch, atom: Atom, claimed: Poly | None) -> Lemma | None:
    """The equation that gives an optimum its value."""
    problem = problem_of(atom)
    (maximiser,) = problem.atom("maximiser").atoms()
    for transform, easier in _easier_problems(search, problem):
        (other,) = easier.atom("maximiser").atoms()
        scale = None if "square" in transform else search.ring.one
        same = same_maximiser(search, maximiser, other, transform, scale)
        if same and (found := Optimum(search, other, claimed if atom is maximiser else None).solve()):
            point = added(same, found)
            return point if atom is maximiser else search.attempt(existence.value_at_point, atom.poly, point)
    is_unknown_density = problem.objective.atom and problem.objective.atom.kind == "density"
    return None if is_unknown_density and atom is maximiser else Optimum(search, atom, claimed).solve()


def _easier_problems(
    search: ProofSearch, problem: OptimisationProblem
) -> Iterator[tuple[str, OptimisationProblem]]:
    """A likelihood is easier in its logarithm, a length in its square, and a density inside its support."""
    has_conditions = any(
        (is_condition(atom) or atom.kind == "density") and problem.variable.id in atom.free
        for atom in problem.objective.atoms_within()
    )
    if len(problem.objective.terms) != 1 and not has_conditions:
        return
    x = general_point(search, problem.variable.shape)
    value, constraints, (variable,) = problem.value_at(x), tuple(problem.constraints_at(x)), x.atoms()
    region = Region(search, constraints)
    if len(value.terms) == 1:
        side, word = (1, "") if min(value.terms.values()) > 0 else (-1, "minus ")
        moving = [atom for atom in value.atoms() if variable.id in atom.free]
        factors = [part for a in moving for part in (a.args[0].atoms() if a.kind == "inverse" else [a])]
        if len(moving) == 1 and is_radical(moving[0]) and moving[0].data == 2:
            if square := region.radicand(moving[0]):
                yield word + "square", OptimisationProblem(variable, square.poly * side, constraints)
            return
        if any(atom.kind in ("product", "power", "density") or is_function(atom, "exp") for atom in factors):
            logarithm = region.reduce(log(value)).normal if has_conditions else log(value)
            yield word + "log", OptimisationProblem(variable, logarithm * side, constraints)
            return
    if has_conditions and (inside := region.reduce(value).normal) != value:
        is_smooth = not any(is_condition(a) and variable.id in a.free for a in inside.atoms_within())
        if is_smooth:
            yield "", OptimisationProblem(variable, inside, constraints)


class Optimum:
    """The search for the value of one atom. With a `claimed` value, no other is sought."""

    def __init__(self, search: ProofSearch, atom: Atom, claimed: Poly | None) -> None:
        self.search, self.atom, self.claimed, self.problem = search, atom, claimed, problem_of(atom)
        self.floor, self.bounds_left = search.ring.budget - ALLOWANCE, MOST_BOUNDS
        self.work = SIDE_WORK if claimed is None else ALLOWANCE  # a mere guess is not worth a long search

    def solve(self) -> Lemma | None:
        if self.claimed is not None and self.atom.kind == "maximiser":
            return self._at(Region(self.search), self.claimed)
        x = general_point(self.search, self.problem.variable.shape)
        constraints, plain = self.problem.constraints_at(x), Region(self.search)
        objective = plain.reduce(self.problem.value_at(x)).normal
        inequalities = [test for test in constraints if not test.atom or not _is_equation(test.atom)]
        guesses = Guesses(Region(self.search, inequalities), x.atoms()[0], objective, constraints)
        if lemma := self._at_eigenvectors(guesses):
            return lemma
        tried = set()
        for guess in guesses:
            if self.search.ring.budget < self.floor or not self.bounds_left:
                break
            if guess not in tried and (lemma := self._at_guess(plain, guess)):
                return lemma
            tried.add(guess)
        return None

    def _at(self, region: Region, point: Poly) -> Lemma | None:
        with suppress(Refusal):
            constraints = self.problem.constraints_at(point)
            if not all(constraints):  # one fails outright, which is cheaper to see than a wrong value
                return None
            is_valued = self.claimed is not None and self.atom.kind == "maximum"
            value = region.shown("zero", self.problem.value_at(point) - self.claimed) if is_valued else None
            feasible = None if is_valued and not value else region.nonzero(constraints)
            if feasible is not None:
                self.bounds_left -= 1
                lemma = Attainment(region, self.atom, point, feasible, self.work).prove()
                return added(lemma, value) if lemma and value else lemma
        return None

    def _at_guess(self, plain: Region, guess: Guess) -> Lemma | None:
        if (
            guess.direction is None
            or guess.otherwise is None
            or plain.definite(squared_length(guess.direction))
        ):
            return self._at(plain, guess.point)
        usual, degenerate = Region(self.search), Region(self.search)
        usual.learn(usual.suppose_nonzero(guess.direction))
        usual.rewriter.forget_normal_forms()
        first = self._at(usual, guess.point)
        if first is None or not degenerate.suppose_zero(guess.direction):
            return None
        second = Optimum(self.search, self.atom, self.atom.poly - first.poly)._at(degenerate, guess.otherwise)
        return self.search.attempt(cases.by_cases, -squared_length(guess.direction), second, first)

    def _at_eigenvectors(self, guesses: Guesses) -> Lemma | None:
        """A quadratic form on a sphere, or over another, is greatest along an extreme eigenvector."""
        if self.atom.kind != "maximum" or guesses.x.shape.cols != UNIT or guesses.x.poly.is_scalar:
            return None
        radii = [radius for metric, radius in guesses.metrics() if metric is not None]
        for matrix, which in self._spectra(guesses) if radii else ():
            region, vector = Region(self.search), general_point(self.search, guesses.x.shape)
            length, residual = (
                region.suppose("zero", p) for p in attainment.eigenvector_guards(matrix, which, vector)
            )
            region.learn(length)
            region.learn_by(
                order.vanishing_norm, attainment.eigenvector_equations(matrix, which, vector)[1], residual
            )
            lemma = self._at(region, vector if radii[0] is None else vector * radii[0])
            lemma = (
                added(lemma, region.reduce(self.atom.poly - lemma.poly).lemma)
                if lemma and self.claimed is None
                else lemma
            )
            if found := self.search.attempt(attainment.at_an_eigenvector, matrix, which, vector, lemma):
                return found
        return None

    def _spectra(self, guesses: Guesses) -> Iterator[tuple[Poly, str]]:
        """The eigenvalues in the claimed value, or else that of the objective's quadratic form."""
        if self.claimed is not None:
            for atom in self.claimed.atoms_within():
                if atom.kind == "eigenvalue" and atom.args[0].shape.rows == guesses.x.shape.rows:
                    yield atom.args[0], atom.data
            return
        bottoms = [atom.args[0] for atom in guesses.objective.atoms() if atom.kind == "inverse"]
        top = guesses.search.reduce(guesses.objective * self.search.ring.product(bottoms)).normal
        form = quadratic_part(self.search, top, guesses.x)
        if form and form.square and not form.linear:
            square = self.search.reduce(form.square).normal
            yield (square, "max") if max(square.terms.values()) > 0 else (-square, "min")


def _is_equation(condition: Atom) -> bool:
    return condition.kind == "delta" or (condition.kind, condition.data) == ("indicator", "zero")
