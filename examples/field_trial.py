# Barley trial: irrigation on whole plots, nitrogen on subplots, five blocks
import numpy as np
import pandas as pd

from pylm import *

set_seed(1962)
trial = expand_grid(
    nitro=c(0, 40, 80, 120), water=c("none", "early", "full"), block=[f"B{i}" for i in range(1, 6)]
)
trial["N"] = factor(trial["nitro"])
trial["plot"] = interaction(trial["block"], trial["water"])
water, block, unit = (trial[name].cat.codes for name in ["water", "block", "plot"])
trial["yield"] = np.round(
    42
    + c(0, 4, 7)[water]
    + c(0.13, 0.17, 0.21)[water] * trial["nitro"]
    - 0.0007 * trial["nitro"] ** 2.0
    + rnorm(5, sd=3)[block]
    + rnorm(15, sd=2)[unit]
    + rnorm(60, sd=1.7),
    1,
)
# R's str(trial) has no counterpart; trial.info() is the nearest.
rprint(trial.head(8))
rprint(pd.crosstab(trial["water"], trial["N"]))
rprint(replications("yield ~ block + water * N", trial))

# Tables of means and first pictures
cell = trial.groupby(["water", "N"])["yield"].mean().unstack()
margins = trial.pivot_table("yield", "water", "N", margins=True, margins_name="mean")
rprint(round(margins.rename_axis(columns=None), 2))
rprint(trial.groupby("water")["yield"].agg([mean, sd]).add_prefix("yield.").reset_index())
rprint(trial.pivot_table("yield", ["block", "water"], "N", aggfunc="sum"))
par(mfrow=c(1, 2))
boxplot("yield ~ water", trial, col="lightblue", ylab="Yield (dt/ha)")
boxplot("yield ~ N", trial, col="lightgreen", xlab="Nitrogen (kg/ha)")
par(mfrow=c(1, 1))
interaction_plot(
    trial["N"],
    trial["water"],
    trial["yield"],
    type="b",
    pch=seq(1, 3),
    xlab="N",
    ylab="mean of  yield",
    trace_label="water",
)

# Orthogonal contrasts, planned before sowing
trial["water"] = C(trial["water"], cbind(irrigated=c(-2, 1, 1), amount=c(0, -1, 1)))
trial["N"] = C(trial["N"], contr_poly(4))
rprint(contrasts(trial["water"]))
fit = aov("yield ~ water * N + Error(block / water)", data=trial)
rprint(fit)
rprint(summary(fit))
rprint(
    summary(fit, split={"water": {"irrigated": 1, "amount": 2}, "N": {"linear": 1, "quadratic": 2}})
)
rprint(model_tables(fit, type="means"))
rprint(model_tables(fit, type="effects", se=True))

# Ignoring the whole plots tests irrigation against the wrong error
wrong = aov("yield ~ block + water * N", data=trial)
rprint(summary(wrong))
whole = trial.groupby(["water", "block"], as_index=False)["yield"].mean()
whole_fit = aov("yield ~ block + water", data=whole)
rprint(anova(whole_fit))
rprint(TukeyHSD(whole_fit, "water"))

# Variance components and least significant differences
a = summary(fit)["Error: block:water"][0]
b = summary(fit)["Error: Within"][0]
Ea = a["Mean Sq"].iloc[-1]
Eb = b["Mean Sq"].iloc[-1]
rprint(c(**{"whole.plot": (Ea - Eb) / 4}, subplot=Eb))
sed = np.sqrt(2 * c(water=Ea / 20, N=Eb / 15, **{"N.in.water": Eb / 5}))
lsd = qt(0.975, c(8, 36, 36)) * sed
rprint(round(cbind(sed, lsd), 2))
print(f"Subplot CV: {100 * np.sqrt(Eb) / mean(trial['yield']):.1f}%")

# Marginal means
em_water = emmeans(fit, "~ water")
rprint(em_water)
rprint(pairs(em_water))
rprint(contrast(em_water, {"irrigated - dry": c(-1, 0.5, 0.5)}))
em_N = emmeans(fit, "~ N | water")
rprint(em_N)
rprint(contrast(em_N, "poly"))
rprint(confint(contrast(em_N, "trt.vs.ctrl", adjust="bonferroni")))
mids = barplot(
    cell,
    beside=True,
    ylim=c(0, 85),
    col=gray(c(0.9, 0.6, 0.3)),
    xlab="Nitrogen (kg/ha)",
    ylab="Mean yield",
)
text(mids, cell, round(cell), pos=3, cex=0.8)
legend("topleft", cell.index, fill=gray(c(0.9, 0.6, 0.3)), bty="n")

# Check the subplot errors
within_fit = lm("yield ~ plot + N + water:N", data=trial)
trial["res"] = resid(within_fit)
rprint(shapiro_test(trial["res"]))
rprint(bartlett_test("res ~ N", data=trial))
rprint(leveneTest("res ~ water", data=trial))
rprint(trial.loc[abs(rstandard(within_fit)) > 2, ["block", "water", "N", "yield"]])
par(mfrow=c(1, 2))
plot(fitted(within_fit), trial["res"], xlab="Fitted", ylab="Residual")
abline(h=0, lty=2)
qqnorm(trial["res"])
qqline(trial["res"])

# Economic optimum, when 1 kg of nitrogen costs 0.06 dt of grain
response = lm("yield ~ plot + water:nitro + I(nitro^2)", data=trial)
rprint(anova(response, within_fit))
beta = coef(response)
slopes = beta[beta.index.str.contains(":nitro")]
optimum = (0.06 - slopes) / (2 * beta["I(nitro^2)"])
optimum.index = levels(trial["water"])
rprint(round(optimum))

# Response curves through the treatment means
par(mfrow=c(1, 1))
doses = c(0, 40, 80, 120)
matplot(doses, cell.T, pch=seq(1, 3), col=seq(1, 3), xlab="Nitrogen (kg/ha)", ylab="Yield (dt/ha)")
for i in range(1, 4):
    q = lm("yield ~ nitro + I(nitro^2)", data=trial, subset="water == levels(water)[i]")
    rprint(round(coef(q), 4))
    curve("predict(q, data.frame(nitro = x))", add=True, col=i)
legend("topleft", levels(trial["water"]), pch=seq(1, 3), col=seq(1, 3), title="Irrigation")

# How many blocks would detect an irrigation effect of 3 dt/ha? (approximate)
rprint(power_t_test(delta=3, sd=np.sqrt(Ea / 4), power=0.8))
