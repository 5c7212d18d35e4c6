#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "data/text.hpp"
#include "report/cards.hpp"
#include "report/chart.hpp"

namespace shardboost::report {
namespace {

/// Of a long search, the best.
constexpr std::size_t most_drawn = 1000;
constexpr std::size_t most_listed = 100;

std::string value_in(const Trial& trial, const Dimension& dimension) {
  return trial.parameters.get(dimension.parameter).value_or("");
}

class SearchView {
 public:
  SearchView(const Search& search, const MetricScores& scores) : search_(search), scores_(scores) {
    for (const Trial& trial : search.trials) ranked_.push_back(&trial);
    std::ranges::stable_sort(ranked_, {}, [&](const Trial* trial) {
      return std::pair(trial->number != search.best_trial, loss(*trial));
    });
    ranked_.resize(std::min(ranked_.size(), most_drawn));

    // A few very poor trials would flatten the rest, so they are drawn at the edge.
    const std::size_t in_view = ranked_.size() - ranked_.size() / 8;
    for (std::size_t rank = 0; rank < in_view; ++rank) y_.cover(ranked_[rank]->score);
    scores_in_view_ = y_.cover(search.trials.front().score).range;
    y_.pad();
  }

  [[nodiscard]] Html progress_card() const {
    Axis x{.title = "trial", .kind = Axis::Kind::whole};
    Points best_so_far;
    const Trial* best = &search_.trials.front();
    for (const Trial& trial : search_.trials) {
      const auto number = static_cast<double>(trial.number);
      x.cover(number);
      if (best_so_far.empty() || (!trial.dropped && loss(trial) < loss(*best))) {
        best_so_far.push_back({number, best->score});
        best = &trial;
        best_so_far.push_back({number, best->score});
      }
    }
    best_so_far.push_back({x.range.high, best->score});
    Axis y = y_;
    y.title = scores_.metric;
    Chart chart(x.pad(), y, {1100, 300});
    chart.line(best_so_far, "line");
    draw_trials(chart, [](const Trial& trial) { return static_cast<double>(trial.number); });
    return card("Trials in order",
                "The line is the best score so far. Hollow trials were dropped early, and the "
                "poorest are drawn at the edge.",
                chart.svg(), "wide");
  }

  [[nodiscard]] Html space_card() const {
    Html charts;
    for (const Dimension& dimension : search_.space) charts += dimension_chart(dimension);
    return card("Score by parameter", "Each dot is a trial.", tagged("div", charts, "multiples"),
                "wide");
  }

  [[nodiscard]] Html table_card() const {
    std::vector<Html> headings{"trial", name_label(scores_.metric), "rounds"};
    for (const Dimension& dimension : search_.space) headings.emplace_back(dimension.parameter);
    Html rows;
    for (std::size_t rank = 0; rank < std::min(ranked_.size(), most_listed); ++rank) {
      const Trial& trial = *ranked_[rank];
      std::vector<Html> cells{std::to_string(trial.number), figure(trial.score),
                              std::to_string(trial.rounds)};
      for (const Dimension& dimension : search_.space)
        cells.emplace_back(value_in(trial, dimension));
      rows += table_row(cells, rank == 0 ? "chosen" : trial.dropped ? "muted" : "");
    }
    std::string note =
        "The best first; grey ones were dropped early. Trial 0 has the starting parameters.";
    if (ranked_.size() > most_listed) note += fmt::format(" The top {} are shown.", most_listed);
    return card("Trials by score", note, table(headings, rows), "wide");
  }

 private:
  [[nodiscard]] double loss(const Trial& trial) const {
    if (std::isnan(trial.score)) return std::numeric_limits<double>::infinity();
    return scores_.higher_is_better ? -trial.score : trial.score;
  }

  template <class XOf>
  void draw_trials(Chart& chart, const XOf& x_of) const {
    if (scores_in_view_.low > scores_in_view_.high) return;
    // The best comes last, on top.
    for (std::size_t rank = ranked_.size(); rank-- > 0;) {
      const Trial& trial = *ranked_[rank];
      chart.dot({x_of(trial), std::clamp(trial.score, scores_in_view_.low, scores_in_view_.high)},
                trial.number == search_.best_trial ? "best"
                : trial.dropped                    ? "hollow"
                                                   : "dot",
                fmt::format("trial {}: {}", trial.number, figure(trial.score)));
    }
  }

  [[nodiscard]] Html dimension_chart(const Dimension& dimension) const {
    Axis x{.title = dimension.parameter,
           .kind = dimension.log ? Axis::Kind::log : Axis::Kind::plain};
    for (const Trial& trial : search_.trials) {
      if (!parse_number<double>(value_in(trial, dimension))) x.kind = Axis::Kind::named;
    }
    const bool named = x.kind == Axis::Kind::named;
    const auto x_of = [&](const Trial& trial) {
      const std::string value = value_in(trial, dimension);
      if (!named) return parse_number<double>(value).value_or(0);
      if (std::ranges::count(x.names, value) == 0) x.names.push_back(value);
      return static_cast<double>(std::ranges::find(x.names, value) - x.names.begin());
    };
    for (const Trial& trial : search_.trials) {
      // The first trial may lie outside the space, at a zero that has no logarithm.
      if (const double value = x_of(trial); value > 0 || !dimension.log) x.cover(value);
    }
    if (named) x.cover(-0.5).cover(static_cast<double>(x.names.size()) - 0.5);
    Chart chart(x.pad(), y_, {270, 210});
    draw_trials(chart, x_of);
    return chart.svg();
  }

  const Search& search_;
  const MetricScores& scores_;
  std::vector<const Trial*> ranked_;
  Axis y_;
  Interval scores_in_view_{};
};

}  // namespace

Html search_cards(const Search& search, const MetricScores& scores) {
  const SearchView view(search, scores);
  return view.progress_card() + view.space_card() + view.table_card();
}

}  // namespace shardboost::report
