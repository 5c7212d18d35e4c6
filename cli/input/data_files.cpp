#include "input/data_files.hpp"

#include <fmt/core.h>
#include <malloc.h>

#include <algorithm>
#include <iterator>
#include <sstream>
#include <unordered_map>
#include <utility>

#include "input/column_kind.hpp"
#include "output/text.hpp"
#include "shardboost/suggest.hpp"

namespace shardboost::cli {
namespace {

/// Finds a file's columns by name. An exact spelling wins over a loose one.
class NameIndex {
 public:
  explicit NameIndex(const TableFile& file) : file_(file) {
    for (std::size_t position = 0; position < file.names().size(); ++position) {
      positions_[key(file.names()[position])].push_back(position);
    }
  }

  [[nodiscard]] bool has(const std::string& name) const { return positions_.contains(key(name)); }

  [[nodiscard]] std::size_t position(const std::string& name) const {
    if (!has(name)) throw InputError(absence(name));
    const std::vector<std::size_t>& alike = positions_.at(key(name));
    std::vector<std::size_t> exact;
    std::ranges::copy_if(alike, std::back_inserter(exact),
                         [&](std::size_t position) { return file_.names()[position] == name; });
    const std::vector<std::size_t>& found = exact.empty() ? alike : exact;
    if (found.size() > 1) {
      throw InputError(
          fmt::format("{}: duplicate column name: columns {} and {} are both {}; rename one",
                      file_.path(), found[0] + 1, found[1] + 1, quote(name)));
    }
    return found[0];
  }

 private:
  static std::string key(const std::string& name) {
    std::string folded = lower_case(trimmed(name));
    std::ranges::replace(folded, ' ', '_');
    return folded;
  }

  [[nodiscard]] std::string absence(const std::string& name) const {
    std::string help = did_you_mean(name, file_.names());
    if (help.empty()) {
      help = "; the columns are " + quote_some(file_.names());
      if (file_.has_header_line()) help += " (the header must come first, with no title above it)";
    }
    return fmt::format("{}: there is no column {}{}", file_.path(), quote(name), help);
  }

