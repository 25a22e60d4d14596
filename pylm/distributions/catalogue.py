"""All the d, p and q functions by name, for formulas and for `ks_test`."""

from pylm.distributions import (
    beta,
    chi_squared,
    counts,
    hypergeometric,
    lifetimes,
    location_scale,
    normal,
    student,
    tukey,
)
from pylm.distributions.elementwise import functions_of

BY_NAME = functions_of(
    beta, chi_squared, counts, hypergeometric, lifetimes, location_scale, normal, student, tukey
)
