"""How the kernels are compiled, and how the compiled code is kept for next time."""

# Numba's compiler has no type annotations.
# mypy: disable-error-code="import-untyped, no-untyped-call"

import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any, TypeVar, cast

from llvmlite import ir
from numba import njit, types
from numba.core import cgutils, event
from numba.core.caching import FunctionCache
from numba.extending import intrinsic

from cuberig.common.progress import Listener

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing, so they need no reference counts, which threads would fight over.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "_nrt": False,
    "no_cfunc_wrapper": True,
}
_INLINE_OPTIONS: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True, "forceinline": True}
_SOURCES = zlib.crc32(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))))


class _ForgivingCache(FunctionCache):
    """Numba's cache, except that a damaged file or a full disk only costs a compilation."""

    def load_overload(self, *arguments: Any) -> Any:
        try:
            # Numba's own method first imports its whole compiler, which takes longer than a solve.
            return self._load_overload(*arguments)
        except Exception:  # Unpickling a damaged file can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(Exception):
            super().save_overload(*arguments)

    def _index_key(self, *arguments: Any) -> Any:
        # Numba watches only the kernel's own file, not those of the helpers compiled into it.
        return (*super()._index_key(*arguments), _SOURCES)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It runs without the GIL."""
    compiled = njit(**_OPTIONS)(function)
    with suppress(RuntimeError, OSError):  # There may be no folder that can be written to.
        compiled._cache = _ForgivingCache(function)
    return cast(Function, compiled)


def inline(function: Function) -> Function:
    """Compile a function that only kernels call."""
    return cast(Function, njit(**_INLINE_OPTIONS)(function))


def _prefetch(_context: Any, array: Any, index: Any) -> Any:
    """Start to load `array[index]`, so that the waits for many entries overlap."""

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
