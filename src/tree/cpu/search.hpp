#pragma once

#include <vector>

#include "tree/bin_order.hpp"
#include "tree/growth.hpp"

namespace shardboost::cpu {

/// Finds splits in histograms, for one thread.
class SplitSearch {
 public:
  /// Offers the node's splits on all features of one tile. Its row counts are in `slot`.
  void search(const Growth& growth, std::uint32_t node, std::uint32_t tile,
              const GradientSum* cells, Index slot);

 private:
  template <class Judge>
  Split search_listed(const Growth& growth, const Judge& judge, std::uint32_t node,
                      const ListedFeature& feature, const GradientSum* cells,
                      const GradientSum* counts);

  // These three fill `keys_` with the ranked bins in order, or read them there.
  template <class CellOf>
  void rank_bins(const BinOrder& order, const ListedFeature& feature, bool categorical,
                 const CellOf& cell);
  void load_order(const ListedFeature& feature, const std::uint16_t* positions);
  void store_order(const ListedFeature& feature, std::uint16_t* positions) const;

  std::vector<std::uint32_t> keys_;
  /// Entry k sums the first k of them.
  std::vector<Tally> prefixes_;
  std::vector<std::uint32_t> scratch_;
};

}  // namespace shardboost::cpu
