#include "compiler/instrument/line_table.hpp"

#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Object/ObjectFile.h>

#include "compiler/instrument/frame_table.hpp"

namespace weft::compiler {

using namespace llvm;

std::vector<SourceFrame> numberPlaces(Module& module) {
  std::vector<SourceFrame> frames;
  FrameTable table(module, frames);
  SmallVector<std::pair<Instruction*, uint32_t>, 0> placed;
  for (Function& function : module)
    for (Instruction& instruction : instructions(function)) {
      const DILocation* location = instruction.getDebugLoc().get();
      placed.emplace_back(&instruction, location && location->getLine() != 0 ? table.of(location) : 0);
    }
  StripDebugInfo(module);

  DIBuilder builder(module);
  DIFile* file = builder.createFile("places", ".");
  builder.createCompileUnit(dwarf::DW_LANG_OpenCL, file, "", true, "", 0, "", DICompileUnit::LineTablesOnly);
  for (Function& function : module)
    if (!function.isDeclaration())
      function.setSubprogram(builder.createFunction(file, function.getName(), "", file, 0,
                                                    builder.createSubroutineType(builder.getOrCreateTypeArray({})), 0,
                                                    DINode::FlagZero, DISubprogram::SPFlagDefinition));
  for (const auto [instruction, frame] : placed)
    instruction->setDebugLoc(
        DILocation::get(module.getContext(), frame, 0, instruction->getFunction()->getSubprogram()));
  builder.finalize();
  return frames;
}

Error readLineRows(StringRef object, const CodeImage& image, LineTable& table) {
  const auto text = std::ranges::find(image.sections, ".text", &CodeImage::Section::name);
  auto file = object::ObjectFile::createObjectFile(MemoryBufferRef(object, "kernel"));
  if (!file) return file.takeError();
  const std::unique_ptr<DWARFContext> dwarf = DWARFContext::create(**file);
  table.codeBytes = image.executableBytes;
  for (const std::unique_ptr<DWARFUnit>& unit : dwarf->compile_units()) {
    const DWARFDebugLine::LineTable* lines = dwarf->getLineTableForUnit(unit.get());
    if (!lines || text == image.sections.end()) continue;
    // Code without a place counts as part of what precedes it.
    for (const DWARFDebugLine::Row& row : lines->Rows)
      if (row.Line != 0 && row.Line < table.frames.size() &&
          (table.rows.empty() || table.rows.back().frame != row.Line))
        table.rows.push_back({static_cast<uint32_t>(text->offset + row.Address.Address), row.Line});
  }
  return Error::success();
}

}  // namespace weft::compiler
