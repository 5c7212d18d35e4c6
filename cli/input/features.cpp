#include "input/features.hpp"

#include <fmt/core.h>

#include "input/categories.hpp"
#include "output/text.hpp"

namespace shardboost::cli {

LoadedTable read_features(const std::vector<std::string>& paths, const Schema& schema, int threads,
                          Console& console) {
  DataFiles files(paths, BareRows::keep);
  const std::vector<Feature>& features = schema.features;
  const bool by_position = !schema.named && !files.has(features[0].name);
  if (by_position && files.names().size() != features.size()) {
    throw InputError(fmt::format(
        "{}: has {}, but the model was trained on {} without names; keep only those, in their "
        "order, or name them f0, f1, ...",
        files.description(), counted(std::ssize(files.names()), "column"), features.size()));
  }
  if (by_position) {
    console.warning(
        fmt::format("the model's features have no names; taking the columns {} in order",
                    quote_some(files.names())));
  }

  std::vector<ColumnRequest> requests;
  requests.reserve(features.size());
  for (const Feature& feature : features) {
    requests.push_back({by_position ? files.names()[requests.size()] : feature.name,
                        reading_of(feature.categorical)});
  }
  ThreadPool pool(threads);
  LoadedTable loaded = files.read(requests, pool, console);
  loaded.table.named = schema.named;
  for (std::size_t feature = 0; feature < features.size(); ++feature) {
    match_categories(loaded.table.columns[feature], features[feature].categories, console);
  }
  describe(files, loaded.table, console);
  return loaded;
}

void match_categories(Column& column, const std::vector<std::string>& known, Console& console) {
  if (column.categories.empty() || respell(column.categories, known)) return;
  console.warning(
      fmt::format("no value in the column {} is known from training ({}); all count as missing",
                  quote(column.name), quote_some(column.categories)));
}

void describe(const DataFiles& files, const Table& features, Console& console) {
  std::vector<std::string> text_names;
  for (const Column& column : features.columns) {
    if (column.type == ColumnType::category) text_names.push_back(column.name);
  }
  console.timed_note(fmt::format("read {} of {} from {}", counted(features.rows, "row"),
                                 counted(std::ssize(features.columns), "feature"),
                                 files.description()));
  if (!text_names.empty()) console.note("categorical: " + quote_some(text_names));
}

}  // namespace shardboost::cli
