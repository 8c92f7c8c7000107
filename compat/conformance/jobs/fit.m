% Fits a linear model in four ways. The data are exact, so each must find the true weights.
randn("seed", 1);
x = randn(600, 200);
weights = randn(200, 3);
y = x * weights;
gram = x' * x;
moments = x' * y;
[q, r] = qr(x, 0);
for fit = {gram \ moments, inv(gram) * moments, x(1:200, :) \ y(1:200, :), r \ (q' * y)}
  printf("error %g\n", max(abs(fit{1}(:) - weights(:))));
end
