#include "model/binned_trees.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <limits>

#include "data/text.hpp"

namespace shardboost {

/// Ranks the thresholds of a model's numeric splits. Splits far outnumber distinct thresholds, so
/// hashing them first is several times faster than sorting or searching for each.
class BinnedTrees::Thresholds {
 public:
  explicit Thresholds(const Model& model) : cuts(model.schema.features.size()), slots_(1 << 10) {
    for (const Tree& tree : model.trees) {
      for (const TreeNode& node : tree.nodes) {
        if (node.is_leaf() || model.schema.features[node.feature].categorical) continue;
        // Adding zero makes the two zeros one.
        cut_of_split_.push_back(find_or_add({node.feature, node.threshold + 0.0}));
      }
    }
    rank(model.schema);
  }

  /// The last bin that a numeric split sends left. Splits are counted in the model's order.
  [[nodiscard]] std::uint32_t last_left_bin(std::size_t split) const {
    return bins_[cut_of_split_[split]];
  }

  std::vector<std::vector<double>> cuts;

 private:
  struct Cut {
    std::int32_t feature;
    double value;
    friend auto operator<=>(const Cut&, const Cut&) = default;
  };

  std::uint32_t& slot_of(const Cut& cut) {
    constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    const std::uint64_t key = std::rotl(bits_as<std::uint64_t>(cut.value), 32) + cut.feature;
    const std::size_t last = slots_.size() - 1;
    std::size_t place = (key * golden_ratio) >> std::countl_zero(last);
    while (slots_[place] != 0 && distinct_[slots_[place] - 1] != cut) place = (place + 1) & last;
    return slots_[place];
  }

  std::uint32_t find_or_add(const Cut& cut) {
    if (2 * distinct_.size() > slots_.size()) {
      slots_.assign(4 * slots_.size(), 0);
      for (std::uint32_t k = 0; k < distinct_.size(); ++k) slot_of(distinct_[k]) = k + 1;
    }
    std::uint32_t& slot = slot_of(cut);
    if (slot == 0) {
      distinct_.push_back(cut);
      slot = static_cast<std::uint32_t>(distinct_.size());
    }
    return slot - 1;
  }

  void rank(const Schema& schema) {
    std::vector<std::vector<std::pair<double, std::uint32_t>>> by_feature(cuts.size());
    for (std::uint32_t k = 0; k < distinct_.size(); ++k) {
      by_feature[distinct_[k].feature].emplace_back(distinct_[k].value, k);
    }
    bins_.resize(distinct_.size());
    for (std::size_t feature = 0; feature < cuts.size(); ++feature) {
      std::ranges::sort(by_feature[feature]);
      for (const auto& [value, k] : by_feature[feature]) {
        bins_[k] = static_cast<std::uint32_t>(cuts[feature].size()) + 1;
        if (value != std::numeric_limits<double>::infinity()) cuts[feature].push_back(value);
      }
      if (std::ssize(cuts[feature]) <= max_thresholds) continue;
      throw InputError(fmt::format("the model has more than {} distinct thresholds on {}",
                                   max_thresholds, quote(schema.features[feature].name)));
    }
  }

  std::vector<Cut> distinct_;
  /// An open hash table of 1 + positions in `distinct_`.
  std::vector<std::uint32_t> slots_;
  std::vector<std::uint32_t> cut_of_split_;
  std::vector<std::uint32_t> bins_;
};

namespace {

UsedFeatures find_used_features(const Model& model, const std::vector<std::vector<double>>& cuts) {
  std::vector<bool> used = find_split_features(model);
  if (!used.empty() && std::ranges::count(used, true) == 0) used[0] = true;
  std::vector<std::int32_t> places(used.size(), UsedFeatures::unused);
  Schema schema;
  std::vector<std::vector<double>> own_cuts;
  for (std::size_t feature = 0; feature < used.size(); ++feature) {
    if (!used[feature]) continue;
    places[feature] = static_cast<std::int32_t>(own_cuts.size());
    schema.features.push_back(model.schema.features[feature]);
    own_cuts.push_back(cuts[feature]);
  }
  return {std::move(places), BinMap(schema, std::move(own_cuts))};
}

}  // namespace

BinnedTrees::BinnedTrees(const Model& model) : BinnedTrees(model, Thresholds(model)) {}

BinnedTrees::BinnedTrees(const Model& model, const Thresholds& thresholds)
    : features(find_used_features(model, thresholds.cuts)) {
  branches.reserve(count_nodes(model));
  std::size_t numeric_splits = 0;
  for (const Tree& tree : model.trees) {
    const auto root = static_cast<std::uint32_t>(branches.size());
    entries.push_back({.root = root, .depth = depth_of(tree)});
    largest_tree = std::max(largest_tree, std::ssize(tree.nodes));
    for (const TreeNode& node : tree.nodes) {
      if (node.is_leaf()) {
        branches.push_back(Branch::leaf(static_cast<std::uint32_t>(branches.size()), node.value));
        continue;
      }
      const FeatureBins& bins = features.map.features[features.places[node.feature]];
      const std::uint32_t left = root + node.left;
      branches.push_back(bins.categorical
                             ? categorical_split(tree, node, left)
                             : Branch::numeric(bins.plane, bins.wide(), left,
                                               thresholds.last_left_bin(numeric_splits++),
                                               node.missing_left));
      plain = plain && !bins.categorical && !bins.wide();
    }
  }
  if (!sets.empty()) sets.resize(sets.size() + set_words_for(1 << 16));
}

Branch BinnedTrees::categorical_split(const Tree& tree, const TreeNode& node, std::uint32_t left) {
  const FeatureBins& bins = features.map.features[features.places[node.feature]];
  const auto first_word = static_cast<std::uint32_t>(sets.size());
  sets.resize(first_word + set_words_for(bins.count), node.missing_left ? ~0U : 0);
  for (int k = 0; k < node.category_count; ++k) {
    set_flip(&sets[first_word], tree.categories[node.first_category + k] + 1);
  }
  return Branch::categorical(bins.plane, bins.wide(), left, first_word);
}

std::size_t count_nodes(const Model& model) {
  std::size_t nodes = 0;
  for (const Tree& tree : model.trees) nodes += tree.nodes.size();
  return nodes;
}

std::vector<bool> find_split_features(const Model& model) {
  std::vector<bool> used(model.schema.features.size());
  for (const Tree& tree : model.trees) {
    for (const TreeNode& node : tree.nodes) {
      if (!node.is_leaf()) used[node.feature] = true;
    }
  }
  return used;
}

int depth_of(const Tree& tree) {
  std::vector<int> depths(tree.nodes.size());
  for (std::size_t index = 0; index < tree.nodes.size(); ++index) {
    const TreeNode& node = tree.nodes[index];
    if (!node.is_leaf()) depths[node.left] = depths[node.left + 1] = depths[index] + 1;
  }
  return std::ranges::max(depths);
}

}  // namespace shardboost
