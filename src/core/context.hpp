#pragma once

#include <vector>

#include "core/destructor_calls.hpp"
#include "core/device.hpp"
#include "core/object.hpp"
#include "core/pending_uses.hpp"

namespace weft {

class Context final : public Object, public _cl_context {
 public:
  struct Listener {
    void(CL_CALLBACK* notify)(const char* message, const void* detail, size_t detailBytes, void* userData) = nullptr;
    void* userData = nullptr;
  };

  Context(std::vector<Ref<Device>> devices, std::vector<cl_context_properties> properties, Listener listener);
  ~Context() override;

  // Never empty. All are the one root device or parts of it, so they share their traits and their compiler.
  const std::vector<Ref<Device>>& devices() const { return devices_; }
  Device& firstDevice() const { return *devices_.front(); }
  const std::vector<cl_context_properties>& properties() const { return properties_; }
  const Listener& listener() const { return listener_; }
  DestructorCalls<cl_context>& destructorCalls() { return destructorCalls_; }
  // Of the launches that may reach any unified allocation through stored pointers.
  PendingUses& indirectUses() { return indirectUses_; }

  // Whether the device is one of the context's, or a sub-device of one.
  bool has(const Device& device) const;
  // The same for a handle; fails with CL_INVALID_DEVICE.
  Device& checkedDevice(cl_device_id handle) const;
  // For the calls that make images and samplers; fails with CL_INVALID_OPERATION.
  void requireImageSupport() const;

 private:
  std::vector<Ref<Device>> devices_;
  std::vector<cl_context_properties> properties_;
  Listener listener_;
  DestructorCalls<cl_context> destructorCalls_;
  PendingUses indirectUses_;
};

// Call while handling an exception. Sends `where` and the reason to the log and to the context's listener, if there is
// a context, and returns the error code.
cl_int reportCurrentException(const Context* context, const char* where) noexcept;

}  // namespace weft
