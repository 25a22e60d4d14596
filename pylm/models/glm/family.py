"""A family of `glm` is a record of functions, so a new one needs no change to the fitting."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike

from pylm.fits.links import Link
from pylm.floats import Floats, as_floats
from pylm.linalg.blocks import Block
from pylm.models.glm.link_objects import LinkFields, as_link, elementwise


class Observed(NamedTuple):
    """Responses and prior weights. `trials` is there for a response given as ``cbind``."""

    y: Floats
    weights: Floats
    trials: Floats | None = None

    @classmethod
    def of(cls, block: Block) -> Observed:
        """A block of `glm` has the response and, after ``cbind``, the numbers of trials."""
        weights = np.ones(block.size) if block.weights is None else block.weights
        return cls(block.responses[0], weights, *block.responses[1:])


@dataclass(frozen=True, repr=False)
class Family(LinkFields):
    """All that `glm` knows of a distribution and a link.

    Attributes
    ----------
    variance, unit_deviance
        V(μ), and each row's deviance d(y, μ) before it is weighted.
    log_likelihood
        Each row's log-likelihood, given the means and the dispersion. A quasi family has none.
    in_range, range_text, mean_in_range
        Whether all the responses are valid, that rule in words, and whether all the means are.
    start
        The means from which the iteration starts.
    response_warning
        The text of a warning about the responses, or "".
    on_edge, edge_warning
        Whether some fitted mean is numerically at the end of its range, and the warning if so.
    takes_classes
        Whether the response may be a factor, or ``cbind(successes, failures)``.
    likelihood_has_dispersion
        False where the dispersion scales the standard errors, but is no part of the likelihood.
    varfun, theta
        The name of the variance function of `quasi`, and the θ of `negative_binomial`.
    call
        The public function that made this family, and its arguments.
    """

    field_names = "dev_resids dispersion family link validmu varfun variance"
    family: str
    link_functions: Link
    variance: Callable[[Floats], Floats]
    unit_deviance: Callable[[Floats, Floats], Floats]
    log_likelihood: Callable[[Observed, Floats, float], Floats] | None = None
    in_range: Callable[[Floats], object] = lambda y: True
    range_text: str = "finite"
    mean_in_range: Callable[[Floats], object] = lambda mu: True
    start: Callable[[Observed], Floats] = lambda observed: observed.y
    response_warning: Callable[[Block], str] = lambda block: ""
    on_edge: Callable[[Floats], object] = lambda mu: False
    edge_warning: str = ""
    has_fixed_dispersion: bool = False
    takes_classes: bool = False
    is_normal: bool = False
    likelihood_has_dispersion: bool = True
    varfun: str | None = None
    theta: float | None = None
    # `replace` does not copy this, so a changed family is never pickled as the original.
    call: tuple[Any, ...] | None = field(default=None, init=False, compare=False)

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        # Pickle cannot store a lambda, but it can call the family's maker again.
        return self.call or super().__reduce_ex__(protocol)

    @property
    def link(self) -> str:
        return self.link_functions.name

    @property
    def dispersion(self) -> float:
        return 1.0 if self.has_fixed_dispersion else math.nan

    @property
    def extra_parameters(self) -> int:
        """The number of the likelihood's parameters beside the coefficients."""
        return int(self.likelihood_has_dispersion and not self.has_fixed_dispersion)

    def made_by(
        self, maker: Callable[..., Family], link: object, *after: object, before: object = None
    ) -> Family:
        """This family with another link, noting the call of the public function that made it.

        The link comes between any argument `before` it and those `after` it.
        """
        functions, kept = as_link(link)
        family = replace(self, link_functions=functions)
        arguments = (kept, *after) if before is None else (before, kept, *after)
        object.__setattr__(family, "call", (maker, arguments))
        return family

    def dev_resids(self, y: ArrayLike, mu: ArrayLike, wt: ArrayLike) -> Any:
        """Each row's part of the deviance, which is the square of its deviance residual."""
        return elementwise(lambda y, mu, wt: wt * self.unit_deviance(y, mu), y=y, mu=mu, wt=wt)

    def validmu(self, mu: ArrayLike) -> bool:
        """Whether all the means are in range."""
        return not len(means := as_floats("mu", mu)) or bool(self.mean_in_range(means))

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return f"\nFamily: {self.family} \nLink function: {self.link} \n\n"
