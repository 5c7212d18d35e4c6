#pragma once

#include <cstdint>
#include <list>
#include <vector>

#include "training/binning.hpp"

namespace shardboost {

/// Which rows of each table this process has features for, as the whole table counts them. At first
/// they are the rows that it was given. Rows move between processes only once they are binned, and
/// all processes must make each call that moves them.
class HeldRows {
 public:
  /// For each table in turn, once `binning` has it. A query that goes on in later processes comes
  /// to the one that has its first row; unless `queries_may_span`, it is a CellError.
  void add_table(const Labels& labels, Binning& binning, bool queries_may_span, int threads);
  /// Another binning of the training table, which is to have the same rows.
  void align(const Labels& labels, Binning& binning, int threads);
  /// Gives each process all rows of the training table.
  void fetch_all(const Labels& labels, const std::vector<Binning*>& binnings, int threads);

  /// Its part when processes divide the rows. It cuts no query.
  [[nodiscard]] Range own(std::size_t table = 0) const { return tables_[table].own; }
  /// The rows that `Binning::tables` has, and counts from 0. They include `own`.
  [[nodiscard]] Range binned(std::size_t table = 0) const { return tables_[table].binned; }

 private:
  struct Rows {
    Range own;
    Range binned;
  };
  /// What one process does when rows move. The offers of all ascend, and cover what any lacks.
  struct Move {
    Range had;
    Range offered;
    Range wanted;
  };

  void complete_queries(const Labels& labels, Binning& binning, std::size_t table, int threads);
  void carry_out(const Move& move, const Peers& peers, Binning& binning, std::size_t table,
                 int threads);

  static RowEntries move_entries(const Move& move, const Peers& peers, const RowEntries& had);

  std::vector<Rows> tables_;
  /// The memory of tables whose rows have moved.
  std::list<std::vector<std::uint8_t>> planes_;
};

/// The first row from this one on that cuts no query.
Index boundary_from(const Labels& labels, Index row);

}  // namespace shardboost
