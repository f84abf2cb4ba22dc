"""The notation of integrals, series, optima and probability means what its author means.

In `cases/analysis.txt`, a row that starts with `>` is a directive, and `---` begins a new document. Any
other row is a display, after what each of its steps must do. The labels are model-labelled.
"""

from pathlib import Path

import pytest

from derive.document import check_text

TABLES = (Path(__file__).with_name("cases") / "analysis.txt").read_text(encoding="utf-8").split("---\n")
VERDICTS = {
    "holds": {"proved", "tested"},
    "fails": {"refuted", "ill-formed"},
    "unknown": {"unknown"},
    "stated": {"stated"},
}
TRIANGLE = r"let f(t) = \begin{cases} %s & 0 \le t \le 1 \\ 0 & \text{otherwise} \end{cases}"


def report_of(rows):
    lines = (
        f"% derive: {row[2:]}" if row[0] == ">" else rf"\[ {row.split(maxsplit=1)[1]} \]" for row in rows
    )
    return check_text("\n".join(lines))


@pytest.mark.parametrize("table", TABLES, ids=range(len(TABLES)))
def test_each_display_is_read_as_it_was_meant(table, no_repairs):
    rows = table.splitlines()
    report = report_of(rows)
    assert not report.errors
    for line, row in enumerate(rows, 1):
        if row[0] != ">":
            seen = {str(step.verdict) for step in report.steps if step.line == line}
            assert seen and seen <= VERDICTS[row.split()[0]], row


@pytest.mark.parametrize(
    ("directives", "words"),
    [
        ([r"let x \sim \mathrm{Gamma}(-1, 2)"], "Gamma(-1, 2) is out of range: it needs -1 > 0"),
        ([r"let p \in (1, 2)", r"let x \sim \mathrm{Bin}(3, p)"], "out of range: it needs p ≤ 1"),
        ([r"let x \sim \mathrm{Binomial}(2.5, 0.5)"], "it needs 2.5 is integer"),
        ([r"let x \sim N(0, -1)"], "out of range"),
        ([r"let x \sim \mathrm{Gama}(1, 2)"], "is not a known law; the nearest is `Gamma`"),
        ([r"let x \sim \mathrm{Gamma}(1)"], "which are: shape, rate"),
        ([TRIANGLE % "3t", r"let x \sim f"], "the density f does not integrate to 1"),
        ([TRIANGLE % "4t - 1", r"let x \sim f"], "the density f is negative at t = "),
        ([r"let x \sim 0.5 N(0, 1) + 0.6 N(1, 1)"], "it needs 0.5 + 0.6 = 1"),
        ([r"let x \sim N(0, 1) + N(1, 1)"], "is not a known law"),
        ([r"let x \in [2, 1]"], "does not end after it begins"),
        ([r"let x \in \mathbb{Q}"], "an interval or a listed set"),
        ([r"let x \sim N(0, 1) scale"], "`scale` and `rate` are for"),
        ([r"let x \in \mathbb{R} events"], "follows `let` and the bare names"),
        ([r"let x \in (0, 1)", r"assume x^2 \le x for all x"], "for every x is out of scope"),
    ],
)
def test_a_bad_law_or_range_is_an_error_that_names_it(directives, words):
    report = report_of([*(f"> {text}" for text in directives), "- x + x = 2x"])
    (error,) = report.errors
    assert (error.place.line, words in error.message) == (len(directives), True), error.message
    assert report.steps[0].verdict == "unknown"


@pytest.mark.parametrize(
    ("word", "display", "message"),
    [
        ("", "E[x] = 1/2", "with the rate as the parameter"),
        ("scale", "E[x] = 2", "with the scale as the parameter"),
        ("", "E[x] = 2", "it holds only if the law has a scale; the word `scale` after it would say so"),
        ("rate", "E[x] = 2", "with the rate as the parameter"),
    ],
)
def test_the_choice_of_parameters_is_named_in_the_result(word, display, message):
    (step,) = report_of([rf"> let x \sim \mathrm{{Exp}}(2) {word}", f"- {display}"]).steps
    assert step.outcome.message.startswith(message)


@pytest.mark.parametrize(
    ("display", "verdict"),
    [
        (r"\min_x x^2 = 1 \quad \text{s.t. } x \ge 1", "proved"),
        (r"\min_x x^2 = 0 \quad \text{s.t. } x \ge 1", "refuted"),
        (r"\min_y y^2 = 0 \quad \text{s.t. } y \ge 1", "unknown"),
        (r"\int e^{-x} \, dx = 1, \quad x > 0", "proved"),
    ],
)
def test_a_condition_after_the_relation_narrows_the_range_of_its_variable(display, verdict):
    assert report_of([r"> let x \in \mathbb{R}", f"- {display}"]).steps[0].verdict == verdict
