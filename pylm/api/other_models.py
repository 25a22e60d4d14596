"""Nonlinear, quantile, robust and nearest-neighbour models."""

from pylm.models.knn.model import knn
from pylm.models.nls.model import nls
from pylm.models.rlm import psi_bisquare, psi_hampel, psi_huber, rlm
from pylm.models.rq.model import rq
from pylm.models.theil_sen import theil_sen

__all__ = ["knn", "nls", "psi_bisquare", "psi_hampel", "psi_huber", "rlm", "rq", "theil_sen"]
