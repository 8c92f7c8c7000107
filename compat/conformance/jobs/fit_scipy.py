"""Fits a linear model in four ways. The data are exact, so each must find the true weights."""

import numpy as np  # type: ignore[import-not-found]
from scipy import linalg  # type: ignore[import-untyped]

random = np.random.default_rng(1)
x, weights = random.normal(size=(600, 200)), random.normal(size=(200, 3))
y = x @ weights
gram, moments = x.T @ x, x.T @ y
for fit in (
    linalg.lu_solve(linalg.lu_factor(gram), moments),
    linalg.cho_solve(linalg.cho_factor(gram), moments),
    linalg.solve(gram, moments),
    linalg.lapack.dgels(x, y)[1][:200],
):
    print("error", abs(fit - weights).max())
