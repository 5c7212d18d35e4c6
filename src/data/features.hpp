#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "data/category_reader.hpp"
#include "data/number_reader.hpp"
#include "shardboost/runtime/span.hpp"
#include "shardboost/runtime/thread_pool.hpp"
#include "shardboost/schema.hpp"
#include "shardboost/table.hpp"

namespace shardboost {

/// A feature whose values are in a GPU's memory.
struct GpuColumn {
  Feature feature;
  Column column;
  Index rows;
};

/// One feature of a schema as some table holds it. Borrows the table's memory.
class FeatureReader {
 public:
  FeatureReader(const Feature& feature, const Column& column, Index rows, CellError::Source source,
                bool absent_is_missing = false);

  /// Null for a column in host memory, which all other members need.
  [[nodiscard]] const GpuColumn* on_gpu() const { return gpu_.get(); }

  /// Whether `read` into floats loses nothing. False for categorical features.
  [[nodiscard]] bool is_float32() const;

  /// A numeric feature's values, NaN where missing.
  void read(Range rows, float* out) const;
  void read(Range rows, double* out) const;
  /// The same for listed rows.
  void gather(Span<const Index> rows, double* out) const;

  /// Where a numeric feature's values are.
  [[nodiscard]] const Cells& cells() const { return numbers_.cells(); }

  /// A categorical feature's values: 0 if missing or unknown, else 1 + the position in the schema.
  void read(Range rows, std::uint16_t* out) const;

 private:
  bool categorical_;
  NumberReader numbers_;
  CategoryReader categories_;
  std::shared_ptr<const GpuColumn> gpu_;
};

[[noreturn]] void refuse_duplicate(std::string_view name);

/// A reader for each feature of the schema. Throws InputError for a column that is absent,
/// ambiguous or of the wrong kind.
std::vector<FeatureReader> match_features(const Schema& schema, const Table& table,
                                          CellError::Source source = CellError::Source::data);

}  // namespace shardboost
