"""Exercise 3: a covariance matrix of rank two, its eigenvectors, and its projections."""

from functools import partial

from sympy import Matrix, cos, eye, pi, sin, sqrt

from derive import block, det, identity, norm, numpy_function, rank, trace
from derive.sheet import Draft, eigenpairs, exercise, frac, worked_out
from derive.sheets.pca import figures

ANGLES = (0, pi / 2, pi / 4, 5 * pi / 6)


@exercise("Three variables in a plane")
def three_variables(ex: Draft) -> None:
    alpha = ex.scalar(r"\alpha")
    c, s, scale = cos(alpha), sin(alpha), frac(1, sqrt(2))
    entries = Matrix([[1, 0, c], [0, 1, s], [c, s, 1]])
    C_0 = ex.let("C_0", entries)
    ex.ask(
        "Two of three variables are uncorrelated, and an angle {=} sets how the third depends on them. "
        "Their covariance matrix is {=}.",
        *(alpha, C_0),
    )

    ex.part("Find the rank of {}.", C_0)
    ex.say("The third column is a combination of the first two:")
    ex.show(c * block([1, 0, c]) + s * block([0, 1, s])).eq(block([c, s, c**2 + s**2])).eq(entries[:, 2])
    ex.say("The first two are linearly independent at every angle, as their first two entries show. So")
    deficient = ex.show(rank(C_0)).eq(entries.rank(iszerofunc=lambda entry: worked_out(entry) == 0)).box()

    ex.part("Find the eigenvalues of {}, and eigenvectors of unit length that are valid at every angle.", C_0)
    lam = ex.scalar(r"\lambda")
    ex.say("For {=}, expand the determinant along its first row. The angle drops out:", lam)
    shifted = worked_out(entries - lam * eye(3))
    characteristic = (
        ex.show(det(C_0 - lam * identity(3)))
        .eq(det(shifted))
        .eq((1 - lam) * det(shifted.minor_submatrix(0, 0)) + c * det(shifted.minor_submatrix(0, 2)))
        .eq((1 - lam) * ((1 - lam) ** 2 - s**2) - (1 - lam) * c**2)
        .eq((1 - lam) * ((1 - lam) ** 2 - 1))
        .eq(-lam * (lam - 1) * (lam - 2))
    )
    values, vectors = zip(*eigenpairs(entries), strict=True)
    u_1, u_2, u_3 = ex.let("u_1", vectors[0]), ex.let("u_2", vectors[1]), ex.let("u_3", vectors[2])
    ex.say(
        "So the eigenvalues are {}, {} and {}. For 0, part 3.1 gave a combination of the columns that is "
        "zero, and its coefficients are an eigenvector. For 1, the linear system asks for a vector that ends "
        "in 0 and is orthogonal to the last row. For 2, we take a vector orthogonal to both. From the "
        "largest eigenvalue down, and scaled to unit length, they are {=}, {=}, {=}. We have not divided by "
        "{} or {}, which may vanish. Indeed, at every angle",
        *(*values, u_1, u_2, u_3, c, s),
    )
    first = ex.show(C_0 * u_1).eq(scale * block([2 * c, 2 * s, c**2 + s**2 + 1])).eq(2 * u_1).box()
    second = ex.show(C_0 * u_2).eq(block([-s, c, 0])).eq(u_2).box()
    third = ex.show(C_0 * u_3).eq(scale * block([0, 0, 1 - c**2 - s**2])).eq(0).box()
    U = block([[u_1, u_2, u_3]])
    ex.say("and their lengths and inner products are as claimed:")
    ex.show(U.T * U).eq(identity(3))

    lam_3 = ex.scalar(r"\lambda_3", nonnegative=True)
    ex.part("Which matrix has the same eigenvectors, but {=} in place of the eigenvalue 0?", lam_3)
    C = ex.let("C", 2 * u_1 * u_1.T + u_2 * u_2.T + lam_3 * u_3 * u_3.T)
    ex.say(
        "A symmetric matrix is the sum of its eigenvalues times the projections on its eigenvectors, so "
        "{=}. The first two terms add up to the matrix that we began with:",
        C,
    )
    plane = (
        ex.show(2 * u_1 * u_1.T + u_2 * u_2.T)
        .eq(
            block([[c**2, c * s, c], [c * s, s**2, s], [c, s, 1]])
            + block([[s**2, -c * s, 0], [-c * s, c**2, 0], [0, 0, 0]])
        )
        .eq(C_0)
    )
    ex.say("The third adds variance in the one direction in which there was none:")
    perturbed = (
        ex.show(C)
        .eq(C_0 + lam_3 * u_3 * u_3.T, by=plane)
        .eq(C_0 + lam_3 / 2 * block([[c**2, c * s, -c], [c * s, s**2, -s], [-c, -s, 1]]))
        .box()
    )

    small = ex.assume(lam_3).eq(0.1)
    ex.part(
        "Take that matrix as the covariance, with {}. Which two principal components explain the most "
        "variance?",
        small,
    )
    ex.say("The weights of a principal component are an eigenvector, and its variance is the eigenvalue:")
    ex.show(u_1.T * C * u_1).eq(values[0])
    ex.show(u_2.T * C * u_2).eq(values[1])
    ex.show(u_3.T * C * u_3).eq(lam_3)
    ex.say("So we keep the components with the weights {} and {}.", u_1, u_2)

    ex.part("What proportion of the variance do they explain?")
    ex.say("The total variance is the trace, or the sum of the eigenvalues. The two have the share")
    explained = (
        ex.show((u_1.T * C * u_1 + u_2.T * C * u_2) / trace(C))
        .eq(3 / (3 + lam_3))
        .eq(frac(3, 3.1), by=small)
        .approx("0.97")
        .box()
    )
    ex.say("So dropping the third component loses only 3% of the variance.")

    ex.part(
        "Project the three coordinate axes on the plane of those two components, and draw them for the "
        "angles {}, {}, {} and {}.",
        *ANGLES,
    )
    P = ex.let("P", block([[u_1.T], [u_2.T]]))
    images = [[frac(c, sqrt(2)), -s], [frac(s, sqrt(2)), c], [scale, 0]]
    a_1, a_2, a_3 = (ex.let(f"a_{at}", block(image)) for at, image in enumerate(images, 1))
    ex.say(
        "The two components of a point are its inner products with {} and {}, so we multiply it by {=}. The "
        "unit vectors of the three axes go to the columns of this matrix, which are {=}, {=}, {=}. Any other "
        "point of an axis goes to a multiple of its arrow, and so the three arrows tell the whole map:",
        *(u_1, u_2, P, a_1, a_2, a_3),
    )
    ex.show(P).eq(block([[a_1, a_2, a_3]])).box()
    arrows = [numpy_function(a, [alpha], given=ex) for a in (a_1, a_2, a_3)]
    ex.figure(
        "The images {}, {} and {} of the unit vectors. The first principal component runs to the right, and "
        "the second upwards.",
        *(a_1, a_2, a_3),
        draw=partial(figures.projections, ANGLES, arrows),
        height=1.85,
    )

    ex.part("Relate those pictures to the correlations of the third variable with the other two, in {}.", C_0)
    rho_13, rho_23 = (
        ex.let(r"\rho_{13}", entries[0, 2], of=alpha),
        ex.let(r"\rho_{23}", entries[1, 2], of=alpha),
    )
    ex.say(
        "All three variances in {} are 1, so its entries are the correlations: {=} and {=}. At the four "
        "angles,",
        *(C_0, rho_13(alpha), rho_23(alpha)),
    )
    for angle in ANGLES:
        ex.show(rho_13(angle)).eq(c.subs(alpha, angle))
    ex.say("and")
    for angle in ANGLES:
        ex.show(rho_23(angle)).eq(s.subs(alpha, angle))
    ex.say(
        "A correlation is a cosine, as in part 1.2: the first two variables are at a right angle, and the "
        "third lies in their plane at the angle {} from the first. The pictures distort that angle a little. "
        "The cosine of the angle between the first arrow and the third is",
        alpha,
    )
    cosine = (
        ex.show(a_1.T * a_3 / (norm(a_1) * norm(a_3)))
        .eq(frac(c, sqrt(c**2 + 2 * s**2)))
        .eq(frac(c, sqrt(2 - c**2)))
        .box()
    )
    ex.say(
        "This has the sign of {} and grows with it. So arrows at an acute angle mean a positive correlation, "
        "at an obtuse angle a negative one, and at a right angle none. The third variable is more strongly "
        "correlated with the one whose line is closer to its own.",
        rho_13(alpha),
    )
    A = ex.let("A", block([[c, s, 1], [-s, c, 0]]))
    ex.say(
        "The reading becomes exact if we stretch the horizontal axis by {}, the standard deviation of the "
        "first component. The arrows are then the columns of {=}. They have length 1, and their inner "
        "products are the correlations:",
        *(sqrt(values[0]), A),
    )
    ex.show(A.T * A).eq(C_0)
