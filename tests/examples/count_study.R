# Falls on hospital wards: does a prevention programme lower the rate?
library(MASS)
library(lmtest)
library(sandwich)
library(emmeans)
library(splines)
set.seed(2208)
n <- 180
wards <- data.frame(
  type = factor(sample(c("surgical", "medical", "rehab"), n, replace = TRUE),
                levels = c("surgical", "medical", "rehab")),
  arm = gl(2, n / 2, labels = c("usual", "programme")),
  age = round(runif(n, 55, 85)),
  days = round(runif(n, 600, 4000))
)
eta <- with(wards, -5.8 + c(0, 0.4, 0.7)[type] - 0.3 * (arm == "programme") +
              0.03 * (age - 70))
wards$falls <- rnbinom(n, mu = wards$days * exp(eta), size = 4)
wards$rate <- 1000 * wards$falls / wards$days
summary(wards)

# Crude rates per 1000 bed-days
totals <- aggregate(cbind(falls, days) ~ arm, data = wards, sum)
transform(totals, rate = round(1000 * falls / days, 2))
poisson.test(rev(totals$falls), rev(totals$days))
with(wards, tapply(falls, type, function(y) round(var(y) / mean(y), 1)))
par(mfrow = c(1, 2))
hist(wards$falls, breaks = 20, col = "grey", main = "", xlab = "Falls")
boxplot(rate ~ arm, data = wards, ylab = "Falls per 1000 bed-days")

# Poisson regression with an offset
pois <- glm(falls ~ arm + type + I(age - 70) + offset(log(days)),
            family = poisson, data = wards)
summary(pois)
anova(pois, test = "Chisq")
phi <- sum(residuals(pois, type = "pearson")^2) / df.residual(pois)
cat("Pearson dispersion:", round(phi, 2), "\n")
pchisq(deviance(pois), df.residual(pois), lower.tail = FALSE)
AER::dispersiontest(pois, trafo = 2)

# Three ways to allow for overdispersion
qp <- update(pois, family = quasipoisson)
summary(qp)
drop1(qp, test = "F")
coeftest(pois, vcov = sandwich)
nb <- glm.nb(falls ~ arm + type + I(age - 70) + offset(log(days)), data = wards)
summary(nb)
AIC(pois, nb)
lr <- 2 * as.numeric(logLik(nb) - logLik(pois))
pchisq(lr, 1, lower.tail = FALSE) / 2  # the null lies on the boundary
round(sapply(list(poisson = pois, quasi = qp, negbin = nb),
             function(m) sqrt(diag(vcov(m)))), 4)
anova(nb, update(nb, . ~ . + arm:type))
curved <- glm.nb(falls ~ arm + type + ns(age, 3) + offset(log(days)), data = wards)
lrtest(nb, curved)

# Rate ratios
round(exp(cbind(RR = coef(nb), confint(nb))), 3)
broom::tidy(qp, exponentiate = TRUE, conf.int = TRUE)
em <- emmeans(nb, ~ type, offset = log(1000), type = "response")
em
pairs(em, reverse = TRUE)

# Observed and expected frequencies
breaks <- c(-1, 2, 5, 10, 20, Inf)
observed <- table(cut(wards$falls, breaks))
e.pois <- diff(sapply(breaks, function(k) sum(ppois(k, fitted(pois)))))
e.nb <- diff(sapply(breaks, function(k) {
  sum(pnbinom(k, mu = fitted(nb), size = nb$theta))
}))
round(rbind(observed, e.pois, e.nb), 1)
for (m in list(pois, nb)) {
  plot(predict(m), rstandard(m), main = family(m)$family, ylim = c(-5, 5))
  abline(h = c(-2, 0, 2), lty = c(3, 1, 3))
}

# Predictions for a medical ward, with bands made on the log scale
grid <- expand.grid(age = 55:85, arm = levels(wards$arm),
                    type = "medical", days = 1000)
p <- predict(nb, grid, se.fit = TRUE)
grid$fit <- exp(p$fit)
grid$lo <- exp(p$fit - 1.96 * p$se.fit)
grid$hi <- exp(p$fit + 1.96 * p$se.fit)
print(subset(grid, age %in% c(60, 70, 80)), digits = 3, row.names = FALSE)
cols <- c(usual = "firebrick", programme = "steelblue")
par(mfrow = c(1, 1))
plot(rate ~ age, data = wards, subset = type == "medical", col = cols[arm],
     pch = 16, xlab = "Mean patient age", ylab = "Falls per 1000 bed-days")
for (a in names(cols)) {
  g <- grid[grid$arm == a, ]
  polygon(c(g$age, rev(g$age)), c(g$lo, rev(g$hi)),
          col = adjustcolor(cols[a], 0.2), border = NA)
  lines(g$age, g$fit, col = cols[a], lwd = 2)
}
legend("topleft", names(cols), col = cols, lwd = 2, bty = "n")

# Are falls proportional to bed-days? The coefficient should be near one
free <- glm.nb(falls ~ arm + type + I(age - 70) + log(days), data = wards)
confint.default(free)["log(days)", ]

# Falls averted if the usual-care wards adopted the programme
usual <- subset(wards, arm == "usual")
now <- predict(nb, usual, type = "response")
usual$arm[] <- "programme"
after <- predict(nb, usual, type = "response")
round(tapply(now - after, usual$type, sum))
cat(sprintf("Expected falls: %.0f now, %.0f with the programme\n",
            sum(now), sum(after)))
