"""Notes on covariance matrices, and on why principal components are eigenvectors."""

from derive import Sheet
from derive.sheets.covariance.errata import errata
from derive.sheets.covariance.ex1_covariance_matrix import covariance_matrix
from derive.sheets.covariance.ex2_projection import projection
from derive.sheets.covariance.ex3_eigenvectors import eigenvectors

__all__ = ["covariance_matrix", "eigenvectors", "projection", "sheet"]

sheet = Sheet(
    "covariance-notes",
    "Covariance matrices and their eigenvectors",
    [covariance_matrix, projection, eigenvectors, errata],
    preface="All numbers are real, vectors are columns, and a relation with a free index holds for every "
    "value of it.",
)
