// Handles, reference counts and the check that turns a handle into its object.
#pragma once

#include <CL/cl.h>

#include <atomic>
#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <boost/smart_ptr/intrusive_ref_counter.hpp>
#include <cstdint>
#include <utility>

#include "core/error.hpp"

namespace weft {

struct DispatchTable;

// Filled by the entry points before the first handle leaves the library.
extern DispatchTable dispatchTable;

// What a loader of cl_khr_icd 2 wants in every handle. It sets this before there is any but the platform and its
// device.
extern std::atomic<void*> loaderData;

enum class Kind : uint32_t { Released, Platform, Device, Context, Queue, Memory, Sampler, Program, Kernel, Event };

// What a handle points to. The loader reads the first two words, so there is no vtable here.
struct IcdHeader {
  const DispatchTable* dispatch;
  void* dispatchData;
  Kind kind;
};

template <Kind kHandleKind, cl_int kError, class Self>
struct HandleOf : IcdHeader {
  using Handle = Self*;
  static constexpr Kind kKind = kHandleKind;
  static constexpr cl_int kInvalidHandle = kError;

  HandleOf() : IcdHeader{&dispatchTable, loaderData.load(std::memory_order_relaxed), kKind} {}
  HandleOf(const HandleOf&) = delete;
  HandleOf& operator=(const HandleOf&) = delete;
  // Volatile, or the store would be dropped as dead: it lets a stale handle be refused until its memory is reused.
  ~HandleOf() { *static_cast<volatile Kind*>(&kind) = Kind::Released; }

  Handle handle() const { return static_cast<Self*>(const_cast<HandleOf*>(this)); }
};

}  // namespace weft

struct _cl_platform_id : weft::HandleOf<weft::Kind::Platform, CL_INVALID_PLATFORM, _cl_platform_id> {
  static constexpr const char* kName = "platform";
};
struct _cl_device_id : weft::HandleOf<weft::Kind::Device, CL_INVALID_DEVICE, _cl_device_id> {
  static constexpr const char* kName = "device";
};
struct _cl_context : weft::HandleOf<weft::Kind::Context, CL_INVALID_CONTEXT, _cl_context> {
  static constexpr const char* kName = "context";
};
struct _cl_command_queue : weft::HandleOf<weft::Kind::Queue, CL_INVALID_COMMAND_QUEUE, _cl_command_queue> {
  static constexpr const char* kName = "command queue";
};
struct _cl_mem : weft::HandleOf<weft::Kind::Memory, CL_INVALID_MEM_OBJECT, _cl_mem> {
  static constexpr const char* kName = "memory object";
};
struct _cl_sampler : weft::HandleOf<weft::Kind::Sampler, CL_INVALID_SAMPLER, _cl_sampler> {
  static constexpr const char* kName = "sampler";
};
struct _cl_program : weft::HandleOf<weft::Kind::Program, CL_INVALID_PROGRAM, _cl_program> {
  static constexpr const char* kName = "program";
};
struct _cl_kernel : weft::HandleOf<weft::Kind::Kernel, CL_INVALID_KERNEL, _cl_kernel> {
  static constexpr const char* kName = "kernel";
};
struct _cl_event : weft::HandleOf<weft::Kind::Event, CL_INVALID_EVENT, _cl_event> {
  static constexpr const char* kName = "event";
};

namespace weft {

template <class T>
using Ref = boost::intrusive_ptr<T>;

// The base counts every owner, queued commands too. The application's references together count as one owner.
// A class derives from this and from its handle: `class Sampler final : public Object, public _cl_sampler`.
struct Object : boost::intrusive_ref_counter<Object> {
  virtual ~Object() = default;

  // For clRetain* and clRelease*. `release` may destroy the object, and fails with `invalidHandle` if called too often.
  void retain();
  void release(cl_int invalidHandle);

  std::atomic<cl_uint> userRefs{1};
};

// `makeRef<T>(...).detach()` gives the application its first reference.
template <class T, class... Args>
Ref<T> makeRef(Args&&... args) {
  return Ref<T>(new T(std::forward<Args>(args)...));
}

// Tells the observers that `call` gives the application a new object.
void noteHandedOver(const IcdHeader& handle, const char* call) noexcept;

template <class T>
bool isLive(typename T::Handle handle) {
  return handle && handle->dispatch == &dispatchTable && handle->kind == T::kKind;
}

// A class that shares its handle type with others (Buffer, Image) says which are its own with
// `static bool accepts(const Memory&)`, and has its own kName.
template <class T>
T& checked(typename T::Handle handle, cl_int error = T::kInvalidHandle) {
  if (isLive<T>(handle)) {
    if constexpr (requires { &T::accepts; }) {
      if (T::accepts(static_cast<const typename T::Base&>(*handle))) return static_cast<T&>(*handle);
    } else {
      return static_cast<T&>(*handle);  // adjusts past the vtable pointer; reinterpret_cast would not
    }
  }
  fail(error, static_cast<const void*>(handle), " is not a Weft ", T::kName);
}

}  // namespace weft
