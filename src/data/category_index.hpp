#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "shardboost/runtime/config.hpp"

namespace shardboost {

/// What makes two texts of one column the same category: the text, less a fraction of zeros after
/// a whole number. So `7.0` is `7`, while `007` and `7`, or `1.1` and `1.10`, can be two.
std::string_view category_key(std::string_view text);

/// One text for all spellings of a decimal number, however many digits it has; nothing for other
/// text.
std::optional<std::string> decimal_key(std::string_view text);

/// `1` for `true` and `0` for `false`, in any case; other text as it is.
std::string_view boolean_as_number(std::string_view text);

struct CategoryCount {
  std::string_view name;
  Index rows = 0;
};

/// Joins the counts of equal categories, each under its shortest spelling. In no set order.
std::vector<CategoryCount> merge_categories(const std::vector<CategoryCount>& counts);

/// Finds values in a list of categories or classes, which it borrows.
class CategoryIndex {
 public:
  explicit CategoryIndex(const std::vector<std::string>& categories);

  /// 1 + the position of the same category or, failing that, of the only one that spells the same
  /// number; else 0, as for empty text, which is a missing value.
  [[nodiscard]] std::uint16_t find(std::string_view text) const;

 private:
  std::unordered_map<std::string_view, std::uint16_t> by_key_;
  std::unordered_map<std::string, std::uint16_t> by_number_;
};

}  // namespace shardboost
