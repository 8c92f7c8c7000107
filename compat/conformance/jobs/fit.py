"""Fits a linear model in four ways. The data are exact, so each must find the true weights."""

import numpy as np  # type: ignore[import-not-found]

random = np.random.default_rng(1)
x, weights = random.normal(size=(600, 200)), random.normal(size=(200, 3))
y = x @ weights
gram, moments = x.T @ x, x.T @ y
lower = np.linalg.cholesky(gram)
q, r = np.linalg.qr(x)
for fit in (
    np.linalg.solve(gram, moments),
    np.linalg.inv(gram) @ moments,
    np.linalg.solve(lower.T, np.linalg.solve(lower, moments)),
    np.linalg.solve(r, q.T @ y),
):
    print("error", abs(fit - weights).max())
