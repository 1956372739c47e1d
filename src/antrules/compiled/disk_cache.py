"""Where compiled kernels are kept between processes.

It differs from Numba's own `cache=True` in three ways. It notices an edit to any file that a kernel
depends on, not only to the kernel's own. It can be read where it cannot be written, as in a
container image. And if it is damaged or full, that costs a compilation, never the fit.
"""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import platformdirs
from numba import config
from numba.core.caching import CompileResultCacheImpl, FunctionCache

_PACKAGE = Path(__file__).parents[1]
_SHARED = ("compiled", "binning")


def cache_folder() -> Path:
    """`NUMBA_CACHE_DIR` if that is set, or else the user's own cache folder."""
    return Path(vars(config)["CACHE_DIR"] or platformdirs.user_cache_dir("antrules"))


@cache
def fingerprint(source: Path) -> str:
    """A digest of every file that a kernel in `source` can take code or constants from.

    Those are its own top-level package, `compiled` and `binning`.
    """
    own = source.relative_to(_PACKAGE).parts[0] if source.is_relative_to(_PACKAGE) else source
    return _digest(frozenset(_PACKAGE / name for name in (own, *_SHARED)))


@cache
def _digest(roots: frozenset[Path]) -> str:
    files = [file for root in roots for file in (root, *root.rglob("*.py")) if file.is_file()]
    return hashlib.sha256(b"".join(map(Path.read_bytes, sorted(files)))).hexdigest()[:16]


class _Locator:
    """Numba's "cache locator" interface: where one function's files are."""

    def __init__(self, function: Callable[..., Any], source: str) -> None:
        self._py_file, self._line = source, function.__code__.co_firstlineno
        self._stamp = fingerprint(Path(source))
        self._folder = cache_folder() / self._stamp / function.__module__

    @classmethod
    def from_function(cls, function: Callable[..., Any], source: str) -> "_Locator":
        return cls(function, source)

    def ensure_cache_path(self) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)

    def get_cache_path(self) -> str:
        return str(self._folder)

    def get_source_stamp(self) -> str:
        return self._stamp

    def get_disambiguator(self) -> str:
        return str(self._line)


class _Storage(CompileResultCacheImpl):
    _locator_classes: Any = (_Locator,)


class KernelCache(FunctionCache):
    """One kernel's compiled versions."""

    _impl_class = _Storage

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Numba's own would first load its whole compiler, which takes half a second."""
        try:
            return self._load_overload(sig, target_context)
        except Exception:  # unpickling a damaged file can raise almost anything
            with suppress(OSError):
                self.flush()  # so that the new code can be saved
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):  # it reads the index too, which may be damaged and read-only
            super().save_overload(sig, data)
