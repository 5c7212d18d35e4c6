#pragma once

#include "model/xgboost/document.hpp"
#include "shardboost/model.hpp"

/// The members "objective" and "learner_model_param": what a model predicts, and from what start.
namespace shardboost::xgboost {

/// Sets the model's objective, classes and intercepts.
void read_objective(const Field& learner, Model& model);

/// Adds the two members. Returns for each output what its base score leaves of the intercept's
/// margin, which the trees must add.
std::vector<double> write_objective(const Model& model, Json& learner);

}  // namespace shardboost::xgboost
