#include "report/diagnostics.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>

namespace shardboost::report {
namespace {

using Outcomes = std::span<const Outcome>;

double residual(const Outcome& outcome) { return outcome.actual - outcome.predicted; }

double total_weight(Outcomes outcomes) {
  double total = 0;
  for (const Outcome& outcome : outcomes) total += outcome.weight;
  return total;
}

template <class Value>
double mean(Outcomes outcomes, Value value) {
  double sum = 0;
  for (const Outcome& outcome : outcomes) sum += outcome.weight * std::invoke(value, outcome);
  return sum / total_weight(outcomes);
}

/// `levels` ascend.
template <std::size_t Count, class Value>
std::array<double, Count> quantiles(Outcomes outcomes, Value value,
                                    std::array<double, Count> levels) {
  std::vector<std::pair<double, double>> sorted;
  sorted.reserve(outcomes.size());
  for (const Outcome& outcome : outcomes)
    sorted.emplace_back(std::invoke(value, outcome), outcome.weight);
  std::ranges::sort(sorted);
  const double total = total_weight(outcomes);
  auto place = sorted.begin();
  double passed = place->second;
  for (double& level : levels) {
    while (passed < level * total && place + 1 != sorted.end()) passed += (++place)->second;
    level = place->first;
  }
  return levels;
}

/// Runs of about equal weight that keep equal predictions together. Small samples get fewer.
std::vector<Outcomes> even_bins(Outcomes sorted) {
  const auto count = static_cast<double>(std::clamp<std::size_t>(sorted.size() / 50, 4, 20));
  const double bin_weight = total_weight(sorted) / count;
  std::vector<Outcomes> bins;
  std::size_t first = 0;
  double passed = 0;
  double next_bound = bin_weight;
  for (std::size_t end = 1; end <= sorted.size(); ++end) {
    passed += sorted[end - 1].weight;
    if (end < sorted.size() &&
        (passed < next_bound || sorted[end].predicted == sorted[end - 1].predicted)) {
      continue;
    }
    bins.push_back(sorted.subspan(first, end - first));
    first = end;
    while (next_bound <= passed) next_bound += bin_weight;
  }
  return bins;
}

template <class Happened>
Points calibration(Outcomes sorted, Happened happened) {
  Points points;
  for (const Outcomes bin : even_bins(sorted)) {
    points.push_back({mean(bin, &Outcome::predicted), mean(bin, happened)});
  }
  return points;
}

TwoClasses two_classes(Outcomes sorted) {
  constexpr double least_step = 1.0 / 200;
  TwoClasses found;
  found.share = mean(sorted, &Outcome::actual);
  found.calibration = calibration(sorted, &Outcome::actual);
  const double total = total_weight(sorted);
  const Point totals{total * (1 - found.share), total * found.share};
  found.roc.push_back({0, 0});
  Point passed{0, 0};
  Point before{0, 0};
  for (auto next = sorted.rbegin(); next != sorted.rend();) {
    for (const double level = next->predicted; next != sorted.rend() && next->predicted == level;
         ++next) {
      (next->actual == 1 ? passed.y : passed.x) += next->weight;
    }
    const Point rates{passed.x / totals.x, passed.y / totals.y};
    const double precision = passed.y / (passed.x + passed.y);
    found.auc += (rates.x - before.x) * (rates.y + before.y) / 2;
    found.average_precision += (rates.y - before.y) * precision;
    before = rates;
    const Point drawn = found.roc.back();
    if (next == sorted.rend() || rates.x - drawn.x + rates.y - drawn.y >= least_step) {
      found.roc.push_back(rates);
      found.precision_recall.push_back({rates.y, precision});
    }
  }
  return found;
}

ManyClasses many_classes(Outcomes sorted, int classes) {
  constexpr int most_shown = 12;
  const auto is_right = [](const Outcome& o) { return o.actual == o.position ? 1.0 : 0.0; };
  std::vector<double> actual(classes);
  std::vector<double> predicted(classes);
  std::vector<double> right(classes);
  for (const Outcome& outcome : sorted) {
    actual[static_cast<int>(outcome.actual)] += outcome.weight;
    predicted[outcome.position] += outcome.weight;
    right[outcome.position] += outcome.weight * is_right(outcome);
  }
  ManyClasses found;
  found.accuracy = mean(sorted, is_right);
  found.calibration = calibration(sorted, is_right);
  const double total = total_weight(sorted);
  for (int label = 0; label < classes; ++label) {
    found.classes.push_back(
        {actual[label] / total, right[label] / predicted[label], right[label] / actual[label]});
    found.shown.push_back(label);
  }

  std::ranges::stable_sort(found.shown, std::greater(), [&](int label) { return actual[label]; });
  found.shown.resize(std::min(classes, most_shown));
  std::ranges::sort(found.shown);
  std::vector<int> place(classes, -1);
  for (int i = 0; i < std::ssize(found.shown); ++i) place[found.shown[i]] = i;
  found.confusion.assign(found.shown.size(), std::vector<double>(found.shown.size()));
  for (const Outcome& outcome : sorted) {
    const auto label = static_cast<int>(outcome.actual);
    if (place[label] < 0 || place[outcome.position] < 0) continue;
    found.confusion[place[label]][place[outcome.position]] += outcome.weight / actual[label];
  }
  return found;
}

/// -1 outside the range.
int cell_of(double value, Interval range) {
  const double part = (value - range.low) / (range.high - range.low);
  if (!(part >= 0 && part <= 1)) return -1;
  return std::min(static_cast<int>(part * Quantities::cells), Quantities::cells - 1);
}

Quantities quantities(Outcomes sorted) {
  constexpr int cells = Quantities::cells;
  Quantities found;
  for (const Outcomes bin : even_bins(sorted)) {
    found.bins.push_back({mean(bin, &Outcome::predicted), mean(bin, &Outcome::actual),
                          quantiles(bin, residual, Quantities::levels)});
  }

  // An outlier or two must not squeeze all other rows into one cell.
  constexpr std::array ends{0.005, 0.995};
  const auto actual = quantiles(sorted, &Outcome::actual, ends);
  const auto predicted = quantiles(sorted, &Outcome::predicted, ends);
  const auto residuals = quantiles(sorted, residual, ends);
  found.value_range = {std::min(actual[0], predicted[0]), std::max(actual[1], predicted[1])};
  found.residual_range = {residuals[0], residuals[1]};
  found.density.resize(Index{cells} * cells);
  found.histogram.resize(cells);

  const double total = total_weight(sorted);
  const double centre = mean(sorted, &Outcome::actual);
  // In this unit, squares neither overflow nor vanish.
  const double unit = mean(sorted, [&](const Outcome& o) { return std::abs(o.actual - centre); });
  double squared_errors = 0;
  double squared_deviations = 0;
  for (const Outcome& outcome : sorted) {
    squared_errors += outcome.weight * std::pow(residual(outcome) / unit, 2);
    squared_deviations += outcome.weight * std::pow((outcome.actual - centre) / unit, 2);
    const int row = cell_of(outcome.actual, found.value_range);
    const int column = cell_of(outcome.predicted, found.value_range);
    if (row >= 0 && column >= 0) found.density[row * cells + column] += outcome.weight / total;
    const int bar = cell_of(residual(outcome), found.residual_range);
    if (bar >= 0) found.histogram[bar] += outcome.weight / total;
  }
  found.r_squared = 1 - squared_errors / squared_deviations;
  return found;
}

Rankings rankings(Outcomes outcomes) {
  constexpr int most_ranks = 20;
  std::array<double, most_ranks> sums{};
  std::array<double, most_ranks> weights{};
  for (const Outcome& outcome : outcomes) {
    if (outcome.position >= most_ranks) continue;
    sums[outcome.position] += outcome.weight * outcome.actual;
    weights[outcome.position] += outcome.weight;
  }
  Rankings found{{}, mean(outcomes, &Outcome::actual)};
  for (int rank = 0; rank < most_ranks && weights[rank] > 0; ++rank) {
    found.relevance.push_back({rank + 1.0, sums[rank] / weights[rank]});
  }
  return found;
}

}  // namespace

Diagnostics diagnose(const Sample& sample, int classes) {
  if (sample.outcomes.empty()) return {};
  if (sample.ranked) return rankings(sample.outcomes);
  std::vector<Outcome> sorted = sample.outcomes;
  std::ranges::stable_sort(sorted, {}, &Outcome::predicted);
  if (classes == 2) return two_classes(sorted);
  if (classes > 2) return many_classes(sorted, classes);
  return quantities(sorted);
}

}  // namespace shardboost::report
