"""Absorbed effects and instrumental variables."""

from pylm.models.fixest.covariances import ssc
from pylm.models.fixest.etable import etable
from pylm.models.fixest.feols import feols
from pylm.models.fixest.fepois import fepois
from pylm.models.fixest.fixef import fixef
from pylm.models.ivreg.model import ivreg

__all__ = ["etable", "feols", "fepois", "fixef", "ivreg", "ssc"]
