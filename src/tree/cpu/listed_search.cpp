#include "tree/cpu/listed_search.hpp"

#include <algorithm>

#include "data/radix_sort.hpp"
#include "shardboost/runtime/vector_isa.hpp"

namespace shardboost::cpu {
namespace {

Index cell_of(const ListedFeature& feature, std::uint32_t key) {
  return feature.first_cell + Index{BinOrder::bin_of(key)} * feature.stride;
}

template <class Judge>
void add_listed_gains(const Judge judge, float unsplit, Span<const Tally> prefixes, Tally unranked,
                      float direction, CutGains* __restrict sums, Index stride) {
  const auto add = [&](auto step) {
    const Tally* in = prefixes.data();
    for (Index left = 1; left < prefixes.size(); ++left) {
      const CutGains own =
          CutGains::of<true>(judge, unsplit, Side::of(in[left]), Side::of(unranked), direction);
      sums[left * step].missing_right += own.missing_right;
      sums[left * step].missing_left += own.missing_left;
    }
  };
  // A long list has its cells side by side, and is then worth vector instructions.
  stride == 1 ? add(std::integral_constant<Index, 1>()) : add(stride);
}

}  // namespace

void ListedSearch::rank_bins(const BinOrder& order, const TileView& view,
                             const ListedFeature& feature, bool categorical) {
  keys_.resize(feature.bins);
  std::uint32_t ranked = 0;
  for (std::uint32_t bin = 1; bin < feature.bins; ++bin) {
    const Index cell = cell_of(feature, bin);
    keys_[ranked] = bin;
    ranked +=
        order.ranks({view.cells[cell], view.counts ? hessian_of(view.counts[cell]) : 0}) ? 1 : 0;
  }
  keys_.resize(ranked);
  if (!categorical) return;
  for (std::uint32_t& key : keys_) key = order.key(view.cells[cell_of(feature, key)], key);
  radix_sort(keys_, scratch_, BinOrder::bin_bits);
}

void ListedSearch::store_order(const ListedFeature& feature, std::uint16_t* positions) const {
  for (Index bin = 1; bin < feature.bins; ++bin) positions[bin * feature.stride] = 0;
  positions[0] = static_cast<std::uint16_t>(keys_.size());
  for (std::uint16_t position = 0; const std::uint32_t key : keys_) {
    positions[Index{BinOrder::bin_of(key)} * feature.stride] = ++position;
  }
}

void ListedSearch::load_order(const ListedFeature& feature, const std::uint16_t* positions) {
  // Unranked bins land in a spare place at the end.
  const std::uint32_t ranked = positions[0];
  keys_.resize(ranked + 1);
  for (std::uint32_t bin = 1; bin < feature.bins; ++bin) {
    keys_[std::min(positions[Index{bin} * feature.stride] - 1U, ranked)] = bin;
  }
  keys_.pop_back();
}

template <class Judge>
Tally ListedSearch::sum_prefixes(const Judge& judge, const TileView& view,
                                 const ListedFeature& feature) {
  prefixes_.resize(keys_.size() + 1);
  Tally prefix;
  for (Tally* next = prefixes_.data(); const std::uint32_t key : keys_) {
    *++next = prefix = prefix + view.at<Judge>(cell_of(feature, key));
  }
  return judge.whole() - prefix;
}

void ListedSearch::search(const Growth& growth, const TileView& view, std::uint32_t listed) {
  const ListedFeature feature = growth.listed[listed];
  const auto number = static_cast<std::int32_t>(feature.feature);
  if (!growth.may_use(view.node, number)) return;
  const Node& node = growth.nodes[view.node];
  const TreeRules rules = growth.rules[node.tree];
  const bool categorical = growth.features[number].categorical;
  const BinOrder order(categorical, rules, node.sum, growth.depth);
  rank_bins(order, view, feature, categorical);

  // Here a place counts the entries of the list that go left.
  const auto ranked = static_cast<std::uint32_t>(keys_.size());
  Candidate best{.feature = feature.feature};
  Tally unranked;
  view.judge(growth, [&](const auto& judge) {
    unranked = sum_prefixes(judge, view, feature);
    const float direction = growth.direction(number);
    for (std::uint32_t left = 1; left <= ranked; ++left) {
      try_cut(judge, left, prefixes_[left], unranked, {direction, order.penalty(left, ranked)},
              best);
    }
  });
  const std::uint32_t left = best.last_left();
  if (left == 0) return;
  best.move_to(BinOrder::bin_of(keys_[left - 1]));
  const Split split = Split::of(best, prefixes_[left].sum, unranked, node.sum);
  growth.offer(view.node, growth.splits_of(view.node) + growth.byte_tiles + listed, split);
  if (!categorical) return;

  const bool rest_left = split.candidate.missing_left();
  std::uint32_t* set = growth.sets + growth.first_set_word(view.node, feature.feature);
  std::fill_n(set, set_words_for(feature.bins), rest_left ? ~0U : 0);
  for (std::uint32_t k = rest_left ? left : 0; k < (rest_left ? ranked : left); ++k) {
    set_flip(set, BinOrder::bin_of(keys_[k]));
  }
}

void ListedSearch::take_tree_order(const Growth& growth, const TileView& view,
                                   const ListedFeature& feature) {
  const Node& node = growth.nodes[view.node];
  const bool categorical = growth.features[feature.feature].categorical;
  std::uint16_t* positions = growth.root_order(node.tree, feature.feature);
  if (categorical && growth.depth > 0) return load_order(feature, positions);
  rank_bins(BinOrder(categorical, growth.rules[node.tree], node.sum, 0), view, feature,
            categorical);
  if (categorical) store_order(feature, positions);
}

void ListedSearch::add_gains(const Growth& growth, const TileView& view,
                             const ListedFeature& feature, CutGains* sums) {
  const Node& node = growth.nodes[view.node];
  view.judge(growth, [&](const auto& judge) {
    const Tally unranked = sum_prefixes(judge, view, feature);
    with_best_isa([&] {
      add_listed_gains(judge, growth.rules[node.tree].leaf_score(node.sum), prefixes_, unranked,
                       growth.direction(static_cast<std::int32_t>(feature.feature)),
                       sums + feature.first_cell, feature.stride);
    });
  });
}

}  // namespace shardboost::cpu
