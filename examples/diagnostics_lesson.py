# Lesson: checking a regression of ozone on the weather
import calendar

import numpy as np

from pylm import *
from pylm.datasets import airquality

air = na_omit(airquality)
fit = lm("Ozone ~ Solar.R + Wind + Temp", data=air)
rprint(summary(fit))
par(mfrow=c(2, 2))
plot(fit)
par(mfrow=c(1, 1))
hist(resid(fit), freq=False, breaks=15, col="lightgrey", main="Residuals", xlab="Ozone (ppb)")
curve("dnorm(x, 0, sigma(fit))", add=True, col="red", lwd=2)
lines(density(resid(fit)), lty=2)
legend("topright", c("Normal", "Kernel"), col=c("red", "black"), lty=seq(1, 2))

# Leverage and influence
n = nobs(fit)
p = len(coef(fit))
infl = data_frame(
    hat=hatvalues(fit), student=rstudent(fit), cook=cooks_distance(fit), dffits=dffits(fit)
)
rprint(round(infl.iloc[order(-infl["cook"]) - 1].head(6), 3))
rprint(which(hatvalues(fit) > 2 * p / n))
rprint(summary(influence_measures(fit)))
rprint(outlierTest(fit))
worst = which_max(infl["cook"])
rprint(air.iloc[[worst - 1]])
rprint(round(dfbetas(fit).iloc[worst - 1], 2))
rprint(compareCoefs(fit, update(fit, subset="-worst")))
par(mfrow=c(1, 2))
plot(infl["cook"], type="h", ylab="Cook's distance")
abline(h=4 / (n - p), lty=2)
plot(
    infl["hat"],
    infl["student"],
    cex=0.5 + 5 * np.sqrt(infl["cook"]),
    xlab="Leverage",
    ylab="Studentized residual",
)
text(infl["hat"].iloc[worst - 1], infl["student"].iloc[worst - 1], rownames(air)[worst - 1], pos=2)
avPlots(fit)

# Collinearity: harmless here until we add an uncentred square
rprint(round(cor(air.iloc[:, 1:4]), 2))
rprint(vif(fit))
rprint(vif(update(fit, ". ~ . + I(Temp^2)")))
air["Tc"] = air["Temp"] - mean(air["Temp"])
rprint(vif(lm("Ozone ~ Solar.R + Wind + Tc + I(Tc^2)", data=air)))
rprint(vif(update(fit, ". ~ . + factor(Month)")))
rprint(kappa(scale(model_matrix(fit).iloc[:, 1:]), exact=True))

# Formal tests
rprint(shapiro_test(rstandard(fit)))
rprint(ncvTest(fit))
rprint(bptest(fit))
rprint(resettest(fit))
rprint(dwtest(fit))
crPlots(fit)

# Transformations
par(mfrow=c(1, 1))
bc = boxcox(fit, lambda_=seq(-0.25, 0.75, 0.01))
rprint(bc.x[bc.y.argmax()])
inside = bc.x[bc.y > max(bc.y) - qchisq(0.95, 1) / 2]
rprint(c(min(inside), max(inside)))
rprint(summary(powerTransform(fit)))
logfit = lm("log(Ozone) ~ Solar.R + log(Wind) + Temp", data=air)
cubefit = update(logfit, "I(Ozone^(1/3)) ~ .")
rprint(summary(logfit))
rprint(anova(logfit, update(logfit, ". ~ . + I(Tc^2) + factor(Month)")))
models = {"raw": fit, "log": logfit, "cube": cubefit}
checks = cbind(
    {
        name: c(shapiro=shapiro_test(resid(m)).p_value, ncv=ncvTest(m).p)
        for name, m in models.items()
    }
)
rprint(signif(checks, 3))
par(mfrow=c(1, 3))
for name in models:
    qqnorm(rstandard(models[name]), main=name)
    abline(0, 1, col="red")
day = data_frame({"Solar.R": 200, "Wind": 8, "Temp": c(70, 80, 90)})
rprint(np.exp(predict(logfit, day, interval="prediction")))

# Robust fits
huber = rlm(formula(logfit), data=air)
rprint(summary(huber))
bisq = update(huber, psi=psi_bisquare)
lad = rq(formula(logfit), data=air)
rprint(round(cbind(OLS=coef(logfit), Huber=coef(huber), Bisquare=coef(bisq), LAD=coef(lad)), 4))
low = order(huber.w)[:5]
rprint(cbind(air.iloc[low - 1, :4], weight=rround(huber.w[low - 1], 2)))
par(mfrow=c(1, 2))
plot(huber.w, pch=20, ylab="Huber weight")
text(low, huber.w[low - 1], rownames(air)[low - 1], pos=4, cex=0.7)
plot("log(Ozone) ~ Temp", data=air)
abline(lm("log(Ozone) ~ Temp", data=air))
abline(rlm("log(Ozone) ~ Temp", data=air), col="blue", lty=2)
lines(lowess(air["Temp"], np.log(air["Ozone"])), col="red", lty=3)
legend(
    "bottomright",
    c("OLS", "Huber", "Lowess"),
    lty=seq(1, 3),
    col=c("black", "blue", "red"),
    bty="n",
)

# Do the conclusions rest on the most outlying day?
odd = which_max(abs(rstudent(logfit)))
final = update(logfit, data=air.iloc[np.delete(np.arange(len(air)), odd - 1)])
rprint(round(cbind(confint(logfit), confint(final)), 4))
rprint(shapiro_test(resid(final)))
rprint(coeftest(logfit, vcov=vcovHC))
boxplot("resid(final) ~ air$Month[-odd]", names=calendar.month_abbr[5:10], xlab="", ylab="Residual")
abline(h=0, lty=2)
plot(final, which=4)
