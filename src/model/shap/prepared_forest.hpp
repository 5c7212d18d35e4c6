#pragma once

#include <cstdint>
#include <vector>

#include "model/binned_trees.hpp"
#include "model/shap/forest.hpp"
#include "shardboost/model.hpp"

namespace shardboost::shap {

/// The host's copy of a `Forest`: all that SHAP needs of some rounds of a model.
struct PreparedForest {
  PreparedForest(const Model& model, Range rounds);

  [[nodiscard]] Index features() const { return std::ssize(binning.places); }
  [[nodiscard]] Index outputs() const { return std::ssize(biases); }
  [[nodiscard]] Index rounds() const { return std::ssize(trees) / outputs(); }

  UsedFeatures binning;
  std::vector<TreePlan> trees;
  std::vector<Split> splits;
  std::vector<Coefficient> coefficients;
  std::vector<std::uint32_t> sets;
  std::vector<std::int32_t> feature_slots;
  Index used_features = 0;
  /// Each output's margin when no feature is known.
  std::vector<double> biases;
  int levels = 0;
  float units = 1;
  /// What one unit of the sums adds to a margin.
  double unit = 1;

 private:
  class Builder;
  PreparedForest(const Model& model, Range rounds, BinnedTrees binned);
};

/// The slots of the pairs of features that share a path.
struct PairSlots {
  explicit PairSlots(const PreparedForest& forest);

  /// Symmetric, with `no_slot` on its diagonal.
  std::vector<std::int32_t> table;
  /// With those of the features, which come first.
  Index slots;
};

}  // namespace shardboost::shap
