#pragma once

#include <vector>

#include "tree/bin_order.hpp"
#include "tree/cpu/tile_view.hpp"

namespace shardboost::cpu {

/// Searches one categorical or two-byte feature after another, for one thread.
class ListedSearch {
 public:
  /// Offers the node its best split on the feature at this place of `Growth::listed`.
  void search(const Growth& growth, const TileView& view, std::uint32_t listed);

  /// For a symmetric tree. Its root ranks the categories, and all nodes use that order.
  void take_tree_order(const Growth& growth, const TileView& view, const ListedFeature& feature);
  /// Adds what each cut of that order gains to `sums`, which are laid out like the tile.
  void add_gains(const Growth& growth, const TileView& view, const ListedFeature& feature,
                 CutGains* sums);

 private:
  /// Fills `keys_` with the ranked bins in order.
  void rank_bins(const BinOrder& order, const TileView& view, const ListedFeature& feature,
                 bool categorical);
  void load_order(const ListedFeature& feature, const std::uint16_t* positions);
  void store_order(const ListedFeature& feature, std::uint16_t* positions) const;
  /// Fills `prefixes_`, and returns what the node has outside the ranked bins.
  template <class Judge>
  Tally sum_prefixes(const Judge& judge, const TileView& view, const ListedFeature& feature);

  std::vector<std::uint32_t> keys_;
  /// Entry k sums the first k of them.
  std::vector<Tally> prefixes_;
  std::vector<std::uint32_t> scratch_;
};

}  // namespace shardboost::cpu
