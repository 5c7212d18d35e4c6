#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "data/binner.hpp"
#include "model/binned_trees.hpp"
#include "model/csr_binner.hpp"
#include "shardboost/runtime/buffer.hpp"

namespace shardboost {

/// A table that is matched to a model's features. Borrows the table's memory.
class ScoredRows {
 public:
  /// Throws InputError as `match_features` does.
  ScoredRows(const Schema& schema, const Table& table);

  [[nodiscard]] std::optional<Device> gpu() const { return gpu_; }
  /// A reader for each feature, or none if the table is on a GPU or in compressed rows.
  [[nodiscard]] const std::vector<FeatureReader>& host_columns() const { return on_host_; }

 private:
  friend class RowBinner;

  std::vector<FeatureReader> on_host_;
  std::vector<FeatureReader> on_gpu_;
  std::optional<Device> gpu_;
  std::optional<CompressedMatrix> csr_;
  bool absent_is_missing_;
  /// Keeps the columns that compressed rows were copied into.
  std::shared_ptr<const void> storage_;
};

/// Bins the features that trees use, on any number of threads at once. Borrows its arguments'
/// memory.
class RowBinner {
 public:
  /// Room for binned rows in a device's memory, up to a whole multiple of 64.
  class Block {
   public:
    Block(Stream& stream, const RowBinner& binner, Index most_rows);

    void fill(Range rows);
    [[nodiscard]] BinPlanes planes() const { return {bytes_.data(), pitch_}; }

   private:
    Stream& stream_;
    const RowBinner& binner_;
    Index pitch_;
    Buffer<std::uint8_t> bytes_;
  };

  RowBinner(const UsedFeatures& features, const ScoredRows& input);

  [[nodiscard]] Index planes() const { return planes_; }
  /// As `Binner::bin`, for all planes.
  void bin(Range rows, std::uint8_t* out, Index pitch, Index more = 0) const;

 private:
  Index planes_;
  /// One of these.
  std::optional<Binner> columns_;
  std::optional<CsrBinner> csr_;
};

}  // namespace shardboost
