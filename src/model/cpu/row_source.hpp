#pragma once

#include <cstddef>
#include <vector>

#include "data/features.hpp"

namespace shardboost::cpu {

/// A table's rows as a `RowWalk` takes them: in place if it is a row-major matrix of numbers, else
/// copied as doubles. Borrows the schema and the readers.
class RowSource {
 public:
  struct Rows {
    const std::byte* first;
    std::ptrdiff_t stride;
  };

  RowSource(const Schema& schema, const std::vector<FeatureReader>& readers);

  [[nodiscard]] bool in_place() const { return in_place_; }
  /// Else they are doubles.
  [[nodiscard]] bool has_floats() const { return in_place_ && readers_[0].is_float32(); }

  /// Copies them into `room`, if it must.
  Rows read(Range rows, std::vector<double>& room) const;

 private:
  const Schema& schema_;
  const std::vector<FeatureReader>& readers_;
  bool in_place_;
};

}  // namespace shardboost::cpu
