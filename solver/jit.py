"""Compile kernels with Numba, and cache the compiled code. All use of its internals is here."""

# Numba's compiler has no type annotations.
# mypy: disable-error-code="import-untyped, no-untyped-call"

import logging
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from inspect import getfile
from itertools import count
from pathlib import Path
from typing import Any, TypeVar, cast

from llvmlite import ir
from numba import njit, types
from numba.core import cgutils, event
from numba.core.caching import FunctionCache
from numba.core.cpu import CPUTargetOptions
from numba.extending import intrinsic

from cuberig.common.progress import Listener
from cuberig.common.words import listed

Function = TypeVar("Function", bound=Callable[..., Any])

# Private options. Kernels allocate nothing, so reference counts would only slow the search.
# Wrappers that nothing calls only slow compilation.
_KERNEL: dict[str, Any] = {"_nrt": False, "no_cfunc_wrapper": True}
_INLINE: dict[str, Any] = _KERNEL | {"no_cpython_wrapper": True}
_PUBLIC: dict[str, Any] = {"nogil": True, "error_model": "numpy"}

_HOOKS: dict[str, object] = dict.fromkeys(_INLINE, CPUTargetOptions)
_HOOKS |= {"_load_overload": FunctionCache, "_cache": njit(lambda: None)}
if _MISSING := [name for name, owner in _HOOKS.items() if not hasattr(owner, name)]:
    _KERNEL = _INLINE = {}
    logging.getLogger(__name__).warning(
        f"This Numba lacks {listed(_MISSING)}, so searches are slower and are compiled at every "
        "start. Install a version of Numba that cuberig supports."
    )


@cache
def source_checksum(folder: Path = Path(__file__).parent) -> int:
    """Changes with the solvers' code, so that nothing that older code made is used."""
    return zlib.crc32(b"".join(map(Path.read_bytes, sorted(folder.rglob("*.py")))))


class _KernelCache(FunctionCache):
    """Numba's cache, except that a damaged file or a full disk only costs a compilation."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # Numba watches only the kernel's own file, not those of the functions inlined into it.
        self._sources = source_checksum(), source_checksum(Path(getfile(function)).parent)

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            # The public method first imports the whole compiler, which takes longer than a solve.
            # It also starts Numba's runtime, so skipping it is safe only with `_nrt` off.
            return self._load_overload((signature, self._sources), context)
        except Exception:  # Unpickling a damaged file can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):
            super().save_overload((signature, self._sources), compiled)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It runs without the GIL."""
    compiled = njit(**_PUBLIC, **_KERNEL)(function)
    if not _MISSING:
        with suppress(RuntimeError, OSError):  # There may be no folder that can be written to.
            compiled._cache = _KernelCache(function)
    return cast(Function, compiled)


def inline(function: Function) -> Function:
    """Compile a function that only kernels call."""
    return cast(Function, njit(**_PUBLIC, **_INLINE, forceinline=True)(function))


def _prefetch(_context: Any, array: Any, index: Any) -> Any:
    """Start to load `array[index]`, so that several cache misses overlap."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        word = ir.IntType(32)
        signature = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
        for_reading, every_cache, of_data = word(0), word(3), word(1)
        builder.call(function, [address, for_reading, every_cache, of_data])

    return types.void(array, types.intp), generate


prefetch = cast(Callable[[Any, int], None], intrinsic(_prefetch))


@contextmanager
def reporting_compilation(listener: Listener, task: str, total: int) -> Iterator[None]:
    """Report each function that has to be compiled, not just loaded, out of about `total`."""
    begun = count()

    class Reporter(event.Listener):
        def on_start(self, _event: object) -> None:
            listener.cancel.check()
            listener.progress(task, min(next(begun), total - 1), total)

        def on_end(self, _event: object) -> None:
            pass

    with event.install_listener("numba:compile", Reporter()):
        yield
    if next(begun):
        listener.progress(task, total, total)
