import gc

import pytest


def pytest_collection_finish():
    """Keeps the garbage collector from walking all the tests and cached proofs again and again."""
    gc.freeze()
    gc.set_threshold(10_000, 500, 10)


@pytest.fixture(autouse=True, scope="session")
def inner_runs_start_quickly():
    """Some tests run pytest itself, which need not load the plugins that only this suite uses."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTEST_ADDOPTS", "-p no:hypothesispytest -p no:asyncio -p no:pytest-lsp")
        yield


@pytest.fixture(autouse=True, scope="session")
def crashes_fail():
    """For a user a crash of the prover or of inference costs one step. In a test, nothing may swallow it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            "derive.verify.step.lost_proof", lambda fault: pytest.fail(f"the prover crashed: {fault!r}")
        )
        patch.setattr(
            "derive.infer.faults.lost_step", lambda fault: pytest.fail(f"inference crashed: {fault!r}")
        )
        yield


@pytest.fixture
def no_repairs(monkeypatch):
    """For tables that ask only for verdicts: the search for a repair costs more than the refutation."""
    monkeypatch.setattr("derive.document.judge.repair", lambda claim, context: None)
