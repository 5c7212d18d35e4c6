#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "shardboost/table.hpp"

namespace shardboost {

/// One fold's rows, counted from 0. A row that `train` lists twice counts twice.
struct RowSplit {
  std::vector<Index> train;
  std::vector<Index> test;
};

/// How cross-validation divides the rows. The rows of a ranking query always stay together.
/// At most one of `group`, `time`, `column` and `splits` may be given; the columns are borrowed,
/// and have a value for each row of the data.
struct Folds {
  enum class Method : std::uint8_t {
    automatic,   ///< Stratified for classes, else shuffled.
    shuffled,    ///< By the parameters' seed.
    stratified,  ///< Shuffled, with each class spread evenly.
    modulo,      ///< Row, query or group number n is tested by fold n % count.
  };

  static constexpr int default_count = 5;

  /// Reads `auto`, `shuffled`, `stratified` or `modulo`.
  static Method parse_method(std::string_view name);
  static std::string_view method_name(Method method);

  /// Unset: as many as `column` or `splits` has, or else `default_count`.
  std::optional<int> count = std::nullopt;
  Method method = Method::automatic;
  /// Shuffles afresh this many times, for `count * repeats` folds.
  int repeats = 1;
  /// Rows with the same value stay in one fold.
  std::optional<Column> group = std::nullopt;
  /// Each fold tests a period, and trains on the rows before it. Equal times stay together.
  std::optional<Column> time = std::nullopt;
  /// In the units of `time`: a fold does not train on rows this close to the start of its period.
  double gap = 0;
  /// Names the fold that tests each row. Folds are in the order of their names; -1 names none.
  std::optional<Column> column = std::nullopt;
  /// The folds themselves. Among several processes, each gives those of the whole table.
  std::vector<RowSplit> splits = {};
};

}  // namespace shardboost
