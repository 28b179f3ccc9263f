// What demanding.cpp includes, as one header that can be precompiled.
#ifndef DEMANDING_HPP
#define DEMANDING_HPP

#include <kiln/kiln.hpp>

#include "check.hpp"

#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>
#include <stdexcept>
#include <string>

[[kiln::kernel]] inline void from_header(kiln::view<double> values) {
  if (kiln::grid() < values.size())
    values(kiln::grid()) += 1;
}

#endif
