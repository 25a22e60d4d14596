"""A two-way experiment: planned contrasts, Tukey's intervals and Type III tests."""

from pylm import *
from pylm.datasets import warpbreaks

rprint(warpbreaks.pivot_table("breaks", "wool", "tension", aggfunc="mean"))

# R's contrasts(tension) <- planned becomes an argument of the model.
planned = data_frame(low=c(2, -1, -1), medium=c(0, 1, -1))
codings = {"wool": contr_sum, "tension": planned}
fit = aov("breaks ~ wool * tension", data=warpbreaks, contrasts=codings)
print(summary(fit, split={"tension": {"L against M, H": 1, "M against H": 2}}))
rprint(coef(fit))
print(TukeyHSD(fit, "tension", conf_level=0.9))

# With some looms lost, the order of the terms matters to anova, but not to Anova or drop1.
lost = c(1, 2, 3, 20, 41)
unbalanced = lm("breaks ~ wool * tension", data=warpbreaks, subset="-lost", contrasts=codings)
print(anova(unbalanced))
print(Anova(unbalanced, type="III"))
print(drop1(unbalanced, ". ~ .", test="F"))
print(summary(unbalanced))
