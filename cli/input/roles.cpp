#include "input/roles.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "input/categories.hpp"
#include "input/column_kind.hpp"
#include "input/features.hpp"
#include "output/text.hpp"

namespace shardboost::cli {
namespace {

bool is_text(const Column& column) { return column.type == ColumnType::category; }

std::set<std::string> resolve_lists(const DataFiles& files, const std::vector<std::string>& lists) {
  const std::vector<std::string> names = files.resolve_lists(lists);
  return {names.begin(), names.end()};
}

void require_rows(const DataFiles& files, const Table& table) {
  if (table.rows == 0) throw InputError(files.description() + ": the table has no rows");
}

/// A role besides those of the features and the target.
struct Role {
  std::string_view flag;
  std::optional<std::string> ColumnRoles::* name;
  /// Names are read as text, which keeps long ids apart.
  Reading reading;
  std::optional<Column>& (*column)(LabelledFiles&);
};

constexpr std::array<Role, 6> other_roles{{
    {"--weight", &ColumnRoles::weight, Reading::number,
     [](LabelledFiles& files) -> auto& { return files.data.weight; }},
    {"--offset", &ColumnRoles::offset, Reading::number,
     [](LabelledFiles& files) -> auto& { return files.data.offset; }},
    {"--query", &ColumnRoles::query, Reading::text,
     [](LabelledFiles& files) -> auto& { return files.data.query; }},
    {"--group", &ColumnRoles::group, Reading::text,
     [](LabelledFiles& files) -> auto& { return files.group; }},
    {"--time", &ColumnRoles::time, Reading::number,
     [](LabelledFiles& files) -> auto& { return files.time; }},
    {"--fold-column", &ColumnRoles::fold, Reading::text,
     [](LabelledFiles& files) -> auto& { return files.fold; }},
}};

/// The flag that names each column that is not a feature.
std::map<std::string, std::string_view> set_aside(const DataFiles& files,
                                                  const ColumnRoles& roles) {
  std::map<std::string, std::string_view> flags;
  const auto add = [&](const std::string& name, std::string_view flag) {
    const auto [place, is_new] = flags.emplace(name, flag);
    if (is_new) return;
    throw InputError(fmt::format("the column {} is named by both {} and {}; it can have one role",
                                 quote(name), place->second, flag));
  };
  add(files.resolve(roles.target), "--target");
  for (const Role& role : other_roles) {
    if (const auto& name = roles.*role.name) add(files.resolve(*name), role.flag);
  }
  for (const std::string& name : resolve_lists(files, roles.drop)) add(name, "--drop");
  return flags;
}

/// `requests` has the features and then the target; the other roles that are named follow them.
LabelledFiles read_labelled(DataFiles& files, std::vector<ColumnRequest> requests,
                            const ColumnRoles& roles, ThreadPool& pool, Console& console) {
  const Index features = std::ssize(requests) - 1;
  for (const Role& role : other_roles) {
    if (const auto& name = roles.*role.name)
      requests.push_back({files.resolve(*name), role.reading});
  }
  LoadedTable loaded = files.read(requests, pool, console);
  require_rows(files, loaded.table);

  auto next = loaded.table.columns.begin() + features;
  LabelledFiles labelled{{.features = {}, .target = std::move(*next++)}, std::move(loaded.places)};
  unify_booleans(labelled.data.target.categories);
  for (const Role& role : other_roles) {
    if (roles.*role.name) role.column(labelled) = std::move(*next++);
  }
  loaded.table.columns.resize(features);
  labelled.data.features = std::move(loaded.table);
  return labelled;
}

}  // namespace

TableReader::TableReader(int threads, Console& console) : pool_(threads), console_(console) {}

std::vector<ColumnRequest> TableReader::feature_requests(const DataFiles& files,
                                                         const ColumnRoles& roles,
                                                         const std::set<std::string>& categorical) {
  const auto not_features = set_aside(files, roles);
  std::vector<ColumnRequest> requests;
  for (std::size_t position = 0; position < files.names().size(); ++position) {
    const std::string& name = files.names()[position];
    if (not_features.contains(name)) continue;
    if (name.empty()) {
      console_.warning(fmt::format("column {} has no name and is left out", position + 1));
    } else {
      requests.push_back({name, categorical.contains(name) ? Reading::text : Reading::automatic});
    }
  }
  if (requests.empty()) throw InputError(files.description() + ": no column is left to learn from");
  return requests;
}

LabelledFiles TableReader::for_training(const std::vector<std::string>& paths,
                                        const ColumnRoles& roles) {
  DataFiles files(paths, BareRows::skip);
  files.require_same_columns();
  const std::set<std::string> categorical = resolve_lists(files, roles.categorical);
  std::vector<ColumnRequest> requests = feature_requests(files, roles, categorical);
  const std::string& target = files.resolve(roles.target);
  requests.push_back({target, categorical.contains(target) ? Reading::text : Reading::label});
  LabelledFiles training = read_labelled(files, requests, roles, pool_, console_);

  for (std::size_t position = 0; position < requests.size(); ++position) {
    const std::vector<Column>& features = training.data.features.columns;
    if (requests[position].reading == Reading::text) continue;
    warn_of_doubtful_text(position < features.size() ? features[position] : training.data.target);
  }
  for (const std::string& label : training.data.target.categories) {
    if (parse_cell(label).kind != CellKind::missing || lower_case(label) == "none") continue;
    console_.warning(fmt::format("{} in the target {} is read as a class, not as a missing label",
                                 quote(label), quote(training.data.target.name)));
  }
  describe(files, training.data.features, console_);
  return training;
}

LabelledFiles TableReader::for_validation(const std::vector<std::string>& paths,
                                          const LabelledTable& training) {
  DataFiles files(paths, BareRows::skip);
  const std::vector<Column>& features = training.features.columns;
  std::vector<ColumnRequest> requests;
  requests.reserve(features.size() + 2);
  for (const Column& column : features) {
    requests.push_back({column.name, reading_of(is_text(column))});
  }
  requests.push_back({training.target.name, reading_of(is_text(training.target))});
  ColumnRoles roles;
  if (training.offset) roles.offset = training.offset->name;
  if (training.query) roles.query = training.query->name;
  if (training.weight && files.has(training.weight->name)) roles.weight = training.weight->name;
  if (training.weight && !roles.weight) {
    console_.warning(fmt::format("{}: there is no column {}, so its rows count equally",
                                 files.description(), quote(training.weight->name)));
  }

  LabelledFiles validation = read_labelled(files, std::move(requests), roles, pool_, console_);
  for (std::size_t feature = 0; feature < features.size(); ++feature) {
    match_categories(validation.data.features.columns[feature], features[feature].categories,
                     console_);
  }
  respell(validation.data.target.categories, training.target.categories);
  describe(files, validation.data.features, console_);
  return validation;
}

void TableReader::warn_of_doubtful_text(const Column& column) {
  if (!resembles_numbers(column.categories)) return;
  console_.warning(fmt::format(
      "the column {} is read as text, though its values look like numbers ({}); leave only "
      "numbers in it, or confirm with --categorical {}",
      quote(column.name), quote_some(column.categories), shell_word(column.name)));
}

}  // namespace shardboost::cli
