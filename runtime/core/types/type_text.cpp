// Prints and parses types in numba's spelling.
#include "core/support/text.hpp"
#include "core/types/type_node.hpp"

#include <algorithm>

namespace kiln::core {
namespace {

/// In the order of `type_kind` and of `time_unit`.
constexpr std::string_view simple_names[] = {
    "bool",        "int8",    "int16",    "int32",   "int64",   "int128",
    "uint8",       "uint16",  "uint32",   "uint64",  "uint128", "float8_e4m3fn",
    "float8_e5m2", "float16", "bfloat16", "float32", "float64", "complex64",
    "complex128",  "void",    "none",     "pyobject"};
constexpr std::string_view unit_names[] = {"",  "Y",  "M",  "W",  "D",  "h",  "m",
                                           "s", "ms", "us", "ns", "ps", "fs", "as"};
static_assert(std::size(simple_names) == static_cast<std::size_t>(type_kind::pyobject) + 1);
static_assert(std::size(unit_names) == static_cast<std::size_t>(time_unit::as) + 1);

bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

bool is_identifier_character(char c) {
  return is_letter(c) || (c >= '0' && c <= '9') || c == '_' || c == '$' ||
         static_cast<unsigned char>(c) >= 0x80;
}

/// What a qualified name or an omitted value may hold without quotes.
bool is_name_character(char c) {
  return is_identifier_character(c) || std::string_view(":.+-'").find(c) != std::string_view::npos;
}

std::string spell_name(const std::string& name, bool (*is_bare)(char)) {
  return !name.empty() && std::ranges::all_of(name, is_bare) ? name : quote(name, '"');
}

std::string spell_fields(const type_parts& parts) {
  std::string text;
  for (const field& member : parts.fields)
    text += spell_name(member.name, is_identifier_character) + ": " + member.type.spelling() +
            " @" + std::to_string(member.offset) + ", ";
  return text + "size=" + std::to_string(parts.size);
}

/// `const` belongs to the last suffix; parentheses show that wherever there is another.
std::string spell_suffixed(const type_parts& parts, const std::string& suffix) {
  const type inner = parts.members[0];
  const bool has_suffix = inner.kind() == type_kind::pointer || inner.kind() == type_kind::array;
  const bool grouped = has_suffix && (parts.is_const || inner.is_const());
  return (parts.is_const ? "const " : "") +
         (grouped ? "(" + inner.spelling() + ")" : inner.spelling()) + suffix;
}

std::string spell_dimensions(const type_parts& parts) {
  std::vector<std::string_view> dimensions(parts.rank, ":");
  if (parts.rank > 0 && parts.layout != array_layout::strided)
    (parts.layout == array_layout::c_order ? dimensions.back() : dimensions.front()) = "::1";
  return "[" + join(dimensions, std::identity()) + "]";
}

class type_parser {
public:
  explicit type_parser(std::string_view text) : in_(text) {}

  result<type> parse() { return in_.finish(whole_type(), "type"); }

private:
  type whole_type() {
    if (++depth_ > max_type_depth)
      in_.fail("a type is nested more than " + std::to_string(max_type_depth) + " deep");
    bool is_const = in_.accept("const ");
    type made = in_.ok() ? primary() : type();
    while (at_suffix())
      made = suffixed(made, is_const);
    if (is_const)
      in_.fail("only an array or a pointer can be const");
    --depth_;
    return made;
  }

  bool at_suffix() { return in_.peek() == '*' || in_.peek() == '['; }

  /// The last suffix takes `is_const`, and clears it.
  type suffixed(type inner, bool& is_const) {
    const auto take_const = [&] { return !at_suffix() && std::exchange(is_const, false); };
    if (in_.accept("*"))
      return in_.check(type::pointer(inner, take_const()));
    in_.expect("[");
    unsigned rank = 0;
    array_layout layout = array_layout::strided;
    while (in_.ok() && !in_.accept("]")) {
      if (rank > 0)
        in_.expect(",");
      if (!in_.accept("::1"))
        in_.expect(":");
      else if (layout == array_layout::strided && (rank == 0 || in_.peek() == ']'))
        layout = rank == 0 ? array_layout::f_order : array_layout::c_order;
      else
        in_.fail("only the first or the last dimension can be '::1'");
      ++rank;
    }
    return in_.check(type::array(inner, rank, layout, take_const()));
  }

  type primary() {
    if (in_.accept("("))
      return tuple_or_group();
    if (in_.accept("["))
      return fixed_string();
    const std::string_view word = in_.take_while(is_identifier_character);
    if (const auto* found = std::ranges::find(simple_names, word); found != std::end(simple_names))
      return type(static_cast<type_kind>(found - simple_names));
    if (word == "datetime64")
      return type::datetime(unit());
    if (word == "timedelta64")
      return type::timedelta(unit());

    using rule = result<type> (type_parser::*)();
    static constexpr std::pair<std::string_view, rule> calls[] = {
        {"Record", &type_parser::record},           {"Struct", &type_parser::structure},
        {"Optional", &type_parser::optional},       {"Omitted", &type_parser::omitted},
        {"Enum", &type_parser::enumeration},        {"Opaque", &type_parser::opaque},
        {"nestedarray", &type_parser::nested_array}};
    for (const auto& [callee, arguments] : calls) {
      if (word == callee) {
        in_.expect("(");
        const type made = in_.check((this->*arguments)());
        in_.expect(")");
        return made;
      }
    }
    in_.fail(word.empty() ? "expected a type"
                          : "no type is called '" + std::string(word.substr(0, 80)) + "'");
    return {};
  }

