#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>

#include "shardboost/runtime/config.hpp"

namespace shardboost {

/// The same run of bytes in each row of a table.
struct Band {
  const std::byte* first = nullptr;
  std::ptrdiff_t stride = 0;
  Index bytes = 0;
};

/// Fetches some rows of a band into the cache a share at a time, so that memory works while other
/// rows are searched. It goes row by row, so each page is looked up and opened once.
class LookAhead {
 public:
  LookAhead(Band band, Range rows, Index shares) {
    if (band.bytes == 0 || rows.size() <= 0) return;
    band_ = {band.first + rows.begin * band.stride, band.stride, band.bytes};
    rows_ = rows.size();
    if (band.stride >= 0 && band.stride < band.bytes + line_bytes) {
      rows_ = divide_up((rows_ - 1) * band.stride + band.bytes, line_bytes);
      band_.stride = line_bytes;
      band_.bytes = 1;
    }
    share_ = divide_up(rows_, shares);
  }

  /// Unless it is inlined, g++ takes it for a call without effect, and drops it.
  __attribute__((always_inline)) void fetch_share() {
    for (const Index end = std::min(rows_, done_ + share_); done_ < end; ++done_) {
      const std::byte* row = band_.first + done_ * band_.stride;
      for (Index byte = 0; byte < band_.bytes - 1; byte += line_bytes) {
        __builtin_prefetch(row + byte, 0, 2);
      }
      __builtin_prefetch(row + band_.bytes - 1, 0, 2);
    }
  }

 private:
  static constexpr Index line_bytes = 64;

  Band band_;
  Index rows_ = 0;
  Index share_ = 0;
  Index done_ = 0;
};

}  // namespace shardboost
