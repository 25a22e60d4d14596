"""The public names, which `pylm` hands on. Each module here imports those of one topic.

Type checkers follow those imports. At run time they are only read, to learn where each name lives.
"""

from typing import TYPE_CHECKING as _TYPE_CHECKING

if _TYPE_CHECKING:
    from pylm.api.basics import *
    from pylm.api.charts import *
    from pylm.api.classical import *
    from pylm.api.diagnostics import *
    from pylm.api.distributions import *
    from pylm.api.drawing import *
    from pylm.api.experiments import *
    from pylm.api.files import *
    from pylm.api.formulas import *
    from pylm.api.hypotheses import *
    from pylm.api.means import *
    from pylm.api.optimisation import *
    from pylm.api.other_models import *
    from pylm.api.panels import *
    from pylm.api.pictures import *
    from pylm.api.probability import *
    from pylm.api.regression import *
    from pylm.api.selection import *
    from pylm.api.verbs import *
else:
    from pylm.api._names import public_names as _public_names

    globals().update(_PUBLIC := _public_names())
