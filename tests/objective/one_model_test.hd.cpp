#include <gmock/gmock.h>

#include <algorithm>
#include <limits>
#include <numeric>

#include "objective/objectives.hpp"
#include "shardboost/device_objective.hpp"
#include "support/refusal.hpp"
#include "support/training_fixture.hpp"

namespace shardboost::test {
namespace {

using ::testing::HasSubstr;

/// FNV-1a, of all that training found. Parameters are left out, so that a new one changes nothing.
std::uint64_t hash_of(const Model& model) {
  const std::string json = model.to_json();
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : json.substr(json.find("\"centre\""))) {
    hash = (hash ^ static_cast<std::uint8_t>(byte)) * 0x100000001b3;
  }
  return hash;
}

struct LogisticLoss {
  SB_HOST_DEVICE Gradient operator()(float margin, float label) const {
    return Logistic{}.gradient(margin, label);
  }
};

/// The hashes were taken on one CPU shard. A change to the algorithm must renew them there.
class EachObjective : public TrainingFixture {
 protected:
  static constexpr Index rows = 3001;

  /// With weights, offsets and queries of uneven length. `target` maps a noisy signal from 0 to 5.
  template <class Target>
  LabelledTable make_table(const Target& target) {
    const auto a = uniforms(rows, 1);
    const auto b = draws(rows, 7, 2);
    const auto noise = uniforms(rows, 3);
    const auto query = [](Index row) { return row * row / 150'000; };
    return {.features = {rows, {doubles("a", a), doubles("b", with_gaps(b, 4))}},
            .target = generated(
                "y", rows, [&](Index row) { return target(a[row] * b[row] / 2 + 2 * noise[row]); }),
            .weight = generated("w", rows, [&](Index row) { return (query(row) + 1) % 5 * 0.3; }),
            .offset = doubles("o", uniforms(rows, 5)),
            .query = generated("q", rows, query)};
  }

  static Parameters fixed(Objective objective) {
    Parameters parameters{.objective = objective,
                          .rounds = 4,
                          .learning_rate = 0.1,
                          .max_depth = 4,
                          .max_bin = 256,
                          .reg_lambda = 1,
                          .min_child_weight = 1,
                          .min_child_samples = 1,
                          .subsample = 0.8,
                          .colsample_bytree = 1,
                          .colsample_bynode = 1};
    return parameters.for_model();
  }

  /// Scores and models must be those of one CPU thread, however the folds are placed.
  static void expect_scores_of_one_shard(const LabelledTable& data, const Parameters& parameters) {
    const Resources lone{.devices = "cpu", .threads = 1};
    const CvResult ours =
        cross_validate(data, parameters, {.folds = {.count = 3}, .resources = resources()});
    const CvResult theirs =
        cross_validate(data, parameters, {.folds = {.count = 3}, .resources = lone});
    expect_same(ours, theirs);
    ASSERT_EQ(ours.other_metrics.size(), theirs.other_metrics.size());
    for (std::size_t k = 0; k < ours.other_metrics.size(); ++k) {
      EXPECT_EQ(ours.other_metrics[k].curve, theirs.other_metrics[k].curve) << k;
      EXPECT_EQ(ours.other_metrics[k].fold_curves, theirs.other_metrics[k].fold_curves) << k;
    }
    const auto validated =
        train(data, parameters, {.validation = {data}, .resources = resources()});
    const auto alone = train(data, parameters, {.validation = {data}, .resources = lone});
    for (std::size_t k = 0; k < alone.curves.size(); ++k) {
      EXPECT_EQ(validated.curves.at(k).scores, alone.curves[k].scores) << alone.curves[k].metric;
    }
  }

  const LabelledTable amounts =
      make_table([](double value) { return 1e6 * (value * value + 0.1); });
  const LabelledTable counts = make_table([](double value) { return std::floor(value); });
  const LabelledTable binary = make_table([](double value) { return value > 2; });
};

TEST_P(EachObjective, OfQuantitiesGivesOneModel) {
  Parameters quantiles = fixed(Objective::quantile);
  quantiles.quantile_alpha = {0.1, 0.75};
  EXPECT_EQ(hash_of(fit(amounts, quantiles)), 0xe7b3421f83181705U);
  EXPECT_EQ(hash_of(fit(amounts, fixed(Objective::absolute_error))), 0xa199d65282f5ee84U);
  EXPECT_EQ(hash_of(fit(amounts, fixed(Objective::pseudo_huber))), 0x5671c45ef7c1e70aU);
}

TEST_P(EachObjective, WithALinkGivesOneModel) {
  Parameters heavier = fixed(Objective::logistic);
  heavier.scale_pos_weight = 2.5;
  EXPECT_EQ(hash_of(fit(binary, heavier)), 0x6efaef73cc4de66aU);
  const LabelledTable fractions = make_table([](double value) { return value / 5; });
  EXPECT_EQ(hash_of(fit(fractions, fixed(Objective::logistic_fraction))), 0x78a7e5a67104d6d4U);
  EXPECT_EQ(hash_of(fit(counts, fixed(Objective::poisson))), 0xce262618e8763a0eU);
  EXPECT_EQ(hash_of(fit(amounts, fixed(Objective::gamma))), 0x2a7e88f4a03a9616U);
  EXPECT_EQ(hash_of(fit(counts, fixed(Objective::tweedie))), 0x687b35ce399117afU);
}

TEST_P(EachObjective, OfRankingGivesOneModel) {
  EXPECT_EQ(hash_of(fit(counts, fixed(Objective::rank_ndcg))), 0xab3ad02ddd8c6740U);
  EXPECT_EQ(hash_of(fit(counts, fixed(Objective::rank_pairwise))), 0xa73a19ae1034f534U);
}

TEST_P(EachObjective, OfTheUserGivesTheTreesOfOurs) {
  const Model ours = fit(binary, fixed(Objective::logistic));
  Parameters parameters = fixed(Objective::logistic);
  parameters.custom_objective = device_objective(LogisticLoss{});
  EXPECT_EQ(fit(binary, parameters), ours);

  const auto on_host = [](const TrainingRows& given, Span<double> first, Span<double> second) {
    for (Index row = 0; row < given.labels.size(); ++row) {
      const Gradient gradient =
          LogisticLoss{}(narrow(given.margins[row]), narrow(given.labels[row]));
      first[row] = gradient.first;
      second[row] = gradient.second;
    }
  };
  parameters.custom_objective = std::make_shared<CustomObjective>(CustomObjective{on_host});
  EXPECT_EQ(fit(binary, parameters), ours);
}

TEST_P(EachObjective, OfTheUserMustBeFinite) {
  const auto on_host = [](const TrainingRows& given, Span<double> first, Span<double> second) {
    for (Index k = 0; k < given.rows.size(); ++k) {
      first[k] = given.rows[k] == rows - 2 ? inf : 1;
      second[k] = 1;
    }
  };
  Parameters parameters = fixed(Objective::custom);
  EXPECT_THAT(refusal([&] { return fit(counts, parameters); }), HasSubstr("needs a function"));
  parameters.custom_objective = std::make_shared<CustomObjective>(CustomObjective{on_host});
  LabelledTable unweighted = counts;
  unweighted.weight.reset();
  EXPECT_THAT(refusal([&] { return fit(unweighted, parameters); }),
              HasSubstr("row 2999: the custom objective"));
}

TEST_P(EachObjective, IsScoredAlikeOnAnyShards) {
  Parameters parameters = fixed(Objective::gamma);
  parameters.metric = {"rmse",
                       "rmsle",
                       "mae",
                       "mape",
                       "mphe",
                       "quantile",
                       "poisson-nloglik",
                       "gamma-deviance",
                       "tweedie-deviance@1.1"};
  expect_scores_of_one_shard(amounts, parameters);

  parameters = fixed(Objective::quantile);
  parameters.quantile_alpha = {0.49, 0.5};
  expect_scores_of_one_shard(amounts, parameters);

  parameters = fixed(Objective::logistic);
  parameters.metric = {"logloss", "error", "auc", "aucpr"};
  expect_scores_of_one_shard(binary, parameters);
  expect_scores_of_one_shard({binary.features, binary.target}, parameters);

  parameters = fixed(Objective::softmax);
  parameters.metric = {"mlogloss", "merror", "auc", "aucpr"};
  expect_scores_of_one_shard({counts.features, counts.target, counts.weight}, parameters);

  parameters = fixed(Objective::rank_ndcg);
  parameters.metric = {"ndcg@5", "map"};
  const auto first_rows = [](const HeldOutRows& given) {
    double sum = 0;
    for (Index query = 0; query + 1 < given.query_bounds.size(); ++query) {
      const Index row = given.query_bounds[query];
      sum = sum / 2 + given.predictions[row] * given.weights[row] + given.labels[row];
    }
    return sum;
  };
  parameters.custom_metrics = {
      std::make_shared<CustomMetric>(CustomMetric{"own", true, first_rows})};
  expect_scores_of_one_shard(counts, parameters);
}

SB_TEST_ON_EACH_DEVICE_SET(EachObjective);

}  // namespace
}  // namespace shardboost::test
