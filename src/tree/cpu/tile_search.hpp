#pragma once

#include <array>

#include "tree/cpu/listed_search.hpp"
#include "tree/kernels.hpp"

namespace shardboost::cpu {

/// Derives siblings' histograms and searches both, a tile at a time, for one thread.
class TileSearch {
 public:
  /// Offers the splits of a job's two nodes. `built` need not be in its slot.
  void search(const Growth& growth, JobBatch batch, std::uint32_t job, std::uint32_t tile,
              const GradientSum* built);

  /// Writes the gains of a symmetric tree's level, whose jobs these are, summed in node order.
  void sum_gains(const Growth& growth, JobBatch batch, Range jobs, std::uint32_t tile);

 private:
  void search(const Growth& growth, const TileView& view);

  alignas(64) GradientSum derived_[max_tile_cells];
  /// One for each listed feature of a tile.
  std::array<ListedSearch, tile_lanes> listed_;
};

}  // namespace shardboost::cpu
