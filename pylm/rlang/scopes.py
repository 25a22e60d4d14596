"""The user's variables and functions, as the code that wrote a formula would find them."""

import builtins
import functools
import inspect
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from types import CodeType, FrameType, ModuleType
from typing import NamedTuple

from pylm.errors import FormulaError
from pylm.rlang.python_data.tables import same_data
from pylm.syntax.closures import has_variable, module_nestings, stack
from pylm.syntax.formulas import Formula, formula_text
from pylm.syntax.namespaces import ABSENT, Namespace, Unreadable, namespaces, value_in
from pylm.syntax.parser import parse
from pylm.syntax.terms import Terms, variable_names

_LIBRARY_FOLDERS = (
    os.path.dirname(os.__file__) + os.sep,
    os.path.dirname(os.path.dirname(__file__)) + os.sep,
    "<frozen",
)


class Found(NamedTuple):
    value: object
    namespace: Namespace


_NOTHING = Found(ABSENT, {})


class Scope:
    """Looks up the names in `formulas`, each of which is text or a formula object.

    `caller` is the frame that called pylm, or the mapping that was passed as ``scope=``.
    """

    def __init__(
        self, caller: FrameType | Mapping[str, object] | None, formulas: Iterable[object] = ()
    ) -> None:
        self.caller, self._formulas = caller, formulas

    def find(self, name: str, accept: Callable[[object], bool]) -> Found:
        """The nearest value of `name` for which `accept` is true. An ambiguous one is an error."""
        bound = [
            space
            for formula in self._formulas
            if isinstance(formula, Formula | Terms) and formula.bindings
            for space in formula.bindings.get(name, ())
        ]
        if not isinstance(self.caller, FrameType):
            return _first(name, [self.caller or {}, *bound], accept)
        if bound and (found := _first(name, bound, accept)) is not _NOTHING:
            return found
        found = _first(name, namespaces(name, self.caller), accept)
        for text in self._formulas:
            if isinstance(text, str) and name in text and text not in self.caller.f_code.co_consts:
                found = _agreed_with_writer(name, text, found, self.caller, accept)
        return found

    def names_beside(self, name: str) -> set[str]:
        """The variables that are written in the same formulas as `name`."""
        texts = [formula_text(each) for each in self._formulas if isinstance(each, str | Formula)]
        written = [variable_names(parse(text)) for text in texts if name in text]
        return {other for names in written if name in names for other in names}

    def items(self) -> Iterator[tuple[str, object]]:
        """The caller's names and their values, for the suggestions in error messages."""
        caller = self.caller
        spaces = (caller.f_locals, caller.f_globals) if isinstance(caller, FrameType) else (caller,)
        for space in filter(None, spaces):
            yield from (item for item in list(space.items()) if str(item[0])[:1].isalpha())


def _first(name: str, spaces: Iterable[Namespace], accept: Callable[[object], bool]) -> Found:
    for space in spaces:
        value = value_in(space, name)
        if value is not ABSENT and accept(value):
            if isinstance(value, Unreadable):
                raise FormulaError(
                    f"'{name}' may be a variable of the enclosing function {value.function}, which"
                    f" a formula cannot read from here; pass scope={{'{name}': {name}}}"
                )
            return Found(value, space)
    return _NOTHING


def _agreed_with_writer(
    name: str, text: str, found: Found, caller: FrameType, accept: Callable[[object], bool]
) -> Found:
    """Check `found`, the caller's value of `name`, against the function that wrote `text`.

    R would use the writer's variable. Text does not record its writer, which can only be guessed
    from the strings in the code, so a name that has different values in the two is refused.
    """
    users = (each for each in stack(caller) if not _is_library(each.f_code) or each is caller)
    if running := next((each for each in users if _writes(each.f_code, name, text)), None):
        theirs = found if running is caller else _first(name, namespaces(name, running), accept)
        if found is _NOTHING:
            return theirs
        if theirs is _NOTHING or same_data(found.value, theirs.value):
            return found
    elif found is _NOTHING:
        return found
    if not (writer := running.f_code if running else _earlier_writer(name, text, caller)):
        return found
    raise FormulaError(
        f"'{name}' means one thing in {writer.co_name}, where the formula was written, and another"
        f" in {caller.f_code.co_name}, where it is used; write it as formula(...), or pass"
        " scope="
    )


def _earlier_writer(name: str, text: str, caller: FrameType) -> CodeType | None:
    """A function that has a variable `name`, and may have returned `text`."""
    for path in module_nestings(caller):
        owners = (code for code in path if code.co_name != "<module>")
        if any(has_variable(code, name) for code in owners) and _writes(path[0], name, text):
            return path[0]
    return None


def _writes(code: CodeType, name: str, text: str) -> bool:
    """Whether `code` spells out `text`, or a piece of it that has `name` in it."""
    for constant in code.co_consts:
        for piece in constant if type(constant) is tuple else (constant,):
            if type(piece) is str and name in piece and piece != name and piece in text:
                is_source = piece is text or piece != text
                if is_source and name in re.findall(r"[\w.]+", piece):
                    return True
    return False


def is_variable(name: str, thing: object) -> bool:
    return not (callable(thing) or isinstance(thing, ModuleType) or name.startswith("__"))


def may_be_called(name: str, thing: object) -> bool:
    """Whether a formula may call `thing`. It may not call builtins, which IPython makes globals."""
    if not callable(thing) or name.startswith("__"):
        return False
    is_builtin = any(thing is builtin for builtin in vars(builtins).values())
    return not is_builtin and (not hasattr(builtins, name) or is_own_code(thing, None))


def is_own_code(function: object, caller: object) -> bool:
    """Whether the user wrote this function, rather than imported it from a library."""
    while isinstance(function, functools.partial):
        function = function.func
    if not callable(function):
        return False
    function = inspect.unwrap(function)
    written = function if hasattr(function, "__code__") else type(function).__call__
    if not hasattr(written, "__code__"):
        return False
    if isinstance(caller, FrameType) and getattr(written, "__globals__", None) is caller.f_globals:
        return True
    return not _is_library(written.__code__)


def _is_library(code: CodeType) -> bool:
    path = code.co_filename
    return path.startswith(_LIBRARY_FOLDERS) or f"-packages{os.sep}" in path
