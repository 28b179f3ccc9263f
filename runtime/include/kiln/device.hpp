// All that a kernel needs, and nothing that is slow to compile. Host code includes <kiln/kiln.hpp>.
#pragma once

#include <kiln/atomic.hpp>
#include <kiln/bits.hpp>
#include <kiln/block.hpp>
#include <kiln/cache.hpp>
#include <kiln/collectives.hpp>
#include <kiln/data_model.hpp>
#include <kiln/detail/plugin_interface.hpp>
#include <kiln/dims.hpp>
#include <kiln/grid_group.hpp>
#include <kiln/half.hpp>
#include <kiln/math.hpp>
#include <kiln/print.hpp>
#include <kiln/thread.hpp>
#include <kiln/vec.hpp>
#include <kiln/vectorize.hpp>
#include <kiln/view.hpp>
#include <kiln/warp.hpp>
