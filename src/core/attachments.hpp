#pragma once

#include <any>
#include <memory>
#include <vector>

namespace weft {

// What observers keep with an object, each under a type of its own. They attach it before any other thread has the
// object.
class Attachments {
 public:
  template <class T>
  void attach(std::shared_ptr<T> value) {
    values_.emplace_back(std::move(value));
  }

  // Null if there is none.
  template <class T>
  std::shared_ptr<T> attached() const noexcept {
    for (const std::any& value : values_)
      if (const auto* found = std::any_cast<std::shared_ptr<T>>(&value)) return *found;
    return nullptr;
  }

 private:
  std::vector<std::any> values_;
};

}  // namespace weft
