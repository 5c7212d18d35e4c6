#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "data/bin_map.hpp"
#include "data/cut_search.hpp"
#include "data/features.hpp"

namespace shardboost {

/// Bins the rows of one table, on any number of threads at once.
class Binner {
 public:
  Binner(const BinMap& map, std::vector<FeatureReader> readers);

  [[nodiscard]] Index features() const { return std::ssize(sources_); }
  [[nodiscard]] Range planes_of(Range features) const;

  /// Writes a byte a row for each plane of some features, the planes `pitch` bytes apart.
  void bin(Range features, Range rows, std::uint8_t* out, Index pitch) const;

 private:
  struct Source {
    FeatureReader reader;
    /// A categorical feature needs no search.
    std::variant<std::monostate, CutSearch<float>, CutSearch<double>> search;
    int plane;
    bool wide;
    /// The first feature of a strip of neighbours in memory that has this one, or -1 if none does.
    Index strip = -1;
    Index strip_width = 0;
  };

  class Block;

  template <class Real>
  void find_strips();

  std::vector<Source> sources_;
};

}  // namespace shardboost
