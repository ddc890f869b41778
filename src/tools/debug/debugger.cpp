#include "tools/debug/debugger.hpp"

#include "core/error.hpp"
#include "core/settings.hpp"
#include "devices/cpu/client/compile.hpp"
#include "devices/cpu/client/requests.hpp"
#include "tools/debug/debug_runtime.hpp"
#include "tools/source_copies.hpp"

namespace weft::debug {
namespace {

class Debugger final : public Observer {
 public:
  // The whole program is compiled again, with full debug information that points to copies of its sources.
  void adjustVariantRequest(VariantRequest& variant, const ProgramContents& program) override {
    ProgramRequest request = cpu::makeProgramRequest(program.type, {{.units = program.units}});
    for (const Unit& unit : program.units)
      request.sourceFolders.push_back(copySources(unit, settings().debugDirectory));
    ProgramResult result = cpu::compileProgram(request).result;
    if (!result.succeeded())
      fail(CL_OUT_OF_RESOURCES, "kernel ", variant.kernel.name, " could not be compiled: ", result.log);
    variant.bitcode = std::move(result.contents.compiled.shards.front());
    variant.preset = Preset::Debuggable;
  }

  const void* findSymbol(std::string_view name) const override { return findDebugSymbol(name); }
};

}  // namespace

std::unique_ptr<Observer> makeDebuggerIfAsked() {
  return settings().debugDirectory.empty() ? nullptr : std::make_unique<Debugger>();
}

}  // namespace weft::debug
