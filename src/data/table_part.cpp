#include "data/table_part.hpp"

#include <optional>

#include "shardboost/table.hpp"

namespace shardboost {

void TablePart::check(FunctionRef<void()> look) const {
  struct Finding {
    CellError::Source source{};
    Index row = 0;
    std::string column;
    std::string problem;
  };
  std::optional<Finding> first;
  try {
    look();
  } catch (const CellError& error) {
    first = {error.source, own().begin + error.row, error.column, error.problem};
  }
  if (!peers_.any(first.has_value())) return;

  peers_.trade(
      [&](Message& out) {
        out.put(first.has_value());
        if (first) out.put(first->source, first->row, first->column, first->problem);
      },
      [&](int /*rank*/, Message& in) {
        if (!in.next<bool>()) return;
        Finding other;
        in.take(other.source, other.row, other.column, other.problem);
        if (!first || other.row < first->row) first = std::move(other);
      });
  const Finding found = first.value_or(Finding());
  throw CellError(found.source, found.row, found.column, found.problem);
}

}  // namespace shardboost
