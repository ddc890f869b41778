#include "compiler/frontend/shards.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>

#include "compiler/analysis/reached_globals.hpp"

namespace weft::compiler {
namespace {

using namespace llvm;

// In instructions. Reading this many takes about a millisecond.
constexpr int64_t kLeastShardWeight = 2000;

int64_t weightOf(const Constant& constant) {
  if (const auto* function = dyn_cast<Function>(&constant)) return function->getInstructionCount();
  const auto* variable = dyn_cast<GlobalVariable>(&constant);
  return variable ? static_cast<int64_t>(variable->getDataLayout().getTypeAllocSize(variable->getValueType()) /
                                         sizeof(uint64_t))
                  : 0;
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
  DenseMap<const Constant*, int64_t> weights;
  int64_t total = 0;
  for (const GlobalObject& object : module.global_objects()) total += weights[&object] = weightOf(object);
  if (kernels.size() < 2 || total < 2 * kLeastShardWeight) return {writeBitcode(module)};

  ShardWriter writer(module);
  std::array<SmallVector<KernelInfo*>, 2> lightAndHeavy;
  for (KernelInfo& kernel : kernels) {
    ReachedGlobals reached;
    int64_t weight = 0;
    addReachedGlobals(writer.kernel(kernel.name), reached, [&](const Constant& constant) {
      return (weight += weights.lookup(&constant)) < kLeastShardWeight;
    });
    lightAndHeavy[weight >= kLeastShardWeight].push_back(&kernel);
  }

  std::vector<std::string> shards;
  for (ArrayRef<KernelInfo*> rest : lightAndHeavy)
    for (DenseSet<const Constant*> written; !rest.empty();) {
      ReachedGlobals reached;
      // A shard grows until half of it is new, so all of them together are a small multiple of the program.
      std::array<int64_t, 2> repeatedAndNew{};
      while (!rest.empty() && repeatedAndNew[1] < std::max(repeatedAndNew[0], kLeastShardWeight)) {
        KernelInfo& kernel = *rest.consume_front();
        const size_t known = reached.size();
        addReachedGlobals(writer.kernel(kernel.name), reached);
        for (const Constant* constant : drop_begin(reached, known))
          repeatedAndNew[written.insert(constant).second] += weights.lookup(constant);
        kernel.shard = shards.size();
      }
      shards.push_back(writer.write(reached));
    }
  return shards;
}

}  // namespace weft::compiler
