"""Immutable shaped expressions, the facts about them, and contexts. Nothing here does algebra."""

from derive.terms import build, calculus, probability
from derive.terms.conditions import (
    Condition,
    bound_ranges,
    conditions,
    constant_value,
    constraints_of,
    index_ranges,
    is_length,
    jumps_under_moment,
    leaves_out_boundaries,
    own_conditions,
)
from derive.terms.context import Context, Hypothesis, Place, subject
from derive.terms.dependence import (
    TiedError,
    as_function_of,
    has_variation,
    lone_summands,
    moving_symbols,
    resolved,
    stationary_side,
)
from derive.terms.distributions import DISTRIBUTIONS, RATED, distribution_named
from derive.terms.facts import (
    MIRRORED,
    Claim,
    Definition,
    Distributed,
    Fact,
    FunctionOf,
    Gaussian,
    Independent,
    Property,
    Relation,
    Sign,
    gaussian,
    is_equation,
    is_plain_range,
    is_restriction,
    map_fact,
    map_relation,
    qualify,
    relate,
    symbols_of,
    terms_of,
    variables_of,
)
from derive.terms.general import for_all, general_symbols, is_general
from derive.terms.operators import (
    BINDERS,
    MATRIX_FUNCTIONS,
    MOMENTS,
    OPERATORS,
    VARYING,
    Op,
    Trait,
    operators_with,
    shape_rule,
)
from derive.terms.properties import (
    NATURES,
    OF_ENTRIES,
    OF_SQUARES,
    PROPERTIES,
    PROPERTY_KEYWORDS,
    Quality,
    implying,
)
from derive.terms.sizes import SCALAR, UNIT, Shape, Size
from derive.terms.term import Origin, ShapeError, SidesDifferError, Term, UnsupportedError
from derive.terms.traverse import (
    are_written_alike,
    bare,
    differing_parts,
    exposed,
    fresh,
    has_index,
    is_conditional,
    rebuild,
    split_moment,
    substitute,
    subterms,
)

__all__ = [
    "BINDERS", "DISTRIBUTIONS", "MATRIX_FUNCTIONS", "MIRRORED", "MOMENTS", "NATURES", "OF_ENTRIES",
    "OF_SQUARES", "OPERATORS", "PROPERTIES", "PROPERTY_KEYWORDS", "RATED", "SCALAR", "UNIT", "VARYING",
    "Claim", "Condition", "Context", "Definition", "Distributed", "Fact", "FunctionOf", "Gaussian",
    "Hypothesis", "Independent", "Op", "Origin", "Place", "Property", "Quality", "Relation", "Shape",
    "ShapeError", "SidesDifferError", "Sign", "Size", "Term", "TiedError", "Trait", "UnsupportedError",
    "are_written_alike", "as_function_of", "bare", "bound_ranges", "build", "calculus", "conditions",
    "constant_value", "constraints_of", "differing_parts", "distribution_named", "exposed", "for_all",
    "fresh", "gaussian", "general_symbols", "has_index", "has_variation", "implying", "index_ranges",
    "is_conditional", "is_equation", "is_general", "is_length", "is_plain_range", "is_restriction",
    "jumps_under_moment",
    "leaves_out_boundaries", "lone_summands", "map_fact", "map_relation", "moving_symbols", "operators_with",
    "own_conditions", "probability", "qualify", "rebuild", "relate", "resolved", "shape_rule", "split_moment",
    "stationary_side", "subject", "substitute", "subterms", "symbols_of", "terms_of", "variables_of",
]  # fmt: skip
