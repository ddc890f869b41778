// The fields of a plain struct as a tuple of references, which C++20 has no word for.
#pragma once

#include <boost/preprocessor/repetition/enum_params.hpp>
#include <boost/preprocessor/repetition/repeat_from_to.hpp>
#include <cstddef>
#include <tuple>
#include <type_traits>

namespace weft {
namespace detail {

struct AnyField {
  template <class T>
  operator T() const;  // NOLINT(google-explicit-constructor): it stands for an initializer of any type.
};

// A struct has as many fields as the longest list of initializers that it takes.
template <class T, class... Initializers>
constexpr size_t fieldCount() {
  if constexpr (requires { T{Initializers{}..., AnyField{}}; })
    return fieldCount<T, Initializers..., AnyField>();
  else
    return sizeof...(Initializers);
}

#define WEFT_TIE_FIELDS(z, count, unused)                           \
  template <class T>                                                \
  auto tieFields(T& value, std::integral_constant<size_t, count>) { \
    auto& [BOOST_PP_ENUM_PARAMS(count, field)] = value;             \
    return std::tie(BOOST_PP_ENUM_PARAMS(count, field));            \
  }
BOOST_PP_REPEAT_FROM_TO(1, 25, WEFT_TIE_FIELDS, )
#undef WEFT_TIE_FIELDS

}  // namespace detail

template <class T>
auto fieldsOf(T& value) {
  static_assert(std::is_aggregate_v<T>);
  return detail::tieFields(value, std::integral_constant<size_t, detail::fieldCount<std::remove_const_t<T>>()>{});
}

}  // namespace weft
