#include "input/own_part.hpp"

#include <algorithm>
#include <filesystem>

#include "shardboost/runtime/error.hpp"

namespace shardboost::cli {
namespace {

/// Never 0, so that an empty file has an owner to report it.
Index weight_of(const std::string& path) {
  if (!std::filesystem::is_regular_file(path)) {
    throw InputError(path + ": several processes cannot share a pipe; save the table as a file");
  }
  return static_cast<Index>(std::filesystem::file_size(path)) + 1;
}

/// Of a portion that another process continues.
struct CutReport {
  Index file;
  Index portion_end;
  /// -1 if the count is not sure.
  Index lines;
};

std::optional<Index> lines_before(Index file, Portion portion,
                                  const std::vector<CutReport>& reports) {
  Index lines = 0;
  for (const CutReport& report : reports) {
    if (report.file != file) continue;
    // Later cuts count too: all processes must cut one file in the same way.
    if (report.lines < 0) return {};
    if (report.portion_end <= portion.begin) lines += report.lines;
  }
  return lines;
}

}  // namespace

std::vector<DataPath> own_part(std::vector<DataPath> paths, const Share& share) {
  if (share.peers.alone()) return paths;
  std::vector<Index> starts = {0};
  for (const DataPath& path : paths) starts.push_back(starts.back() + weight_of(path.path));
  share.peers.require_same(
      {{"the number of data files", std::to_string(paths.size())},
       {"the size of the data", std::to_string(starts.back() - paths.size())}});

  const Range bytes = share.portion.among(starts.back());
  std::vector<Portion> portions;
  std::vector<CutReport> reports;
  for (Index file = 0; file < std::ssize(paths); ++file) {
    const Index size = starts[file + 1] - starts[file];
    const auto within = [&](Index byte) { return std::clamp<Index>(byte - starts[file], 0, size); };
    const Portion own = portions.emplace_back(within(bytes.begin), within(bytes.end), size);
    if (own.begin == own.end || own.end == size) continue;
    const auto lines = open_table_file(paths[file].path, {.pace = Pace::batches})->count_lines(own);
    reports.push_back({file, own.end, lines.value_or(-1)});
  }
  reports = share.peers.concatenate(std::move(reports));

  std::vector<DataPath> own;
  for (Index file = 0; file < std::ssize(paths); ++file) {
    if (file > 0 && portions[file].begin == portions[file].end) continue;
    own.emplace_back(std::move(paths[file])).part = {portions[file],
                                                     lines_before(file, portions[file], reports)};
  }
  return own;
}

}  // namespace shardboost::cli
