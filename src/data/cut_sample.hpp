#pragma once

#include <vector>

#include "data/counted_rows.hpp"
#include "data/gpu_features.hpp"

namespace shardboost {

/// Sets `values` to a sparse column's entries in the rows that are `wanted`.
template <class Wanted>
void take_entries(const Cells& cells, const Wanted& wanted, std::vector<double>& values) {
  values.clear();
  for (Index entry = 0; const Index row : cells.listed_rows()) {
    if (wanted(row)) values.push_back(cells.entry(entry));
    ++entry;
  }
}

/// One row from each run of `stride` rows of a table, so that the cost follows the sample. These
/// are the ones within `own`, counted from its first.
std::vector<Index> spread_rows(Range own, Index stride);

/// The rows that cuts are found from, which are the same however processes divide the table.
class CutSample {
 public:
  /// Rows that stay in the cache from one feature of a row-major table to the next.
  static constexpr Index block_rows = 256;
  using Visit = FunctionRef<void(Index feature, Span<const double> values, int worker)>;

  /// Of about `wanted` rows. Borrows the readers, and `gpu`, which is null unless they are on one.
  CutSample(const std::vector<FeatureReader>& readers, const GpuFeatures* gpu,
            const CountedRows& counted, Index wanted);

  [[nodiscard]] Index size() const { return size_; }

  /// Visits each feature's values on all processes, in any order and less those that sparse columns
  /// leave out.
  void for_each(Span<const Index> features, ThreadPool& pool, Visit visit);

 private:
  /// Into `values_`.
  void fetch(Span<const Index> features, ThreadPool& pool);
  void fetch_own(Span<const Index> features, std::vector<double>* values) const;

  const std::vector<FeatureReader>& readers_;
  const GpuFeatures* gpu_;
  Peers peers_;
  std::vector<Index> rows_;
  Index size_;
  /// For each of this process's rows, if any column is sparse.
  std::vector<bool> sampled_;
  std::vector<std::vector<double>> values_;
};

}  // namespace shardboost
