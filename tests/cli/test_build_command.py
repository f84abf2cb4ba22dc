import json
from pathlib import Path

import pytest

SHEET = """
import derive

sheet = derive.Sheet("algebra", "Algebra")


@sheet.exercise("Reversal")
def reversal(ex):
    n = ex.size("n")
    A, B = ex.matrix("A", n, n), ex.matrix("B", n, n)
    return ex.show((A * B).T).eq({answer})
"""


@pytest.fixture
def build(command):
    def run(answer, *flags):
        Path("algebra.py").write_text(SHEET.format(answer=answer))
        return command("build", "algebra.py", "--no-pdf", *flags)

    return run


def test_a_build_names_what_it_wrote_and_ends_with_the_verdicts(build):
    ran = build("B.T * A.T", "--output", "site")
    assert ran.status == 0
    assert "wrote site/algebra.tex" in ran.out
    assert ran.out.endswith("\n1 proved\n")
    assert json.loads(Path("site/verification.json").read_text())["summary"] == {"proved": 1}


def test_a_false_step_exits_with_1_and_writes_nothing(build):
    ran = build("A.T * B.T")
    assert ran.status == 1
    assert "algebra.py:11" in ran.out
    assert ran.out.endswith("1 failure: nothing was written\n")
    assert not Path("output").exists()


def test_a_broken_sheet_or_an_unwritable_folder_exits_with_2(build, command):
    Path("taken").write_text("mine")
    for ran, cause in (
        (build("C"), "algebra.py:11"),
        (build("B.T * A.T", "--output", "taken"), "taken"),
        (command("build", "gone.py"), "gone.py"),
    ):
        assert ran.status == 2
        assert cause in ran.err
    assert Path("taken").read_text() == "mine"


def test_a_broken_file_hides_neither_another_nor_a_false_step(command):
    Path("a.py").write_text(SHEET.format(answer="C"))
    Path("b.py").write_text(SHEET.format(answer="A.T * B.T"))
    Path("c.py").write_text(SHEET.format(answer="B.T * A.T"))
    ran = command("build", "a.py", "gone.py", "b.py", "--no-pdf")
    assert ran.status == 2 and "a.py:11" in ran.err and "gone.py" in ran.err and "b.py:11" in ran.out
    assert command("build", "a.py", "c.py", "--no-pdf").out.endswith("1 proved\nnothing was written\n")
    assert not Path("output").exists()
    assert command("build", "c.py", "./c.py", "--no-pdf").status == 0


def test_each_sheet_imports_its_own_sibling_even_from_inside_an_exercise(command):
    for name, answer in (("first", "B.T * A.T"), ("second", "A.T * B.T")):
        Path(name).mkdir()
        Path(name, "sibling.py").write_text(f"def answer(A, B):\n    return {answer}\n")
        source = SHEET.format(answer="__import__('sibling').answer(A, B)")
        Path(name, "sheet.py").write_text(source.replace('"algebra"', repr(name)))
    ran = command("build", "first/sheet.py", "second/sheet.py", "--no-pdf")
    assert "second/sheet.py:11" in ran.out and "1 proved, 1 refuted" in ran.out


def test_a_relation_in_the_place_of_a_side_is_explained(build):
    assert "`ex.assume(a).eq(b)`" in build("A == B").err
