"""What editors and scripts read and write: concise lines, patches and standard input."""

import io
import json
import subprocess
import sys
from pathlib import Path

import pytest

TRUE, SLIP = r"\[ (AB)^T = B^T A^T \]", r"\[ (AB)^T = B^T A \]"
LET = r"% derive: let A, B \in \mathbb{R}^{n \times n}"


def test_concise_has_one_line_for_each_finding(command, write):
    [line] = command("check", "--format", "concise", write("a.tex", TRUE, SLIP)).out.splitlines()
    assert line.startswith("a.tex:4:11: refuted: `(AB)^T` is not always equal to `B^T A`")


@pytest.mark.parametrize(
    ("name", "start", "end", "last"),
    [
        ("a.tex", b"", b"\n", b"\n"),
        ("my notes.tex", b"\xef\xbb\xbf", b"\r\n", b""),
        ("é.tex", b"\xe9 ", b"\n", b""),
    ],
)
def test_the_diff_applies_and_no_file_is_changed(tmp_path, name, start, end, last):
    def run(*command, **options):
        return subprocess.run(command, cwd=tmp_path, capture_output=True, **options)

    saved = start + end.join(line.encode() for line in (LET, SLIP, "Words.", SLIP)) + last
    (tmp_path / name).write_bytes(saved)
    diff = run(sys.executable, "-m", "derive", "check", "--diff", name)
    assert diff.returncode == 1 and (tmp_path / name).read_bytes() == saved
    run("git", "apply", input=diff.stdout, check=True)
    assert (tmp_path / name).read_bytes() == saved.replace(SLIP.encode(), TRUE.encode())


def test_the_diff_of_a_file_above_says_where_it_applies(tmp_path):
    (tmp_path / "below").mkdir()
    (tmp_path / "a.tex").write_text(f"{LET}\n{SLIP}\n")
    command = (sys.executable, "-m", "derive", "check", "--diff", "../a.tex")
    diff = subprocess.run(command, cwd=tmp_path / "below", capture_output=True).stdout
    assert diff.startswith(b"Apply this patch in ..\n")
    subprocess.run(("git", "apply"), cwd=tmp_path, input=diff, check=True)
    assert (tmp_path / "a.tex").read_text() == f"{LET}\n{TRUE}\n"


def test_the_diff_leaves_what_is_silenced_or_meant(command, write):
    assert command("check", "--diff", write("a.tex", SLIP + " % derive: ignore", "% derive: wrong", SLIP))[
        :2
    ] == (0, "")


@pytest.fixture
def piped(command, monkeypatch):
    def run(text, *options):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        return command("check", "-", *options)

    return run


def test_standard_input_stands_for_the_file_that_is_named(piped, write):
    write("book/a.md", TRUE)
    Path("book/derive.toml").write_text(r"directives = ['let A, B \in \mathbb{R}^{n \times n}']")
    ran = piped("```\n$$1 = 2$$\n```\n$$AB = BA$$", "--stdin-filename", "book/a.md")
    assert ran.status == 1 and "book/a.md:4:6" in ran.out and "$$AB = BA$$" in ran.out
    assert "1 refuted" in ran.out


def test_standard_input_is_latex_unless_it_is_named(piped):
    assert piped(f"{LET}\n{TRUE}").status == 0
    assert f"+{TRUE}" in piped(f"{LET}\n{SLIP}\n", "--diff").out
    assert piped("\0").status == 2


def test_a_child_of_a_chapter_is_found_from_the_root_of_its_book(command):
    Path("parts").mkdir()
    Path("parts/sum.Rmd").write_text("$$ 2 + 2 = 5 $$")
    Path("parts/one.Rmd").write_text("```{r child='parts/sum.Rmd'}\n```\n")
    assert command("check", "parts/one.Rmd").status == 0
    Path("_bookdown.yml").write_text("rmd_subdir: true")
    assert command("check", "parts/one.Rmd").status == 1


def test_the_code_of_an_rnw_file_is_not_read(command):
    Path("child.Rnw").write_text("\\[ 2 + 2 = 5 \\]")
    chunks = "<<a, echo=FALSE>>=\nx <- d$y %*% z # \\[ 1 = 2 \\]\n@\n<<child='child.Rnw'>>=\n@\n"
    Path("a.Rnw").write_text(chunks + "\\[ 1 + 1 = 2 \\]\n")
    steps = json.loads(command("check", "--format", "json", "--jobs", "1", ".").out)["steps"]
    assert [(Path(step["file"]).name, step["line"], step["verdict"]) for step in steps] == [
        ("child.Rnw", 1, "refuted"),
        ("a.Rnw", 6, "proved"),
    ]
