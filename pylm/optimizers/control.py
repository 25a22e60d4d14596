"""The `control` argument: its keys, their defaults and the values that they may take."""

import math
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from pylm.arguments import one_number
from pylm.errors import ArgumentError, did_you_mean, warn
from pylm.floats import Floats
from pylm.optimizers.arguments import as_vector, one_for_each


@dataclass(frozen=True)
class Control:
    """R's settings under R's names, then pylm's own `step` and `path`."""

    parscale: Floats
    ndeps: Floats
    trace: int = 0
    fnscale: float = 1.0
    maxit: int = 100
    abstol: float = -math.inf
    reltol: float = math.sqrt(sys.float_info.epsilon)
    alpha: float = 1.0
    beta: float = 0.5
    gamma: float = 2.0
    REPORT: int = 10
    warn_1d_NelderMead: bool = True
    type: int = 1
    lmm: int = 5
    factr: float = 1e7
    pgtol: float = 0.0
    temp: float = 10.0
    tmax: int = 10
    step: float | None = None
    path: bool = False

    def tolerance(self, value: float) -> float:
        """The largest change from `value` that counts as none."""
        return self.reltol * (abs(value) + self.reltol)

    def reports(self, iteration: int) -> bool:
        return self.trace > 0 and iteration % self.REPORT == 0


_SCIPY_NAMES = {"maxiter": "maxit", "disp": "trace"}
# The workspace of L-BFGS-B grows as the square of this, and SciPy indexes it with 32 bits.
_MOST_UPDATES = 10_000
_TYPES = {field.name: field.type for field in fields(Control)}
_METHOD_DEFAULTS = {
    "Nelder-Mead": {"maxit": 500},
    "SANN": {"maxit": 10_000, "REPORT": 100},
    "GD": {"maxit": 10_000},
}
_RULES: dict[str, tuple[str, Callable[[Any], Any]]] = {
    key: (wording, holds)
    for keys, wording, holds in [
        ("fnscale parscale", "finite and not 0", lambda x: np.isfinite(x) & (x != 0)),
        ("ndeps temp step", "finite and positive", lambda x: np.isfinite(x) & (x > 0)),
        ("trace maxit REPORT factr pgtol", "finite and at least 0", lambda x: 0 <= x < math.inf),
        ("tmax", "finite and at least 1", lambda x: 1 <= x < math.inf),
        ("lmm", f"at least 1 and at most {_MOST_UPDATES}", lambda x: 1 <= x <= _MOST_UPDATES),
        ("alpha beta gamma reltol path warn_1d_NelderMead", "finite", math.isfinite),
        ("abstol", "a number", lambda x: not math.isnan(x)),
        ("type", "1, 2 or 3", lambda x: x in (1, 2, 3)),
    ]
    for key in keys.split()
}


def read_control(given: Mapping[str, object] | None, size: int, method: str = "") -> Control:
    """The settings for `size` parameters: those that were given, over the method's defaults."""
    if not isinstance(given, Mapping | None):
        raise ArgumentError(f"'control' must be a dict, not {type(given).__name__}")
    settings: dict[str, Any] = {"parscale": np.ones(size), "ndeps": np.full(size, 1e-3)}
    settings |= _METHOD_DEFAULTS.get(method, {})
    unknown = []
    for spelling, value in (given or {}).items():
        key = str(spelling).replace(".", "_")
        if key not in _TYPES:
            unknown.append(str(spelling))
        elif value is not None:
            settings[key] = _read_setting(key, value, size)
    if unknown:
        hints = "".join(did_you_mean(_SCIPY_NAMES.get(name, name), _TYPES) for name in unknown)
        warn(f"unknown names in control: {', '.join(unknown)}{hints}")
    if method == "L-BFGS-B" and settings.keys() & {"reltol", "abstol"}:
        warn("method L-BFGS-B uses 'factr' (and 'pgtol') instead of 'reltol' and 'abstol'")
    if method != "GD" and "step" in settings:
        warn("control 'step' is only used by method GD")
    control = Control(**settings)
    if control.trace and not control.REPORT:
        raise ArgumentError("control 'REPORT' must be at least 1 when 'trace' is on")
    return control


def _read_setting(key: str, given: object, size: int) -> object:
    what, kind = f"control '{key}'", _TYPES[key]
    value = (
        one_for_each(given, what, size)
        if kind is Floats
        else one_number(key, as_vector(given, what))
    )
    wording, holds = _RULES[key]
    if not np.all(holds(value)):
        raise ArgumentError(f"{what} must be {wording}, not {value}")
    return kind(value) if kind in (int, bool) else value
