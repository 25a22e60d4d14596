"""The ways in which delimited text is written: find its separator, and make it standard CSV."""

import re
from itertools import groupby

from pylm.io.faults import ReadError, Remedy
from pylm.io.numbers import is_number
from pylm.io.options import ReadOptions

BLANKS = ""  # R's `sep` for any run of spaces and tabs
PADDING = " \t\u00a0"
_FIRST_LINES, _FIRST_CHARACTERS = 30, 1 << 18


def find_separator(text: str, options: ReadOptions) -> str:
    """The mark that splits the longest run of lines, since only the right one is in the header."""
    hidden = "|".join(f"{mark}[^{mark}]*{mark}" for mark in map(re.escape, options.quote))
    head = re.sub(hidden or '"', '"', text.lstrip("\n")[:_FIRST_CHARACTERS])
    lines = head.split("\n", _FIRST_LINES)[:_FIRST_LINES]
    lines = [line.split(options.comment_char or "\n")[0] for line in lines]
    lines = [line for line in lines if line.strip()] or [""]
    # Below a lone name, 1,5 is one number, unless the rows count up as R's row names do.
    if not re.search('[,;\t]|" "', lines[0]) and all(map(_is_one_number, lines[1:])):
        counts_up = all(line.startswith(f"{row},") for row, line in enumerate(lines[1:], 1))
        if counts_up and len(lines) > 3 and not options.dec:
            raise ReadError(
                f"in the only column, {lines[1]} is ambiguous",
                Remedy("sep", ",", "if each row starts with its number"),
                Remedy("dec", ",", "if the comma marks decimals"),
            )
        return "\t"

    def run(sep: str) -> int:
        splits = (len(line.split(sep or None)) > 1 for line in lines)
        return max(sum(group) for _, group in groupby(splits))

    def digits(sep: str) -> int:
        cells = (cell.strip() for line in lines for cell in line.split(sep or None))
        return sum(map(len, filter(_is_one_number, cells)))

    runs = {sep: run(sep) for sep in ",;\t|"}
    longest = [sep for sep, length in runs.items() if length == max(runs.values())]
    best = max(longest, key=digits) if len(longest) > 1 else longest[0]
    # Blanks split ordinary words too, so they must also give even rows, of numbers or of quotes.
    body = [line.split() for line in lines[len(lines) // 2 :]]
    is_even = run(BLANKS) > runs[best] and len(set(map(len, body))) == 1 < len(body[0])
    row_names = {row[0] for row in body if row}
    is_even &= len(lines[0].split()) > 1 or '"' in body[0] or len(row_names) == len(body)
    if is_even and (digits(BLANKS) > digits(best) or '"' in body[0]):
        best = BLANKS
    # A mark that the first line lacks must lead to R's row names, or to names over numbers.
    first = next((cells[0] for line in lines if len(cells := line.split(best or None)) > 1), "")
    is_in_header = len(lines[0].split(best or None)) > 1
    return best if is_in_header or first == '"' or (digits(best) and not is_number(first)) else ","


def _is_one_number(text: str) -> bool:
    return bool(text == "NA" or (" " not in text.strip() and is_number(text.strip())))


def standard_csv(text: str, sep: str, options: ReadOptions) -> tuple[str, set[str]]:
    """The text with one kind of quote, and without comments, empty rows or blanks outside quotes.

    Every line keeps its number. The quoted cells whose own blanks must stay come second.
    """
    quote, marks = options.quote[:1], list(map(re.escape, options.quote))
    ends, padding = re.escape(sep or " \t") + "\n", PADDING.replace(sep, "") if sep else ""
    stops, padded = ends + re.escape(options.comment_char), set()

    def rewrite(found: re.Match[str]) -> str:
        if not found.lastgroup:
            return "\n" * found[0].startswith("\n")
        cell, rest = found["cell"], found["rest"].rstrip(padding)
        if len(cell) == 1 or (rest and "\n" in cell):
            line = found.string.count("\n", 0, found.start("cell"))
            cause = f"a quote on line {line} is not closed, and would swallow the rows below"
            raise ReadError(cause, Remedy("quote", "", "to read quotes as text"))
        value = cell[1:-1].replace(("\\" if found["escaped"] else cell[0]) + cell[0], cell[0])
        if value != value.strip(PADDING):
            padded.add(value)
        return found[0][0] + quote + value.replace(quote, 2 * quote) + quote + rest

    patterns = [rf"\n(?:[{re.escape(sep)}{PADDING}]|{re.escape(2 * quote) or ' '})++$"]
    if options.comment_char:
        patterns.append(re.escape(options.comment_char) + ".*")
    if any(mark in text for mark in options.quote):
        # write.table puts a backslash before a quote inside text, where CSV doubles the quote.
        escaped = "|".join(rf"{q}(?:[^{q}\n]*\\{q})+[^{q}\n]*{q}(?![^{stops}])" for q in marks)
        doubled = "|".join(f"(?:{q}[^{q}]*{q})++(?!{q})|{q}" for q in marks)
        start = f"[{ends}][{padding}]*" if sep else f"[{ends}]"
        patterns.append(f"{start}(?P<cell>(?P<escaped>{escaped})|{doubled})(?P<rest>[^{stops}]*)")
    return re.sub("|".join(patterns), rewrite, "\n" + text, flags=re.M)[1:], padded
