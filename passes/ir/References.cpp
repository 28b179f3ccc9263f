// Each struct is a JSON array of its members. Leaves travel in a kernel, which the core can write.
#include "passes/ir/References.h"

#include "core/manifest/manifest.hpp"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace kiln {
namespace {

/// Hands out the elements of an array in turn.
class Reader {
public:
  explicit Reader(const json::Value& array) : next(array.getAsArray()->begin()) {}

  uint64_t number() { return *next++->getAsUINT64(); }
  uint32_t position() { return number(); }
  std::string text() { return next++->getAsString()->str(); }
  const json::Array& list() { return *next++->getAsArray(); }

private:
  json::Array::const_iterator next;
};

} // namespace

std::string HostReferences::write() const {
  core::kernel holder;
  json::Array writtenRoots, writtenTypes;
  for (const auto& [parameter, offset, type, name] : roots)
    writtenRoots.push_back(json::Array{parameter, offset, type, name});
  for (const HostType& type : types) {
    json::Array parts;
    for (const HostPart& part : type.parts) {
      parts.push_back(json::Array{uint32_t{part.kind}, part.name, part.offset, part.size,
                                  part.arrayBegin, part.arrayEnd, part.target, part.reason});
      holder.parameters.emplace_back().leaves = part.leaves;
    }
    writtenTypes.push_back(json::Array{type.size, type.alignment, std::move(parts)});
  }
  return formatv("{0}", json::Value(json::Array{core::write_kernel(holder), std::move(writtenRoots),
                                                std::move(writtenTypes)}));
}

HostReferences HostReferences::read(StringRef text) {
  const json::Value parsed = cantFail(json::parse(text));
  Reader whole(parsed);
  const core::kernel holder = *core::read_kernel(whole.text());
  auto leaves = holder.parameters.begin();
  HostReferences references;
  for (const json::Value& each : whole.list()) {
    Reader root(each);
    references.roots.push_back({root.position(), root.number(), root.position(), root.text()});
  }
  for (const json::Value& each : whole.list()) {
    Reader type(each);
    references.types.push_back({type.number(), type.number()});
    for (const json::Value& member : type.list()) {
      Reader part(member);
      references.types.back().parts.push_back(
          {static_cast<HostPart::Kind>(part.number()), part.text(), part.number(), part.number(),
           part.number(), part.number(), leaves++->leaves, part.position(), part.text()});
    }
  }
  return references;
}

} // namespace kiln
