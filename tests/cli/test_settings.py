"""A project's settings, and the options that stand in their place."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

TRUE, FALSE = r"\[ (AB)^T = B^T A^T \]", r"\[ (AB)^T = B^T A \]"
SUSPECT = (
    "Let $A, B \\in \\mathbb{R}^{n \\times n}$.\n\\[ (A + B)^T (A + B) = A^T A + A^T B - B^T A + B^T B \\]\n"
)
UNKNOWN = r"\[ \mystery{A} = B \]"


def settle(text, name="derive.toml"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, "utf-8")


def verdicts(ran):
    return [step["verdict"] for step in json.loads(ran.out)["steps"]]


@pytest.mark.parametrize("pattern", ["drafts", "drafts/", "drafts/*", "**/old.tex", "old*", "./drafts/**"])
def test_exclude_leaves_a_path_out(command, write, pattern):
    write("good.tex", TRUE), write("drafts/old.tex", FALSE)
    assert command("check", ".").status == 1
    assert command("check", ".", "--exclude", pattern).status == 0
    settle(f"exclude = ['{pattern}']")
    assert command("check", ".").status == 0
    assert command("check", "drafts/old.tex").status == 0  # as a commit hook names it
    assert command("check", ".", "--exclude", "good.tex").status == 1


def test_an_excluded_chapter_is_not_reported_through_its_root(command, write):
    write("root.tex", r"\input{drafts/old}", TRUE), write("drafts/old.tex", FALSE)
    settle("exclude = ['drafts']")
    assert verdicts(command("check", "--format", "json", "root.tex")) == ["proved"]


def test_the_inline_relations_of_an_excluded_chapter_are_not_counted(command, write):
    write("root.tex", r"So $a = b$. \input{old}"), write("old.tex", "And $c = d = e$.")
    runs = (
        command("check", "--format", "json", "root.tex", *more) for more in ([], ["--exclude", "old.tex"])
    )
    assert [json.loads(ran.out)["inline"] for ran in runs] == [3, 1]


def test_the_nearest_settings_hold(command, write, monkeypatch):
    write("book/part/a.tex", UNKNOWN)
    settle("[project]\nname = 'x'\n[tool.derive]\nfail-on = 'unknown'\n", "pyproject.toml")
    settle("[project]\nname = 'not about it'", "book/pyproject.toml")
    assert command("check", "book").status == 1
    assert command("check", "book", "--fail-on", "refuted").status == 0
    monkeypatch.chdir("book/part")
    assert command("check", "a.tex").status == 1
    settle("", "../derive.toml")
    assert command("check", "a.tex").status == 0


@pytest.mark.parametrize(
    ("level", "statuses"), [("refuted", [1, 0, 0]), ("suspect", [1, 1, 0]), ("unknown", [1, 1, 1])]
)
def test_fail_on_names_the_mildest_verdict_that_fails(command, write, level, statuses):
    settle(SUSPECT, "b.tex")
    files = write("a.tex", FALSE), "b.tex", write("c.tex", UNKNOWN)
    assert [command("check", "--fail-on", level, file).status for file in files] == statuses
    assert command("check", "--fail-on", level, write("d.tex", TRUE)).status == 0


@pytest.mark.parametrize("name", ["a.tex", "a.md", "a.markdown", "a.Rnw"])
def test_every_document_knows_the_macros_and_the_directives(command, name):
    settle(r"\newcommand{\tp}{^T} \newcommand{\R}{\mathbb{R}}", "style/defs.sty")
    settle("macros = ['style/defs.sty']\ndirectives = ['let A, B \\in \\R^{n \\times n}']")
    settle("$$ (AB)\\tp = B\\tp A\\tp = A\\tp B\\tp $$\n", f"pages/{name}")
    assert verdicts(command("check", "--format", "json", "pages")) == ["proved", "refuted"]


def test_a_documents_own_macro_wins(command):
    settle(r"\newcommand{\two}{3}", "defs.tex")
    settle("\\newcommand{\\two}{2}\n\\[ 1 + 1 = \\two \\]", "own.tex")
    settle("\\[ 1 + 1 = \\two \\]", "bare.tex")
    assert command("check", "--macros", "defs.tex", "own.tex").status == 0
    assert command("check", "--macros", "defs.tex", "bare.tex").status == 1


@pytest.mark.parametrize(
    ("text", "place", "said"),
    [
        ("\nexlude = []", "2:1", "the nearest is `exclude`"),
        ("# fail_on = 1\nfail_on = 'suspect'", "2:1", "the nearest is `fail-on`"),
        ("fail-on = 'suspects'", "1:1", "the nearest is `suspect`"),
        ("fail-on = 'SUSPECT'", "1:1", "the nearest is `suspect`"),
        ("exclude = 'drafts'", "1:1", "must be a list of strings"),
        ("baseline = 3", "1:1", "must be a string"),
        ("[tool.derive]\nexclude = []", "1:2", "under no heading"),
        ("macros = [\n  'lost.sty',\n]", "2:4", "lost.sty cannot be read"),
        ("macros = ['.env']", "1:12", "hidden"),
        ('directives = ["let x \\in \\mathbb{R}"]', "1:", "single quotes"),
        ("directives = ['skip']", "1:16", "starts with `let` or `assume`"),
        ("directives = [\n'let x \\in',\n]", "2:2", ""),
        ("exclude = [", "1:", "not valid TOML"),
    ],
)
def test_a_bad_setting_is_an_error_at_its_place(command, write, text, place, said):
    settle(text), settle("SECRET=1", ".env")
    ran = command("check", write("a.tex", TRUE), write("b.tex", TRUE))
    assert ran.status == 2
    assert said in ran.out and "SECRET" not in ran.out
    assert ran.out.count(f"derive.toml:{place}") == 1


def test_pytest_has_the_same_settings(command, write):
    write("drafts/old.tex", FALSE), write("known.tex", FALSE, TRUE), write("new.tex", UNKNOWN)
    settle("exclude = ['drafts']\nfail-on = 'unknown'\nbaseline = 'known.json'")
    assert command("check", "known.tex", "--write-baseline", "known.json").status == 0
    ran = subprocess.run([sys.executable, "-m", "pytest", "--derive"], capture_output=True, text=True)
    assert "1 failed, 1 passed, 1 skipped" in ran.stdout
    assert "FAILED new.tex::line3" in ran.stdout


def test_the_summary_says_what_to_do_next(command, write):
    out = command("check", write("a.tex", *[r"\[ \mat{A} = A \]"] * 3, TRUE)).out
    assert "3 steps use `\\mat`, which is not defined: name its file under `macros`" in out
    assert "name its file" not in command("check", write("b.tex", TRUE)).out


def test_on_a_large_project_the_files_do_not_drown_the_findings(command, write):
    for number in range(20):
        write(f"page{number}.tex", FALSE if number == 7 else TRUE)
    out = command("check", "--jobs", "1", ".").out
    assert out.startswith("refuted") and "page7.tex:3" in out
    assert "page8.tex" not in out and "20 files: 19 proved, 1 refuted" in out


def test_many_warnings_come_after_the_findings(command, write):
    out = command("check", write("a.tex", *(rf"\input{{lost{k}}}" for k in range(20)), FALSE)).out
    assert out.startswith("refuted") and "and 8 more warnings, which `--all` shows" in out
