"""Antiderivatives of rational functions, roots, exponentials and waves, each times a polynomial."""

from __future__ import annotations

from derive.kernel.algebra.functions import (
    HALF,
    arcsin,
    arctan,
    cos,
    erf,
    exp,
    is_function,
    log,
    pi,
    root,
    sin,
)
from derive.kernel.algebra.matrices import inverse
from derive.kernel.algebra.poly import Atom, Poly, positive_first
from derive.kernel.calculus.integrals import slope
from derive.prove.theories.calculus.forms import IntegralSetting, PowerForm, raised
from derive.prove.theories.calculus.univariate import coefficients, degree, divided, partial_fractions

HIGHEST_POWER = 12  # of a sine, or of a denominator


def _polynomial_part(form: PowerForm) -> tuple[Poly, list[Poly]]:
    """The product of the constant and the polynomial factors, and the other bases."""
    whole = [b for b in form.powers if (form.count(b) or 0) > 0 and degree(form.setting, b) is not None]
    product = form.ring.product(raised(base, form.powers[base]) for base in whole)
    return form.constant * product, [base for base in form.powers if base not in whole]


def of_algebraic(form: PowerForm) -> Poly | None:
    """A rational function, or a polynomial times any power of one linear or quadratic base."""
    setting, ring = form.setting, form.ring
    top, bases = _polynomial_part(form)
    if form.exponent or any(degree(setting, base) not in (1, 2) for base in bases):
        return None
    if not bases and (parts := coefficients(setting, top)) is not None:
        powers = (c * power_rule(setting.x, ring.number(k)) for k, c in enumerate(parts) if c)
        return ring.total(top.shape, powers)
    if len(bases) == 1:
        return _times_power(setting, top, bases[0], form.powers[bases[0]])
    if (rooted := _under_one_root(form, bases)) is not None:
        extra, base, power = rooted
        return _times_power(setting, top * extra, base, power)
    counts = {base: -(form.count(base) or 0) for base in bases}
    if not all(counts.values()) or sum(counts.values()) > HIGHEST_POWER:
        return None
    total = ring.zero
    for numerator, base, count in partial_fractions(setting, top, counts):
        if (found := _times_power(setting, numerator, base, ring.number(-count))) is None:
            return None
        total += found
    return total


def _under_one_root(form: PowerForm, bases: list[Poly]) -> tuple[Poly, Poly, Poly] | None:
    """A polynomial, a quadratic and its power, for two linear bases such as those of √(1 - x²)."""
    if len(bases) != 2 or form.count(bases[0]) is not None or degree(form.setting, bases[0] * bases[1]) != 2:
        return None
    for low, high in (bases, bases[::-1]):
        if (gap := (form.powers[high] - form.powers[low]).constant) in range(HIGHEST_POWER):
            return high ** int(gap or 0), low * high, form.powers[low]
    return None


def power_rule(base: Poly, power: Poly) -> Poly:
    return raised(base, power + 1) * inverse(power + 1) if power + 1 else log(base)


def _times_power(setting: IntegralSetting, top: Poly, base: Poly, power: Poly) -> Poly | None:
    total, gradient = top.ring.zero, slope(base, setting.x)
    while top:
        top, remainder = divided(setting, top, base)
        share, rest = divided(setting, remainder, gradient)
        alone = _of_quadratic(setting, base, power) if rest else rest
        if alone is None:
            return None
        total += share * power_rule(base, power) + rest * alone
        power += 1
    return total


def _of_quadratic(setting: IntegralSetting, base: Poly, power: Poly) -> Poly | None:
    """∫ qˢ for a multiple s of 1/2, by (q' qˢ⁺¹)' = (4s + 6) a qˢ⁺¹ + (s + 1) Δ qˢ."""
    c, b, a = coefficients(setting, base) or []
    s, gradient, discriminant = power.constant, slope(base, setting.x), b * b - a * c * 4
    if s is None or 2 * s != int(2 * s) or abs(s) > HIGHEST_POWER:
        return None
    if s == -1:
        width = root(discriminant, 2)
        if setting.sign(discriminant) > 0:
            return (log(gradient - width) - log(gradient + width)) * inverse(width)
        return arctan(gradient * inverse(width)) * inverse(width) * 2
    if s == -HALF:
        if setting.sign(a) < 0:
            return -arcsin(gradient * inverse(root(discriminant, 2))) * inverse(root(a, 2))
        return log(gradient + root(a, 2) * root(base, 2) * 2) * inverse(root(a, 2))
    if s < -1:
        higher = _of_quadratic(setting, base, power + 1) or base.ring.zero
        whole = gradient * raised(base, power + 1) - a * (power * 4 + 6) * higher
        return whole * inverse(discriminant * (power + 1))
    lower = _of_quadratic(setting, base, power - 1) or base.ring.zero
    return (gradient * raised(base, power) - discriminant * power * lower) * inverse(a * (power * 4 + 2))


