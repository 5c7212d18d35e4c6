#pragma once

#include <functional>
#include <string>

#include "data/labels.hpp"

namespace shardboost {

/// The parameters with the labels' objective, and with that objective's defaults. Throws InputError
/// if they do not suit the labels, and tells `warn`, which may be empty, of those with no effect.
Parameters resolve_objective(Parameters parameters, const Labels& labels,
                             const std::function<void(const std::string&)>& warn);

/// Throws InputError if resolved parameters cannot score or rank these labels.
void check_labels(const Labels& labels, const Parameters& parameters);

/// Trees in a round.
inline int outputs_of(const Parameters& parameters, const Labels& labels) {
  return output_count(parameters, labels.classes().size());
}

}  // namespace shardboost
