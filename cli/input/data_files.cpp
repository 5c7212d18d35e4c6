#include "input/data_files.hpp"

#include <fmt/core.h>
#include <malloc.h>

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <sstream>
#include <utility>

#include "input/own_part.hpp"
#include "input/table_survey.hpp"
#include "output/text.hpp"
#include "runtime/host_resources.hpp"

namespace shardboost::cli {
namespace {

std::vector<std::unique_ptr<TableFile>> with_first_open(const std::vector<DataPath>& paths,
                                                        const Opening& opening) {
  std::vector<std::unique_ptr<TableFile>> files(paths.size());
  files[0] = paths[0].open(opening);
  return files;
}

/// Refuses what cannot fit even as floats, before the system ends the process for trying.
void check_room(const TableFile& file, Portion portion, std::size_t columns) {
  constexpr double mebibyte = 1 << 20;
  constexpr double always_fits = 64;
  const double need = static_cast<double>(portion.among(file.rows_estimate()).size()) *
                      static_cast<double>(columns * sizeof(float)) / mebibyte;
  if (need < always_fits) return;
  const double supply = static_cast<double>(free_host_memory()) / mebibyte;
  if (need <= supply) return;
  throw DeviceError(
      fmt::format("out of memory: {} needs over {:.0f} MiB, and {:.0f} MiB are free; use fewer "
                  "rows or columns, "
                  "or more machines",
                  file.path(), need, supply));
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

Table join(const std::vector<ColumnRequest>& requests, const std::vector<ColumnKind>& kinds,
           std::vector<std::vector<Piece>> columns, Index rows, ThreadPool& pool) {
  const auto storage = std::make_shared<std::vector<Values>>(requests.size());
  pool.run(std::ssize(requests), [&](Index task, int) {
    const auto column = static_cast<std::size_t>(task);
    std::vector<Piece> parts = std::move(columns[column]);
    (*storage)[column] = kinds[column].text ? join_words(parts) : join_numbers(std::move(parts));
  });
  Table table{.rows = rows, .columns = {}, .storage = storage};
  for (std::size_t column = 0; column < requests.size(); ++column) {
    Column& added = table.columns.emplace_back(view(requests[column].name, (*storage)[column]));
    added.dates = kinds[column].dates;
    added.rounded = kinds[column].rounded;
  }
  return table;
}

}  // namespace

DataFiles::DataFiles(std::vector<DataPath> paths, const Opening& opening, const Share& share)
    : peers_(share.peers),
      file_count_(std::ssize(paths)),
      paths_(own_part(std::move(paths), share)),
      opening_(opening),
      files_(with_first_open(paths_, opening)),
      index_(first()) {}

std::string DataFiles::description() const {
  if (file_count_ == 1) return first().path();
  return fmt::format("{} and {}", first().path(), counted(file_count_ - 1, "more file"));
}

const std::string& DataFiles::resolve(const std::string& name) const {
  return names()[index_.position(name)];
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

void DataFiles::check_like_first(const TableFile& file) const {
  if (file.is_sparse() != first().is_sparse()) {
    throw InputError(fmt::format("{} and {} cannot be one table, since only one is LibSVM",
                                 first().path(), file.path()));
  }
  for (const std::string& name : file.names()) {
    if (!same_columns_ || name.empty() || has(name)) continue;
    throw InputError(
        fmt::format("{}: has the column {}, which {} has not; the files must have the same columns",
                    file.path(), quote(name), first().path()));
  }
}

DataFiles::Pieces DataFiles::read_pieces(const std::vector<ColumnRequest>& requests,
                                         ThreadPool& pool) {
  Pieces all{std::vector<std::vector<Piece>>(requests.size()), {}};
  for (std::size_t number = 0; number < files_.size(); ++number) {
    std::unique_ptr<TableFile>& file = files_[number];
    if (!file) file = paths_[number].open(opening_);
    check_like_first(*file);
    check_room(*file, paths_[number].part.portion, requests.size());
    FileContents contents = file->read(NameIndex(*file).find(requests), pool);
    for (std::size_t column = 0; column < requests.size(); ++column) {
      std::ranges::move(contents.columns[column], std::back_inserter(all.columns[column]));
    }
    all.places.push_back(std::move(contents.rows));
    std::ranges::move(contents.warnings, std::back_inserter(all.warnings));
    all.entries.append(std::move(contents.entries));
    // A pipe could not be opened again.
    if (number > 0 && std::filesystem::is_regular_file(file->path())) file.reset();
  }
  return all;
}

LoadedTable DataFiles::read(const std::vector<ColumnRequest>& requests, ThreadPool& pool,
                            Console& console) {
  Pieces pieces = read_pieces(requests, pool);
  const Index rows = rows_of(pieces.places);
  auto [kinds, places] = survey_table(requests, pieces.columns, std::move(pieces.places), peers_);
  for (const std::string& warning : pieces.warnings) console.warning(warning);

  // Where a stretch of a text column was taken for numbers, its spelling has to be read again.
  std::vector<std::size_t> late;
  std::vector<ColumnRequest> late_requests;
  for (std::size_t column = 0; column < requests.size(); ++column) {
    if (!kinds[column].text || std::ranges::all_of(pieces.columns[column], &Piece::is_text))
      continue;
    late.push_back(column);
    late_requests.push_back({requests[column].name, Reading::text});
  }
  if (!late.empty()) {
    Pieces again = read_pieces(late_requests, pool);
    for (std::size_t i = 0; i < late.size(); ++i) {
      pieces.columns[late[i]] = std::move(again.columns[i]);
    }
  }

  Table table = join(requests, kinds, std::move(pieces.columns), rows, pool);
  // The pieces were as large as the table, and too small for the allocator to return by itself.
  malloc_trim(0);
  return {std::move(table), std::move(places), std::move(pieces.entries)};
}

LoadedBatch DataFiles::read_batch(const std::vector<ColumnRequest>& requests,
                                  const std::vector<std::string>& kept, ThreadPool& pool,
                                  Console& console) {
  std::vector<std::size_t> positions;
  positions.reserve(kept.size());
  for (const std::string& name : kept) positions.push_back(index_.position(name));
  FileContents contents = files_[0]->read_batch(index_.find(requests), positions, pool);
  auto [kinds, places] =
      survey_table(requests, contents.columns, {std::move(contents.rows)}, Peers());
  for (const std::string& warning : contents.warnings) console.warning(warning);
  Table table = join(requests, kinds, std::move(contents.columns), rows_of(places), pool);
  return {{std::move(table), std::move(places), std::move(contents.entries)},
          std::move(contents.kept),
          contents.last};
}

}  // namespace shardboost::cli
