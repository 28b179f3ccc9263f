// `std::index_sequence` without <utility>, which would double a small file's parse time.
#pragma once

namespace kiln::detail {

template <int... Values>
struct sequence {};

template <int Count, int... Values>
struct sequence_builder : sequence_builder<Count - 1, Count - 1, Values...> {};
template <int... Values>
struct sequence_builder<0, Values...> {
  using type = sequence<Values...>;
};

template <int Count>
using make_sequence = typename sequence_builder<Count>::type;

} // namespace kiln::detail
