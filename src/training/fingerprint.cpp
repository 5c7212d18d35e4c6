#include "training/fingerprint.hpp"

#include <atomic>
#include <cstring>
#include <functional>

#include "data/random.hpp"
#include "shardboost/runtime/bits_as.hpp"
#include "training/problem.hpp"
#include "training/text_hash.hpp"

namespace shardboost {
namespace {

/// Hashes a block of rows column by column, and each row apart, so that the sum over a table does
/// not depend on where its blocks end.
class RowHashes {
 public:
  RowHashes(std::size_t table, Range rows) : table_(table), rows_(rows), sums_(rows.size()) {}

  [[nodiscard]] Range rows() const { return rows_; }

  template <class T>
  void add(const T* values) {
    const std::uint64_t key = next_key();
    for (std::size_t row = 0; row < sums_.size(); ++row) {
      std::uint64_t bits = 0;
      std::memcpy(&bits, &values[row], sizeof(T));
      sums_[row] += key * (sizeof(T) > 1 ? random::mix(bits) : bits);
    }
  }

  /// Sparse features add what their planes would, so that how bins are stored may change between
  /// releases. `planes` starts at the block's first row, which `listed` has as `first_row`.
  void add_bins(const BinMap& map, BinPlanes planes, const RowEntries& listed, Index first_row) {
    struct Sparse {
      std::uint64_t key;
      std::uint64_t common_bin;
    };
    std::vector<Sparse> sparse;
    std::uint64_t all_common = 0;
    for (const FeatureBins& feature : map.features) {
      if (feature.sparse) {
        sparse.push_back({next_key(), feature.common_bin});
        all_common += sparse.back().key * feature.common_bin;
        continue;
      }
      add(planes.plane(feature.plane));
      if (feature.wide()) add(planes.plane(feature.plane + 1));
    }
    for (Index row = 0; row < rows_.size() && !sparse.empty(); ++row) {
      sums_[row] += all_common;
      for (const std::uint32_t entry : listed.of(first_row + row)) {
        const auto [key, common_bin] = sparse[Entry::feature(entry)];
        sums_[row] += key * (Entry::bin(entry) - common_bin);
      }
    }
  }

  /// What `read(rows, out)` writes.
  template <class T, class Read>
  void add_read(const Read& read) {
    std::vector<T> values(rows_.size());
    read(rows_, values.data());
    add(values.data());
  }

  [[nodiscard]] std::uint64_t total() const {
    std::uint64_t total = 0;
    for (Index k = 0; k < rows_.size(); ++k) total += random::derive(sums_[k], rows_.begin + k);
    return total;
  }

 private:
  std::uint64_t next_key() { return random::derive(table_, columns_++) | 1; }

  std::uint64_t table_;
  Range rows_;
  std::uint64_t columns_ = 0;
  std::vector<std::uint64_t> sums_;
};

void add_bins(RowHashes& hashes, const Binning& binning, std::size_t table, Index first_binned) {
  const Range rows{hashes.rows().begin - first_binned, hashes.rows().end - first_binned};
  std::vector<std::uint8_t> bytes;
  const auto* stored = std::get_if<BinPlanes>(&binning.tables[table]);
  if (stored == nullptr) {
    const auto& binner = std::get<Binner>(binning.tables[table]);
    bytes.resize(rows.size() * binning.bins.planes);
    binner.bin({0, binner.features()}, rows, bytes.data(), rows.size());
  }
  const BinPlanes planes = stored != nullptr ? BinPlanes{stored->bytes + rows.begin, stored->pitch}
                                             : BinPlanes{bytes.data(), rows.size()};
  hashes.add_bins(binning.bins, planes, *binning.entries[table], rows.begin);
}

std::uint64_t hash_own_rows(const Problem& problem, std::size_t table) {
  constexpr Index block_rows = 4096;
  const Labels& labels = problem.tables[table];
  const Range own = problem.held.own(table);
  const Index first_binned = problem.held.binned(table).begin;
  std::atomic<std::uint64_t> sum = 0;
  problem.pool->run_ranges(own.size(), block_rows, [&](Range block, int /*worker*/) {
    RowHashes hashes(table, {own.begin + block.begin, own.begin + block.end});
    add_bins(hashes, problem.binning, table, first_binned);
    for (const Binning& binning : problem.fold_binnings) {
      add_bins(hashes, binning, table, first_binned);
    }
    hashes.add_read<double>(std::bind_front(&Labels::read_targets, &labels));
    hashes.add_read<float>(std::bind_front(&Labels::read_weights, &labels));
    hashes.add_read<double>(std::bind_front(&Labels::read_offsets, &labels));
    // An earlier model has cuts of its own, and tells values apart that share a bin here.
    if (const std::optional<Continuation>& earlier = problem.continuation) {
      hashes.add_read<std::uint64_t>([&](Range rows, std::uint64_t* out) {
        for (Index row = rows.begin; row < rows.end; ++row, ++out) {
          for (const double part : earlier->sums_of(table, row)) {
            *out = random::derive(*out, bits_as<std::uint64_t>(part));
          }
        }
      });
    }
    for (int fold = 0; problem.folds && fold < problem.folds->count(); ++fold) {
      hashes.add_read<Role>(std::bind_front(&FoldPlan::read_roles, problem.folds.get(), fold));
    }
    sum += hashes.total();
  });
  return sum;
}

}  // namespace

std::string fingerprint(const Problem& problem) {
  const Schema& schema = problem.binning.schema;
  Message all;
  all.put(schema.named, schema.target, schema.classes, schema.offset.has_value(),
          problem.fold_binnings.size());
  for (const Feature& feature : schema.features) {
    all.put(feature.name, feature.categorical, feature.categories);
  }
  for (const FeatureBins& feature : problem.binning.bins.features) all.put(feature.cuts);
  std::vector<std::uint64_t> sums;
  for (const Labels& labels : problem.tables) {
    all.put(labels.query_bounds());
    sums.push_back(hash_own_rows(problem, sums.size()));
  }
  problem.peers().all_reduce(sums, ReduceOp::sum);
  all.put(sums);
  return hash_text(all.bytes());
}

}  // namespace shardboost
