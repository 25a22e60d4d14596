"""Fit a gamma distribution by maximum likelihood, with standard errors from the Hessian."""

import numpy as np
import pandas as pd
from scipy.special import gammaln

from pylm import *
from pylm.datasets import airquality

ozone = airquality["Ozone"].dropna().to_numpy(dtype=float)


def log_likelihood(p, x):
    # Working with logarithms keeps the shape and the rate positive without bounds.
    shape, rate = np.exp(p["log_shape"]), np.exp(p["log_rate"])
    return np.sum(shape * np.log(rate) - gammaln(shape) + (shape - 1) * np.log(x) - rate * x)


# A negative fnscale maximises, and x= goes on to log_likelihood.
fit = optim(
    c(log_shape=0, log_rate=-np.log(mean(ozone))),
    log_likelihood,
    method="BFGS",
    control={"fnscale": -1},
    hessian=True,
    x=ozone,
)
print(fit)

# Minus the Hessian is the observed information, whose inverse estimates the covariance.
log_errors = np.sqrt(np.diag(np.linalg.inv(-fit.hessian)))
estimates = np.exp(fit.par.to_numpy())
margin = np.exp(qnorm(0.975) * log_errors)
table = {
    "Estimate": estimates,
    "Std. Error": estimates * log_errors,  # The delta method.
    "2.5 %": estimates / margin,
    "97.5 %": estimates * margin,
}
rprint(pd.DataFrame(table, index=["shape", "rate"]), digits=4)
