#include "data/sparse_bins.hpp"

#include <algorithm>
#include <numeric>

#include "data/atomics.hpp"
#include "data/binned_matrix.hpp"
#include "data/bundles.hpp"
#include "data/float_bits.hpp"
#include "shardboost/runtime/launch.hpp"

namespace shardboost {
namespace {

struct FillFilters {
  SparseBins bins;
  std::uint32_t* words;

  SB_HOST_DEVICE auto operator()(Index /*batch*/) const {
    return [*this](Index row) {
      for (Index k = bins.starts[row]; k < bins.starts[row + 1]; ++k) {
        const SparseColumn column = bins.columns[Entry::feature(bins.entries[k])];
        atomic_or(words[column.word(row)], column.bit(row));
      }
    };
  }
};

}  // namespace

void RowEntries::append(const RowEntries& other, Range rows) {
  if (other.starts.empty()) return;
  if (starts.empty()) starts.push_back(0);
  const Index shift = starts.back() - other.starts[rows.begin];
  for (Index row = rows.begin; row < rows.end; ++row)
    starts.push_back(other.starts[row + 1] + shift);
  entries.insert(entries.end(), other.entries.begin() + other.starts[rows.begin],
                 other.entries.begin() + other.starts[rows.end]);
}

SparseMatrix::SparseMatrix(Stream& stream, const BinMap& map, const RowEntries& rows)
    : columns_(stream), starts_(stream), entries_(stream), filters_(stream), bundles_(stream) {
  if (rows.starts.empty()) return;
  const Index count = std::ssize(rows.starts) - 1;
  pitch_ = plane_pitch(count);
  std::vector<SparseColumn> columns(map.sparse_features);
  if (stream.native_handle() == nullptr) {
    bundle_count_ = find_bundles(rows, pitch_, stream.pool(), columns);
  }
  Index words = 0;
  for (const FeatureBins& feature : map.features) {
    if (!feature.sparse) continue;
    SparseColumn& column = columns[feature.plane];
    column.common_bin = feature.common_bin;
    if (column.bundled) continue;
    constexpr double least_bits_per_entry = 24;
    column.first = words;
    column.shift = static_cast<std::uint8_t>(
        std::clamp(binary_exponent(1 / (least_bits_per_entry * feature.rare_share)), 0, 25));
    words = column.word(count) + 1;
  }
  columns_ = Buffer<SparseColumn>(stream, columns);
  if (bundle_count_ > 0) {
    fill_bundles(stream, rows);
  } else {
    starts_ = Buffer<Index>(stream, rows.starts);
    entries_ = Buffer<std::uint32_t>(stream, rows.entries);
  }
  filters_.grow(words);
  for_each(stream, {.count = count, .grain = 1024}, FillFilters{bins(), filters_.data()});
}

void SparseMatrix::fill_bundles(Stream& stream, const RowEntries& rows) {
  const Index count = std::ssize(rows.starts) - 1;
  bundles_.grow(bundle_count_ * pitch_);
  starts_.grow(count + 1);
  stream.synchronize();
  const SparseColumn* columns = columns_.data();
  Index* starts = starts_.data();
  const auto for_entries = [&](const auto& body) {
    stream.pool().run_ranges(count, 4096, [&](Range part, int /*worker*/) {
      for (Index row = part.begin; row < part.end; ++row) {
        Index listed = 0;
        for (const std::uint32_t entry : rows.of(row)) {
          const SparseColumn& column = columns[Entry::feature(entry)];
          body(row, entry, column, listed);
          listed += column.bundled ? 0 : 1;
        }
      }
    });
  };
  for_entries([&, codes = bundles_.data()](Index row, std::uint32_t entry, SparseColumn column,
                                           Index listed) {
    if (column.bundled) {
      codes[column.first + row] =
          static_cast<std::uint8_t>(Entry::bin(entry) - column.first_bin + column.first_code);
    } else {
      starts[row + 1] = listed + 1;
    }
  });
  std::partial_sum(starts, starts + count + 1, starts);
  if (starts[count] == 0) return;
  entries_ = Buffer<std::uint32_t>(stream, starts[count]);
  stream.synchronize();
  for_entries([&, out = entries_.data()](Index row, std::uint32_t entry, SparseColumn column,
                                         Index listed) {
    if (!column.bundled) out[starts[row] + listed] = entry;
  });
}

}  // namespace shardboost
