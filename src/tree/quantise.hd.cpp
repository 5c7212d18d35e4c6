#include "tree/quantise.hpp"

#include "data/random.hpp"
#include "shardboost/runtime/launch.hpp"

namespace shardboost {
namespace {

SB_HOST_DEVICE Gradient unstash(std::uint64_t word) {
  return {.first = bits_as<float>(gradient_of(word)), .second = bits_as<float>(hessian_of(word))};
}

/// The exponent of the power of two that scales the largest magnitude to just under 2^31.
SB_HOST_DEVICE int window_for(std::uint64_t largest_bits) {
  const int exponent = static_cast<int>(largest_bits >> 23) - 127;
  return 30 - exact::max(exponent, -60);
}

SB_HOST_DEVICE std::uint64_t tree_key(const TreeSetting& tree, random::Purpose purpose, int round) {
  return random::derive(random::derive(random::key_for(tree.seed, purpose), round), tree.output);
}

/// Sums magnitudes in the window of the largest, rounded down, which bounds their true sums.
struct SumMagnitudes {
  enum Word : std::uint8_t { positive, negative, hessian, square, words };
  using Total = Totals<ReduceOp::sum, words>;
  static constexpr float square_unit = 0x1p32F;

  const std::uint64_t* stashed;
  Index pitch;
  const std::uint64_t* largest;

  SB_HOST_DEVICE auto operator()(Index tree) const {
    return
        [in = stashed + tree * pitch, gradient_scale = power_of_two(window_for(largest[2 * tree])),
         hessian_scale = power_of_two(window_for(largest[2 * tree + 1]))](Index row, Total& total) {
          const auto whole = [](float value) {
            return static_cast<std::uint32_t>(static_cast<std::int32_t>(value));
          };
          const Gradient gradient = unstash(in[row]);
          const float scaled = gradient.first * gradient_scale;
          total.add(positive, whole(exact::max(scaled, 0.F)));
          total.add(negative, whole(exact::max(-scaled, 0.F)));
          total.add(hessian, whole(gradient.second * hessian_scale));
          total.add(square, whole(scaled * scaled * (1 / square_unit)));
        };
  }
};

struct SetRules {
  const TreeSetting* settings;
  const std::uint64_t* largest;
  const std::uint64_t* magnitudes;
  int round;
  TreeRules* rules;

  SB_HOST_DEVICE auto operator()(Index /*batch*/) const {
    return [this](Index tree) { rules[tree] = rules_for(tree); };
  }

  [[nodiscard]] SB_HOST_DEVICE TreeRules rules_for(Index tree) const {
    constexpr int largest_lambda_exponent = 49;  // Keeps the products in a score within float.
    constexpr double largest_sum = 0x7fffffff;
    const TreeSetting setting = settings[tree];
    const std::uint64_t* sums = magnitudes + tree * SumMagnitudes::words;
    const auto rows = static_cast<double>(setting.rows);
    // Each row may have lost a unit in the sum, and may gain one when it is rounded.
    const auto finest_scale = [&](std::uint64_t sum, int window) {
      return window + binary_exponent((largest_sum - rows) / (static_cast<double>(sum) + rows));
    };

    const int gradient_window = window_for(largest[2 * tree]);
    const int hessian_window = window_for(largest[2 * tree + 1]);
    const float gradient_scale = power_of_two(finest_scale(
        exact::max(sums[SumMagnitudes::positive], sums[SumMagnitudes::negative]), gradient_window));
    const int hessian_exponent =
        exact::min(finest_scale(sums[SumMagnitudes::hessian], hessian_window),
                   largest_lambda_exponent - binary_exponent(setting.lambda));
    const float hessian_scale = power_of_two(exact::max(hessian_exponent, -100));

    const double gradient_ratio = double{gradient_scale} / power_of_two(gradient_window);
    const double hessian = static_cast<double>(sums[SumMagnitudes::hessian]) * hessian_scale /
                           power_of_two(hessian_window);
    const double squares = static_cast<double>(sums[SumMagnitudes::square]) *
                           SumMagnitudes::square_unit * gradient_ratio * gradient_ratio;
    const double min_hessian =
        exact::clamp(setting.min_child_weight * hessian_scale, 1.0, largest_sum);
    const auto whole_hessian = static_cast<std::int32_t>(min_hessian);
    const double min_gain = setting.min_gain * gradient_scale * gradient_scale / hessian_scale;
    return {.lambda = static_cast<float>(exact::min(setting.lambda * hessian_scale, 0x1p50)),
            .alpha = static_cast<float>(exact::min(setting.alpha * gradient_scale, 0x1p32)),
            .min_hessian = whole_hessian + (whole_hessian < min_hessian ? 1 : 0),
            .min_gain = static_cast<float>(exact::min(min_gain, 1e38)),
            .noise = static_cast<float>(squares / exact::max(hessian, 1.0)),
            .row_hessian = static_cast<float>(hessian / exact::max(rows * setting.subsample, 1.0)),
            .gradient_scale = gradient_scale,
            .hessian_scale = hessian_scale,
            .step_value = double{hessian_scale} / gradient_scale *
                          static_cast<float>(exact::min(setting.learning_rate, 1e38)),
            .gain_value = double{hessian_scale} / gradient_scale / gradient_scale,
            .hessian_value = 1 / hessian_scale,
            .largest_leaf = static_cast<float>(
                exact::min<double>(setting.largest_leaf, TreeRules::diverged_leaf)),
            .key = tree_key(setting, random::Purpose::features, round),
            .feature_sample = setting.feature_sample,
            .shape = setting.shape};
  }
};

struct RoundAtRandom {
  using Total = Totals<ReduceOp::sum, 1>;

