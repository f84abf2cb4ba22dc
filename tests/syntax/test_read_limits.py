import os
from itertools import pairwise

import pytest

from derive.syntax import DisplayMath, Problem, ReadError, limits, read_document, read_formula, read_text


def problems(document):
    return [item.message for item in document.items if isinstance(item, Problem)]


def sides(document):
    displays = [item for item in document.items if isinstance(item, DisplayMath)]
    return [side for display in displays for chain in display.formula.chains for side in chain.sides]


@pytest.mark.parametrize(
    "deep",
    [
        "{" * 100_000 + "x" + "}" * 100_000,
        "(" * 5_000 + "x" + ")" * 5_000,
        r"\frac{1}{" * 2_000 + "x" + "}" * 2_000,
        "x^{" * 2_000 + "x" + "}" * 2_000,
        "x_{" * 2_000 + "x" + "}" * 2_000,
        r"\begin{pmatrix}" * 500 + "x" + r"\end{pmatrix}" * 500,
        "x" + "'" * 5_000,
        "-" * 5_000 + "x",
        "x" + r"\cdot -x" * 2_000,
    ],
    ids=lambda text: text[:9],
)
def test_deep_nesting_costs_only_its_own_side(deep):
    (chain,) = read_formula(f"{deep} = a").chains
    assert [side.kind for side in chain.sides] == ["error", "symbol"]
    assert f"more than {limits.NESTING} deep" in chain.sides[0].text


def test_nesting_below_the_limit_is_read():
    depth = limits.NESTING - 1
    assert read_formula("(" * depth + "x" + ")" * depth).expression().kind == "group"


def test_a_product_past_the_limit_is_refused():
    assert read_formula("x" * limits.FACTORS).expression().kind == "product"
    assert "500 factors" in read_formula("x" * (limits.FACTORS + 1)).expression().text


def doubling(times):
    names = ["\\" + "m" * count for count in range(1, times + 2)]
    steps = "".join(rf"\def{name}{{{half}{half}}}" for half, name in pairwise(names))
    return rf"\def\m{{x}}{steps}\let\a{names[-1]}"


@pytest.mark.parametrize(
    "macros",
    [r"\def\a{\a}", r"\def\a{x\b}\def\b{\a y}", r"\def\a{\b x}\def\b#1{\b{#1#1}}", doubling(40)],
    ids=len,
)
def test_a_runaway_macro_costs_only_its_own_side(macros):
    first, second, third, fourth = sides(read_text(rf"{macros} \def\c{{z}} \[ \a = y \] \[ \c = y \]"))
    assert first.kind == "error" and r"\a expands past the limit" in first.text
    assert [second.text, third.text, fourth.text] == ["y", "z", "y"]


def test_a_macro_that_doubles_eight_times_is_read():
    (product,) = sides(read_text(doubling(8) + r"\[ \a \]"))
    assert len(product.args) == 256


def test_a_formula_past_the_length_limit_is_one_unread_relation():
    (chain,) = read_formula("a = " + "x" * limits.FORMULA_CHARACTERS).chains
    assert "longer than the limit" in chain.sides[1].text


def test_files_that_input_each_other_are_read_once(tmp_path):
    (tmp_path / "a.tex").write_text(r"\input{b} \[ a \]")
    (tmp_path / "b.tex").write_text(r"\input{a} \[ b \]")
    document = read_document(tmp_path / "a.tex")
    assert [side.text for side in sides(document)] == ["b", "a"]
    assert "cycle" in problems(document)[0]


@pytest.mark.parametrize(("copies", "files", "cause"), [(1, 30, "20 inputs inside"), (2, 15, "2,000 inputs")])
def test_inputs_past_a_limit_are_refused(tmp_path, copies, files, cause):
    for number in range(files):
        (tmp_path / f"{number}.tex").write_text(rf"\input{{{number + 1}}}" * copies * (number < files - 1))
    assert cause in problems(read_document(tmp_path / "0.tex"))[0]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (os.mkdir, "a folder"),
        (os.mkfifo, "a device or a pipe"),
        (lambda path: os.symlink(os.devnull, path), "a device or a pipe"),
        (lambda path: os.symlink(path, path), "symbolic links"),
        (lambda path: path.write_bytes("text".encode("utf-16")), "not UTF-8"),
        (lambda path: path.write_bytes(bytes(range(128))), "binary"),
        (lambda path: (path.touch(), os.truncate(path, 200_000_000)), "limit of 10 MB"),
    ],
)
def test_what_is_no_text_file_is_refused_alone_and_skipped_as_an_input(tmp_path, make, cause):
    make(tmp_path / "odd.tex")
    with pytest.raises(ReadError, match=f"odd.tex .*{cause}"):
        read_document(tmp_path / "odd.tex")
    document = read_text(r"\input{odd} \[ a \]", str(tmp_path / "page.tex"))
    assert cause in problems(document)[0]
    assert [side.text for side in sides(document)] == ["a"]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.ipynb", "# Title", "not JSON"),
        ("a.ipynb", "", "not JSON"),
        ("a.ipynb", "[1]", "no list of cells"),
        ("a.ipynb", "[" * 100_000, "nested too deep"),
        ("a.docx", "text", "not of a kind"),
    ],
    ids=lambda value: value[:9],
)
def test_a_file_of_the_wrong_kind_says_so(name, text, cause):
    with pytest.raises(ReadError, match=cause):
        read_text(text, name)


@pytest.mark.parametrize("name", ["a.tex", "a.md"])
def test_an_empty_file_has_no_items(tmp_path, name):
    (tmp_path / name).touch()
    assert read_document(tmp_path / name).items == ()


@pytest.mark.parametrize("name", ["a.tex", "a.md"])
@pytest.mark.parametrize("opening", ["$$", r"\[", r"\begin{align}"])
@pytest.mark.parametrize("between", ["\n\nThen\n\n", "\n\n", "\nand so we get\n"])
def test_an_unclosed_display_is_unread_and_the_next_is_read(name, opening, between):
    document = read_text(f"{opening} a = b{between}$$ c = d $$", name)
    assert problems(document) == [f"this `{opening}` is never closed"]
    assert [side.kind for side in sides(document)] == ["error", "error", "symbol", "symbol"]


def test_a_macro_that_calls_itself_many_times_leaves_the_budget_to_the_others():
    preamble = r"\documentclass{article} \def\a{\def\x{}" + r"\a" * 8 + r"} \a \def\b{\[ x = y \]}"
    document = read_text(preamble + r"\begin{document} \b \end{document}")
    assert [side.text for side in sides(document)] == ["x", "y"]
