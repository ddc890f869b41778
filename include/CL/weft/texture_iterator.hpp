#pragma once

#include <CL/weft/handles.hpp>
#include <CL/weft/texture_binding.hpp>
#include <array>
#include <bit>
#include <compare>
#include <cstdint>
#include <iterator>
#include <memory>
#include <tuple>
#include <utility>

namespace weft {

// Reads a buffer of T through a texture. A kernel takes it as WEFT_ITERATOR; on the host, each dereference is a
// blocking read. Copies share one binding, which lasts as long as any of them.
template <class T>
  requires std::is_trivially_copyable_v<T>
class texture_iterator {
 public:
  using iterator_category = std::random_access_iterator_tag;
  using value_type = T;
  using reference = T;
  using difference_type = std::ptrdiff_t;

  // What operator-> returns: a copy of the element, which lasts to the end of the expression.
  struct pointer {
    const T* operator->() const noexcept { return std::addressof(element); }
    T element;
  };

  // The widest texel that divides sizeof(T). weft_texture_kernel.h makes the same choice.
  using texel_type = std::tuple_element_t<std::countr_zero(sizeof(T) | 16),
                                          std::tuple<std::uint8_t, std::uint16_t, std::uint32_t, cl_uint2, cl_uint4>>;
  static constexpr std::size_t texels_per_element = sizeof(T) / sizeof(texel_type);

  texture_iterator() = default;

  // Binds `count` elements from `first` on, and points to the first of them. Host reads go through `queue`.
  // OpenCL has no empty buffer, so `buffer` may be null if `first` and `count` are 0.
  texture_iterator(handle_arg<cl_command_queue> queue, handle_arg<cl_mem> buffer, std::size_t first = 0,
                   std::size_t count = to_end)
      : position_(static_cast<difference_type>(first)) {
    if (buffer.handle || first != 0 || count != 0) count = detail::checked_count(buffer, sizeof(T), first, count);
    using binding_type = texture_binding<texel_type>;
    binding_type binding = count == 0 ? binding_type::over_host_memory(queue, {})
                                      : binding_type(buffer, first * texels_per_element, count * texels_per_element);
    range_ = std::make_shared<const range>(range{detail::retained(queue.handle), std::move(binding), position_,
                                                 position_ + static_cast<difference_type>(count)});
  }

  T operator*() const {
    if (!range_ || position_ < range_->first || position_ >= range_->last) throw outside();
    std::array<std::byte, sizeof(T)> bytes;
    detail::check(
        clEnqueueReadBuffer(range_->queue.get(), range_->binding.window(), CL_TRUE, texel_offset() * sizeof(texel_type),
                            sizeof(T), bytes.data(), 0, nullptr, nullptr),
        "clEnqueueReadBuffer");
    return std::bit_cast<T>(bytes);
  }
  pointer operator->() const { return {**this}; }
  T operator[](difference_type n) const { return *(*this + n); }

  texture_iterator& operator+=(difference_type n) noexcept {
    position_ += n;
    return *this;
  }
  texture_iterator& operator-=(difference_type n) noexcept { return *this += -n; }
  texture_iterator& operator++() noexcept { return *this += 1; }
  texture_iterator& operator--() noexcept { return *this -= 1; }
  texture_iterator operator++(int) noexcept { return std::exchange(*this, *this + 1); }
  texture_iterator operator--(int) noexcept { return std::exchange(*this, *this - 1); }

  friend texture_iterator operator+(texture_iterator it, difference_type n) noexcept { return it += n; }
  friend texture_iterator operator+(difference_type n, texture_iterator it) noexcept { return it += n; }
  friend texture_iterator operator-(texture_iterator it, difference_type n) noexcept { return it -= n; }

  // As with pointers, these make sense for iterators into the same buffer.
  friend difference_type operator-(const texture_iterator& a, const texture_iterator& b) noexcept {
    return a.position_ - b.position_;
  }
  friend bool operator==(const texture_iterator& a, const texture_iterator& b) noexcept { return a - b == 0; }
  friend std::strong_ordering operator<=>(const texture_iterator& a, const texture_iterator& b) noexcept {
    return a.position_ <=> b.position_;
  }

  // Sets the image and this position within it, and returns the index of the next parameter.
  cl_uint set_arg(handle_arg<cl_kernel> kernel, cl_uint index) const {
    if (!range_ || position_ < range_->first || position_ > range_->last) throw outside();
    return detail::set_from(kernel, index, range_->binding.image(), static_cast<cl_int>(texel_offset()));
  }

 private:
  struct range {
    detail::holder<cl_command_queue> queue;
    texture_binding<texel_type> binding;
    difference_type first;
    difference_type last;
  };

  std::size_t texel_offset() const {
    return range_->binding.offset() + static_cast<std::size_t>(position_ - range_->first) * texels_per_element;
  }

  texture_error outside() const {
    return {CL_INVALID_VALUE, "element " + std::to_string(position_) + " is outside the range that the iterator binds"};
  }

  std::shared_ptr<const range> range_;
  difference_type position_ = 0;  // in elements, from the start of the buffer
};

}  // namespace weft
