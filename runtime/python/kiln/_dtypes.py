"""Between NumPy's dtypes and Kiln's types."""

import ast
import functools
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ._core import Type


def _spec(dtype: np.dtype[Any]) -> object:
    """A literal for `numpy.dtype`. Unlike `descr`, it allows fields in any order."""
    if dtype.subdtype is not None:
        return _spec(dtype.base), dtype.shape
    if dtype.names is None or dtype.fields is None:
        return "bfloat16" if dtype.name == "bfloat16" else dtype.str
    return {
        "names": list(dtype.names),
        "formats": [_spec(dtype[name]) for name in dtype.names],
        "offsets": [dtype.fields[name][1] for name in dtype.names],
        "itemsize": dtype.itemsize,
    }


@functools.lru_cache(maxsize=256)
def type_of(dtype: np.dtype[Any]) -> Type:
    return Type.from_dtype(repr(_spec(dtype)))


def dtype_of(element: Type) -> np.dtype[Any]:
    spec: DTypeLike
    if str(element) == "bfloat16":
        import ml_dtypes  # NumPy has no such type of its own.

        spec = ml_dtypes.bfloat16
    else:
        spec = ast.literal_eval(element.spec)
    return np.dtype(spec)
