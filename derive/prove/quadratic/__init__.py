"""Matrix inequalities as sums of squares: quadratic forms, and combinations of candidates."""
