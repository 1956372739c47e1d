"""Where compiled kernels are kept between processes.

Numba's `cache=True` misses an edit to another file, runs damaged machine code, and needs a folder
that it can write to. Here a stale, damaged or full cache costs a compilation, never the fit.
Numba does not document the names that this takes, so tests/compiled exercises each of them.
"""

import hashlib
import os
import pickle
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import platformdirs
from numba import config
from numba.core import caching, compiler, serialize, sigutils

from antrules.compiled.fingerprint import fingerprint

_CHECKSUM_BYTES = hashlib.sha256().digest_size


def cache_folder() -> Path:
    """`NUMBA_CACHE_DIR` if that is set, or else the user's cache folder."""
    return Path(vars(config)["CACHE_DIR"] or platformdirs.user_cache_dir("antrules"))


def require_writable_cache() -> None:
    """Raise the `OSError` that keeps compiled code from being saved, if there is one."""
    cache_folder().mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=cache_folder()).close()


class KernelCache(caching.NullCache):
    """One kernel's compiled versions, each in a file that starts with its checksum."""

    def __init__(self, kernel: Any) -> None:
        self._kernel = kernel

    def holds(self, signature: Any) -> bool:
        return os.access(self._path(signature, self._kernel.targetctx), os.R_OK)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            content = self._path(sig, target_context).read_bytes()
        except OSError:
            return None
        checksum, code = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
        if checksum != hashlib.sha256(code).digest():
            return None
        try:
            parts = pickle.loads(code)
        except (ImportError, AttributeError):  # the class of an argument has moved
            return None
        return compiler.CompileResult._rebuild(target_context, *parts)

    def save_overload(self, sig: Any, cres: Any) -> None:
        if cres.library.has_dynamic_globals:  # addresses, which hold in this process alone
            return
        path, code = self._path(sig, cres.target_context), serialize.dumps(cres._reduce())
        with suppress(OSError):  # a file that is left unfinished fails its checksum
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(hashlib.sha256(code).digest() + code)

    def _path(self, signature: Any, context: Any) -> Path:
        arguments, result = sigutils.normalize_signature(signature)
        processor = context.codegen().magic_tuple()
        key = fingerprint(self._kernel, tuple(arguments), result, processor)
        return cache_folder() / self._kernel.__module__ / f"{self._kernel.__name__}-{key}"
