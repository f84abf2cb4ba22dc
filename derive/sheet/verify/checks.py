"""Verifies an exercise: its steps, its errata, its simulations and its listings."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from derive import symbolic, typeset, witness
from derive.document import DEFAULTS, Mark, Notice, Settings, Step
from derive.report import policy, text
from derive.report.diagnostic import Diagnostic
from derive.sheet.content.blocks import Experiment, Listing, Simulation, in_parts
from derive.sheet.content.chains import AsPrinted, Chain, Mode, SheetStep
from derive.sheet.content.statements import Premise, hypotheses_of, origins_of
from derive.sheet.errors import SheetError, describe_fault
from derive.sheet.verify.as_printed import decide_as_printed
from derive.sheet.verify.provisos import Provisos
from derive.sheet.verify.read_back import proofread
from derive.sheet.verify.trials import Trial, run_trial
from derive.sheet.verify.unread import beside_unread
from derive.symbolic.assumptions import within_assumptions
from derive.terms import Claim, Condition, Context, Hypothesis, Place, Property, ShapeError, UnsupportedError
from derive.verify import UNDECIDED, Cause, Outcome, Verdict, establish, ill_formed, together, unknown, verify

if TYPE_CHECKING:
    from derive.sheet.sheet import Exercise

_MOST_LEMMAS = 8


@dataclass(frozen=True)
class Checked:
    """The verdict on a step or on a premise."""

    place: Place
    source: str  # its LaTeX
    outcome: Outcome
    part: str = ""  # the number of the part within the exercise, or the label of the erratum
    mode: Mode = "show"
    sides: tuple[str, str] = ("", "")
    context: Context = field(default_factory=Context)

    def diagnostic(self, settings: Settings = DEFAULTS) -> Diagnostic:
        mark: Mark = "" if self.mode == "show" else self.mode
        left, right = (typeset.plain(side, self.source) for side in self.sides)
        step = Step(*self.place, self.source, self.outcome, left_source=left, right_source=right)
        return Diagnostic(step, policy.level(step.verdict, mark, settings), mark == "wrong")

    def explain(self) -> str:
        """The headline, the place, the two sides, and the evidence."""
        diagnostic, found = self.diagnostic(), self.outcome.counterexample
        quoted = [f"   | left:  {diagnostic.step.left_source}", f"   | right: {diagnostic.step.right_source}"]
        if found:
            for at, value in enumerate(found.sides[:2]):
                quoted[at] += f"   this is {typeset.value_text(value)}"
        return text.block(diagnostic, f"{self.place.file}:{self.place.line}", quoted, margin=2)


@dataclass(frozen=True)
class SpotCheck:
    """The two ends of a chain, computed by NumPy on seeded instances."""

    place: Place
    source: str
    part: str
    instances: list[witness.Recomputed]

    @property
    def agreed(self) -> int:
        return sum(instance.agrees for instance in self.instances)

    def explain(self) -> str:
        return (
            f"in NumPy, {typeset.plain(self.source)} held on only {self.agreed} of {len(self.instances)} "
            f"instances\n  --> {self.place.file}:{self.place.line}"
        )


@dataclass
class ExerciseReport:
    """What verifying an exercise found. `errata` has the printed forms, apart from the steps."""

    steps: list[Checked] = field(default_factory=list)
    errata: list[Checked] = field(default_factory=list)
    trials: list[Trial] = field(default_factory=list)
    spot_checks: list[SpotCheck] = field(default_factory=list)
    outcomes: dict[SheetStep, Outcome] = field(default_factory=dict, repr=False)
    provisos: dict[Chain, list[Condition]] = field(default_factory=dict, repr=False)
    lasting: set[Chain] = field(default_factory=set, repr=False)  # whose provisos later steps need too
    warnings: list[Notice] = field(default_factory=list)  # faults in derive, and lines it cannot read back

    def failures(self, settings: Settings = DEFAULTS) -> list[Checked | Trial | SpotCheck]:
        failed = [step for step in (*self.steps, *self.errata) if step.diagnostic(settings).level == "error"]
        # The steps held in exact arithmetic, so rounding may be to blame, and only a strict build stops.
        doubted = [each for each in self.spot_checks if settings.strict and each.agreed < len(each.instances)]
        trials = [trial for trial in self.trials if not trial.passed and (trial.was_run or settings.strict)]
        return [*failed, *trials, *doubted]


def check_exercise(exercise: Exercise) -> ExerciseReport:
    """The verdicts and the trials. Raises `SheetError` if the page would not say what is checked."""
    report, provisos = (
        ExerciseReport(warnings=proofread(exercise.inherited, exercise.draft.blocks)),
        Provisos(),
    )
    chains = [block for block in exercise.draft.blocks if isinstance(block, Chain)]
    results: list[tuple[Chain, SheetStep]] = []
    for chain in sorted(chains, key=lambda chain: chain.mode == "goal"):  # a goal may rest on later steps
        for step in chain.steps:
            _check_step(chain, step, results, report)
            is_lemma = chain.mode == "show" and not isinstance(step.claim, AsPrinted)
            if is_lemma and report.outcomes[step].verdict is Verdict.PROVED:
                results.append((chain, step))
    for part, block in in_parts(exercise.draft.blocks):
        if isinstance(block, Premise) and block.kind not in ("declaration", "range"):
            report.steps.append(Checked(block.place, block.latex, _stated(block), part))
        elif isinstance(block, Chain):
            _record_chain(block, part, report)
            if block.mode != "wrong":
                report.provisos[block] = provisos.new(block, [report.outcomes[s] for s in block.steps])
        elif isinstance(block, Experiment) or (
            isinstance(block, Simulation | Listing) and _fits(block.result)
        ):
            report.trials.append(replace(run_trial(block), part=part))
    report.lasting = provisos.lasting
    not_run = (trial for trial in report.trials if not trial.was_run)
    report.warnings += [Notice(f"the {t.kind} was not run: {t.message}", t.place) for t in not_run]
    return report


def _stated(premise: Premise) -> Outcome:
    if premise.unread:
        return unknown(Cause.OUT_OF_SCOPE, f"out of scope: {premise.unread.cause}")
    if premise.source:
        return Outcome(Verdict.STATED, Cause.CITED, f"cited: {premise.source}")
    cause = Cause.DEFINITION if premise.kind == "definition" else Cause.PREMISE
    return Outcome(Verdict.STATED, cause, premise.kind)


def _fits(chain: Chain) -> bool:
    return not any(isinstance(step.claim, ShapeError) for step in chain.steps)


@contextmanager
def _contained(report: ExerciseReport, place: Place, cost: str) -> Iterator[None]:
    """A fault in derive ends this piece of work, and becomes a warning."""
    try:
        yield
    except Exception as fault:
        report.warnings.append(Notice(f"an internal error cost {cost}: {describe_fault(fault)}", place))


def _check_step(
    chain: Chain, step: SheetStep, results: Sequence[tuple[Chain, SheetStep]], report: ExerciseReport
) -> None:
    context, known = Context(chain._hypotheses_()), report.outcomes
    known[step] = unknown(Cause.INTERNAL_ERROR, "an internal error in derive stopped the check of this step")
    with _contained(report, step.place, "the check of this step"):
        lemmas = [known[earlier] for earlier in _offered(chain, step, results)]
        known[step] = _for_sympys_symbols(_decide(chain, step, context, known, lemmas), chain, context)
        if not isinstance(step.claim, Exception) and chain.mode != "skip":
            claim = known[step].claim if isinstance(step.claim, AsPrinted) else step.claim
            known[step] = beside_unread(known[step], claim, chain, context) if claim else known[step]
    if (
        known[step].verdict is Verdict.REFUTED
        and chain.mode != "wrong"
        and not isinstance(step.claim, AsPrinted)
    ):
        with _contained(report, step.place, "the search for a repair"):
            known[step] = _with_repair(known[step], context)


def _offered(chain: Chain, step: SheetStep, results: Sequence[tuple[Chain, SheetStep]]) -> list[SheetStep]:
    """The latest proved steps that it may use: those that it cites, or else any that are still in force."""
    in_force = set(chain.premises)
    usable = (
        earlier
        for other, earlier in results
        if in_force.issuperset(other.premises) and (step.by is None or other in step.by)
    )
    return list(usable)[-_MOST_LEMMAS:]


def _record_chain(chain: Chain, part: str, report: ExerciseReport) -> None:
    context, known = Context(chain._hypotheses_()), report.outcomes
    wrong = policy.meant_as_wrong({at: known[step].verdict for at, step in enumerate(chain.steps)})
    for at, step in enumerate(chain.steps):
        is_mistake = at in wrong and known[step].cause is not Cause.OUT_OF_SCOPE
        mode = "show" if chain.mode == "wrong" and not is_mistake else chain.mode
        checked = Checked(step.place, step.latex, known[step], part, mode, (step.left, step.right), context)
        (report.errata if mode == "wrong" else report.steps).append(checked)
    if chain.mode in ("show", "goal") and all(known[step].instances for step in chain.steps):
        # A chain that ends in a law, or whose signs say nothing about its two ends, has no relation.
        with _contained(report, chain.place, "the check in NumPy"), suppress(SheetError):
            instances = witness.recompute(chain.relation, context)
            if instances:
                report.spot_checks.append(SpotCheck(chain.place, chain.latex, part, instances))


def _decide(
    chain: Chain,
    step: SheetStep,
    context: Context,
    known: dict[SheetStep, Outcome],
    lemmas: Sequence[Outcome],
) -> Outcome:
    if chain.mode == "skip":
        return unknown(Cause.SKIPPED, "skipped by the author")
    if isinstance(step.claim, ShapeError):
        return ill_formed(step.claim, context.hypotheses)
    if isinstance(step.claim, UnsupportedError):
        return unknown(Cause.OUT_OF_SCOPE, f"out of scope: {step.claim}")
    optional = {h for premise in chain.premises if premise.needs_citing for h in premise.hypotheses}
    named = {h for reason in step.by or () for h in _behind(reason, known)}
    cited = [h for h in context.hypotheses if h in named or h not in optional]
    if isinstance(step.claim, AsPrinted):
        return decide_as_printed(step.claim, chain.premises, cited, may_use_all=step.by is None)
    outcome = (_with_any if step.by is None else _with_cited)(step.claim, context, cited)
    if outcome.verdict in UNDECIDED and lemmas:
        allowed = context.hypotheses if step.by is None else cited
        return _with_lemmas(step.claim, context, allowed, lemmas) or outcome
    return outcome


def _with_cited(claim: Claim, context: Context, cited: Sequence[Hypothesis]) -> Outcome:
    outcome = verify(claim, context, cited=cited)
    if outcome.verdict in UNDECIDED and len(cited) < len(context.hypotheses):
        with_all = verify(claim, context)
        if with_all.verdict is Verdict.PROVED:
            missing = "; ".join(typeset.hypothesis_text(h) for h in with_all.uses if h not in cited)
            return replace(outcome, message=f"`by` is not enough: the proof also needs {missing}")
    return outcome


def _with_any(claim: Claim, context: Context, declared: Sequence[Hypothesis]) -> Outcome:
    """The outcome under every hypothesis, but with no assumption as a reason if the declarations suffice."""
    outcome = verify(claim, context)
    if outcome.verdict in UNDECIDED and len(declared) < len(context.hypotheses):
        with_less = verify(claim, context, cited=declared)
        return with_less if with_less.verdict is Verdict.PROVED else outcome
    if outcome.verdict is Verdict.PROVED and not set(declared).issuperset(outcome.uses):
        random = (Property(symbol, "random") for symbol in sorted(context.random, key=lambda s: s.key))
        if alone := establish(claim, Context([*declared, *random]), hasty=True):
            uses = tuple(used for used in alone.uses if used in declared)
            return replace(alone, uses=uses) if alone.conditions == outcome.conditions else outcome
    return outcome


def _with_lemmas(
    claim: Claim, context: Context, cited: Sequence[Hypothesis], lemmas: Sequence[Outcome]
) -> Outcome | None:
    """The outcome if these proved steps give a proof. It rests on all that those which it uses rest on."""
    offered = {Hypothesis(lemma.claim, derived=True): lemma for lemma in lemmas if lemma.claim}
    outcome = verify(claim, context.extended(*offered), cited=[*cited, *offered])
    if outcome.verdict is not Verdict.PROVED:
        return None
    whole = together([outcome, *(lemma for stated, lemma in offered.items() if stated in outcome.uses)])
    return replace(whole, uses=tuple(used for used in whole.uses if not used.derived))


def _for_sympys_symbols(outcome: Outcome, chain: Chain, context: Context) -> Outcome:
    """The outcome under the assumptions of SymPy's symbols, which may be even, or counts that can be 0."""
    if not (origins := origins_of(chain.premises)):
        return outcome
    try:
        bridge = symbolic.Bridge(*origins, lenient=True)
        for origin in origins:
            bridge.term(origin)
    except UnsupportedError as error:
        return unknown(Cause.OUT_OF_SCOPE, str(error))
    return within_assumptions(outcome, bridge, context)


def _with_repair(outcome: Outcome, context: Context) -> Outcome:
    from derive.repair.search import repair

    if outcome.repair or outcome.claim is None:
        return outcome
    return replace(outcome, repair=repair(outcome.claim, context))


def _behind(reason: Premise | Chain, known: dict[SheetStep, Outcome]) -> Iterator[Hypothesis]:
    """The hypotheses behind a cited premise or result. The result itself is not one, so no slip spreads."""
    if isinstance(reason, Premise):
        yield from reason.hypotheses
        return
    if reason.mode == "skip":
        yield from hypotheses_of(reason.rests_on)
        return
    for step in reason.steps:
        if step.by is None and step in known:
            yield from known[step].uses
        else:
            for earlier in reason.allowed(step) if step.by is None else step.by:
                yield from _behind(earlier, known)
