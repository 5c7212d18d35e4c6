#pragma once

#include <cstdint>
#include <vector>

#include "shardboost/model.hpp"

namespace shardboost::cpu {

/// Sums trees for one row of plain numbers, which is quicker than binning where rows are few, or
/// have many more features than the trees ask about. `Real` is float or double.
template <class Real>
class RowWalk {
 public:
  explicit RowWalk(const Model& model);

  /// Adds tree t to `sums[t % outputs * pitch]`; `trees` starts with a round. `row` has a `Value`,
  /// which need not be aligned, for each feature: a category is its position, and NaN is missing.
  /// Meanwhile fetches `next_row` into the cache, unless that is null.
  template <class Value>
  void add(const void* row, Range trees, float* sums, Index pitch,
           const void* next_row = nullptr) const;

  /// Whole rounds of trees that stay in the second cache from one row to the next.
  [[nodiscard]] Index cached_trees() const;

 private:
  /// Trees take their steps in turn, which hides the latency of each.
  static constexpr Index ways = 10;

  /// A row goes to `child` if its value times `sign` is at most `limit`, and else to the node after
  /// it. The sign is chosen to make the latter the way of missing values, which fail any test.
  /// A leaf has the limit NaN, itself as that second child, and its value as the sign.
  struct Node {
    Real limit;
    Real sign;
    std::uint32_t feature;
    std::uint32_t child;
  };
  struct Root {
    std::uint32_t node;
    int depth;
  };
  /// In `feature`. The limit then has the bits of a place in `sets_`.
  static constexpr std::uint32_t categorical_bit = 1U << 31;

  Node split(const Schema& schema, const Tree& tree, const TreeNode& node, std::uint32_t child);
  template <class Value, bool Categories>
  void add_trees(const void* row, Range trees, float* sums, Index pitch,
                 const void* next_row) const;
  [[nodiscard]] bool is_listed(const Node& node, Real position) const;

  std::vector<Node> nodes_;
  std::vector<Root> roots_;
  /// For each categorical split, the number of categories and then a bit for each.
  std::vector<std::uint32_t> sets_;
  Index features_;
  int outputs_;
};

}  // namespace shardboost::cpu
