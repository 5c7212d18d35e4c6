#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "shardboost/parameters.hpp"
#include "shardboost/resources.hpp"
#include "shardboost/schema.hpp"
#include "shardboost/table.hpp"
#include "shardboost/tree.hpp"

namespace shardboost {

/// Row-major: one value a row, or one for each class under softmax.
struct Predictions {
  int outputs = 1;
  std::vector<double> values;
};

struct PredictOptions {
  /// Margins instead of values on the scale of the response.
  bool raw = false;
  /// Added to each row's margins. A model that was trained with an offset needs one.
  std::optional<Column> offset = std::nullopt;
  /// Only the trees of these rounds, counted from 0. The intercept is always there.
  std::optional<Range> rounds = std::nullopt;
  Resources resources = {};
  /// Called often, on the caller's thread. An exception from it ends the work and reaches the
  /// caller.
  std::function<void()> on_step = nullptr;
};

/// Measures of a feature's part in a model, with XGBoost's names and meanings.
enum class Importance : std::uint8_t {
  weight,  ///< The number of splits on it.
  gain,    ///< Their mean gain.
  cover,   ///< Their mean cover.
  total_gain,
  total_cover,
};

/// An output's margin is `centre + scale * sum`, where the sum starts at the output's intercept and
/// adds a leaf of each of its trees, in order and in single precision.
struct Model {
  static constexpr int format_version = 1;

  Schema schema;
  /// With the objective set.
  Parameters parameters;
  double centre = 0;
  double scale = 1;
  /// One for each output.
  std::vector<float> intercepts;
  /// Round by round, and within a round one for each output.
  std::vector<Tree> trees;

  [[nodiscard]] int outputs() const { return static_cast<int>(intercepts.size()); }
  [[nodiscard]] int rounds() const { return static_cast<int>(trees.size() / intercepts.size()); }

  /// With two classes, the response is the probability of the last, under either objective.
  /// Compiles the trees at each call; a `Predictor` does so once.
  [[nodiscard]] Predictions predict(const Table& table, const PredictOptions& options = {}) const;

  /// A value for each feature of the schema; 0 for one that no split uses.
  [[nodiscard]] std::vector<double> importance(Importance kind = Importance::gain) const;

  [[nodiscard]] std::string to_json() const;
  /// Throws InputError for text that is not a whole, consistent model of a known version.
  static Model from_json(std::string_view text);
  /// Replaces the file in one step, or leaves it as it was.
  void save(const std::filesystem::path& path) const;
  static Model load(const std::filesystem::path& path);

  friend bool operator==(const Model&, const Model&) = default;
};

}  // namespace shardboost
