// The image format that follows from an element type.
#pragma once

#include <CL/weft/handles.hpp>
#include <concepts>
#include <cstddef>
#include <type_traits>
#include <utility>

namespace weft {

// A 16-bit float's bits. cl_half will not do as an element type, being the same type as cl_ushort.
struct half {
  cl_half bits;
};

enum class read_mode {
  element,           // integers come as integers
  normalized_float,  // 8- and 16-bit integers come as floats in [0, 1], or [-1, 1] if signed
};

namespace detail {

// Stand-ins for the initializers of a struct, to find out what its members are.
struct any_member {
  template <class Member>
  operator Member() const;
};
template <class Channel>
struct member_of_type {
  template <std::same_as<Channel> Member>
  operator Member() const;

 private:
  // Without this, an unsigned short could initialize a half's bits, and the two would count as alike.
  template <std::same_as<half> Member>
    requires(!std::same_as<Channel, half>)
  operator Member() const;
};

template <class T, class Channel, std::size_t... I>
constexpr bool has_members(std::index_sequence<I...>) {
  return requires { T{(void(I), member_of_type<Channel>{})...}; } &&
         !requires { T{(void(I), member_of_type<Channel>{})..., any_member{}}; };
}

// Whether members of this type fill the struct, with no padding.
template <class T, class Channel>
concept made_of = sizeof(T) % sizeof(Channel) == 0 && sizeof(T) <= 4 * sizeof(Channel) &&
                  has_members<T, Channel>(std::make_index_sequence<sizeof(T) / sizeof(Channel)>{});

// The first of the channels that T is made of, or else T.
template <class T, class... Channels>
struct first_match : std::type_identity<T> {};
template <class T, class Channel, class... Others>
struct first_match<T, Channel, Others...>
    : std::conditional_t<made_of<T, Channel>, std::type_identity<Channel>, first_match<T, Others...>> {};

template <class T>
struct channel_of : std::type_identity<T> {};
// A plain struct such as CUDA's uchar4, or a std::array.
template <class T>
  requires std::is_class_v<T> && std::is_aggregate_v<T> && std::is_trivially_copyable_v<T>
struct channel_of<T> : first_match<T, float, half, char, signed char, unsigned char, short, unsigned short, int,
                                   unsigned, bool, char8_t, char16_t, char32_t, wchar_t> {};
// cl_float4 and its kin.
template <class T>
  requires std::is_union_v<T> && std::is_array_v<decltype(T::s)>
struct channel_of<T> {
  using type = std::remove_extent_t<decltype(T::s)>;
};
template <>
struct channel_of<half> : std::type_identity<half> {};
template <>
struct channel_of<cl_half2> : std::type_identity<half> {};
template <>
struct channel_of<cl_half4> : std::type_identity<half> {};

template <class T>
using channel_t = typename channel_of<T>::type;
template <class T>
inline constexpr std::size_t channel_count = sizeof(T) / sizeof(channel_t<T>);
template <class T>
concept real_channel = std::same_as<T, float> || std::same_as<T, half>;
template <class T>
concept integer_channel = std::integral<T> && sizeof(T) <= 4;

}  // namespace detail

// One, two or four channels of float, half, or an integer of up to 32 bits: a scalar, one of OpenCL's vectors, a
// std::array or a plain struct.
template <class T>
concept texel = (detail::real_channel<detail::channel_t<T>> || detail::integer_channel<detail::channel_t<T>>) &&
                (detail::channel_count<T> == 1 || detail::channel_count<T> == 2 || detail::channel_count<T> == 4);

namespace detail {

template <class Channel>
constexpr cl_channel_type channel_type(read_mode mode) {
  if constexpr (real_channel<Channel>) {
    return sizeof(Channel) == 4 ? CL_FLOAT : CL_HALF_FLOAT;
  } else {
    constexpr bool is_signed = std::is_signed_v<Channel>;
    constexpr std::size_t column = sizeof(Channel) / 2;
    constexpr cl_channel_type elements[2][3] = {{CL_UNSIGNED_INT8, CL_UNSIGNED_INT16, CL_UNSIGNED_INT32},
                                                {CL_SIGNED_INT8, CL_SIGNED_INT16, CL_SIGNED_INT32}};
    constexpr cl_channel_type normalized[2][3] = {{CL_UNORM_INT8, CL_UNORM_INT16}, {CL_SNORM_INT8, CL_SNORM_INT16}};
    if (mode == read_mode::element) return elements[is_signed][column];
    if (sizeof(Channel) == 4)
      throw texture_error(CL_IMAGE_FORMAT_NOT_SUPPORTED,
                          "only 8- and 16-bit integers can be read as normalized floats");
    return normalized[is_signed][column];
  }
}

}  // namespace detail

template <texel T>
constexpr cl_image_format format_of(read_mode mode = read_mode::element) {
  constexpr cl_channel_order orders[] = {CL_R, CL_RG, CL_RGBA};
  return {orders[detail::channel_count<T> / 2], detail::channel_type<detail::channel_t<T>>(mode)};
}

}  // namespace weft
