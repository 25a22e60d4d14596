"""From data to diagnostics: what explains how much a country saves? It writes diagnostics.png."""

from pylm import *
from pylm.datasets import LifeCycleSavings as savings

print(summary(savings))
rprint(cor(savings).round(2))

full = lm("sr ~ .", data=savings)
print(summary(full))
rprint(vif(full))

fit = step(full)
rprint(confint(fit))

# Are the errors normal, with a constant variance?
print(shapiro_test(residuals(fit)))
print(bptest(fit))
print(coeftest(fit, vcov=vcovHC))

# Which countries does the fit lean on?
rprint(hatvalues(fit).nlargest(3))
rprint(cooks_distance(fit).nlargest(3))
print(summary(influence_measures(fit)))

keep = cooks_distance(fit) < max(cooks_distance(fit))
print(summary(update(fit, subset=keep)))

plot(fit).savefig("diagnostics.png")
