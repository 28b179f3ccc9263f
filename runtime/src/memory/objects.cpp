// The end of objects that a kernel constructed.
#include <kiln/detail/buffer.hpp>

#include "src/backend/process.hpp"

#include <exception>

namespace kiln::detail {

void run_destructors(void (*start)(void*, index_t), void* first, index_t count) noexcept {
  if (runtime::is_exiting() || runtime::is_forked())
    return;
  try {
    start(first, count);
  } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): a destructor cannot report it
  }
}

} // namespace kiln::detail
