# Fits a linear model in four ways. The data are exact, so each must find the true weights.
using LinearAlgebra, Random

Random.seed!(1)
x, weights = randn(600, 200), randn(200, 3)
y = x * weights
gram, moments = x' * x, x' * y
for fit in (gram \ moments, inv(gram) * moments, cholesky(gram) \ moments, x \ y)
    println("error ", maximum(abs, fit - weights))
end
