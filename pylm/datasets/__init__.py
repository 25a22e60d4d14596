"""Classic data sets, with R's column types, factor levels and row names.

Each access gives a fresh frame. `data/schema.json` credits each set to its source.

>>> from pylm import datasets
>>> datasets.warpbreaks["tension"].cat.categories.tolist()
['L', 'M', 'H']
"""

import json
from importlib import resources
from typing import TYPE_CHECKING, Any

import pandas as pd

from pylm.errors import did_you_mean
from pylm.habits import not_in_module
from pylm.results.row_numbers import rows_index
from pylm.rlang.python_data.columns import to_python
from pylm.rlang.values.kinds import Factor
from pylm.tracebacks import short_tracebacks

airquality: pd.DataFrame
birthwt: pd.DataFrame
cars: pd.DataFrame
ChickWeight: pd.DataFrame
esoph: pd.DataFrame
faithful: pd.DataFrame
infert: pd.DataFrame
InsectSprays: pd.DataFrame
Insurance: pd.DataFrame
iris: pd.DataFrame
LifeCycleSavings: pd.DataFrame
longley: pd.DataFrame
mtcars: pd.DataFrame
npk: pd.DataFrame
oats: pd.DataFrame
penguins: pd.DataFrame
PlantGrowth: pd.DataFrame
Puromycin: pd.DataFrame
stackloss: pd.DataFrame
swiss: pd.DataFrame
ToothGrowth: pd.DataFrame
trees: pd.DataFrame
warpbreaks: pd.DataFrame
women: pd.DataFrame

_FOLDER = resources.files(__name__) / "data"
_SCHEMAS = json.loads((_FOLDER / "schema.json").read_text("utf-8"))


def _load(name: str) -> pd.DataFrame:
    if name not in _SCHEMAS:
        raise not_in_module(f"there is no data set '{name}'{did_you_mean(name, _SCHEMAS)}")
    schema = _SCHEMAS[name]
    with (_FOLDER / f"{name}.csv").open("rb") as file:
        texts = pd.read_csv(file, dtype="str")
    rows = pd.Index(texts.pop("row").array) if "row" in texts else rows_index(texts.index)
    columns = {key: _column(texts[key], key, schema) for key in texts.columns}
    return pd.DataFrame(columns, rows)


def _column(texts: "pd.Series[str]", name: str, schema: dict[str, Any]) -> Any:
    for kind in ("factors", "ordered"):
        if levels := schema.get(kind, {}).get(name):
            codes = pd.Index(levels).get_indexer(pd.Index(texts))
            return to_python(Factor(codes, tuple(levels), kind == "ordered"))
    return texts.astype("int64" if name in schema.get("integers", ()) else "float64").to_numpy()


def __dir__() -> list[str]:
    return list(_SCHEMAS)


# Hidden from type checkers, so that they go by the annotations and flag a misspelt name.
if not TYPE_CHECKING:
    __all__ = list(_SCHEMAS)
    __getattr__ = short_tracebacks(_load)
