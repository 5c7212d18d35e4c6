#include "tree/level_search.hpp"

#include <algorithm>

#include "shardboost/runtime/launch.hpp"
#include "tree/bin_order.hpp"

namespace shardboost {
namespace {

/// A cut's code has its feature, and in these low bits its `Candidate::place`.
constexpr int place_bits = BinOrder::bin_bits + 1;

/// The feature that has a cell of a histogram, if any has.
SB_HOST_DEVICE std::int32_t feature_at(const Growth& growth, Index cell) {
  Range tiles{0, growth.tile_count};
  while (tiles.size() > 1) {
    const Index middle = tiles.begin + tiles.size() / 2;
    (growth.tiles[middle].first_cell <= cell ? tiles.begin : tiles.end) = middle;
  }
  const Tile& tile = growth.tiles[tiles.begin];
  const Index lane = tiles.begin < growth.byte_tiles ? cell % tile_lanes : 0;
  for (std::uint32_t k = 0; k < tile.listed_count; ++k) {
    const ListedFeature& listed = growth.listed[tile.first_listed + k];
    if (listed.first_cell == lane) return static_cast<std::int32_t>(listed.feature);
  }
  return tile.features[lane];
}

/// What a code stands for, in one tree.
struct Cut {
  SB_HOST_DEVICE Cut(const Growth& growth, Index tree, std::uint32_t code)
      : feature(static_cast<std::int32_t>(code >> place_bits)),
        bins(growth.features[feature].bins),
        first_cell(growth.features[feature].first_cell),
        stride(growth.features[feature].stride()),
        last_left(code % (1U << place_bits) / 2),
        missing_left(code % 2 != 0),
        positions(growth.features[feature].categorical ? growth.root_order(tree, feature)
                                                       : nullptr) {}

  [[nodiscard]] SB_HOST_DEVICE std::uint32_t ranked() const {
    return positions != nullptr ? positions[0] : bins - 1;
  }

  [[nodiscard]] SB_HOST_DEVICE bool sends_left(std::uint32_t bin) const {
    const bool has_place = bin != missing_bin && bin < bins;
    const std::uint32_t position = !has_place             ? 0
                                   : positions != nullptr ? positions[bin * stride]
                                                          : bin;
    return position == 0 ? missing_left : position <= last_left;
  }

  std::int32_t feature;
  std::uint32_t bins;
  std::uint32_t first_cell;
  std::uint32_t stride;
  /// A bin, or for categories a position in the root's order.
  std::uint32_t last_left;
  bool missing_left;
  /// Null for numbers.
  const std::uint16_t* positions;
};

/// The trees that still grow each have a full level; they are numbered in turn.
struct SymmetricLevel {
  Growth growth;
  /// As `Candidate::rank`, with a cut's code for the feature.
  const std::uint64_t* winners;

  [[nodiscard]] SB_HOST_DEVICE Index width() const { return Index{1} << growth.depth; }
  [[nodiscard]] SB_HOST_DEVICE std::uint32_t node_at(Index position) const {
    return static_cast<std::uint32_t>(growth.level->first_node + position);
  }
  [[nodiscard]] SB_HOST_DEVICE bool grows(Index position) const {
    if (position >= growth.level->nodes) return false;
    const Node& node = growth.nodes[node_at(position)];
    return node.depth < growth.rules[node.tree].shape.max_depth;
  }
  /// 0 if the node is not to be split. Each split of a level must be worth `gamma` on average.
  [[nodiscard]] SB_HOST_DEVICE std::uint64_t winner_for(Index position) const {
    if (position >= growth.level->nodes) return 0;
    const std::uint64_t winner = winners[position >> growth.depth];
    const float least = growth.rules[growth.nodes[node_at(position)].tree].min_gain;
    return Candidate::score_of(winner) >= least * static_cast<float>(width()) ? winner : 0;
  }
};

struct Picking : SymmetricLevel {
  using Total = Totals<ReduceOp::max, 1>;

  SB_HOST_DEVICE void consider(std::uint32_t node, Index cell, CutGains gains, Total& total) const {
    const bool left = gains.missing_left > gains.missing_right;
    Candidate candidate{.score = left ? gains.missing_left : gains.missing_right};
    if (candidate.rank() <= total.words[0]) return;
    // Cells that stand for no cut that may be used hold anything.
    const std::int32_t feature = feature_at(growth, cell);
    if (!growth.may_use(node, feature)) return;
    const FeatureAccess& access = growth.features[feature];
    const auto last_left = static_cast<std::uint32_t>(cell - access.first_cell) / access.stride();
    candidate.feature =
        static_cast<std::uint32_t>(feature) << place_bits | (2 * last_left + (left ? 1 : 0));
    const std::uint32_t tree = growth.nodes[node].tree;
    const Cut cut(growth, tree, candidate.feature);
    if (cut.last_left > cut.ranked()) return;
    if (cut.positions != nullptr) {
      candidate.score -=
          category_penalty(growth.rules[tree], growth.depth, cut.last_left, cut.ranked());
    }
    total.add(0, candidate.rank());
  }
};

/// A step adds up one cell's gains over the nodes of a tree.
struct PickFromNodes : Picking {
  SB_HOST_DEVICE auto operator()(Index number) const {
    return
        [this, first = number * width(), live = grows(number * width())](Index cell, Total& total) {
          if (!live) return;
          CutGains sum{};
          const Node* nodes = growth.nodes + node_at(first);
          const CutGains* gains = growth.gains_of(node_at(first)) + cell;
          for (Index k = 0; k < width(); ++k, gains += growth.histogram_cells) {
            const CutGains own = *gains;
            sum.missing_right += nodes[k].sum != 0 ? own.missing_right : 0;
            sum.missing_left += nodes[k].sum != 0 ? own.missing_left : 0;
          }
          consider(node_at(first), cell, sum, total);
        };
  }
};

/// A step takes 16 cells whose gains are added up already. Most have none that could win.
struct PickFromSums : Picking {
  SB_HOST_DEVICE auto operator()(Index number) const {
    return [this, node = node_at(number * width()), live = grows(number * width())](Index step,
                                                                                    Total& total) {
      if (!live) return;
      const Index first = step * tile_lanes;
      const CutGains* sums =
          growth.gains + Index{growth.nodes[node].tree} * growth.histogram_cells + first;
      std::int32_t best = 0;  // The bits of positive numbers sort as they do.
      for (int k = 0; k < tile_lanes; ++k) {
        best = exact::max(best, exact::max(bits_as<std::int32_t>(sums[k].missing_right),
                                           bits_as<std::int32_t>(sums[k].missing_left)));
      }
      if (best == 0 || bits_as<float>(best) < Candidate::score_of(total.words[0])) return;
      for (int k = 0; k < tile_lanes; ++k) consider(node, first + k, sums[k], total);
    };
  }
};

/// A step takes one word's worth of a node's bins.
struct SumLeftSides : SymmetricLevel {
  using Total = Totals<ReduceOp::sum, 1>;

