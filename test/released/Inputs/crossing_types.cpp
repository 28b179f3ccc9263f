// Compiled for its debug information, from which list_layouts.py reads. It must also compile with
// the headers of each release.
#if __has_include(<kiln/detail/algorithm/library.hpp>)
#include <kiln/detail/algorithm/library.hpp>
#endif
#include <kiln/detail/abi.hpp>
#include <kiln/detail/failure.hpp>
#include <kiln/detail/library.hpp>
#include <kiln/detail/ufunc/plan.hpp>
#include <kiln/kiln.hpp>
#include <kiln/linkable_code.hpp>
#include <kiln/reduce.hpp>
#include <kiln/round_trip.hpp>
#include <kiln/variable.hpp>

#if __has_include(<kiln/detail/ufunc_keywords.hpp>)
#include <kiln/detail/ufunc_keywords.hpp>
#endif
#if __has_include(<kiln/graph.hpp>)
#include <kiln/graph.hpp>
#include <kiln/ipc.hpp>
#endif

/// A sample of each template whose objects cross into libkiln.
struct crossing_templates {
  kiln::view<float, 2> strided;
  kiln::view<const double, 3, kiln::c_order> contiguous;
  kiln::detail::map_plan<kiln::detail::plan_operand, 3> elementwise;
  kiln::detail::map_plan<kiln::detail::core_operand, 2> on_cores;
#if __has_include(<kiln/detail/ufunc_keywords.hpp>)
  kiln::detail::masked_plan<3> with_mask;
#endif
} samples;
