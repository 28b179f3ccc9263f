// What the core's tests share: unwrapping results, reading files, and random types.
#pragma once

#include "core/packing/data_model.hpp"

#include <gtest/gtest.h>

#include <fstream>
#include <random>
#include <sstream>
#include <stdexcept>

namespace kiln::core {

template <class T>
T must(result<T> made) {
  if (!made)
    throw std::runtime_error(made.error().message);
  return std::move(*made);
}

inline type parsed(std::string_view text) { return must(parse_type(text)); }

inline std::string message_of(const std::optional<failure>& problem) {
  return problem ? problem->message : "";
}
template <class T>
std::string message_of(const result<T>& made) {
  return made ? "" : made.error().message;
}

template <class Outcome>
testing::AssertionResult is_refused(const Outcome& outcome, std::string_view reason) {
  const std::string message = message_of(outcome);
  if (!message.empty() && message.find(reason) != std::string::npos)
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << (message.empty() ? "accepted" : message);
}

inline std::string read_file(const std::string& name) {
  const std::ifstream file(KILN_CORE_TEST_DIR "/" + name, std::ios::binary);
  if (!file)
    throw std::runtime_error("cannot open " + name);
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

using strings = std::vector<std::string>;

inline strings split(const std::string& text, char separator) {
  strings parts;
  std::istringstream in(text);
  for (std::string part; std::getline(in, part, separator);)
    parts.push_back(part);
  return parts;
}

inline std::vector<strings> table(const std::string& name, std::size_t row_count) {
  std::vector<strings> rows;
  for (const std::string& line : split(read_file("tables/" + name + ".tsv"), '\n'))
    rows.push_back(split(line, '\t'));
  rows.erase(rows.begin());
  EXPECT_EQ(rows.size(), row_count);
  return rows;
}

/// Also checks that each type prints as numba does.
inline std::vector<type> types(const std::string& list) {
  std::vector<type> found;
  for (const std::string& text : split(list == "-" ? "" : list, ';')) {
    found.push_back(parsed(text));
    EXPECT_EQ(found.back().spelling(), text);
  }
  return found;
}

/// A kernel whose parameters, a0, a1 and so on, are `objects`.
inline kernel kernel_of(const std::vector<object_layout>& objects) {
  kernel made;
  for (const object_layout& object : objects)
    made.parameters.push_back(
        must(describe_parameter(object, "a" + std::to_string(made.parameters.size()))));
  lay_out_parameter_block(made);
  return made;
}

class random_types {
public:
  std::uint64_t below(std::uint64_t limit) { return engine_() % limit; }

  std::vector<char> bytes(std::size_t count) {
    std::vector<char> made(count);
    // Many zeros, so that some optionals are empty.
    for (char& byte : made)
      byte = static_cast<char>(below(3) == 0 ? 0 : engine_());
    return made;
  }

  type number() { return type(static_cast<type_kind>(below(19))); }

  /// Any type that an argument can have. `in_memory` leaves out those with no fixed layout.
  type any(unsigned depth, bool in_memory = false) {
    switch (below(depth == 0 ? 5 : (in_memory ? 9 : 11))) {
    case 0:
      return must(below(2) ? type::chars(below(6)) : type::unichars(below(3)));
    case 1:
      return below(2) ? type::datetime(unit()) : type::timedelta(unit());
    case 2:
      return must(below(2) ? type::enumeration(name(), type(type_kind::int16))
                           : type::opaque(name(), 4 * below(4), 4));
    case 5:
      return must(type::pointer(any(depth - 1, true), below(2) == 0));
    case 6:
      return must(type::array(any(depth - 1, true), static_cast<unsigned>(below(4)),
                              static_cast<array_layout>(below(3)), below(2) == 0));
    case 7:
      return must(type::nested_array(must(any(depth - 1, in_memory).as_structure()),
                                     {below(4), 1 + below(3)}));
    case 8:
      return structure(depth - 1, in_memory);
    case 9:
      return must(type::optional(any(depth - 1)));
    case 10: {
      std::vector<type> members(below(4));
      for (type& member : members)
        member = any(depth - 1);
      return must(type::tuple(members));
    }
    default:
      return number();
    }
  }

private:
  time_unit unit() { return static_cast<time_unit>(below(14)); }

  std::string name() {
    const char* names[] = {"x", "size", "größe", "ns::e<1, 2>", "", "a \"b\\", "const"};
    return names[below(std::size(names))];
  }

  type structure(unsigned depth, bool in_memory) {
    std::vector<field> fields(below(4));
    std::uint64_t end = 0;
    for (field& member : fields) {
      member = {name(), any(depth, in_memory), end + below(3)};
      end = member.offset + member.type.size();
    }
    return must(type::structure(fields, end + below(2)));
  }

  std::mt19937_64 engine_{1};
};

} // namespace kiln::core
