#pragma once

#include <cstdint>
#include <memory>
#include <variant>
#include <vector>

#include "data/bin_map.hpp"
#include "data/cut_search.hpp"
#include "data/features.hpp"
#include "data/look_ahead.hpp"

namespace shardboost {

class GpuBinner;

/// Bins the rows of one table, on any number of threads at once.
class Binner {
 public:
  Binner(const BinMap& map, std::vector<FeatureReader> readers);

  [[nodiscard]] Index features() const { return std::ssize(sources_); }
  [[nodiscard]] Range planes_of(Range features) const;

  /// Writes a byte a row for each plane of some features, the planes `pitch` bytes apart. `more` is
  /// how many of the rows after these the calling thread will bin next.
  void bin(Range features, Range rows, std::uint8_t* out, Index pitch, Index more = 0) const;

  /// Null unless the table is on a GPU. `bin` then fetches bins from there.
  [[nodiscard]] GpuBinner* on_gpu() const { return gpu_.get(); }

 private:
  /// For a sparse column with so few entries that they are best searched for one by one.
  struct EntrySearch {
    std::vector<double> cuts;
    int absent_bin;
  };

  struct Source {
    /// A categorical feature needs no search.
    std::variant<std::monostate, CutSearch<float>, CutSearch<double>, EntrySearch> search;
    int plane;
    bool wide;
    /// Its place in `groups_`.
    Index group = 0;
    /// The first feature of a strip of neighbours in memory that has this one, or -1 if none does.
    Index strip = -1;
    Index strip_width = 0;
    Index place_in_strip = 0;
  };

  /// Features whose values are fetched from memory together.
  struct Group {
    Index end;
    Band band;
  };

  class Block;

  [[nodiscard]] Band band_of(Index feature) const;
  void find_groups();
  void find_strips(Range group);

  /// Apart from the sources, which every block goes through and which should fit the cache.
  std::vector<FeatureReader> readers_;
  std::vector<Source> sources_;
  std::vector<Group> groups_;
  std::shared_ptr<GpuBinner> gpu_;
};

}  // namespace shardboost
