# Chapter 7: training and wages in a panel of workers
import numpy as np
import pandas as pd
from scipy.signal import lfilter

from pylm import *

set_seed(77)
G = 150
d = data_frame(id=np.repeat(np.arange(1, G + 1), 5), year=rep(seq(2011, 2015), G))
n = len(d)
ability = rnorm(G)[d["id"] - 1]
d["female"] = rbinom(G, 1, 0.5)[d["id"] - 1]
d["exper"] = sample(seq(1, 25), G, replace=True)[d["id"] - 1] + d["year"] - 2011
d["voucher"] = rbinom(n, 1, 0.4)
d["travel"] = runif(n, 0, 4)
d["train"] = 8 + 2 * d["voucher"] - 0.6 * d["travel"] + ability + rnorm(n)
d["lwage"] = (
    2
    + 0.04 * d["train"]
    + 0.04 * d["exper"]
    - 0.0007 * d["exper"] ** 2
    - 0.12 * d["female"]
    + 0.2 * ability
    + rnorm(n, sd=0.1 + 0.008 * d["exper"])
)
d["union"] = rbinom(n, 1, pnorm(-0.8 + 0.04 * d["exper"] - 0.4 * d["female"]))
print(summary(d[["lwage", "train", "exper", "union"]]))
hist(np.exp(d["lwage"]), breaks=30, main="", xlab="Hourly wage")

# 7.1 Robust and clustered errors
ols = lm("lwage ~ train + exper + I(exper^2) + female", data=d)
print(summary(ols))
print(bptest(ols))
print(coeftest(ols, vcov=vcovHC(ols, type="HC1")))
Vc = vcovCL(ols, cluster="~ id")
print(coeftest(ols, vcov=Vc, df=G - 1))
rprint(coefci(ols, vcov=Vc, df=G - 1))
covariances = {"iid": vcov(ols), "HC3": vcovHC(ols), "cluster": Vc}
ses = cbind({name: np.sqrt(diag(V)) for name, V in covariances.items()})
rprint(round(ses, 4))

# 7.2 Joint tests and the peak of the wage profile
print(linearHypothesis(ols, c("exper = 0", "I(exper^2) = 0"), vcov_=Vc))
print(waldtest(ols, ". ~ . - female - train", vcov=Vc))
print(resettest(ols, power=seq(2, 3)))
print(deltaMethod(ols, "-b2 / (2 * b3)", parameterNames=[f"b{i}" for i in range(5)], vcov_=Vc))

# 7.3 Instruments: vouchers were drawn by lottery
first = lm("train ~ voucher + travel + exper + I(exper^2) + female", data=d)
print(linearHypothesis(first, c("voucher", "travel"), vcov_=vcovCL(first, "~ id")))
iv = ivreg(
    """lwage ~ train + exper + I(exper^2) + female |
                voucher + travel + exper + I(exper^2) + female""",
    data=d,
)
print(summary(iv, diagnostics=True))
print(coeftest(iv, vcov=vcovCL(iv, cluster=d["id"])))
d["vhat"] = resid(first)
control = update(ols, ". ~ . + vhat")
rprint(coeftest(control, vcov=vcovCL, cluster="~ id").loc["vhat"])

# 7.4 Fixed effects
pooled = feols("lwage ~ train + exper + I(exper^2) + female", d, cluster="~ id")
fe = feols("lwage ~ train + I(exper^2) | id + year", d, cluster="~ id")
feiv = feols("lwage ~ I(exper^2) | id + year | train ~ voucher + travel", d, cluster="~ id")
print(summary(fe))
print(etable(pooled, fe, feiv))
lsdv = lm("lwage ~ train + I(exper^2) + factor(id) + factor(year)", data=d)
rprint(np.isclose(coef(lsdv)["train"], coef(fe)["train"], rtol=1.5e-8, atol=0))
est = c(**{name: coef(m)["train"] for name, m in {"OLS": ols, "IV": iv, "FE": fe}.items()})
rprint(round(est, 4))
barplot(est, ylab="Return to training")
abline(h=0.04, lty=2)

# 7.5 Union membership
lpm = lm("union ~ exper + female", data=d)
probit = glm("union ~ exper + female", family=binomial("probit"), data=d)
logit = update(probit, family=binomial)
print(summary(probit))
rprint(round(cbind(LPM=coef(lpm), Probit=coef(probit), Logit=coef(logit)), 3))
rprint(mean(dnorm(predict(probit))) * coef(probit)[["exper"]])
rprint(
    mean(
        predict(probit, d.assign(female=1), type="response")
        - predict(probit, d.assign(female=0), type="response")
    )
)
null = update(probit, ". ~ 1")
print(lrtest(null, probit))
rprint(1 - float(logLik(probit) / logLik(null)))
rprint(
    pd.crosstab(
        d["union"], (fitted(probit) > 0.5).astype(int), rownames=["actual"], colnames=["predicted"]
    )
)

# 7.6 Serial correlation in a quarterly wage equation
u = np.zeros(120)
for t in range(1, 120):
    u[t] = 0.6 * u[t - 1] + rnorm(1, sd=0.5)
macro = data_frame(unemp=6 + 1.5 * np.sin(seq(1, 120) / 8) + rnorm(120, sd=0.4))
macro["growth"] = 6 - 0.5 * macro["unemp"] + u
phillips = lm("growth ~ unemp", data=macro)
print(dwtest(phillips))
print(bgtest(phillips, order=4))
print(coeftest(phillips, vcov=NeweyWest(phillips, lag=4, prewhite=False)))
e = resid(phillips)
rho = coef(lm("e[-1] ~ 0 + e[-120]")).item()
rprint(rho)
# Without .to_numpy(), the rows pair by label and nothing is lagged.
quasi_diff = macro.iloc[1:] - rho * macro.iloc[:-1].to_numpy()
print(coeftest(lm("growth ~ unemp", data=quasi_diff)))
par(mfrow=c(1, 2))
plot(e, type="l", xlab="Quarter", ylab="Residual")
abline(h=0, col="grey")
plot(e.iloc[:-1], e.iloc[1:], xlab="Lagged residual", ylab="Residual")
abline(0, rho, col="red")


# Exercise: how often does each test reject a true null with AR(1) errors?
def rejects():
    y = lfilter([1], [1, -0.6], rnorm(120))
    m = lm("y ~ unemp", data=macro.assign(y=y))
    return (
        c(usual=coeftest(m).iloc[1, 3], HAC=coeftest(m, vcov=NeweyWest(m, lag=4)).iloc[1, 3]) < 0.05
    )


reject = pd.DataFrame([rejects() for _ in range(100)]).T
rprint(reject.mean(axis=1))

# Exercise: clustered inference for the binary models
print(coeftest(probit, vcov=vcovCL, cluster="~ id"))
rprint(np.exp(cbind({"OR": coef(logit)}, coefci(logit, vcov=vcovCL, cluster="~ id"))))
