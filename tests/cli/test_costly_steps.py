"""A step past the limit on work costs only itself, within 2 GB and 10 s of CPU."""

import json
import subprocess
import sys

import pytest

resource = pytest.importorskip("resource")

GRID = range(1, 31)
ENTRIES = r" \\ ".join(" & ".join(f"c_{{{i},{j}}}" for j in GRID) for i in GRID)
TRANSPOSED = r" \\ ".join(" & ".join(f"c_{{{j},{i}}}" for j in GRID) for i in GRID)
FORWARDS = "".join(f"(a_{{{i}}} + b_{{{i}}})" for i in range(1, 41))
BACKWARDS = "".join(f"(b_{{{i}}} + a_{{{i}}})" for i in range(40, 0, -1))
COSTLY = {
    "a high power": r"(A + B)^{1000} = (B + A)^{999} (A + B)",
    "a tower": r"10^{10^{10}} = 10^{10^{10}} + 1",
    "a long sum": r"\sum_{i=1}^{10^9} \sin(i) = \sum_{i=1}^{10^9} \frac{1}{i}",
    "a product of 40 sums": f"{FORWARDS} = {BACKWARDS}",
    "a 30×30 determinant": rf"\det \begin{{pmatrix}} {ENTRIES} \end{{pmatrix}}"
    rf" = \det \begin{{pmatrix}} {TRANSPOSED} \end{{pmatrix}}",
}


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


@pytest.mark.parametrize("formula", COSTLY.values(), ids=COSTLY)
def test_a_costly_step_names_its_limit_and_the_next_is_proved(formula, tmp_path, write):
    name = write(
        "costly.tex",
        r"% derive: let a, b \in \mathbb{R}^{40}",
        r"% derive: let c \in \mathbb{R}^{30 \times 30}",
        rf"\[ {formula} \]",
        r"\[ (A B)^T = B^T A^T \]",
    )
    command = [sys.executable, "-m", "derive", "check", "--format", "json", name]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, preexec_fn=cap, check=True)
    costly, easy = json.loads(run.stdout)["steps"]
    assert costly["verdict"] in ("tested", "unknown")
    assert "limit" in costly["message"]
    assert easy["verdict"] == "proved"
