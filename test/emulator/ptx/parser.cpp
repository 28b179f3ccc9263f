#include "emulator/ptx/lexer.hpp"
#include "emulator/ptx/syntax.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <utility>

namespace kiln::emulator::ptx {
namespace {

class parser : lexer {
public:
  using lexer::lexer;

  std::vector<unit> units() {
    std::vector<unit> all;
    do {
      expect(".version");
      take();
      unit& current = all.emplace_back();
      while (!peek().empty() && peek() != ".version")
        module_directive(current);
    } while (!peek().empty());
    return all;
  }

  std::vector<statement> body() {
    std::vector<statement> all;
    int depth = 0;
    do {
      if (peek() == "{" || peek() == "}") {
        const bool opens = peek() == "{";
        depth += opens ? 1 : -1;
        all.push_back({opens ? statement::open_scope : statement::close_scope, take()});
      } else if (peek() == ".loc") {
        skip_line();
      } else if (accept(".pragma")) {
        pragma();
      } else if (peek().starts_with('.')) {
        all.push_back({.kind = statement::declaration, .text = peek()});
        declarations(all.back().variables, linkage::internal);
      } else if (!accept(";")) {
        all.push_back(label_or_instruction());
      }
    } while (depth > 0);
    return all;
  }

private:
  void module_directive(unit& into) {
    if (accept(".target")) {
      into.target = take();
      while (accept(","))
        expect("debug");
    } else if (accept(".address_size")) {
      expect("64");
    } else if (peek() == ".file") {
      skip_line();
    } else if (accept(".section")) {
      take();
      skip_braces();
    } else if (accept(".pragma")) {
      pragma();
    } else if (accept(".alias")) {
      const auto alias = std::ranges::find(into.functions, take_name(), &function::name);
      if (alias == into.functions.end())
        reject("the alias is not declared");
      expect(",");
      alias->alias_of = take_name();
      expect(";");
    } else {
      const linkage seen = accept(".visible")                     ? linkage::visible
                           : accept(".weak") || accept(".common") ? linkage::weak
                           : accept(".extern")                    ? linkage::external
                                                                  : linkage::internal;
      if (peek() == ".entry" || peek() == ".func")
        into.functions.push_back(function_header(seen));
      else
        declarations(into.variables, seen);
    }
  }

  void pragma() {
    constexpr std::string_view prefix = "\"used_bytes_mask ";
    do {
      const std::string_view text = take();
      if (text.starts_with(prefix))
        used_bytes_ = std::strtoul(text.data() + prefix.size(), nullptr, 0);
    } while (accept(","));
    expect(";");
  }

  function function_header(linkage seen) {
    function made{.name = {}, .linkage = seen, .is_kernel = take() == ".entry"};
    made.results = parameters();
    made.name = take_name();
    made.parameters = parameters();
    while (peek().starts_with('.'))
      function_directive(made);
    if (!accept(";")) {
      made.body = position();
      skip_braces();
    }
    return made;
  }

  void function_directive(function& into) {
    if (peek() == ".maxntid" || peek() == ".reqntid") {
      const bool is_required = take() == ".reqntid";
      std::vector<u64> extents;
      do
        extents.push_back(take_integer());
      while (accept(","));
      extents.resize(3, 1);
      into.max_threads = std::min(into.max_threads, extents[0] * extents[1] * extents[2]);
      if (is_required)
        into.required_block = extents;
    } else if (accept(".minnctapersm") || accept(".maxnreg")) {
      take_integer();
    } else if (accept(".pragma")) {
      pragma();
    } else if (!accept(".noreturn")) {
      reject(concat("unknown directive '", peek(), "'"));
    }
  }

  std::vector<variable> parameters() {
    std::vector<variable> all;
    if (!accept("(") || accept(")"))
      return all;
    do {
      if (peek() != ".param")
        reject("a parameter must be in .param");
      all.push_back(declarator(attributes()));
    } while (accept(","));
    expect(")");
    return all;
  }

  void declarations(std::vector<variable>& into, linkage seen) {
    variable common = attributes();
    common.linkage = seen;
    do
      into.push_back(declarator(common));
    while (accept(","));
    expect(";");
  }

  /// All that comes before a variable's name.
  variable attributes() {
    variable made;
    const auto* const named = std::ranges::find(space_names, peek().substr(!peek().empty()));
    if (named == std::end(space_names))
      reject(concat("unknown directive '", peek(), "'"));
    take();
    made.space = static_cast<space>(named - space_names);
    if (accept(".align"))
      made.alignment = take_integer();
    const std::optional<type> element = find_type(peek().substr(!peek().empty()));
    if (!element)
      reject(concat("unknown type '", peek(), "'"));
    take();
    made.type = *element;
    made.bytes = element->bytes();
    made.alignment = std::max(made.alignment, made.bytes);
    if (accept(".ptr")) { // What follows describes the memory that it points to.
      accept(".global") || accept(".shared") || accept(".const") || accept(".local");
      if (accept(".align"))
        take_integer();
    }
    return made;
  }

