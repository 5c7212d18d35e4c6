#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "shardboost/table.hpp"

/// Tables over what Python holds. Each keeps alive the memory that it views.
namespace shardboost::python {

struct HeldColumn {
  Column column;
  Index rows = 0;
  std::shared_ptr<const void> storage;

  /// Throws InputError unless it has a value for each of the table's rows.
  [[nodiscard]] const Column& for_rows(Index table_rows) const;
};

using MaybeColumn = std::optional<HeldColumn>;

/// To be used while `column` lives.
inline std::optional<Column> for_rows(const MaybeColumn& column, Index rows) {
  return column ? std::optional(column->for_rows(rows)) : std::nullopt;
}

/// Keeps several things alive together.
using Storages = std::vector<std::shared_ptr<const void>>;

}  // namespace shardboost::python
