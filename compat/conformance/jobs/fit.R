# Fits a linear model in four ways. The data are exact, so each must find the true weights.
set.seed(1)
x <- matrix(rnorm(600 * 200), 600)
weights <- matrix(rnorm(200 * 3), 200)
y <- x %*% weights
gram <- crossprod(x)
moments <- crossprod(x, y)
upper <- chol(gram)
for (fit in list(
  solve(gram, moments),
  chol2inv(upper) %*% moments,
  backsolve(upper, backsolve(upper, moments, transpose = TRUE)),
  solve(gram) %*% moments
)) cat("error", max(abs(fit - weights)), "\n")
