#include "devices/cpu/tools/observed_kernel.hpp"

#include "core/settings.hpp"
#include "devices/cpu/tools/capture.hpp"
#include "devices/cpu/tools/trace.hpp"

namespace weft::cpu {
namespace {

class ObservedKernel final : public KernelCode {
 public:
  ObservedKernel(std::unique_ptr<KernelCode> kernel, const ProgramContents& program, const Digest& digest,
                 const KernelInfo& info)
      : kernel_(std::move(kernel)), program_(program), digest_(digest), info_(info) {}

  size_t maxGroupSize() const override { return kernel_->maxGroupSize(); }
  size_t preferredGroupMultiple() const override { return kernel_->preferredGroupMultiple(); }

  std::unique_ptr<Command> makeLaunch(const NDRange& range, const KernelArguments& arguments,
                                      unsigned workers) override {
    std::unique_ptr<Command> launch = kernel_->makeLaunch(range, arguments, workers);
    if (isTracing()) launch = traceLaunch(std::move(launch), digest_, info_, range);
    return captureIfChosen(std::move(launch), program_, info_, range, arguments);
  }

 private:
  std::unique_ptr<KernelCode> kernel_;
  const ProgramContents& program_;
  Digest digest_;
  const KernelInfo& info_;
};

}  // namespace

std::unique_ptr<KernelCode> observeIfAsked(std::unique_ptr<KernelCode> kernel, const ProgramContents& program,
                                           const Digest& digest, const KernelInfo& info) {
  if (!isTracing() && settings().capture.file.empty()) return kernel;
  return std::make_unique<ObservedKernel>(std::move(kernel), program, digest, info);
}

}  // namespace weft::cpu
