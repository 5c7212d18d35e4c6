#pragma once

#include <optional>

#include "data/number_reader.hpp"
#include "shardboost/model.hpp"

/// What `PredictOptions` ask of a model, checked.
namespace shardboost {

/// All rounds, if none are chosen. Throws InputError for rounds that the model has not.
Range rounds_of(const Model& model, const std::optional<Range>& chosen);
/// The trees of those rounds.
Range trees_of(const Model& model, const std::optional<Range>& rounds);

/// Throws InputError unless an array of `size` is right for the results of `rows`.
void check_room(Index size, Index rows, Index per_row);

/// Throws InputError if the model was trained with an offset and none is given.
void check_offset_given(const Model& model, bool given);

/// The offsets of a table's rows, if it has any. Borrows the column's memory.
class OffsetReader {
 public:
  /// Throws as `check_offset_given` does, and CellError at the first offset that is not finite.
  OffsetReader(const Model& model, const std::optional<Column>& offset, Index rows);

  [[nodiscard]] bool given() const { return numbers_.has_value(); }
  /// Fills `room` and returns it; null if there are no offsets.
  const double* read(Range rows, double* room) const;

 private:
  std::optional<NumberReader> numbers_;
};

}  // namespace shardboost
