"""The baseline, and `ignore`."""

import json
from pathlib import Path

import pytest

TRUE, OLD, NEW = r"\[ (AB)^T = B^T A^T \]", r"\[ (AB)^T = B^T A \]", r"\[ AB = BA \]"
GATE = ("check", ".", "--jobs", "1", "--baseline", "known.json", "--format", "concise")


@pytest.fixture
def known(command, write):
    write("a.tex", TRUE, OLD)
    assert command("check", ".", "--write-baseline", "known.json").status == 0
    return Path("known.json")


def test_a_baseline_has_a_version_and_no_line_numbers(known):
    stored = json.loads(known.read_text())
    [finding] = stored["findings"]
    assert stored["version"] == 1
    assert finding.keys() == {"file", "verdict", "step", "fingerprint"}
    assert (finding["file"], finding["verdict"], finding["step"]) == ("a.tex", "refuted", "(AB)^T = B^T A")


def test_only_a_new_finding_shows_and_fails(command, write, known):
    assert command(*GATE)[:2] == (0, "")
    write("a.tex", "Words.", r"\begin{align} (AB)^T", r"  &= B^TA \end{align}", TRUE)
    assert command(*GATE)[:2] == (0, "")
    write("a.tex", NEW, OLD)
    ran = command(*GATE)
    assert ran.status == 1 and ran.out.startswith("a.tex:3:") and ran.out.count("\n") == 1


def test_a_step_may_move_to_another_file_but_a_copy_is_new(command, write, known):
    write("b.tex", OLD)
    assert command(*GATE).out.startswith("b.tex:3:")
    assert command("check", "b.tex", "--baseline", "known.json").status == 1
    write("a.tex", TRUE)
    assert command(*GATE).status == command("check", "b.tex", "--baseline", "known.json").status == 0
    write("b.tex", OLD, OLD)
    assert command(*GATE).out.startswith("b.tex:4:")


def test_the_baseline_of_the_settings_holds_from_any_folder(command, known, monkeypatch):
    Path("derive.toml").write_text("baseline = 'known.json'")
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    ran = command("check", "../a.tex")
    assert ran.status == 0 and "1 proved, 1 in the baseline" in ran.out


def test_writing_for_one_file_keeps_the_others_and_drops_what_is_mended(command, write, known):
    def files(*paths):
        command("check", *paths, "--write-baseline", "known.json")
        return [finding["file"] for finding in json.loads(known.read_text())["findings"]]

    assert files(write("b.tex", NEW)) == ["a.tex", "b.tex"]
    assert files(write("a.tex", TRUE)) == ["b.tex"]


@pytest.mark.parametrize(
    "damage",
    [
        "<<<<<<< HEAD\n{}",
        "[]",
        '{"version": 2, "findings": []}',
        '{"version": 1, "findings": [{}]}',
        "\0",
        pytest.param("9" * 5000, id="huge"),
    ],
)
def test_a_damaged_baseline_is_an_error_and_is_not_overwritten(command, known, damage):
    known.write_text(damage)
    for ran in command(*GATE), command("check", ".", "--write-baseline", "known.json"):
        assert ran.status == 2 and "known.json" in ran.out + ran.err
    assert known.read_text() == damage


def test_a_missing_baseline_is_an_error(command, write):
    write("a.tex", TRUE)
    ran = command(*GATE)
    assert ran.status == 2 and "--write-baseline" in ran.out


def test_sarif_has_the_same_fingerprints_and_the_repairs_as_fixes(command, known):
    [result] = json.loads(command("check", "a.tex", "--format", "sarif").out)["runs"][0]["results"]
    [finding] = json.loads(known.read_text())["findings"]
    assert finding["fingerprint"] in result["partialFingerprints"].values()
    [replacement] = result["fixes"][0]["artifactChanges"][0]["replacements"]
    assert replacement["deletedRegion"]["startLine"] == 4
    assert "^T" in replacement["insertedContent"]["text"]


ROWS = "\\begin{{aligned}}\n1 + 1 &= 3 {} \n2 + 2 &= 5\n\\end{{aligned}}"


def notebook(text):
    cell = {"cell_type": "markdown", "metadata": {}, "source": text.splitlines(keepends=True)}
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [cell]}, indent=1)


@pytest.mark.parametrize("name", ["a.tex", "a.Rnw", "a.md", "a.qmd", "a.Rmd", "a.ipynb"])
@pytest.mark.parametrize("end", ["\\\\ % derive: ignore", "% derive: ignore (a joke)\n\\\\"])
def test_ignore_silences_its_own_row(command, name, end):
    text = f"$$\n{ROWS.format(end)}\n$$\n"
    Path(name).write_text(notebook(text) if name.endswith("ipynb") else text)
    [line] = command("check", "--format", "concise", name).out.splitlines()
    assert "`2 + 2` is not equal to `5`" in line


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tex", "\\[ 1 + 1 = 3 = 4 \\] % derive: ignore"),
        ("a.md", "$$ 1 + 1 = 3 $$ <!-- derive: ignore -->"),
        ("a.md", "$$\n1 + 1 = 3 <!-- derive: ignore -->\n$$"),
        ("a.md", "```{math}\n1 + 1 = 3 % derive: ignore\n```"),
    ],
)
def test_ignore_may_follow_the_display_on_its_line(command, name, text):
    Path(name).write_text(text)
    assert command("check", "--format", "concise", name)[:2] == (0, "")
    assert "ignored" in command("check", name).out


@pytest.mark.parametrize("lines", [[TRUE + " % derive: ignore"], ["% derive: ignore", NEW]])
def test_an_ignore_that_silences_nothing_is_reported(command, write, lines):
    first = command("check", "--format", "concise", write("a.tex", *lines)).out.splitlines()[0]
    assert first.startswith("a.tex:3:") and "warning: this `ignore` silences nothing" in first


def test_writing_for_some_chapters_of_a_root_keeps_the_findings_of_the_rest(command):
    chapters = [f"part{k}.tex" for k in range(6)]
    for k, name in enumerate(chapters):
        Path(name).write_text(rf"\[ {k} + 1 = 9 \]")
    inputs = "".join(rf"\input{{{name}}}" for name in chapters)
    Path("main.tex").write_text(
        rf"\documentclass{{book}}\begin{{document}}\[ 1 + 1 = 3 \]{inputs}\end{{document}}"
    )
    for paths in (["."], chapters[:5]):
        assert "holds 7 findings" in command("check", *paths, "--write-baseline", "known.json").err
