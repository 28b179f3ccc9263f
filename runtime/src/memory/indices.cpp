// The host's checks of what the headers do with indices and views.
#include <kiln/detail/buffer.hpp>
#include <kiln/view.hpp>

#include "src/memory/shapes.hpp"
#include "src/support/fail.hpp"

namespace kiln::detail {

using runtime::refuse;

void refuse_view(const char* complaint) { refuse(complaint); }

void check_indices(const index_t* indices, const index_t* shape, int rank) {
  for (int d = 0; d < rank; ++d)
    if (indices[d] < 0 || indices[d] >= shape[d])
      refuse("the index ", runtime::shape_text(indices, rank), " lies outside the shape ",
             runtime::shape_text(shape, rank));
}

index_t count_indices(index_t start, index_t stop, index_t step) {
  if (step == 0)
    refuse("the step of a kiln::range cannot be zero");
  const __int128_t distance = (__int128_t{stop} - start) * (step > 0 ? 1 : -1);
  const __int128_t count =
      distance > 0 ? (distance - 1) / (step > 0 ? step : -__int128_t{step}) + 1 : 0;
  if (count > INT64_MAX || (stop == range().stop && count > 0))
    refuse("this kiln::range has too many indices for parallel_for; give it a nearer stop");
  return static_cast<index_t>(count);
}

} // namespace kiln::detail
