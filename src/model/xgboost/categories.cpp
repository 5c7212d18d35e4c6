#include "model/xgboost/categories.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <optional>

#include "data/text.hpp"

namespace shardboost::xgboost {
namespace {

/// XGBoost's number for the type of a list of 64-bit integers.
constexpr int int64_type = 15;

/// Ascending; nothing unless all categories are whole numbers in their plainest spelling.
std::optional<std::vector<Index>> whole_numbers(const std::vector<std::string>& categories) {
  std::vector<Index> values;
  for (const std::string& category : categories) {
    const auto value = parse_number<Index>(category);
    if (!value || std::to_string(*value) != category) return std::nullopt;
    values.push_back(*value);
  }
  std::ranges::sort(values);
  return values.empty() ? std::nullopt : std::optional(values);
}

/// One feature's part of the member "cats".
struct Encoding {
  Json entry;
  std::vector<std::int32_t> codes;
  /// The codes, in the order in which XGBoost searches their names.
  std::vector<std::int32_t> sorted_codes;
  bool recoded = false;
};

Encoding encode_numbers(const std::vector<std::string>& categories, std::vector<Index> values) {
  Encoding encoding;
  // XGBoost takes a plain array's values as codes, so small ones are made their own.
  encoding.recoded = values.front() < 0 || values.back() >= max_feature_bins - 1;
  if (!encoding.recoded) {
    values.resize(values.back() + 1);
    std::iota(values.begin(), values.end(), 0);
  }
  for (const std::string& category : categories) {
    const auto place = std::ranges::lower_bound(values, *parse_number<Index>(category));
    encoding.codes.push_back(static_cast<std::int32_t>(place - values.begin()));
  }
  encoding.sorted_codes.resize(values.size());
  std::iota(encoding.sorted_codes.begin(), encoding.sorted_codes.end(), 0);
  encoding.entry = {{"type", int64_type}, {"values", values}};
  return encoding;
}

Encoding encode_texts(const std::vector<std::string>& categories) {
  Encoding encoding;
  encoding.recoded = !categories.empty();
  std::vector<Index> offsets(categories.empty() ? 0 : 1);
  std::vector<std::int8_t> bytes;
  for (const std::string& category : categories) {
    encoding.codes.push_back(static_cast<std::int32_t>(encoding.codes.size()));
    bytes.insert(bytes.end(), category.begin(), category.end());
    offsets.push_back(std::ssize(bytes));
  }
  // XGBoost compares bytes as signed.
  encoding.sorted_codes = encoding.codes;
  std::ranges::sort(encoding.sorted_codes, [&](std::int32_t a, std::int32_t b) {
    return std::lexicographical_compare(bytes.begin() + offsets[a], bytes.begin() + offsets[a + 1],
                                        bytes.begin() + offsets[b], bytes.begin() + offsets[b + 1]);
  });
  encoding.entry = {{"offsets", offsets}, {"values", bytes}};
  return encoding;
}

}  // namespace

std::vector<std::string> read_category_names(const Field& encoding) {
  const Field values = encoding["values"];
  std::vector<std::string> names;
  if (!encoding.has("offsets")) {
    using Limits = std::numeric_limits<Index>;
    for (Index k = 0; k < values.size(); ++k) {
      names.push_back(std::to_string(values.at(k).integer(Limits::min(), Limits::max())));
    }
    return names;
  }
  const Field offsets = encoding["offsets"];
  Index next = 0;
  for (Index k = 1; k < offsets.size(); ++k) {
    std::string& name = names.emplace_back();
    for (const Index end = offsets.at(k).integer(next, values.size()); next < end; ++next) {
      name.push_back(static_cast<char>(values.at(next).integer(-128, 255)));
    }
  }
  // Some versions count characters where they should count bytes.
  if (next != values.size()) offsets.refuse("the bounds of all bytes of the categories' names");
  return names;
}

CategoryCodes::CategoryCodes(const Schema& schema) {
  Json entries = Json::array();
  std::vector<std::int32_t> sorted_codes;
  std::vector<Index> segments{0};
  for (const Feature& feature : schema.features) {
    auto numbers = whole_numbers(feature.categories);
    Encoding encoding = numbers ? encode_numbers(feature.categories, std::move(*numbers))
                                : encode_texts(feature.categories);
    codes.push_back(std::move(encoding.codes));
    // A code has no name to give back.
    if (feature.coded) encoding = encode_texts({});
    entries.push_back(std::move(encoding.entry));
    if (encoding.recoded) recoded.push_back(feature.name);
    sorted_codes.insert(sorted_codes.end(), encoding.sorted_codes.begin(),
                        encoding.sorted_codes.end());
    segments.push_back(std::ssize(sorted_codes));
  }
  if (sorted_codes.empty()) {
    entries.clear();
    segments.clear();
  }
  member = {{"enc", entries}, {"feature_segments", segments}, {"sorted_idx", sorted_codes}};
}

}  // namespace shardboost::xgboost
