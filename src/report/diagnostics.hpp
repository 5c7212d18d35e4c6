#pragma once

#include <array>
#include <variant>
#include <vector>

#include "report/point.hpp"
#include "report/sample.hpp"

/// How the out-of-fold predictions compare with the labels. All shares are of weight.
namespace shardboost::report {

struct TwoClasses {
  double auc = 0;
  double average_precision = 0;
  /// Of the last class.
  double share = 0;
  /// False and true positive rates.
  Points roc;
  /// Recall and precision.
  Points precision_recall;
  /// Mean probability and share of the last class, in bins of equal weight.
  Points calibration;
};

struct ManyClasses {
  struct Class {
    double share = 0;
    /// NaN if it is never predicted.
    double precision = 0;
    /// NaN if it is never tested.
    double recall = 0;
  };

  double accuracy = 0;
  std::vector<Class> classes;
  /// The positions of the commonest classes, ascending.
  std::vector<int> shown;
  /// For each of `shown`, the share of it that is predicted as each of them.
  std::vector<std::vector<double>> confusion;
  /// Mean probability of the likeliest class and accuracy, in bins of equal weight.
  Points calibration;
};

/// A residual is the actual value less the predicted.
struct Quantities {
  static constexpr std::array<double, 5> levels{0.05, 0.25, 0.5, 0.75, 0.95};
  static constexpr int cells = 48;

  /// Rows of similar prediction.
  struct Bin {
    double predicted;
    double actual;
    /// At each of `levels`.
    std::array<double, levels.size()> residuals;
  };

  double r_squared = 0;
  std::vector<Bin> bins;
  /// Of nearly all actual and predicted values, and of nearly all residuals.
  Interval value_range{};
  Interval residual_range{};
  /// The share of rows by actual, and then by predicted, value: `cells` squared.
  std::vector<double> density;
  /// The share of rows by residual: `cells`.
  std::vector<double> histogram;
};

struct Rankings {
  /// The mean label at each of the first predicted ranks, from 1.
  Points relevance;
  double mean_relevance = 0;
};

/// Nothing if no prediction is finite.
using Diagnostics = std::variant<std::monostate, TwoClasses, ManyClasses, Quantities, Rankings>;

Diagnostics diagnose(const Sample& sample, int classes);

}  // namespace shardboost::report
