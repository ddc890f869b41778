// What buffers and images share: storage, flags, mappings and destructor callbacks.
#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "core/allocation.hpp"
#include "core/attachments.hpp"
#include "core/context.hpp"
#include "core/object.hpp"

namespace weft {

// A flag of Weft's own, for the buffer that stands for an allocation of clSVMAlloc. No application sees that buffer.
inline constexpr cl_mem_flags kSvmAllocation = cl_mem_flags{1} << 63;
// It has this one too if it is from cl_intel_unified_shared_memory.
inline constexpr cl_mem_flags kUnifiedAllocation = cl_mem_flags{1} << 62;

// What such an allocation was made with.
struct UnifiedTraits {
  cl_uint type = 0;
  cl_bitfield flags = 0;
  Ref<Device> device;
  size_t alignment = 0;
  PendingUses uses;
};

// Fails with CL_INVALID_VALUE.
void validateMapFlags(cl_map_flags flags);

// The host works on the one copy that kernels use, so mapping and unmapping move no data.
class Memory : public Object, public _cl_mem, public Attachments {
 public:
  using Base = Memory;

  ~Memory() override;

  Context& context() const { return *context_; }
  cl_mem_object_type type() const { return type_; }
  bool isBuffer() const { return type_ == CL_MEM_OBJECT_BUFFER; }
  cl_mem_flags flags() const { return flags_; }
  std::byte* data() const { return data_; }
  size_t size() const { return size_; }
  bool overlaps(const Memory& other) const { return data_ < other.data_ + other.size_ && other.data_ < data_ + size_; }
  // Whether kMemorySlack bytes before and after it may be read.
  bool hasSlack() const { return !(flags_ & CL_MEM_USE_HOST_PTR) || svm_; }
  // Expires with the object, for those who name it without keeping it alive.
  std::weak_ptr<const void> lifeline() const { return lifeline_; }
  // The object whose storage this one is a view of, or null.
  Memory* parent() const { return parent_.get(); }
  size_t offset() const { return parent_ ? data_ - parent_->data_ : 0; }
  // The SVM allocation that it is or lies in, or null.
  const Memory* svm() const { return flags_ & kSvmAllocation ? this : svm_.get(); }
  // Null unless it is itself a unified allocation.
  UnifiedTraits* unified() const { return unified_.get(); }
  // Whether the host may use it without a mapping, even while a kernel does.
  bool isFineGrained() const { return svm() && (svm()->flags_ & CL_MEM_SVM_FINE_GRAIN_BUFFER); }

  // Where its bytes are, which for a view is its parent's. Empty for the application's own memory.
  const Allocation& allocation() const {
    return parent_ ? parent_->allocation() : svm_ ? svm_->allocation_ : allocation_;
  }

  // The list that it was made with, if any. Set it before the application has the object.
  const std::vector<cl_mem_properties>& properties() const { return properties_; }
  void setProperties(std::vector<cl_mem_properties> properties) { properties_ = std::move(properties); }

  // These fail with CL_INVALID_OPERATION if a CL_MEM_HOST_* flag forbids the access.
  void requireHostRead() const;
  void requireHostWrite() const;
  // Also fails with CL_INVALID_VALUE for bad map flags.
  void requireMappable(cl_map_flags flags) const;

  void addMapping(void* pointer);
  // Fails with CL_INVALID_VALUE if the pointer is not mapped.
  void removeMapping(void* pointer);
  cl_uint mapCount() const;

  DestructorCalls<cl_mem>& destructorCalls() { return destructorCalls_; }

 protected:
  // Uses `hostPointer` under CL_MEM_USE_HOST_PTR and allocates otherwise. CL_MEM_COPY_HOST_PTR is left to the subclass,
  // which knows the pitches. The flags come from checkedMemoryFlags.
  Memory(Context& context, cl_mem_object_type type, cl_mem_flags flags, size_t size, void* hostPointer,
         std::unique_ptr<UnifiedTraits> unified = nullptr);
  // A view of part of `parent`. The flags come from inheritedMemoryFlags.
  Memory(Memory& parent, cl_mem_object_type type, cl_mem_flags flags, size_t offset, size_t size);

 private:
  Ref<Context> context_;
  std::shared_ptr<const void> lifeline_ = std::make_shared<char>();
  Ref<Memory> parent_;
  Ref<Memory> svm_;
  cl_mem_object_type type_;
  cl_mem_flags flags_;
  std::unique_ptr<UnifiedTraits> unified_;
  Allocation allocation_;
  std::byte* data_;
  size_t size_;
  std::vector<cl_mem_properties> properties_;

  mutable std::mutex mutex_;
  std::unordered_map<void*, cl_uint> mappings_;  // how often each pointer is mapped
  cl_uint mapCount_ = 0;
  DestructorCalls<cl_mem> destructorCalls_;
};

}  // namespace weft
