#include "data/category_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <utility>

#include "data/category_index.hpp"
#include "data/text.hpp"

namespace shardboost {
namespace {

/// Whole numbers in this range are looked up directly. It starts below 0 for labels such as -1.
constexpr int direct_first = -128;
constexpr int direct_end = 1 << 16;

template <class T>
bool is_long(T number) {
  return std::abs(static_cast<double>(number)) >= 0x1p53;
}

/// Whether rounding the text to `number` may have dropped digits of an id.
template <class T>
bool loses_digits(std::string_view text, T number) {
  if (std::abs(number) < std::ldexp(T{1}, std::numeric_limits<T>::digits)) return false;
  return decimal_key(text) != decimal_key(number_text(number));
}

template <class T>
void refuse_rounded_ids(const Cells& cells, const std::map<T, std::string_view>& rounded) {
  if (rounded.empty()) return;
  for (Index row = 0; row < cells.rows(); ++row) {
    const T number = cells.at<T>(row);
    const auto found = std::isnan(number) ? rounded.end() : rounded.find(number);
    if (found == rounded.end()) continue;
    throw cells.error(row, fmt::format("is the floating-point number {}, which has too few digits "
                                       "to tell whether it was {}; give the column as text",
                                       number_text(number), quote(found->second)));
  }
}

}  // namespace

CategoryReader::CategoryReader(Cells cells, const Column& column,
                               const std::vector<std::string>& categories)
    : cells_(std::move(cells)) {
  if (column.type == ColumnType::float32) {
    index_numbers<float>(categories);
  } else if (column.type != ColumnType::category) {
    index_numbers<double>(categories);
    if (column.type == ColumnType::int64) index_long_integers<std::int64_t>(categories);
    if (column.type == ColumnType::uint64) index_long_integers<std::uint64_t>(categories);
  } else {
    check_utf8(cells_, column);
    const CategoryIndex index(categories);
    direct_codes_.reserve(column.categories.size() + 1);
    direct_codes_.push_back(0);
    for (const std::string& entry : column.categories) direct_codes_.push_back(index.find(entry));
  }
}

template <class T>
void CategoryReader::index_numbers(const std::vector<std::string>& categories) {
  std::map<T, std::uint16_t> sole_codes;
  std::map<T, std::string_view> rounded;
  for (std::size_t position = 0; position < categories.size(); ++position) {
    const auto number = parse_number<T>(boolean_as_number(categories[position]));
    if (!number || std::isnan(*number)) continue;
    if (loses_digits(categories[position], *number)) rounded.emplace(*number, categories[position]);
    const auto [place, is_new] = sole_codes.emplace(*number, position + 1);
    if (!is_new) place->second = 0;
  }
  if (cells_.type() == ColumnType::float32 || cells_.type() == ColumnType::float64) {
    refuse_rounded_ids(cells_, rounded);
  }

  const CategoryIndex index(categories);
  for (const auto& [number, sole_code] : sole_codes) {
    // Where several categories round to one number, it means the one that is spelt as it prints.
    const std::uint16_t code = sole_code != 0 ? sole_code : index.find(number_text(number));
    numbers_.push_back(number);
    number_codes_.push_back(code);
    if (number >= direct_first && number < direct_end && number == std::trunc(number)) {
      direct_codes_.resize(static_cast<std::size_t>(number - direct_first) + 1);
      direct_codes_.back() = code;
    }
  }
}

template <class T>
void CategoryReader::index_long_integers(const std::vector<std::string>& categories) {
  for (std::size_t position = 0; position < categories.size(); ++position) {
    const auto number = parse_number<T>(category_key(categories[position]));
    if (number && is_long(*number)) long_codes_.emplace(*number, position + 1);
  }
}

std::uint16_t CategoryReader::search(double number) const {
  const auto found = std::ranges::lower_bound(numbers_, number);
  if (found == numbers_.end() || *found != number) return 0;
  return number_codes_[static_cast<std::size_t>(found - numbers_.begin())];
}

template <class T>
void CategoryReader::read_numbers(Range rows, std::uint16_t* out) const {
  const std::uint16_t* const codes = direct_codes_.data();
  using Number = std::conditional_t<std::is_integral_v<T>, double, T>;
  const auto end = static_cast<Number>(direct_first + std::ssize(direct_codes_));
  cells_.transform<T>(rows, out, [this, codes, end](T cell) -> std::uint16_t {
    const auto number = static_cast<Number>(cell);
    if (number >= direct_first && number < end) {
      const auto whole = static_cast<std::int32_t>(number);
      if (static_cast<Number>(whole) == number) return codes[whole - direct_first];
    }
    if constexpr (std::is_integral_v<T> && sizeof(T) == sizeof(std::uint64_t)) {
      if (is_long(cell)) {
        const auto found = long_codes_.find(static_cast<std::uint64_t>(cell));
        return found == long_codes_.end() ? 0 : found->second;
      }
    }
    return search(number);
  });
}

void CategoryReader::read(Range rows, std::uint16_t* out) const {
  if (cells_.type() != ColumnType::category) {
    with_stored_type(cells_.type(), [&]<class T>(T) { read_numbers<T>(rows, out); });
  } else {
    const std::uint16_t* const codes = direct_codes_.data();
    cells_.transform<std::int32_t>(
        rows, out, [this, codes](std::int32_t position) { return codes[cells_.slot(position)]; });
  }
}

}  // namespace shardboost
