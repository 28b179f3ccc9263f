// Arrays of xoroshiro128+ states, one subsequence each, set up on the device.
#pragma once

#include <kiln/array.hpp>
#include <kiln/parallel_for.hpp>
#include <kiln/random/xoroshiro.hpp>

namespace kiln {

namespace detail {

/// Sets the states from `done` on: each is one leap beyond the state `done` places before it.
struct extend_states {
  view<xoroshiro128p> states;
  index_t done;
  xoroshiro128p first;
  xoroshiro_leap leap;

  void operator()(index_t i) const {
    xoroshiro128p state = first;
    if (done != 0) {
      state = states(i);
      leap.advance(state);
    }
    states(done + i) = state;
  }
};

/// Each launch doubles the states that are set, so a state costs one leap however many there are.
/// This is a template so that only the files that call it hold the kernel.
template <class Body>
void init_states(view<xoroshiro128p> states, xoroshiro128p first, stream_ref on) {
  if (states.empty())
    return;
  Body body{states, 0, first, xoroshiro_leap::one_jump()};
  kiln::parallel_for(1, body, on);
  for (body.done = 1; body.done < states.size(); body.done *= 2) {
    const index_t missing = states.size() - body.done;
    kiln::parallel_for(missing < body.done ? missing : body.done, body, on);
    body.leap = body.leap.doubled();
  }
}

} // namespace detail

/// Makes `states(i)` equal `xoroshiro128p(seed, subsequence_start + i)`, for later work on `on`.
template <class Body = detail::extend_states>
void init_xoroshiro128p_states(view<xoroshiro128p> states, std::uint64_t seed,
                               std::uint64_t subsequence_start, stream_ref on) {
  detail::init_states<Body>(states, xoroshiro128p(seed, subsequence_start), on);
}
/// The same, and waits: the states are ready for any stream.
template <class Body = detail::extend_states>
void init_xoroshiro128p_states(view<xoroshiro128p> states, std::uint64_t seed,
                               std::uint64_t subsequence_start = 0) {
  kiln::init_xoroshiro128p_states<Body>(states, seed, subsequence_start, stream_ref{});
  stream_ref{}.synchronize();
}

/// A new array of `count` such states, ready for later work on `on`.
template <class Body = detail::extend_states>
device_array<xoroshiro128p> create_xoroshiro128p_states(index_t count, std::uint64_t seed,
                                                        std::uint64_t subsequence_start,
                                                        stream_ref on) {
  auto states = kiln::empty<xoroshiro128p>(on, count);
  kiln::init_xoroshiro128p_states<Body>(states, seed, subsequence_start, on);
  return states;
}
/// The same, ready for any stream.
template <class Body = detail::extend_states>
device_array<xoroshiro128p> create_xoroshiro128p_states(index_t count, std::uint64_t seed,
                                                        std::uint64_t subsequence_start = 0) {
  auto states = kiln::empty<xoroshiro128p>(count);
  kiln::init_xoroshiro128p_states<Body>(states, seed, subsequence_start);
  return states;
}

} // namespace kiln
