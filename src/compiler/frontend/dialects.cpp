#include "compiler/frontend/dialects.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

namespace weft::compiler {
namespace {

std::string firstErrorOf(llvm::StringRef log) {
  const size_t error = log.find("error: ");
  return log.substr(log.rfind('\n', error) + 1).split('\n').first.str();
}

// Whether a failed unit may be tried again in a dialect with fewer extensions. Not if it tests the macro of one that
// would go: it would take another path, which hides its error and disagrees with a host that has seen the extension.
// A clash of names always allows it, as no path of the source is at fault then.
bool mayDoWithout(const ClangResult& failed, const Dialect& poorer) {
  return llvm::StringRef(firstErrorOf(failed.log)).contains("redefinition") ||
         llvm::none_of(offersOf(Version::k31), [&](const Offer& offer) {
           return failed.testedMacros.contains(offer.name) && !definesMacroOf(offer, poorer) &&
                  definesMacroOf(offer, {poorer.standard});
         });
}

}  // namespace

ClangResult compileUnit(const std::string& source, UnitOptions options, Version device, bool prefersLater,
                        const llvm::IntrusiveRefCntPtr<HeaderFiles>& files, llvm::LLVMContext& context) {
  const auto compileAs = [&](Dialect dialect) {
    options.dialect = std::move(dialect);
    ClangResult result = runClang(source, options, files, context);
    // A program for a device without halves may have a half2 or a HALF_MAX of its own.
    options.dialect.hasHalves = false;
    if (result.module || options.dialect.device == Version::k12 ||
        !llvm::StringRef(result.log).contains_insensitive("half") || !mayDoWithout(result, options.dialect))
      return result;
    ClangResult without = runClang(source, options, files, context);
    return without.module || without.errors < result.errors ? std::move(without) : std::move(result);
  };
  const bool isDefault = options.build.standard.empty();
  if (isDefault) options.build.clangArguments.emplace_back("-cl-uniform-work-group-size");
  const Dialect laterDialect{"CL3.0", std::max(device, Version::k30)};
  if (isDefault && prefersLater)
    if (ClangResult later = compileAs(laterDialect); later.module) return later;
  const Dialect asked{isDefault ? "CL1.2" : options.build.standard, device};
  if (asked.hasFeatures() && device == Version::k12)
    return {.log = "error: -cl-std=" + asked.standard + " needs OpenCL " +
                   std::max(asked.standard, laterDialect.standard).substr(2) +
                   ", and WEFT_OPENCL=1.2 makes this device compile OpenCL C up to 1.2\n"};
  if (asked.standard == "CL3.1" && device < Version::k31)
    return {.log = "error: -cl-std=CL3.1 needs OpenCL 3.1, which WEFT_OPENCL=3.0 turns off\n"};
  ClangResult result = compileAs(asked);
  if (result.module || asked.hasFeatures()) return result;

  // The other later extensions take names too, such as that of an image's channel order.
  if (const Dialect strict{asked.standard, Version::k12}; device != Version::k12 && mayDoWithout(result, strict))
    if (ClangResult earlier = compileAs(strict); earlier.module) return earlier;
  if (!isDefault) return result;

  ClangResult later = compileAs(laterDialect);
  if (device == Version::k12) {
    if (later.module) result.log += "note: this source needs OpenCL 3.0, which WEFT_OPENCL=1.2 turns off\n";
    return result;
  }
  // The errors that remain in the later dialect are the ones to mend.
  if (!later.module)
    return later.errors < result.errors || later.usesWhatWeftLacks ? std::move(later) : std::move(result);
  if (!llvm::is_contained(options.build.clangArguments, "-w"))
    later.log.insert(0,
                     "warning: the source is not OpenCL C 1.2, so it was built as 3.0; pass -cl-std=CL3.0, which "
                     "other devices may need\nnote: as 1.2, " +
                         llvm::join(llvm::split(firstErrorOf(result.log), " error:"), "") + "\n");
  return later;
}

bool mixesDialects(const llvm::Module& module) {
  const llvm::NamedMDNode* versions = module.getNamedMetadata("opencl.ocl.version");
  const auto isEarly = [](const llvm::MDNode* version) {
    return llvm::mdconst::extract<llvm::ConstantInt>(version->getOperand(0))->isOne();
  };
  return versions && llvm::any_of(versions->operands(), isEarly) && !llvm::all_of(versions->operands(), isEarly);
}

}  // namespace weft::compiler
