"""Keeps on disk what is slow to work out at every start. It is only a saving: a copy that is missing, damaged
or cannot be written is made again.
"""

import marshal
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, wraps
from pathlib import Path
from typing import Any, ParamSpec

import numpy as np
from numpy.typing import NDArray

from wgterrain.errors import InputError
from wgterrain.formats.atomic import replacing
from wgterrain.formats.cache_folder import cache_folder

Arguments = ParamSpec("Arguments")


def derived(name: str, sources: bytes, make: Callable[[], bytes]) -> bytes:
    """What `make()` gives, which must follow from `name` and `sources`. A name has one copy, the latest."""
    path, seed = cache_folder() / "derived" / name, zlib.crc32(sources)
    with suppress(OSError):
        stored = path.read_bytes()
        if stored[:4] == zlib.crc32(stored[4:], seed).to_bytes(4):
            return stored[4:]
    made = make()
    with suppress(OSError, InputError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as temporary:
            temporary.write_bytes(zlib.crc32(made, seed).to_bytes(4) + made)
    return made


def derived_arrays(
    make: Callable[Arguments, Sequence[NDArray[Any]]],
) -> Callable[Arguments, tuple[NDArray[Any], ...]]:
    """Decorates a function that depends only on the code in its folder and on a few names or numbers.

    The arrays come back read-only.
    """

    @wraps(make)
    def kept(*values: Arguments.args, **named: Arguments.kwargs) -> tuple[NDArray[Any], ...]:
        def packed() -> bytes:
            return marshal.dumps(
                [(one.dtype.str, one.shape, one.tobytes()) for one in make(*values, **named)]
            )

        call = repr((make.__module__, values, named)).encode()
        code = _code_in(Path(make.__code__.co_filename).parent)
        stored = derived(f"{make.__name__}-{zlib.crc32(call):x}", call + code, packed)
        return tuple(np.frombuffer(data, kind).reshape(shape) for kind, shape, data in marshal.loads(stored))

    return kept


@cache
def _code_in(folder: Path) -> bytes:
    return b"".join(path.read_bytes() for path in sorted(folder.glob("*.py")))
