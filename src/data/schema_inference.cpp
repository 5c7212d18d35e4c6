#include "data/schema_inference.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "data/category_index.hpp"
#include "data/features.hpp"
#include "data/text.hpp"

namespace shardboost {
namespace {

/// The counted rows in each slot of a text column.
std::vector<std::int32_t> count_slots(const Cells& cells, std::size_t slots,
                                      const CountedRows& counted, ThreadPool& pool) {
  // Each part has its own counts, so it needs enough rows to be worth them.
  const Index least_rows = std::max(Index{1} << 15, 4 * static_cast<Index>(slots));
  const Index parts = std::clamp<Index>(cells.rows() / least_rows, 1, pool.size());
  std::vector<std::vector<std::int32_t>> counts(static_cast<std::size_t>(parts));
  pool.run(parts, [&](Index part, int) {
    std::vector<std::int32_t> own(slots);
    const Range rows = even_part(cells.rows(), parts, part);
    for (Index row = rows.begin; row < rows.end; ++row) {
      own[cells.slot_at(row)] += counted.has(row) ? 1 : 0;
    }
    counts[static_cast<std::size_t>(part)] = std::move(own);
  });
  for (std::size_t part = 1; part < counts.size(); ++part) {
    for (std::size_t slot = 0; slot < slots; ++slot) counts[0][slot] += counts[part][slot];
  }
  return std::move(counts[0]);
}

std::vector<std::string> find_categories(const Column& column, const CountedRows& counted,
                                         ThreadPool& pool) {
  const Cells cells(column, counted.table_rows(), "column", CellError::Source::data);
  check_utf8(cells, column);
  const auto slot_rows = count_slots(cells, column.categories.size() + 1, counted, pool);
  std::vector<CategoryCount> counts;
  for (std::size_t slot = 1; slot < slot_rows.size(); ++slot) {
    const std::string& name = column.categories[slot - 1];
    if (slot_rows[slot] > 0 && !name.empty()) counts.push_back({name, slot_rows[slot]});
  }
  counts = merge_categories(counts);

  constexpr int most = max_feature_bins - 1;
  if (std::ssize(counts) > most) {
    std::ranges::nth_element(counts, counts.begin() + most, [](const auto& a, const auto& b) {
      return a.rows != b.rows ? a.rows > b.rows : a.name < b.name;
    });
    counts.resize(most);
  }
  std::vector<std::string> categories;
  categories.reserve(counts.size());
  for (const CategoryCount& count : counts) categories.emplace_back(count.name);
  std::ranges::sort(categories);
  return categories;
}

void check_name(std::string_view name) {
  if (is_utf8(name)) return;
  throw InputError("the column name " + quote(name) + " is not UTF-8; save the data as UTF-8");
}

}  // namespace

Schema infer_schema(const LabelledTable& data, const CountedRows& counted, ThreadPool& pool) {
  const Table& table = data.features;
  if (table.columns.empty()) {
    throw InputError("the data has no feature columns; give at least one besides the target");
  }
  check_name(data.target.name);
  Schema schema{.features = {},
                .named = table.named,
                .target = data.target.name,
                .classes = counted.labels().classes(),
                .numeric_classes = counted.labels().numeric_classes(),
                .offset = counted.labels().offset_name()};
  std::unordered_set<std::string_view> names;
  for (const Column& column : table.columns) {
    Feature feature{.name = table.named ? column.name : fmt::format("f{}", schema.features.size()),
                    .categorical = column.type == ColumnType::category,
                    .dates = column.dates};
    check_name(feature.name);
    if (table.named && !names.insert(column.name).second) refuse_duplicate(column.name);
    if (feature.categorical) feature.categories = find_categories(column, counted, pool);
    schema.features.push_back(std::move(feature));
  }
  return schema;
}

}  // namespace shardboost
