"""Nine of R's everyday pictures on one page, which is saved as gallery.png."""

import numpy as np
import pandas as pd

from pylm import *
from pylm.datasets import ToothGrowth, cars, faithful, mtcars, warpbreaks

png("gallery.png", width=900, height=840, res=90)
par(mfrow=c(3, 3), mar=c(4, 4, 3, 1))

fit = lm("dist ~ speed", data=cars)
plot("dist ~ speed", data=cars, pch=19, main="plot and matlines")
matlines(cars["speed"], predict(fit, interval="confidence"), lty=c(1, 2, 2), col=2)

hist(faithful["eruptions"], freq=False, col="lightblue", xlab="minutes", main="hist and density")
lines(density(faithful["eruptions"], bw=0.2), lwd=2)
rug(faithful["eruptions"])

boxplot("len ~ supp * dose", data=ToothGrowth, col=c("gold", "seagreen"), main="boxplot")

counts = pd.crosstab(mtcars["am"], mtcars["cyl"])
barplot(counts, beside=True, col=c(4, 7), xlab="cyl", main="barplot and legend")
legend("topleft", c("automatic", "manual"), fill=c(4, 7), bty="n")

logistic = glm("am ~ wt", binomial, mtcars)
plot("am ~ wt", data=mtcars, main="curve")
curve('predict(logistic, data.frame(wt = x), type = "response")', add=True, col=4, lwd=2)

tension, wool, breaks = warpbreaks["tension"], warpbreaks["wool"], warpbreaks["breaks"]
interaction_plot(tension, wool, breaks, col=c(2, 4), main="interaction_plot")

set_seed(1)
qqPlot(fit, main="qqPlot")

plot(TukeyHSD(aov("breaks ~ tension", data=warpbreaks)), main="plot of TukeyHSD")

x = y = seq(-3, 3, by=0.1)
heights = np.outer(dnorm(x, 1), dnorm(y, 1)) + np.outer(dnorm(x, -1.2), dnorm(y, -1, 0.7))
image(x, y, heights, main="image and contour")
contour(x, y, heights, nlevels=4, add=True)

dev_off()
print("Saved gallery.png")
