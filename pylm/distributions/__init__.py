"""Densities, probabilities and quantiles, with R's arguments."""

from pylm.distributions.chi_squared import dchisq, df, pchisq, pf, qchisq, qf
from pylm.distributions.likelihoods import dbinom, dexp, dgamma, dpois
from pylm.distributions.location_scale import dlogis, dnorm, plogis, pnorm, qlogis, qnorm
from pylm.distributions.student import dt, pt, qt

__all__ = [
    "dbinom",
    "dchisq",
    "dexp",
    "df",
    "dgamma",
    "dlogis",
    "dnorm",
    "dpois",
    "dt",
    "pchisq",
    "pf",
    "plogis",
    "pnorm",
    "pt",
    "qchisq",
    "qf",
    "qlogis",
    "qnorm",
    "qt",
]
