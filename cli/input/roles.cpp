#include "input/roles.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <set>

#include "data/label_columns.hpp"
#include "data/long_integers.hpp"
#include "input/categories.hpp"
#include "input/column_kind.hpp"
#include "input/features.hpp"
#include "input/sparse_features.hpp"
#include "output/text.hpp"

namespace shardboost::cli {
namespace {

bool is_text(const Column& column) { return column.type == ColumnType::category; }

std::set<std::string> resolve_lists(const DataFiles& files, const std::vector<std::string>& lists) {
  const std::vector<std::string> names = files.resolve_lists(lists);
  return {names.begin(), names.end()};
}

/// Those of all processes, in the order of their rows.
std::vector<std::string> all_words(const Column& column, const Peers& peers) {
  std::vector<std::string> words = column.categories;
  if (is_text(column) && !peers.alone()) share_dictionary(words, peers);
  return words;
}

/// R and databases write a missing label as a word, which would become a class of its own.
void refuse_missing_labels(const Column& target, const DataFiles& files) {
  for (const std::string& label : all_words(target, files.peers())) {
    if (label.empty() || parse_cell(label).kind != CellKind::missing) continue;
    if (lower_case(label) == "none") continue;
    throw InputError(fmt::format(
        "{}: {} in the target {} may be a missing label; remove those rows, or make it a class "
        "with --categorical {}",
        files.description(), quote(label), quote(target.name), shell_word(target.name)));
  }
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

/// Makes the table of features of sparse files.
using FromEntries = std::function<Table(SparseRows&, const RowPlaces&)>;

/// `requests` has the features and then the target; the other roles that are named follow them.
LabelledFiles read_labelled(DataFiles& files, std::vector<ColumnRequest> requests,
                            const ColumnRoles& roles, ThreadPool& pool, Console& console,
                            const FromEntries& from_entries = nullptr) {
  const Index features = std::ssize(requests) - 1;
  for (const Role& role : other_roles) {
    if (const auto& name = roles.*role.name)
      requests.push_back({files.resolve(*name), role.reading});
  }
  LoadedTable loaded = files.read(requests, pool, console);
  if (rows_of(loaded.places) == 0)
    throw InputError(files.description() + ": the table has no rows");

  auto next = loaded.table.columns.begin() + features;
  LabelledFiles labelled{{.features = {}, .target = std::move(*next++)}, std::move(loaded.places)};
  unify_booleans(labelled.data.target.categories, all_words(labelled.data.target, files.peers()));
  for (const Role& role : other_roles) {
    if (roles.*role.name) role.column(labelled) = std::move(*next++);
  }
  loaded.table.columns.resize(features);
  Table& table = labelled.data.features = std::move(loaded.table);
  if (from_entries) {
    Table sparse = from_entries(loaded.entries, labelled.places);
    sparse.storage = std::make_shared<std::array<std::shared_ptr<const void>, 2>>(
        std::array{sparse.storage, table.storage});
    table = std::move(sparse);
  }
  return labelled;
}

/// The table has only the doubles, so the digits are read again.
void check_long_integers(DataFiles& files, const Table& features, ThreadPool& pool,
                         Console& console) {
  for (const Column& column : features.columns) {
    if (!column.rounded || files.peers().any(!has_few_long_numbers(column, features.rows)))
      continue;
    const LoadedTable digits = files.read({{column.name, Reading::text}}, pool, console);
    refuse_merged_integers(column.name, all_words(digits.table.columns[0], files.peers()));
  }
}

/// The roles of training besides the target.
ColumnRoles validation_roles(const DataFiles& files, const LabelledTable& training,
                             Console& console) {
  ColumnRoles roles;
  if (training.offset) roles.offset = training.offset->name;
  if (training.query) roles.query = training.query->name;
  if (training.weight && files.has(training.weight->name)) roles.weight = training.weight->name;
  if (training.weight && !roles.weight) {
    console.warning(fmt::format("{}: there is no column {}, so its rows count equally",
                                files.description(), quote(training.weight->name)));
  }
  return roles;
}

}  // namespace

TableReader::TableReader(int threads, Console& console, Share share)
    : pool_(threads), console_(console), share_(share) {}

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
  options_ = roles.reading;
  DataFiles files(find_data(paths), {.notation = options_.notation}, share_);
  files.require_same_columns();
  if (files.first().is_sparse()) return sparse_for_training(files, roles);
  if (roles.target.empty()) {
    throw InputError("--target is required; the columns are " + quote_some(files.names()));
  }
  const std::set<std::string> categorical = resolve_lists(files, roles.categorical);
  std::vector<ColumnRequest> requests = feature_requests(files, roles, categorical);
  const std::string& target = files.resolve(roles.target);
  requests.push_back({target, categorical.contains(target) ? Reading::text : Reading::label});
  LabelledFiles training = read_labelled(files, requests, roles, pool_, console_);
  check_long_integers(files, training.data.features, pool_, console_);

