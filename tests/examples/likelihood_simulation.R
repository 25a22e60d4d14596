# Wald and likelihood intervals for the shape of a gamma distribution
library(stats4)
set.seed(909)
true <- c(shape = 2.5, rate = 0.5)
y <- rgamma(40, true["shape"], true["rate"])
summary(y)
start <- c(shape = mean(y)^2 / var(y), rate = mean(y) / var(y))
start

# One sample: optimise on the log scale
nll <- function(theta, y) {
  -sum(dgamma(y, exp(theta[1]), exp(theta[2]), log = TRUE))
}
opt <- optim(log(start), nll, y = y, method = "BFGS", hessian = TRUE)
opt$convergence
est <- exp(opt$par)
V <- solve(opt$hessian)
se <- est * sqrt(diag(V))
round(cbind(est, se, lower = est - 1.96 * se, upper = est + 1.96 * se), 3)
cov2cor(V)
hist(y, freq = FALSE, breaks = 10, main = "Repair times", xlab = "Hours")
curve(dgamma(x, est[1], est[2]), add = TRUE, lwd = 2)
curve(dgamma(x, true[1], true[2]), add = TRUE, lty = 2)
legend("topright", c("Fitted", "True"), lty = 1:2, lwd = 2:1)

# The same with mle() and fitdistr()
fit <- mle(function(lshape = 1, lrate = -1) nll(c(lshape, lrate), y),
           method = "BFGS", nobs = length(y))
summary(fit)
vcov(fit)
exp(confint(fit))
c(AIC = AIC(fit), BIC = BIC(fit))
MASS::fitdistr(y, "gamma", lower = 0.001)
lr <- 2 * (-opt$value - sum(dexp(y, 1 / mean(y), log = TRUE)))
cat("Test of exponentiality: LR =", round(lr, 2), "p =",
    format.pval(pchisq(lr, 1, lower.tail = FALSE), digits = 3), "\n")

# The likelihood surface and the profile
shapes <- seq(0.8, 6, length.out = 60)
rates <- seq(0.1, 1.4, length.out = 60)
surface <- outer(shapes, rates, Vectorize(function(a, b) nll(log(c(a, b)), y)))
par(mfrow = c(1, 2))
contour(shapes, rates, 2 * (surface - opt$value),
        levels = qchisq(c(0.5, 0.95, 0.99), 2), labels = c("50%", "95%", "99%"),
        xlab = expression(alpha), ylab = expression(lambda))
points(est[1], est[2], pch = 19)
text(est[1], est[2], "MLE", pos = 4)
prof <- function(a, y) sum(dgamma(y, a, a / mean(y), log = TRUE))
plot(shapes, sapply(shapes, prof, y = y) + opt$value, type = "l",
     xlab = expression(alpha), ylab = "Relative profile log-likelihood")
abline(h = -qchisq(0.95, 1) / 2, lty = 2)

# Three intervals from one sample
intervals <- function(y) {
  top <- optimize(prof, c(0.05, 100), y = y, maximum = TRUE)
  a <- top$maximum
  s <- 1 / sqrt(length(y) * (trigamma(a) - 1 / a))
  gap <- function(x) 2 * (top$objective - prof(x, y)) - qchisq(0.95, 1)
  z <- qnorm(c(0.025, 0.975))
  c(est = a, wald = a + z * s, log = a * exp(z * s / a),
    profile1 = uniroot(gap, c(a / 20, a))$root,
    profile2 = uniroot(gap, c(a, 20 * a))$root)
}
round(intervals(y), 3)

# The simulation
B <- 400
sizes <- c(10, 25, 100)
results <- NULL
draws <- list()
for (n in sizes) {
  sim <- t(replicate(B, intervals(rgamma(n, true[1], true[2]))))
  draws[[as.character(n)]] <- sim[, "est"]
  for (m in c("wald", "log", "profile")) {
    lo <- sim[, paste0(m, 1)]
    hi <- sim[, paste0(m, 2)]
    results <- rbind(results, data.frame(n = n, method = m,
      coverage = mean(lo < true[1] & true[1] < hi), width = median(hi - lo)))
  }
}
results$mcse <- with(results, sqrt(coverage * (1 - coverage) / B))
print(results, digits = 3)
round(sapply(draws, function(a) {
  c(bias = mean(a) - true[[1]], sd = sd(a), rmse = sqrt(mean((a - true[[1]])^2)))
}), 3)
cover <- xtabs(coverage ~ n + method, results)
cover
binom.test(round(B * cover["10", "log"]), B, p = 0.95)
boxplot(draws, log = "y", xlab = "n", ylab = "Estimated shape")
abline(h = true[1], col = "red")
matplot(sizes, unclass(cover), type = "b", pch = 1:3, lty = 1, col = 1:3,
        log = "x", ylim = c(0.85, 1), xlab = "n", ylab = "Coverage")
abline(h = 0.95, lty = 3)
legend("bottomright", colnames(cover), pch = 1:3, col = 1:3)

# Wilks' theorem in a small sample
W <- replicate(B, {
  x <- rgamma(10, true[1], true[2])
  top <- optimize(prof, c(0.05, 100), y = x, maximum = TRUE)
  2 * (top$objective - prof(true[[1]], x))
})
c(mean = mean(W), size = mean(W > qchisq(0.95, 1)))
qqplot(qchisq(ppoints(B), 1), W, xlab = "Chi-squared quantiles")
abline(0, 1)
hist(draws[["100"]], freq = FALSE, main = "n = 100", xlab = "Estimated shape")
curve(dnorm(x, 2.5, 1 / sqrt(100 * (trigamma(2.5) - 1 / 2.5))), add = TRUE)
