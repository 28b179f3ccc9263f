// `zip`: several ranges of one length as a range of tuples.
#pragma once

#include <kiln/detail/algorithm/requirements.hpp>

namespace kiln {

/// Its elements are `std::tuple`s of those of the ranges, and can be assigned to if those can.
template <class... Ranges>
class zip_view {
public:
  zip_view() = default;
  explicit zip_view(Ranges... ranges) : ranges_(ranges...) { (take_length(ranges), ...); }

  KILN_DETAIL_INLINE auto operator[](detail::integer auto position) const {
    return element(static_cast<index_t>(position), detail::make_sequence<sizeof...(Ranges)>{});
  }
  index_t size() const noexcept { return size_; }
  auto begin() const noexcept { return detail::algorithm::indexed_iterator<zip_view>{this, 0}; }
  auto end() const noexcept { return begin() + size_; }

  const std::tuple<Ranges...>& ranges() const noexcept { return ranges_; }

private:
  template <class Range>
  void take_length(Range& range) {
    if constexpr (detail::algorithm::sized<Range>) {
      const index_t length = detail::algorithm::length(range);
      detail::__kiln_require(size_ < 0 || size_ == length,
                             "the ranges of a kiln::zip must have the same length");
      size_ = length;
    }
  }

  template <int... Positions>
  KILN_DETAIL_INLINE auto element(index_t position, detail::sequence<Positions...>) const {
    return std::tuple<detail::algorithm::reference_t<const Ranges>...>(
        detail::algorithm::at(std::get<Positions>(ranges_), position)...);
  }

  std::tuple<Ranges...> ranges_;
  index_t size_ = sizeof...(Ranges) > 0 ? -1 : 0;
};

/// A range without an end, such as `std::views::iota(0)`, takes the length of the others.
template <class... Ranges>
auto zip(Ranges&&... ranges) {
  using namespace detail::algorithm;
  static_assert(((std::is_reference_v<Ranges> || !detail::has_view<Ranges>) && ...),
                "kiln::zip does not keep a temporary array alive; give the array a name");
  if constexpr (valid<indexable<Ranges>...>) {
    static_assert((sized<range_t<Ranges>> || ...), "one range of a kiln::zip must have a size");
    return zip_view<range_t<Ranges>...>(detail::algorithm::as_range(ranges)...);
  }
}

} // namespace kiln

template <class... Ranges>
inline constexpr bool std::ranges::enable_view<kiln::zip_view<Ranges...>> = true;