  std::uint64_t* gradients;
  Index pitch;
  Index first_row;
  const TreeSetting* settings;
  const TreeRules* rules;
  int round_number;

  /// Away from zero with the probability of the fraction. `draw` has 16 bits.
  SB_HOST_DEVICE static std::int32_t round(float value, std::uint32_t draw) {
    const float threshold = (static_cast<float>(static_cast<std::int32_t>(draw)) + 0.5F) * 0x1p-16F;
    const auto whole = static_cast<std::int32_t>(value);
    const float fraction = value - static_cast<float>(whole);
    return whole + (fraction > threshold ? 1 : 0) - (-fraction > threshold ? 1 : 0);
  }

  SB_HOST_DEVICE auto operator()(Index tree) const {
    return [words = gradients + tree * pitch, first = static_cast<std::uint32_t>(first_row),
            gradient_scale = rules[tree].gradient_scale, hessian_scale = rules[tree].hessian_scale,
            key = tree_key(settings[tree], random::Purpose::rounding, round_number)](Index row,
                                                                                     Total& total) {
      const Gradient gradient = unstash(words[row]);
      const std::uint32_t draw = random::bits(key, first + static_cast<std::uint32_t>(row));
      const GradientSum rounded = pack(round(gradient.first * gradient_scale, draw >> 16),
                                       round(gradient.second * hessian_scale, draw & 0xffff));
      words[row] = rounded;
      total.add(0, rounded);
    };
  }
};

constexpr Index words_per_tree = LargestGradient::count + SumMagnitudes::words + 1;

}  // namespace

TreeSetting::TreeSetting(const Parameters& parameters, TreeShape shape, std::uint32_t features,
                         Index rows, double scale, std::uint32_t output)
    : rows(rows),
      min_gain(parameters.gamma / scale / scale),
      alpha(parameters.reg_alpha / scale),
      largest_leaf(parameters.max_delta_step > 0
                       ? parameters.max_delta_step * parameters.learning_rate / scale
                       : TreeRules::diverged_leaf),
      output(output),
      shape(shape),
      seed(parameters.seed),
      lambda(parameters.reg_lambda),
      min_child_weight(parameters.min_child_weight),
      learning_rate(parameters.learning_rate),
      subsample(parameters.subsample),
      feature_sample(parameters, features) {}

Quantiser::Quantiser(Shard shard, const std::vector<TreeSetting>& trees, Index wave_trees,
                     Index rows, Index pitch, Index first_row)
    : shard_(shard),
      rows_(rows),
      pitch_(pitch),
      first_row_(first_row),
      settings_(shard.stream, trees),
      rules_(shard.stream, wave_trees),
      gradients_(shard.stream, wave_trees * pitch),
      totals_(shard.stream, wave_trees * words_per_tree) {}

std::uint64_t* Quantiser::start_wave() {
  totals_.zero();
  return totals_.data();
}

WaveGradients Quantiser::quantise(int round, Range trees) {
  const Index count = trees.size();
  const TreeSetting* settings = settings_.data() + trees.begin;
  const Grid grid{.batches = count, .count = rows_};
  const Span<std::uint64_t> largest(totals_.data(), count * LargestGradient::count);
  const Span<std::uint64_t> magnitudes(largest.end(), count * SumMagnitudes::words);
  const Span<std::uint64_t> sums(magnitudes.end(), count);

  shard_.communicator.all_reduce(largest, ReduceOp::max);
  reduce_each(shard_.stream, grid, SumMagnitudes{gradients_.data(), pitch_, largest.data()},
              magnitudes.data());
  shard_.communicator.all_reduce(magnitudes, ReduceOp::sum);
  for_each(shard_.stream, {.count = count},
           SetRules{settings, largest.data(), magnitudes.data(), round, rules_.data()});
  reduce_each(shard_.stream, grid,
              RoundAtRandom{gradients_.data(), pitch_, first_row_, settings, rules_.data(), round},
              sums.data());
  shard_.communicator.all_reduce(sums, ReduceOp::sum);
  return {.trees = count,
          .gradients = gradients_.data(),
          .pitch = pitch_,
          .sums = sums.data(),
          .rules = rules_.data()};
}

}  // namespace shardboost
