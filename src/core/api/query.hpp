// The clGet*Info protocol. An object's queries are a table with a row per parameter:
//   constexpr Query<Sampler> kQueries[] = {query<cl_uint>(CL_SAMPLER_..., [](const Sampler& s) { return ...; }), ...};
//   answer(kQueries, sampler, parameter, {size, value, sizeReturned});
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "core/api/version_gate.hpp"
#include "core/error.hpp"
#include "core/object.hpp"

namespace weft::api {

// The last three arguments of a query.
struct Reply {
  size_t capacity;
  void* value;
  size_t* sizeReturned;

  // Reports the size, and returns where to write that many bytes, or null if only the size was asked for.
  // Fails with CL_INVALID_VALUE if they do not fit.
  void* reserve(size_t bytes) const;
  void writeBytes(const void* data, size_t bytes) const;
  void writeText(std::string_view text) const;

  // Takes text, a std::vector, std::array or std::span, or a plain value.
  template <class Value>
  void write(const Value& result) const {
    if constexpr (std::is_convertible_v<const Value&, std::string_view>) {
      writeText(result);
    } else if constexpr (requires { result.data(); }) {
      writeBytes(result.data(), result.size() * sizeof *result.data());
    } else {
      static_assert(std::is_trivially_copyable_v<Value>);
      writeBytes(&result, sizeof result);
    }
  }
};

template <class T>
struct Query {
  cl_uint parameter;
  void (*reply)(const T& object, const Reply& reply);
};

template <class Result, class Getter>
struct QueryRow {
  cl_uint parameter;

  template <class T>
  constexpr operator Query<T>() const {
    return {parameter, [](const T& object, const Reply& reply) { reply.write<Result>(Getter{}(object)); }};
  }
};

// Result is the specification's type; std::string for text. The getter captures nothing.
template <class Result, class Getter>
constexpr QueryRow<Result, Getter> query(cl_uint parameter, Getter /*getter*/) {
  return {parameter};
}

template <class Result, Result kValue>
constexpr auto constant(cl_uint parameter) {
  return query<Result>(parameter, [](const auto&) { return kValue; });
}

[[noreturn]] void refuseQuery(cl_uint parameter);

template <class T, size_t kRows>
void answer(const Query<T> (&table)[kRows], const std::type_identity_t<T>& object, cl_uint parameter,
            const Reply& reply) {
  for (const Query<T>& row : table)
    if (row.parameter == parameter) {
      requireVersionOfQuery(parameter);
      return row.reply(object, reply);
    }
  refuseQuery(parameter);
}

template <class T>
std::vector<typename T::Handle> handlesOf(const std::vector<Ref<T>>& objects) {
  std::vector<typename T::Handle> handles;
  handles.reserve(objects.size());
  for (const Ref<T>& object : objects) handles.push_back(object->handle());
  return handles;
}

}  // namespace weft::api
