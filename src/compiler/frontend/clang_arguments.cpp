#include "compiler/frontend/clang_arguments.hpp"

#include <llvm/ADT/STLExtras.h>

#include "abi/versions.hpp"
#include "compiler/frontend/header_files.hpp"

namespace weft::compiler {
namespace {

constexpr const char* kFixedArguments[] = {
    // spir64 keeps vector types and address spaces as they are. The target is a CPU all the same.
    "-triple=spir64-unknown-unknown", "-U__SPIR__", "-U__SPIR", "-U__SPIR64__", "-U__SPIR64", "-D__WEFT__=1", "-xcl",
    "-fdeclare-opencl-builtins", "-include", kBaseHeaderPath,
    // -O0 would mark each function optnone and leave out inline definitions. No pass runs here either way.
    "-O2", "-disable-llvm-passes", "-disable-lifetime-markers",
    // Kernels cast pointers freely and pass on values that they never set.
    "-relaxed-aliasing", "-no-enable-noundef-analysis", "-ffp-contract=on", "-cl-fp32-correctly-rounded-divide-sqrt",
    "-cl-kernel-arg-info", "-dwarf-version=5", "-fdebug-compilation-dir=.", "-ferror-limit", "20",
    // Without this, the cast of a constant that is out of range becomes poison before any pass has seen it.
    "-fno-strict-float-cast-overflow",
    // OpenCL reserves the type, but literals such as 1.0L turn up, and 128 bits would need a library.
    "-mlong-double-64",
    // Generated headers and stored sources may hold a string's terminator.
    "-Wno-null-character",
    // Embedded headers and the working directory come before the application's own directories.
    "-nostdsysteminc", "-nobuiltininc", "-I."};

// Each group with a diagnostic for OpenCL C that was a warning in Clang 14, as in the compilers that most kernels were
// written for, and is an error today. Comparing `diagtool show-enabled` of two versions finds them.
constexpr const char* kLenientArguments[] = {"-Wno-error=implicit-int",
                                             "-Wno-error=incompatible-pointer-types",
                                             "-Wno-error=incompatible-function-pointer-types",
                                             "-Wno-error=int-conversion",
                                             "-Wno-error=invalid-gnu-asm-cast",
                                             "-Wno-error=parentheses"};

}  // namespace

bool isLanguageExtension(llvm::StringRef name, Version device) {
  return llvm::any_of(offersOf(device), [&](const Offer& offer) {
    return offer.kind == Offer::Extension && name == llvm::StringRef(offer.name);
  });
}

bool definesMacroOf(const Offer& offer, const Dialect& dialect) {
  return offer.kind != Offer::ForHost && offer.since <= dialect.device &&
         (offer.kind != Offer::Feature || offer.isInEveryDialect || dialect.hasFeatures()) &&
         (dialect.hasHalves || !llvm::StringRef(offer.name).contains("_fp16"));
}

std::vector<std::string> clangArguments(const BuildOptions& options, const Dialect& dialect, bool namesVariables) {
  std::vector<std::string> arguments(std::begin(kFixedArguments), std::end(kFixedArguments));
  // Clang does not know OpenCL C 3.1, which adds only what the device has as extensions too.
  arguments.push_back("-cl-std=" + std::min<std::string>(dialect.standard, "CL3.0"));
  if (dialect.standard == "CL3.1") arguments.emplace_back("-D__weft_opencl_c_3_1");
  arguments.push_back("-D__OPENCL_VERSION__=" + std::to_string(static_cast<unsigned>(dialect.device)));
  arguments.emplace_back(namesVariables ? "-debug-info-kind=limited" : "-debug-info-kind=line-tables-only");

  std::string supported = "-cl-ext=-all";
  for (const Offer& offer : offersOf(dialect.device)) {
    if (!definesMacroOf(offer, dialect)) continue;
    const std::string name(offer.name);
    supported += ",+" + name;
    // Clang itself defines no macro for an extension that it does not know, or knows only from OpenCL C 2.0.
    arguments.push_back("-D" + name + "=1");
  }
  arguments.push_back(supported);

  // -w wins over -Werror, but would not silence what Clang makes an error by default.
  if (options.warningsAreErrors && !llvm::is_contained(options.clangArguments, "-w"))
    arguments.emplace_back("-Werror");
  else
    llvm::append_range(arguments, kLenientArguments);
  llvm::append_range(arguments, options.clangArguments);
  return arguments;
}

}  // namespace weft::compiler
