#pragma once

#include "report/contents.hpp"
#include "report/markup.hpp"
#include "report/point.hpp"

/// The parts of the page.
namespace shardboost::report {

Html learning_curves(const MetricScores& scores, int best_round);
Html fold_scores_card(const Report::Contents& report);
Html importance_card(const Report::Contents& report);
Html diagnostic_cards(const Report::Contents& report);
Html search_cards(const Search& search, const MetricScores& scores);

/// A light bar over `span` and a dark one over `mark`, both as shares of a table cell's width.
Html gauge(Interval span, Interval mark);

}  // namespace shardboost::report
