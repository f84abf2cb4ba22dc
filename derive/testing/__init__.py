"""The pytest plugin. pytest loads this module in every run, so it imports nothing until `--derive` asks."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("derive")
    group.addoption(
        "--derive",
        action="store_true",
        help="also collect sheets and documents: one test for each exercise or display",
    )
    group.addoption(
        "--derive-strict",
        action="store_true",
        help="as --derive, and fail on any step that is not proved, stated or skipped",
    )


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("derive") or config.getoption("derive_strict"):
        config.addinivalue_line("markers", "derive: an exercise of a sheet, or a display of a document")
        config.pluginmanager.import_plugin("derive.testing.collect")
