#include "data/bundles.hpp"

#include <algorithm>
#include <vector>

namespace shardboost {
namespace {

/// What the entries show of one feature.
struct FeatureUse {
  std::int32_t entries = 0;
  /// The nearest feature before it that shares a row with it.
  std::int32_t clash = -1;
  std::uint8_t lowest_bin = bins_in_a_byte - 1;
  std::uint8_t highest_bin = 0;

  void include(const FeatureUse& other) {
    entries += other.entries;
    clash = std::max(clash, other.clash);
    lowest_bin = std::min(lowest_bin, other.lowest_bin);
    highest_bin = std::max(highest_bin, other.highest_bin);
  }
  [[nodiscard]] int codes() const { return entries > 0 ? highest_bin - lowest_bin + 1 : 0; }
};

std::vector<FeatureUse> survey_entries(const RowEntries& rows, Index features, ThreadPool& pool) {
  const Index parts = std::clamp<Index>(std::ssize(rows.entries) / (16 * features), 1, pool.size());
  std::vector<std::vector<FeatureUse>> uses(parts);
  pool.run(parts, [&](Index part, int /*worker*/) {
    std::vector<FeatureUse> own(features);
    const Range range = even_part(std::ssize(rows.starts) - 1, parts, part);
    for (Index row = range.begin; row < range.end; ++row) {
      std::int32_t previous = -1;
      for (const std::uint32_t entry : rows.of(row)) {
        const auto bin = static_cast<std::uint8_t>(Entry::bin(entry));
        own[Entry::feature(entry)].include({1, previous, bin, bin});
        previous = static_cast<std::int32_t>(Entry::feature(entry));
      }
    }
    uses[part] = std::move(own);
  });
  for (Index part = 1; part < parts; ++part) {
    for (Index feature = 0; feature < features; ++feature)
      uses[0][feature].include(uses[part][feature]);
  }
  return std::move(uses[0]);
}

}  // namespace

Index find_bundles(const RowEntries& rows, Index pitch, ThreadPool& pool,
                   Span<SparseColumn> columns) {
  const std::vector<FeatureUse> uses = survey_entries(rows, columns.size(), pool);
  Index bundles = 0;
  for (Index begin = 0, end = 0; begin < columns.size(); begin = std::max(end, begin + 1)) {
    Index entries = 0;
    int codes = 1;
    for (end = begin; end < columns.size() && uses[end].clash < begin &&
                      codes + uses[end].codes() <= bins_in_a_byte;
         ++end) {
      entries += uses[end].entries;
      codes += uses[end].codes();
    }
    if (entries * cells_per_entry < pitch) continue;
    for (Index feature = begin, code = 1; feature < end; code += uses[feature++].codes()) {
      columns[feature] = {.first = bundles * pitch,
                          .bundled = true,
                          .codes = static_cast<std::uint8_t>(uses[feature].codes()),
                          .first_code = static_cast<std::uint8_t>(code),
                          .first_bin = uses[feature].lowest_bin};
    }
    ++bundles;
  }
  return bundles;
}

}  // namespace shardboost
