#pragma once

#include <cstdint>
#include <vector>

#include "data/objective_traits.hpp"
#include "metric/scored_rows.hpp"
#include "shardboost/runtime/buffer.hpp"
#include "shardboost/runtime/communicator.hpp"

namespace shardboost {

/// This shard's rows of one part, for kernels. Arrays with several outputs have `count` for each.
struct PartView {
  Index count = 0;
  /// The shard's rows in the parts before this one.
  Index first = 0;
  /// With any offset that the labels still hold.
  const float* margins = nullptr;
  /// In the labels' units, if a scorer has asked for them.
  const float* predictions = nullptr;
  /// For softmax; see `Softmax`.
  const float* normalisers = nullptr;
  const float* labels = nullptr;
  const float* weights = nullptr;
  /// A target is `unit * (label + origin(row))`.
  double inverse_unit = 1;
  double centre = 0;
  /// Those that were taken from the labels.
  const double* offsets = nullptr;

  [[nodiscard]] SB_HOST_DEVICE float weight(Index row) const {
    return weights != nullptr ? weights[row] : 1;
  }
  [[nodiscard]] SB_HOST_DEVICE double offset(Index row) const {
    return offsets != nullptr ? offsets[row] * inverse_unit : 0;
  }
  [[nodiscard]] SB_HOST_DEVICE double origin(Index row) const {
    return centre * inverse_unit + offset(row);
  }
};

/// Calls `kernel(part, slot)(row)` for every `Rows`th row of each part.
template <class Kernel, int Rows = 1>
struct OverParts {
  const PartView* parts;
  Kernel kernel;

  SB_HOST_DEVICE auto operator()(Index slot) const {
    return [step = kernel(parts[slot], slot), count = parts[slot].count](Index index) {
      if (index * Rows < count) step(index * Rows);
    };
  }
};

/// Cuts an array in device memory into runs, to sum each without rounding.
class RunSums {
 public:
  /// `bounds` has the start of each run, and then the end of the last.
  RunSums(Stream& stream, const std::vector<Index>& bounds);

  [[nodiscard]] Index word_count() const;
  /// Adds to words in device memory.
  void add(const float* values, std::uint64_t* words) const;
  static double value(const std::uint64_t* words, Index run);

 private:
  Stream& stream_;
  Buffer<Index> bounds_;
  Index longest_ = 0;
};

/// What all metrics need of the held-out rows. A slot is one part of one pool; a shard has a view
/// of every slot, if only an empty one.
class ScoredParts {
 public:
  ScoredParts(Shard shard, const Parameters& run, int output_count, int pool_count, int part_count,
              std::vector<ScoredRows> rows);

  /// To be called before the first round by those who read `PartView::predictions`.
  void keep_predictions();
  /// Brings the views up to date with the margins.
  void refresh();

  [[nodiscard]] Index slots() const { return Index{pools} * parts; }
  [[nodiscard]] Index slot(int pool, int part) const { return Index{pool} * parts + part; }
  [[nodiscard]] const PartView* views() const { return views_.data(); }
  [[nodiscard]] const ScoredRows& rows(Index slot) const { return rows_[slot]; }
  /// `PartView::first` of each slot, and then the shard's rows in all.
  [[nodiscard]] const std::vector<Index>& local_bounds() const { return local_bounds_; }
  [[nodiscard]] Index longest() const { return longest_; }

  // Over all shards.
  /// Where each slot starts, and the last one ends, among the rows of all slots.
  [[nodiscard]] const std::vector<Index>& global_bounds() const { return global_bounds_; }
  /// Where this shard's rows of the slot start among those.
  [[nodiscard]] Index global_first(Index slot) const { return global_firsts_[slot]; }
  [[nodiscard]] double weight(Index slot) const { return weights_[slot]; }
  [[nodiscard]] bool weighted() const { return weighted_; }
  /// What 1 in the slot's labels stands for.
  [[nodiscard]] double unit(Index slot) const { return units_[slot]; }

  // This shard's rows of a slot, on the host.
  [[nodiscard]] std::vector<double> download_targets(Index slot) const;
  [[nodiscard]] std::vector<float> download_weights(Index slot) const;
  /// As `Model::predict` gives them.
  [[nodiscard]] std::vector<double> download_responses(Index slot) const;

  /// The exact sum of each slot's values on all shards.
  [[nodiscard]] std::vector<double> sum_over_shards(
      FunctionRef<std::vector<double>(Index slot)> values) const;

  const Shard world;
  const Parameters parameters;
  const Link link;
  const int outputs;
  const int pools;
  const int parts;

 private:
  void place_rows();
  void share_units();
  void sum_weights();
  void make_views();

  std::vector<ScoredRows> rows_;
  std::vector<Index> local_bounds_{0};
  Index longest_ = 0;
  std::vector<Index> global_bounds_{0};
  std::vector<Index> global_firsts_;
  std::vector<double> weights_;
  bool weighted_ = false;
  std::vector<double> units_;

  /// Views of the rows as they were given.
  Buffer<PartView> given_views_;
  Buffer<PartView> views_;
  // Each is empty unless it is needed.
  Buffer<float> offset_margins_;
  Buffer<float> predictions_;
  Buffer<float> normalisers_;
};

}  // namespace shardboost
