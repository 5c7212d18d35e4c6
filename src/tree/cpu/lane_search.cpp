#include "tree/cpu/lane_search.hpp"

#include <algorithm>
#include <atomic>
#include <bit>

#include "shardboost/runtime/vector_isa.hpp"

namespace shardboost::cpu {
namespace {

/// A lane's state is kept in memory between runs of this many bins, and in registers within them.
constexpr std::uint32_t run_bins = 4;

/// Half of a GradientSum. Loaded as such, the halves of 16 cells take one shuffle each.
using Half [[gnu::may_alias]] = std::int32_t;
static_assert(std::endian::native == std::endian::little);

/// A Side for each lane.
struct LaneSides {
  std::int32_t gradients[tile_lanes];
  std::int32_t hessians[tile_lanes];
  std::int32_t rows[tile_lanes];

  void set(int lane, Side side) {
    gradients[lane] = side.gradient;
    hessians[lane] = side.hessian;
    rows[lane] = side.rows;
  }
  Side operator[](int lane) const { return {gradients[lane], hessians[lane], rows[lane]}; }
};

/// Has its own copy of all that a scan reads, so that no store can change it.
template <class Judge>
struct Lanes {
  Lanes(const Growth& growth, const TileView& view, const Judge& judge)
      : judge(judge), view(view), height(growth.tiles[view.tile].height) {
    for (int lane = 0; lane < tile_lanes; ++lane) missing.set(lane, side_at(lane));
    GradientSum any = 0;
    for (int lane = 0; lane < tile_lanes; ++lane) any |= view.cells[lane] | missing.rows[lane];
    any_missing = any != 0;
    if constexpr (!std::is_same_v<Judge, PlainJudge>) {
      for (int lane = 0; lane < tile_lanes; ++lane) {
        directions[lane] = growth.direction(growth.tiles[view.tile].features[lane]);
      }
    }
  }

  [[nodiscard]] Side side_at(Index cell) const {
    const auto* halves = reinterpret_cast<const Half*>(view.cells);
    return {halves[2 * cell + 1], halves[2 * cell], Judge::rows_in(view.counts, cell)};
  }

  /// Calls `body(first_bin, lane, prefixes)` for each run of each lane, with an array of the sums
  /// up to each of its bins.
  template <class Body>
  void scan(const Body& body) const {
    LaneSides before{};
    const auto take = [&]<std::uint32_t Bins>(Index first) {
      for (Index line = 0; line < 2 * Bins; ++line) {
        __builtin_prefetch(view.upcoming + first * tile_lanes + line * tile_lanes / 2, 0, 2);
      }
#pragma GCC ivdep
#pragma GCC unroll 1
      for (int lane = 0; lane < tile_lanes; ++lane) {
        std::array<Side, Bins> prefixes;
        Side prefix = before[lane];
#pragma GCC unroll 4
        for (Index k = 0; k < Bins; ++k) {
          prefixes[k] = prefix = prefix + side_at((first + k) * tile_lanes + lane);
        }
        before.set(lane, prefix);
        body(first, lane, prefixes);
      }
    };
    Index bin = 1;
    for (; bin + run_bins <= height; bin += run_bins) take.template operator()<run_bins>(bin);
    for (; bin < height; ++bin) take.template operator()<1>(bin);
  }

