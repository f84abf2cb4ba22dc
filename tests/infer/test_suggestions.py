"""The suggested directives can be pasted: they prove what followed, and harm nothing."""

import json
import pickle
from pathlib import Path

import pytest

from derive.document import check_file, check_text

SYMMETRIC = r"Let $S$ be a symmetric $n \times n$ matrix."


def pasted(text, notices, path):
    lines = text.split("\n")
    comment = "% derive: {}" if str(path).endswith(".tex") else "<!-- derive: {} -->"
    for notice in reversed(notices):
        lines.insert(notice.place.line - 1, comment.format(notice.message))
    return "\n".join(lines)


def verdicts(report):
    assert not report.errors and not report.warnings
    return [str(step.verdict) for step in report.steps]


def paste(*paragraphs, path="page.md"):
    """The verdicts before and after pasting, and the text that was pasted into."""
    text = "\n\n".join(paragraphs) + "\n"
    report = check_text(text, path)
    text = pasted(text, report.inferred, path)
    return verdicts(report), verdicts(check_text(text, path)), text


@pytest.mark.parametrize("path", ["page.md", "page.tex"])
def test_steps_that_follow_become_proved(path):
    before, after, _ = paste(
        SYMMETRIC, "Define", "$$ q = S u $$", "Then", "$$ q^T q = u^T S^2 u $$", path=path
    )
    assert (before, after) == (["stated", "follows"], ["stated", "proved"])


def test_a_step_whose_reason_is_missing_is_not_refuted():
    before, after, text = paste("We have", "$$ (a + b)^2 = a^2 + 2ab + b^2 = c^3 + c = c (c^2 + 1) $$")
    assert (before, after) == (["follows", "unknown", "follows"], ["proved", "unknown", "proved"])
    assert "refuted" in verdicts(check_text(text.replace("<!-- derive: infer -->", ""), "page.md"))


def test_a_slip_stays_a_suspect():
    chain = "$$ (a + b)^2 - b^2 = a^2 + 2ab + b^2 - b^2 = a^2 - 2ab = a (a - 2b) $$"
    before, after, _ = paste("We have", chain)
    assert (before, after) == (["follows", "suspect", "follows"], ["proved", "suspect", "proved"])


def test_an_unchecked_first_row_is_given_and_not_proved():
    rows = r"$$\begin{aligned} a^2 + b &= c^3 - d \\ a^2 + b + d &= c^3 \end{aligned}$$"
    before, after, text = paste("Hence", rows)
    assert (before, after) == (["unknown", "follows"], ["stated", "proved"])
    assert "assume" not in text


def test_a_line_that_is_given_proves_no_theorem():
    rows = r"$$\begin{aligned} a^2 + b &= c^3 - d \\ a^2 + b + d &= c^3 \end{aligned}$$"
    before, after, _ = paste(
        "**Theorem:** We have", "$$ a^2 + b = c^3 - d $$", "**Proof:** Hence", rows, "Done."
    )
    assert before[0] == after[0] == "unknown" and after[2] == "proved"


def test_a_step_is_not_its_own_assumption():
    _, after, _ = paste(
        "Let $q = a + 1$. Then", "$$ q^2 = a^2 + 2a + 1 $$", "Hence", "$$ q = a + 1 $$", "Done."
    )
    assert after[0] == "proved" != after[1]


def test_letters_end_with_their_section():
    first = "# One", SYMMETRIC, "$$ (S S)^T = S^2 $$"
    second = "# Two", "With numbers,", "$$ (S + 1)(S - 1) = S^2 - 1 $$"
    _, after, text = paste(*first, *second)
    assert after == ["proved", "proved"]
    assert text.index("derive: end") < text.index("# Two")


def test_what_the_author_declares_outlasts_a_suggested_scope():
    own = r"<!-- derive: let A, B \in \mathbb{R}^{m \times m} -->"
    before, after, _ = paste(
        SYMMETRIC, "$$ (S S)^T = S^2 $$", own, "$$ (a + 1)^2 = a^2 + 2a + 1 $$", "$$ AB = BA $$"
    )
    assert (before, after) == (["follows", "follows", "refuted"], ["proved", "proved", "refuted"])


@pytest.mark.parametrize(
    "block",
    [
        "```{math}\n:label: square\n(S S)^T = S^2\n```",
        "| Rule |\n|---|\n| $$ (S S)^T = S^2 $$ |",
        "$$ (S^T)^T\n = S $$ and $$ (S S)^T = S^2 $$",
    ],
)
def test_no_directive_goes_inside_a_block(block):
    before, after, text = paste(SYMMETRIC, block, "That is all.")
    assert block in text and set(after) <= {"proved", "follows"} and len(after) == len(before) > 0


def test_no_name_of_our_own_is_suggested():
    steps = r"$$ \int f(t) \, dt + p(y \mid x) + (a + 1)^2 = a^2 + 2a + 1 + p(y \mid x) + \int f(t) \, dt $$"
    before, after, text = paste("We have", steps, "$$ (a - 1)^2 = a^2 - 2a + 1 $$")
    assert before == ["follows", "follows"] and after == ["follows", "proved"]
    assert [line for line in text.split("\n") if "let" in line] == [r"<!-- derive: let a \in \mathbb{R} -->"]


