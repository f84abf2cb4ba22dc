"""The normal form in which the kernel compares expressions. It knows no hypotheses.

Every atom has a value whatever its arguments: the inverse of a singular matrix is 0, an entry out of
range is 0, and a logarithm out of its domain is arbitrary. What the constructors simplify is true
under that reading, so anyone may build any polynomial. Facts that need existence come from laws.
"""
