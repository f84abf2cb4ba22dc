"""What a step may take from the densities that a document has written before it."""
