#include "tree/level_search.hpp"

#include <algorithm>

#include "shardboost/runtime/launch.hpp"
#include "tree/bin_order.hpp"

namespace shardboost {
namespace {

using Gains = LevelSearch::Gains;

/// The trees that still grow each have a full level; they are numbered in turn.
struct SymmetricLevel {
  Growth growth;
  Index parts;
  Gains* gains;

  [[nodiscard]] SB_HOST_DEVICE Index width() const { return Index{1} << growth.depth; }
  [[nodiscard]] SB_HOST_DEVICE std::uint32_t first_node(Index number) const {
    return static_cast<std::uint32_t>(growth.level->first_node + number * width());
  }
  [[nodiscard]] SB_HOST_DEVICE bool grows(Index number) const {
    if (number * width() >= growth.level->nodes) return false;
    const Node& node = growth.nodes[first_node(number)];
    return node.depth < growth.rules[node.tree].shape.max_depth;
  }
  [[nodiscard]] SB_HOST_DEVICE Gains* gains_of(Index number, Index part) const {
    return gains + (number * parts + part) * growth.histogram_cells;
  }

  /// Calls `body(judge, node, cells)` for each node of a part that can gain from a split.
  template <class Body>
  SB_HOST_DEVICE void for_each_node(Index number, Index part, const Body& body) const {
    const Index count = width() / parts;
    for (Index k = 0; k < count; ++k) {
      const Node& node = growth.nodes[first_node(number) + part * count + k];
      const TreeRules& rules = growth.rules[node.tree];
      if (!rules.may_split(node.sum)) continue;
      const GradientSum* cells = growth.histograms + Index{node.slot} * growth.histogram_cells;
      const float unsplit = rules.leaf_score(node.sum);
      if (rules.shape.constrained) {
        body(ConstrainedJudge<false>(rules, node.tally(), node.range), unsplit, cells);
      } else {
        body(PlainJudge(rules, node.sum), unsplit, cells);
      }
    }
  }
};

/// A node that cannot be cut there gains nothing.
template <bool WithMissing, class Judge>
SB_HOST_DEVICE Gains with_gains(Gains sum, const Judge& judge, float unsplit, Side prefix,
                                Side missing, float direction) {
  const auto gain = [&](Side left) {
    const float score = judge.score(left, direction);
    return score == no_score ? 0 : score - unsplit;
  };
  const float right = gain(prefix);
  return {
      {sum.by_side[0] + right, sum.by_side[1] + (WithMissing ? gain(prefix + missing) : right)}};
}

/// A step takes `Lanes` lanes of a byte tile through the nodes of a part.
template <int Lanes>
struct AddTileGains : SymmetricLevel {
  SB_HOST_DEVICE auto operator()(Index batch) const {
    return [this, number = batch / parts, part = batch % parts](Index step) {
      if (!grows(number)) return;
      const Tile& tile = growth.tiles[step * Lanes / tile_lanes];
      const Index first_lane = step * Lanes % tile_lanes;
      Gains* sums = gains_of(number, part) + tile.first_cell + first_lane;
      float directions[Lanes];
      for (int lane = 0; lane < Lanes; ++lane) {
        directions[lane] = growth.direction(tile.features[first_lane + lane]);
      }
      for (Index bin = 0; bin < tile.height; ++bin) {
        for (int lane = 0; lane < Lanes; ++lane) sums[bin * tile_lanes + lane] = {};
      }
      for_each_node(number, part, [&](const auto& judge, float unsplit, const GradientSum* cells) {
        cells += tile.first_cell + first_lane;
        GradientSum any_missing = 0;
        for (int lane = 0; lane < Lanes; ++lane) any_missing |= cells[lane];
        any_missing != 0 ? add<true>(judge, unsplit, cells, tile.height, directions, sums)
                         : add<false>(judge, unsplit, cells, tile.height, directions, sums);
      });
    };
  }

