#include "model/request.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace shardboost {

Range rounds_of(const Model& model, const std::optional<Range>& chosen) {
  const Range rounds = chosen.value_or(Range{0, model.rounds()});
  if (rounds.begin >= 0 && rounds.begin <= rounds.end && rounds.end <= model.rounds()) {
    return rounds;
  }
  throw InputError(
      fmt::format("cannot use the rounds from {} up to {}: the model's run from 0 up to {}",
                  rounds.begin, rounds.end, model.rounds()));
}

Range trees_of(const Model& model, const std::optional<Range>& rounds) {
  const Range checked = rounds_of(model, rounds);
  return {checked.begin * model.outputs(), checked.end * model.outputs()};
}

void check_room(Index size, Index rows, Index per_row) {
  if (size == rows * per_row) return;
  throw InputError(fmt::format("the output has room for {} values, but there are {} rows of {}",
                               size, rows, per_row));
}

void check_offset_given(const Model& model, bool given) {
  if (given || !model.schema.offset) return;
  throw InputError(
      "the model was trained with an offset; give one for each row, or zeros for none");
}

OffsetReader::OffsetReader(const Model& model, const std::optional<Column>& offset, Index rows) {
  check_offset_given(model, offset.has_value());
  if (!offset) return;
  const NumberReader& numbers =
      numbers_.emplace(Cells(*offset, rows, "offset", CellError::Source::data), *offset);
  std::array<double, 1024> room;
  for (Index first = 0; first < rows; first += std::ssize(room)) {
    const Index count = std::min(std::ssize(room), rows - first);
    numbers.read({first, first + count}, room.data());
    for (Index k = 0; k < count; ++k) {
      if (std::isfinite(room[k])) continue;
      throw numbers.cells().error(
          first + k, std::isnan(room[k]) ? "is missing or not a number; fill it in, with 0 for none"
                                         : "is infinite; give a finite number");
    }
  }
}

const double* OffsetReader::read(Range rows, double* room) const {
  if (!numbers_) return nullptr;
  numbers_->read(rows, room);
  return room;
}

}  // namespace shardboost