  const TableFile& file_;
  std::unordered_map<std::string, std::vector<std::size_t>> positions_;
};

std::vector<FileColumn> find_columns(const TableFile& file,
                                     const std::vector<ColumnRequest>& requests) {
  const NameIndex index(file);
  std::vector<const std::string*> taken_by(file.names().size());
  std::vector<FileColumn> columns;
  columns.reserve(requests.size());
  for (const auto& [name, reading] : requests) {
    const std::size_t position = index.position(name);
    if (const std::string* other = std::exchange(taken_by[position], &name)) {
      throw InputError(fmt::format("{}: has one column for both {} and {}; add the other",
                                   file.path(), quote(*other), quote(name)));
    }
    columns.push_back({position, reading});
  }
  return columns;
}

/// Which columns are text. Throws for the first row that has a bad cell.
std::vector<bool> decide_kinds(const std::vector<ColumnRequest>& requests,
                               const std::vector<std::vector<Piece>>& columns,
                               const RowPlaces& places) {
  std::vector<bool> is_text;
  std::optional<BadCell> first_bad;
  for (std::size_t column = 0; column < requests.size(); ++column) {
    const auto [text, bad] =
        decide_kind(requests[column].name, requests[column].reading, columns[column]);
    is_text.push_back(text);
    if (bad && (!first_bad || bad->row < first_bad->row)) first_bad = bad;
  }
  if (first_bad) throw InputError(at_row(places, first_bad->row, first_bad->problem));
  return is_text;
}

Column view(const std::string& name, Values& values) {
  if (auto* words = std::get_if<Words>(&values)) {
    return {name, ColumnType::category, words->codes.data(), sizeof(std::int32_t),
            std::move(words->dictionary)};
  }
  if (const auto* floats = std::get_if<std::vector<float>>(&values)) {
    return {name, ColumnType::float32, floats->data(), sizeof(float)};
  }
  return {name, ColumnType::float64, std::get<std::vector<double>>(values).data(), sizeof(double)};
}

LoadedTable join(const std::vector<ColumnRequest>& requests, const std::vector<bool>& is_text,
                 std::vector<std::vector<Piece>> columns, RowPlaces places, ThreadPool& pool) {
  const auto storage = std::make_shared<std::vector<Values>>(requests.size());
  pool.run(std::ssize(requests), [&](Index task, int) {
    const auto column = static_cast<std::size_t>(task);
    std::vector<Piece> parts = std::move(columns[column]);
    (*storage)[column] = is_text[column] ? join_words(parts) : join_numbers(std::move(parts));
  });
  Table table{.rows = 0, .columns = {}, .storage = storage};
  for (const FileRows& file : places) table.rows += file.lines.rows();
  for (std::size_t column = 0; column < requests.size(); ++column) {
    table.columns.push_back(view(requests[column].name, (*storage)[column]));
  }
  return {std::move(table), std::move(places)};
}

}  // namespace

DataFiles::DataFiles(const std::vector<std::string>& paths, BareRows bare_rows, Pace pace) {
  for (const std::string& path : paths) files_.push_back(open_table_file(path, bare_rows, pace));
}

std::string DataFiles::description() const {
  if (files_.size() == 1) return files_[0]->path();
  return fmt::format("{} and {}", files_[0]->path(), counted(std::ssize(files_) - 1, "more file"));
}

const std::string& DataFiles::resolve(const std::string& name) const {
  return names()[NameIndex(*files_[0]).position(name)];
}

std::vector<std::string> DataFiles::resolve_lists(const std::vector<std::string>& lists) const {
  std::vector<std::string> found;
  for (const std::string& list : lists) {
    std::istringstream items(list);
    const char separator = has(list) ? '\0' : ',';
    for (std::string item; std::getline(items, item, separator);) {
      const std::string& name = resolve(item);
      if (std::ranges::count(found, name) == 0) found.push_back(name);
    }
  }
  return found;
}

bool DataFiles::has(const std::string& name) const { return NameIndex(*files_[0]).has(name); }

void DataFiles::require_same_columns() const {
  const NameIndex first(*files_[0]);
  for (const auto& file : files_) {
    for (const std::string& name : file->names()) {
      if (name.empty() || first.has(name)) continue;
      throw InputError(
          fmt::format("{}: has the column {}, which {} has not; the files must have "
                      "the same columns",
                      file->path(), quote(name), files_[0]->path()));
    }
  }
}

DataFiles::Pieces DataFiles::read_pieces(const std::vector<ColumnRequest>& requests,
                                         ThreadPool& pool) {
  Pieces all{std::vector<std::vector<Piece>>(requests.size()), {}, {}};
  for (const auto& file : files_) {
    FileContents contents = file->read(find_columns(*file, requests), pool);
    for (std::size_t column = 0; column < requests.size(); ++column) {
      std::ranges::move(contents.columns[column], std::back_inserter(all.columns[column]));
    }
    all.places.push_back(std::move(contents.rows));
    std::ranges::move(contents.warnings, std::back_inserter(all.warnings));
  }
  return all;
}

LoadedTable DataFiles::read(const std::vector<ColumnRequest>& requests, ThreadPool& pool,
                            Console& console) {
  Pieces pieces = read_pieces(requests, pool);
  const std::vector<bool> is_text = decide_kinds(requests, pieces.columns, pieces.places);
  for (const std::string& warning : pieces.warnings) console.warning(warning);

  // Where a stretch of a text column was taken for numbers, its spelling has to be read again.
  std::vector<std::size_t> late;
  std::vector<ColumnRequest> late_requests;
  for (std::size_t column = 0; column < requests.size(); ++column) {
    if (!is_text[column] || std::ranges::all_of(pieces.columns[column], &Piece::is_text)) continue;
    late.push_back(column);
    late_requests.push_back({requests[column].name, Reading::text});
  }
  if (!late.empty()) {
    Pieces again = read_pieces(late_requests, pool);
    for (std::size_t i = 0; i < late.size(); ++i) {
      pieces.columns[late[i]] = std::move(again.columns[i]);
    }
  }

  LoadedTable loaded =
      join(requests, is_text, std::move(pieces.columns), std::move(pieces.places), pool);
  // The pieces were as large as the table, and too small for the allocator to return by itself.
  malloc_trim(0);
  return loaded;
}

LoadedBatch DataFiles::read_batch(const std::vector<ColumnRequest>& requests,
                                  const std::vector<std::string>& kept, ThreadPool& pool,
                                  Console& console) {
  TableFile& file = *files_[0];
  const NameIndex index(file);
  std::vector<std::size_t> positions;
  positions.reserve(kept.size());
  for (const std::string& name : kept) positions.push_back(index.position(name));
  FileContents contents = file.read_batch(find_columns(file, requests), positions, pool);
  RowPlaces places{std::move(contents.rows)};
  const std::vector<bool> is_text = decide_kinds(requests, contents.columns, places);
  for (const std::string& warning : contents.warnings) console.warning(warning);
  return {join(requests, is_text, std::move(contents.columns), std::move(places), pool),
          std::move(contents.kept), contents.last};
}

}  // namespace shardboost::cli
