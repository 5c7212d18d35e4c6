#include "model/xgboost/thresholds.hpp"

#include <cmath>
#include <limits>

#include "data/text.hpp"

namespace shardboost::xgboost {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();

}  // namespace

double threshold_of(float condition) {
  if (condition == infinity) return infinity;
  const double halfway = (double{std::nextafter(condition, -infinity)} + condition) / 2;
  return static_cast<float>(halfway) < condition ? halfway
                                                 : std::nextafter(halfway, -double{infinity});
}

float condition_of(double threshold) {
  if (std::abs(threshold) > std::numeric_limits<float>::max()) return infinity;
  const auto nearest = static_cast<float>(threshold);
  // A threshold such as 0.2, halfway between 0.1 and 0.3, comes of data in decimals. The value that
  // rounds to `nearest` is then the decimal, which may lie on the threshold's other side.
  const double decimal = parse_number<double>(number_text(nearest)).value_or(nearest);
  const bool of_decimals = std::abs(decimal - threshold) <= 0x1p-46 * std::abs(threshold);
  const double likeliest = of_decimals ? decimal : nearest;
  return likeliest <= threshold ? std::nextafter(nearest, infinity) : nearest;
}

}  // namespace shardboost::xgboost
