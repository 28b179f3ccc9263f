// Random numbers for kernels and for the host. <kiln/kiln.hpp> does not include this header.
#pragma once

#include <kiln/random/draws.hpp>
#include <kiln/random/philox.hpp>
#include <kiln/random/states.hpp>
#include <kiln/random/xoroshiro.hpp>
