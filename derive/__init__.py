"""A verifier of derivations in linear algebra and statistics."""
