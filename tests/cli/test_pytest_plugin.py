import subprocess
import sys

import pytest

SHEET = """
import derive

sheet = derive.Sheet("algebra", "Algebra")


@sheet.exercise("Reversal")
def reversal(ex):
    n = ex.size("n")
    A, B = ex.matrix("A", n, n), ex.matrix("B", n, n)
    return ex.show((A * B).T).eq(B.T * A.T)


@sheet.exercise("Slip")
def slip(ex):
    n = ex.size("n")
    A, B = ex.matrix("A", n, n), ex.matrix("B", n, n)
    return ex.show((A * B).T).eq(A.T * B.T)
"""
ASSERTION = r"""
import derive


def test_commuting():
    assert derive.check("A B = B A", given=[r"let A, B \in \mathbb{R}^{n \times n}"])
"""
OTHER = """
import weakref

import derive


class Thing:
    pass


def test_fails():
    gone, unrelated = weakref.proxy(Thing()), derive.check("1 + 1 = 3")
    assert gone is None


def test_last():
    pass
"""
QUIET = """
import sys


def test_nothing_heavy_is_loaded():
    assert "derive.testing" in sys.modules
    assert not {"sympy", "numpy", "derive.terms", "derive.testing.collect"} & set(sys.modules)
"""


@pytest.fixture
def run_pytest(tmp_path, write):
    (tmp_path / "algebra.py").write_text(SHEET)
    write("a.tex", r"\[ (AB)^T = B^T A^T \]", r"\[ A B = B A \]", r"\[ \tan(A) = \cot(B) \]")

    def run(*arguments):
        command = [sys.executable, "-m", "pytest", "-rA", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout

    return run


def test_without_the_option_nothing_is_collected_or_imported(run_pytest, tmp_path):
    (tmp_path / "test_quiet.py").write_text(QUIET)
    assert " 1 passed in " in run_pytest()


def test_each_exercise_and_display_is_a_test_under_xdist(run_pytest, tmp_path, write):
    (tmp_path / "test_own.py").write_text(ASSERTION)
    write("bad.tex", "% derive: asume A = B")
    out = run_pytest("--derive", "-n", "2")
    for line in (
        "PASSED algebra.py::reversal",
        "FAILED algebra.py::slip",
        "FAILED test_own.py::test_commuting",
    ):
        assert line in out
    for line in ("PASSED a.tex::line3", "FAILED a.tex::line4", "FAILED bad.tex::input"):
        assert line in out
    assert "4 failed, 2 passed, 1 skipped" in out
    failures = out.partition("short test summary")[0].split("\n____")[1:]
    assert sum("n = 2" in failure for failure in failures) == 3


def test_an_exercise_with_an_unchecked_step_is_skipped_and_a_broken_sheet_costs_only_itself(
    run_pytest, tmp_path
):
    unchecked = SHEET.replace("ex.show((A * B).T).eq(A.T * B.T)", "ex.show(derive.Var(A)).eq(B)")
    (tmp_path / "algebra.py").write_text(unchecked)
    (tmp_path / "broken.py").write_text("import derive\nsheet = derive.Sheet(name)\n")
    out = run_pytest("--derive", "--ignore", "a.tex")
    assert "1 failed, 1 passed, 1 skipped" in out
    assert "the covariance of a matrix" in out and "broken.py:2: NameError" in out


def test_other_failures_are_left_alone(run_pytest, tmp_path):
    (tmp_path / "test_other.py").write_text(OTHER)
    out = run_pytest()
    assert "1 failed, 1 passed" in out and "refuted" not in out


def test_k_selects_and_strict_fails_an_unknown_step(run_pytest):
    assert "1 failed, 1 passed, 3 deselected" in run_pytest("--derive-strict", "-k", "reversal or line5")
