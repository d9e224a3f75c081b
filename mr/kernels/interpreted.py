"""Running a kernel as plain Python, for work too small to be worth a compilation."""

from types import FunctionType
from typing import Any, cast

from mr.kernels.jit import Function


def interpreted(compiled: Function) -> Function:
    """The same code, which calls the subroutines of its module as plain Python too."""
    function: Any = getattr(compiled, "py_func", compiled)
    names = dict(function.__globals__)
    for name in function.__code__.co_names:
        if hasattr(names.get(name), "py_func"):
            names[name] = interpreted(names[name])
    return cast(Function, FunctionType(function.__code__, names, None, function.__defaults__))
