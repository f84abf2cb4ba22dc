"""How letters with laws depend on one another in an instance, and what dependence that leaves out."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, combinations, islice
from random import Random
from typing import TYPE_CHECKING

from derive.terms import (
    MOMENTS,
    Distributed,
    Property,
    Relation,
    Term,
    build,
    calculus,
    has_index,
    probability,
    subject,
    symbols_of,
)
from derive.witness.finding import BeyondError, LimitError
from derive.witness.laws import rows
from derive.witness.laws.network import Law, Network
from derive.witness.laws.scope import MOST_CELLS
from derive.witness.patterns import symbols_in

if TYPE_CHECKING:
    from derive.witness.laws.stated import Laws

INVENTED = "only a few kinds of distribution were tried for the letters that have none"
_THROUGH_PARAMETERS = "what has a law depended on the other letters only through its parameters"
_GRAPHS = 12
_LEFT_OUT = 0.4  # the share of the edges that a sparser graph lacks


def networks(laws: Laws, parts: Sequence[Term], claimed: Sequence[Term]) -> list[Network]:
    """Sparser ones may meet an equation between densities, such as p(z | x, y) = p(z | y)."""
    if len(laws.invented) > MOST_CELLS:
        raise LimitError(f"the letters without a law pass the limit of {MOST_CELLS} variables")
    found = [_network(laws, seed) for seed in range(_GRAPHS if laws.invented and laws.checks else 1)]
    if _is_entangled(laws, found[0]):
        raise BeyondError("symbols that are independent have distributions that depend on each other")
    found += _pairwise(laws)
    if any(part.op == "density" for part in parts):
        return found
    tied = (each for each in _tied(laws, found[0], parts, claimed) if not _is_entangled(laws, each))
    return [*found, *islice(chain(tied, _tilted(laws, found[0], parts, claimed)), 1)]


def _pairwise(laws: Laws) -> Iterator[Network]:
    """For three events that are independent only two at a time: fair coins, and whether they differ."""
    events = list(laws.invented)
    is_pairwise = all(pair in laws.apart for pair in combinations(events, 2))
    is_open = not any(group.issuperset(events) for group in laws.mutual)
    if len(events) == 3 and events == laws.coins and not laws.stated and is_pairwise and is_open:
        differ = build.power(build.sub(*events[:2]), build.TWO)
        chances = zip(events, (build.HALF, build.HALF, differ), strict=True)
        yield Network(
            _by_letter([Distributed(x, probability.distribution("Bernoulli", p)) for x, p in chances])
        )


def _by_letter(facts: Sequence[Law]) -> dict[Term, list[Law]]:
    return {subject(fact.term): [fact] for fact in facts}


def _network(laws: Laws, seed: int) -> Network:
    """With the seed 0, an invented letter depends on all the earlier ones that it may."""
    rng = Random(seed)
    order = sorted(laws.invented, key=lambda x: not any(x is pair[0] for pair in laws.apart))
    if seed:
        rng.shuffle(order)
    network = Network(
        laws.stated | _by_letter([fact for one in laws.invented.values() for fact in one.laws([])])
    )
    plain = (letter for letter, own in laws.stated.items() if letter.is_scalar and own[0].term is letter)
    coins = {letter: calculus.indicator(letter, ">", build.HALF) for letter in plain}
    for letter in order:
        one, parents = laws.invented[letter], list[Term]()
        for other, coin in coins.items():
            wider = Network(network.laws | _by_letter(one.laws([*parents, coin])))
            is_allowed = letter not in network.lineage(other) and not _is_entangled(laws, wider)
            if is_allowed and not (seed and rng.random() < _LEFT_OUT):
                network, parents = wider, [*parents, coin]
        if not one.cell.args:
            coins[letter] = one.coin
    return network


def _is_entangled(laws: Laws, network: Network) -> bool:
    """Whether it breaks a hypothesis. The members of an i.i.d. family are independent given their law."""
    pairs = ((a, b) for a, b in laws.apart if a in network.laws and b in network.laws)
    lineage = cache(network.lineage)
    if any(not set(lineage(a)).isdisjoint(lineage(b)) for a, b in pairs):
        return True
    for letter in laws.split:
        is_whole = network.laws[letter][0].term is letter and letter not in laws.families
        if is_whole or letter in network.parents(letter) or network.copies.get(letter) is letter:
            return True
    # What a law is given must tell no more of its letter than the parameters do.
    given = ((x, s) for x, own in laws.stated.items() for fact in own for s in symbols_in(fact.given))
    return any(s is not x and s in network.laws and x in network.lineage(s) for x, s in given)


def _has_many_cells(letter: Term, parts: Sequence[Term]) -> bool:
    cells = {part.args for part in parts if part.op in ("apply", "entry") and part.args[0] is letter}
    is_folded = any(part.op in ("sum", "product", "extreme") for part in parts)
    return len(cells) > 1 or is_folded or not letter.is_scalar


def _tied(laws: Laws, network: Network, parts: Sequence[Term], claimed: Sequence[Term]) -> Iterator[Network]:
    """Where independence is not assumed, cells with laws of one kind may be one and the same."""
    roots = {
        x: own[0] for x in claimed if len(own := laws.stated.get(x, [])) == 1 and network.lineage(x) == [x]
    }
    for letter, fact in roots.items():
        if (
            has_index(fact.term)
            and not has_index(fact.law)
            and not fact.where
            and _has_many_cells(letter, parts)
        ):
            yield Network(network.laws, {letter: letter})
    plain = [letter for letter, fact in roots.items() if fact.term is letter and letter not in laws.families]
    for first, second in combinations(plain, 2):
        one, other = roots[first].law, roots[second].law
        if one is other or (rows.family(one) == rows.family(other) != "" and first.shape == second.shape):
            pairs = [(a, b) for a, b in zip(one.args, other.args, strict=True) if a is not b]
            if all(a.shape == b.shape and symbols_in([a, b]) for a, b in pairs):
                yield Network(network.laws, {second: first}, tuple(Relation(b, "=", a) for a, b in pairs))


def _tilted(
    laws: Laws, network: Network, parts: Sequence[Term], claimed: Sequence[Term]
) -> Iterator[Network]:
    """Two letters with any named laws may be dependent. That is left to claims about plain moments."""
    if any(part.op == "indicator" for part in parts) or not any(part.op in MOMENTS for part in parts):
        return
    alone = [x for x in claimed if x in laws.stated and x not in laws.families and network.lineage(x) == [x]]
    named = [x for x in alone if x.is_scalar and rows.family(laws.stated[x][0].law)]
    with_kin = {x for other in network.laws for x in network.lineage(other)[1:]}
    for pair in combinations(named, 2):
        if pair not in laws.apart and with_kin.isdisjoint(pair):
            yield Network(network.laws, tilted=pair)


def special(laws: Laws, parts: Sequence[Term], claimed: Sequence[Term]) -> Iterator[str]:
    """Each way in which the networks are narrower than the hypotheses, where the claim could tell."""
    network = laws.networks[0]
    are_events = all(Property(letter, "binary") in laws.constraints for letter in laws.invented)
    if laws.invented and (laws.checks or not are_events):
        yield INVENTED
    lineages = {x: network.lineage(x) for x in network.laws}
    related = symbols_of(*laws.constraints, *laws.further) if laws.is_constrained or laws.further else []
    kin = [s for x in (*claimed, *related) for s in lineages.get(x, [x]) if s in laws.random]
    kin = list(dict.fromkeys(kin))
    for a, b in combinations(kin, 2):
        is_linked = b in lineages.get(a, ()) or a in lineages.get(b, ())
        is_general = is_linked and ({a, b} <= laws.invented.keys() or (len(kin) == 2 and not laws.invented))
        if (a in lineages or b in lineages) and (a, b) not in laws.apart and not is_general:
            names = " and ".join(sorted((a.name, b.name)))
            yield _THROUGH_PARAMETERS if is_linked else f"{names} were dependent only in simple ways"
    if len(kin) > 2 and laws.apart and not any(group.issuperset(kin) for group in laws.mutual):
        yield "what is independent two at a time was so all together"
    for letter in (x for x in kin if x in lineages and x not in laws.split):
        if (letter in laws.families or network.is_by_entries(letter)) and _has_many_cells(letter, parts):
            yield f"the members of {letter.name} were dependent only in simple ways"
