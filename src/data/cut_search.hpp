#pragma once

#include <cstdint>
#include <vector>

#include "shardboost/runtime/config.hpp"

namespace shardboost {

/// Turns numbers into bins by a search without branches. For float and double.
template <class Real>
class CutSearch {
 public:
  /// `find` works on whole groups of this many values.
  static constexpr Index group = 64;

  explicit CutSearch(const std::vector<double>& cuts);

  /// Both arrays must have room for `count` rounded up to a whole group.
  void find(const Real* values, Index count, std::uint16_t* bins) const;

 private:
  int levels_;
  bool in_registers_;
  /// Tables for a search in registers; else a complete binary search tree, in which node n has the
  /// children 2n and 2n + 1.
  std::vector<Real> cuts_;
};

}  // namespace shardboost