  for (std::size_t position = 0; position < requests.size(); ++position) {
    const std::vector<Column>& features = training.data.features.columns;
    if (requests[position].reading == Reading::text) continue;
    warn_of_doubtful_text(position < features.size() ? features[position] : training.data.target);
  }
  if (!categorical.contains(target)) refuse_missing_labels(training.data.target, files);
  describe(files, training.data.features, rows_of(training.places), console_);
  return training;
}

LabelledFiles TableReader::for_validation(const std::vector<std::string>& paths,
                                          const LabelledTable& training) {
  DataFiles files(find_data(paths), {.notation = options_.notation}, share_);
  if (files.first().is_sparse()) return sparse_for_validation(files, training);
  const std::vector<Column>& features = training.features.columns;
  std::vector<ColumnRequest> requests;
  requests.reserve(features.size() + 2);
  for (const Column& column : features) {
    requests.push_back({column.name, reading_of(is_text(column))});
  }
  requests.push_back({training.target.name, reading_of(is_text(training.target))});
  const ColumnRoles roles = validation_roles(files, training, console_);
  LabelledFiles validation = read_labelled(files, std::move(requests), roles, pool_, console_);
  for (std::size_t feature = 0; feature < features.size(); ++feature) {
    match_categories(validation.data.features.columns[feature],
                     all_words(features[feature], share_.peers), console_);
  }
  respell(validation.data.target.categories, all_words(training.target, share_.peers));
  describe(files, validation.data.features, rows_of(validation.places), console_);
  return validation;
}

LabelledFiles TableReader::sparse_for_training(DataFiles& files, ColumnRoles roles) {
  const std::string label(libsvm_label);
  const std::string query(libsvm_query);
  const std::string target = std::exchange(roles.target, label);
  if (!set_aside(files, roles).contains(query) && files.has(query)) roles.query = query;
  const Reading reading =
      resolve_lists(files, roles.categorical).contains(label) ? Reading::text : Reading::label;
  LabelledFiles training = read_labelled(files, {{label, reading}}, roles, pool_, console_,
                                         [&](SparseRows& rows, const RowPlaces& places) {
                                           SparseFeatures features =
                                               SparseFeatures::of(rows, share_.peers);
                                           features.renumber(rows, places);
                                           return features.table(rows, {0, rows.count()});
                                         });
  if (!target.empty()) training.data.target.name = target;
  describe(files, training.data.features, rows_of(training.places), console_);
  return training;
}

LabelledFiles TableReader::sparse_for_validation(DataFiles& files, const LabelledTable& training) {
  std::vector<std::string> names;
  names.reserve(training.features.columns.size());
  for (const Column& column : training.features.columns) names.push_back(column.name);
  SparseFeatures features(std::move(names), /*named=*/true, options_.first_index);
  LabelledFiles validation = read_labelled(
      files, {{std::string(libsvm_label), reading_of(is_text(training.target))}},
      validation_roles(files, training, console_), pool_, console_,
      [&](SparseRows& rows, const RowPlaces& places) {
        features.renumber(rows, places, share_.peers.bounds(rows.count())[share_.peers.rank()]);
        return features.table(rows, {0, rows.count()});
      });
  features.warn_of_left_out(console_);
  describe(files, validation.data.features, rows_of(validation.places), console_);
  return validation;
}

void TableReader::warn_of_doubtful_text(const Column& column) {
  if (share_.peers.rank() != 0 || !resembles_numbers(column.categories)) return;
  console_.warning(fmt::format(
      "the column {} is read as text, though its values look like numbers ({}); leave only "
      "numbers in it, or confirm with --categorical {}",
      quote(column.name), quote_some(column.categories), shell_word(column.name)));
}

}  // namespace shardboost::cli
