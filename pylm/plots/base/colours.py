"""R's colours: palette numbers, names and hexadecimal codes."""

import re
from functools import cache

import numpy as np
import pandas as pd

from pylm.errors import ArgumentError, did_you_mean
from pylm.floats import Floats
from pylm.plots.base.options import numbers_of
from pylm.rlang.python_data.columns import to_value
from pylm.rlang.values.coercion import as_vector
from pylm.rlang.values.kinds import Text

CLEAR = "#FFFFFF00"
_PALETTE = ("black", "#DF536B", "#61D04F", "#2297E6", "#28E2E5", "#CD0BBC", "#F5C710", "gray62")
# R's names are X11's. These are the ones that CSS, and so matplotlib, lacks or reads otherwise.
_X11 = """
    gray#BEBEBE green#00FF00 grey#BEBEBE lightgoldenrod#EEDD82 lightslateblue#8470FF
    maroon#B03060 navyblue#000080 purple#A020F0 violetred#D02090 antiquewhite1#FFEFDB
    brown1#FF4040 burlywood1#FFD39B cadetblue1#98F5FF chocolate1#FF7F24 coral1#FF7256
    darkgoldenrod1#FFB90F darkolivegreen1#CAFF70 darkorange1#FF7F00 darkorchid1#BF3EFF
    darkseagreen1#C1FFC1 darkslategray1#97FFFF firebrick1#FF3030 goldenrod1#FFC125
    hotpink1#FF6EB4 indianred1#FF6A6A khaki1#FFF68F lightblue1#BFEFFF lightgoldenrod1#FFEC8B
    lightpink1#FFAEB9 lightskyblue1#B0E2FF lightsteelblue1#CAE1FF maroon1#FF34B3
    mediumorchid1#E066FF mediumpurple1#AB82FF olivedrab1#C0FF3E orchid1#FF83FA palegreen1#9AFF9A
    paleturquoise1#BBFFFF palevioletred1#FF82AB pink1#FFB5C5 plum1#FFBBFF purple1#9B30FF
    rosybrown1#FFC1C1 royalblue1#4876FF salmon1#FF8C69 seagreen1#54FF9F sienna1#FF8247
    skyblue1#87CEFF slateblue1#836FFF slategray1#C6E2FF steelblue1#63B8FF tan1#FFA54F
    thistle1#FFE1FF turquoise1#00F5FF violetred1#FF3E96 wheat1#FFE7BA hotpink2#EE6AA7
    hotpink3#CD6090 hotpink4#8B3A62
"""
# The brightness of the numbered shades, such as red1 to red4, out of 31.
_SHADES = {"1": 31, "2": 29, "3": 25, "4": 17}


def colours_of(name: str, given: object) -> Floats:
    """The colours of the argument `name`, as rows of red, green, blue and opacity. NA is clear."""
    value = as_vector(to_value(given, name))
    if isinstance(value, Text):
        codes, labels = value.codes, value.labels
    else:
        numbers = numbers_of(name, given)
        if ((numbers != 0) & (numbers < 1)).any() or np.isinf(numbers).any():
            raise ArgumentError(
                f"'{name}' takes palette numbers from 1, names, or codes such as \"#FF000080\""
            )
        codes, distinct = pd.factorize(np.floor(numbers))
        labels = tuple(f"{number:.0f}" for number in distinct)
    return np.array([_rgba(name, label) for label in (*labels, CLEAR)])[codes]


def is_colour(label: str) -> bool:
    """Whether R would read the text as a colour."""
    return _code(label) is not None


def _rgba(name: str, label: str) -> tuple[float, ...]:
    from matplotlib.colors import to_rgba

    if (code := _code(label)) is None:
        hint = did_you_mean(label, _names()) or "; to colour by group, pass a factor()"
        raise ArgumentError(f"'{name}' has the invalid color name '{label}'{hint}")
    return to_rgba(code)


def _code(label: str) -> str | None:
    """A colour's hexadecimal code, or None if the text is not a colour."""
    if label.isdecimal():
        return _code(_PALETTE[(int(label) - 1) % len(_PALETTE)]) if int(label) else CLEAR
    if re.fullmatch("#([0-9a-fA-F]{3,4}|[0-9a-fA-F]{6}|[0-9a-fA-F]{8})", label):
        return label
    return _names().get(label.replace(" ", "").lower())


@cache
def _names() -> dict[str, str]:
    """The hexadecimal code for each of R's colour names."""
    from matplotlib.colors import CSS4_COLORS

    plain = {name: str(code) for name, code in CSS4_COLORS.items()}
    plain.update(re.findall(r"(\w+)(#\w+)", _X11))
    names = {"transparent": CLEAR, "na": CLEAR}
    for name in filter(str.isalpha, plain):
        brightest = bytes.fromhex(plain.get(f"{name}1", plain[name])[1:])
        for suffix, brightness in _SHADES.items():
            names[name + suffix] = "#" + bytes(part * brightness // 31 for part in brightest).hex()
    for percent in range(101):
        names[f"gray{percent}"] = names[f"grey{percent}"] = (
            "#" + 3 * f"{int(percent * 2.55 + 0.5):02x}"
        )
    return names | plain
