"""The simplest form of a term that can be proved equal to it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache

from derive.answers.algebra import Algebra
from derive.answers.exponentials import with_names
from derive.answers.factoring import cost, expanded, ordered, polished
from derive.answers.guesses import completed_square, rewritten
from derive.answers.masking import masked, replaced
from derive.answers.normal_forms import by_blocks, law_of, reduced
from derive.answers.products import Product, summands
from derive.terms import (
    MOMENTS,
    Condition,
    Context,
    Origin,
    Property,
    Relation,
    Term,
    build,
    conditions,
    is_equation,
    is_restriction,
    probability,
    rebuild,
    relate,
    resolved,
    subterms,
)
from derive.terms.operators import Op
from derive.verify import Verdict, establish, verify

MAX_ATTEMPTS = 4
_TO_WORK_OUT: tuple[Op, ...] = (
    *MOMENTS, "integral", "series", "evaluated", "partial", "optimum", "optimiser", "average", "divergence",
    "density", "expect_on", "entropy", "information",
)  # fmt: skip


def simplify(term: Term, context: Context, algebra: Algebra, in_terms_of: Sequence[Term] = ()) -> Term:
    """The simplest proved form that needs no condition beyond the term's own; failing that, the term."""
    context = resolved([relate(term, "=", term)], context)
    if (law := _posterior(term, context, algebra)) is not None:
        return law
    for form in ranked(term, context, algebra, in_terms_of)[:MAX_ATTEMPTS]:
        if form is term:
            break
        claim = relate(term, "=", algebra.returned(form))
        if verify(claim, context).verdict is Verdict.PROVED and needs_no_more(claim.rhs, term, context):
            return form
    if context.unfold(term).contains(*_TO_WORK_OUT):
        outcome = verify(relate(term, "=", term), context)
        if outcome.verdict is Verdict.ILL_FORMED:
            raise ValueError(outcome.message)
    return term


def _posterior(term: Term, context: Context, algebra: Algebra) -> Term | None:
    """A density such as p(θ | y) as that of a named law, if it is proved to be one."""
    if term.op != "density" or term.data != 1:
        return None
    (letter, point), *given = probability.pairs_of(term)
    law = law_of(letter, context, [condition for condition, _ in given])
    if law is None or any(condition is not value for condition, value in given):
        return None
    law = rebuild(law, [ranked(parameter, context, algebra)[0] for parameter in law.args])
    claim = probability.distributed(letter, law, [condition for condition, _ in given])
    return probability.pdf(law, point) if verify(claim, context).verdict is Verdict.PROVED else None


def ranked(term: Term, context: Context, algebra: Algebra, in_terms_of: Sequence[Term] = ()) -> list[Term]:
    """Unproved forms of the term, the best first."""
    wanted = {variable for goal in in_terms_of for variable in goal.free}

    def rank(form: Term) -> tuple[int, bool, bool, float]:
        unwanted = sum(v.op == "symbol" and v not in wanted for v in form.free) if wanted else 0
        missing = sum(goal not in subterms(form) for goal in in_terms_of)
        is_open = context.unfold(form).contains("derivative", *_TO_WORK_OUT)
        return (
            unwanted + missing,
            is_open,
            form not in named,
            cost(unfolded if form is term and has_work else form),
        )

    unfolded = context.unfold(term)
    has_work = term.contains("derivative", *MOMENTS)
    goals = {goal: context.unfold(goal) for goal in in_terms_of}
    goals |= {name: value for name, value in _abbreviations(context, in_terms_of) if name in goals}
    named = list(with_names(term, context, algebra, goals)) if goals or term.contains("derivative") else []
    is_name = term is not unfolded and term.op in ("symbol", "apply")
    forms = [] if is_name else [term]
    folded = _folder([name for name in _abbreviations(context, in_terms_of) if name[0] is not term], context)
    normals = list(_normal_forms(unfolded, context, in_terms_of))
    if (guessed := rewritten(unfolded, context, algebra.closed_forms)) is not unfolded:
        forms.append(folded(ordered(guessed)))
        normals += _normal_forms(guessed, context, in_terms_of)
    for normal in dict.fromkeys(normals):
        if square := completed_square(normal, context):
            forms.append(square)
        for form in dict.fromkeys((normal, folded(normal))):
            forms += [polished(form), *map(ordered, algebra.forms(form))]
    forms += named
    if not has_work:
        forms += map(ordered, algebra.forms(unfolded))
    return sorted(dict.fromkeys(forms), key=rank)


