#include "tree/cpu/search.hpp"

#include <algorithm>

#include "data/radix_sort.hpp"
#include "shardboost/runtime/vector_isa.hpp"
#include "tree/bin_order.hpp"

namespace shardboost::cpu {
namespace {

struct LaneBests {
  float scores[tile_lanes];
  std::uint32_t places[tile_lanes];
};

/// Goes through the bins of all lanes at once; the inner loop becomes one run of vector
/// instructions.
template <bool WithMissing, class Judge>
LaneBests scan_lanes(const Judge judge, const GradientSum* cells, const GradientSum* counts,
                     std::uint32_t height, const float* directions) {
  LaneBests best;
  LaneSides<tile_lanes> prefixes;
  LaneSides<tile_lanes> missing;
  for (int lane = 0; lane < tile_lanes; ++lane) {
    best.scores[lane] = no_score;
    best.places[lane] = 0;
    missing.add(lane, {cells[lane], Judge::rows_in(counts, lane)});
  }
  for (std::uint32_t bin = 1; bin < height; ++bin) {
    const Index row = Index{bin} * tile_lanes;
    SB_KEEP_LOOP
    for (int lane = 0; lane < tile_lanes; ++lane) {
      prefixes.add(lane, {cells[row + lane], Judge::rows_in(counts, row + lane)});
      try_cut<WithMissing>(judge, bin, prefixes[lane], missing[lane], {directions[lane]},
                           best.scores[lane], best.places[lane]);
    }
  }
  return best;
}

template <class Judge>
Split search_lanes(const Growth& growth, const Judge& judge, std::uint32_t node, const Tile& tile,
                   const GradientSum* cells, const GradientSum* counts) {
  const auto missing = [&](int lane) { return Tally{cells[lane], Judge::rows_in(counts, lane)}; };
  bool usable[tile_lanes];
  float directions[tile_lanes];
  bool any_usable = false;
  bool any_missing = false;
  for (int lane = 0; lane < tile_lanes; ++lane) {
    usable[lane] = growth.may_use(node, growth.nodes[node], tile.features[lane]);
    directions[lane] = growth.direction(tile.features[lane]);
    any_usable = any_usable || usable[lane];
    any_missing = any_missing || (usable[lane] && !missing(lane).empty());
  }
  if (!any_usable) return {};

  LaneBests lanes;
  with_best_isa([&] {
    lanes = any_missing ? scan_lanes<true>(judge, cells, counts, tile.height, directions)
                        : scan_lanes<false>(judge, cells, counts, tile.height, directions);
  });

  Candidate best;
  int best_lane = 0;
  for (int lane = 0; lane < tile_lanes; ++lane) {
    const Candidate candidate{lanes.scores[lane], static_cast<std::uint32_t>(tile.features[lane]),
                              lanes.places[lane]};
    if (usable[lane] && candidate.beats(best)) {
      best = candidate;
      best_lane = lane;
    }
  }
  GradientSum prefix = 0;
  for (std::size_t bin = 1; bin <= best.last_left(); ++bin) {
    prefix += cells[bin * tile_lanes + best_lane];
  }
  return Split::of(best, prefix, missing(best_lane), judge.whole().sum);
}

}  // namespace

void SplitSearch::search(const Growth& growth, std::uint32_t node, std::uint32_t tile,
                         const GradientSum* cells, Index slot) {
  const Tile& layout = growth.tiles[tile];
  const Node& state = growth.nodes[node];
  Split* splits = growth.splits_of(node);
  with_judge(growth.rules[state.tree], state.tally(), state.range, [&](const auto& judge) {
    if (tile < growth.byte_tiles) {
      const GradientSum* counts = growth.counts(slot, layout.first_cell);
      growth.offer(node, splits + tile, search_lanes(growth, judge, node, layout, cells, counts));
    }
    for (std::uint32_t k = 0; k < layout.listed_count; ++k) {
      const ListedFeature& feature = growth.listed[layout.first_listed + k];
      growth.offer(node, splits + growth.byte_tiles + layout.first_listed + k,
                   search_listed(growth, judge, node, feature, cells + feature.first_cell,
                                 growth.counts(slot, growth.first_cell(feature))));
    }
  });
}

template <class Judge>
Split SplitSearch::search_listed(const Growth& growth, const Judge& judge, std::uint32_t node_index,
                                 const ListedFeature& feature, const GradientSum* cells,
                                 const GradientSum* counts) {
  const Node& node = growth.nodes[node_index];
  const auto number = static_cast<std::int32_t>(feature.feature);
  std::uint16_t* root_order = growth.root_order(node.tree, feature);
  if (root_order == nullptr && !growth.may_use(node_index, node, number)) return {};
  const bool categorical = growth.features[number].categorical;
  const BinOrder order(categorical, growth.rules[node.tree], node.sum, growth.depth);
  const auto cell = [&](std::uint32_t key) {
    const Index index = Index{BinOrder::bin_of(key)} * feature.stride;
    return Tally{cells[index], Judge::rows_in(counts, index)};
  };

  keys_.resize(feature.bins);
  std::uint32_t ranked = 0;
  for (std::uint32_t bin = 1; bin < feature.bins; ++bin) {
    keys_[ranked] = bin;
    ranked += order.ranks(cell(bin)) ? 1 : 0;
  }
  keys_.resize(ranked);
  Tally unranked = judge.whole();
  for (std::uint32_t& key : keys_) {
    unranked = unranked - cell(key);
    key = order.key(cell(key).sum, key);
  }
  if (categorical) radix_sort(keys_, scratch_, BinOrder::bin_bits);
  if (root_order != nullptr) {
    for (std::uint32_t k = 0; k <= ranked; ++k) {
      root_order[Index{k} * feature.stride] = BinOrder::entry(keys_.data(), ranked, k);
    }
    return {};
  }

  // Here a place counts the entries of the list that go left.
  Candidate best{.feature = feature.feature};
  const float direction = growth.direction(number);
  Tally prefix;
  for (std::uint32_t left = 1; left <= ranked; ++left) {
    prefix = prefix + cell(keys_[left - 1]);
    try_cut(judge, left, prefix, unranked, {direction, order.penalty(left, ranked)}, best);
  }
  const std::uint32_t left = best.last_left();
  if (left == 0) return {};
  prefix = {};
  for (std::uint32_t k = 0; k < left; ++k) prefix = prefix + cell(keys_[k]);
  best.move_to(BinOrder::bin_of(keys_[left - 1]));
  const Split split = Split::of(best, prefix.sum, unranked, node.sum);

  if (categorical) {
    write_set(growth.sets + growth.first_set_word(node_index, feature.feature), feature.bins,
              ranked, left, split.candidate.missing_left(),
              [&](std::uint32_t k) { return BinOrder::bin_of(keys_[k]); });
  }
  return split;
}

}  // namespace shardboost::cpu
