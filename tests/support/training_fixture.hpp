#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "shardboost/runtime/bits_as.hpp"
#include "shardboost/training.hpp"
#include "support/column_fixture.hpp"
#include "support/on_devices.hpp"

namespace shardboost::test {

/// Numbers in [0, 1) that are the same with any standard library.
inline std::vector<double> uniforms(Index count, std::uint64_t seed) {
  std::mt19937_64 generator(seed);
  std::vector<double> values(count);
  for (double& value : values) value = static_cast<double>(generator() >> 11) * 0x1p-53;
  return values;
}

/// Whole numbers in [0, levels).
inline std::vector<double> draws(Index count, int levels, std::uint64_t seed) {
  std::vector<double> values = uniforms(count, seed);
  for (double& value : values) value = std::floor(value * levels);
  return values;
}

/// The root mean square of the differences.
inline double distance(const std::vector<double>& a, const std::vector<double>& b) {
  double sum = 0;
  for (std::size_t k = 0; k < a.size(); ++k) sum += (a[k] - b.at(k)) * (a[k] - b.at(k));
  return std::sqrt(sum / static_cast<double>(a.size()));
}

/// Equal where both are NaN too.
inline bool same_bits(const std::vector<double>& a, const std::vector<double>& b) {
  return std::ranges::equal(a, b, {}, bits_as<std::uint64_t, double>,
                            bits_as<std::uint64_t, double>);
}

inline void expect_same(const CvResult& a, const CvResult& b) {
  EXPECT_EQ(a.best_round, b.best_round);
  EXPECT_EQ(a.curve, b.curve);
  EXPECT_EQ(a.fold_curves, b.fold_curves);
  EXPECT_TRUE(same_bits(a.oof.values, b.oof.values));
  EXPECT_TRUE(a.fold_models == b.fold_models);
  EXPECT_TRUE(a.model == b.model);
}

/// Trains and predicts on the device set that is the suite's parameter.
class TrainingFixture : public ColumnFixture, public testing::WithParamInterface<const char*> {
 public:
  static std::string label(const testing::TestParamInfo<const char*>& info) {
    return OnDevices::label(info);
  }

 protected:
  static Resources resources() { return {.devices = GetParam(), .threads = 2}; }

  static Model fit(const LabelledTable& data, const Parameters& parameters) {
    return train(data, parameters, {.resources = resources()}).model;
  }

  static std::vector<double> predict(const Model& model, const Table& table, bool raw = false) {
    return model.predict(table, {.raw = raw, .resources = resources()}).values;
  }

  static std::vector<double> fitted(const LabelledTable& data, const Parameters& parameters) {
    return predict(fit(data, parameters), data.features);
  }

  /// A category for each whole number below `levels`; NaN is missing.
  Column categorical(const std::string& name, const std::vector<double>& values, int levels) {
    std::vector<std::int32_t> codes;
    codes.reserve(values.size());
    for (const double value : values) {
      codes.push_back(std::isnan(value) ? -1 : static_cast<std::int32_t>(value));
    }
    std::vector<std::string> names(levels);
    for (int level = 0; level < levels; ++level) names[level] = std::to_string(level) + "th";
    return coded(name, std::move(codes), std::move(names));
  }

  /// The values with about a fifth of them missing.
  static std::vector<double> with_gaps(std::vector<double> values, std::uint64_t seed) {
    const std::vector<double> chance = uniforms(std::ssize(values), seed);
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (chance[row] < 0.2) values[row] = nan;
    }
    return values;
  }

  /// Three features of few distinct values, one with gaps, and a noisy target: a quantity, or
  /// as many classes as the objective is meant for.
  LabelledTable noisy_table(Index rows, Objective objective, std::uint64_t seed = 0) {
    const auto a = draws(rows, 9, seed + 1);
    const auto b = with_gaps(draws(rows, 6, seed + 2), seed + 3);
    const auto c = draws(rows, 2, seed + 4);
    const auto noise = uniforms(rows, seed + 5);
    const Column target = generated("y", rows, [&](Index row) {
      const double signal = std::sin(a[row]) + (std::isnan(b[row]) ? 0.5 : b[row] * c[row] / 4);
      const double value = signal + 3 * noise[row];
      if (objective == Objective::squared_error) return 10 * value;
      return (value > 1.6 ? 1.0 : 0.0) + (objective == Objective::softmax && value > 2.6 ? 1 : 0);
    });
    return {.features = table({doubles("a", a), doubles("b", b), doubles("c", c)}),
            .target = target};
  }

  static constexpr Objective objectives[] = {Objective::squared_error, Objective::logistic,
                                             Objective::softmax};
};

}  // namespace shardboost::test
