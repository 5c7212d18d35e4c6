#include <algorithm>
#include <functional>

#include "shardboost/training.hpp"

namespace shardboost {

Predictions predict_mean(const std::vector<Model>& models, const Table& table,
                         const PredictOptions& options) {
  if (models.empty()) throw InputError("there are no models to predict with");
  const auto differs = [&first = models.front()](const Model& model) {
    return model.outputs() != first.outputs() || model.schema.classes != first.schema.classes;
  };
  if (std::ranges::any_of(models, differs)) {
    throw InputError("the models predict different things, so they have no mean");
  }
  Predictions mean = models.front().predict(table, options);
  for (std::size_t k = 1; k < models.size(); ++k) {
    std::ranges::transform(mean.values, models[k].predict(table, options).values,
                           mean.values.begin(), std::plus());
  }
  for (double& value : mean.values) value /= static_cast<double>(models.size());
  return mean;
}

}  // namespace shardboost
