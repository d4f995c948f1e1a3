"""Where a call runs. A framework's module is imported only once one of its arrays turns up."""

import functools
import importlib
from collections.abc import Callable
from typing import Any

from .guests import framework_of
from .on_numpy import DatesError, OnNumpy, as_array
from .place import Place, Shape
from .streams import synchronize

__all__ = ["DatesError", "Home", "Place", "Shape", "as_array", "locate", "synchronize"]


@functools.cache
def _adapter(framework: str) -> Any:
    return importlib.import_module(f".on_{framework}", __name__)


@functools.lru_cache(256)
def _locator(kind: type) -> Callable[[Any], Place] | None:
    framework = framework_of(kind)
    return None if framework is None else _adapter(framework).locate


def locate(*values: Any) -> Place:
    """The place of the first value that is a framework's array, or else NumPy's."""
    for value in values:
        locator = _locator(type(value))  # type: ignore[arg-type]
        if locator is not None:
            return locator(value)
    return OnNumpy()


class Home:
    """The framework and device of an object that outlives a call, and with it a stream."""

    def __init__(self, place: Place) -> None:
        self.framework, self.gpu = place.framework, place.gpu

    def place(self, *values: Any) -> Place:
        """On the CPU, arguments of any framework get results of their own kind."""
        if any(framework_of(type(it)) for it in values):
            place = locate(*values)
            if place.gpu != self.gpu:
                home = "cpu" if self.gpu is None else f"cuda:{self.gpu}"
                raise ValueError(f"the object lies on {home}, but was given an array of {place}")
            return place
        if self.framework == "numpy":
            return OnNumpy()
        at_home: Place = _adapter(self.framework).on_device(self.gpu)
        return at_home