  template <bool WithMissing, class Judge>
  SB_HOST_DEVICE static void add(const Judge judge, float unsplit,
                                 const GradientSum* __restrict cells, Index height,
                                 const float* __restrict directions, Gains* __restrict sums) {
    // A lone lane loads several bins before it needs any.
    constexpr int bins_in_flight = Lanes == 1 ? 8 : 1;
    LaneSides<Lanes> prefixes;
    LaneSides<Lanes> missing;
    for (int lane = 0; lane < Lanes; ++lane) missing.add(lane, {cells[lane]});
    for (Index first = 1; first < height; first += bins_in_flight) {
      GradientSum loaded[bins_in_flight][Lanes];
      Gains before[bins_in_flight][Lanes];
      for (int k = 0; k < bins_in_flight; ++k) {
        const Index row = exact::min(first + k, height - 1) * tile_lanes;
        for (int lane = 0; lane < Lanes; ++lane) loaded[k][lane] = cells[row + lane];
        for (int lane = 0; lane < Lanes; ++lane) before[k][lane] = sums[row + lane];
      }
      for (int k = 0; k < bins_in_flight; ++k) {
        if (first + k >= height) break;
        SB_KEEP_LOOP
        for (int lane = 0; lane < Lanes; ++lane) {
          prefixes.add(lane, {loaded[k][lane]});
          sums[(first + k) * tile_lanes + lane] = with_gains<WithMissing>(
              before[k][lane], judge, unsplit, prefixes[lane], missing[lane], directions[lane]);
        }
      }
    }
  }
};

/// A listed feature's bins in the order of a tree's root.
struct RootOrder {
  SB_HOST_DEVICE RootOrder(const Growth& growth, Index tree, const ListedFeature& feature)
      : entries(growth.root_order(tree, feature)),
        first_cell(growth.first_cell(feature)),
        stride(feature.stride) {}

  [[nodiscard]] SB_HOST_DEVICE std::uint32_t ranked() const { return entries[0]; }
  /// Positions count from 1.
  [[nodiscard]] SB_HOST_DEVICE std::uint32_t bin(Index position) const {
    return entries[position * stride];
  }
  [[nodiscard]] SB_HOST_DEVICE Index cell(Index bin) const { return first_cell + bin * stride; }
  [[nodiscard]] SB_HOST_DEVICE GradientSum sum(const GradientSum* cells, Index positions) const {
    GradientSum sum = 0;
    for (Index position = 1; position <= positions; ++position) sum += cells[cell(bin(position))];
    return sum;
  }

  const std::uint16_t* entries;
  Index first_cell;
  Index stride;
};

/// A step takes a listed feature through the nodes of a part. A cut is kept at its position.
struct AddListedGains : SymmetricLevel {
  SB_HOST_DEVICE auto operator()(Index batch) const {
    return [this, number = batch / parts, part = batch % parts](Index step) {
      if (!grows(number)) return;
      const ListedFeature& feature = growth.listed[step];
      const Node& first = growth.nodes[first_node(number)];
      const RootOrder order(growth, first.tree, feature);
      const BinOrder terms(growth.features[feature.feature].categorical, growth.rules[first.tree],
                           first.sum, growth.depth);
      const std::uint32_t ranked = order.ranked();
      const float direction = growth.direction(static_cast<std::int32_t>(feature.feature));
      Gains* sums = gains_of(number, part);
      for (std::uint32_t left = 1; left < feature.bins; ++left) {
        const float start = part == 0 && left <= ranked ? -terms.penalty(left, ranked) : 0;
        sums[order.cell(left)] = {{start, start}};
      }
      for_each_node(number, part, [&](const auto& judge, float unsplit, const GradientSum* cells) {
        const Side unranked = Side::of({judge.whole().sum - order.sum(cells, ranked)});
        GradientSum prefix = 0;
        for (std::uint32_t left = 1; left <= ranked; ++left) {
          prefix += cells[order.cell(order.bin(left))];
          Gains& sum = sums[order.cell(left)];
          sum = with_gains<true>(sum, judge, unsplit, Side::of({prefix}), unranked, direction);
        }
      });
    };
  }
};

/// The feature and bin of one of a histogram's cells.
struct CellOwner {
  SB_HOST_DEVICE CellOwner(const Growth& growth, std::uint32_t cell) {
    Range tiles{0, growth.tile_count};
    while (tiles.size() > 1) {
      const Index middle = tiles.begin + tiles.size() / 2;
      (growth.tiles[middle].first_cell <= cell ? tiles.begin : tiles.end) = middle;
    }
    const Tile& tile = growth.tiles[tiles.begin];
    const std::uint32_t stride = tiles.begin < growth.byte_tiles ? tile_lanes : 1;
    const std::uint32_t lane = (cell - tile.first_cell) % stride;
    bin = (cell - tile.first_cell) / stride;
    first_cell = tile.first_cell + lane;
    feature = tile.features[lane];
    for (std::uint32_t k = 0; k < tile.listed_count; ++k) {
      if (growth.listed[tile.first_listed + k].first_cell != lane) continue;
      listed = growth.listed + tile.first_listed + k;
      feature = bin < listed->bins ? static_cast<std::int32_t>(listed->feature) : Tile::no_feature;
    }
  }

