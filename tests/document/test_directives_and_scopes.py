"""What each directive does, and how a document's steps depend on each other."""

import pickle

import pytest

from derive.document import Memory, check_file, check_text
from derive.elaborate.expressions.expr import NotationError
from derive.elaborate.strings import Declarations
from derive.terms import Shape, build
from derive.verify import memory as remembering

SQUARE = r"let A, B \in \mathbb{R}^{n \times n}"
MODEL = r"let X \in \mathbb{R}^{n \times p}", r"let y \in \mathbb{R}^n", r"let b \in \mathbb{R}^p"
WORDS = ("let", "assume", "asume", "begin", "end", "reset", "given", "goal", "wrong", "skip")


def text(*lines):
    return "\n".join(f"% derive: {s}" if s.split()[0] in WORDS else rf"\[ {s} \]" for s in lines)


def check(*lines):
    return check_text(text(*lines))


def verdicts(*lines):
    report = check(*lines)
    assert not report.errors
    return [str(step.verdict) for step in report.steps]


def test_a_step_points_at_its_sign_and_its_sides():
    report = check(SQUARE, "(AB)^T = B^T A^T")
    (step,) = pickle.loads(pickle.dumps(report)).steps
    assert (step.line, step.column, step.source) == (2, 11, "(AB)^T = B^T A^T")
    assert (step.left, step.right) == ((2, 4, 2, 10), (2, 13, 2, 20))


def test_a_directive_holds_from_its_line_on():
    assert verdicts(SQUARE, "A^T = A", "assume A symmetric", "A^T = A") == ["refuted", "proved"]


def test_a_proof_names_the_line_of_each_hypothesis():
    (step,) = check(SQUARE, "assume A^2 = A", "assume B^2 = B", "A^3 = A").steps
    assert [hypothesis.place.line for hypothesis in step.outcome.uses] == [2]


def test_end_forgets_what_was_declared_since_begin():
    assert verdicts(SQUARE, "begin", "assume A^T = A", "A^T = A", "end", "A^T = A") == ["proved", "refuted"]


def test_reset_forgets_everything():
    assert verdicts(SQUARE, "AB = BA", "reset", "AB = BA") == ["refuted", "unknown"]


def test_declaring_a_letter_again_hides_what_was_known_of_it():
    lines = SQUARE + " symmetric", "begin", r"let A \in \mathbb{R}^{n \times n}", "A^T = A", "B^T = B", "end"
    assert verdicts(*lines, "A^T = A") == ["refuted", "proved", "proved"]


def test_a_new_symbol_alone_on_a_side_is_defined_and_a_second_definition_is_a_claim():
    assert verdicts(SQUARE, "C = AB", "C^T = B^T A^T", "C = BA") == ["stated", "proved", "refuted"]


def test_a_definition_with_an_index_makes_a_family():
    lines = *MODEL, r"assume p \ge 2", "x_j = X_{:,j}", "x_1^T x_2 = (X^T X)_{12}", "x_1^T x_2 = (X^T X)_{11}"
    assert verdicts(*lines) == ["stated", "proved", "refuted"]


def test_a_letter_that_a_later_directive_uses_as_a_size_needs_no_declaration():
    lines = r"let U \in \mathbb{R}^{p \times p} orthogonal", r"assume m \le p", "let U_m = U_{:,1:m}"
    assert verdicts(*lines, "U_m^T U_m = I", "U_m U_m^T = I") == ["proved", "refuted"]


def test_a_square_can_be_the_variable_itself():
    lines = r"let \sigma^2 \in \mathbb{R} positive", r"let e \sim N(0, \sigma^2)"
    assert verdicts(*lines, r"E[e^4] = 3 \sigma^4", r"E[e^4] = \sigma^4") == ["proved", "refuted"]


def test_a_refuted_model_equation_points_to_given():
    (step,) = check(*MODEL, "y = Xb").steps
    assert step.verdict == "refuted" and "given" in step.outcome.message


def test_given_takes_the_first_relation_only():
    rows = r"X^T (y - Xb) = 0 \\ X^T X b = X^T y \\ b = X^T y"
    assert verdicts(*MODEL, "given", rf"\begin{{gathered}} {rows} \end{{gathered}}") == [
        "stated", "proved", "refuted",
    ]  # fmt: skip


def test_a_goal_is_checked_at_the_end_of_its_scope_and_never_assumed():
    assert verdicts(SQUARE, "goal", "C = A^T", "A = B", "C = B^T", "assume A = B")[:2] == [
        "proved",
        "refuted",
    ]
    assert verdicts(SQUARE, "begin", "goal", "A = B", "end", "assume A = B") == ["refuted"]


def test_wrong_and_skip_mark_one_display():
    steps = check(SQUARE, "wrong", "AB = BA", "skip", "AB = BA", "A = A").steps
    assert [(s.mark, s.verdict) for s in steps] == [("wrong", "refuted"), ("skip", "unknown"), ("", "proved")]


