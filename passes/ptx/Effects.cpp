#include "passes/ptx/Effects.h"

#include "passes/ptx/Carries.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;

namespace kiln {
namespace {

// `div` and `rem` give some value for a zero divisor, and do not trap.
constexpr StringLiteral arithmetic =
    "abs add addc and bfe bfi bfind bmsk brev clz cnot copysign cos createpolicy cvt cvta div dp2a "
    "dp4a ex2 fma fns isspacep lg2 lop3 mad mad24 madc max min mov mul mul24 neg not or popc prmt "
    "rcp rem rsqrt sad selp set setp shf shl shr sin slct sqrt sub subc szext tanh testp xor "
    "vabsdiff vabsdiff2 vabsdiff4 vadd vadd2 vadd4 vavrg2 vavrg4 vmad vmax vmax2 vmax4 vmin vmin2 "
    "vmin4 vset vset2 vset4 vshl vshr vsub vsub2 vsub4";
/// They touch no memory, and order no access.
constexpr StringLiteral ordered =
    "activemask elect getctarank mapa match mma movmatrix redux shfl vote";
constexpr StringLiteral loads = "ld ldmatrix ldu prefetch prefetchu";
/// Such a load may show what other threads wrote.
constexpr StringLiteral watchingLoads = "acquire cv mmio relaxed volatile";

/// Special registers that keep their value while a thread runs.
constexpr StringLiteral places =
    "%tid %ntid %ctaid %nctaid %laneid %lanemask_eq %lanemask_le %lanemask_lt %lanemask_ge "
    "%lanemask_gt %gridid %clusterid %nclusterid %cluster_ctaid %cluster_nctaid %cluster_ctarank "
    "%cluster_nctarank %is_explicit_cluster %dynamic_smem_size %total_smem_size %nsmid %nwarpid";
/// Those that may change. A clock is left out, so that no access moves past a reading of it.
constexpr StringLiteral gauges = "%smid %warpid";

bool lists(StringRef words, StringRef word) { return is_contained(split(words, ' '), word); }

PtxEffects effectsOfOpcode(StringRef opcode) {
  const auto [name, modifiers] = opcode.split('.');
  if (lists(arithmetic, name))
    return PtxEffects::none;
  if (lists(ordered, name))
    return PtxEffects::ordered;
  const bool watches =
      any_of(split(modifiers, '.'), [](StringRef each) { return lists(watchingLoads, each); });
  return lists(loads, name) && !watches ? PtxEffects::reads_memory : PtxEffects::any;
}

/// Leaves out operands, numbers, and what follows a dot.
SmallVector<StringRef> namesIn(StringRef text) {
  SmallVector<StringRef> names;
  while (!text.empty()) {
    const StringRef word = text.take_front(text.find_if_not(continuesPtxName, 1));
    const bool isName = isAlpha(word.front()) || word.starts_with("_") || word.starts_with("$$") ||
                        (word.starts_with("%") && word.size() > 1);
    if (isName)
      names.push_back(word);
    text = text.drop_front(isName || isDigit(word.front()) || is_contained({'.', '$'}, word.front())
                               ? word.size()
                               : 1);
  }
  return names;
}

class Reader {
public:
  explicit Reader(const PtxText& text) {
    for (const StringRef line : text.lines)
      read(line);
    // An empty text is meant to hold its operands in place.
    if (text.lines.empty())
      raise(PtxEffects::ordered);
    if (const CarryUse carry = carryUseOf(text.joined()); carry.takes || carry.offers)
      raise(PtxEffects::ordered);
    if (depth != 0)
      raise(PtxEffects::any);
  }

  PtxEffects effects = PtxEffects::none;
  bool isPlaced = false;

private:
  void raise(PtxEffects least) { effects = std::max(effects, least); }

  void read(StringRef line) {
    if (line == "{" || line == "}") {
      depth += line == "{" ? 1 : -1;
      if (depth < 0)
        raise(PtxEffects::any);
    } else if (line.starts_with(".reg") && depth > 0) {
      for (const StringRef name : namesIn(line))
        (line.contains((name + "<").str()) ? families : declared).insert(name);
    } else {
      readInstruction(line);
    }
  }

  void readInstruction(StringRef line) {
    if (line.starts_with("@")) {
      const auto [guard, rest] = line.ltrim("@! ").split(' ');
      readNames(guard);
      line = rest;
    }
    const StringRef opcode =
        line.take_until([](char each) { return StringRef(" ;$%{[").contains(each); });
    raise(effectsOfOpcode(opcode));
    readNames(line.drop_front(opcode.size()));
  }

  void readNames(StringRef operands) {
    for (const StringRef name : namesIn(operands)) {
      if (declared.contains(name) || families.contains(name.rtrim("0123456789")) ||
          lists("_ WARP_SZ", name))
        continue;
      isPlaced |= lists(places, name) || lists(gauges, name) || name.starts_with("%clock") ||
                  name.starts_with("%globaltimer");
      raise(lists(places, name)   ? PtxEffects::placed
            : lists(gauges, name) ? PtxEffects::ordered
                                  : PtxEffects::any);
    }
  }

  StringSet<> declared;
  StringSet<> families; ///< `t` for `.reg .b32 t<4>`
  int depth = 0;
};

} // namespace

PtxEffects effectsOf(const PtxText& text, PtxEffects stated) {
  const Reader reader(text);
  if (stated == PtxEffects::unstated)
    return reader.effects;
  return std::max(stated, reader.isPlaced ? PtxEffects::placed : PtxEffects::none);
}

} // namespace kiln
