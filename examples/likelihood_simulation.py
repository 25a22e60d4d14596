# Wald and likelihood intervals for the shape of a gamma distribution
import numpy as np
import pandas as pd
from scipy.special import polygamma

from pylm import *

set_seed(909)
true = c(shape=2.5, rate=0.5)
y = rgamma(40, true["shape"], true["rate"])
print(summary(y))
start = c(shape=mean(y) ** 2 / var(y), rate=mean(y) / var(y))
rprint(start)


# One sample: optimise on the log scale
def nll(theta, y):
    return -np.sum(dgamma(y, np.exp(theta[0]), np.exp(theta[1]), log=True))


opt = optim(np.log(start), nll, y=y, method="BFGS", hessian=True)
rprint(opt.convergence)
est = np.exp(opt.par)
V = solve(opt.hessian)
se = est * np.sqrt(diag(V))
rprint(round(cbind(est, se, lower=est - 1.96 * se, upper=est + 1.96 * se), 3))
rprint(cov2cor(V))
hist(y, freq=False, breaks=10, main="Repair times", xlab="Hours")
curve("dgamma(x, est[1], est[2])", add=True, lwd=2)
curve("dgamma(x, true[1], true[2])", add=True, lty=2)
legend("topright", c("Fitted", "True"), lty=seq(1, 2), lwd=seq(2, 1))

# The same with mle() and fitdistr()
fit = mle(lambda lshape=1, lrate=-1: nll(c(lshape, lrate), y), method="BFGS", nobs=len(y))
print(summary(fit))
rprint(vcov(fit))
rprint(np.exp(confint(fit)))
rprint(c(AIC=AIC(fit), BIC=BIC(fit)))
print(fitdistr(y, "gamma", lower=0.001))
lr = 2 * (-opt.value - np.sum(dexp(y, 1 / mean(y), log=True)))
p_value = format_pval(pchisq(lr, 1, lower_tail=False), digits=3)
print(f"Test of exponentiality: LR = {round(lr, 2)} p = {p_value} ")

# The likelihood surface and the profile
shapes = seq(0.8, 6, length_out=60)
rates = seq(0.1, 1.4, length_out=60)
surface = np.array([[nll(np.log(c(a, b)), y) for b in rates] for a in shapes])
par(mfrow=c(1, 2))
contour(
    shapes,
    rates,
    2 * (surface - opt.value),
    levels=qchisq(c(0.5, 0.95, 0.99), 2),
    labels=c("50%", "95%", "99%"),
    xlab="α",
    ylab="λ",
)
points(est["shape"], est["rate"], pch=19)
text(est["shape"], est["rate"], "MLE", pos=4)


def prof(a, y):
    return np.sum(dgamma(y, a, a / mean(y), log=True))


plot(
    shapes,
    np.array([prof(a, y) for a in shapes]) + opt.value,
    type="l",
    xlab="α",
    ylab="Relative profile log-likelihood",
)
abline(h=-qchisq(0.95, 1) / 2, lty=2)


# Three intervals from one sample
def intervals(y):
    top = optimize(prof, c(0.05, 100), y=y, maximum=True)
    a = top.maximum
    s = 1 / np.sqrt(len(y) * (polygamma(1, a) - 1 / a))

    def gap(x):
        return 2 * (top.objective - prof(x, y)) - qchisq(0.95, 1)

    z = qnorm(c(0.025, 0.975))
    return c(
        est=a,
        wald=a + z * s,
        log=a * np.exp(z * s / a),
        profile1=uniroot(gap, c(a / 20, a)).root,
        profile2=uniroot(gap, c(a, 20 * a)).root,
    )


rprint(round(intervals(y), 3))

# The simulation
B = 400
sizes = [10, 25, 100]
results = None
draws = {}
for n in sizes:
    sim = pd.DataFrame([intervals(rgamma(n, true["shape"], true["rate"])) for _ in range(B)])
    draws[str(n)] = sim["est"]
    for m in c("wald", "log", "profile"):
        lo = sim[f"{m}1"]
        hi = sim[f"{m}2"]
        row = data_frame(
            n=n,
            method=m,
            coverage=mean((lo < true["shape"]) & (true["shape"] < hi)),
            width=median(hi - lo),
        )
        results = rbind(results, row)
results["mcse"] = np.sqrt(results["coverage"] * (1 - results["coverage"]) / B)
rprint(results, digits=3)
rprint(
    round(
        pd.DataFrame(
            {
                n: c(
                    bias=mean(a) - true["shape"],
                    sd=sd(a),
                    rmse=np.sqrt(mean((a - true["shape"]) ** 2)),
                )
                for n, a in draws.items()
            }
        ),
        3,
    )
)
cover = results.pivot_table("coverage", "n", "method", aggfunc="sum")
rprint(cover)
print(binom_test(round(B * cover.loc[10, "log"]), B, p=0.95))
boxplot(draws, log="y", xlab="n", ylab="Estimated shape")
abline(h=true["shape"], col="red")
matplot(
    sizes,
    cover,
    type="b",
    pch=seq(1, 3),
    lty=1,
    col=seq(1, 3),
    log="x",
    ylim=c(0.85, 1),
    xlab="n",
    ylab="Coverage",
)
abline(h=0.95, lty=3)
legend("bottomright", cover.columns, pch=seq(1, 3), col=seq(1, 3))


# Wilks' theorem in a small sample
def likelihood_ratio():
    x = rgamma(10, true["shape"], true["rate"])
    top = optimize(prof, c(0.05, 100), y=x, maximum=True)
    return 2 * (top.objective - prof(true["shape"], x))


W = np.array([likelihood_ratio() for _ in range(B)])
rprint(c(mean=mean(W), size=mean(W > qchisq(0.95, 1))))
qqplot(qchisq(ppoints(B), 1), W, xlab="Chi-squared quantiles", ylab="W")
abline(0, 1)
hist(draws["100"], freq=False, main="n = 100", xlab="Estimated shape")
curve("dnorm(x, 2.5, 1 / sqrt(100 * (trigamma(2.5) - 1 / 2.5)))", add=True)
