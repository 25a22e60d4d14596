from typing import NamedTuple

import pytest

from pylm.cli import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def pylm(capsys, tmp_path, monkeypatch):
    """Run the command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*argv):
        status = main(argv)
        return Outcome(status, *capsys.readouterr())

    return run
