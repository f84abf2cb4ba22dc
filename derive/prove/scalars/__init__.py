"""What the theories of scalars share: factors, linear programs and sums of squares."""
