#include "data/label_survey.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

namespace shardboost {
namespace {

constexpr Index task_rows = 64 * label_block;

/// Counts the rows with each value, until there are more than `most` values.
class ValueCounter {
 public:
  explicit ValueCounter(int most) : most_(most) {}

  void add(Span<const double> values) {
    if (full()) return;
    for (const double value : values) {
      if (value >= first_small && value < first_small + small_values) {
        const auto whole = static_cast<std::int32_t>(value);
        if (whole == value) {
          distinct_ += small_rows_[static_cast<std::size_t>(whole - first_small)]++ == 0 ? 1 : 0;
          continue;
        }
      }
      add_other(value);
    }
  }

  [[nodiscard]] bool full() const { return distinct_ > most_; }

  void add_to(std::map<double, Index>& value_rows) const {
    double value = first_small;
    for (const std::int32_t rows : small_rows_) {
      if (rows > 0) value_rows[value] += rows;
      ++value;
    }
    for (std::size_t i = 0; i < others_.size(); ++i) value_rows[others_[i]] += other_rows_[i];
  }

 private:
  /// These whole numbers are counted without a search.
  static constexpr int first_small = -128;
  static constexpr int small_values = 2048;

  void add_other(double value) {
    // A search without branches: labels in random order would mispredict every step of one with.
    std::size_t place = 0;
    for (std::size_t size = others_.size(); size > 0; size /= 2) {
      place += others_[place + size / 2] < value ? size - size / 2 : 0;
    }
    if (place == others_.size() || others_[place] != value) {
      others_.insert(others_.begin() + static_cast<Index>(place), value);
      other_rows_.insert(other_rows_.begin() + static_cast<Index>(place), 0);
      ++distinct_;
    }
    ++other_rows_[place];
  }

  Index most_;
  Index distinct_ = 0;
  std::array<std::int32_t, small_values> small_rows_{};
  /// Ascending.
  std::vector<double> others_;
  std::vector<std::int32_t> other_rows_;
};

/// The position of the first value that is not finite or is under `least`; else the size.
Index first_bad(Span<const double> values, double least) {
  return std::ranges::find_if_not(values,
                                  [least](double value) {
                                    return value >= least &&
                                           value <= std::numeric_limits<double>::max();
                                  }) -
         values.begin();
}

/// One worker's share of the survey.
struct alignas(64) Surveyor {
  explicit Surveyor(int most_values) : counter(most_values) {}

  /// `weights` is empty if there are none. Overwrites `targets`.
  void add(Index first_row, Span<double> targets, Span<const double> weights) {
    Index bad = first_bad(targets, std::numeric_limits<double>::lowest());
    if (!weights.empty()) bad = std::min(bad, first_bad(weights, 0));
    if (bad < targets.size()) {
      found.first_bad_row = std::min(found.first_bad_row, first_row + bad);
      return;
    }
    Index counted = weights.empty() ? targets.size() : 0;
    double least = found.least_weight;
    double largest = found.largest_weight;
    for (Index i = 0; i < weights.size(); ++i) {
      least = std::min(least, weights[i]);
      largest = std::max(largest, weights[i]);
      targets[counted] = targets[i];
      counted += weights[i] > 0 ? 1 : 0;
    }
    found.least_weight = least;
    found.largest_weight = largest;
    found.counted_rows += counted;
    counter.add(targets.subspan(0, counted));
  }

  LabelSurvey found;
  ValueCounter counter;
};

}  // namespace

LabelSurvey survey_labels(Index rows, FunctionRef<void(Range, double*)> read_targets,
                          const std::optional<NumberReader>& weights, int most_values,
                          ThreadPool& pool) {
  std::vector<Surveyor> surveyors(static_cast<std::size_t>(pool.size()), Surveyor(most_values));
  pool.run_ranges(rows, task_rows, [&](Range task, int worker) {
    Surveyor& surveyor = surveyors[static_cast<std::size_t>(worker)];
    std::array<double, label_block> target_block{};
    std::array<double, label_block> weight_block{};
    for (Index first = task.begin; first < std::min(task.end, surveyor.found.first_bad_row);
         first += label_block) {
      const Range block{first, std::min(first + label_block, task.end)};
      read_targets(block, target_block.data());
      if (weights) weights->read(block, weight_block.data());
      surveyor.add(first, {target_block.data(), block.size()},
                   {weight_block.data(), weights ? block.size() : 0});
    }
  });

  LabelSurvey survey;
  for (const Surveyor& surveyor : surveyors) {
    survey.first_bad_row = std::min(survey.first_bad_row, surveyor.found.first_bad_row);
    survey.counted_rows += surveyor.found.counted_rows;
    survey.least_weight = std::min(survey.least_weight, surveyor.found.least_weight);
    survey.largest_weight = std::max(survey.largest_weight, surveyor.found.largest_weight);
    surveyor.counter.add_to(survey.value_rows);
  }
  if (std::ssize(survey.value_rows) > most_values) survey.value_rows.clear();
  return survey;
}

void add_other_surveys(LabelSurvey& survey, int most_values, const Peers& peers) {
  const bool too_many = peers.any(survey.counted_rows > 0 && survey.value_rows.empty());
  peers.trade(
      [&](Message& out) {
        out.put(survey.counted_rows, survey.least_weight, survey.largest_weight,
                survey.value_rows.size());
        for (const auto& [value, rows] : survey.value_rows) out.put(value, rows);
      },
      [&](int /*rank*/, Message& in) {
        survey.counted_rows += in.next<Index>();
        survey.least_weight = std::min(survey.least_weight, in.next<double>());
        survey.largest_weight = std::max(survey.largest_weight, in.next<double>());
        for (auto left = in.next<std::size_t>(); left > 0; --left) {
          const auto value = in.next<double>();
          survey.value_rows[value] += in.next<Index>();
        }
      });
  if (too_many || std::ssize(survey.value_rows) > most_values) survey.value_rows.clear();
}

Index find_outside(const NumberReader& values, LabelRange range, FunctionRef<bool(Index)> matters,
                   ThreadPool& pool) {
  const Index rows = values.cells().rows();
  std::vector<Index> found(static_cast<std::size_t>(pool.size()), rows);
  pool.run_ranges(rows, task_rows, [&](Range task, int worker) {
    Index& own = found[static_cast<std::size_t>(worker)];
    std::array<double, label_block> block{};
    for (Index first = task.begin; first < std::min(task.end, own); first += label_block) {
      const Index end = std::min(first + label_block, task.end);
      values.read({first, end}, block.data());
      for (Index row = first; row < end; ++row) {
        const double value = block[static_cast<std::size_t>(row - first)];
        const bool inside = value >= range.low && value <= range.high;
        if (!inside && matters(row)) own = std::min(own, row);
      }
    }
  });
  return std::ranges::min(found);
}

}  // namespace shardboost
