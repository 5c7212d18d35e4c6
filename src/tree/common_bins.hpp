#pragma once

#include "tree/kernels.hpp"

namespace shardboost {

/// Gives the common bins of `Lanes` lanes of a sparse tile what their other bins leave of `total`.
/// All shards' entries must have been added.
template <int Lanes>
SB_HOST_DEVICE void fill_common_bins(const Tile& tile, std::uint32_t first_lane, GradientSum total,
                                     GradientSum* cells) {
  cells += first_lane;
  GradientSum others[Lanes] = {};
  for (Index bin = 0; bin < tile.height; ++bin) {
    for (int lane = 0; lane < Lanes; ++lane) others[lane] += cells[bin * tile_lanes + lane];
  }
  for (int lane = 0; lane < Lanes; ++lane) {
    cells[tile.common_bins[first_lane + lane] * tile_lanes + lane] = total - others[lane];
  }
}

/// The same for a batch of stored histograms; a step takes `Lanes` lanes.
template <int Lanes>
struct FillCommonBins {
  Growth growth;
  JobBatch batch;

  SB_HOST_DEVICE auto operator()(Index job_in_batch) const {
    return [this, job = static_cast<std::uint32_t>(batch.begin + job_in_batch)](Index step) {
      if (job >= growth.level->jobs) return;
      const Tile& tile = growth.tiles[growth.dense_tiles + step * Lanes / tile_lanes];
      fill_common_bins<Lanes>(tile, step * Lanes % tile_lanes,
                              growth.total_of(growth.jobs[job].built),
                              growth.cells(batch.slot(job), tile));
    };
  }
};

}  // namespace shardboost
