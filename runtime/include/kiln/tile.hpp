// Tiles: small matrices in registers and in shared memory, their products on tensor cores, and the
// pipeline that feeds them. See docs/tiles.md.
#pragma once

#include <kiln/detail/tile/elementwise.hpp>
#include <kiln/detail/tile/pipeline.hpp>
#include <kiln/detail/tile/products.hpp>
#include <kiln/detail/tile/transfers.hpp>
