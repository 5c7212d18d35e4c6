#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/cards.hpp"
#include "report/style.hpp"

namespace shardboost {
namespace report {
namespace {

constexpr std::string_view page_head =
    "<meta charset=\"utf-8\">"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">"
    "<meta http-equiv=\"Content-Security-Policy\" "
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">";

Html style(std::string_view css) { return tagged("style", Html::trusted(std::string(css))); }

std::string_view direction(const MetricScores& scores) {
  return scores.higher_is_better ? "higher is better" : "lower is better";
}

Html facts(const Report::Contents& report) {
  std::string text =
      fmt::format("{} · {} · {}", count_of(report.rows, "row"),
                  count_of(std::ssize(report.features), "feature"), name(report.objective));
  if (!report.classes.empty()) text += fmt::format(" · {} classes", report.classes.size());
  return tagged("p", text + " · " + report.folds, "facts");
}

Html tile(const Html& label, const Html& value, const Html& note) {
  return tagged("div", tagged("span", label) + tagged("b", value) + tagged("small", note), "tile");
}

/// A fold may have no score, such as an AUC with one class.
Html spread_tile(std::vector<double> scores) {
  std::erase_if(scores, [](double score) { return !std::isfinite(score); });
  if (scores.size() < 2) return {};
  const auto count = static_cast<double>(scores.size());
  double mean = 0;
  for (const double score : scores) mean += score / count;
  double norm = 0;
  for (const double score : scores) norm = std::hypot(norm, score - mean);
  const auto [least, most] = std::ranges::minmax(scores);
  return tile("deviation over folds", "± " + figure(norm / std::sqrt(count - 1), 2),
              fmt::format("from {} to {}", figure(least, 4), figure(most, 4)));
}

Html tiles(const Report::Contents& report) {
  const MetricScores& main = report.main_metric();
  Html all = tile(main.metric, figure(main.score), direction(main)) + spread_tile(main.fold_scores);
  for (const MetricScores& scores : report.metrics) {
    if (&scores != &main) all += tile(scores.metric, figure(scores.score), direction(scores));
  }
  const Index grown = std::ssize(main.curve);
  all += report.best_round < grown
             ? tile("best round", figure(report.best_round, 1),
                    fmt::format("of {} grown", count_of(grown, "round")))
             : tile("rounds", figure(report.best_round, 1), "not stopped early");
  if (const auto& search = report.search) {
    all += tile("best trial", std::to_string(search->best_trial),
                fmt::format("of {}; the first scored {}", search->trials.size(),
                            figure(search->trials.front().score)));
  }
  return tagged("div", all, "tiles");
}

Html best_values(const Report::Contents& report) {
  if (!report.search) return {};
  std::vector<std::string> values;
  for (const Dimension& dimension : report.search->space) {
    values.push_back(dimension.parameter + "=" +
                     report.parameters.get(dimension.parameter).value_or(""));
  }
  return tagged("code", fmt::to_string(fmt::join(values, ", ")));
}

Html parameters_card(const Parameters& parameters) {
  const Parameters defaults;
  Html entries;
  for (const ParameterInfo& info : parameter_table()) {
    const std::optional<std::string> value = parameters.get(info.name);
    if (!value) continue;
    entries += element(
        "div",
        {{"class", value == defaults.get(info.name) ? "muted" : "chosen"}, {"title", info.help}},
        tagged("dt", info.name) + tagged("dd", *value));
  }
  return card("Parameters", "Bold ones differ from their defaults.", tagged("dl", entries), "wide");
}

Html chapter(const Html& title, const Html& note, const Html& cards) {
  return tagged("h2", title + " " + tagged("small", note)) + tagged("div", cards, "cards");
}

Html chapters(const Report::Contents& report) {
  const auto curves_card = [&](const MetricScores& scores) {
    return card("Learning curves: " + scores.metric,
                "On held-out rows: the pooled score, with a thin line for each fold.",
                learning_curves(scores, report.best_round));
  };
  Html scores = curves_card(report.main_metric()) + fold_scores_card(report);
  for (const MetricScores& other : report.metrics) {
    if (&other != &report.main_metric()) scores += curves_card(other);
  }
  const std::string rows = count_of(std::ssize(report.sample.outcomes), "row");
  Html all = chapter("Scores", report.search ? "of the best trial" : "", scores);
  if (report.search)
    all += chapter("Search", "", search_cards(*report.search, report.main_metric()));
  all += chapter(
      "Model", fmt::format("out of fold, on {}{}", report.sample.whole ? "" : "a sample of ", rows),
      importance_card(report) + diagnostic_cards(report) + parameters_card(report.parameters));
  return all;
}

}  // namespace
}  // namespace report

std::string Report::html() const {
  using report::Html;
  using report::tagged;
  const Contents& contents = *contents_;
  const std::string kind = contents.search ? "shardboost search" : "shardboost cross-validation";
  const std::string target = contents.target.empty() ? "Report" : "Predicting " + contents.target;
  const Html head = Html::trusted(std::string(report::page_head)) +
                    tagged("title", target + " · " + kind) + report::style(report::shared_style) +
                    report::style(report::page_style);
  const Html header = tagged("div", kind, "kind") + tagged("h1", target) + report::facts(contents);
  const Html body = tagged("header", header) +
                    tagged("main", report::tiles(contents) + report::chapters(contents));
  const Html page = report::element("html", {{"lang", "en"}},
                                    tagged("head", head) + tagged("body", body, "shardboost"));
  return fmt::format("<!DOCTYPE html>\n{}\n", page.markup());
}

std::string Report::summary_html() const {
  const Contents& contents = *contents_;
  const report::Html body = report::style(report::shared_style) + report::facts(contents) +
                            report::tiles(contents) + report::best_values(contents) +
                            report::learning_curves(contents.main_metric(), contents.best_round);
  // The last two classes keep a notebook from typesetting what stands between dollar signs.
  return report::tagged("div", body, "shardboost summary tex2jax_ignore mathjax_ignore").markup();
}

}  // namespace shardboost
