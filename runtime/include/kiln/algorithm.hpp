// Parallel algorithms on arrays, views and ranges. See docs/algorithms.md.
#pragma once

#include <kiln/algorithm/elementwise.hpp>
#include <kiln/algorithm/fold.hpp>
#include <kiln/algorithm/histogram.hpp>
#include <kiln/algorithm/in_kernel.hpp>
#include <kiln/algorithm/operation.hpp>
#include <kiln/algorithm/scan.hpp>
#include <kiln/algorithm/search.hpp>
#include <kiln/algorithm/segments.hpp>
#include <kiln/algorithm/select.hpp>
#include <kiln/algorithm/sort.hpp>
#include <kiln/algorithm/workspace.hpp>
#include <kiln/algorithm/zip.hpp>
#include <kiln/kiln.hpp>
