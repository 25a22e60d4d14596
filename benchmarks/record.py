"""Run benchmarks, and put what they print in docs/performance.md.

python benchmarks/record.py [NAME ...]

The page has a pair of comments for each: ``<!-- panels.py --large -->`` and ``<!-- end -->``.
"""

import re
import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).parent
PAGE = FOLDER.parent / "docs" / "performance.md"


def record(command):
    script, *arguments = command.split()
    run = [sys.executable, FOLDER / script, *arguments]
    printed = subprocess.run(run, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout
    before, start, rest = PAGE.read_text("utf-8").partition(f"<!-- {command} -->\n")
    after = rest[rest.index("<!-- end -->") :]
    PAGE.write_text(f"{before}{start}\n{printed.strip()}\n\n{after}", "utf-8")


if __name__ == "__main__":
    for command, name in re.findall(r"<!-- ((\w+)\.py.*?) -->", PAGE.read_text("utf-8")):
        if name in sys.argv[1:] or len(sys.argv) == 1:
            record(command)
