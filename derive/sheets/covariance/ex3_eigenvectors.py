"""Exercise 3: why the leading eigenvector is the direction of the largest variance."""

from functools import partial

from sympy import Eq

from derive import Var, group, max_over, ones, simplify
from derive.sheet import Draft, exercise, markdown, sum_over
from derive.sheets.covariance import figures


@exercise("Principal components are eigenvectors")
def eigenvectors(ex: Draft) -> None:
    d, n, i, j = ex.size("d"), ex.size("n"), ex.index("i"), ex.index("j")
    xi = ex.vector(r"\xi", d, random=True)
    Sigma = ex.let(r"\Sigma", Var(xi))
    P, D = ex.matrix("P", d, d, orthogonal=True), ex.matrix("D", d, d, diagonal=True)
    v, lam = ex.let("v", P[:, j], of=j), ex.let(r"\lambda", D[j, j], of=j)
    population = ex.cite("the spectral theorem", Sigma).eq(P * D * P.T)
    ex.ask(
        "The covariance {=} of a {=} is symmetric. So by the spectral theorem {}, with an {=} and a {=}. "
        "Write {=} and {=}, from the largest entry down.",
        *(Sigma, xi, population, P, D, v, lam),
    )

    ex.part("Show that {} is an eigenvector of {}, and find the variance along it.", v[0], Sigma)
    ex.say(
        "The columns of {} are orthonormal, so {} has a 1 in the first place and zeros elsewhere. It picks "
        "out the first entry of {}, and then the first column of {}:",
        *(P, P.T * v[0], D, P),
    )
    eigenpair = ex.show(Sigma * v[0]).eq(P * D * group(P.T * v[0]), by=population).eq(lam[0] * v[0])
    ex.say("By part 2.1, the variance along this eigenvector is its eigenvalue:")
    first_variance = (
        ex.show(Var(v[0].T * xi))
        .eq(v[0].T * Sigma * v[0])
        .eq(lam[0] * v[0].T * v[0], by=eigenpair)
        .eq(lam[0])
        .box()
    )
    ex.simulate(first_variance)

    X = ex.matrix("X", n, d)
    x = ex.let("x", X[i, :].T, of=i)
    centred = ex.assume(X.T * ones(n)).eq(0)
    S = ex.let("S", 1 / n * X.T * X)
    P_hat, D_hat = ex.matrix(r"\hat{P}", d, d, orthogonal=True), ex.matrix(r"\hat{D}", d, d, diagonal=True)
    v_hat, lam_hat = ex.let(r"\hat{v}", P_hat[:, j], of=j), ex.let(r"\hat{\lambda}", D_hat[j, j], of=j)
    spectral = ex.cite("the spectral theorem", S).eq(P_hat * D_hat * P_hat.T)
    y = ex.let("y", P_hat.T * x[i], of=i)
    ex.part(
        "In practice we have only data {=}, with the observations as rows: {=}. Let them be centred, {}, so "
        "that the sample covariance is {=}. It has a decomposition of its own, {}, with an {=} and a {=}; we "
        "write {=} and {=}. Find the mean and the covariance of the rotated observations {=}.",
        *(X, x, centred, S, spectral, P_hat, D_hat, v_hat, lam_hat, y),
    )
    ex.say("The rotation is the same for every observation, so it comes out of the sums. The mean is")
    mean = (
        ex.show(1 / n * sum_over(i, 1, n, y[i])).eq(1 / n * P_hat.T * X.T * ones(n)).eq(0, by=centred).box()
    )
    ex.say("and so the covariance is")
    decorrelated = (
        ex.show(1 / n * sum_over(i, 1, n, y[i] * y[i].T))
        .eq(P_hat.T * group(1 / n * sum_over(i, 1, n, x[i] * x[i].T)) * P_hat)
        .eq(P_hat.T * S * P_hat)
        .eq(group(P_hat.T * P_hat) * D_hat * group(P_hat.T * P_hat), by=spectral)
        .eq(simplify(P_hat.T * S * P_hat, given=ex, in_terms_of=[D_hat]))
        .box()
    )
    ex.say(
        markdown(
            "The new coordinates are called the **principal components** of the data. They are uncorrelated, "
            "and their variances are the eigenvalues."
        )
    )

    largest = ex.assume(lam_hat[j]).le(lam_hat[0])
    ex.part(
        "Let {} for every {}. Show that no direction has more variance than {}, that of the first principal "
        "component. How well does {} estimate {}?",
        *(largest, j, v_hat[0], v_hat[0], v[0]),
    )
    u = ex.vector("u", d)
    with ex.scope():
        unit = ex.assume(u.T * u).eq(1)
        b = ex.let("b", P_hat.T * u)
        ex.say(
            "Take any {=} with {}. Its coordinates {=} in the basis of the eigenvectors have unit length "
            "too:",
            *(u, unit, b),
        )
        weights = ex.show(sum_over(j, 1, d, b[j] ** 2)).eq(u.T * P_hat * P_hat.T * u).eq(1, by=unit)
        ex.say(
            "So the variance along {} is a weighted average of the eigenvalues, and at most the largest:", u
        )
        bound = (
            ex.show(u.T * S * u)
            .eq(b.T * D_hat * b, by=spectral)
            .eq(sum_over(j, 1, d, lam_hat[j] * b[j] ** 2))
            .le(lam_hat[0] * sum_over(j, 1, d, b[j] ** 2), by=largest)
            .eq(lam_hat[0], by=weights)
        )
    ex.say("As in part 3.1, the first eigenvector attains this bound:")
    attained = ex.show(v_hat[0].T * S * v_hat[0]).eq(lam_hat[0], by=spectral)
    ex.say("So the first principal component has the largest variance of all projections of the data:")
    widest = max_over(u.T * S * u, u, subject_to=Eq(u.T * u, 1))
    maximum = ex.show(widest).eq(attained.lhs, by=[spectral, largest]).box()
    ex.say(
        "In the same way, the second has the largest among the directions orthogonal to the first, and so on."
    )
    ex.say(
        markdown(
            "How close {} comes to {} depends on the ratio {}. We do not prove this, but simulate it, with "
            "Gaussian data that have variance {} along one direction and 1 along all the others. With many "
            "more observations than variables the angle between the two is small: the estimate is "
            "consistent. With many more variables than observations it is almost a right angle, and the "
            "estimate is useless. Only a further assumption helps then. **Sparse PCA** assumes that few "
            "entries of {} are not zero, and looks for the largest variance among such directions alone."
        ),
        *(v_hat[0], v[0], d / n, figures.SPIKE, v[0]),
    )
    ex.experiment(
        "With 100 observations for each variable, the angle between {} and {} is under 10 degrees.",
        *(v_hat[0], v[0]),
        draw=partial(figures.angles, 0.01),
        below=10,
    )
    ex.experiment(
        "With 100 variables for each observation, it is over 70 degrees.",
        draw=partial(figures.angles, 100, replications=10),
        above=70,
    )
    ex.figure(
        "Simulated, not proved: the angle between {} and {}, for one spike of fixed strength. The line is "
        "the median, and the band holds the middle half of the samples.",
        *(v[0], v_hat[0]),
        draw=figures.angle,
        height=2.2,
    )
