import os
import subprocess
import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from derive.shell import BANNER

NOTEBOOK = Path(__file__).parents[2] / "examples" / "session.ipynb"


def test_the_shell_proves_what_its_three_line_banner_suggests(tmp_path):
    suggestion = BANNER.partition("Try: ")[2]
    run = subprocess.run(
        [sys.executable, "-m", "derive", "shell"],
        input=f"raise KeyboardInterrupt\n{suggestion}get_ipython().complete('pcr.expec')[1]\n",
        env={**os.environ, "IPYTHONDIR": str(tmp_path), "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
        timeout=120,
    )
    assert run.returncode == 0 and run.stdout.startswith(BANNER) and BANNER.count("\n") == 3
    assert "proved: E[β̂_pc | X] = UₘUₘᵀβ" in run.stdout
    assert "expectation']" in run.stdout


def test_the_notebook_runs_in_a_real_kernel_and_shows_mathematics(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path))  # so that no other environment's kernel is found
    notebook = NotebookClient(nbformat.read(NOTEBOOK, as_version=4), timeout=120).execute()
    shown = [output["data"] for cell in notebook.cells for output in cell.get("outputs", ())]
    assert any(r"\begin{aligned}" in data.get("text/latex", "") for data in shown)
    assert any(
        "counterexample" in data.get("text/html", "") and "<math" in data["text/html"] for data in shown
    )
