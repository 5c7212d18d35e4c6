#include "model/row_binner.hpp"

#include <algorithm>

#include "data/gpu_features.hpp"

namespace shardboost {

ScoredRows::ScoredRows(const Schema& schema, const Table& table)
    : absent_is_missing_(schema.absent_is_missing) {
  if (!table.csr) {
    on_host_ = match_features(schema, table);
    gpu_ = gpu_of(on_host_);
    if (gpu_) on_gpu_.swap(on_host_);
  } else if (table.csr->rows != table.rows) {
    throw InputError("a table and its compressed rows differ in their number of rows");
  } else if (CsrBinner::can_read(schema, *table.csr)) {
    csr_ = table.csr;
  } else {
    // This puts the entries in order, or says what is wrong with them.
    const Table columns = Table::from_csr(*table.csr);
    on_host_ = match_features(schema, columns);
    storage_ = columns.storage;
  }
}

RowBinner::RowBinner(const UsedFeatures& features, const ScoredRows& input)
    : planes_(features.map.planes) {
  if (input.csr_) {
    csr_.emplace(features, *input.csr_, input.absent_is_missing_);
    return;
  }
  const std::vector<FeatureReader>& all = input.gpu_ ? input.on_gpu_ : input.on_host_;
  std::vector<FeatureReader> used;
  used.reserve(features.map.features.size());
  for (std::size_t feature = 0; feature < all.size(); ++feature) {
    if (features.places[feature] != UsedFeatures::unused) used.push_back(all[feature]);
  }
  columns_.emplace(features.map, std::move(used));
}

void RowBinner::bin(Range rows, std::uint8_t* out, Index pitch, Index more) const {
  if (columns_) columns_->bin({0, columns_->features()}, rows, out, pitch, more);
  if (csr_) csr_->bin(rows, out, pitch);
}

RowBinner::Block::Block(Stream& stream, const RowBinner& binner, Index most_rows)
    : stream_(stream),
      binner_(binner),
      // An odd number of cache lines, or the planes would compete for the same cache sets.
      pitch_(round_up(most_rows, 64) | 64),
      bytes_(stream, binner.planes() * pitch_) {}

void RowBinner::Block::fill(Range rows) {
  if (binner_.columns_) return bin_rows(stream_, *binner_.columns_, rows, bytes_.data(), pitch_);
  const PlaneLayout layout{
      .count = rows.size(), .planes = binner_.planes(), .pitch = static_cast<std::size_t>(pitch_)};
  stream_.upload_planes(bytes_.data(), layout, [&](Range part, std::byte* out, std::size_t pitch) {
    binner_.bin({rows.begin + part.begin, rows.begin + part.end},
                reinterpret_cast<std::uint8_t*>(out), static_cast<Index>(pitch));
  });
}

}  // namespace shardboost
