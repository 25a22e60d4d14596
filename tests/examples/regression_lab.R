# Lab: choosing and assessing a model for apartment rents
library(leaps)
library(boot)
set.seed(314)
n <- 240
area <- round(rnorm(n, 75, 18))
rooms <- pmax(1, round(area / 25 + rnorm(n, sd = 0.6)))
age <- sample(0:80, n, replace = TRUE)
dist <- round(runif(n, 0.5, 15), 1)
storey <- rpois(n, 3)
noise <- round(rnorm(n, 55, 6))
lift <- factor(sample(c("no", "yes"), n, replace = TRUE))
rent <- 500 + 9 * area - 2 * age - 55 * dist + 2.2 * dist^2 +
  60 * (lift == "yes") + rnorm(n, sd = 90)
flats <- data.frame(rent, area, rooms, age, dist, storey, noise, lift)
dim(flats)
summary(flats)
round(cor(flats[, -8]), 2)
pairs(flats[, c("rent", "area", "age", "dist")])

# Least squares
fit1 <- lm(rent ~ area, data = flats)
confint(fit1)
predict(fit1, data.frame(area = c(50, 75, 100)), interval = "prediction")
plot(rent ~ area, data = flats, pch = 20)
abline(fit1, col = "red", lwd = 2)
full <- lm(rent ~ . + I(dist^2), data = flats)
summary(full)
anova(fit1, full)

# Best subsets and stepwise search
best <- regsubsets(rent ~ . + I(dist^2), data = flats, nvmax = 8)
bs <- summary(best)
bs
data.frame(size = 1:8, adjr2 = bs$adjr2, cp = bs$cp, bic = bs$bic)
par(mfrow = c(1, 2))
plot(bs$cp, type = "b", xlab = "Size", ylab = "Cp")
plot(bs$bic, type = "b", xlab = "Size", ylab = "BIC")
points(which.min(bs$bic), min(bs$bic), col = "red", pch = 19)
par(mfrow = c(1, 1))
plot(best, scale = "bic")
coef(best, which.min(bs$bic))
fwd <- regsubsets(formula(full), data = flats, method = "forward")
coef(fwd, 4)
chosen <- step(full, k = log(n), trace = 0)
formula(chosen)
AIC(fit1, chosen, full)

# A validation set: the search sees only the training rows
X <- model.matrix(full)
holdout_mse <- function(rows) {
  search <- regsubsets(rent ~ . + I(dist^2), data = flats[rows, ], nvmax = 8)
  sapply(1:8, function(size) {
    b <- coef(search, size)
    mean((flats$rent[-rows] - X[-rows, names(b)] %*% b)^2)
  })
}
train <- sample(n, 160)
val <- holdout_mse(train)
round(val)
which.min(val)
trained <- update(chosen, subset = train)
sqrt(mean((flats$rent - predict(trained, flats))[-train]^2))

# Ten-fold cross-validation and the one-standard-error rule
fold <- sample(rep(1:10, length.out = n))
err <- matrix(NA, 10, 8, dimnames = list(NULL, 1:8))
for (k in 1:10) err[k, ] <- holdout_mse(which(fold != k))
cv <- colMeans(err)
se <- apply(err, 2, sd) / sqrt(10)
round(rbind(cv, se))
min(which(cv <= min(cv) + se[which.min(cv)]))
plot(1:8, cv, type = "b", ylim = range(cv - se, cv + se), xlab = "Size")
arrows(1:8, cv - se, 1:8, cv + se, angle = 90, code = 3, length = 0.04)
lines(1:8, val, col = "blue", lty = 2)
legend("topright", c("10-fold", "Validation"), col = c("black", "blue"), lty = 1:2)

# How curved is the effect of distance?
cv.degree <- numeric(4)
for (d in 1:4) {
  g <- glm(rent ~ area + age + lift + poly(dist, d), data = flats)
  cv.degree[d] <- cv.glm(flats, g, K = 10)$delta[1]
}
cv.degree
mean((resid(chosen) / (1 - hatvalues(chosen)))^2)

# Bootstrap the coefficients and a ratio of two of them
stat <- function(data, i) {
  b <- coef(lm(rent ~ area + age + lift + dist + I(dist^2), data = data[i, ]))
  c(b, lift.m2 = b[["liftyes"]] / b[["area"]])
}
out <- boot(flats, stat, R = 499)
out
boot.ci(out, index = 7, type = c("norm", "basic", "perc"))
hist(out$t[, 7], breaks = 25, main = "Value of a lift", xlab = "Square metres")
abline(v = quantile(out$t[, 7], c(0.025, 0.975)), lty = 2)
cat("Bootstrap SE:", round(sd(out$t[, 7]), 3), "\n")

# Resampling residuals instead of cases
res.coef <- replicate(300, {
  star <- flats
  star$rent <- fitted(chosen) + sample(resid(chosen), replace = TRUE)
  coef(lm(formula(chosen), data = star))
})
round(cbind(formula = coef(summary(chosen))[, 2],
            bootstrap = apply(res.coef, 1, sd)), 3)
plot(fitted(chosen), flats$rent, xlab = "Fitted rent", ylab = "Observed rent")
abline(0, 1, lty = 2)
