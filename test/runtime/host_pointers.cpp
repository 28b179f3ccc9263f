// A pointer to ordinary host memory is refused where a kernel would follow it, and only there.
// RUN: %kiln -O1 %s %link -o %t
// RUN: %run %t 2>&1 | FileCheck %s --implicit-check-not warning --check-prefix QUIET
// QUIET: done
// RUN: %kiln -O1 -fplugin-arg-kiln-checked %s %link -o %t.checked
// RUN: env KILN_DEVICE=cpu %t.checked 2>&1 | FileCheck %s --implicit-check-not warning
// CHECK: kiln: warning: in a launch of 'twice', argument 1 ('p') points to ordinary host memory
// CHECK: kiln: warning: in a launch of 'kiln::parallel_for in {{.*}}', argument 2 ('body.p{{.*}}') points to
// CHECK: kiln: warning: in a launch of 'sum', argument 1 ('job.from') points to
#include <kiln/kiln.hpp>

#include "check.hpp"
#include "driver.hpp"

#include <span>

[[kiln::kernel]] void twice(float* p, int n) {
  if (const auto i = kiln::grid(); i < n)
    p[i] *= 2;
}

struct job {
  float* to;
  kiln::view<const float> from;
};

[[kiln::kernel]] void sum(job job) {
  for (kiln::index_t i = 0; i < job.from.size(); ++i)
    *job.to += job.from(i);
}

[[kiln::kernel]] void perhaps(float* to, const float* bias, bool has_bias, const float* tag) {
  if (has_bias)
    to[0] += bias[0];
  to[1] = tag == bias ? 1 : 0;
}

[[kiln::kernel]] void around(const float* before, const float* end, float* to) {
  *to = before[1] + end[-1];
}

bool reaches_host_memory() {
  constexpr int pageable_memory_access = 88;
  int answer = 1;
  if (kiln::current_backend() == kiln::backend_kind::cuda)
    check::cu("cuDeviceGetAttribute", &answer, pageable_memory_access, kiln::current_device());
  return answer != 0;
}

int main() {
  std::vector<float> host(100, 1);
  auto device = kiln::to_device(host);
  const kiln::launch_config one = {1, 1};
  const auto by_pointer = [&] { kiln::launch(twice, kiln::over(100), host.data(), 100); };
  const auto by_span = [&] {
    kiln::parallel_for(100, [p = std::span(host)](int i) { p[i] += 1; });
  };
  const auto in_struct = [&] {
    kiln::launch(sum, one, job{device.data(), kiln::view<const float>(host.data(), 100)});
  };
  if (reaches_host_memory()) {
    by_pointer();
    by_pointer();
    by_span();
    in_struct();
    CHECK_EQ(kiln::to_host(device)[0], 501);
  } else {
    CHECK_THROWS(by_pointer(), "cannot launch 'twice': argument 1 ('p') points to ordinary host");
    CHECK_THROWS(by_span(), "'kiln::parallel_for in ", "('body.p", "points to ordinary host");
    CHECK_THROWS(in_struct(), "argument 1 ('job.from')");
  }

  kiln::launch(sum, one, job{device.data(), kiln::view<const float>(host.data(), 0)});
  kiln::launch(twice, one, static_cast<float*>(nullptr), 0);
  kiln::launch(perhaps, one, device.data(), host.data(), false, host.data());
  CHECK_EQ(kiln::to_host(device)[1], 1);

  kiln::mapped_array<float> mapped(1);
  const auto ends = kiln::to_device({2.F, 3.F});
  if (kiln::current_backend() == kiln::backend_kind::cuda) {
    kiln::launch(around, one, ends.data() - 1, ends.data() + 2, mapped.data());
    kiln::synchronize();
    CHECK_EQ(mapped[0], 5);
  }
  std::puts("done");
}
