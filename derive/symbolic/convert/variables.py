"""The variables of terms that stand for SymPy's symbols, and what the symbols say about themselves."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain, count
from typing import Any

import sympy

from derive.symbolic.convert.raw_strings import require_raw
from derive.symbolic.convert.roles import Roles, is_random_symbol
from derive.symbolic.objects.operations import NARROWING, WITH_ZERO
from derive.symbolic.objects.recording import Written, WrittenMatrixSymbol
from derive.terms import (
    NATURES,
    OF_ENTRIES,
    SCALAR,
    Fact,
    Shape,
    Term,
    UnsupportedError,
    build,
    qualify,
    relate,
)
from derive.typeset import latex_name, plain


def name_of(symbol: Any) -> str:
    name = symbol.symbol.name if is_random_symbol(symbol) else symbol.name
    require_raw(name)
    return latex_name(name)


class Variables:
    """Two symbols with one name are refused. A name that is `known` keeps its variable."""

    def __init__(self, roles: Roles, known: Iterable[Term] = ()) -> None:
        self.roles = roles
        self.known = {variable.name: variable for variable in known}
        self.terms: dict[Any, Term] = {}
        self.symbols: dict[Term, Any] = {}
        self.indices: dict[Term, Any] = {}  # the symbols of bound indices
        self.heads: dict[Term, Any] = {}  # each IndexedBase and undefined function
        self._owners: dict[str, Any] = {}

    def variable(self, symbol: Any, shape: Shape = SCALAR) -> Term:
        if symbol not in self.terms:
            name = name_of(symbol)
            if isinstance(symbol, sympy.Dummy):
                name = self._unused(chain([name], (f"{name}{chr(39) * k}" for k in count(1))), symbol)
            owner = self._owners.setdefault(name, symbol)
            is_copy = name in self.known and isinstance(owner, Written) and isinstance(symbol, Written)
            if owner != symbol and not is_copy:
                first, second = map(_described, (owner, symbol))
                raise _clash(name, f"{first} and {second}")
            term = self.known.get(name) or self._new(symbol, name, shape)
            if term.shape != shape:
                raise _clash(name, f"one is {shape}, the other {term.shape}")
            _require_real(symbol)
            self.terms[symbol], self.symbols[term] = term, symbol
        return self.terms[symbol]

    def name_head(self, head: Term, owner: Any) -> None:
        """Notes that this variable names an IndexedBase or an undefined function."""
        first = self.heads.setdefault(head, owner)
        if isinstance(first, sympy.IndexedBase) != isinstance(owner, sympy.IndexedBase):
            raise _clash(head.name, "an IndexedBase and a function")

    def _new(self, symbol: Any, name: str, shape: Shape) -> Term:
        role = self.roles.of(symbol) if isinstance(symbol, sympy.Symbol) else "symbol"
        return build.symbol(name, shape) if role == "symbol" else Term(role, data=name)

    def offset(self, symbol: Any) -> int:
        """What to add to a free symbol to get its variable: 1 for an index that counts from 0."""
        if self.terms[symbol].op != "index":
            return 0
        in_latex = self.terms[symbol].name in self.known
        return int(in_latex or symbol in self.roles.positions or bool(symbol.assumptions0.get("index")))

    def bound(self, symbol: Any, enclosing: Iterable[Term]) -> Term:
        """The index for the variable of a sum. It captures nothing."""
        if not isinstance(symbol, sympy.Symbol):
            raise UnsupportedError(f"{symbol} as the index of a sum")
        own = [] if isinstance(symbol, sympy.Dummy) else [name_of(symbol)]
        names = chain(own, "ijklrs", (f"i_{{{number}}}" for number in count(10)))
        taken = {variable.name for term in enclosing for variable in term.free}
        taken.update(name for name, variable in self.known.items() if variable.op != "index")
        index = build.index(self._unused((name for name in names if name not in taken), symbol))
        if own == [index.name]:
            self.indices[index] = symbol
        return index

    def _unused(self, names: Iterable[str], symbol: Any) -> str:
        others = (other for other in self.roles.symbols if other != symbol and not other.is_Dummy)
        taken = {*map(name_of, others), *(name for name, owner in self._owners.items() if owner != symbol)}
        return next(name for name in names if name not in taken)

    def facts(self, symbol: Any) -> list[Fact]:
        """What the symbol's own assumptions say."""
        term = self.terms[symbol]
        if isinstance(symbol, WrittenMatrixSymbol):
            return [qualify(term, quality) for quality in symbol.properties]  # type: ignore[arg-type]
        facts: list[Fact] = [qualify(term, "random")] if is_random_symbol(symbol) else []
        known = _assumptions(symbol)
        facts += [qualify(term, nature) for nature in NATURES if known.get(nature)]
        if term.op == "symbol":
            facts += [qualify(term, quality) for quality in ("binary", "integer") if known.get(quality)]
        word = next((word for word in WITH_ZERO if known.get(word)), "")
        if term.op == "symbol" and word in OF_ENTRIES:
            facts.append(qualify(term, word))
        elif word and term.op != "size":
            facts.append(relate(term, WITH_ZERO[word], build.number(self.offset(symbol))))
        return facts

    def undeclared_sizes(self) -> dict[Term, dict[str, bool]]:
        """The sizes whose symbols are not known to be positive, with their assumptions, which no fact has."""
        sizes = (term for term in self.symbols if term.op == "size" and term.name not in self.known)
        found = {size: self.assumptions(self.symbols[size]) for size in sizes}
        return {size: known for size, known in found.items() if not known.get("positive")}

    def assumptions(self, symbol: Any) -> dict[str, bool]:
        return {**_assumptions(symbol), **({"integer": True} if symbol in self.roles.integers else {})}

    def narrowed(self) -> dict[Any, dict[str, bool]]:
        """The assumptions that no fact expresses, such as `even`. A counterexample has to meet them too."""
        found = {}
        for symbol, term in self.terms.items():
            known = self.assumptions(symbol)
            implied = ("integer", "rational") if term.op != "symbol" else ()
            extra = {word: True for word in NARROWING if known.get(word) and word not in implied}
            # What these say of a letter does not reach the members of its family.
            extra.update({word: True for word in ("negative", "nonpositive", "zero") if known.get(word)})
            extra.update({word: False for word in ("integer", "zero") if known.get(word) is False})
            if extra:
                found[symbol] = extra
        return found


