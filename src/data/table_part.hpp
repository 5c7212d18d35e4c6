#pragma once

#include <vector>

#include "runtime/cluster/peers.hpp"

namespace shardboost {

/// One process's place in a table that is the rows of all processes, end to end.
class TablePart {
 public:
  /// All processes must call it.
  TablePart(Peers peers, Index own_rows) : peers_(peers), bounds_(peers.bounds(own_rows)) {}

  [[nodiscard]] const Peers& peers() const { return peers_; }
  /// Of all processes.
  [[nodiscard]] Index rows() const { return bounds_.back(); }
  [[nodiscard]] Range own() const { return of(peers_.rank()); }
  [[nodiscard]] Range of(int rank) const { return {bounds_[rank], bounds_[rank + 1]}; }

  /// All processes call `look`, which counts their own rows from 0. If it throws CellError on any,
  /// all throw the first one's, with the row as the whole table counts it.
  void check(FunctionRef<void()> look) const;

 private:
  Peers peers_;
  std::vector<Index> bounds_;
};

}  // namespace shardboost
