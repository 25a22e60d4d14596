"""The names under which pylm's classes are stored. A class may be renamed; its tag may not."""

from collections.abc import Callable
from typing import Any

from pylm.design.designs import Design
from pylm.design.encodings import Categorical, Numeric
from pylm.design.frames import ModelFrame
from pylm.design.partitioned import restore_frame
from pylm.linalg.layout import Contrasts, Group, Indicators, Layout
from pylm.linalg.triangle import Triangle
from pylm.models.aov import AnalysisOfVariance
from pylm.models.glm.families import Family
from pylm.models.glm.irls import Control
from pylm.models.glm.model import GeneralisedModel
from pylm.models.glm.response import Outcomes
from pylm.models.knn import NearestNeighbours
from pylm.models.lm import LinearModel, MultipleResponses
from pylm.models.nls import arguments as nls_arguments
from pylm.models.nls import formula as nls_formula
from pylm.models.nls.model import NonlinearModel
from pylm.models.nls.solver import Convergence
from pylm.models.request import Origin
from pylm.models.rq import MultipleQuantiles, QuantileModel
from pylm.models.theil_sen import TheilSenLine
from pylm.rlang import plans
from pylm.rlang.callers import PythonCall
from pylm.rlang.evaluator import Evaluated
from pylm.rlang.partitioned.table import restore_table
from pylm.rlang.python_data import tables
from pylm.rlang.registry import ArgumentNames
from pylm.rlang.values import kinds
from pylm.syntax import tree
from pylm.syntax.terms import Terms

TAGS: dict[Callable[..., Any], str] = {
    LinearModel: "lm",
    MultipleResponses: "mlm",
    AnalysisOfVariance: "aov",
    GeneralisedModel: "glm",
    NonlinearModel: "nls",
    QuantileModel: "rq",
    MultipleQuantiles: "rqs",
    TheilSenLine: "theil_sen",
    NearestNeighbours: "knn",
    Origin: "origin",
    Family: "family",
    Control: "glm control",
    Outcomes: "glm outcomes",
    nls_formula.Model: "nls model",
    nls_arguments.Parameters: "nls parameters",
    nls_arguments.Control: "nls control",
    Convergence: "nls convergence",
    # Frames and designs
    ModelFrame: "model frame",
    restore_frame: "partitioned frame",
    Design: "design",
    Numeric: "numeric encoding",
    Categorical: "categorical encoding",
    Layout: "layout",
    Group: "column group",
    Indicators: "indicator coding",
    Contrasts: "contrast coding",
    Triangle: "triangle",
    # Values and the plans that replay them
    kinds.Text: "text",
    kinds.Factor: "factor",
    kinds.Matrix: "matrix",
    kinds.Times: "times",
    tables.Table: "table",
    tables.ColumnTable: "column table",
    restore_table: "partitioned table",
    tables.excerpt: "excerpt",
    tables.restore_captured: "captured table",
    Evaluated: "variable",
    plans.Known: "known",
    plans.Lookup: "lookup",
    plans.Refused: "refused",
    plans.Operation: "operation",
    plans.rebuild: "plan",
    PythonCall: "python call",
    ArgumentNames: "argument names",
    # Syntax
    Terms: "terms",
    tree.unflatten: "expression",
    tree.Name: "name",
    tree.Number: "number",
    tree.String: "string",
    tree.Keyword: "keyword",
    tree.Paren: "paren",
    tree.Unary: "unary",
    tree.Chain: "chain",
    tree.Argument: "argument",
    tree.Call: "call",
    tree.Qualified: "qualified",
    tree.Index: "index",
    tree.Dollar: "dollar",
    tree.Verbatim: "verbatim",
}
