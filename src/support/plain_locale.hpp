#pragma once

#include <clocale>

namespace weft {

// The C locale on this thread, for as long as it lives. The C library writes numbers in the application's otherwise.
class PlainLocale {
 public:
  PlainLocale() {
    static const locale_t kPlain = newlocale(LC_ALL_MASK, "C", nullptr);
    previous_ = uselocale(kPlain);
  }
  PlainLocale(const PlainLocale&) = delete;
  PlainLocale& operator=(const PlainLocale&) = delete;
  ~PlainLocale() { uselocale(previous_); }

 private:
  locale_t previous_;
};

}  // namespace weft
