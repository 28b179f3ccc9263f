"""Between NumPy's dtypes and Kiln's types."""

import ast
import functools
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ._core import Type
from ._errors import ArgumentError

# NumPy has no such types of its own. Kiln spells them as ml_dtypes does.
ML_DTYPES = ("bfloat16", "float8_e4m3fn", "float8_e5m2")


def _spec(dtype: np.dtype[Any]) -> object:
    """A literal for `numpy.dtype`. Unlike `descr`, it allows fields in any order."""
    if dtype.subdtype is not None:
        return _spec(dtype.base), dtype.shape
    if dtype.names is None or dtype.fields is None:
        if dtype.name in ML_DTYPES:
            return dtype.name
        if dtype.type.__module__ == "ml_dtypes":
            raise ArgumentError(f"of ml_dtypes, Kiln has {', '.join(ML_DTYPES)}, but no {dtype}")
        return dtype.str
    return {
        "names": list(dtype.names),
        "formats": [_spec(dtype[name]) for name in dtype.names],
        "offsets": [dtype.fields[name][1] for name in dtype.names],
        "itemsize": dtype.itemsize,
    }


@functools.lru_cache(maxsize=256)
def type_of(dtype: np.dtype[Any]) -> Type:
    if dtype.hasobject:
        raise ArgumentError("a device cannot hold Python objects; convert the array with astype")
    if not dtype.isnative:
        raise ArgumentError(
            "a device does not read big-endian numbers; convert the array with "
            "a.astype(a.dtype.newbyteorder('='))"
        )
    return Type.from_dtype(repr(_spec(dtype)))


def has_gaps(dtype: np.dtype[Any]) -> bool:
    """Whether some bytes of a record may belong to none of its fields."""
    fields = [dtype[name] for name in dtype.names or ()]
    is_filled = not fields or sum(each.itemsize for each in fields) == dtype.itemsize
    return not is_filled or any(has_gaps(each.base) for each in fields)


def element_of(dtype: DTypeLike) -> Type:
    """Also of PyTorch's dtypes, and of the names in `ML_DTYPES` without that package."""
    if type(dtype).__module__ == "torch":
        dtype = str(dtype).removeprefix("torch.")
    if isinstance(dtype, str) and dtype in ML_DTYPES:
        return Type.from_dtype(repr(dtype))
    return type_of(np.dtype(dtype))


_parse = functools.lru_cache(maxsize=256)(ast.literal_eval)


def dtype_of(element: Type) -> np.dtype[Any]:
    if str(element) in ML_DTYPES:
        import ml_dtypes

        spec = getattr(ml_dtypes, str(element))
    else:
        spec = _parse(element.spec)
    dtype: np.dtype[Any] = np.dtype(spec)
    return dtype
