#include "input/name_index.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "shardboost/runtime/error.hpp"
#include "shardboost/suggest.hpp"

namespace shardboost::cli {
namespace {

std::string loose_name(const std::string& name) {
  std::string folded = lower_case(trimmed(name));
  std::ranges::replace(folded, ' ', '_');
  return folded;
}

}  // namespace

NameIndex::NameIndex(const TableFile& file) : file_(file) {
  for (std::size_t position = 0; position < file.names().size(); ++position) {
    positions_[loose_name(file.names()[position])].push_back(position);
  }
}

bool NameIndex::has(const std::string& name) const { return positions_.contains(loose_name(name)); }

std::size_t NameIndex::position(const std::string& name) const {
  if (!has(name)) throw InputError(absence(name));
  const std::vector<std::size_t>& alike = positions_.at(loose_name(name));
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

std::vector<FileColumn> NameIndex::find(const std::vector<ColumnRequest>& requests) const {
  std::vector<const std::string*> taken_by(file_.names().size());
  std::vector<FileColumn> columns;
  columns.reserve(requests.size());
  for (const auto& [name, reading] : requests) {
    columns.push_back({position(name), reading});
    if (const std::string* other = std::exchange(taken_by[columns.back().position], &name)) {
      throw InputError(fmt::format("{}: has one column for both {} and {}; add the other",
                                   file_.path(), quote(*other), quote(name)));
    }
  }
  return columns;
}

std::string NameIndex::absence(const std::string& name) const {
  std::string help = did_you_mean(name, file_.names());
  if (help.empty()) {
    help = "; the columns are " + quote_some(file_.names());
    if (file_.has_header_line())
      help += " (if that is not the header, add one or remove any title)";
  }
  return fmt::format("{}: there is no column {}{}", file_.path(), quote(name), help);
}

}  // namespace shardboost::cli
