#pragma once

#include <vector>

#include "objective/objectives.hpp"
#include "training/targets.hpp"

namespace shardboost {

/// The shard's targets and weights as given, in device memory. Quantities have
/// lost their offsets.
struct RawTargets {
  const double* targets;
  /// Null if all are 1.
  const float* weights;
  const Role* roles;
  Index pitch;

  /// How many times the fit trains on the row.
  [[nodiscard]] SB_HOST_DEVICE float uses(Index fit, Index row) const {
    return static_cast<float>(exact::max(roles[fit * pitch + row], Role{0}));
  }
  /// 0 unless the fit trains on the row.
  [[nodiscard]] SB_HOST_DEVICE float weight(Index fit, Index row) const {
    return uses(fit, row) * (weights != nullptr ? weights[row] : 1);
  }
};

/// Takes a fit's targets to about unit size. The factor is a power of two, so it rounds nothing.
struct Scaling {
  double factor = 1;
  double scaled_origin = 0;
  double weight_factor = 1;

  [[nodiscard]] SB_HOST_DEVICE float apply(double target) const {
    return narrow(target * factor - scaled_origin);
  }
};

/// Sets each fold's `start`, with a first guess at its intercepts, and says how to get to its
/// units.
std::vector<Scaling> find_units(Shard team, const Problem& problem, RawTargets raw, Index rows,
                                std::vector<FoldTargets>& folds);

}  // namespace shardboost
