#include "core/object.hpp"

#include "core/dispatch_table.hpp"
#include "core/observer.hpp"

namespace weft {

DispatchTable dispatchTable;
constinit std::atomic<void*> loaderData;

// A query can hand back an object that the application has let go of, such as a buffer's context.
void Object::retain() {
  if (userRefs.fetch_add(1, std::memory_order_relaxed) == 0) intrusive_ptr_add_ref(this);
}

void Object::release(cl_int invalidHandle) {
  cl_uint count = userRefs.load(std::memory_order_relaxed);
  do {
    if (count == 0) fail(invalidHandle, "the object was released more often than it was retained");
  } while (!userRefs.compare_exchange_weak(count, count - 1, std::memory_order_acq_rel));
  if (count != 1) return;
  notify(&Observer::objectReleased, *this);
  intrusive_ptr_release(this);
}

void noteHandedOver(const IcdHeader& handle, const char* call) noexcept try {
  notify(&Observer::objectHandedOver, handle, call);
} catch (const std::bad_alloc&) {
  return;  // the application gets its object all the same
}

}  // namespace weft