def test_one_slip_gives_one_finding():
    assert verdicts(SQUARE, "(AB)^T = A^T B^T", "= (BA)^T") == ["refuted", "proved"]
    assert verdicts(SQUARE, "(AB)^T = A^T B^T", "(AB)^T = (BA)^T") == ["refuted", "unknown"]


def test_a_flagged_step_never_becomes_a_hypothesis():
    assert verdicts(SQUARE, "AB = BA", "A = A", "A^2 B = B A^2") == ["refuted", "proved", "refuted"]


def test_an_inverse_in_one_step_is_not_taken_to_exist_in_another():
    assert verdicts(SQUARE, "A A^{-1} = I", r"\det A \ne 0") == ["proved", "refuted"]


def test_a_counterexample_meets_hypotheses_that_share_only_a_size():
    lines = (
        r"let U \in \mathbb{R}^{n \times m}",
        r"let x \in \mathbb{R}^n",
        "assume U^T U = I",
        r"assume m \ge 3",
    )
    (step,) = check(*lines, "x^T x = 0").steps
    assert step.outcome.counterexample.values[build.size("n")][0][0] >= 3


def test_a_step_among_many_hypotheses_is_given_the_few_that_it_needs(monkeypatch):
    sizes = []
    establish = remembering.establish
    monkeypatch.setattr(
        remembering, "establish", lambda c, x, *_, **__: sizes.append(len(x.facts)) or establish(c, x)
    )
    pairs = [
        (rf"let x_{{{k}}} \in \mathbb{{R}}^n", f"assume A x_{{{k}}} = {k} x_{{{k}}}") for k in range(1, 60)
    ]
    assert verdicts(SQUARE, *(line for pair in pairs for line in pair), "A^2 x_7 = 49 x_7") == ["proved"]
    assert sizes == [1]


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        (["asume A = B"], "the nearest is `assume`"),
        ([r"let C \in \mathbb{R}^{n \times n} symetric"], "the nearest is `symmetric`"),
        ([r"let C \in \mathbb{R}^{n \times p} orthogonal"], "square"),
        (["assume A = C"], "C is not declared"),
        (["end"], "no `begin`"),
        (["given"], "no relation"),
        ([r"let z \sim \mathrm{Gumbel}(1, 2)"], "is not a known law"),
        ([r"let Z \in \mathbb{R}^{n \times n} random", "assume A = 2Z"], "A is a constant"),
    ],
)
def test_a_bad_directive_names_its_line_and_the_cause(lines, said):
    (error,) = check(SQUARE, *lines).errors
    assert error.place.line == 1 + len(lines) and said in error.message


def test_a_step_that_a_bad_directive_was_meant_for_is_not_refuted():
    steps = check(SQUARE, "assume A symetric", "A^T = A", "B^T = B").steps
    assert [step.verdict for step in steps] == ["unknown", "refuted"]


def test_inline_relations_are_counted_as_not_checked():
    report = check_text(text(SQUARE, "A = A") + "\nHere $AB = BA$ and $A < B = A$.")
    assert (len(report.steps), report.inline_relations, report.unchecked) == (1, 3, 3)


def test_a_missing_input_is_a_warning_and_a_missing_file_an_error(tmp_path):
    (tmp_path / "a.tex").write_text("\\input{macros}\n" + text(SQUARE, r"\twice{A} = 2A", "A = A"))
    report = check_file(tmp_path / "a.tex")
    assert [step.verdict for step in report.steps] == ["unknown", "proved"]
    assert "macros" in report.warnings[0].message and not report.errors
    assert check_file(tmp_path / "b.tex").errors


def test_a_second_run_verifies_only_what_changed_and_moves_the_rest(monkeypatch):
    memory, lines = Memory(), [SQUARE, "assume A^2 = A", "A^3 = A", "A + B = B + A"]
    check_text(text(*lines), memory=memory)
    asked = []
    verify = remembering.verify
    monkeypatch.setattr(
        remembering, "verify", lambda claim, context: asked.append(claim) or verify(claim, context)
    )
    steps = check_text("\n" + text(*lines[:-1], "A + B = B - A"), memory=memory).steps
    assert [step.verdict for step in steps] == ["proved", "refuted"] and len(asked) == 1
    assert steps[0].outcome.uses[0].place.line == 3
    assert check_text(text(SQUARE, "A^3 = A"), memory=memory).steps[0].verdict == "refuted"


def test_strings_speak_of_the_symbols_that_are_already_known():
    matrix = build.symbol("A", Shape.of("n", "n"))
    declarations = Declarations([matrix])
    (hypothesis,) = declarations.declare(r"let A \in \mathbb{R}^{n \times n} symmetric")
    assert hypothesis.fact.term is matrix and declarations.term("A^T") is build.transpose(matrix)
    with pytest.raises(NotationError, match="C is not declared"):
        declarations.claims("A = C")
