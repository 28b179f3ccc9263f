import importlib.metadata

import kiln
import numpy as np

for wheel in ("kiln-cuda", "kiln-cuda-compiler"):
    assert importlib.metadata.version(wheel) == kiln.__version__

lib = kiln.compile("""
template <class T>
[[kiln::kernel]] void axpy(T a, kiln::view<const T> x, kiln::view<T> y) {
  if (const kiln::index_t i = kiln::grid(); i < y.size())
    y(i) += a * x(i);
}
""")
x, y = np.array([1, 2], "f4"), np.array([10, 20], "f4")
lib.axpy.forall(2)(2, x, y)
print(kiln.current_backend())
print(y.tolist())
print(kiln.sort(np.array([3, 1, 2])).tolist())
