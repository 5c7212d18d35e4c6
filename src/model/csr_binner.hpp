#pragma once

#include <cstdint>
#include <vector>

#include "model/binned_trees.hpp"

namespace shardboost {

/// Bins compressed rows where they are, in time for their entries and for the features that trees
/// use, however many others there are. Borrows its arguments' memory.
class CsrBinner {
 public:
  /// Whether the matrix is sound, has each row's entries in order, and suits a model of numbers.
  static bool can_read(const Schema& schema, const CompressedMatrix& matrix);

  CsrBinner(const UsedFeatures& features, const CompressedMatrix& matrix, bool absent_is_missing);

  /// Writes a byte a row for each plane, the planes `pitch` bytes apart.
  void bin(Range rows, std::uint8_t* out, Index pitch) const;

 private:
  const UsedFeatures& features_;
  CompressedMatrix matrix_;
  /// What each plane has for an absent entry.
  std::vector<std::uint8_t> absent_bytes_;
};

}  // namespace shardboost
