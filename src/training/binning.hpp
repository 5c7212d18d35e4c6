#pragma once

#include <memory>
#include <variant>
#include <vector>

#include "data/binned_matrix.hpp"
#include "data/binner.hpp"
#include "data/counted_rows.hpp"
#include "shardboost/dataset.hpp"

namespace shardboost {

/// One choice of cuts and categories, and the tables that are binned by it. Borrows their memory.
struct Binning {
  static Binning find(Schema schema, const Table& table, const CountedRows& counted, int max_bin,
                      ThreadPool& pool);

  void add_validation(const Table& table, ThreadPool& pool);
  void warn_of_full_dictionaries(const Observer& observer) const;

  Schema schema;
  BinMap bins;
  /// The training table first. One that is binned already is in host memory.
  std::vector<std::variant<Binner, BinPlanes>> tables;
  /// Those have the planes, and these each table's sparse features.
  std::vector<std::shared_ptr<const RowEntries>> entries = {};
};

struct Dataset::Contents {
  /// Owns its columns, among which are no features.
  LabelledTable labelled;
  int max_bin;
  /// Its one table is `planes`.
  Binning binning;
  std::vector<std::uint8_t> planes;
};

}  // namespace shardboost
