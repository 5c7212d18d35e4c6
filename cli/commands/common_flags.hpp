#pragma once

#include <string>
#include <vector>

#include "flags.hpp"
#include "input/portion.hpp"
#include "input/row_places.hpp"
#include "output/console.hpp"
#include "shardboost/resources.hpp"
#include "shardboost/table.hpp"

/// What all commands that read a table share.
namespace shardboost::cli {

/// The positional argument DATA.
void add_data(Flags& flags, std::vector<std::string>& paths);

/// --devices, --threads and --quiet.
struct Running {
  void declare(Flags& flags);
  /// Sets `own` and `share`, and reports a wrong device before a large table is read.
  [[nodiscard]] Console start(const Peers& peers);
  [[nodiscard]] int host_threads() const;

  /// Of the whole job.
  Resources resources;
  /// This process's part of them.
  Resources own;
  /// Of the input, in proportion to its devices.
  Share share;
  bool quiet = false;
};

std::vector<std::string> joined(std::vector<std::string> a, const std::vector<std::string>& b);

/// Calls the library, and turns the row of a bad cell into a file and a line.
template <class Call>
auto with_places(const RowPlaces& data, const std::vector<RowPlaces>& validation, Call call) {
  try {
    return call();
  } catch (const CellError& error) {
    const RowPlaces& places =
        error.source == CellError::Source::data ? data : validation.at(error.validation_set);
    throw InputError(at_row(places, error.row, error.problem));
  }
}

}  // namespace shardboost::cli
