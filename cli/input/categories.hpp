#pragma once

#include <string>
#include <vector>

namespace shardboost::cli {

/// Undoes what file formats do to text: gives `TRUE` the spelling of a known `true`, and `a` that
/// of ` a`. Numbers are left for the library to match by value. Returns whether each will match.
std::vector<bool> respell(std::vector<std::string>& categories,
                          const std::vector<std::string>& known);

/// Spells `true`, `True` and `TRUE` as the first of them in `all` does, and `false` likewise.
void unify_booleans(std::vector<std::string>& categories, const std::vector<std::string>& all);

}  // namespace shardboost::cli
