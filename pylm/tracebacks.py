"""Whose frames are whose, and tracebacks that show only the user's."""

import sys
from collections.abc import Callable
from functools import wraps
from traceback import walk_tb
from types import FrameType, TracebackType
from typing import Any, TypeVar, cast

from pylm.errors import PylmError

F = TypeVar("F", bound=Callable[..., Any])

# Between the user's line and pylm's complaint there may also be frames of what pylm calls.
_NOT_THE_USERS = sys.stdlib_module_names | {
    *("pylm", "numpy", "pandas", "scipy", "lark", "matplotlib", "dask", "distributed")
}


def users_frames(error: BaseException) -> list[tuple[FrameType, int]]:
    """The frames of the user's own functions that `error` has passed through, with their lines."""
    return [(frame, line) for frame, line in walk_tb(error.__traceback__) if _is_users(frame)]


def _is_users(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).partition(".")[0] not in _NOT_THE_USERS


def shorten_traceback(error: BaseException) -> None:
    """Leave only the user's frames. Follow this with a bare ``raise``, which adds no frame.

    ``python -X dev`` keeps them all.
    """
    if sys.flags.dev_mode:
        return
    kept = None
    for frame, line in reversed(users_frames(error)):
        kept = TracebackType(kept, frame, frame.f_lasti, line)
    error.__traceback__ = kept
    if (cause := error.__cause__ or error.__context__) is None:
        return
    # A cause is shown from where it enters the user's function, or not at all.
    start = cause.__traceback__
    while start and not _is_users(start.tb_frame):
        start = start.tb_next
    if start:
        cause.__traceback__ = start
    else:
        error.__cause__ = None


def short_tracebacks(method: F) -> F:
    """For what users reach without a public function, such as an operator or an attribute."""

    @wraps(method)
    def shortening(*arguments: Any, **keywords: Any) -> Any:
        try:
            return method(*arguments, **keywords)
        except PylmError as error:
            shorten_traceback(error)
            raise

    return cast(F, shortening)
