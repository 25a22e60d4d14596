# Falls on hospital wards: does a prevention programme lower the rate?
import numpy as np

from pylm import *

set_seed(2208)
n = 180
wards = data_frame(
    type=factor(
        sample(c("surgical", "medical", "rehab"), n, replace=True),
        levels=c("surgical", "medical", "rehab"),
    ),
    arm=gl(2, n / 2, labels=c("usual", "programme")),
    age=np.round(runif(n, 55, 85)),
    days=np.round(runif(n, 600, 4000)),
)
eta = (
    -5.8
    + c(0, 0.4, 0.7)[wards["type"].cat.codes]
    - 0.3 * (wards["arm"] == "programme")
    + 0.03 * (wards["age"] - 70)
)
wards["falls"] = rnbinom(n, mu=wards["days"] * np.exp(eta), size=4)
wards["rate"] = 1000 * wards["falls"] / wards["days"]
rprint(summary(wards))

# Crude rates per 1000 bed-days
totals = wards.groupby("arm", as_index=False)[["falls", "days"]].sum()
rprint(totals.assign(rate=round(1000 * totals["falls"] / totals["days"], 2)))
rprint(poisson_test(totals["falls"][::-1], totals["days"][::-1]))
rprint(wards.groupby("type")["falls"].agg(lambda y: round(var(y) / mean(y), 1)))
par(mfrow=c(1, 2))
hist(wards["falls"], breaks=20, col="grey", main="", xlab="Falls")
boxplot("rate ~ arm", data=wards, ylab="Falls per 1000 bed-days")

# Poisson regression with an offset
pois = glm("falls ~ arm + type + I(age - 70) + offset(log(days))", family=poisson, data=wards)
rprint(summary(pois))
rprint(anova(pois, test="Chisq"))
phi = np.sum(residuals(pois, type="pearson") ** 2.0) / df_residual(pois)
print("Pearson dispersion:", round(phi, 2), "")
rprint(pchisq(deviance(pois), df_residual(pois), lower_tail=False))
rprint(dispersiontest(pois, trafo=2))

# Three ways to allow for overdispersion
qp = update(pois, family=quasipoisson)
rprint(summary(qp))
rprint(drop1(qp, test="F"))
rprint(coeftest(pois, vcov=sandwich))
nb = glm_nb("falls ~ arm + type + I(age - 70) + offset(log(days))", data=wards)
rprint(summary(nb))
rprint(AIC(pois, nb))
lr = 2 * float(logLik(nb) - logLik(pois))
rprint(pchisq(lr, 1, lower_tail=False) / 2)  # the null lies on the boundary
fits = {"poisson": pois, "quasi": qp, "negbin": nb}
rprint(round(cbind({name: np.sqrt(diag(vcov(m))) for name, m in fits.items()}), 4))
rprint(anova(nb, update(nb, ". ~ . + arm:type")))
curved = glm_nb("falls ~ arm + type + ns(age, 3) + offset(log(days))", data=wards)
rprint(lrtest(nb, curved))

# Rate ratios
rprint(round(np.exp(cbind({"RR": coef(nb)}, confint(nb))), 3))
rprint(tidy(qp, exponentiate=True, conf_int=True))
em = emmeans(nb, "~ type", offset=np.log(1000), type="response")
rprint(em)
rprint(pairs(em, reverse=True))

# Observed and expected frequencies
breaks = c(-1, 2, 5, 10, 20, np.inf)
observed = cut(wards["falls"], breaks).value_counts().sort_index()
e_pois = diff([np.sum(ppois(k, fitted(pois))) for k in breaks])
e_nb = diff([np.sum(pnbinom(k, mu=fitted(nb), size=nb.theta)) for k in breaks])
rprint(round(rbind(observed, {"e.pois": e_pois, "e.nb": e_nb}), 1))
for m in [pois, nb]:
    plot(predict(m), rstandard(m), main=m.family.family, ylim=c(-5, 5))
    abline(h=c(-2, 0, 2), lty=c(3, 1, 3))

# Predictions for a medical ward, with bands made on the log scale
grid = expand_grid(age=seq(55, 85), arm=levels(wards["arm"]), type="medical", days=1000)
p = predict(nb, grid, se_fit=True)
grid["fit"] = np.exp(p.fit)
grid["lo"] = np.exp(p.fit - 1.96 * p.se_fit)
grid["hi"] = np.exp(p.fit + 1.96 * p.se_fit)
rprint(grid[grid["age"].isin(c(60, 70, 80))], digits=3, row_names=False)
cols = c(usual="firebrick", programme="steelblue")
par(mfrow=c(1, 1))
plot(
    "rate ~ age",
    data=wards,
    subset='type == "medical"',
    col="cols[arm]",
    pch=16,
    xlab="Mean patient age",
    ylab="Falls per 1000 bed-days",
)
for a in cols.index:
    g = grid[grid["arm"] == a]
    polygon(
        c(g["age"], g["age"][::-1]),
        c(g["lo"], g["hi"][::-1]),
        col=adjustcolor(cols[a], 0.2),
        border=np.nan,
    )
    lines(g["age"], g["fit"], col=cols[a], lwd=2)
legend("topleft", cols.index, col=cols, lwd=2, bty="n")

# Are falls proportional to bed-days? The coefficient should be near one
free = glm_nb("falls ~ arm + type + I(age - 70) + log(days)", data=wards)
rprint(confint_default(free).loc["log(days)"])

# Falls averted if the usual-care wards adopted the programme
usual = wards[wards["arm"] == "usual"]
now = predict(nb, usual, type="response")
usual["arm"] = "programme"
after = predict(nb, usual, type="response")
rprint(round((now - after).groupby(usual["type"]).sum()))
print(f"Expected falls: {np.sum(now):.0f} now, {np.sum(after):.0f} with the programme")
