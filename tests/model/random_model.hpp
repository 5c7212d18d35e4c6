#pragma once

#include <cmath>
#include <random>
#include <string>
#include <vector>

#include "shardboost/model.hpp"

namespace shardboost::test {

/// Models of any shape, with tables for them. Every third feature is categorical. Numbers are
/// whole, so that rows meet thresholds exactly.
class RandomModels {
 public:
  struct Shape {
    int features = 5;
    int depth = 4;
    int rounds = 3;
    int classes = 0;
    /// Distinct values of a feature.
    int values = 8;
    /// The chance that a child is a leaf, unless it carries the tree to its full depth.
    double early_leaves = 0.25;
    double empty_leaves = 0;
    /// Without them, no feature is categorical.
    bool words = true;
  };

  Model model(const Shape& shape) {
    Model model;
    for (int k = 0; k < shape.features; ++k) {
      Feature feature{.name = "x" + std::to_string(k), .categorical = shape.words && k % 3 == 2};
      for (int code = 0; feature.categorical && code < shape.values; ++code) {
        feature.categories.push_back("c" + std::to_string(1000 + code));
      }
      model.schema.features.push_back(feature);
    }
    for (int k = 0; k < shape.classes; ++k) model.schema.classes.push_back(std::to_string(k));
    model.schema.numeric_classes = shape.classes > 0;
    model.parameters.objective = shape.classes > 0 ? Objective::softmax : Objective::squared_error;
    for (int k = 0; k < std::max(1, shape.classes); ++k) model.intercepts.push_back(leaf_value());
    for (int k = 0; k < shape.rounds * model.outputs(); ++k) {
      model.trees.push_back(tree(model.schema, shape));
    }
    return model;
  }

  /// With missing values and unseen categories.
  Table table(const Model& model, Index rows, int values = 8) {
    Table table{.rows = rows, .columns = {}};
    for (const Feature& feature : model.schema.features) {
      Column& column = table.columns.emplace_back(Column{.name = feature.name});
      auto& codes = codes_.emplace_back();
      auto& numbers = numbers_.emplace_back();
      for (Index row = 0; row < rows; ++row) {
        codes.push_back(chance(0.1) ? -1 : below(values + 1));
        numbers.push_back(codes.back() < 0 ? NAN : static_cast<float>(codes.back()));
      }
      column.type = feature.categorical ? ColumnType::category : ColumnType::float32;
      column.data = feature.categorical ? static_cast<const void*>(codes.data()) : numbers.data();
      column.stride = 4;
      column.categories = feature.categories;
      if (feature.categorical) column.categories.emplace_back("unseen");
    }
    return table;
  }

 private:
  int below(int count) { return static_cast<int>(random_() % count); }
  bool chance(double share) { return below(1000) < 1000 * share; }
  float leaf_value() { return static_cast<float>(below(2001) - 1000) / 1000; }

  Tree tree(const Schema& schema, const Shape& shape) {
    struct Place {
      int depth;
      bool on_spine;
    };
    Tree tree{.nodes = {{}}, .categories = {}};
    std::vector<Place> places{{0, true}};
    for (std::size_t index = 0; index < places.size(); ++index) {
      const Place place = places[index];
      TreeNode& node = tree.nodes[index];
      if (place.depth == shape.depth || (!place.on_spine && chance(shape.early_leaves))) {
        node.value = leaf_value();
        node.cover = chance(shape.empty_leaves) ? 0 : static_cast<float>(1 + below(100));
        continue;
      }
      node.feature = below(shape.features);
      node.left = static_cast<int>(places.size());
      node.missing_left = chance(0.5);
      if (schema.features[node.feature].categorical) {
        node.first_category = static_cast<int>(tree.categories.size());
        for (int code = 0; code < shape.values; ++code) {
          if (code == 0 || chance(0.5)) tree.categories.push_back(code);
        }
        node.category_count = static_cast<int>(tree.categories.size()) - node.first_category;
      } else {
        node.threshold = chance(0.05) ? INFINITY : static_cast<float>(below(shape.values));
      }
      const bool spine_left = chance(0.5);
      places.push_back({place.depth + 1, place.on_spine && spine_left});
      places.push_back({place.depth + 1, place.on_spine && !spine_left});
      tree.nodes.resize(places.size());
    }
    for (auto node = tree.nodes.rbegin(); node != tree.nodes.rend(); ++node) {
      if (node->is_leaf()) continue;
      node->cover = tree.nodes[node->left].cover + tree.nodes[node->left + 1].cover;
    }
    return tree;
  }

  std::mt19937 random_{1};
  std::vector<std::vector<std::int32_t>> codes_;
  std::vector<std::vector<float>> numbers_;
};

}  // namespace shardboost::test
