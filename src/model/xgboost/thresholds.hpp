#pragma once

/// XGBoost rounds a value to a float and sends it left if that is below the split's condition. We
/// send a double left if it is at most the threshold.
namespace shardboost::xgboost {

/// The threshold that sends the same doubles left. The condition must be above the lowest float.
double threshold_of(float condition);

/// The condition that sends the same values left, but for those that round to the same float as the
/// threshold. Infinite for a threshold beyond all floats.
float condition_of(double threshold);

}  // namespace shardboost::xgboost
