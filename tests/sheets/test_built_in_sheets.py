import json
import os
import re
import shutil
import subprocess
import unicodedata
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import derive
from derive import witness
from derive.document import Settings, check_file
from derive.prove import prove
from derive.sheet import Chain
from derive.sheet.export import build
from derive.sheets import SHEETS, covariance, pca
from derive.terms import Context, ShapeError, UnsupportedError, rebuild, relate
from derive.terms import build as terms
from derive.typeset import plain
from derive.verify import verify

OUTPUT = Path(__file__).parents[2] / "output"
A, B = (sheet.name for sheet in SHEETS)

# Each result that the sheets promise: its part, and steps of that part by their last sign and side.
RESULTS = {
    "A1.1": ("data_matrix", 1, ["≤ p", "= p"]),
    "A1.2": ("data_matrix", 2, ["= E[ξξᵀ]", "= (1/n)vᵢᵀvⱼ", "= (1/n)XXᵀ"]),
    "A1.3": ("data_matrix", 3, ["uₚᵀxₙ]", "zₚᵀ]"]),
    "A1.4": ("data_matrix", 4, ["= 0"]),
    "A1.5": ("data_matrix", 5, ["= nD"]),
    "A2.1": ("two_variables", 1, ["= (λ - (1 + ρ))(λ - (1 - ρ))", "= (1 + ρ)u₁", "= (1 - ρ)u₂"]),
    "A2.2": ("two_variables", 2, ["= ρ", "= 1 - ρ²"]),
    "A2.3": ("two_variables", 3, ["V(-1) = 0", "= 0.9375", "V(0) = 1", "= 0.75", "V(1) = 0"]),
    "A2.4": ("two_variables", 4, ["≤ 1", "= (1 + |ρ|)/(1 - |ρ|)", "= ∞", "= √(cond(Ĉ))"]),
    "A3.1": ("three_variables", 1, ["rank(C₀) = 2"]),
    "A3.2": ("three_variables", 2, ["= 2u₁", "= u₂", "= 0", "= I₃"]),
    "A3.3": ("three_variables", 3, ["= C₀ + λ₃u₃u₃ᵀ"]),
    "A3.4": ("three_variables", 4, ["u₁ᵀCu₁ = 2", "u₂ᵀCu₂ = 1"]),
    "A3.5": ("three_variables", 5, ["= 3/3.1", "≈ 0.97"]),
    "A3.6": ("three_variables", 6, ["P = [a₁, a₂, a₃]"]),
    "A3.7": ("three_variables", 7, ["= 1/2", "= -√3/2", "AᵀA = C₀", "= (cos α)/√(2 - cos² α)"]),
    "A4.1": ("least_squares", 1, ["= (2/n)(XXᵀb - Xy)", "= (1/n)Ĉ⁻¹Xy", "≥ J(β̂)", "J(b) = β̂"]),
    "A4.3": ("least_squares", 3, ["= β", "= σ²(XXᵀ)⁻¹", "= (σ²/n)Ĉ⁻¹"]),
    "A4.4": ("least_squares", 4, ["= ‖μ - θ‖² + tr(Var(θ̂))", "= (σ²/n) ∑ᵢ₌₁ᵖ 1/dᵢ"]),
    "A4.5": ("pcr", 5, ["= (1/n) ∑ₖ₌₁ⁿ (yₖ - zₖᵀγ)²"]),
    "A4.6": ("pcr", 6, ["UₘᵀU = [Iₘ, 0_(m×(p-m))]", "= Dₘ", "= (1/n)Dₘ⁻¹UₘᵀXy", "β̂_pc = β̂"]),
    "A4.7": ("pcr", 7, ["= UₘUₘᵀβ", "= (σ²/n)UₘDₘ⁻¹Uₘᵀ", "= Var(β̂ | X)"]),
    "A4.8": (
        "pcr", 8,
        ["= ‖(Iₚ - UₘUₘᵀ)β‖² + (σ²/n) ∑ᵢ₌₁ᵐ 1/dᵢ", "= (σ²/n) ∑ᵢ₌ₘ₊₁ᵖ 1/dᵢ", "= ∑ᵢ₌ₘ₊₁ᵖ (uᵢᵀβ)²", "σ²/(ndᵢ))"],
    ),
    "B1 moments": ("covariance_matrix", 1, ["= E[(ξ - E[ξ])(ξ - E[ξ])ᵀ]", "= E[ξξᵀ] - E[ξ] E[ξ]ᵀ"]),
    "B1 sample": ("covariance_matrix", 2, ["= (1/n)Xᵀ1ₙ", "XᵀX = ∑ᵢ₌₁ⁿ xᵢxᵢᵀ", "= (1/n)XᵀHX"]),
    "B1 centring": ("covariance_matrix", 3, ["Hᵀ = H", "1ₙᵀ = H", "= δᵢⱼ - 1/n", "= v - v̄1ₙ", "= 0"]),
    "B2 variance": ("projection", 1, ["= Var(uᵀξ)"]),
    "B2 length": ("projection", 2, ["= |uᵀξ|"]),
    "B3.1": ("eigenvectors", 1, ["= λ₁v₁", "= λ₁"]),
    "B3.2": ("eigenvectors", 2, ["= 0", "= D̂"]),
    "B3.3": ("eigenvectors", 3, ["= ∑ⱼ₌₁^d λ̂ⱼbⱼ²", "≤ λ̂₁ ∑ⱼ₌₁^d bⱼ²", "v̂₁ᵀSv̂₁ = λ̂₁", "uᵀSu = v̂₁ᵀSv̂₁"]),
}  # fmt: skip
NOT_PROVABLE = {
    "A4.2": ("least_squares", 2, 1),
    "A4.3": ("least_squares", 3, 1),
    "B3.3": ("eigenvectors", 3, 0),
}
ERRATA = {A: (38, {3, 7, 8, 17, 18, 25, 26, 37, 38}), B: (12, {10})}  # how many, and which are not relations


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A strict build over a copy of the committed output."""
    folder = shutil.copytree(OUTPUT, tmp_path_factory.mktemp("built") / "output")
    assert [
        failure.explain() for failure in build(SHEETS, folder, Settings(strict=True, pdf=False)).failures
    ] == []
    return folder


@pytest.fixture(scope="module")
def record(folder):
    return json.loads((folder / "verification.json").read_text())


def compact(text):
    return unicodedata.normalize("NFKC", text).replace(" ", "")


def in_part(entries, exercise, part):
    return [entry for entry in entries if (entry["exercise"], entry["part"]) == (exercise, str(part))]


def test_the_committed_output_is_not_stale(folder):
    for file in (*folder.glob("*.tex"), *folder.glob(f"{A}-*.pdf"), *folder.glob(f"{B}-*.pdf")):
        made, committed = (each.read_bytes().split(b"\n") for each in (file, OUTPUT / file.name))
        assert made == committed, f"{file.name} is stale: run scripts/regenerate"


def test_every_step_is_proved_and_spot_checked_or_else_stated(record):
    assert set(record["summary"]) == {"proved", "stated"}
    assert all(step["instances"] for step in record["steps"] if step["verdict"] == "proved")
    cited = {step["message"] for step in record["steps"] if step["message"].startswith("cited")}
    assert cited == {"cited: the law of large numbers", "cited: the spectral theorem"}


def test_numpy_agrees_with_the_results_of_every_part_at_several_sizes(record):
    def parts(entries):
        return {(entry["exercise"], entry["part"]) for entry in entries if entry["part"].isdecimal()}

    assert parts(record["numpy"]) == parts(step for step in record["steps"] if step["verdict"] == "proved")
    for check in record["numpy"]:
        assert check["agreed"] == len(check["sizes"]) == 3, check
        assert not check["sizes"][0] or len({str(sizes) for sizes in check["sizes"]}) > 1, check


def test_each_promised_result_is_proved_in_its_part(record):
    for row, (exercise, part, endings) in RESULTS.items():
        steps = [step for step in in_part(record["steps"], exercise, part) if step["verdict"] == "proved"]
        shown = [compact(plain(step["source"])) for step in steps]
        for ending in endings:
            assert any(step.endswith(compact(ending)) for step in shown), (row, ending, shown)


def test_what_cannot_be_proved_is_cited_or_simulated_and_the_page_says_so(folder, record):
    for row, (exercise, part, citations) in NOT_PROVABLE.items():
        messages = [step["message"] for step in in_part(record["steps"], exercise, part)]
        assert messages.count("cited: the law of large numbers") == citations, row
        assert "experiment" in [trial["kind"] for trial in in_part(record["trials"], exercise, part)], row
    assert [
        (folder / f"{name}-checks.tex").read_text().count("Simulated, not proved") for name in (A, B)
    ] == [2, 2]


def test_the_statistical_headline_results_are_simulated(record):
    for part in (("two_variables", 2), ("least_squares", 4), ("pcr", 7)):
        assert "simulation" in [trial["kind"] for trial in in_part(record["trials"], *part)]


@pytest.mark.parametrize("name", [A, B])
def test_every_erratum_is_listed_and_each_relation_is_refuted_and_corrected(folder, record, name):
    count, in_words = ERRATA[name]
    page = (folder / f"{name}-checks.tex").read_text()
    assert re.findall(r"\\textbf\{E(\d+)\}", page) == [str(number) for number in range(1, count + 1)]
    relations = {f"E{number}" for number in range(1, count + 1) if number not in in_words}
    errata, steps = ([step for step in record[key] if step["sheet"] == name] for key in ("errata", "steps"))
    assert {step["part"] for step in errata} == relations
    assert {step["verdict"] for step in errata} == {"refuted", "ill-formed"}
    assert relations <= {step["part"] for step in steps if step["verdict"] == "proved"}


def test_the_handouts_say_their_points_and_have_nothing_of_the_checks(folder):
    first, second = (re.sub(r"(?m)^%.*", "", (folder / f"{name}.tex").read_text()) for name in (A, B))
    assert "bias–variance trade-off" in first and "is the cosine of the angle" in first
    assert "principal components" in second and "Sparse PCA" in second
    assert not re.search(r"standard errors|Counterexample|Cited|_\{i,:\}|[= ][01] u_", first + second)


@pytest.mark.parametrize("name", [A, B])
def test_the_tex_alone_proves_the_same_steps_again(folder, record, name, no_repairs):
    reports = [check_file(folder / f"{name}{end}.tex") for end in ("", "-checks")]
    assert not any(report.errors or report.warnings for report in reports)
    steps = [step for report in reports for step in report.steps]
    for key, mark in (("steps", False), ("errata", True)):
        built = [
            step["verdict"] for step in record[key] if step["sheet"] == name and step["verdict"] != "stated"
        ]
        assert [str(step.verdict) for step in steps if (step.mark == "wrong") == mark] == built


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs TeX")
@pytest.mark.parametrize("name", [A, B, f"{A}-checks", f"{B}-checks"])
def test_the_committed_tex_compiles_with_no_overfull_line_and_no_undefined_reference(tmp_path, name):
    command = ["pdflatex", "-draftmode", "-interaction=nonstopmode", f"-output-directory={tmp_path}", name]
    log = subprocess.check_output(command, cwd=OUTPUT, env={**os.environ, "max_print_line": "200"})
    assert not re.findall(rb"Overfull.*|.*undefined.*", log)


def test_the_html_needs_no_network_and_explains_every_step(folder, record):
    pages = [
        (folder / f"{name}.html").read_text(encoding="utf-8") for name in (A, B, f"{A}-checks", f"{B}-checks")
    ]
    assert [page.count("<img") for page in pages] == [4, 2, 0, 0]
    assert not any(
        re.search(r'(src|href)="(?!data:|#)|url\(|<script|class=.unset|<code>[^a-z]', page) for page in pages
    )
    assert sum(page.count("<b>proved:</b>") for page in pages) == record["summary"]["proved"]


def slips(term):
    """The term with one sign, factor, transpose or order changed, at any depth."""
    if term.op in ("symbol", "apply", "expect", "var"):
        yield terms.neg(term)
        yield terms.mul(terms.TWO, term)
    if term.op == "transpose":
        yield term.args[0]
    elif term.shape.is_square and not term.is_scalar:
        yield terms.transpose(term)
    if term.op == "mul":
        yield from fitting(term, [term.args[::-1], (*term.args[1:], term.args[0])])
    inner = {"sum": 1, "expect": 1, "var": 1, "derivative": 1, "limit": 1, "apply": 0, "entry": 0, "slice": 0}
    for at, arg in enumerate(term.args[: inner.get(term.op)]):
        yield from fitting(term, [(*term.args[:at], slip, *term.args[at + 1 :]) for slip in slips(arg)])


def fitting(term, candidates):
    for args in candidates:
        try:
            yield terms.mul(*args) if term.op == "mul" else rebuild(term, args)
        except (ShapeError, UnsupportedError):
            continue


def is_false_in_numpy(claim, context):
    try:
        sample = witness.sample(context, [claim.lhs, claim.rhs])
        left, right = sample.value(claim.lhs), sample.value(claim.rhs)
    except witness.NoValueError:
        return False
    gap = {"=": np.abs(left - right), "≤": left - right, "≥": right - left, "≈": np.abs(left - right) - 0.01}
    return bool(np.any(gap[claim.sign] > 1e-6 * (1 + np.abs(right).max(initial=0))))


@pytest.mark.parametrize(
    "exercise", [each for sheet in SHEETS for each in sheet.exercises], ids=lambda e: e.name
)
def test_no_false_mutant_of_a_step_passes(exercise):
    rng, caught = np.random.RandomState(0), 0
    shown = (block for block in exercise.draft.blocks if isinstance(block, Chain) and block.mode == "show")
    steps = [(step.claim, Context(chain._hypotheses_())) for chain in shown for step in chain.steps]
    for claim, context in steps:
        assert not is_false_in_numpy(claim, context), claim
        sides = [(claim.lhs, slip) for slip in slips(claim.rhs)] + [
            (slip, claim.rhs) for slip in slips(claim.lhs)
        ]
        sides = [(lhs, rhs) for lhs, rhs in sides if lhs.shape == rhs.shape]
        mutants = [replace(claim, rhs=terms.neg(claim.rhs))]
        mutants += [relate(sides[at][0], claim.sign, sides[at][1]) for at in rng.permutation(len(sides))[:3]]
        for mutant in filter(lambda mutant: is_false_in_numpy(mutant, context), mutants):
            assert verify(mutant, context).verdict not in ("proved", "tested"), mutant
            assert prove(mutant, context, 2_000).theorem is None, mutant  # even without the witness
            caught += 1
    assert caught >= len(steps) > 0


def test_the_expectation_of_pcr_needs_its_condition():
    s = pca.pcr
    assert derive.check(derive.E(s.beta_pc, given=s.X), s.U_m * s.U_m.T * s.beta, given=s).proved
    assert derive.check(derive.E(s.beta_pc), s.U_m * s.U_m.T * s.beta, given=s).verdict == "refuted"


def test_results_turn_into_numpy_functions_that_match_numpys_own():
    X = np.random.RandomState(0).standard_normal((7, 3))
    notes = covariance.covariance_matrix
    assert np.allclose(notes.sample_covariance.function(notes.X)(X), np.cov(X.T, bias=True))
    fit = pca.least_squares
    y = np.arange(7.0)
    assert np.allclose(
        np.ravel(fit.estimator.function(fit.X, fit.y)(X.T, y)), np.linalg.lstsq(X, y, rcond=None)[0]
    )


@pytest.mark.parametrize(("p", "m", "n"), [(1, 1, 3), (4, 2, 9), (6, 5, 20)])
def test_the_headline_answers_agree_with_plain_numpy(p, m, n):
    rng = np.random.RandomState(p)
    two, three, s = pca.two_variables, pca.three_variables, pca.pcr
    rho = rng.uniform(0, 1)
    found = [float(root.subs(two.rho, rho)) for root in (two.minus, two.plus)]
    assert np.allclose(found, np.linalg.eigvalsh([[1, rho], [rho, 1]]))
    factor = np.linalg.cholesky([[1, rho], [rho, 1]])
    assert np.allclose([two.slope.function(two.rho)(rho), two.noise.function(two.rho)(rho) ** 0.5], factor[1])

    for alpha in (np.pi / 2, rng.uniform(0, 7)):
        C = np.array([[1, 0, np.cos(alpha)], [0, 1, np.sin(alpha)], [np.cos(alpha), np.sin(alpha), 1]])
        values, vectors = np.linalg.eigh(C)
        assert np.linalg.matrix_rank(C) == three.deficient.rhs
        for pair, value, vector in zip(
            (three.third, three.second, three.first), values, vectors.T, strict=True
        ):
            scaled = np.ravel(pair.function(three.alpha)(alpha))
            assert np.allclose(np.abs(scaled), np.abs(value * vector))

    X, beta, sigma = rng.standard_normal((p, n)), rng.standard_normal(p), 0.7
    d, U = np.linalg.eigh(X @ X.T / n)
    estimator = U[:, :m] @ np.linalg.pinv(X.T @ U[:, :m])  # from the response to the estimate
    mean = estimator @ X.T @ beta
    assert np.allclose(np.ravel(s.expectation.function(s.U, s.beta, s.m)(U, beta, m)), mean)
    mse = s.mse.function(s.U, s.D, s.beta, s.sigma, s.n, s.m)(U, np.diag(d), beta, sigma, n, m)
    assert np.isclose(mse, np.sum((mean - beta) ** 2) + sigma**2 * np.sum(estimator**2))


def test_no_formula_in_the_exercises_prose_is_retyped():
    for file in Path(derive.sheets.__file__).parent.glob("*/ex[0-9]*.py"):
        assert "$" not in file.read_text(encoding="utf-8"), file


def test_changing_the_premise_changes_the_answers():
    source = Path(pca.ex2_two_variables.__file__).read_text(encoding="utf-8")
    changed = {}
    exec(source.replace("[[1, rho], [rho, 1]]", "[[1, rho / 2], [rho / 2, 1]]"), changed)
    halved = changed["two_variables"]
    assert derive.check(halved.plus, 1 + halved.rho / 2)
    assert derive.check(halved.noise.rhs, 1 - halved.rho**2 / 4) and halved.noise.check()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs TeX")
def test_an_exercise_and_a_chain_paste_into_a_handout_that_has_only_amsmath_and_amssymb(tmp_path):
    body = derive.latex(covariance.eigenvectors) + derive.latex(pca.pcr.expectation)
    preamble = r"\documentclass{article}\usepackage{amsmath,amssymb}\begin{document}"
    (tmp_path / "handout.tex").write_text(f"{preamble}\n{body}\\end{{document}}\n", encoding="utf-8")
    subprocess.check_output(["pdflatex", "-draftmode", "-interaction=nonstopmode", "handout"], cwd=tmp_path)
    assert {str(step.verdict) for step in check_file(tmp_path / "handout.tex").steps} == {"proved"}