  SB_HOST_DEVICE auto operator()(Index position) const {
    const std::uint64_t winner = winner_for(position);
    const std::uint32_t index = node_at(winner != 0 ? position : 0);
    const Cut cut(growth, growth.nodes[index].tree,
                  winner != 0 ? Candidate::feature_of(winner) : 0);
    return [this, index, cut, words = winner != 0 ? set_words_for(cut.bins) : 0](Index word,
                                                                                 Total& total) {
      if (word >= words) return;
      const Node& node = growth.nodes[index];
      const GradientSum* cells =
          growth.histograms + Index{node.slot} * growth.histogram_cells + cut.first_cell;
      const std::uint32_t bins = node.sum != 0 ? cut.bins : 0;
      std::uint32_t set = 0;
      for (std::uint32_t bit = 0; bit < bins_in_a_set_word; ++bit) {
        const auto bin = static_cast<std::uint32_t>(word * bins_in_a_set_word + bit);
        const bool left = cut.sends_left(bin);
        set |= (left ? 1U : 0) << bit;
        total.add(0, left && bin < bins ? cells[Index{bin} * cut.stride] : 0);
      }
      if (cut.positions != nullptr)
        growth.sets[growth.first_set_word(index, cut.feature) + word] = set;
    };
  }
};

struct OfferWinners : SymmetricLevel {
  const GradientSum* left_sides;

  SB_HOST_DEVICE auto operator()(Index /*batch*/) const {
    return [this](Index position) {
      const std::uint64_t winner = winner_for(position);
      if (winner == 0) return;
      const std::uint32_t index = node_at(position);
      const Node& node = growth.nodes[index];
      const Cut cut(growth, node.tree, Candidate::feature_of(winner));
      Split split{.candidate = {.feature = static_cast<std::uint32_t>(cut.feature),
                                .place = 2 * cut.last_left + (cut.missing_left ? 1 : 0)},
                  .left = left_sides[position]};
      with_judge(growth.rules[node.tree], node.tally(), node.range, [&](const auto& judge) {
        // Any positive score has the node split; its own decides only the gain that the model
        // shows.
        split.candidate.score = exact::max(
            judge.score(Side::of({split.left}), growth.direction(cut.feature)), 0x1p-100F);
      });
      growth.offer(index, growth.splits_of(index) + growth.features[cut.feature].split, split);
    };
  }
};

}  // namespace

LevelSearch::LevelSearch(Stream& stream, Index trees, Index features, Growth& growth)
    : stream_(stream),
      set_words_(
          set_words_for(growth.tile_count > growth.byte_tiles ? max_feature_bins : bins_in_a_byte)),
      gains_(stream,
             (stream.native_handle() != nullptr ? growth.slots : trees) * growth.histogram_cells),
      root_orders_(stream, growth.listed_count > 0 ? trees * growth.histogram_cells : 0),
      totals_(stream, trees + growth.slots) {
  if (features > Index{1} << (32 - place_bits)) {
    throw InputError("symmetric trees take at most 524,288 features; choose another grow_policy");
  }
  gains_.zero();
  root_orders_.zero();
  growth.gains = gains_.data();
  growth.root_orders = root_orders_.data();
}

void LevelSearch::apply(const Growth& growth) {
  const Index nodes = growth.trees << growth.depth;
  std::uint64_t* winners = totals_.data();
  std::uint64_t* left_sides = winners + growth.trees;
  const SymmetricLevel level{growth, winners};
  stream_.zero(winners, (growth.trees + nodes) * sizeof(std::uint64_t));
  if (stream_.native_handle() != nullptr) {
    reduce_each(stream_, {growth.trees, growth.histogram_cells}, PickFromNodes{level}, winners);
  } else {
    reduce_each(stream_, {growth.trees, growth.histogram_cells / tile_lanes, 4096},
                PickFromSums{level}, winners);
  }
  reduce_each(stream_, {nodes, set_words_, 512}, SumLeftSides{level}, left_sides);
  for_each(stream_, {.count = nodes}, OfferWinners{level, left_sides});
}

}  // namespace shardboost
