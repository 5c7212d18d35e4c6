#include <algorithm>
#include <cmath>

#include "metric/losses.hpp"
#include "metric/scorer.hpp"
#include "shardboost/runtime/launch.hpp"

namespace shardboost {
namespace {

/// Losses are written out and then summed, since this loop vectorises and an exact sum does not.
template <class Loss>
struct WriteLosses {
  Loss loss;
  int output;
  float* out;

  SB_HOST_DEVICE auto operator()(const PartView& part, Index /*slot*/) const {
    return [*this, part, own = out + part.first](Index row) {
      own[row] = loss(loss::Point{part, row, output});
    };
  }
};

struct Weigh {
  float* losses;

  SB_HOST_DEVICE auto operator()(const PartView& part, Index /*slot*/) const {
    return [part, own = losses + part.first](Index row) {
      const float weight = part.weight(row);
      own[row] = weight > 0 ? weight * own[row] : 0;
    };
  }
};

class LossScorer final : public Scorer {
 public:
  LossScorer(ScoredParts& parts, const MetricSpec& spec)
      : parts_(parts),
        metric_(spec.metric),
        threshold_(spec.argument.value_or(0.5)),
        power_(spec.argument.value_or(
            parts.parameters.tweedie_variance_power.value_or(default_tweedie_power))),
        slope_(parts.parameters.huber_slope.value_or(1)),
        outputs_(parts.link == Link::softmax ? 1 : parts.outputs),
        losses_(parts.world.stream, parts.local_bounds().back()),
        sums_(parts.world.stream, parts.local_bounds()) {
    if (!spec.is_for_classes()) parts.keep_predictions();
    if (spec.is_likelihood()) sum_floors();
  }

  [[nodiscard]] Index word_count() const override { return sums_.word_count(); }

  void gather(std::uint64_t* words) override {
    for (int output = 0; output < outputs_; ++output) {
      write_losses(output);
      if (parts_.weighted()) launch(Weigh{losses_.data()});
      sums_.add(losses_.data(), words);
    }
  }

  [[nodiscard]] Score score(int pool, const std::uint64_t* words) const override {
    const Index first = parts_.slot(pool, 0);
    Score score{.pooled = mean({first, first + parts_.parts}, words), .by_part = {}};
    for (Index slot = first; slot < first + parts_.parts; ++slot) {
      score.by_part.push_back(mean({slot, slot + 1}, words));
    }
    return score;
  }

 private:
  template <class Kernel>
  void launch(const Kernel& kernel) {
    for_each(parts_.world.stream, {parts_.slots(), parts_.longest()},
             OverParts<Kernel>{parts_.views(), kernel});
  }

  void write_losses(int output) {
    const auto write = [&](auto loss) {
      launch(WriteLosses<decltype(loss)>{loss, output, losses_.data()});
    };
    const std::vector<double>& levels = parts_.parameters.quantile_alpha;
    switch (metric_) {
      case Metric::rmsle:
        return write(loss::SquaredLog{});
      case Metric::mae:
        return write(loss::Absolute{});
      case Metric::mape:
        return write(loss::Relative{});
      case Metric::mphe:
        return write(loss::PseudoHuber{slope_});
      case Metric::quantile:
        return write(loss::Pinball{narrow(levels.empty() ? default_quantile : levels[output])});
      case Metric::poisson_deviance:
      case Metric::poisson_nloglik:
        return write(loss::PoissonDeviance{});
      case Metric::gamma_deviance:
      case Metric::gamma_nloglik:
        return write(loss::GammaDeviance{});
      case Metric::tweedie_deviance:
      case Metric::tweedie_nloglik:
        return write(loss::TweedieDeviance{power_});
      case Metric::logloss:
        return write(loss::Log{});
      case Metric::error:
        return write(loss::Error{narrow(exact::log(threshold_ / (1 - threshold_)))});
      case Metric::mlogloss:
        return write(loss::MultiLog{});
      case Metric::merror:
        return write(loss::MultiError{parts_.outputs});
      default:
        return write(loss::Squared{});
    }
  }

  /// What a loss of 1 stands for in a fit with this unit; for `rmse`, its root.
  [[nodiscard]] double loss_unit(double unit) const {
    switch (metric_) {
      case Metric::rmse:
      case Metric::mae:
      case Metric::quantile:
      case Metric::poisson_deviance:
      case Metric::poisson_nloglik:
        return unit;
      case Metric::mphe:
        return unit * std::min(unit, slope_);
      case Metric::tweedie_deviance:
      case Metric::tweedie_nloglik:
        return exact::exp((2 - power_) * exact::log(unit));
      default:
        return 1;
    }
  }

  [[nodiscard]] double mean(Range slots, const std::uint64_t* words) const {
    const bool root = metric_ == Metric::rmse || metric_ == Metric::rmsle;
    double unit = 0;
    for (Index slot = slots.begin; slot < slots.end; ++slot) {
      if (parts_.weight(slot) > 0) unit = std::max(unit, loss_unit(parts_.unit(slot)));
    }
    double loss = 0;
    double floor = 0;
    double weight = 0;
    for (Index slot = slots.begin; slot < slots.end; ++slot) {
      if (parts_.weight(slot) == 0) continue;
      const double own = loss_unit(parts_.unit(slot));
      const double share = own < unit ? own / unit : 1;
      loss += RunSums::value(words, slot) / outputs_ * share * (root ? share : 1);
      floor += floors_.empty() ? 0 : floors_[slot];
      weight += parts_.weight(slot);
    }
    const double value = (root ? std::sqrt(loss / weight) : loss / weight) * unit;
    return floors_.empty() ? value : value / 2 + floor / weight;
  }

  /// A negative log-likelihood is half the deviance, plus its value for a perfect prediction.
  [[nodiscard]] double floor_of(double target) const {
    if (target <= 0) return 0;
    if (metric_ == Metric::gamma_nloglik) return 1 + std::log(target);
    if (metric_ == Metric::tweedie_nloglik) {
      return std::pow(target, 2 - power_) / ((power_ - 1) * (2 - power_));
    }
    int sign = 0;
    return ::lgamma_r(target + 1, &sign) + target - target * std::log(target);
  }

  void sum_floors() {
    floors_ = parts_.sum_over_shards([&](Index slot) {
      std::vector<double> floors = parts_.download_targets(slot);
      const std::vector<float> weights = parts_.download_weights(slot);
      parts_.world.stream.pool().run_ranges(
          std::ssize(floors), 4096, [&](Range rows, int /*worker*/) {
            for (Index row = rows.begin; row < rows.end; ++row) {
              floors[row] = weights[row] > 0 ? weights[row] * floor_of(floors[row]) : 0;
            }
          });
      return floors;
    });
  }

  ScoredParts& parts_;
  Metric metric_;
  double threshold_;
  double power_;
  double slope_;
  /// Those that have a loss each.
  int outputs_;
  Buffer<float> losses_;
  RunSums sums_;
  /// The weighted sum of `floor_of` in each slot; empty unless the metric is a likelihood.
  std::vector<double> floors_;
};

}  // namespace

std::unique_ptr<Scorer> make_loss_scorer(ScoredParts& parts, const MetricSpec& spec) {
  return std::make_unique<LossScorer>(parts, spec);
}

}  // namespace shardboost
