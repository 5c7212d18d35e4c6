#pragma once

#include <list>
#include <memory>
#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include "data/table_part.hpp"
#include "shardboost/table.hpp"

/// The columns of a table that are not features, when several processes each have some of its rows.
namespace shardboost {

/// How processes hold such columns.
struct Sharing {
  Peers peers{};
  /// Each gets the rows of all, as folds and queries need; else each keeps only its own.
  bool whole = false;
};

/// Gives a column the same type and dictionary on all processes, so that values compare across
/// them. A lone process's columns stay as they are. All must make the same calls.
class ColumnSharer {
 public:
  ColumnSharer(Sharing sharing, Index own_rows, CellError::Source source);

  /// This process's place in the table.
  [[nodiscard]] const TablePart& part() const { return part_; }
  /// The same for the columns that it returns.
  [[nodiscard]] const TablePart& held() const { return held_; }
  /// Keeps those columns' memory alive.
  [[nodiscard]] std::shared_ptr<const void> storage() const { return storage_; }

  /// The result lives as long as both this and the argument.
  const Column& share(const Column& own, std::string_view role);
  /// Null if the column is absent, which it must be everywhere.
  const Column* share(const std::optional<Column>& own, std::string_view role);

 private:
  using Values = std::variant<std::vector<std::int32_t>, std::vector<float>, std::vector<double>>;

  [[nodiscard]] ColumnType common_type(const Column& own, std::string_view role) const;
  template <class T>
  void keep(std::vector<T> values, Column& column);

  bool whole_;
  CellError::Source source_;
  TablePart part_;
  TablePart held_;
  std::list<Column> columns_;
  std::shared_ptr<std::list<Values>> storage_ = std::make_shared<std::list<Values>>();
};

/// Extends a dictionary to the entries of all processes, in the order in which they first come, and
/// returns the new position of each of the old ones.
std::vector<std::int32_t> share_dictionary(std::vector<std::string>& entries, const Peers& peers);

}  // namespace shardboost
