#include "data/schema_inference.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <list>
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

std::vector<CategoryCount> count_own_categories(const Column& column, const CountedRows& counted,
                                                ThreadPool& pool) {
  if (column.type != ColumnType::category) return {};
  const Cells cells(column, counted.table_rows(), "column", CellError::Source::data);
  check_utf8(cells, column);
  const auto slot_rows = count_slots(cells, column.categories.size() + 1, counted, pool);
  std::vector<CategoryCount> counts;
  for (std::size_t slot = 1; slot < slot_rows.size(); ++slot) {
    const std::string& name = column.categories[slot - 1];
    if (slot_rows[slot] > 0 && !name.empty()) counts.push_back({name, slot_rows[slot]});
  }
  return counts;
}

std::vector<std::string> find_categories(const Column& column, const CountedRows& counted,
                                         ThreadPool& pool) {
  std::vector<CategoryCount> counts;
  counted.part().check([&] { counts = count_own_categories(column, counted, pool); });
  std::list<std::string> other_names;
  counted.part().peers().trade(
      [&](Message& out) {
        out.put(counts.size());
        for (const auto& [name, rows] : counts) out.put(std::string(name), rows);
      },
      [&](int /*rank*/, Message& in) {
        for (auto left = in.next<std::size_t>(); left > 0; --left) {
          other_names.push_back(in.next<std::string>());
          counts.push_back({other_names.back(), in.next<Index>()});
        }
      });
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

void require_same_columns(const LabelledTable& data, const Peers& peers) {
  if (peers.alone()) return;
  const Table& table = data.features;
  std::vector<Fact> facts{{"the number of features", std::to_string(table.columns.size())},
                          {"the table", table.named ? "with names" : "a plain array"},
                          {"the target's name", quote(data.target.name)},
                          {"the offset's name", quote(data.offset ? data.offset->name : "")}};
  for (std::size_t k = 0; table.named && k < table.columns.size(); ++k) {
    facts.push_back({fmt::format("column {}", k), '"' + table.columns[k].name + '"'});
  }
  peers.require_same(facts);
}

bool has_any_value(const Column& column, Index rows) {
  std::vector<double> entries;
  entries.reserve(column.categories.size());
  for (const std::string& entry : column.categories) entries.push_back(entry.empty() ? NAN : 0);
  const NumberReader values(Cells(column, rows, "column", CellError::Source::data), entries);
  for (Index row = 0; row < rows; ++row) {
    if (!std::isnan(values.at(row))) return true;
  }
  return false;
}

/// Processes may disagree on a column of which some have only missing values, or no rows.
std::vector<bool> find_text_columns(const Table& table, const Peers& peers) {
  std::vector<int> votes;
  votes.reserve(table.columns.size());
  for (const Column& column : table.columns) votes.push_back(column.type == ColumnType::category);
  peers.all_reduce(votes, ReduceOp::sum);
  std::vector<bool> is_text;
  for (const Column& column : table.columns) {
    const int text_votes = votes[is_text.size()];
    is_text.push_back(text_votes > 0);
    if (text_votes == 0 || text_votes == peers.size()) continue;
    const bool filled = has_any_value(column, table.rows);
    const bool text = column.type == ColumnType::category;
    is_text.back() = !peers.any(filled && !text);
    if (is_text.back() || !peers.any(filled && text)) continue;
    throw InputError(
        fmt::format("the column {} is text on some ranks and numbers on others; give it one type",
                    quote(column.name)));
  }
  return is_text;
}

}  // namespace

Schema infer_schema(const LabelledTable& data, const CountedRows& counted, ThreadPool& pool) {
  const Table& table = data.features;
  require_same_columns(data, counted.part().peers());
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
  const std::vector<bool> is_text = find_text_columns(table, counted.part().peers());
  std::vector<int> dates;
  dates.reserve(table.columns.size());
  for (const Column& column : table.columns) dates.push_back(column.dates ? 1 : 0);
  counted.part().peers().all_reduce(dates, ReduceOp::max);
  std::unordered_set<std::string_view> names;
  for (const Column& column : table.columns) {
    Feature feature{.name = table.named ? column.name : fmt::format("f{}", schema.features.size()),
                    .categorical = is_text[schema.features.size()],
                    .dates = dates[schema.features.size()] != 0};
    check_name(feature.name);
    if (table.named && !names.insert(column.name).second) refuse_duplicate(column.name);
    if (feature.categorical) feature.categories = find_categories(column, counted, pool);
    schema.features.push_back(std::move(feature));
  }
  return schema;
}

}  // namespace shardboost
