#include "passes/program/ProgramSection.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/Support/Compression.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"

using namespace llvm;

namespace kiln {
namespace {

constexpr uint32_t magic = 0x52494e4b; // "KNIR"
constexpr uint32_t currentFormat = 1;

struct Header {
  support::ulittle32_t signature;
  support::ulittle32_t format;
  support::ulittle32_t storedBytes;
  support::ulittle32_t bitcodeBytes;
};

void appendEscaped(std::string& assembly, ArrayRef<uint8_t> bytes) {
  for (const uint8_t byte : bytes) {
    if (isPrint(static_cast<char>(byte)) && byte != '"' && byte != '\\') {
      assembly += static_cast<char>(byte);
      continue;
    }
    assembly += '\\';
    for (const int shift : {6, 3, 0})
      assembly += static_cast<char>('0' + (byte >> shift & 7));
  }
}

Error damaged() { return createStringError("the IR that an object keeps for Kiln is damaged"); }

} // namespace

void addProgramSection(Module& module) {
  SmallString<0> bitcode;
  raw_svector_ostream stream(bitcode);
  WriteBitcodeToFile(module, stream);
  SmallVector<uint8_t, 0> stored;
  compression::zstd::compress(arrayRefFromStringRef(bitcode), stored,
                              compression::zstd::BestSpeedCompression);
  Header header{};
  header.signature = magic;
  header.format = currentFormat;
  header.storedBytes = stored.size();
  header.bitcodeBytes = bitcode.size();

  // A variable's section would be loaded. "R" keeps this one under `--gc-sections`.
  std::string assembly = (".pushsection " + programSection + ",\"R\",@progbits\n.ascii \"").str();
  appendEscaped(assembly, {reinterpret_cast<const uint8_t*>(&header), sizeof header});
  appendEscaped(assembly, stored);
  module.appendModuleInlineAsm(assembly + "\"\n.popsection");
}

Expected<std::vector<std::unique_ptr<MemoryBuffer>>> readProgramSection(StringRef section) {
  std::vector<std::unique_ptr<MemoryBuffer>> parts;
  while (!section.empty()) {
    if (section.size() < sizeof(Header))
      return damaged();
    const auto& header = *reinterpret_cast<const Header*>(section.data());
    section = section.drop_front(sizeof header);
    if (header.signature == magic && header.format > currentFormat)
      return createStringError("an object was built by a newer Kiln; link it with that one");
    if (header.signature != magic || header.storedBytes > section.size())
      return damaged();
    SmallVector<char, 0> bitcode(header.bitcodeBytes);
    size_t size = bitcode.size();
    if (errorToBool(compression::zstd::decompress(
            arrayRefFromStringRef(section.take_front(header.storedBytes)),
            reinterpret_cast<uint8_t*>(bitcode.data()), size)))
      return damaged();
    parts.push_back(std::make_unique<SmallVectorMemoryBuffer>(std::move(bitcode), false));
    section = section.drop_front(header.storedBytes);
  }
  return parts;
}

} // namespace kiln
