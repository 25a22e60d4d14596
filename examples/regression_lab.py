# Lab: choosing and assessing a model for apartment rents
import numpy as np
import pandas as pd

from pylm import *

set_seed(314)
n = 240
area = np.round(rnorm(n, 75, 18))
rooms = np.maximum(1, np.round(area / 25 + rnorm(n, sd=0.6)))
age = sample(seq(0, 80), n, replace=True)
dist = np.round(runif(n, 0.5, 15), 1)
storey = rpois(n, 3)
noise = np.round(rnorm(n, 55, 6))
lift = factor(sample(c("no", "yes"), n, replace=True))
rent = 500 + 9 * area - 2 * age - 55 * dist + 2.2 * dist**2 + 60 * (lift == "yes") + rnorm(n, sd=90)
flats = data_frame(rent, area, rooms, age, dist, storey, noise, lift)
rprint(flats.shape)
rprint(summary(flats))
rprint(round(cor(flats.drop(columns="lift")), 2))
pairs(flats[["rent", "area", "age", "dist"]])

# Least squares
fit1 = lm("rent ~ area", data=flats)
rprint(confint(fit1))
rprint(predict(fit1, data_frame(area=c(50, 75, 100)), interval="prediction"))
plot("rent ~ area", data=flats, pch=20)
abline(fit1, col="red", lwd=2)
full = lm("rent ~ . + I(dist^2)", data=flats)
rprint(summary(full))
rprint(anova(fit1, full))

# Best subsets and stepwise search
best = regsubsets("rent ~ . + I(dist^2)", data=flats, nvmax=8)
bs = summary(best)
rprint(bs)
rprint(data_frame(size=seq(1, 8), adjr2=bs.adjr2, cp=bs.cp, bic=bs.bic))
par(mfrow=c(1, 2))
plot(bs.cp, type="b", xlab="Size", ylab="Cp")
plot(bs.bic, type="b", xlab="Size", ylab="BIC")
points(which_min(bs.bic), min(bs.bic), col="red", pch=19)
par(mfrow=c(1, 1))
plot(best, scale="bic")
rprint(coef(best, which_min(bs.bic)))
fwd = regsubsets(formula(full), data=flats, method="forward")
rprint(coef(fwd, 4))
chosen = step(full, k=np.log(n), trace=0)
rprint(formula(chosen))
rprint(AIC(fit1, chosen, full))

# A validation set: the search sees only the training rows
X = model_matrix(full)


def holdout_mse(rows):
    search = regsubsets("rent ~ . + I(dist^2)", data=flats.iloc[rows - 1], nvmax=8)
    rest = np.delete(np.arange(n), rows - 1)

    def mse(size):
        b = coef(search, size)
        return mean((flats["rent"].iloc[rest] - X.iloc[rest][b.index] @ b) ** 2)

    return [mse(size) for size in range(1, 9)]


train = sample(n, 160)
val = holdout_mse(train)
rprint(np.round(val))
rprint(which_min(val))
trained = update(chosen, subset="train")
rprint(np.sqrt(mean((flats["rent"] - predict(trained, flats)).drop(train - 1) ** 2)))

# Ten-fold cross-validation and the one-standard-error rule
fold = sample(rep(seq(1, 10), length_out=n))
err = pd.DataFrame(np.nan, index=range(10), columns=[str(k) for k in range(1, 9)])
for k in range(1, 11):
    err.iloc[k - 1] = holdout_mse(which(fold != k))
cv = err.mean()
se = err.apply(sd) / np.sqrt(10)
rprint(round(rbind(cv, se)))
rprint(min(which(cv <= min(cv) + se.iloc[which_min(cv) - 1].item())))
plot(seq(1, 8), cv, type="b", ylim=c(min(cv - se), max(cv + se)), xlab="Size")
arrows(seq(1, 8), cv - se, seq(1, 8), cv + se, angle=90, code=3, length=0.04)
lines(seq(1, 8), val, col="blue", lty=2)
legend("topright", c("10-fold", "Validation"), col=c("black", "blue"), lty=seq(1, 2))

# How curved is the effect of distance?
cv_degree = np.zeros(4)
for d in range(1, 5):
    g = glm("rent ~ area + age + lift + poly(dist, d)", data=flats)
    cv_degree[d - 1] = cv_glm(flats, g, K=10).delta[0]
rprint(cv_degree)
rprint(mean((resid(chosen) / (1 - hatvalues(chosen))) ** 2))


# Bootstrap the coefficients and a ratio of two of them
def stat(data, i):
    b = coef(lm("rent ~ area + age + lift + dist + I(dist^2)", data=data.iloc[i - 1]))
    return c(b, lift_m2=b["liftyes"] / b["area"])


out = boot(flats, stat, R=499)
rprint(out)
rprint(boot_ci(out, index=7, type=c("norm", "basic", "perc")))
hist(out.t[:, 6], breaks=25, main="Value of a lift", xlab="Square metres")
abline(v=quantile(out.t[:, 6], c(0.025, 0.975)), lty=2)
print("Bootstrap SE:", round(sd(out.t[:, 6]), 3), "")


# Resampling residuals instead of cases
def resampled_coef():
    star = flats.copy()
    star["rent"] = fitted(chosen) + sample(resid(chosen), replace=True)
    return coef(lm(formula(chosen), data=star))


res_coef = [resampled_coef() for _ in range(300)]
rprint(
    round(
        data_frame(
            formula=coef(summary(chosen)).iloc[:, 1], bootstrap=pd.DataFrame(res_coef).apply(sd)
        ),
        3,
    )
)
plot(fitted(chosen), flats["rent"], xlab="Fitted rent", ylab="Observed rent")
abline(0, 1, lty=2)
