#include "report/sample.hpp"

#include <algorithm>
#include <cmath>

#include "data/random.hpp"

namespace shardboost::report {
namespace {

bool is_drawn(Index number, double chance) {
  return random::bits(0, static_cast<std::uint32_t>(number)) < chance * 0x1p32;
}

/// One for each class, or one for all rows.
std::vector<double> chances(const Labels& labels) {
  std::vector<Index> sizes = labels.class_rows();
  if (sizes.empty()) sizes = {labels.counted_rows()};
  const double quota = double{Sample::typical_limit} / static_cast<double>(sizes.size());
  std::vector<double> chances(sizes.size(), 1.0);
  if (labels.counted_rows() <= Sample::typical_limit) return chances;
  std::ranges::transform(sizes, chances.begin(), [&](Index size) {
    return std::min(1.0, quota / static_cast<double>(size));
  });
  return chances;
}

class OutcomeReader {
 public:
  OutcomeReader(const Labels& labels, const Predictions& oof) : labels_(labels), oof_(oof) {}

  /// Appends the rows that `chance_of(row, actual)` gives a chance above 0.
  template <class ChanceOf>
  void read(Range rows, const ChanceOf& chance_of, std::vector<Outcome>& outcomes) {
    actual_.resize(rows.size());
    weights_.resize(rows.size());
    labels_.read_targets(rows, actual_.data());
    labels_.read_weights(rows, weights_.data());
    for (Index i = 0; i < rows.size(); ++i) {
      const double chance = chance_of(rows.begin + i, actual_[i]);
      if (chance == 0 || weights_[i] == 0) continue;
      const double* const values = &oof_.values[(rows.begin + i) * oof_.outputs];
      const auto position = labels_.classes().empty()
                                ? oof_.outputs / 2
                                : std::max_element(values, values + oof_.outputs) - values;
      if (!std::isfinite(values[position])) continue;
      outcomes.push_back({actual_[i], values[position], static_cast<float>(weights_[i] / chance),
                          static_cast<std::int32_t>(position)});
    }
  }

 private:
  const Labels& labels_;
  const Predictions& oof_;
  std::vector<double> actual_;
  std::vector<float> weights_;
};

}  // namespace

Sample take_sample(const Labels& labels, const Predictions& oof) {
  const std::vector<double> chance = chances(labels);
  const Span<const Index> bounds = labels.query_bounds();
  Sample sample{.outcomes = {}, .whole = std::ranges::min(chance) == 1};
  sample.ranked = !bounds.empty() && labels.classes().empty();
  std::vector<Outcome>& outcomes = sample.outcomes;
  OutcomeReader reader(labels, oof);
  if (sample.ranked) {
    for (Index query = 0; query + 1 < bounds.size(); ++query) {
      if (!is_drawn(query, chance[0])) continue;
      const Index first = std::ssize(outcomes);
      reader.read({bounds[query], bounds[query + 1]}, [](Index, double) { return 1.0; }, outcomes);
      std::ranges::stable_sort(outcomes.begin() + first, outcomes.end(), std::greater(),
                               &Outcome::predicted);
      for (Index i = first; i < std::ssize(outcomes); ++i) {
        outcomes[i].position = static_cast<std::int32_t>(i - first);
      }
    }
    return sample;
  }
  constexpr Index step = 4096;
  const auto draw = [&](Index row, double actual) {
    const double own = chance[chance.size() > 1 ? static_cast<std::size_t>(actual) : 0];
    return is_drawn(row, own) ? own : 0;
  };
  for (Index first = 0; first < labels.rows(); first += step) {
    reader.read({first, std::min(first + step, labels.rows())}, draw, outcomes);
  }
  return sample;
}

}  // namespace shardboost::report
