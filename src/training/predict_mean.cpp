#include <algorithm>
#include <functional>

#include "shardboost/training.hpp"

namespace shardboost {

Predictions predict_mean(const std::vector<Predictor>& predictors, const Table& table,
                         const PredictOptions& options) {
  if (predictors.empty()) throw InputError("there are no models to predict with");
  const auto differs = [&first = predictors.front().model()](const Predictor& predictor) {
    const Model& model = predictor.model();
    return model.outputs() != first.outputs() || model.schema.classes != first.schema.classes;
  };
  if (std::ranges::any_of(predictors, differs)) {
    throw InputError("the models predict different things, so they have no mean");
  }
  Predictions mean = predictors.front().predict(table, options);
  for (std::size_t k = 1; k < predictors.size(); ++k) {
    std::ranges::transform(mean.values, predictors[k].predict(table, options).values,
                           mean.values.begin(), std::plus());
  }
  for (double& value : mean.values) value /= static_cast<double>(predictors.size());
  return mean;
}

Predictions predict_mean(const std::vector<Model>& models, const Table& table,
                         const PredictOptions& options) {
  return predict_mean(std::vector<Predictor>(models.begin(), models.end()), table, options);
}

}  // namespace shardboost