  Judge judge;
  TileView view;
  std::uint32_t height;
  LaneSides missing;
  bool any_missing;
  float directions[tile_lanes] = {};
};

/// Each lane's best score, and the first bin of the first run that has it.
struct LaneBests {
  float scores[tile_lanes];
  std::uint32_t runs[tile_lanes];
};

template <bool WithMissing, class Judge>
LaneBests find_bests(const Lanes<Judge>& lanes) {
  LaneBests bests{};
  lanes.scan([&](Index first, int lane, const auto& prefixes) {
    float score = no_score;
    std::uint32_t place = 0;
#pragma GCC unroll 4
    for (const Side& prefix : prefixes) {
      try_cut<WithMissing>(lanes.judge, 0, prefix, lanes.missing[lane], {lanes.directions[lane]},
                           score, place);
    }
    // As a conditional store, this would become a branch that cannot be predicted.
    const std::uint32_t better = score > bests.scores[lane] ? ~0U : 0;
    bests.runs[lane] = exact::max(bests.runs[lane], static_cast<std::uint32_t>(first) & better);
    bests.scores[lane] = exact::max(bests.scores[lane], score);
  });
  return bests;
}

/// The best lane that may be used, or -1 if none beats the node's best split so far.
int pick_lane(const Growth& growth, const TileView& view, const LaneBests& bests) {
  const Tile& tile = growth.tiles[view.tile];
  std::uint64_t ranks[tile_lanes];
  for (int lane = 0; lane < tile_lanes; ++lane) {
    ranks[lane] =
        Candidate{bests.scores[lane], static_cast<std::uint32_t>(tile.features[lane])}.rank();
  }
  const std::uint64_t to_beat =
      std::atomic_ref(growth.nodes[view.node].best).load(std::memory_order_relaxed);
  while (true) {
    std::uint64_t best = 0;
    for (const std::uint64_t rank : ranks) best = exact::max(best, rank);
    if (best <= to_beat) return -1;
    const auto lane = static_cast<int>(std::ranges::find(ranks, best) - ranks);
    if (growth.may_use(view.node, tile.features[lane])) return lane;
    ranks[lane] = 0;
  }
}

template <class Judge>
void offer_lane(const Growth& growth, const TileView& view, const Judge& judge, int lane,
                std::uint32_t run) {
  const Tile& tile = growth.tiles[view.tile];
  const auto cell = [&](Index bin) { return view.at<Judge>(bin * tile_lanes + lane); };
  Tally prefix;
  for (Index bin = 1; bin < run; ++bin) prefix = prefix + cell(bin);
  Candidate best{.feature = static_cast<std::uint32_t>(tile.features[lane])};
  GradientSum left = 0;
  for (std::uint32_t bin = run; bin < std::min(run + run_bins, tile.height); ++bin) {
    prefix = prefix + cell(bin);
    try_cut(judge, bin, prefix, cell(missing_bin), {growth.direction(tile.features[lane])}, best);
    if (best.last_left() == bin) left = prefix.sum;
  }
  growth.offer(view.node, growth.splits_of(view.node) + view.tile,
               Split::of(best, left, cell(missing_bin), judge.whole().sum));
}

template <bool WithMissing, class Judge>
void add_gains(const Lanes<Judge>& lanes, float unsplit, const LaneMasks usable,
               CutGains* __restrict sums) {
  lanes.scan([&](Index first, int lane, const auto& prefixes) {
    const auto masked = [&](float gain) {
      return bits_as<float>(bits_as<std::uint32_t>(gain) & usable[lane]);
    };
    const Index bins = std::ssize(prefixes);
#pragma GCC unroll 4
    for (Index k = 0; k < bins; ++k) {
      const CutGains own = CutGains::of<WithMissing>(lanes.judge, unsplit, prefixes[k],
                                                     lanes.missing[lane], lanes.directions[lane]);
      CutGains& sum = sums[(first + k) * tile_lanes + lane];
      sum.missing_right += masked(own.missing_right);
      sum.missing_left += masked(own.missing_left);
    }
  });
}

}  // namespace

void search_lanes(const Growth& growth, const TileView& view) {
  view.judge(growth, [&](const auto& judge) {
    LaneBests bests;
    int lane = 0;
    with_best_isa([&] {
      const Lanes lanes(growth, view, judge);
      bests = lanes.any_missing ? find_bests<true>(lanes) : find_bests<false>(lanes);
      lane = pick_lane(growth, view, bests);
    });
    if (lane >= 0) offer_lane(growth, view, judge, lane, bests.runs[lane]);
  });
}

void add_lane_gains(const Growth& growth, const TileView& view, const LaneMasks& usable,
                    CutGains* sums) {
  const Node& node = growth.nodes[view.node];
  const float unsplit = growth.rules[node.tree].leaf_score(node.sum);
  view.judge(growth, [&](const auto& judge) {
    with_best_isa([&] {
      const Lanes lanes(growth, view, judge);
      lanes.any_missing ? add_gains<true>(lanes, unsplit, usable, sums)
                        : add_gains<false>(lanes, unsplit, usable, sums);
    });
  });
}

}  // namespace shardboost::cpu
