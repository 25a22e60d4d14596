import doctest
import re
import shlex
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "command-line.md"


def test_examples(pylm):
    """``cat`` makes the file that it shows."""
    sessions = "".join(re.findall(r"(?s)```console\n(.*?)```", PAGE.read_text("utf-8")))
    steps = re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", sessions)
    assert len(steps) > 5
    for command, shown in steps:
        program, *argv = shlex.split(command)
        if program == "cat":
            Path(argv[0]).parent.mkdir(exist_ok=True)
            Path(argv[0]).write_text(shown, "utf-8")
            continue
        _, out, err = pylm(*argv)
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        assert doctest.OutputChecker().check_output(shown, out + err, flags), out + err