def test_directives_go_into_the_file_that_has_the_display(tmp_path):
    root, part = tmp_path / "root.tex", tmp_path / "part.tex"
    root.write_text("\\documentclass{article}\n\\begin{document}\n\\input{part}\n\\end{document}\n")
    part.write_text(f"{SYMMETRIC}\n\\[ (S S)^T = S^2 \\]\nThat is all.\n")
    notices = check_file(root).inferred
    assert {Path(notice.place.file) for notice in notices} == {part}
    part.write_text(pasted(part.read_text(), notices, part))
    assert verdicts(check_file(root)) == ["proved"]


def test_a_notebook_gets_suggestions():
    cell = {
        "cell_type": "markdown",
        "metadata": {},
        "source": [f"{SYMMETRIC}\n", "\n", "$$ (S S)^T = S^2 $$"],
    }
    text = json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4}, indent=1)
    (notice,) = check_text(text, "page.ipynb").inferred
    assert "symmetric" in notice.message and "$$" in text.split("\n")[notice.place.line - 1]


def test_a_pickled_report_keeps_its_suggestions():
    report = check_text(f"{SYMMETRIC}\n\n$$ (S S)^T = S^2 $$\n", "page.md")
    assert pickle.loads(pickle.dumps(report)).inferred == tuple(report.inferred) != ()


def declared(*lines):
    return check_text("\n".join(line if "$$" in line else f"% derive: {line}" for line in lines))


def test_given_can_name_a_step():
    page = (
        r"let a, b \in \mathbb{R}",
        "given step 2",
        r"$$ a + a = 2a, \quad a = 3b, \quad 2a = 6b, \quad a = b $$",
    )
    assert verdicts(declared(*page)) == ["proved", "stated", "proved", "refuted"]
    (error,) = declared(page[0], "given step 5", page[2]).errors
    assert error.place.line == 2


def test_a_mean_over_one_letter_is_read_only_if_no_other_is_random():
    step = "$$ E_x[x y] = E[x y] $$"
    assert verdicts(declared(r"let x \in \mathbb{R} random", r"let y \in \mathbb{R} constant", step)) == [
        "proved"
    ]
    assert verdicts(declared(r"let x, y \in \mathbb{R} random", step)) != ["proved"]


def test_a_difference_can_be_declared():
    page = r"let x \in \mathbb{R}", r"let \Delta x = 2x", r"$$ \Delta x - x = x $$", r"$$ \Delta x = x $$"
    assert verdicts(declared(*page)) == ["proved", "refuted"]


def test_a_dotted_family_is_suggested_as_the_author_writes_it():
    mean = r"$$ \bar{y}_{i \bullet} = \frac{1}{m} \sum_{j=1}^m y_{ij} $$"
    step = r"$$ \sum_{i=1}^n m \bar{y}_{i \bullet} = \sum_{i=1}^n \sum_{j=1}^m y_{ij} $$"
    before, after, text = paste("Define", mean, "Then", step, "Done.")
    assert (before[1], after[1]) == ("follows", "proved") and r"\cdot" not in text
    wrong = text.replace(r"\sum_{i=1}^n m", r"\sum_{i=1}^n n").replace("<!-- derive: infer -->", "")
    assert verdicts(check_text(wrong, "page.md"))[1] == "refuted"


def test_plain_entries_of_a_bold_vector_are_defined():
    vectors = r"Let $\mathbf{a}$ and $\mathbf{w}$ be vectors in $\mathbb{R}^n$."
    before, after, _ = paste(vectors, r"$$ \mathbf{a}^T \mathbf{w} = \sum_{k=1}^n a_k w_k $$")
    assert (before, after) == (["follows"], ["proved"])


def test_a_function_of_a_vector_is_declared_after_its_argument():
    step = (
        r"$$ 2 J(\mathbf{w}) + \mathbf{w}^T \mathbf{w} - J(\mathbf{w}) = J(\mathbf{w}) + \|\mathbf{w}\|^2 $$"
    )
    before, after, _ = paste("We have", step)
    assert (before, after) == (["follows"], ["proved"])


def test_a_function_of_a_square_is_defined_at_that_square():
    function = r"$$ L(m, \sigma^2) = \log p(y \mid m) = - \frac{(y - m)^2}{2 \sigma^2} $$"
    slope = r"$$ \frac{d L(m, \sigma^2)}{d m} = \frac{y - m}{\sigma^2} $$"
    before, after, text = paste(r"Let $\sigma > 0$, and define", function, "Its slope is", slope, "Done.")
    assert (before[-1], after[-1]) == ("follows", "proved") and r"let \sigma^2" in text


def test_later_rows_are_proved_from_one_that_only_inference_can_show():
    premises = r"Let $$ p(y \mid m) = 2 a + c $$ and $$ p(y \mid m) = 4 b + c $$"
    rows = r"$$ \begin{split} 2 a + c &= 4 b + c \\ 2 a &= 4 b \\ a &= 2 b \end{split} $$"
    before, after, _ = paste(premises, "Hence", rows, "Done.")
    assert (before[-3:], after[-3:]) == (["follows"] * 3, ["stated", "proved", "proved"])
