#pragma once

#include <optional>
#include <vector>

#include "shardboost/tuning.hpp"

namespace shardboost {

/// A place in a search space: a number from 0 to 1 for each dimension.
using Point = std::vector<double>;

/// The parameters that a search varies, and how places map to their values.
class Space {
 public:
  /// With no dimensions, takes the default ones that the user has not `given`; `start` has the
  /// rest. Throws InputError for a parameter that cannot vary on one binned matrix, or a value that
  /// it cannot have.
  Space(const Parameters& given, Parameters start, std::vector<Dimension> dimensions,
        Index features);

  [[nodiscard]] const std::vector<Dimension>& dimensions() const { return dimensions_; }
  /// Nothing where the values exclude each other.
  [[nodiscard]] std::optional<Parameters> at(const Point& point) const;
  /// The place nearest to some parameters.
  [[nodiscard]] Point point_of(const Parameters& parameters) const;

 private:
  Parameters start_;
  std::vector<Dimension> dimensions_;
};

}  // namespace shardboost
