"""How kernels are compiled, and where their machine code is kept."""

import fcntl
import functools
import os
import re
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
import xxhash
from numba.core import caching

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels write into arrays that they are given. Without Numba's allocator (_nrt) there are no
# reference counts to keep in inner loops, and they compile in half the time.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and cannot allocate."""
    compiled = numba.njit(**_OPTIONS)(function)
    if _cache_folder():
        compiled._cache = _SharedCache(function)
    return cast(Function, compiled)


def subroutine(function: Function) -> Function:
    """Compile a function that only kernels call."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """A subroutine of an inner loop, copied into its callers."""
    options = {"no_cpython_wrapper": True, "forceinline": True, **_OPTIONS}
    return cast(Function, numba.njit(**options)(function))


@functools.cache
def _cache_folder() -> str | None:
    """The first folder that is ours alone: what is loaded from it runs as code."""
    user_cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    chosen = os.environ.get("NUMBA_CACHE_DIR") or user_cache
    spare = f"{tempfile.gettempdir()}/alsoliked-kernels-{os.getuid()}"
    for folder in (f"{chosen}/alsoliked-kernels", spare):
        with suppress(OSError):
            os.makedirs(folder, mode=0o700, exist_ok=True)
            if os.lstat(folder).st_uid == os.getuid() and os.access(folder, os.W_OK):
                return os.path.abspath(folder)
    return None


@functools.cache
def _source_digest(module_name: str) -> str:
    """Covers the module and all of our modules that it imports from."""
    module: Any = sys.modules[module_name]
    source = module.__loader__.get_data(module.__file__)
    imported = re.findall(r"^from (mr\.[\w.]+) import", source.decode(), re.MULTILINE)
    digests = "".join(_source_digest(name) for name in imported)
    return xxhash.xxh3_64_hexdigest(source + digests.encode())


class _ContentLocator(caching._CacheLocator):  # type: ignore[misc]
    """Numba files code by its source's path, which changes with each job sent to a cluster."""

    def __init__(self, function: Callable[..., Any], path: str) -> None:
        self._module = function.__module__
        self._py_file = path

    @classmethod
    def from_function(cls, py_func: Callable[..., Any], py_file: str) -> "_ContentLocator":
        return cls(py_func, py_file)

    def get_cache_path(self) -> str:
        return f"{_cache_folder()}/{self._module}-{self.get_source_stamp()}"

    def get_source_stamp(self) -> str:
        return _source_digest(self._module)

    def get_disambiguator(self) -> str:
        return numba.__version__  # type: ignore[no-any-return]


class _ContentCacheImpl(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_ContentLocator,)


class _SharedCache(caching.FunctionCache):  # type: ignore[misc]
    _impl_class = _ContentCacheImpl

    def save_overload(self, sig: Any, data: Any) -> None:
        # Two tasks saving at once could file one signature's code under the other's name.
        # A full disk only costs the next run a compilation.
        with suppress(OSError), open(f"{self.cache_path}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            super().save_overload(sig, data)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Numba would first import its whole compiler library, and SciPy: 0.3 s that code without
        # allocations has no use for.
        with suppress(OSError):
            return self._load_overload(sig, target_context)
