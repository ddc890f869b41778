// Builds the archive of built-ins.
//   weft-pack split OUTPUT FAMILY.bc
//   weft-pack merge OUTPUT ARCHIVE...
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>

#include <map>

#include "runtime/builtins/bitcode_archive.hpp"
#include "runtime/builtins/pack/family.hpp"

namespace weft::builtins {
namespace {

llvm::Expected<std::vector<Piece>> readArchives(llvm::ArrayRef<char*> paths) {
  std::vector<Piece> pieces;
  for (const char* path : paths) {
    const auto file = llvm::MemoryBuffer::getFile(path);
    if (!file) return llvm::createFileError(path, file.getError());
    const Archive archive((*file)->getBufferStart());
    std::map<uint32_t, Piece> byOffset;
    for (const Archive::Entry& entry : archive.entries()) {
      Piece& piece = byOffset[entry.module.offset];
      piece.symbols.emplace_back(archive.read(entry.symbol));
      piece.bitcode = archive.read(entry.module);
    }
    for (auto& [offset, piece] : byOffset) pieces.push_back(std::move(piece));
  }
  return pieces;
}

llvm::Error writeArchive(const char* path, const std::vector<Piece>& pieces) {
  std::map<std::string_view, Archive::Entry> index;
  for (const Piece& piece : pieces)
    for (const std::string& symbol : piece.symbols)
      if (!index.try_emplace(symbol).second) return llvm::createStringError("two families define " + symbol);

  const auto count = static_cast<uint32_t>(index.size());
  const size_t indexBytes = sizeof count + count * sizeof(Archive::Entry);
  std::string data;
  const auto add = [&](std::string_view bytes) {
    const Archive::Extent extent{static_cast<uint32_t>(indexBytes + data.size()), static_cast<uint32_t>(bytes.size())};
    data += bytes;
    return extent;
  };
  // The names stay together so that a search touches few pages.
  for (auto& [symbol, entry] : index) entry.symbol = add(symbol);
  for (const Piece& piece : pieces) {
    data.resize(llvm::alignTo(data.size(), sizeof(uint32_t)));
    const Archive::Extent module = add(piece.bitcode);
    for (const std::string& symbol : piece.symbols) index[symbol].module = module;
  }

  return llvm::writeToOutput(path, [&](llvm::raw_ostream& out) {
    out.write(reinterpret_cast<const char*>(&count), sizeof count);
    for (const auto& [symbol, entry] : index) out.write(reinterpret_cast<const char*>(&entry), sizeof entry);
    out << data;
    return llvm::Error::success();
  });
}

llvm::Error pack(llvm::ArrayRef<char*> arguments) {
  const llvm::StringRef command = arguments.size() < 2 ? "" : arguments[0];
  const bool splits = command == "split" && arguments.size() == 3;
  if (!splits && command != "merge")
    return llvm::createStringError("expected 'split OUTPUT FAMILY.bc' or 'merge OUTPUT ARCHIVE...'");
  auto pieces = splits ? splitFamily(arguments[2]) : readArchives(arguments.drop_front(2));
  return pieces ? writeArchive(arguments[1], *pieces) : pieces.takeError();
}

}  // namespace
}  // namespace weft::builtins

int main(int argc, char** argv) { llvm::ExitOnError("weft-pack: ")(weft::builtins::pack({argv + 1, argv + argc})); }