  variable declarator(variable made) {
    made.name = take_name();
    if (accept("<")) {
      made.register_count = take_integer();
      expect(">");
    }
    if (accept("[")) {
      made.bytes *= peek() == "]" ? 0 : take_integer();
      expect("]");
    }
    if (accept("=")) {
      const bool is_list = accept("{");
      do
        initial_element(made);
      while (is_list && accept(","));
      if (is_list)
        expect("}");
      if (made.bytes == 0)
        made.bytes = made.initial.size();
      if (made.initial.size() > made.bytes)
        reject(concat("'", made.name, "' has too many initial values"));
    }
    return made;
  }

  void initial_element(variable& into) {
    u64 bits = 0;
    u64 mask = ~u64{0};
    bool is_masked = false;
    if (!at_name()) {
      bits = number().bits_as(into.type);
      is_masked = accept("(");
      if (is_masked)
        mask = std::exchange(bits, 0);
    }
    if (is_masked || at_name()) {
      const bool is_generic = accept("generic") && accept("(");
      operand symbol{.text = take_name()};
      if (is_generic)
        expect(")");
      symbol.value = offset();
      if (is_masked)
        expect(")");
      into.relocations.push_back(
          {into.initial.size(), into.type.bytes(), symbol, is_generic, mask});
    }
    for (unsigned byte = 0; byte < into.type.bytes(); ++byte, bits >>= 8)
      into.initial.push_back(static_cast<std::byte>(bits));
  }

  statement label_or_instruction() {
    statement made;
    if (accept("@"))
      made.guard = single_operand();
    made.text = take_name();
    if (accept(":")) {
      made.kind = statement::label;
      if (accept(".callprototype") || accept(".calltargets")) {
        while (!accept(";")) // A call is checked against the function that it reaches.
          take();
      } else if (accept(".branchtargets")) {
        made.kind = statement::branch_targets;
        made.operands = operands_until(";");
      }
      return made;
    }
    made.operands = operands_until(";");
    made.used_bytes = std::exchange(used_bytes_, ~0U);
    return made;
  }

  std::vector<operand> operands_until(std::string_view end) {
    std::vector<operand> all;
    if (accept(end))
      return all;
    do {
      all.push_back(single_operand());
      if (accept("|"))
        all.back() = {.kind = operand::pair, .elements = {all.back(), single_operand()}};
    } while (accept(","));
    expect(end);
    return all;
  }

  operand single_operand() {
    if (accept("{"))
      return {.kind = operand::list, .elements = operands_until("}")};
    if (accept("("))
      return {.kind = operand::list, .elements = operands_until(")")};
    if (accept("[")) {
      operand inside = single_operand();
      inside.kind = operand::address;
      if (accept(","))
        inside.elements = single_operand().elements;
      expect("]");
      return inside;
    }
    const bool is_negated = accept("!");
    if (!is_negated && !at_name())
      return number();
    return {.is_negated = is_negated, .text = take_name(), .value = offset()};
  }

  u64 offset() { return accept("+") || peek() == "-" ? number().value : 0; }

  operand number() {
    const bool is_negative = accept("-");
    const std::string_view text = peek();
    const char form = text.size() > 2 && text[0] == '0' ? text[1] | ' ' : 0;
    operand made{.kind = form == 'f' ? operand::single : operand::real};
    const char* end = nullptr;
    if (form == 'f' || form == 'd') {
      end = std::from_chars(text.begin() + 2, text.end(), made.value, 16).ptr;
    } else if (at_number() && text.find('.') != std::string_view::npos) {
      double value = 0;
      end = std::from_chars(text.begin(), text.end(), value).ptr;
      made.value = std::bit_cast<u64>(value);
    } else {
      const u64 value = take_integer();
      return {.kind = operand::integer, .value = is_negative ? -value : value};
    }
    if (end != text.end())
      reject(concat("expected a number, not '", text, "'"));
    take();
    made.value ^= u64{is_negative} << (form == 'f' ? 31 : 63);
    return made;
  }

  u32 used_bytes_ = ~0U;
};

} // namespace

u64 operand::bits_as(const type& wanted) const {
  if (wanted.kind == type::predicate)
    return value != 0;
  if (kind == real && wanted == "f32")
    return std::bit_cast<u32>(static_cast<float>(std::bit_cast<double>(value)));
  return value;
}

std::vector<unit> parse_units(std::string_view text) { return parser(text, 0).units(); }

std::vector<statement> parse_body(std::string_view text, const function& owner) {
  return parser(text, owner.body).body();
}

} // namespace kiln::emulator::ptx
