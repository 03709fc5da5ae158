"""How the kernels are compiled and cached."""

import hashlib
from collections.abc import Callable
from importlib import resources
from typing import Any

import numba

from knnlab.neighbors.compiled.vectors import LANES

# Kernels release the GIL and allocate nothing, which spares them all reference counting.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "_nrt": False,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}


def _sources_digest() -> str:
    package = resources.files("knnlab.neighbors")
    files = [package / "rule.py", package / "space.py", *(package / "compiled").iterdir()]
    sources = sorted(file.read_bytes() for file in files if file.name.endswith(".py"))
    return hashlib.sha256(b"".join(sources)).hexdigest()[:12]


_VERSION = f"{_sources_digest()}_{LANES}"


def helper(function: Callable[..., Any], **options: Any) -> Any:
    """Compile a function that only kernels call."""
    options["no_cpython_wrapper"] = True
    return numba.njit(function, **_OPTIONS, **options)


def inlined(function: Callable[..., Any]) -> Any:
    """Compile a helper that becomes part of its caller."""
    return helper(function, forceinline=True)


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls, and cache it where that is possible."""
    # Numba checks a cache against the kernel's own file only. It names the cache after the
    # function, so a name that carries all the sources keeps an edited helper from going unnoticed.
    function.__qualname__ += f"_{_VERSION}"
    try:
        return numba.njit(function, cache=True, **_OPTIONS)
    except RuntimeError:  # neither the package's folder nor the user's cache can be written
        return numba.njit(function, **_OPTIONS)
