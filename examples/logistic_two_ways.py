"""A logistic model of low birth weight, fitted by glm and then by optim on its likelihood."""

import numpy as np

from pylm import *
from pylm.datasets import birthwt

birthwt["race"] = factor(birthwt["race"], labels=["white", "black", "other"])
fit = glm("low ~ scale(lwt) + race + smoke + ht", family=binomial, data=birthwt)
print(summary(fit))
print(drop1(fit, test="Chisq"))
rprint(np.exp(confint(fit)), digits=3)
rprint(mean((fitted(fit) > 0.5) == birthwt["low"]))


def minus_log_likelihood(b, x, y):
    eta = x @ b
    return -np.sum(y * eta - np.log1p(np.exp(eta)))


def gradient(b, x, y):
    return x.T @ (plogis(x @ b) - y)


x, y = model_matrix(fit).to_numpy(), fit.y.to_numpy()
found = optim(0 * coef(fit), minus_log_likelihood, gradient, method="BFGS", hessian=True, x=x, y=y)
rprint(found.counts)

both = data_frame(
    glm=coef(fit),
    optim=found.par,
    glm_se=np.sqrt(np.diag(vcov(fit))),
    optim_se=np.sqrt(np.diag(np.linalg.inv(found.hessian))),
)
rprint(both, digits=5)
print(logLik(fit))
rprint(-found.value)