def _normal_forms(term: Term, context: Context, in_terms_of: Sequence[Term]) -> Iterator[Term]:
    if hidden := masked(term, context):
        yield hidden.restore(reduced(hidden.term, hidden.context))
    yield (normal := reduced(term, context))
    if blocks := by_blocks(term, context):
        yield blocks
    if not set(normal.free) <= set(term.free):
        yield reduced(term, context, [variable for variable in term.free if variable.op == "symbol"])
    if in_terms_of:
        # The normal form prefers symbols that hypotheses mention, so each goal becomes such a symbol.
        goals = {
            goal
            if context.unfold(goal).op == "symbol"
            else build.symbol("G", goal.shape, 1 + at, Origin.STAND_IN): goal
            for at, goal in enumerate(in_terms_of)
        }
        ties = [relate(symbol, "=", goal) for symbol, goal in goals.items() if symbol is not goal]
        yield replaced(reduced(term, context.extended(*ties), tuple(goals)), goals)


def _abbreviations(context: Context, in_terms_of: Sequence[Term]) -> Iterator[tuple[Term, Term]]:
    """Each name with what it stands for. The latest come first, since they are built on the earlier ones."""
    for symbol, definition in reversed(context.definitions.items()):
        is_wanted = not in_terms_of or any(symbol in goal.free for goal in in_terms_of)
        if is_wanted and not definition.parameters:
            yield symbol, context.unfold(symbol)
    for fact in context.facts:
        if is_equation(fact) and not fact.where:
            sides = ((fact.lhs, fact.rhs), (fact.rhs, fact.lhs))
            yield from ((goal, context.unfold(body)) for goal, body in sides if goal in in_terms_of)


def _folder(names: Sequence[tuple[Term, Term]], context: Context) -> Callable[[Term], Term]:
    """A function that puts each name back where its definition, multiplied out, stands."""
    # Equations are left out: they are slow to reduce by, and would change the letters.
    plain = Context(fact for fact in context.facts if not isinstance(fact, Relation) or is_restriction(fact))
    multiplied_out = cache(lambda body: reduced(body, plain))

    def folded(term: Term) -> Term:
        for symbol, body in names:
            if body.free and all(variable in term.free or variable.op == "size" for variable in body.free):
                term = _fold(term, symbol, multiplied_out(body))
        return term

    return folded


def _fold(term: Term, symbol: Term, body: Term) -> Term:
    if term is body:
        return symbol
    term = rebuild(term, [_fold(arg, symbol, body) for arg in term.args])
    patterns = summands(body)
    is_word = len(patterns) == 1 and len(patterns[0].word) > 1
    if term.op != "mul" or not is_word or len(found := summands(term)) != 1:
        return term
    [product], [pattern] = found, patterns
    for at in range(len(product.word)):
        if product.word[at : at + len(pattern.word)] == pattern.word:
            word = (*product.word[:at], symbol, *product.word[at + len(pattern.word) :])
            product = Product(product.number, product.powers, word).times(pattern.reciprocal)
    return expanded([product], term.shape)


def needs(term: Term, context: Context) -> tuple[Condition, ...]:
    unfolded = context.unfold(term)
    return conditions(relate(unfolded, "=", unfolded))


def needs_no_more(form: Term, term: Term, context: Context) -> bool:
    """Whether the form is shown to exist wherever the term does."""
    granted = needs(term, context)
    extra = [condition for condition in needs(form, context) if condition not in granted]
    matrices = (need.term for need in granted if isinstance(need, Property) and need.quality == "invertible")
    within = context.extended(*granted, *(relate(build.det(matrix), "≠", build.ZERO) for matrix in matrices))
    return all(establish(condition, within) for condition in extra)
