"""The benchmark behind `scripts/benchmark`, and the labelled claims that it shares with the tests."""
