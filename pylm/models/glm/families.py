"""The families of `glm`: a distribution and a link, both by name, so that they are plain data."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pylm.errors import ArgumentError, match_choice
from pylm.linalg.blocks import Array
from pylm.models.glm import exponential
from pylm.models.glm.links import LINKS, Link
from pylm.printing.report import Report

_DISTRIBUTIONS = {
    "gaussian": exponential.GAUSSIAN,
    "binomial": exponential.BINOMIAL,
    "poisson": exponential.POISSON,
    "Gamma": exponential.GAMMA,
    "inverse.gaussian": exponential.INVERSE_GAUSSIAN,
    "quasibinomial": exponential.BINOMIAL,
    "quasipoisson": exponential.POISSON,
}


@dataclass(frozen=True, repr=False)
class Family(Report):
    family: str
    link: str

    def __post_init__(self) -> None:
        name = str(getattr(self.link, "__name__", self.link))
        object.__setattr__(self, "link", match_choice("link", name, tuple(LINKS)))

    @property
    def distribution(self) -> exponential.Distribution:
        return _DISTRIBUTIONS[self.family]

    @property
    def link_functions(self) -> Link:
        return LINKS[self.link]

    @property
    def has_fixed_dispersion(self) -> bool:
        return self.family in ("binomial", "poisson")

    @property
    def has_likelihood(self) -> bool:
        return not self.family.startswith("quasi")

    def linkfun(self, mu: ArrayLike) -> Any:
        """The linear predictor that goes with each mean."""
        return _elementwise(self.link_functions.predictor, mu)

    def linkinv(self, eta: ArrayLike) -> Any:
        """The mean that goes with each linear predictor."""
        return _elementwise(self.link_functions.mean, eta)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return f"\nFamily: {self.family} \nLink function: {self.link} \n\n"


def _elementwise(function: Callable[[Array], Array], given: ArrayLike) -> Any:
    """The result has the shape and the labels of what was given."""
    values = np.array(given, dtype=float)
    result = function(values.ravel()).reshape(values.shape)
    if isinstance(given, pd.DataFrame):
        return pd.DataFrame(result, given.index, given.columns)
    return pd.Series(result, given.index) if isinstance(given, pd.Series) else result[()]


def gaussian(link: str = "identity") -> Family:
    """Normal responses.

    >>> glm("mpg ~ wt", gaussian(link="log"), mtcars).family.link
    'log'
    """
    return Family("gaussian", link)


def binomial(link: str = "logit") -> Family:
    """Two classes, proportions with weights, or ``cbind(successes, failures)``.

    >>> glm("am ~ wt", binomial(link="probit"), mtcars).family.link
    'probit'
    """
    return Family("binomial", link)


def poisson(link: str = "log") -> Family:
    """Counts.

    >>> glm("breaks ~ wool", poisson, warpbreaks).family.link
    'log'
    """
    return Family("poisson", link)


def Gamma(link: str = "inverse") -> Family:
    """Positive responses whose spread is in proportion to their mean.

    >>> glm("Volume ~ Girth", Gamma, trees).family.link
    'inverse'
    """
    return Family("Gamma", link)


def inverse_gaussian(link: str = "1/mu^2") -> Family:
    """Positive responses whose variance goes as the cube of their mean.

    >>> glm("mpg ~ wt", inverse_gaussian, mtcars).family.family
    'inverse.gaussian'
    """
    return Family("inverse.gaussian", link)


def quasibinomial(link: str = "logit") -> Family:
    """As `binomial`, with an estimated dispersion.

    >>> glm("am ~ wt", quasibinomial, mtcars).aic
    nan
    """
    return Family("quasibinomial", link)


def quasipoisson(link: str = "log") -> Family:
    """As `poisson`, with an estimated dispersion.

    >>> glm("breaks ~ wool", quasipoisson, warpbreaks).aic
    nan
    """
    return Family("quasipoisson", link)


_MAKERS: dict[str, Callable[[], Family]] = {
    maker().family: maker
    for maker in (gaussian, binomial, poisson, Gamma, inverse_gaussian, quasibinomial, quasipoisson)
}


def as_family(given: object) -> Family:
    """A family that came as itself, as the function that makes it, or by name."""
    if isinstance(given, Family):
        return given
    name = getattr(given, "__name__", None) if callable(given) else given
    if not isinstance(name, str):
        raise ArgumentError(
            f"'family' must be a family such as binomial, not {type(given).__name__};"
            " it is glm's second argument, so name the data: data=..."
        )
    return _MAKERS[match_choice("family", name.replace("_", "."), tuple(_MAKERS))]()
