"""Every labelled claim, through documents and through SymPy objects."""

import pytest

import derive
from benchmarks.corpus import claims
from derive.document import check_file

WORST_FIRST = ("ill-formed", "refuted", "suspect", "unknown", "stated", "tested", "proved")


def through_a_document(claim, folder):
    path = folder / f"{claim.id}.tex"
    path.write_text(claim.document(), "utf-8")
    report = check_file(str(path))
    assert not report.errors
    return min((str(step.verdict) for step in report.steps), key=WORST_FIRST.index)


def through_sympy(claim, folder):
    lhs, rhs, given, relation = claim.objects()
    return str(derive.check(lhs, rhs, given=given, relation=relation).verdict)


@pytest.mark.parametrize("check", [through_a_document, through_sympy])
def test_every_true_claim_is_proved_and_every_other_is_caught(check, tmp_path):
    cases = [claim for claim in claims() if claim.sympy or check is through_a_document]
    verdicts = [(claim, check(claim, tmp_path)) for claim in cases]
    unsettled = [(claim, verdict) for claim, verdict in verdicts if not claim.is_settled_by(verdict)]

    assert {claim.id: verdict for claim, verdict in verdicts if claim.is_contradicted_by(verdict)} == {}
    assert {claim.id: verdict for claim, verdict in unsettled} == {}
