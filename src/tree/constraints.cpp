#include "tree/constraints.hpp"

#include <fmt/format.h>

#include <unordered_map>

#include "data/text.hpp"
#include "model/branch.hpp"
#include "shardboost/runtime/error.hpp"
#include "shardboost/suggest.hpp"

namespace shardboost {
namespace {

class FeatureFinder {
 public:
  explicit FeatureFinder(const Schema& schema) {
    for (const Feature& feature : schema.features) {
      positions_.emplace(feature.name, names_.size());
      names_.push_back(feature.name);
    }
  }

  std::size_t operator()(const FeatureKey& key, std::string_view parameter) const {
    if (const int* position = std::get_if<int>(&key)) {
      if (*position >= 0 && *position < std::ssize(names_)) return *position;
      throw InputError(fmt::format("{} names feature {}, but the features are numbered 0 to {}",
                                   parameter, *position, names_.size() - 1));
    }
    const auto& name = std::get<std::string>(key);
    if (const auto found = positions_.find(name); found != positions_.end()) return found->second;
    throw InputError(fmt::format("{} names {}, which is not a feature{}", parameter, quote(name),
                                 did_you_mean(name, names_)));
  }

 private:
  std::vector<std::string> names_;
  std::unordered_map<std::string, std::size_t> positions_;
};

}  // namespace

FeatureConstraints::FeatureConstraints(const Parameters& parameters, const Schema& schema)
    : directions(schema.features.size()) {
  if (parameters.monotone_constraints.empty() && parameters.interaction_constraints.empty()) return;
  const FeatureFinder find(schema);
  for (const auto& [key, direction] : parameters.monotone_constraints) {
    const std::size_t position = find(key, "monotone_constraints");
    const Feature& feature = schema.features[position];
    if (direction == 0) continue;
    if (feature.categorical) {
      throw InputError(
          fmt::format("monotone_constraints names {}, whose categories have no order; "
                      "give it as numbers, or drop the constraint",
                      quote(feature.name)));
    }
    if (directions[position] == -direction) {
      throw InputError("monotone_constraints gives " + quote(feature.name) + " both directions");
    }
    directions[position] = static_cast<std::int8_t>(direction);
  }
  if (parameters.interaction_constraints.empty()) return;

  std::vector<std::vector<std::uint32_t>> memberships(schema.features.size());
  std::uint32_t group_count = 0;
  for (const std::vector<FeatureKey>& group : parameters.interaction_constraints) {
    for (const FeatureKey& key : group) {
      memberships[find(key, "interaction_constraints")].push_back(group_count);
    }
    ++group_count;
  }
  group_words = set_words_for(group_count) + 1;
  groups.resize(memberships.size() * group_words);
  for (std::size_t feature = 0; feature < memberships.size(); ++feature) {
    std::uint32_t* set = &groups[feature * group_words];
    for (const std::uint32_t group : memberships[feature]) {
      if (!set_contains(set, group)) set_flip(set, group);
    }
    if (!memberships[feature].empty()) continue;
    set[group_words - 1] = static_cast<std::uint32_t>(feature) + 1;
  }
}

}  // namespace shardboost
