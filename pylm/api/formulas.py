"""Formulas, model frames and the terms that learn from data."""

from pylm.design.missing import na_exclude, na_fail, na_omit, na_pass
from pylm.inference.structure import delete_response, formula, model_frame, model_matrix, terms
from pylm.rlang.public.bases import bs, ns, poly, scale
from pylm.rlang.public.contrasts import (
    C,
    contr_helmert,
    contr_poly,
    contr_SAS,
    contr_sdif,
    contr_sum,
    contr_treatment,
    contrasts,
)
from pylm.syntax import Formula, reformulate

__all__ = [
    "C",
    "Formula",
    "bs",
    "contr_SAS",
    "contr_helmert",
    "contr_poly",
    "contr_sdif",
    "contr_sum",
    "contr_treatment",
    "contrasts",
    "delete_response",
    "formula",
    "model_frame",
    "model_matrix",
    "na_exclude",
    "na_fail",
    "na_omit",
    "na_pass",
    "ns",
    "poly",
    "reformulate",
    "scale",
    "terms",
]
