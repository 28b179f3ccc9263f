// Tensor maps, with the checks that cuda.h lists.
#include "emulator/driver/api.hpp"
#include "emulator/machine/device.hpp"
#include "emulator/machine/tensor_map.hpp"

namespace kiln::emulator {

extern "C" status cuTensorMapEncodeTiled(void* target, tensor_element element, unsigned rank,
                                         void* data, const std::uint64_t* extents,
                                         const std::uint64_t* strides, const unsigned* box,
                                         const unsigned* steps, unsigned interleave,
                                         tensor_swizzle swizzled, tensor_promotion promotion,
                                         unsigned fills_with_nan) {
  constexpr u8 element_bytes[] = {1, 2, 4, 4, 8, 8, 2, 4, 8, 2};
  const auto type = static_cast<unsigned>(element);
  const auto mode = static_cast<unsigned>(swizzled);
  if (compute_capability() < 90)
    return code::not_supported;
  if (type >= std::size(element_bytes) || interleave != 0 || fills_with_nan != 0)
    stop("it knows no tensor maps that convert, are interleaved or fill with NaN");
  if (!target || reinterpret_cast<u64>(target) % tensor_map::alignment != 0 || rank == 0 ||
      rank > tensor_map::max_rank || reinterpret_cast<u64>(data) % 16 != 0 || mode > 3 ||
      static_cast<unsigned>(promotion) > 3)
    return code::invalid_value;

  tensor_map made{.rank = static_cast<u8>(rank),
                  .swizzle_bytes = static_cast<u8>(16 << mode),
                  .data = reinterpret_cast<u64>(data)};
  for (unsigned d = 0; d < rank; ++d) {
    if (extents[d] - 1 >= u64{1} << 32 || box[d] - 1 >= 256 || steps[d] - 1 >= 8 ||
        (d > 0 && (strides[d - 1] % 16 != 0 || strides[d - 1] >= u64{1} << 40)))
      return code::invalid_value;
    if (d > 0 && steps[d] != 1)
      stop("it knows no tensor maps that skip elements");
    made.box[d] = box[d];
    made.extents[d] = extents[d];
    made.strides[d] = d == 0 ? element_bytes[type] : strides[d - 1];
  }
  const u64 row_bytes = box[0] * made.strides[0];
  if (row_bytes % 16 != 0 || (mode != 0 && row_bytes > made.swizzle_bytes))
    return code::invalid_value;
  if (mode != 0 && row_bytes < made.swizzle_bytes)
    stop("it knows no tensor maps whose rows are narrower than their swizzle");
  std::memset(target, 0, tensor_map::stored_bytes);
  std::memcpy(target, &made, sizeof made);
  return status::success;
}

} // namespace kiln::emulator
