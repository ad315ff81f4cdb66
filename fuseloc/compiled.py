"""Compiles inner loops with numba."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compiled once and kept on disk. It frees the GIL, so joblib's threads can run it side by side."""
    try:
        return cast(Function, njit(function, cache=True, nogil=True, error_model="numpy"))
    except RuntimeError:  # neither the package's folder nor the user's home can be written
        return cast(Function, njit(function, nogil=True, error_model="numpy"))
