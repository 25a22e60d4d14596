"""Links as users handle them: `make_link`, `power`, and a link that a user writes."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pylm.arguments import one_number
from pylm.errors import ArgumentError, match_choice
from pylm.fits.links import LINKS, Link, power_link
from pylm.floats import Floats, as_floats, numeric_argument
from pylm.printing.numbers import number_text, r_round
from pylm.printing.record import Record

_NEEDED = ("linkfun", "linkinv", "mu_eta")


class LinkFields(Record):
    """R's functions of a link, which a family has too."""

    field_names = "linkfun linkinv mu_eta valideta"
    link_functions: Link

    def linkfun(self, mu: ArrayLike) -> Any:
        """The linear predictor that goes with each mean."""
        return elementwise(self.link_functions.predictor, mu=mu)

    def linkinv(self, eta: ArrayLike) -> Any:
        """The mean that goes with each linear predictor."""
        return elementwise(self.link_functions.mean, eta=eta)

    def mu_eta(self, eta: ArrayLike) -> Any:
        """The derivative of the mean at each linear predictor."""
        link = self.link_functions
        return elementwise(lambda values: link.slope(values, link.mean(values)), eta=eta)

    def valideta(self, eta: ArrayLike) -> bool:
        """Whether every linear predictor has a mean."""
        return not len(values := as_floats("eta", eta)) or bool(self.link_functions.allows(values))


@dataclass(frozen=True, repr=False)
class LinkObject(LinkFields):
    """The result of `make_link`, or of `power` with this `exponent`."""

    field_names = "name"
    link_functions: Link
    exponent: float | None = None

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        return (make_link, (self.name,)) if self.exponent is None else (power, (self.exponent,))

    @property
    def name(self) -> str:
        return self.link_functions.name

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return f"Link function: {self.name}\n"


LinkLike: TypeAlias = str | LinkObject | Mapping[str, Any]


def make_link(link: str) -> LinkObject:
    """The functions of a link that has a name.

    A family takes as its `link` such a name, the result of `make_link` or `power`, or a dict of
    your own with the functions ``linkfun``, ``linkinv`` and ``mu_eta``, and if you wish
    ``valideta`` and a ``name``. While fitting, yours are called on all the rows in use at once, so
    they may hold a value for each row. On a Dask frame they are called on each partition.

    Parameters
    ----------
    link : str
        "identity", "log", "logit", "probit", "cloglog", "cauchit", "inverse", "sqrt" or "1/mu^2".

    Returns
    -------
    LinkObject
        linkfun, linkinv
            The link function, and its inverse.
        mu_eta
            The derivative of the inverse.
        valideta
            A function that says whether every linear predictor has a mean.
        name
            The name.

    Examples
    --------
    >>> rprint(make_link("logit").linkinv([0, 1]))
    [1] 0.5000000 0.7310586
    >>> log2 = dict(linkfun=np.log2, linkinv=np.exp2, mu_eta=lambda eta: np.log(2) * 2**eta)
    >>> rprint(coef(glm("breaks ~ wool", poisson(link=log2), warpbreaks)))
    (Intercept)       woolB
      4.9559189  -0.2971785
    """
    return LinkObject(LINKS[match_choice("link", link, tuple(LINKS))])


def power(lambda_: float = 1) -> LinkObject:
    """The link that raises the mean to a power.

    Parameters
    ----------
    lambda_ : float, default 1
        The power. As in R, zero or less gives the log link.

    Returns
    -------
    LinkObject
        It has the fields that `make_link` lists.

    References
    ----------
    McCullagh, P. and Nelder, J. A. (1989). Generalized Linear Models. Chapman and Hall.

    Examples
    --------
    >>> glm("Volume ~ Girth", quasi(power(1 / 3), "mu"), trees).family.link
    'mu^0.333'
    """
    if not math.isfinite(exponent := one_number("lambda", lambda_)):
        raise ArgumentError(f"'lambda' must be a finite number, not {lambda_!r}")
    if exponent <= 0 or exponent == 1:
        return make_link("identity" if exponent == 1 else "log")
    name = f"mu^{number_text(float(r_round(exponent, 3)))}"
    return LinkObject(power_link(name, exponent), exponent)


def as_link(given: object) -> tuple[Link, LinkLike]:
    """The link that a family was given, and a copy of that argument for a pickle to keep."""
    if isinstance(given, Mapping):
        parts = {str(key).replace(".", "_"): value for key, value in given.items()}
        return _written_link(parts), parts
    if isinstance(given, LinkObject):
        return given.link_functions, given
    if given is power or (isinstance(given, str) and given.startswith("power")):
        raise ArgumentError("call power() with its exponent and no quotes, as in link=power(1 / 3)")
    # As in R, the function log stands for the link of that name.
    link = make_link(str(getattr(given, "__name__", given))).link_functions
    return link, link.name


def _written_link(parts: Mapping[str, Any]) -> Link:
    for key in (*_NEEDED, *parts.keys() & {"valideta"}):
        if not callable(parts.get(key)):
            raise ArgumentError(f"a link of your own needs the function '{key}'")
    if unknown := parts.keys() - {*_NEEDED, "valideta", "name"}:
        known = ", ".join(_NEEDED)
        raise ArgumentError(f"a link has {known}, valideta and name, but no '{min(unknown)}'")
    predictor, mean, slope = (_checked(key, parts[key]) for key in _NEEDED)
    return Link(
        str(parts.get("name", "user-defined")),
        predictor,
        mean,
        lambda eta, mu: slope(eta),
        lambda eta: np.all(parts["valideta"](eta)) if "valideta" in parts else True,
        is_users=True,
    )


def _checked(name: str, function: Callable[[Floats], Any]) -> Callable[[Floats], Floats]:
    """A user's function, made to give a new array with a number for each that it is given."""

    def checked(values: Floats) -> Floats:
        try:
            result = np.asarray(function(values.copy()), dtype=float)
            return np.broadcast_to(result, values.shape).copy()
        except (TypeError, ValueError) as error:
            raise ArgumentError(
                f"the link's '{name}' failed on an array of length {values.size}. It must take"
                " NumPy arrays, and any values that it holds by row must be for just these rows,"
                f" without the incomplete ones: {error}"
            ) from error

    return checked


def elementwise(function: Callable[..., Floats], **given: ArrayLike) -> Any:
    """Apply `function` to arguments of any shape. The result has the labels of the first."""
    arrays = [numeric_argument(name, value) for name, value in given.items()]
    try:
        arrays = list(np.broadcast_arrays(*arrays))
    except ValueError:
        raise ArgumentError(f"the lengths of {', '.join(given)} differ") from None
    with np.errstate(all="ignore"):
        result = function(*(array.flatten() for array in arrays)).reshape(arrays[0].shape)
    first = next(iter(given.values()))
    if isinstance(first, pd.DataFrame):
        return pd.DataFrame(result, first.index, first.columns)
    return pd.Series(result, first.index) if isinstance(first, pd.Series) else result[()]
