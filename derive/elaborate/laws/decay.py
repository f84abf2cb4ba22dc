"""What goes without saying where a geometric series or an exponential is summed to ∞: that it dies away."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from derive.terms import Relation, Term, build, calculus, relate, substitute, subterms, symbols_of

Power = tuple[Term, Term]  # a base and its exponent


def bounds(sides: Sequence[Term], is_open: Callable[[Term], bool]) -> Iterator[Relation]:
    """Those under which each such part converges, if the text has left the range of their letters open."""
    if all(map(calculus.improper_parts, sides)):
        return  # the step turns one into another, and needs only that both converge
    free = {variable for side in sides for variable in side.free}
    for part in subterms(*sides):
        if part.op in ("series", "integral") and not calculus.has_unknown_body(part):
            found = _of_series(part) if part.op == "series" else _of_integral(part)
            if (letters := symbols_of(*found)) and all(each in free and is_open(each) for each in letters):
                yield from found


def _of_series(series: Term) -> list[Relation]:
    body, index = series.args[:2]
    powers = _growing(body, index)
    if len(powers) != 1 or any(
        part.op in ("div", "function") and index in part.free for part in subterms(body)
    ):
        return []
    ((ratio, exponent),) = powers
    if _is_subtracted(index, exponent):
        return []
    return [relate(ratio, "<", build.ONE), relate(ratio, ">", build.neg(build.ONE))]


def _of_integral(integral: Term) -> list[Relation]:
    body, variable, lower, upper = integral.args
    powers = _growing(body, variable)
    if (
        upper is not build.INFINITY
        or calculus.is_infinite(lower)
        or {base for base, _ in powers} != {build.EULER}
    ):
        return []
    exponent = build.add(*(power for _, power in powers))
    if not exponent.contains("neg"):
        return []  # its minus is likelier to be lost than its rate to be negative
    later, start = (substitute(exponent, {variable: point}) for point in (build.ONE, build.ZERO))
    return [relate(later, "<", start)]


def _growing(body: Term, variable: Term) -> list[Power]:
    """The factors that have the variable in their exponent. None, if one has it in its base too."""
    powers = [power for power in map(_as_power, _factors(body)) if variable in power[1].free]
    return [] if any(variable in base.free for base, _ in powers) else powers


def _is_subtracted(variable: Term, exponent: Term) -> bool:
    return any(part.op == "neg" and variable in part.free for part in subterms(exponent))


def _factors(term: Term) -> list[Term]:
    if term.op in ("mul", "group", "neg"):
        return [factor for arg in term.args for factor in _factors(arg)]
    return [term]


def _as_power(factor: Term) -> Power:
    if (factor.op, factor.data) == ("function", "exp"):
        return build.EULER, factor.args[0]
    return (factor.args[0], factor.args[1]) if factor.op == "power" else (factor, build.ONE)
