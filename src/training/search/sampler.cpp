#include "training/search/sampler.hpp"

#include <algorithm>
#include <cmath>

#include "data/random.hpp"

namespace shardboost {
namespace {

/// With fewer results, there is too little to learn from.
constexpr Index fewest_to_learn_from = 4;

double uniform(std::uint64_t key, std::size_t number) {
  return random::bits(key, static_cast<std::uint32_t>(number)) * 0x1p-32;
}

}  // namespace

Sampler::Sampler(const Space& space, const std::vector<Parameters>& ranked, std::uint64_t seed,
                 int generation_size)
    : space_(space),
      key_(random::derive(random::key_for(seed, random::Purpose::search), ranked.size())),
      generation_size_(generation_size),
      scored_(std::ssize(ranked)),
      good_(std::min<Index>(divide_up(scored_, 5), 16)),
      // A fifth of the range at first, and half of that after sixteen times the trials.
      bandwidth_(0.35 / std::sqrt(std::sqrt(static_cast<double>(scored_)))),
      tried_(ranked) {
  for (const Parameters& trial : ranked) points_.push_back(space.point_of(trial));
}

Point Sampler::spread() const {
  const auto member = static_cast<std::uint32_t>(std::ssize(points_) - scored_);
  Point point = anywhere(random::derive(~key_, member));
  for (std::size_t k = 0; k < point.size(); ++k) {
    const std::uint32_t stratum =
        random::permute(random::derive(key_, k), member, generation_size_);
    point[k] = (stratum + point[k]) / generation_size_;
  }
  return point;
}

Point Sampler::anywhere(std::uint64_t key) const {
  Point point(space_.dimensions().size());
  for (std::size_t k = 0; k < point.size(); ++k) point[k] = uniform(key, k);
  return point;
}

Point Sampler::near_a_good_one(std::uint64_t key) const {
  // The square favours the best of the good ones.
  const double draw = uniform(key, 0);
  Point point = points_[static_cast<std::size_t>(draw * draw * static_cast<double>(good_))];
  for (std::size_t k = 0; k < point.size(); ++k) {
    const double step = uniform(key, 2 * k + 1) - uniform(key, 2 * k + 2);
    point[k] = std::clamp(point[k] + 2 * bandwidth_ * step, 0.0, 1.0);
  }
  return point;
}

/// Each dimension on its own, so that those that matter are learnt from few trials.
double Sampler::density(Span<const Point> points, const Point& at) const {
  double product = 1;
  for (std::size_t k = 0; k < at.size(); ++k) {
    double sum = bandwidth_;  // About one more point, spread over the whole range.
    for (const Point& point : points) {
      const double distance = (point[k] - at[k]) / bandwidth_;
      const double bell = 1 / (1 + 2 * distance * distance);
      sum += bell * bell;
    }
    product *= sum / static_cast<double>(points.size() + 1);
  }
  return product;
}

/// The most promising first.
std::vector<Point> Sampler::candidates(std::uint64_t key) const {
  constexpr int draws = 24;
  if (scored_ < fewest_to_learn_from) return {spread()};
  const Span<const Point> all(points_);
  std::vector<std::pair<double, Point>> rated;
  for (int draw = 0; draw < draws; ++draw) {
    const Point point = near_a_good_one(random::derive(key, draw));
    rated.emplace_back(density(all.subspan(good_, all.size() - good_), point) /
                           density(all.subspan(0, good_), point),
                       point);
  }
  std::ranges::sort(rated);
  std::vector<Point> points;
  points.reserve(rated.size());
  for (auto& [rating, point] : rated) points.push_back(std::move(point));
  return points;
}

std::optional<Parameters> Sampler::propose() {
  // Enough to find the last untried place of any grid that a search could cover.
  const std::size_t attempts = 100 + 20 * tried_.size();
  const std::uint64_t key = random::derive(random::mix(key_), tried_.size());
  const std::vector<Point> favoured = candidates(key);
  for (std::size_t attempt = 0; attempt < attempts; ++attempt) {
    std::optional<Parameters> trial = space_.at(
        attempt < favoured.size() ? favoured[attempt] : anywhere(random::derive(key, attempt)));
    if (!trial || std::ranges::find(tried_, *trial) != tried_.end()) continue;
    tried_.push_back(*trial);
    points_.push_back(space_.point_of(*trial));
    return trial;
  }
  return {};
}

}  // namespace shardboost
