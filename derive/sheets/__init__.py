"""The built-in sheets. They use only what any author can."""

from derive.sheets import covariance, pca

SHEETS = (pca.sheet, covariance.sheet)
