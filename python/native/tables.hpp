#pragma once

#include <nanobind/nanobind.h>

#include <optional>
#include <string>
#include <vector>

#include "shardboost/table.hpp"

/// Views of numpy arrays, in place. Each table keeps the arrays that it views alive.
namespace shardboost::python {

/// A one-dimensional array of float32, of float64, or of int32 positions in `categories`.
struct ArrayColumn {
  std::string name;
  nanobind::object values;
  std::vector<std::string> categories;
};

/// Unnamed columns, from a two-dimensional array of float32 or float64.
Table view_matrix(nanobind::handle matrix);

Table view_columns(Index rows, const std::vector<ArrayColumn>& columns);

LabelledTable view_labelled(const Table& features, const ArrayColumn& target,
                            const std::optional<ArrayColumn>& weight,
                            const std::optional<ArrayColumn>& offset,
                            const std::optional<ArrayColumn>& query);

}  // namespace shardboost::python
