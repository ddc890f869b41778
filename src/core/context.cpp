#include "core/context.hpp"

#include <algorithm>
#include <new>

#include "core/log.hpp"
#include "core/observer.hpp"

namespace weft {
namespace {

cl_int report(const Context* context, const char* where, cl_int code, const char* reason,
              bool isFault = true) noexcept {
  const bool hasListener = context && context->listener().notify;
  try {
    if (isFault) notify(&Observer::callFailed, where, code, reason);
    if (!hasListener && !settings().logErrors) return code;
    const std::string message = concat(where, ": ", errorName(code), ": ", reason);
    if (settings().logErrors) logLine(message);
    if (hasListener) context->listener().notify(message.c_str(), nullptr, 0, context->listener().userData);
  } catch (...) {
    return code;  // there is no memory to build the message
  }
  return code;
}

}  // namespace

Context::Context(std::vector<Ref<Device>> devices, std::vector<cl_context_properties> properties, Listener listener)
    : devices_(std::move(devices)), properties_(std::move(properties)), listener_(listener) {}

Context::~Context() { destructorCalls_.run(handle()); }

bool Context::has(const Device& device) const {
  return std::ranges::any_of(devices_, [&](const Ref<Device>& own) { return device.isWithin(*own); });
}

Device& Context::checkedDevice(cl_device_id handle) const {
  Device& device = checked<Device>(handle);
  if (!has(device)) fail(CL_INVALID_DEVICE, "device ", handle, " is not one of the context's");
  return device;
}

void Context::requireImageSupport() const {
  if (!firstDevice().traits().hasImages) fail(CL_INVALID_OPERATION, "no device of the context supports images");
}

cl_int reportCurrentException(const Context* context, const char* where) noexcept {
  try {
    throw;
  } catch (const Refusal& refusal) {
    return report(context, where, refusal.code(), refusal.what(), /*isFault=*/false);
  } catch (const Error& error) {
    return report(context, where, error.code(), error.what());
  } catch (const std::bad_alloc&) {
    return report(context, where, CL_OUT_OF_HOST_MEMORY, "the process is out of memory");
  } catch (const std::exception& error) {
    return report(context, where, CL_OUT_OF_RESOURCES, error.what());
  } catch (...) {
    return report(context, where, CL_OUT_OF_RESOURCES, "a function of the application threw an exception");
  }
}

}  // namespace weft
