#include "compiler/frontend/shards.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>

#include "compiler/analysis/reached_globals.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

constexpr size_t kLeastShardKernels = 32;

uint64_t weightOf(const Constant& constant) {
  if (const auto* function = dyn_cast<Function>(&constant)) return function->getInstructionCount();
  const auto* variable = dyn_cast<GlobalVariable>(&constant);
  return variable ? variable->getDataLayout().getTypeAllocSize(variable->getValueType()) / sizeof(uint64_t) : 0;
}

void move(GlobalObject& object, Module& to) {
  object.removeFromParent();
  if (auto* function = dyn_cast<Function>(&object))
    to.getFunctionList().push_back(function);
  else
    to.insertGlobalVariable(cast<GlobalVariable>(&object));
}

// Cloning the module would cost time for all of it, for each shard. Instead it is emptied, and is given one shard's
// functions and variables at a time.
class ShardWriter {
 public:
  explicit ShardWriter(Module& module) : module_(module), waiting_("waiting", module.getContext()) {
    waiting_.setDataLayout(module.getDataLayout());
    for (GlobalObject& object : module.global_objects()) order_.insert({&object, order_.size()});
    for (const auto& [object, place] : order_) move(*object, waiting_);
  }
  ShardWriter(const ShardWriter&) = delete;
  ~ShardWriter() {
    for (const auto& [object, place] : order_) move(*object, module_);
  }

  Function& kernel(StringRef name) const { return *waiting_.getFunction(name); }

  std::string write(const ReachedGlobals& reached) {
    SmallVector<GlobalObject*> objects;
    for (Constant* constant : reached)
      if (auto* object = dyn_cast<GlobalObject>(constant)) objects.push_back(object);
    // Local variables are laid out in the module's order.
    sort(objects, [&](GlobalObject* a, GlobalObject* b) { return order_.lookup(a) < order_.lookup(b); });
    for (GlobalObject* object : objects) move(*object, module_);
    std::string bitcode = writeBitcode(module_);
    for (GlobalObject* object : objects) move(*object, waiting_);
    return bitcode;
  }

 private:
  Module& module_;
  Module waiting_;
  MapVector<GlobalObject*, size_t> order_;
};

}  // namespace

// WriteBitcodeToFile would add a symbol table, which only a native linker reads.
std::string writeBitcode(const Module& module) {
  SmallVector<char, 0> bytes;
  {
    BitcodeWriter writer(bytes);
    writer.writeModule(module);
    writer.writeStrtab();
  }
  return {bytes.data(), bytes.size()};
}

std::vector<std::string> writeShards(Module& module, std::span<KernelInfo> kernels) {
  if (kernels.size() < 2 * kLeastShardKernels) return {writeBitcode(module)};
  ShardWriter writer(module);
  std::vector<std::string> shards;
  DenseSet<const Constant*> written;
  for (size_t next = 0; next < kernels.size();) {
    ReachedGlobals reached;
    // A shard grows until half of it is new, so all of them together are at most about twice the program.
    int64_t newLessRepeated = 0;
    for (const size_t least = next + kLeastShardKernels; next < kernels.size() && (next < least || newLessRepeated < 0);
         ++next) {
      const size_t known = reached.size();
      addReachedGlobals(writer.kernel(kernels[next].name), reached);
      for (const Constant* constant : drop_begin(reached, known))
        newLessRepeated += (written.insert(constant).second ? 1 : -1) * static_cast<int64_t>(weightOf(*constant));
      kernels[next].shard = shards.size();
    }
    shards.push_back(writer.write(reached));
  }
  return shards;
}

}  // namespace weft::compiler
