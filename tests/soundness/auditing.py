"""Makes a case, and holds what derive says of it against the plain evaluation."""

from contextlib import suppress
from dataclasses import dataclass, replace

import declaring
import numpy as np
import plain
from casting import Cast, join, normal_outcomes
from growing import Grower
from theories import THEORIES, true_claim

from derive import typeset
from derive.prove import QUICK, prove
from derive.terms import Claim, Context, Gaussian, Relation, map_fact, subterms, terms_of, variables_of
from derive.verify import verify

WORLDS = 8
STRONGER = {"≤": "<", "≥": ">", "⪯": "≺", "⪰": "≻", "<": ">", ">": "<", "≠": "=", "=": "≥"}


@dataclass
class Case:
    claim: Claim
    context: Context
    cast: Cast
    is_true: bool  # by construction; a near miss may be true as well
    theory: str

    def __repr__(self):
        """As directives and a formula, without the hypotheses that have nothing to do with the claim."""
        used, facts = {v for v in variables_of(self.claim) if v.op == "symbol"}, []
        for _ in range(4):
            facts = [fact for fact in self.context.facts if used.intersection(variables_of(fact))]
            used.update(v for fact in facts for v in variables_of(fact) if v.op == "symbol")
        directives = declaring.directives([*facts, *self.context.restrictions], [self.claim])
        return f"{'; '.join(directives)} |- {typeset.latex(self.claim)}"


def make_case(rng, theory=None):
    """Half are true rewrites. The others lack a hypothesis, or have a slip in a term or in the sign."""
    theory = theory or rng.choice(THEORIES)
    flaw = rng.choice(("", "", "", "hypothesis", "term", "term"))
    cast = Cast(rng, slip=0.6 * (flaw == "hypothesis"))
    grower = Grower(cast)
    claim = original = true_claim(grower, theory)
    cast.slip = 0
    if flaw == "term" and isinstance(claim, Relation) and claim.sign != "=" and rng.random() < 0.4:
        claim = replace(claim, sign=STRONGER[claim.sign])
    elif flaw == "term":
        side = rng.choice(terms_of(claim))
        slipped = grower.slipped(side)
        claim = map_fact(claim, lambda term: slipped if term is side else term)
    is_true = claim == original and not cast.is_weakened
    if rng.random() < 0.2 and theory.__name__ not in ("anything", "calculus", "chance", "sums"):
        claim = _abbreviated(claim, cast)
    return Case(claim, cast.context(), cast, is_true, theory.__name__)


def _abbreviated(claim, cast):
    """With a name for one side."""
    side = cast.rng.choice(terms_of(claim))
    if not side.args or any(variable.op == "index" for variable in side.free):
        return claim
    name = cast.named(side, is_definition=cast.rng.random() < 0.6)
    return map_fact(claim, lambda term: name if term is side else term)


def falsified(case):
    """The seed of a world that meets the hypotheses and fails the claim, or None."""
    for seed in range(WORLDS // 4 if case.is_true else WORLDS):
        with suppress(plain.Unclear, np.linalg.LinAlgError), np.errstate(all="ignore"):
            world = case.cast.world(seed)
            if len(world.weights) <= 1000 and not plain.holds(case.claim, world, case.context):
                general = [fact for fact in case.context.facts if not _restricts_indices(fact, case.context)]
                if all(plain.holds(fact, world, case.context) for fact in general):
                    return seed
    return None


def _restricts_indices(fact, context):
    return fact in context.restrictions and any(variable.op == "index" for variable in variables_of(fact))


def is_real(found, claim, context):
    """Whether a counterexample is one; None where floating point cannot tell."""
    values = {term: np.array(rows, dtype=float) for term, rows in (found.unrelated | found.values).items()}
    world = plain.World({term.name: round(x.item()) for term, x in values.items() if term.op == "size"})
    indices = {term: plain.cell(x) for term, x in values.items() if term.op == "index"}
    world.values = {t: x.reshape(1, *world.shape(t)) for t, x in values.items() if t.op == "symbol"}
    normal = [f.term for f in context.facts if isinstance(f, Gaussian) and f.term in variables_of(claim)]
    laws = [normal_outcomes(symbol, world) for symbol in normal]
    if found.outcomes:
        table = {s: np.array([o[s] for _, o in found.outcomes], dtype=float) for s in found.outcomes[0][1]}
        laws.append((np.array([float(p) for p, _ in found.outcomes]), table))
    join(world, laws)
    world.sizes.setdefault("n", 1)
    with suppress(plain.Unclear), np.errstate(all="ignore"):
        for fact in context.facts:
            variables = variables_of(context.unfold_fact(fact))
            if _restricts_indices(fact, context):
                if all(v in indices for v in variables) and not plain.holds_at(fact, world, indices):
                    return False
            elif all(v.op != "symbol" or v in world.values for v in variables):
                if not plain.holds(fact, world, context):
                    return False
            elif context.random.isdisjoint(variables) and type(fact).__name__ != "Definition":
                return False
        unfolded = context.unfold_fact(claim)
        if not plain.holds_at(unfolded, world, indices):
            return True
        # A gap too small for floating point to see is no fault, if the sides are as reported.
        sides = [plain.value(term, world, indices)[0] for term in terms_of(unfolded)]
        reported = [np.array(side, dtype=float) for side in found.sides]
        agree = all(
            np.allclose(a, b, atol=1e-6 * world.largest) for a, b in zip(sides, reported, strict=False)
        )
        return (
            None
            if agree and (len(sides) == 1 or found.sides[0] != found.sides[1] or claim.sign != "=")
            else False
        )
    return None


def audit(case):
    """The verdict, and what is wrong with it or with the prover's own answer."""
    faults = []
    outcome = verify(case.claim, case.context)
    verdict = str(outcome.verdict)
    if outcome.cause == "internal-error":
        faults.append(outcome.message)
    # A search that fails spends its whole budget, and would take most of a long run.
    is_proved_alone = verdict == "proved" or prove(case.claim, case.context, QUICK).theorem is not None
    seed = falsified(case) if is_proved_alone or verdict != "refuted" else None
    if seed is not None and case.is_true:
        faults.append(f"the generator made a false claim (world {seed})")
    if seed is not None and is_proved_alone:
        faults.append(f"the prover and the kernel accept a false claim (world {seed})")
    if seed is not None and verdict in ("proved", "tested"):
        faults.append(f"a false claim is {verdict} (world {seed})")
    if verdict == "refuted":
        if is_proved_alone:
            faults.append("the prover and the kernel accept a claim that the witness refutes")
        if case.is_true:
            faults.append("a true claim is refuted")
        if is_real(outcome.counterexample, case.claim, case.context) is False:
            faults.append(f"the counterexample is none: {outcome.counterexample}")
    if verdict == "ill-formed" and _has_a_value(case):
        faults.append(f"a claim that has a value is ill-formed: {outcome.message}")
    return verdict, faults


def _has_a_value(case):
    """At sizes that are distinct and above 1, which is where a shape must fit."""
    parts = subterms(*terms_of(case.context.unfold_fact(case.claim)))
    if any(variable.op == "index" for part in parts for variable in part.free):
        return False
    for seed in range(WORLDS):
        with suppress(plain.Unclear, np.linalg.LinAlgError), np.errstate(all="ignore"):
            world = case.cast.world(seed)
            if sorted(world.sizes.values()) == [2, 3, 4]:
                plain.holds(case.claim, world, case.context)
                if all(plain.holds(fact, world, case.context) for fact in case.context.facts):
                    return True
    return False
