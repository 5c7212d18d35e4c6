#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/xgboost/document.hpp"
#include "shardboost/schema.hpp"

/// XGBoost's splits list codes. From version 3.1 on, its member "cats" may name them.
namespace shardboost::xgboost {

/// The names of a feature's codes, from its entry of "enc"; none if it has none.
std::vector<std::string> read_category_names(const Field& encoding);

/// The codes that an export gives to a schema's categories.
struct CategoryCodes {
  explicit CategoryCodes(const Schema& schema);

  /// By feature, and by position among its categories.
  std::vector<std::vector<std::int32_t>> codes;
  /// The names of the features on which a category's code is not its own value.
  std::vector<std::string> recoded;
  /// The member "cats".
  Json member;
};

}  // namespace shardboost::xgboost