  /// Reads items up to the closing parenthesis; returns whether any comma followed one.
  template <class Read>
  bool items(Read read) {
    bool has_comma = false;
    while (in_.ok() && !in_.accept(")")) {
      read();
      if (in_.accept(","))
        has_comma = true;
      else if (in_.peek() != ')')
        in_.fail("expected ',' or ')'");
    }
    return has_comma;
  }

  type tuple_or_group() {
    std::vector<type> members;
    if (!items([&] { members.push_back(whole_type()); }) && members.size() == 1)
      return members[0];
    return in_.check(type::tuple(std::move(members)));
  }

  type fixed_string() {
    const bool is_unicode = in_.accept("unichr");
    if (!is_unicode)
      in_.expect("char");
    in_.expect("x");
    const std::uint64_t count = in_.number();
    in_.expect("]");
    return in_.check(is_unicode ? type::unichars(count) : type::chars(count));
  }

  time_unit unit() {
    const std::string_view rest = in_.rest();
    if (rest.size() < 2 || rest[0] != '[' || !is_letter(rest[1]))
      return time_unit::generic;
    in_.expect("[");
    const std::optional<time_unit> found = parse_time_unit(in_.take_while(is_letter));
    if (!found)
      in_.fail("unknown time unit");
    in_.expect("]");
    return found.value_or(time_unit::generic);
  }

  std::string name(bool (*is_bare)(char)) {
    if (in_.peek() == '"')
      return in_.quoted();
    const std::string_view bare = in_.take_while(is_bare);
    if (bare.empty())
      in_.fail("expected a name");
    return std::string(bare);
  }

  /// Up to and including "size=".
  std::vector<field> fields() {
    std::vector<field> found;
    while (in_.ok() && !in_.accept("size=")) {
      field& member = found.emplace_back();
      member.name = name(is_identifier_character);
      in_.expect(":");
      member.type = whole_type();
      in_.expect("@");
      member.offset = in_.number();
      in_.expect(",");
    }
    return found;
  }

  result<type> record() {
    std::vector<field> members = fields();
    const std::uint64_t size = in_.number();
    in_.expect(",");
    const bool aligned = in_.accept("aligned");
    if (!aligned && !in_.accept("packed"))
      in_.fail("expected 'aligned' or 'packed'");
    return type::record(std::move(members), size, aligned);
  }

  result<type> structure() {
    std::vector<field> members = fields();
    return type::structure(std::move(members), in_.number());
  }

  result<type> optional() { return type::optional(whole_type()); }
  result<type> omitted() { return type::omitted(name(is_name_character)); }

  result<type> enumeration() {
    std::string called = name(is_name_character);
    in_.expect(",");
    return type::enumeration(std::move(called), whole_type());
  }

  result<type> opaque() {
    std::string called = name(is_name_character);
    in_.expect(",");
    in_.expect("size=");
    const std::uint64_t size = in_.number();
    in_.expect(",");
    in_.expect("align=");
    return type::opaque(std::move(called), size, in_.number());
  }

  result<type> nested_array() {
    const type element = whole_type();
    in_.expect(",");
    in_.expect("(");
    std::vector<std::uint64_t> shape;
    items([&] { shape.push_back(in_.number()); });
    return type::nested_array(element, std::move(shape));
  }

  scanner in_;
  unsigned depth_ = 0;
};

} // namespace

std::string spell(const type_parts& parts) {
  const auto number = [](std::uint64_t value) { return std::to_string(value); };
  const auto name = [&] { return spell_name(parts.name, is_name_character); };
  const auto unit = [&] {
    return parts.unit == time_unit::generic ? "" : "[" + std::string(spelling(parts.unit)) + "]";
  };
  switch (parts.kind) {
  case type_kind::datetime:
    return "datetime64" + unit();
  case type_kind::timedelta:
    return "timedelta64" + unit();
  case type_kind::chars:
    return "[char x " + number(parts.size) + "]";
  case type_kind::unichars:
    return "[unichr x " + number(parts.size / 4) + "]";
  case type_kind::enumeration:
    return "Enum(" + name() + ", " + parts.members[0].spelling() + ")";
  case type_kind::opaque:
    return "Opaque(" + name() + ", size=" + number(parts.size) +
           ", align=" + number(parts.alignment) + ")";
  case type_kind::omitted:
    return "Omitted(" + name() + ")";
  case type_kind::pointer:
    return spell_suffixed(parts, "*");
  case type_kind::array:
    return spell_suffixed(parts, spell_dimensions(parts));
  case type_kind::optional:
    return "Optional(" + parts.members[0].spelling() + ")";
  case type_kind::tuple:
    return python_tuple(parts.members, std::mem_fn(&type::spelling));
  case type_kind::nested_array:
    return "nestedarray(" + parts.members[0].spelling() + ", " + python_tuple(parts.shape, number) +
           ")";
  case type_kind::record:
    return "Record(" + spell_fields(parts) + (parts.is_aligned ? ", aligned)" : ", packed)");
  case type_kind::structure:
    return "Struct(" + spell_fields(parts) + ")";
  default:
    return std::string(simple_names[static_cast<std::size_t>(parts.kind)]);
  }
}

result<type> parse_type(std::string_view text) {
  if (text.size() > max_spelling_bytes)
    return failure{"a type takes more than " + std::to_string(max_spelling_bytes) +
                   " bytes to spell"};
  return type_parser(text).parse();
}

std::string_view spelling(time_unit unit) { return unit_names[static_cast<std::size_t>(unit)]; }

std::optional<time_unit> parse_time_unit(std::string_view text) {
  const auto* found = std::ranges::find(unit_names, text);
  if (found == std::end(unit_names))
    return std::nullopt;
  return static_cast<time_unit>(found - unit_names);
}

} // namespace kiln::core
