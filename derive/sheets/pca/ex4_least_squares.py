"""Exercise 4, parts 1 to 4: least squares, its bias and variance, and its mean squared error."""

from functools import partial

from sympy import Eq

from derive import E, Var, argmin, grad, group, identity, norm, numpy_function, simplify, solve, trace
from derive.sheet import Draft, exercise, sum_over
from derive.sheets import estimators
from derive.sheets.pca import experiments


@exercise("Least squares")
def least_squares(ex: Draft) -> None:
    p, n, i, k = ex.size("p"), ex.size("n"), ex.index("i"), ex.index("k")
    X, eps = ex.matrix("X", p, n, random=True), ex.vector(r"\varepsilon", n, random=True)
    x = ex.let("x", X[:, k], of=k)
    beta, sigma = ex.vector(r"\beta", p), ex.scalar(r"\sigma", positive=True)
    y, C_hat = ex.let("y", X.T * beta + eps), ex.let(r"\hat{C}", 1 / n * X * X.T)
    full_rank, independent = ex.assume(X * X.T).is_("invertible"), ex.independent(X, eps)
    centred, white = ex.assume(E(eps)).eq(0), ex.assume(Var(eps)).eq(sigma**2 * identity(n))
    ex.ask(
        "A response depends linearly on {} inputs of mean zero, apart from noise. The {} observations of the "
        "inputs are the columns of a {=}, so that {=}. Their sample covariance is {=}. The responses are "
        "{=}, where the coefficients {=} are unknown. The noise is a {=} with {} and {} for some {=}. We "
        "assume that {}, and that {}.",
        *(p, n, X, x, C_hat, y, beta, eps, centred, white, sigma, independent, full_rank),
    )

    b = ex.vector("b", p)
    J = ex.let("J", 1 / n * norm(y - X.T * b) ** 2, of=b)
    ex.part("Find the {=} that minimises the loss {=}, and show that it does.", b, J(b))
    ex.say("Multiply out. The two mixed terms are numbers and transposes of each other, so they are equal:")
    expanded = (
        ex.show(J(b))
        .eq(1 / n * (y.T * y - y.T * X.T * b - b.T * X * y + b.T * X * X.T * b))
        .eq(1 / n * (y.T * y - 2 * b.T * X * y + b.T * X * X.T * b))
    )
    ex.say("The second term is linear in {} and the third is quadratic, so the gradient is", b)
    gradient = ex.show(grad(J(b), b)).eq(2 / n * (X * X.T * b - X * y))
    (root,) = solve(Eq(gradient.rhs, 0 * b), b)
    beta_hat = ex.let(r"\hat{\beta}", root[b])
    ex.say("It vanishes at exactly one point, {=}. In terms of the sample covariance,", beta_hat)
    estimator = ex.show(beta_hat).eq(1 / n * C_hat.I * X * y).box()
    ex.say("A vanishing gradient does not yet make a minimum. Completing the square does:")
    minimum = ex.show(J(b)).eq(J(beta_hat) + 1 / n * norm(X.T * (b - beta_hat)) ** 2).ge(J(beta_hat))
    ex.say("The square vanishes only at {}, as {} is invertible. So", beta_hat, X * X.T)
    minimiser = ex.show(argmin(J(b), b)).eq(beta_hat)
    ex.say("In code we solve the linear system, and never form the inverse.")
    ex.listing(estimators.least_squares, estimator, X, y)

    ex.part(
        "What does this estimate tend to as the sample grows, if the observations are independent and "
        "identically distributed?"
    )
    ex.say("Both factors in {} are averages over the observations:", estimator.number)
    ex.show(C_hat).eq(1 / n * sum_over(k, 1, n, x[k] * x[k].T))
    ex.show(1 / n * X * y).eq(1 / n * sum_over(k, 1, n, y[k] * x[k]))
    C, C_XY = ex.matrix("C", p, p, positive_definite=True), ex.vector("C_{XY}", p)
    consistent = ex.cite("the law of large numbers", beta_hat).tends_to(C.I * C_XY, n)
    ex.say(
        "By the law of large numbers, the first tends to the covariance of the inputs, a {=}, and the second "
        "to their covariance {=} with the response. Inversion is continuous, so in probability {}. The "
        "noise is uncorrelated with the inputs, so this limit is {} itself.",
        *(C, C_XY, consistent, beta),
    )
    ex.experiment(
        "The estimate from {} observations, against its limit {}.",
        *(experiments.SAMPLE, C.I * C_XY),
        draw=experiments.estimates,
        mean=numpy_function(C.I * C_XY, [C, C_XY])(experiments.C, experiments.C @ experiments.BETA),
    )

    ex.part("Find the expectation and the variance of the estimate, given the inputs.")
    ex.say("Substitute the model for {}. The estimate is the truth plus a linear function of the noise:", y)
    A = (X * X.T).I * X
    error = ex.show(beta_hat).eq(A * (X.T * beta + eps)).eq(beta + A * eps)
    ex.say(
        "Given {}, the matrix in front of {} is constant, and the noise keeps its mean. So there is no bias:",
        X,
        eps,
    )
    unbiased = (
        ex.show(E(beta_hat, given=X))
        .eq(beta + A * E(eps, given=X), by=error)
        .eq(simplify(E(beta_hat, given=X), given=ex), by=[independent, centred])
        .box()
    )
    ex.say("The same matrix comes out of the variance on both sides:")
    variance = (
        ex.show(Var(beta_hat, given=X))
        .eq(A * Var(eps, given=X) * X.T * (X * X.T).I, by=error)
        .eq(sigma**2 * (X * X.T).I * X * X.T * (X * X.T).I, by=[independent, white])
    )
    variance.eq(simplify(variance.rhs)).eq(sigma**2 / n * C_hat.I).box()
    ex.simulate(unbiased)
    ex.simulate(variance)
    settles = ex.cite("the law of large numbers", n * Var(beta_hat, given=X)).tends_to(sigma**2 * C.I, n)
    ex.say("So the variance falls like {}: by the law of large numbers again, {}.", 1 / n, settles)
    ex.experiment(
        "The scaled variance at {} observations, against its limit {}.",
        *(experiments.SAMPLE, sigma**2 * C.I),
        draw=partial(experiments.scaled_variances, variance.function(X, sigma)),
        mean=numpy_function(sigma**2 * C.I, [C, sigma])(experiments.C, experiments.SIGMA),
    )

    ex.part(
        "Split the mean squared error of any estimator into bias and variance. When does least squares have "
        "a large one?"
    )
    with ex.scope():
        theta, theta_hat = ex.vector(r"\theta", p), ex.vector(r"\hat{\theta}", p, random=True)
        mu = ex.let(r"\mu", E(theta_hat))
        ex.say("Let a {=} estimate {=}. Add and subtract its mean {=}:", theta_hat, theta, mu)
        scatter, bias = theta_hat - mu, mu - theta
        split = (
            ex.show(E(norm(theta_hat - theta) ** 2))
            .eq(E(norm(group(scatter) + group(bias)) ** 2))
            .eq(norm(bias) ** 2 + 2 * bias.T * E(scatter) + E(norm(scatter) ** 2))
        )
        ex.say(
            "The middle term vanishes, because {} is the mean of {}. In the last, a squared length is the "
            "trace of an outer product, and the trace is linear. That leaves the squared bias plus the "
            "total variance:",
            *(mu, theta_hat),
        )
        decomposition = (
            ex.show(split.lhs)
            .eq(norm(bias) ** 2 + trace(E(scatter * scatter.T)))
            .eq(norm(bias) ** 2 + simplify(E(norm(scatter) ** 2), given=ex, in_terms_of=[Var(theta_hat)]))
            .box()
        )
        ex.simulate(decomposition)
    U, D = ex.matrix("U", p, p, orthogonal=True), ex.matrix("D", p, p, diagonal=True, positive_definite=True)
    from_data = ex.function_of(X, U, D)
    u, d = ex.let("u", U[:, i], of=i), ex.let("d", D[i, i], of=i)
    spectral = ex.cite("the spectral theorem", C_hat).eq(U * D * U.T)
    ex.say(
        "The same holds given {}. By the spectral theorem {}, with an {=} and a {=}. The columns of {=} are "
        "the eigenvectors, and {=} has the eigenvalues from the largest down; {}. Then",
        *(X, spectral, U, D, u, d, from_data),
    )
    mse = (
        ex.show(E(norm(beta_hat - beta) ** 2, given=X))
        .eq(norm(E(beta_hat, given=X) - beta) ** 2 + trace(Var(beta_hat, given=X)), by=decomposition)
        .eq(sigma**2 / n * trace(C_hat.I), by=[unbiased, variance])
        .eq(sigma**2 / n * trace(U * D.I * U.T), by=spectral)
        .eq(sigma**2 / n * sum_over(i, 1, p, 1 / d[i]))
        .box()
    )
    ex.simulate(mse)
    ex.say(
        "One small eigenvalue is enough to make the error large. As in Exercise 2, there is one whenever "
        "some inputs are strongly correlated, so that the rows of {} are nearly dependent.",
        X,
    )
