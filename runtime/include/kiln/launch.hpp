// Launching a kernel that the caller names in C++.
#pragma once

#include <kiln/detail/arguments.hpp>
#include <kiln/detail/launch_descriptor.hpp>

namespace kiln {

namespace detail {

/// `arguments` point to objects of the kernel's `argument_t` types, which have `sizes`.
KILN_DETAIL_API void launch_kernel(const void* address, const launch_descriptor& launch,
                                   const void* const* arguments, const std::size_t* sizes,
                                   std::size_t count);

KILN_DETAIL_API index_t max_resident_blocks(const void* address, const launch_descriptor& launch);

KILN_DETAIL_API void set_shared_memory_carveout(const void* address, int percent);

/// `Config` is a `launch_config` or a `clustered_config`.
template <class Config, class... Packed>
void launch_packed(const void* kernel, const Config& config, const Packed&... arguments) {
  const void* const addresses[] = {__builtin_addressof(arguments)..., nullptr};
  static constexpr std::size_t sizes[] = {sizeof(Packed)..., 0};
  detail::launch_kernel(kernel, described_launch(config), addresses, sizes, sizeof...(Packed));
}

template <class... Parameters, int... Positions, class Config, class... Arguments>
void launch_converted(sequence<Positions...>, const void* kernel, const Config& config,
                      Arguments&&... arguments) {
  detail::launch_packed(kernel, config,
                        detail::make_argument<Parameters>(arguments, {kernel, Positions})...);
}

template <class... Parameters, int... Positions, class Config, class... Arguments>
void launch_staged(sequence<Positions...> positions, const void* kernel, const Config& config,
                   stream_ref on, Arguments&... arguments) {
  transfer staging[sizeof...(Arguments)];
  detail::launch_converted<Parameters...>(positions, kernel, config,
                                          detail::staged(arguments, staging[Positions], on)...);
  for (transfer& each : staging)
    each.copy_back();
  for (transfer& each : staging)
    each.finish();
}

} // namespace detail

/// How many such blocks of `kernel` can run at once on the current device.
template <class... Parameters>
index_t max_resident_blocks(void (*kernel)(Parameters...), dims block,
                            launch_config::byte_count shared_bytes = 0) {
  return detail::max_resident_blocks(
      reinterpret_cast<const void*>(kernel),
      detail::described_launch({.block = block, .shared_bytes = shared_bytes}));
}

/// Asks for this share of a multiprocessor's L1 cache to serve as shared memory, in later launches
/// of `kernel`. It is a hint, from 0 to 100; -1 leaves the choice to the driver again.
template <class... Parameters>
void set_shared_memory_carveout(void (*kernel)(Parameters...), int percent) {
  detail::set_shared_memory_carveout(reinterpret_cast<const void*>(kernel), percent);
}

/// Starts `kernel`, and does not wait for it unless an argument is `in`, `out` or `inout`. A number
/// that does not survive the conversion to its parameter is refused.
template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), const launch_config& config, Arguments&&... arguments) {
  static_assert(sizeof...(Arguments) == sizeof...(Parameters),
                "kiln::launch needs one argument for each of the kernel's parameters");
  const void* const address = reinterpret_cast<const void*>(kernel);
  constexpr detail::make_sequence<sizeof...(Arguments)> positions;
  if constexpr (sizeof...(Arguments) != sizeof...(Parameters))
    return;
  else if constexpr ((detail::is_host_argument<std::remove_cvref_t<Arguments>> || ...))
    detail::launch_staged<Parameters...>(positions, address, config, config.stream, arguments...);
  else
    detail::launch_converted<Parameters...>(positions, address, config, arguments...);
}

} // namespace kiln
