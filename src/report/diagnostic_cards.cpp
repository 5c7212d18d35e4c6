#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "data/text.hpp"
#include "report/cards.hpp"
#include "report/chart.hpp"
#include "report/diagnostics.hpp"

namespace shardboost::report {
namespace {

using Kind = Axis::Kind;

Axis share_axis(std::string title, double top = 1) {
  return {std::move(title), {-0.015 * top, 1.015 * top}, Kind::share};
}

void draw_dotted_line(Chart& chart, const Points& points) {
  chart.line(points, "line");
  for (const Point point : points) chart.dot(point, "dot", figure(point.y, 3));
}

Html calibration_card(const Points& points, std::string x_title, std::string y_title) {
  // With a rare class, all points are near zero.
  double top = 0;
  for (const Point point : points) top = std::max({top, point.x, point.y});
  top = top > 0.7 ? 1 : 1.1 * top;
  Chart chart(share_axis(std::move(x_title), top), share_axis(std::move(y_title), top));
  chart.diagonal();
  draw_dotted_line(chart, points);
  return card(
      "Calibration",
      "Rows in bins of equal weight. Probabilities that can be trusted lie on the diagonal.",
      chart.svg());
}

Interval cell(Interval range, int number) {
  const double width = (range.high - range.low) / Quantities::cells;
  return {range.low + width * number, range.low + width * (number + 1)};
}

Html density_card(const Quantities& found) {
  constexpr int cells = Quantities::cells;
  Chart chart({"predicted", found.value_range}, {"actual", found.value_range});
  const double densest = std::ranges::max(found.density);
  for (int i = 0; i < cells * cells; ++i) {
    if (found.density[i] == 0) continue;
    chart.box(cell(found.value_range, i % cells), cell(found.value_range, i / cells),
              0.08 + 0.92 * std::pow(found.density[i] / densest, 0.4));
  }
  chart.diagonal();
  Points means;
  for (const auto& bin : found.bins) means.push_back({bin.predicted, bin.actual});
  chart.line(means, "contrast");
  return card(
      "Actual against predicted",
      fmt::format("R² {}. Stronger cells hold more rows, and the line is the mean actual value.",
                  figure(found.r_squared, 4)),
      chart.svg());
}

Html residuals_card(const Quantities& found) {
  std::array<Points, Quantities::levels.size()> lines;
  Axis x{"predicted"};
  Axis y{"actual − predicted"};
  for (const auto& bin : found.bins) {
    x.cover(bin.predicted);
    for (std::size_t level = 0; level < lines.size(); ++level) {
      lines[level].push_back({bin.predicted, bin.residuals[level]});
      y.cover(bin.residuals[level]);
    }
  }
  Chart chart(x.pad(), y.cover(0).pad());
  chart.band(lines[0], lines[4], "band");
  chart.band(lines[1], lines[3], "band");
  chart.level(0);
  draw_dotted_line(chart, lines[2]);
  return card("Residuals", "The median, with bands that hold the middle 50% and 90% of the rows.",
              chart.svg());
}

Html histogram_card(const Quantities& found) {
  Chart chart({"actual − predicted", found.residual_range},
              {"rows", {0, 1.05 * std::ranges::max(found.histogram)}, Kind::share});
  for (int bar = 0; bar < Quantities::cells; ++bar) {
    const auto [left, right] = cell(found.residual_range, bar);
    const double gap = (right - left) / 14;
    chart.box({left + gap, right - gap}, {0, found.histogram[bar]}, 0.8);
  }
  chart.upright(0);
  return card("Distribution of residuals", "The middle 99% of the rows.", chart.svg());
}

Html confusion_card(const ManyClasses& found, const std::vector<std::string>& classes) {
  std::vector<Html> headings(1);
  Html rows;
  for (std::size_t row = 0; row < found.shown.size(); ++row) {
    headings.push_back(name_label(classes[found.shown[row]]));
    Html cells = tagged("td", headings.back());
    for (const double share : found.confusion[row]) {
      cells += element("td",
                       {{"style", fmt::format("--share:{:.3f}", share)}, {"title", percent(share)}},
                       share < 0.005 ? "" : fmt::format("{:.0f}", 100 * share));
    }
    rows += tagged("tr", cells);
  }
  std::string note =
      "Of each actual class (rows), the percentage predicted as each class (columns).";
  if (found.shown.size() < classes.size())
    note += fmt::format(" The {} commonest are shown.", found.shown.size());
  return card("Confusion", note, table(headings, rows, "matrix"));
}

Html classes_card(const ManyClasses& found, const std::vector<std::string>& classes) {
  constexpr std::size_t most_classes = 100;
  Html rows;
  for (std::size_t label = 0; label < std::min(classes.size(), most_classes); ++label) {
    const auto [share, precision, recall] = found.classes[label];
    rows += table_row(
        {name_label(classes[label]), percent(share), percent(precision), percent(recall)});
  }
  std::string note =
      fmt::format("The likeliest class is right for {} of the rows.", percent(found.accuracy));
  if (classes.size() > most_classes) note += fmt::format(" The first {} are shown.", most_classes);
  return card("Classes", note, table({"class", "share", "precision", "recall"}, rows));
}

struct Cards {
  Html operator()(std::monostate /*nothing*/) const { return {}; }

  Html operator()(const TwoClasses& found) const {
    Chart roc(share_axis("false positive rate"), share_axis("true positive rate"));
    roc.band(found.roc, {{1, 0}}, "wash");
    roc.diagonal();
    roc.line(found.roc, "line");
    Chart precision(share_axis("recall"), share_axis("precision"));
    precision.level(found.share);
    precision.line(found.precision_recall, "line");
    return card("ROC curve",
                fmt::format("AUC {}, with {} as the positive class.", figure(found.auc, 4),
                            quote(classes[1])),
                roc.svg()) +
           card("Precision and recall",
                fmt::format("Average precision {}. The dashed line is chance, at {}.",
                            figure(found.average_precision, 4), percent(found.share)),
                precision.svg()) +
           calibration_card(found.calibration, "predicted probability", "observed share");
  }

  Html operator()(const ManyClasses& found) const {
    return confusion_card(found, classes) + classes_card(found, classes) +
           calibration_card(found.calibration, "probability of the likeliest class", "accuracy");
  }

  Html operator()(const Quantities& found) const {
    return density_card(found) + residuals_card(found) + histogram_card(found);
  }

  Html operator()(const Rankings& found) const {
    Axis y{"mean label"};
    for (const Point point : found.relevance) y.cover(point.y);
    const Interval ranks{0.5, static_cast<double>(found.relevance.size()) + 0.5};
    Chart chart({"predicted rank in the query", ranks, Kind::whole},
                y.cover(0).cover(found.mean_relevance).pad());
    chart.level(found.mean_relevance);
    draw_dotted_line(chart, found.relevance);
    return card("Relevance by rank", "The dashed line is the mean over all rows.", chart.svg());
  }

  const std::vector<std::string>& classes;
};

}  // namespace

Html diagnostic_cards(const Report::Contents& report) {
  return std::visit(Cards{report.classes},
                    diagnose(report.sample, static_cast<int>(report.classes.size())));
}

}  // namespace shardboost::report
