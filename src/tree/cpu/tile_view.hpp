#pragma once

#include "tree/growth.hpp"

namespace shardboost::cpu {

/// One tile of one node's histogram.
struct TileView {
  std::uint32_t node;
  std::uint32_t tile;
  const GradientSum* cells;
  /// Null unless rows are counted.
  const GradientSum* counts;
  /// As many cells again that will be needed next, for a search to fetch meanwhile.
  const GradientSum* upcoming;

  template <class Judge>
  [[nodiscard]] Tally at(Index cell) const {
    return {cells[cell], Judge::rows_in(counts, cell)};
  }

  template <class Body>
  void judge(const Growth& growth, const Body& body) const {
    const Node& state = growth.nodes[node];
    with_judge(growth.rules[state.tree], state.tally(), state.range, body);
  }
};

}  // namespace shardboost::cpu
