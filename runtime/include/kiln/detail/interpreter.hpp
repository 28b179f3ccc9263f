// What an interpreter needs to treat a library's kernels and arrays as objects of its own. A
// `kernel` here is one of `kernel_addresses`.
#pragma once

#include <kiln/detail/library.hpp>

namespace kiln::detail {

/// In the order of `kernels_of`.
KILN_DETAIL_API std::vector<const void*> kernel_addresses(loaded_library library);

/// False if the code writes through no pointer or view in that parameter, whatever its type allows.
KILN_DETAIL_API bool may_write(const void* kernel, std::size_t parameter);
/// Whether some loop takes that input as a view whose elements are not const.
KILN_DETAIL_API bool may_write(const ufunc& function, std::size_t input);

/// For each architecture, the module that holds `kernel`.
KILN_DETAIL_API std::vector<ptx_image> ptx_of(const void* kernel);

/// As `launch_in`. `weak` has a bit for each argument that is a number without a width of its own.
/// Among overloads that are otherwise tied, that goes to the widest parameter of its own kind. If
/// it is an integer and its parameter is floating, it is rounded instead of refused.
///
/// `keywords` has the names of the last arguments' parameters, each followed by a space.
KILN_DETAIL_API void launch_interpreted(loaded_library library, const kernel_name& name,
                                        const launch_descriptor& launch,
                                        const any_argument* arguments, std::size_t count,
                                        std::uint64_t weak, text keywords);

/// The host's object of a device or constant variable, for `read_variable`. Sets `bytes`.
KILN_DETAIL_API void* find_variable(loaded_library library, const std::string& name,
                                    std::size_t& bytes);

/// Queues a copy between two views of one shape that share no byte, both in memory that the
/// stream's device reaches.
KILN_DETAIL_API void copy_strided(const raw_view& from, const raw_view& to, stream_ref on);
/// The same at once, in the host's memory.
KILN_DETAIL_API void copy_strided_on_host(const raw_view& from, const raw_view& to);

/// Whether `address` lies in a living array of that kind.
KILN_DETAIL_API bool is_memory_of(memory_kind kind, const void* address);

} // namespace kiln::detail
