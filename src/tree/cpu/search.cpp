#include "tree/cpu/search.hpp"

#include <algorithm>

#include "data/radix_sort.hpp"
#include "shardboost/runtime/vector_isa.hpp"

namespace shardboost::cpu {
namespace {

/// A Side for each lane, as arrays that stay in vector registers.
struct LaneSides {
  std::int32_t gradients[tile_lanes] = {};
  std::int32_t hessians[tile_lanes] = {};
  std::int32_t rows[tile_lanes] = {};

  void add(int lane, Tally tally) {
    gradients[lane] += gradient_of(tally.sum);
    hessians[lane] += hessian_of(tally.sum);
    rows[lane] += tally.rows;
  }
  Side operator[](int lane) const { return {gradients[lane], hessians[lane], rows[lane]}; }
};

struct LaneBests {
  float scores[tile_lanes];
  std::uint32_t places[tile_lanes];
};

/// One node's histogram of a byte tile.
template <class Judge>
struct Lanes {
  Judge judge;
  const GradientSum* cells;
  const GradientSum* counts;
  std::uint32_t height;
  float directions[tile_lanes];

  [[nodiscard]] Tally at(Index cell) const { return {cells[cell], Judge::rows_in(counts, cell)}; }

  /// Goes through the bins of all lanes at once; the inner loop becomes one run of vector
  /// instructions.
  template <class Body>
  void scan(const Body& body) const {
    LaneSides prefixes;
    LaneSides missing;
    for (int lane = 0; lane < tile_lanes; ++lane) missing.add(lane, at(lane));
    for (std::uint32_t bin = 1; bin < height; ++bin) {
#pragma GCC ivdep
#pragma GCC unroll 1
      for (int lane = 0; lane < tile_lanes; ++lane) {
        prefixes.add(lane, at(Index{bin} * tile_lanes + lane));
        body(bin, lane, prefixes[lane], missing[lane]);
      }
    }
  }
};

// These two take their own copy of the lanes, which no store can change.

template <bool WithMissing, class Judge>
LaneBests find_bests(const Lanes<Judge> lanes) {
  LaneBests best{};
  std::fill_n(best.scores, tile_lanes, no_score);
  lanes.scan([&](std::uint32_t bin, int lane, Side prefix, Side missing) {
    try_cut<WithMissing>(lanes.judge, bin, prefix, missing, {lanes.directions[lane]},
                         best.scores[lane], best.places[lane]);
  });
  return best;
}

template <bool WithMissing, class Judge>
void write_gains(const Lanes<Judge> lanes, float unsplit, CutGains* gains) {
  lanes.scan([&](std::uint32_t bin, int lane, Side prefix, Side missing) {
    const CutGains own =
        CutGains::of<WithMissing>(lanes.judge, unsplit, prefix, missing, lanes.directions[lane]);
    CutGains& place = gains[Index{bin} * tile_lanes + lane];
    place.missing_right = own.missing_right;
    place.missing_left = own.missing_left;
  });
}

template <class Judge>
Split search_lanes(const Growth& growth, const Judge& judge, std::uint32_t node, const Tile& tile,
                   const GradientSum* cells, const GradientSum* counts) {
  Lanes<Judge> lanes{judge, cells, counts, tile.height, {}};
  bool usable[tile_lanes];
  bool any_usable = false;
  bool any_missing = false;
  for (int lane = 0; lane < tile_lanes; ++lane) {
    usable[lane] = growth.may_use(node, tile.features[lane]);
    lanes.directions[lane] = growth.direction(tile.features[lane]);
    any_usable = any_usable || usable[lane];
    any_missing = any_missing || (usable[lane] && !lanes.at(lane).empty());
  }
  if (!any_usable) return {};
  if (growth.shape.symmetric) {
    const float unsplit = growth.rules[growth.nodes[node].tree].leaf_score(judge.whole().sum);
    CutGains* gains = growth.gains_of(node) + tile.first_cell;
    with_best_isa([&] {
      any_missing ? write_gains<true>(lanes, unsplit, gains)
                  : write_gains<false>(lanes, unsplit, gains);
    });
    return {};
  }

  LaneBests bests;
  with_best_isa([&] { bests = any_missing ? find_bests<true>(lanes) : find_bests<false>(lanes); });
  Candidate best;
  int best_lane = 0;
  for (int lane = 0; lane < tile_lanes; ++lane) {
    const Candidate candidate{bests.scores[lane], static_cast<std::uint32_t>(tile.features[lane]),
                              bests.places[lane]};
    if (usable[lane] && candidate.beats(best)) {
      best = candidate;
      best_lane = lane;
    }
  }
  GradientSum prefix = 0;
  for (std::size_t bin = 1; bin <= best.last_left(); ++bin) {
    prefix += cells[bin * tile_lanes + best_lane];
  }
  return Split::of(best, prefix, lanes.at(best_lane), judge.whole().sum);
}

template <class Judge>
void write_listed_gains(const Judge judge, float unsplit, Span<const Tally> prefixes,
                        Tally unranked, float direction, CutGains* __restrict gains, Index stride) {
  const auto write = [&](auto step) {
    const Tally* in = prefixes.data();
    for (Index left = 1; left < prefixes.size(); ++left) {
      const CutGains own =
          CutGains::of<true>(judge, unsplit, Side::of(in[left]), Side::of(unranked), direction);
      gains[left * step].missing_right = own.missing_right;
      gains[left * step].missing_left = own.missing_left;
    }
  };
  // A long list has its cells side by side, and is then worth vector instructions.
  stride == 1 ? write(std::integral_constant<Index, 1>()) : write(stride);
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

template <class CellOf>
void SplitSearch::rank_bins(const BinOrder& order, const ListedFeature& feature, bool categorical,
                            const CellOf& cell) {
  keys_.resize(feature.bins);
  std::uint32_t ranked = 0;
  for (std::uint32_t bin = 1; bin < feature.bins; ++bin) {
    keys_[ranked] = bin;
    ranked += order.ranks(cell(bin)) ? 1 : 0;
  }
  keys_.resize(ranked);
  if (!categorical) return;
  for (std::uint32_t& key : keys_) key = order.key(cell(key).sum, key);
  radix_sort(keys_, scratch_, BinOrder::bin_bits);
}

void SplitSearch::store_order(const ListedFeature& feature, std::uint16_t* positions) const {
  for (Index bin = 1; bin < feature.bins; ++bin) positions[bin * feature.stride] = 0;
  positions[0] = static_cast<std::uint16_t>(keys_.size());
  for (std::uint16_t position = 0; const std::uint32_t key : keys_) {
    positions[Index{BinOrder::bin_of(key)} * feature.stride] = ++position;
  }
}

void SplitSearch::load_order(const ListedFeature& feature, const std::uint16_t* positions) {
  // Unranked bins land in a spare place at the end.
  const std::uint32_t ranked = positions[0];
  keys_.resize(ranked + 1);
  for (std::uint32_t bin = 1; bin < feature.bins; ++bin) {
    keys_[std::min(positions[Index{bin} * feature.stride] - 1U, ranked)] = bin;
  }
  keys_.pop_back();
}

template <class Judge>
Split SplitSearch::search_listed(const Growth& growth, const Judge& judge, std::uint32_t node_index,
                                 const ListedFeature& feature, const GradientSum* cells,
                                 const GradientSum* counts) {
  const Node& node = growth.nodes[node_index];
  const TreeRules rules = growth.rules[node.tree];
  const auto number = static_cast<std::int32_t>(feature.feature);
  const bool categorical = growth.features[number].categorical;
  const bool shares_order = categorical && growth.shape.symmetric;
  const bool sets_order = shares_order && growth.depth == 0;
  if (!sets_order && !growth.may_use(node_index, number)) return {};
  const BinOrder order(categorical, rules, node.sum, growth.depth);
  const auto cell = [&](std::uint32_t key) {
    const Index index = Index{BinOrder::bin_of(key)} * feature.stride;
    return Tally{cells[index], Judge::rows_in(counts, index)};
  };
  if (shares_order && !sets_order) {
    load_order(feature, growth.root_order(node.tree, feature));
  } else {
    rank_bins(order, feature, categorical, cell);
  }
  if (sets_order) store_order(feature, growth.root_order(node.tree, feature));

  // Here a place counts the entries of the list that go left.
  const auto ranked = static_cast<std::uint32_t>(keys_.size());
  prefixes_.resize(ranked + 1);
  for (std::uint32_t k = 0; k < ranked; ++k) prefixes_[k + 1] = prefixes_[k] + cell(keys_[k]);
  const Tally unranked = judge.whole() - prefixes_[ranked];
  const float direction = growth.direction(number);
  if (growth.shape.symmetric) {
    CutGains* gains = growth.gains_of(node_index) + growth.first_cell(feature);
    with_best_isa([&] {
      write_listed_gains(judge, rules.leaf_score(node.sum), prefixes_, unranked, direction, gains,
                         feature.stride);
    });
    return {};
  }
  Candidate best{.feature = feature.feature};
  for (std::uint32_t left = 1; left <= ranked; ++left) {
    try_cut(judge, left, prefixes_[left], unranked, {direction, order.penalty(left, ranked)}, best);
  }
  const std::uint32_t left = best.last_left();
  if (left == 0) return {};
  best.move_to(BinOrder::bin_of(keys_[left - 1]));
  const Split split = Split::of(best, prefixes_[left].sum, unranked, node.sum);

  if (categorical) {
    const bool rest_left = split.candidate.missing_left();
    std::uint32_t* set = growth.sets + growth.first_set_word(node_index, feature.feature);
    std::fill_n(set, set_words_for(feature.bins), rest_left ? ~0U : 0);
    for (std::uint32_t k = rest_left ? left : 0; k < (rest_left ? ranked : left); ++k) {
      set_flip(set, BinOrder::bin_of(keys_[k]));
    }
  }
  return split;
}

}  // namespace shardboost::cpu
