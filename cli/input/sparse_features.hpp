#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "input/libsvm_text.hpp"
#include "input/row_places.hpp"
#include "output/console.hpp"
#include "runtime/cluster/peers.hpp"
#include "shardboost/table.hpp"

namespace shardboost::cli {

/// Which LibSVM index each feature has.
class SparseFeatures {
 public:
  /// For training. Index k becomes the feature `fk`, so it does not matter where the file starts.
  static SparseFeatures of(const SparseRows& rows, const Peers& peers);
  /// Those of a model. Names such as `f7` give the indices, unless they were made up or there is a
  /// `first_index`. Else the indices count up from that, or from where the first rows show.
  SparseFeatures(std::vector<std::string> names, bool named, std::optional<int> first_index);

  /// Turns the indices into positions among the features. Throws InputError, with the line, if they
  /// count up and one is outside them; otherwise leaves out those that are no feature's. The rows
  /// start at `first_row` of the places.
  void renumber(SparseRows& rows, const RowPlaces& places, Index first_row = 0);
  /// Copies some renumbered rows.
  [[nodiscard]] Table table(const SparseRows& rows, Range range) const;
  /// Silent if nothing was left out.
  void warn_of_left_out(Console& console) const;

 private:
  void find_first_index(const SparseRows& rows, const RowPlaces& places);
  void count_up(SparseRows& rows, const RowPlaces& places, Index first_row) const;
  void look_up(SparseRows& rows);

  std::vector<std::string> names_;
  /// Empty if the indices count up.
  std::unordered_map<std::int32_t, std::int32_t> positions_;
  std::optional<int> first_index_;
  Index left_out_ = 0;
  std::int32_t first_left_out_ = 0;
};

}  // namespace shardboost::cli
