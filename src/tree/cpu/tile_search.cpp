#include "tree/cpu/tile_search.hpp"

#include <algorithm>
#include <functional>

#include "shardboost/runtime/vector_isa.hpp"
#include "tree/cpu/lane_search.hpp"

namespace shardboost::cpu {
namespace {

/// `out` may be `parent`.
void subtract(const GradientSum* parent, const GradientSum* built, Index cells, GradientSum* out) {
  with_best_isa([&] { std::transform(parent, parent + cells, built, out, std::minus()); });
}

bool needs_search(const Growth& growth, std::uint32_t node) {
  return node != no_node &&
         growth.rules[growth.nodes[node].tree].needs_search(growth.nodes[node].sum);
}

}  // namespace

void TileSearch::search(const Growth& growth, const TileView& view) {
  const Tile& tile = growth.tiles[view.tile];
  if (tile.listed_count < tile.used_lanes) search_lanes(growth, view);
  for (std::uint32_t k = 0; k < tile.listed_count; ++k) {
    listed_[0].search(growth, view, tile.first_listed + k);
  }
}

void TileSearch::search(const Growth& growth, JobBatch batch, std::uint32_t job_index,
                        std::uint32_t tile, const GradientSum* built) {
  const HistogramJob& job = growth.jobs[job_index];
  const Tile& layout = growth.tiles[tile];
  const bool derives = needs_search(growth, job.derived);
  GradientSum* parent = growth.cells(job.parent_slot, layout);
  if (needs_search(growth, job.built)) {
    search(growth, {job.built, tile, built, growth.counts(batch.slot(job_index), layout.first_cell),
                    derives ? parent : built});
  }
  if (!derives) return;
  GradientSum* derived = batch.keep ? parent : derived_;
  subtract(parent, built, layout.cells(), derived);
  const bool last = tile + 1 == growth.tile_count;
  search(growth, {job.derived, tile, derived, growth.counts(job.parent_slot, layout.first_cell),
                  last ? derived : parent + layout.cells()});
}

void TileSearch::sum_gains(const Growth& growth, JobBatch batch, Range jobs, std::uint32_t tile) {
  const Tile& layout = growth.tiles[tile];
  const HistogramJob& first = growth.jobs[jobs.begin];
  CutGains* sums =
      growth.gains + Index{first.work.tree} * growth.histogram_cells + layout.first_cell;
  std::fill_n(sums, layout.cells(), CutGains{});
  const auto view_of = [&](std::uint32_t node, Index slot, const GradientSum* upcoming) {
    return TileView{node, tile, growth.cells(slot, layout), growth.counts(slot, layout.first_cell),
                    upcoming};
  };

  // All nodes of a level have the same sample of features.
  LaneMasks usable{};
  for (std::uint32_t lane = 0; lane < layout.used_lanes; ++lane) {
    usable[lane] = growth.may_use(first.built, layout.features[lane]) ? ~0U : 0;
  }
  const bool any_lane = usable != LaneMasks{};
  std::array<bool, tile_lanes> usable_listed{};
  for (std::uint32_t k = 0; k < layout.listed_count; ++k) {
    const ListedFeature& feature = growth.listed[layout.first_listed + k];
    usable_listed[k] = growth.may_use(first.built, static_cast<std::int32_t>(feature.feature));
    if (!usable_listed[k] && growth.depth > 0) continue;
    listed_[k].take_tree_order(growth, view_of(first.built, batch.slot(jobs.begin), nullptr),
                               feature);
  }
  const auto add = [&](const TileView& view) {
    if (!needs_search(growth, view.node)) return;
    if (any_lane) add_lane_gains(growth, view, usable, sums);
    for (std::uint32_t k = 0; k < layout.listed_count; ++k) {
      if (usable_listed[k])
        listed_[k].add_gains(growth, view, growth.listed[layout.first_listed + k], sums);
    }
  };

  for (auto index = static_cast<std::uint32_t>(jobs.begin); index < jobs.end; ++index) {
    const HistogramJob& job = growth.jobs[index];
    const std::uint32_t next = index + 1 < jobs.end ? index + 1 : index;
    const TileView built =
        view_of(job.built, batch.slot(index), growth.cells(batch.slot(next), layout));
    const TileView derived =
        view_of(job.derived, job.parent_slot, growth.cells(growth.jobs[next].parent_slot, layout));
    if (needs_search(growth, job.derived)) {
      subtract(derived.cells, built.cells, layout.cells(), growth.cells(job.parent_slot, layout));
    }
    add(job.built < job.derived ? built : derived);
    add(job.built < job.derived ? derived : built);
  }
}

}  // namespace shardboost::cpu
