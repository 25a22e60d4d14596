"""Read files into data frames.

A source becomes UTF-8 text (`sources`, `workbooks`), its table is found (`layout`), its cells are
read (`cells`) and its columns typed (`columns`). `tables` joins those steps.
"""

from pylm.io.tables import read_csv

__all__ = ["read_csv"]
