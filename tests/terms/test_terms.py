"""Terms keep what was written, check shapes, and substitute without capture."""

import pickle

import pytest

from derive.terms import Shape, ShapeError, build, substitute, term

n, m, i, j = build.size("n"), build.size("m"), build.index("i"), build.index("j")
A, W = build.symbol("A", Shape.of("n", "n")), build.symbol("W", Shape.of("n", "m"))
x, y = build.symbol("x", Shape.of("n")), build.symbol("y", Shape.of("n"))


def test_a_shape_error_names_both_operands_and_their_shapes():
    assert build.mul(A, W).shape == W.shape
    with pytest.raises(ShapeError, match=r"W \(n×m\) by A \(n×n\)"):
        build.mul(W, A)


def test_a_product_that_is_one_by_one_scales_a_matrix_on_either_side():
    inner = (build.transpose(x), y)
    assert build.mul(*inner, W).shape == build.mul(W, *inner).shape == W.shape
    with pytest.raises(ShapeError):
        build.mul(W, build.transpose(x))


def test_substituting_does_not_capture_a_bound_index():
    total = build.summation(build.entry(A, i, j), i, build.ONE, n)
    body, bound = substitute(total, {j: i}).args[:2]
    assert bound is not i
    assert body is build.entry(A, bound, i)


def test_substituting_a_size_changes_shapes():
    assert substitute(build.transpose(W), {m: n}).shape == A.shape


def test_equal_terms_are_one_object_even_through_pickling_and_after_many_others_have_died():
    kept = build.add(A, A)
    for k in range(120_000):
        build.neg(build.number(k))
    assert pickle.loads(pickle.dumps(kept)) is kept is build.add(A, A)
    assert len(term._interned) < 240_000
