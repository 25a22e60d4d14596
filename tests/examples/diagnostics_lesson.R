# Lesson: checking a regression of ozone on the weather
air <- na.omit(airquality)
fit <- lm(Ozone ~ Solar.R + Wind + Temp, data = air)
summary(fit)
par(mfrow = c(2, 2))
plot(fit)
par(mfrow = c(1, 1))
hist(resid(fit), freq = FALSE, breaks = 15, col = "lightgrey",
     main = "Residuals", xlab = "Ozone (ppb)")
curve(dnorm(x, 0, sigma(fit)), add = TRUE, col = "red", lwd = 2)
lines(density(resid(fit)), lty = 2)
legend("topright", c("Normal", "Kernel"), col = c("red", "black"), lty = 1:2)

# Leverage and influence
library(car)
library(MASS)
library(lmtest)
n <- nobs(fit)
p <- length(coef(fit))
infl <- data.frame(hat = hatvalues(fit), student = rstudent(fit),
                   cook = cooks.distance(fit), dffits = dffits(fit))
round(head(infl[order(-infl$cook), ]), 3)
which(hatvalues(fit) > 2 * p / n)
summary(influence.measures(fit))
outlierTest(fit)
worst <- which.max(infl$cook)
air[worst, ]
round(dfbetas(fit)[worst, ], 2)
compareCoefs(fit, update(fit, subset = -worst))
par(mfrow = c(1, 2))
plot(infl$cook, type = "h", ylab = "Cook's distance")
abline(h = 4 / (n - p), lty = 2)
plot(infl$hat, infl$student, cex = 0.5 + 5 * sqrt(infl$cook),
     xlab = "Leverage", ylab = "Studentized residual")
text(infl$hat[worst], infl$student[worst], rownames(air)[worst], pos = 2)
avPlots(fit)

# Collinearity: harmless here until we add an uncentred square
round(cor(air[, 2:4]), 2)
vif(fit)
vif(update(fit, . ~ . + I(Temp^2)))
air$Tc <- air$Temp - mean(air$Temp)
vif(lm(Ozone ~ Solar.R + Wind + Tc + I(Tc^2), data = air))
vif(update(fit, . ~ . + factor(Month)))
kappa(scale(model.matrix(fit)[, -1]), exact = TRUE)

# Formal tests
shapiro.test(rstandard(fit))
ncvTest(fit)
bptest(fit)
resettest(fit)
dwtest(fit)
crPlots(fit)

# Transformations
par(mfrow = c(1, 1))
bc <- boxcox(fit, lambda = seq(-0.25, 0.75, 0.01))
bc$x[which.max(bc$y)]
range(bc$x[bc$y > max(bc$y) - qchisq(0.95, 1) / 2])
summary(powerTransform(fit))
logfit <- lm(log(Ozone) ~ Solar.R + log(Wind) + Temp, data = air)
cubefit <- update(logfit, I(Ozone^(1/3)) ~ .)
summary(logfit)
anova(logfit, update(logfit, . ~ . + I(Tc^2) + factor(Month)))
models <- list(raw = fit, log = logfit, cube = cubefit)
checks <- sapply(models, function(m) {
  c(shapiro = shapiro.test(resid(m))$p.value, ncv = ncvTest(m)$p)
})
signif(checks, 3)
par(mfrow = c(1, 3))
for (name in names(models)) {
  qqnorm(rstandard(models[[name]]), main = name)
  abline(0, 1, col = "red")
}
day <- data.frame(Solar.R = 200, Wind = 8, Temp = c(70, 80, 90))
exp(predict(logfit, day, interval = "prediction"))

# Robust fits
huber <- rlm(formula(logfit), data = air)
summary(huber)
bisq <- update(huber, psi = psi.bisquare)
lad <- quantreg::rq(formula(logfit), data = air)
round(cbind(OLS = coef(logfit), Huber = coef(huber),
            Bisquare = coef(bisq), LAD = coef(lad)), 4)
low <- order(huber$w)[1:5]
cbind(air[low, 1:4], weight = round(huber$w[low], 2))
par(mfrow = c(1, 2))
plot(huber$w, pch = 20, ylab = "Huber weight")
text(low, huber$w[low], rownames(air)[low], pos = 4, cex = 0.7)
plot(log(Ozone) ~ Temp, data = air)
abline(lm(log(Ozone) ~ Temp, data = air))
abline(rlm(log(Ozone) ~ Temp, data = air), col = "blue", lty = 2)
lines(lowess(air$Temp, log(air$Ozone)), col = "red", lty = 3)
legend("bottomright", c("OLS", "Huber", "Lowess"), lty = 1:3,
       col = c("black", "blue", "red"), bty = "n")

# Do the conclusions rest on the most outlying day?
odd <- which.max(abs(rstudent(logfit)))
final <- update(logfit, data = air[-odd, ])
round(cbind(confint(logfit), confint(final)), 4)
shapiro.test(resid(final))
coeftest(logfit, vcov = sandwich::vcovHC)
boxplot(resid(final) ~ air$Month[-odd], names = month.abb[5:9],
        xlab = "", ylab = "Residual")
abline(h = 0, lty = 2)
plot(final, which = 4)