def of_exponential(form: PowerForm) -> Poly | None:
    """A polynomial times a Gaussian, or times an exponential and sines and cosines."""
    setting, (top, bases) = form.setting, _polynomial_part(form)
    order = degree(setting, form.exponent)
    if order == 2 and not bases:
        return _gaussian(setting, top, form.exponent)
    waves = {base: (positive_first(base).atom, form.count(base) or 0) for base in bases}
    if order is None or order > 1 or not all(_is_wave(setting, *wave) for wave in waves.values()):
        return None
    harmonics = {(form.ring.zero, True): top}
    for base, (atom, count) in waves.items():
        for _ in range(count):
            assert atom is not None
            harmonics = _times_wave(harmonics, atom, 1 if base.atom else -1)
    parts = (_damped(setting, weight, form.exponent, *wave) for wave, weight in harmonics.items())
    return form.ring.total(top.shape, parts) * exp(form.exponent)


def _is_wave(setting: IntegralSetting, atom: Atom | None, count: int) -> bool:
    is_circular = atom is not None and is_function(atom, "sin", "cos") and degree(setting, atom.args[0]) == 1
    return is_circular and 0 < count <= HIGHEST_POWER


Harmonics = dict[tuple[Poly, bool], Poly]  # an angle and whether it is under a cosine, with its weight


def _times_wave(harmonics: Harmonics, wave: Atom, sign: int) -> Harmonics:
    product: Harmonics = {}
    for (angle, is_cosine), weight in harmonics.items():
        for side in (1, -1):
            if wave.data == "cos":
                key, c = (angle + wave.args[0] * side, is_cosine), sign
            else:
                key, c = (angle + wave.args[0] * side, not is_cosine), sign * (side if is_cosine else -side)
            product[key] = product.get(key, weight.ring.zero) + weight * HALF * c
    return product


def _damped(setting: IntegralSetting, weight: Poly, exponent: Poly, angle: Poly, is_cosine: bool) -> Poly:
    """∫ weight · eᵘ · (cos or sin) by parts, divided by eᵘ."""
    ring, decay, frequency = weight.ring, slope(exponent, setting.x), slope(angle, setting.x)
    if not decay and not frequency:
        plain = _times_power(setting, weight, setting.x, ring.zero) or ring.zero
        return plain * (cos(angle) if is_cosine else sin(angle))
    if decay and frequency:
        scale = inverse(decay * decay + frequency * frequency)
        real, imaginary = decay * scale, frequency * scale
    else:
        real, imaginary = inverse(decay), inverse(frequency)
    total, (c, s) = ring.zero, (ring.one, ring.zero) if is_cosine else (ring.zero, ring.one)
    while weight:
        c, s = c * real - s * imaginary, c * imaginary + s * real
        total += weight * (c * cos(angle) + s * sin(angle))
        weight = -slope(weight, setting.x)
    return total


def _gaussian(setting: IntegralSetting, top: Poly, exponent: Poly) -> Poly | None:
    """By (p eᵘ)' = (p' + p u') eᵘ, down to a constant, which gives erf."""
    ring, gradient = top.ring, slope(exponent, setting.x)
    total = left = ring.zero
    while top:
        share, rest = divided(setting, top, gradient)
        total, left, top = total + share, left + rest, -slope(share, setting.x)
    if not left:
        return total * exp(exponent)
    _, b, a = map(setting.reduced, coefficients(setting, exponent) or [])
    if setting.sign(a) >= 0:
        return None
    width, centre = setting.reduced(root(a, 2)), setting.reduced(-b * inverse(a) * HALF)
    height = exp(b * centre * HALF) * root(pi(ring), 2) * inverse(root(a, 2)) * HALF
    return total * exp(exponent) + left * height * erf(width * (setting.x - centre))
