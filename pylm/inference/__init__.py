"""The verbs that take a fit, each with its result type and its layout."""

from pylm.inference.methods import knn, nls, rq, theil_sen  # noqa: F401  (they register methods)
