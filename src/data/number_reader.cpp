#include "data/number_reader.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "data/text.hpp"

namespace shardboost {
namespace {

constexpr double missing = std::numeric_limits<double>::quiet_NaN();

std::vector<double> parse_entries(const Column& column) {
  std::vector<double> values;
  values.reserve(column.categories.size());
  for (const std::string& entry : column.categories) {
    values.push_back(parse_cell(entry).value_or(missing));
  }
  return values;
}

}  // namespace

std::optional<double> parse_cell(std::string_view text) {
  constexpr std::array<std::string_view, 7> marks{"", "NA", "N/A", "n/a", "#N/A", "null", "NULL"};
  if (std::ranges::count(marks, trimmed(text)) != 0) return missing;
  return parse_number<double>(text);
}

NumberReader::NumberReader(Cells cells, const Column& column)
    : NumberReader(std::move(cells), parse_entries(column)) {}

NumberReader::NumberReader(Cells cells, const std::vector<double>& entry_values)
    : cells_(std::move(cells)), slot_values_(entry_values.size() + 1, missing) {
  std::ranges::copy(entry_values, slot_values_.begin() + 1);
}

template <class Body>
auto NumberReader::visit(Body body) const {
  if (cells_.type() != ColumnType::category) {
    return with_stored_type(cells_.type(), [&]<class T>(T stored) {
      // Long integers round once, to a double, also on their way to a float.
      using Number = std::conditional_t<fits_float<T>, float, double>;
      return body(stored, [](T value) { return static_cast<Number>(value); });
    });
  }
  return body(std::int32_t{},
              [this](std::int32_t position) { return slot_values_[cells_.slot(position)]; });
}

template <class Out>
void NumberReader::read_as(Range rows, Out* out) const {
  visit([&]<class T>(T, auto value) {
    cells_.transform<T>(rows, out, [value](T cell) { return static_cast<Out>(value(cell)); });
  });
}

double NumberReader::at(Index row) const {
  return visit([&]<class T>(T, auto value) -> double { return value(cells_.at<T>(row)); });
}

void NumberReader::read(Range rows, float* out) const { read_as(rows, out); }

void NumberReader::read(Range rows, double* out) const { read_as(rows, out); }

void NumberReader::gather(Span<const Index> rows, double* out) const {
  visit([&]<class T>(T, auto value) {
    for (Index i = 0; i < rows.size(); ++i) out[i] = value(cells_.at<T>(rows[i]));
  });
}

}  // namespace shardboost
