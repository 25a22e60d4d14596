import pickle

import numpy as np
import pandas as pd

from pylm.printing.anova_table import AnovaTable


def table():
    columns = {"Df": [1, 0], "F value": [np.nan, np.nan]}
    return AnovaTable(columns, ["x", "Residuals"], heading="Title", undefined=[[True], [False]])


def test_pickling_keeps_the_heading_and_undefined_cells():
    lines = str(pickle.loads(pickle.dumps(table()))).split("\n")
    words = [line.split() for line in lines]
    assert words == [["Title"], ["Df", "F", "value"], ["x", "1", "NaN"], ["Residuals", "0"]]


def test_slices_are_plain_and_notebooks_get_no_html():
    assert repr(table().iloc[:1]) == repr(pd.DataFrame(table()).iloc[:1])
    assert repr(table()["Df"]) == repr(pd.DataFrame(table())["Df"])
    assert table()._repr_html_() is None