def _clash(name: str, detail: str) -> UnsupportedError:
    return UnsupportedError(f"two different symbols have the name {plain(name)}: {detail}")


def _stated(symbol: Any) -> dict[str, bool]:
    inner = symbol.symbol if is_random_symbol(symbol) else symbol
    return dict(inner.assumptions0) if isinstance(inner, sympy.Symbol) else {}


def _assumptions(symbol: Any) -> dict[str, bool]:
    """Its assumptions, with what follows for a real number: one that is not negative is nonnegative."""
    known = _stated(symbol)
    return known if known.get("real") else sympy.Symbol("real", **known, real=True).assumptions0


def _require_real(symbol: Any) -> None:
    known = _stated(symbol)
    if known.get("real") is False or (known.get("complex") and not known.get("real")):
        kind = "not commutative" if known.get("commutative") is False else "complex"
        raise UnsupportedError(f"the symbol {symbol.name} is {kind}, and derive works with real numbers only")


def _described(symbol: Any) -> str:
    kind = type(symbol).__name__.replace("Written", "derive's ")
    if symbol.is_Matrix:
        details = [str(side) for side in symbol.shape] + getattr(symbol, "properties", [])
    else:
        details = [f"{word}={value}" for word, value in getattr(symbol, "_assumptions_orig", {}).items()]
    return f"{kind}({', '.join([repr(symbol.name), *details])})"
