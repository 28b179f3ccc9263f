#include <kiln/kiln.hpp>

[[kiln::device]] inline int total = 100;
template <class T>
[[kiln::constant]] T step = 1;

[[kiln::kernel]] void add_twice();