  std::int32_t feature;
  std::uint32_t bin;
  std::uint32_t first_cell;
  const ListedFeature* listed = nullptr;
};

/// Of equal gains the first cell wins, and there missing values go right.
struct PickWinners : SymmetricLevel {
  using Total = Totals<ReduceOp::max, 1>;

  SB_HOST_DEVICE auto operator()(Index number) const {
    return [this, number, live = grows(number)](Index cell, Total& total) {
      if (!live) return;
      float right = 0;
      float left = 0;
      for (Index part = 0; part < parts; ++part) {
        right += gains_of(number, part)[cell].by_side[0];
        left += gains_of(number, part)[cell].by_side[1];
      }
      const auto place = static_cast<std::uint32_t>(2 * cell + (left > right ? 1 : 0));
      const std::uint64_t rank = Candidate{exact::max(left, right), place}.rank();
      if (rank <= total.words[0]) return;
      const std::uint32_t node = first_node(number);
      const CellOwner owner(growth, static_cast<std::uint32_t>(cell));
      if (growth.may_use(node, growth.nodes[node], owner.feature)) total.add(0, rank);
    };
  }
};

struct OfferWinners : SymmetricLevel {
  const std::uint64_t* winners;

  SB_HOST_DEVICE auto operator()(Index number) const {
    return [this, number](Index k) {
      if (!grows(number)) return;
      const auto index = static_cast<std::uint32_t>(first_node(number) + k);
      growth.nodes[index].best =
          0;  // The search that ordered the root's categories made offers too.
      if (winners[number] == 0) return;
      const TreeRules& rules = growth.rules[growth.nodes[index].tree];
      // Each split of the level is to be worth `gamma` on average.
      const float gain = Candidate::score_of(winners[number]);
      if (gain < rules.min_gain * static_cast<float>(width())) return;
      offer(index, Candidate::feature_of(winners[number]));
    };
  }

  SB_HOST_DEVICE void offer(std::uint32_t index, std::uint32_t place) const {
    const Node& node = growth.nodes[index];
    const CellOwner owner(growth, place / 2);
    const GradientSum* cells = growth.histograms + Index{node.slot} * growth.histogram_cells;
    Split split{
        .candidate = {0, static_cast<std::uint32_t>(owner.feature), 2 * owner.bin + place % 2}};
    const bool missing_left = split.candidate.missing_left();
    if (owner.listed == nullptr) {
      for (std::uint32_t bin = missing_left ? 0 : 1; bin <= owner.bin; ++bin) {
        split.left += cells[owner.first_cell + bin * tile_lanes];
      }
    } else {
      const RootOrder order(growth, node.tree, *owner.listed);
      split.left = order.sum(cells, owner.bin);
      if (missing_left) split.left += node.sum - order.sum(cells, order.ranked());
      split.candidate.move_to(order.bin(owner.bin));
      if (growth.features[owner.feature].categorical) {
        write_set(growth.sets + growth.first_set_word(index, owner.feature), owner.listed->bins,
                  order.ranked(), owner.bin, missing_left,
                  [&](std::uint32_t k) { return order.bin(k + 1); });
      }
    }
    const TreeRules& rules = growth.rules[node.tree];
    with_judge(rules, node.tally(), node.range, [&](const auto& judge) {
      // Any positive score has the node split; its own decides only the gain that the model shows.
      split.candidate.score = exact::max(
          judge.score(Side::of({split.left}), growth.direction(owner.feature)), 0x1p-100F);
    });
    growth.offer(index, growth.splits_of(index) + growth.features[owner.feature].split, split);
  }
};

}  // namespace

LevelSearch::LevelSearch(Stream& stream, Index trees, Index histogram_cells)
    : stream_(stream),
      gains_(stream, trees * parts_per_level * histogram_cells),
      winners_(stream, trees) {
  gains_.zero();
}

void LevelSearch::apply(const Growth& growth) {
  const Index width = Index{1} << growth.depth;
  const SymmetricLevel level{growth, std::min(width, Index{parts_per_level}), gains_.data()};
  const Index batches = growth.trees * level.parts;
  if (stream_.native_handle() != nullptr) {
    for_each(stream_, {batches, Index{growth.byte_tiles} * tile_lanes}, AddTileGains<1>{level});
  } else {
    for_each(stream_, {batches, growth.byte_tiles, 1}, AddTileGains<tile_lanes>{level});
  }
  for_each(stream_, {batches, growth.listed_count, 1}, AddListedGains{level});
  winners_.zero();
  reduce_each(stream_, {growth.trees, growth.histogram_cells, 2048}, PickWinners{level},
              winners_.data());
  for_each(stream_, {growth.trees, width, 64}, OfferWinners{level, winners_.data()});
}

}  // namespace shardboost
