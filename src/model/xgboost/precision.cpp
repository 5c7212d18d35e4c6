#include "model/xgboost/precision.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <set>

#include "data/text.hpp"
#include "model/xgboost/thresholds.hpp"

namespace shardboost::xgboost {
namespace {

std::vector<std::set<double>> finite_thresholds(const Model& model) {
  std::vector<std::set<double>> thresholds(model.schema.features.size());
  for (const Tree& tree : model.trees) {
    for (const TreeNode& node : tree.nodes) {
      if (node.is_leaf() || model.schema.features[node.feature].categorical) continue;
      if (std::isfinite(node.threshold)) thresholds[node.feature].insert(node.threshold);
    }
  }
  return thresholds;
}

[[noreturn]] void refuse(const Feature& feature, std::string_view problem) {
  throw InputError(
      fmt::format("it reads features as 32-bit floats, which {}; subtract a constant from {}, or "
                  "scale it, and train again",
                  problem, quote(feature.name)));
}

/// Whether a noticeable share of rows may round to the same float as a threshold.
bool is_coarse(const Feature& feature, const std::set<double>& thresholds) {
  // From here on floats lack the halves that lie between whole numbers.
  constexpr double large = 0x1p23;
  constexpr double fewest_floats_between = 16;
  bool coarse = false;
  double previous = -std::numeric_limits<double>::infinity();
  for (const double threshold : thresholds) {
    const float condition = condition_of(threshold);
    if (std::isinf(condition) || condition == std::numeric_limits<float>::lowest()) {
      refuse(feature, fmt::format("cannot hold the threshold {}", threshold));
    }
    if (condition == condition_of(previous)) {
      refuse(feature,
             fmt::format("cannot tell the thresholds {} and {} apart", previous, threshold));
    }
    const double size = std::abs(threshold);
    const bool extreme = size >= large || (size > 0 && size < std::numeric_limits<float>::min());
    const bool crowded = threshold - previous < fewest_floats_between * size / large;
    // A threshold that came from XGBoost goes back exactly.
    coarse = coarse || ((extreme || crowded) && threshold != threshold_of(condition));
    previous = threshold;
  }
  return coarse;
}

}  // namespace

std::vector<std::string> check_precision(const Model& model) {
  const auto thresholds = finite_thresholds(model);
  std::vector<std::string> coarse;
  for (std::size_t k = 0; k < thresholds.size(); ++k) {
    const Feature& feature = model.schema.features[k];
    if (is_coarse(feature, thresholds[k])) coarse.push_back(feature.name);
  }
  std::vector<std::string> warnings;
  if (!coarse.empty()) {
    warnings.push_back(fmt::format(
        "XGBoost reads features as 32-bit floats, which are coarse for {}: 64-bit values near a "
        "threshold may go the other way; subtract a constant from them and train again",
        quote_some(coarse)));
  }
  const double spacing =
      std::max<double>(std::abs(model.centre) * 0x1p-23, std::numeric_limits<float>::denorm_min());
  if (spacing > 1e-4 * model.scale) {
    warnings.push_back(fmt::format(
        "XGBoost adds leaves in 32-bit floats, which are {:.2g} apart where the target lies, while "
        "it varies by about {:.2g}; standardise the target and train again",
        spacing, model.scale));
  }
  return warnings;
}

}  // namespace shardboost::xgboost
