"""Classic data sets, with R's column types, factor levels and row names.

Each access gives a fresh frame. `data/schema.json` credits each set to its source.

>>> from pylm import datasets
>>> datasets.warpbreaks["tension"].cat.categories.tolist()
['L', 'M', 'H']
"""

import json
from collections import defaultdict
from importlib import resources
from typing import TYPE_CHECKING, Any

import pandas as pd

from pylm.errors import DataError, did_you_mean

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


class _UnknownDataSetError(DataError, AttributeError):
    """Also an `AttributeError`, which `hasattr` and `import` expect."""


def _load(name: str) -> pd.DataFrame:
    if name not in _SCHEMAS:
        raise _UnknownDataSetError(f"there is no data set '{name}'{did_you_mean(name, _SCHEMAS)}")
    schema = _SCHEMAS[name]
    types: dict[str, Any] = defaultdict(lambda: "float64", row="str")
    types |= dict.fromkeys(schema.get("integers", ()), "int64")
    for kind in ("factors", "ordered"):
        for column, levels in schema.get(kind, {}).items():
            types[column] = pd.CategoricalDtype(levels, ordered=kind == "ordered")
    with (_FOLDER / f"{name}.csv").open("rb") as file:
        text = pd.read_csv(file, dtype="str")
    frame = text.astype({column: types[column] for column in text.columns})
    return frame.set_index("row").rename_axis(None) if "row" in frame else frame


def __dir__() -> list[str]:
    return list(_SCHEMAS)


# Hidden from type checkers, so that they go by the annotations and flag a misspelt name.
if not TYPE_CHECKING:
    __all__ = list(_SCHEMAS)
    __getattr__ = _load
