#include "input/roles.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "input/categories.hpp"
#include "input/column_kind.hpp"
#include "input/features.hpp"
#include "output/text.hpp"

namespace shardboost::cli {
namespace {

bool is_text(const Column& column) { return column.type == ColumnType::category; }

/// A name that has a comma in it is taken whole.
std::set<std::string> resolve_lists(const DataFiles& files, const std::vector<std::string>& lists) {
  std::set<std::string> names;
  for (const std::string& list : lists) {
    std::istringstream items(list);
    const char separator = files.has(list) ? '\0' : ',';
    for (std::string name; std::getline(items, name, separator);) names.insert(files.resolve(name));
  }
  return names;
}

void require_rows(const DataFiles& files, const Table& table) {
  if (table.rows == 0) throw InputError(files.description() + ": the table has no rows");
}

/// The columns are the features, the target, and the weight if there is one.
LabelledFiles split_off_labels(LoadedTable loaded, bool weighted) {
  const auto take_last = [&] {
    Column column = std::move(loaded.table.columns.back());
    loaded.table.columns.pop_back();
    return column;
  };
  std::optional<Column> weight;
  if (weighted) weight = take_last();
  Column target = take_last();
  unify_booleans(target.categories);
  return {{std::move(loaded.table), std::move(target), std::move(weight)},
          std::move(loaded.places)};
}

}  // namespace

TableReader::TableReader(int threads, Console& console) : pool_(threads), console_(console) {}

std::vector<ColumnRequest> TableReader::training_requests(const DataFiles& files,
                                                          const ColumnRoles& roles) {
  const std::string& target = files.resolve(roles.target);
  const std::set<std::string> categorical = resolve_lists(files, roles.categorical);
  std::set<std::string> not_features = resolve_lists(files, roles.drop);
  const auto set_aside = [&](const std::string& name) {
    if (not_features.insert(name).second) return;
    throw InputError(fmt::format(
        "the column {} is named by more than one of --target, --weight and --drop", quote(name)));
  };
  set_aside(target);
  if (roles.weight) set_aside(files.resolve(*roles.weight));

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
  requests.push_back({target, categorical.contains(target) ? Reading::text : Reading::label});
  if (roles.weight) requests.push_back({files.resolve(*roles.weight), Reading::number});
  return requests;
}

LabelledFiles TableReader::for_training(const std::vector<std::string>& paths,
                                        const ColumnRoles& roles) {
  DataFiles files(paths, BareRows::skip);
  files.require_same_columns();
  const std::vector<ColumnRequest> requests = training_requests(files, roles);
  LoadedTable loaded = files.read(requests, pool_, console_);
  require_rows(files, loaded.table);
  warn_of_doubtful_text(loaded, requests);

  LabelledFiles training = split_off_labels(std::move(loaded), roles.weight.has_value());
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
  const bool weighted = training.weight && files.has(training.weight->name);
  if (weighted) requests.push_back({training.weight->name, Reading::number});
  if (training.weight && !weighted) {
    console_.warning(fmt::format("{}: there is no column {}, so its rows count equally",
                                 files.description(), quote(training.weight->name)));
  }

  LabelledFiles validation = split_off_labels(files.read(requests, pool_, console_), weighted);
  require_rows(files, validation.data.features);
  for (std::size_t feature = 0; feature < features.size(); ++feature) {
    match_categories(validation.data.features.columns[feature], features[feature].categories,
                     console_);
  }
  respell(validation.data.target.categories, training.target.categories);
  describe(files, validation.data.features, console_);
  return validation;
}

void TableReader::warn_of_doubtful_text(const LoadedTable& loaded,
                                        const std::vector<ColumnRequest>& requests) {
  for (std::size_t position = 0; position < requests.size(); ++position) {
    const Column& column = loaded.table.columns[position];
    if (requests[position].reading == Reading::text || !resembles_numbers(column.categories)) {
      continue;
    }
    console_.warning(fmt::format(
        "the column {} is read as text, though its values look like numbers ({}); leave only "
        "numbers in it, or confirm with --categorical {}",
        quote(column.name), quote_some(column.categories), shell_word(column.name)));
  }
}

}  // namespace shardboost::cli
