#include "input/categories.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "data/category_index.hpp"
#include "input/cell.hpp"

namespace shardboost::cli {
namespace {

/// The same for all spellings of a boolean, a date or a time.
std::string value_key(std::string_view word) {
  word = trimmed(word);
  const Cell cell = parse_cell(word);
  if (cell.kind == CellKind::boolean) return number_text(cell.value);
  const bool spelt_freely = cell.kind == CellKind::date || cell.kind == CellKind::time;
  // No trimmed word starts with a space.
  return spelt_freely ? fmt::format(" {}", cell.value) : std::string(word);
}

}  // namespace

std::vector<bool> respell(std::vector<std::string>& categories,
                          const std::vector<std::string>& known) {
  const std::unordered_set<std::string_view> spellings(known.begin(), known.end());
  std::unordered_map<std::string, std::string_view> by_value;
  for (const std::string& word : known) by_value.try_emplace(value_key(word), word);

  const CategoryIndex index(known);
  std::vector<bool> matches;
  for (std::string& word : categories) {
    if (!spellings.contains(word)) {
      if (const auto same = by_value.find(value_key(word)); same != by_value.end()) {
        word = same->second;
      }
    }
    matches.push_back(index.find(word) != 0);
  }
  return matches;
}

void unify_booleans(std::vector<std::string>& categories, const std::vector<std::string>& all) {
  for (std::string& word : categories) {
    if (parse_cell(word).kind != CellKind::boolean) continue;
    word = *std::ranges::find(all, lower_case(word), lower_case);
  }
}

}  // namespace shardboost::cli
