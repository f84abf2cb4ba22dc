"""The context of a document that has no directives."""
