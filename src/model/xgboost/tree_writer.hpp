#pragma once

#include "model/xgboost/categories.hpp"
#include "shardboost/model.hpp"

namespace shardboost::xgboost {

/// A tree of the model in the units of its margin, with `shift` added to each leaf. Throws
/// InputError for a leaf beyond all floats.
Json write_tree(const Model& model, const Tree& tree, const CategoryCodes& categories,
                double shift);

}  // namespace shardboost::xgboost
