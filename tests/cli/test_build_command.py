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
