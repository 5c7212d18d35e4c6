#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/cards.hpp"
#include "report/chart.hpp"

namespace shardboost::report {
namespace {

constexpr std::size_t most_folds = 50;

/// At most a few hundred points, with the last and the best round among them.
Points thinned(const std::vector<double>& curve, int best_round) {
  const Index rounds = std::ssize(curve);
  const Index step = divide_up(std::max<Index>(rounds, 1), 250);
  Points points;
  for (Index round = 1; round <= rounds; ++round) {
    if ((round - 1) % step == 0 || round == best_round || round == rounds) {
      points.push_back({static_cast<double>(round), curve[round - 1]});
    }
  }
  return points;
}

Html span_over(Interval part, std::string_view css_class) {
  const std::string style =
      fmt::format("left:{};width:{}", percent(part.low), percent(part.high - part.low));
  return element("i", {{"class", css_class}, {"style", style}});
}

}  // namespace

Html gauge(Interval span, Interval mark) {
  return tagged("span", span_over(span, "span") + span_over(mark, "mark"), "gauge");
}

Html learning_curves(const MetricScores& scores, int best_round) {
  std::vector<Points> folds;
  for (const std::vector<double>& curve : scores.fold_curves) {
    if (folds.size() < most_folds) folds.push_back(thinned(curve, best_round));
  }
  const Points pooled = thinned(scores.curve, best_round);

  // The steep first rounds would flatten the rest, so they may leave the chart.
  const int first_in_view = best_round / 6;
  Axis y{scores.metric};
  const auto cover = [&](const Points& curve) {
    for (const Point point : curve) {
      if (point.x >= first_in_view) y.cover(point.y);
    }
  };
  cover(pooled);
  std::ranges::for_each(folds, cover);

  Chart chart({"round", {0, 1.02 * static_cast<double>(scores.curve.size())}, Axis::Kind::whole},
              y.pad());
  for (const Points& fold : folds) chart.line(fold, "faint");
  chart.upright(best_round);
  chart.line(pooled, "line");
  chart.dot({static_cast<double>(best_round), scores.score}, "best",
            fmt::format("round {}: {}", best_round, figure(scores.score)));
  return chart.svg();
}

Html fold_scores_card(const Report::Contents& report) {
  const MetricScores& main = report.main_metric();
  Axis scale;
  for (const double score : main.fold_scores) scale.cover(score);
  const auto [low, high] = scale.cover(main.score).pad().range;
  const auto part = [low, high](double score) {
    return high > low ? (score - low) / (high - low) : 0.5;
  };
  const auto row = [&](const std::string& label, const auto& score_of, std::string_view css_class) {
    std::vector<Html> cells{label};
    for (const MetricScores& scores : report.metrics) cells.emplace_back(figure(score_of(scores)));
    const double own = part(score_of(main));
    const double pooled = part(main.score);
    cells.push_back(std::isfinite(own + pooled)
                        ? gauge({std::min(own, pooled), std::max(own, pooled)}, {own, own})
                        : Html());
    return table_row(cells, css_class);
  };

  Html rows = row("pooled", [](const MetricScores& scores) { return scores.score; }, "chosen");
  const std::size_t shown = std::min(main.fold_scores.size(), most_folds);
  for (std::size_t fold = 0; fold < shown; ++fold) {
    rows += row(
        std::to_string(fold), [fold](const MetricScores& s) { return s.fold_scores[fold]; }, "");
  }
  std::vector<Html> headings{"fold"};
  for (const MetricScores& scores : report.metrics) headings.push_back(name_label(scores.metric));
  headings.emplace_back();
  std::string note = "The pooled score is over all tested rows together.";
  if (shown < main.fold_scores.size())
    note += fmt::format(" Only the first {} folds are shown.", shown);
  return card("Scores by fold", note, table(headings, rows, "gauged points"));
}

Html importance_card(const Report::Contents& report) {
  constexpr std::size_t most_features = 30;
  std::vector<FeatureShare> features = report.features;
  std::ranges::stable_sort(features, std::greater(), &FeatureShare::mean);
  const Index unused = std::ranges::count(features, 0, &FeatureShare::mean);
  std::string note =
      "Share of the total gain: the mean over the folds, and a line for their range.";
  if (features.size() > most_features) note += fmt::format(" The top {} are shown.", most_features);
  if (unused > 0) note += fmt::format(" No tree uses {}.", count_of(unused, "feature"));
  features.resize(std::min(features.size(), most_features));

  double top = std::numeric_limits<double>::min();
  for (const FeatureShare& feature : features) top = std::max(top, feature.most);
  Html rows;
  for (const FeatureShare& feature : features) {
    rows += table_row({name_label(feature.name), percent(feature.mean),
                       gauge({0, feature.mean / top}, {feature.least / top, feature.most / top})});
  }
  return card("Feature importance", note, table({}, rows, "gauged"));
}

}  // namespace shardboost::report
