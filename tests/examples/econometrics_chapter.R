# Chapter 7: training and wages in a panel of workers
library(AER)
library(fixest)
set.seed(77)
G <- 150
d <- data.frame(id = rep(1:G, each = 5), year = rep(2011:2015, G))
n <- nrow(d)
ability <- rnorm(G)[d$id]
d$female <- rbinom(G, 1, 0.5)[d$id]
d$exper <- sample(1:25, G, replace = TRUE)[d$id] + d$year - 2011
d$voucher <- rbinom(n, 1, 0.4)
d$travel <- runif(n, 0, 4)
d$train <- 8 + 2 * d$voucher - 0.6 * d$travel + ability + rnorm(n)
d$lwage <- with(d, 2 + 0.04 * train + 0.04 * exper - 0.0007 * exper^2 -
  0.12 * female + 0.2 * ability + rnorm(n, sd = 0.1 + 0.008 * exper))
d$union <- rbinom(n, 1, pnorm(-0.8 + 0.04 * d$exper - 0.4 * d$female))
summary(d[, c("lwage", "train", "exper", "union")])
hist(exp(d$lwage), breaks = 30, main = "", xlab = "Hourly wage")

# 7.1 Robust and clustered errors
ols <- lm(lwage ~ train + exper + I(exper^2) + female, data = d)
summary(ols)
bptest(ols)
coeftest(ols, vcov = vcovHC(ols, type = "HC1"))
Vc <- vcovCL(ols, cluster = ~ id)
coeftest(ols, vcov = Vc, df = G - 1)
coefci(ols, vcov = Vc, df = G - 1)
ses <- sapply(list(iid = vcov(ols), HC3 = vcovHC(ols), cluster = Vc),
              function(V) sqrt(diag(V)))
round(ses, 4)

# 7.2 Joint tests and the peak of the wage profile
linearHypothesis(ols, c("exper = 0", "I(exper^2) = 0"), vcov. = Vc)
waldtest(ols, . ~ . - female - train, vcov = Vc)
resettest(ols, power = 2:3)
deltaMethod(ols, "-b2 / (2 * b3)", parameterNames = paste0("b", 0:4), vcov. = Vc)

# 7.3 Instruments: vouchers were drawn by lottery
first <- lm(train ~ voucher + travel + exper + I(exper^2) + female, data = d)
linearHypothesis(first, c("voucher", "travel"), vcov. = vcovCL(first, ~ id))
iv <- ivreg(lwage ~ train + exper + I(exper^2) + female |
              voucher + travel + exper + I(exper^2) + female, data = d)
summary(iv, diagnostics = TRUE)
coeftest(iv, vcov = vcovCL(iv, cluster = d$id))
d$vhat <- resid(first)
control <- update(ols, . ~ . + vhat)
coeftest(control, vcov = vcovCL, cluster = ~ id)["vhat", ]

# 7.4 Fixed effects
pooled <- feols(lwage ~ train + exper + I(exper^2) + female, d, cluster = ~ id)
fe <- feols(lwage ~ train + I(exper^2) | id + year, d, cluster = ~ id)
feiv <- feols(lwage ~ I(exper^2) | id + year | train ~ voucher + travel,
              d, cluster = ~ id)
summary(fe)
etable(pooled, fe, feiv)
lsdv <- lm(lwage ~ train + I(exper^2) + factor(id) + factor(year), data = d)
all.equal(coef(lsdv)["train"], coef(fe)["train"])
est <- sapply(list(OLS = ols, IV = iv, FE = fe), function(m) coef(m)[["train"]])
round(est, 4)
barplot(est, ylab = "Return to training")
abline(h = 0.04, lty = 2)

# 7.5 Union membership
lpm <- lm(union ~ exper + female, data = d)
probit <- glm(union ~ exper + female, family = binomial("probit"), data = d)
logit <- update(probit, family = binomial)
summary(probit)
round(cbind(LPM = coef(lpm), Probit = coef(probit), Logit = coef(logit)), 3)
mean(dnorm(predict(probit))) * coef(probit)["exper"]
mean(predict(probit, transform(d, female = 1), type = "response") -
       predict(probit, transform(d, female = 0), type = "response"))
null <- update(probit, . ~ 1)
lrtest(null, probit)
1 - as.numeric(logLik(probit) / logLik(null))
table(actual = d$union, predicted = as.integer(fitted(probit) > 0.5))

# 7.6 Serial correlation in a quarterly wage equation
u <- numeric(120)
for (t in 2:120) u[t] <- 0.6 * u[t - 1] + rnorm(1, sd = 0.5)
macro <- data.frame(unemp = 6 + 1.5 * sin(1:120 / 8) + rnorm(120, sd = 0.4))
macro$growth <- 6 - 0.5 * macro$unemp + u
phillips <- lm(growth ~ unemp, data = macro)
dwtest(phillips)
bgtest(phillips, order = 4)
coeftest(phillips, vcov = NeweyWest(phillips, lag = 4, prewhite = FALSE))
e <- resid(phillips)
rho <- unname(coef(lm(e[-1] ~ 0 + e[-120])))
rho
quasi.diff <- macro[-1, ] - rho * macro[-120, ]
coeftest(lm(growth ~ unemp, data = quasi.diff))
par(mfrow = c(1, 2))
plot(e, type = "l", xlab = "Quarter", ylab = "Residual")
abline(h = 0, col = "grey")
plot(e[-120], e[-1], xlab = "Lagged residual", ylab = "Residual")
abline(0, rho, col = "red")

# Exercise: how often does each test reject a true null with AR(1) errors?
reject <- replicate(100, {
  y <- as.numeric(stats::filter(rnorm(120), 0.6, method = "recursive"))
  m <- lm(y ~ unemp, data = macro)
  c(usual = coeftest(m)[2, 4],
    HAC = coeftest(m, vcov = NeweyWest(m, lag = 4))[2, 4]) < 0.05
})
rowMeans(reject)

# Exercise: clustered inference for the binary models
coeftest(probit, vcov = vcovCL, cluster = ~ id)
exp(cbind(OR = coef(logit), coefci(logit, vcov = vcovCL, cluster = ~ id)))
