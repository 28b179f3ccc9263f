// The starts of the structs of XLA's foreign function interface, as its major version 0 lays them
// out. Declaring them here lets the package build without JAX.
#pragma once

#include <cstddef>
#include <cstdint>

namespace kiln::python::xla {

struct error;
struct context;

inline constexpr int major_version = 0;
inline constexpr int minor_version = 3;
inline constexpr int metadata_extension = 1;
inline constexpr int string_attribute = 4;
inline constexpr int invalid_argument = 3;
inline constexpr int internal_error = 13;

struct extension {
  std::size_t struct_size;
  int kind;
  extension* next;
  void* payload; ///< `metadata`, for that kind
};

struct header {
  std::size_t struct_size = 0;
  extension* extensions = nullptr;
};

struct version {
  header start;
  int major;
  int minor;
};

struct metadata {
  std::size_t struct_size;
  version expected;
  std::uint32_t traits;
};

struct error_request {
  header start;
  const char* message;
  int code;
};

struct stream_request {
  header start;
  context* of;
  void* stream;
};

struct functions {
  header start;
  version offered;
  const void* internal;
  error* (*make_error)(error_request*);
  void* describe_error;
  void* destroy_error;
  void* register_handler;
  error* (*get_stream)(stream_request*);
};

struct buffer {
  header start;
  int dtype;
  void* data;
  std::int64_t rank;
  const std::int64_t* shape;
};

struct buffers {
  header start;
  std::int64_t count;
  const int* kinds;
  const buffer* const* items;
};

struct text {
  const char* data;
  std::size_t size;
};

struct attributes {
  header start;
  std::int64_t count;
  const int* kinds;
  const text* const* names;
  const void* const* values;
};

struct frame {
  header start;
  const functions* api;
  context* running;
  int stage;
  buffers operands;
  buffers results;
  attributes named;
};

} // namespace kiln::python::xla
