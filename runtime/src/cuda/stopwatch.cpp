#include "src/cuda/stopwatch.hpp"

#include "src/backend/process.hpp"
#include "src/cuda/driver.hpp"

#include <span>

namespace kiln::runtime::cuda {

event_store::~event_store() {
  for (CUevent_st* const event : std::span(spare_).first(count_))
    destroy(event);
}

std::optional<CUevent_st*> event_store::take() {
  if (count_ > 0)
    return spare_[--count_];
  CUevent_st* event = nullptr;
  if (driver.cuEventCreate(&event, 0) != status::success)
    return std::nullopt;
  return event;
}

void event_store::give_back(CUevent_st* event) noexcept {
  if (count_ < spare_.size())
    spare_[count_++] = event;
  else
    destroy(event);
}

void event_store::destroy(CUevent_st* event) const noexcept {
  // A context takes its events with it.
  if (!is_exiting() && where_.is_alive())
    driver.cuEventDestroy(event);
}

stopwatch::~stopwatch() {
  for (const std::optional<CUevent_st*>& event : {start_, stop_})
    if (event)
      events_.give_back(*event);
}

bool stopwatch::start(stream_ref on) {
  // Both come first, since an idle GPU counts all that the host does between the two records.
  start_ = events_.take();
  stop_ = events_.take();
  return start_ && stop_ && driver.cuEventRecord(*start_, on.native_handle()) == status::success;
}

bool stopwatch::stop(stream_ref on) {
  is_stopped_ = driver.cuEventRecord(*stop_, on.native_handle()) == status::success;
  return is_stopped_;
}

status stopwatch::read(double& microseconds) const {
  if (!is_stopped_)
    return status::success;
  // compute-sanitizer counts `not_ready` as an error, unless a query gives it.
  if (const status code = driver.cuEventQuery(*stop_); code != status::success)
    return code;
  float milliseconds = 0;
  const status code = driver.cuEventElapsedTime(&milliseconds, *start_, *stop_);
  microseconds = 1000.0 * milliseconds;
  return code;
}

} // namespace kiln::runtime::cuda
