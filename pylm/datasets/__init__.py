"""Classic data sets, with R's factor levels and row names."""

import json
from importlib import resources

import pandas as pd

_FOLDER = resources.files("pylm.datasets") / "data"
_SCHEMAS = json.loads((_FOLDER / "schema.json").read_text("utf-8"))
__all__ = sorted(_SCHEMAS)


def __getattr__(name: str) -> pd.DataFrame:
    if name not in _SCHEMAS:
        raise AttributeError(name)
    schema = _SCHEMAS[name]
    factors = {
        column: pd.CategoricalDtype(about["levels"], ordered=about["kind"] == "ordered")
        for column, about in schema["columns"].items()
        if about["levels"]
    }
    with (_FOLDER / f"{name}.csv").open("rb") as file:
        frame = pd.read_csv(file, dtype=factors, float_precision="round_trip")
    return frame.set_axis(schema["rows"]) if schema["rows"] else frame
