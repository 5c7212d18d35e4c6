#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "shardboost/model.hpp"

namespace shardboost {

struct XgboostExport {
  /// The text of a file in XGBoost's JSON model format.
  std::string json;
  /// What may make XGBoost's predictions differ from this model's on the same dense table.
  std::vector<std::string> warnings;
  /// What whoever feeds the exported model must know, such as how it reads sparse input.
  std::vector<std::string> notes;
};

/// Throws InputError, saying what prevents it, for a model that XGBoost cannot represent.
XgboostExport to_xgboost(const Model& model);

/// Whether the bytes start as a model that XGBoost saved does, in JSON or UBJSON.
bool is_xgboost_model(std::string_view bytes);

/// Throws InputError for a damaged file, and for a kind of model that `Model` cannot represent.
Model from_xgboost(std::string_view bytes);

}  // namespace shardboost
