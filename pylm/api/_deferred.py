"""Public functions whose code loads on first use, so that a script pays only for what it calls."""

import gc
from collections.abc import Callable
from importlib import import_module
from operator import attrgetter
from types import FunctionType, MethodType, ModuleType
from typing import Any

from pylm.matching import with_matching

_OF_A_FUNCTION = frozenset({*dir(FunctionType), "__wrapped__"})


def loaded(module: str) -> ModuleType:
    # Imports leave no garbage, and searching their objects for some takes a tenth of start-up.
    collecting = gc.isenabled()
    gc.disable()
    try:
        return import_module(module)
    finally:
        if collecting:
            gc.enable()


class Deferred:
    """Stands for the function `name` of `module`, to callers and to `help` and `inspect`."""

    __slots__ = ("__name__", "__qualname__", "__weakref__", "_function", "_home")
    _function: Callable[..., Any]

    def __init__(self, name: str, module: str) -> None:
        self.__name__ = self.__qualname__ = name
        self._home = module

    def __getattr__(self, attribute: str) -> Any:
        if attribute == "_function":
            function = getattr(loaded(self._home), self.__name__)
            self._function = with_matching(function)
            return self._function
        if attribute in _OF_A_FUNCTION:
            return getattr(self._function, attribute)
        raise AttributeError(f"'function' object has no attribute '{attribute}'")

    # Being a property, this puts no frame between the user's line and the function.
    __call__ = property(attrgetter("_function"))
    __doc__ = property(attrgetter("_function.__doc__"))
    __annotations__ = property(attrgetter("_function.__annotations__"))
    __class__ = FunctionType  # type: ignore[assignment]

    def __get__(self, owner: object, kind: object = None) -> Any:
        return self if owner is None else MethodType(self, owner)

    def __reduce__(self) -> str:
        return self.__name__

    def __repr__(self) -> str:
        return f"<function pylm.{self.__name__}>"


# Pickle looks for a function by its module and its name.
Deferred.__module__ = "pylm.api"
# Messages name the type of a misplaced argument.
Deferred.__name__ = "function"
