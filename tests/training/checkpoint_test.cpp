#include <gmock/gmock.h>

#include <stdexcept>
#include <string>

#include "shardboost/tuning.hpp"
#include "support/refusal.hpp"
#include "support/scratch_folder.hpp"
#include "support/training_fixture.hpp"

namespace shardboost::test {
namespace {

using testing::HasSubstr;

class Interrupting : public TrainingFixture {
 protected:
  static constexpr Index rows = 300;

  static Observer failing_after(int round) {
    return {.on_round = [round](const Progress& progress) {
      if (progress.round > round) throw std::runtime_error("the power failed");
    }};
  }

  /// Asks to stop once `on_round` has been told of this many rounds or trials.
  Observer stopping_after(int rounds) {
    return {.on_round = [this](const Progress& progress) { last_round = progress.round; },
            .should_stop = [this, rounds] { return last_round >= rounds; }};
  }

  /// Fails once after each of these rounds, always on other devices than it resumes on.
  void expect_resumes(const LabelledTable& data, const Parameters& parameters, TrainOptions options,
                      const std::vector<int>& failures) {
    options.resources = {"cpu", 1};
    const TrainResult unbroken = train(data, parameters, options);
    std::filesystem::remove(file.path);
    options.checkpoint = file;
    for (const int round : failures) {
      options.observer = failing_after(round);
      EXPECT_THROW(train(data, parameters, options), std::runtime_error);
      options.resources.devices += ",cpu";
    }
    std::vector<int> grown;
    options.resources = resources();
    options.observer = {.on_round = [&](const Progress& one) { grown.push_back(one.round); }};
    for (int run = 0; run < 2; ++run) {
      const TrainResult resumed = train(data, parameters, options);
      EXPECT_EQ(resumed.model.to_json(), unbroken.model.to_json());
      EXPECT_EQ(resumed.curve, unbroken.curve);
    }
    ASSERT_FALSE(grown.empty());
    EXPECT_EQ(grown.front(), failures.back() + 1);
    EXPECT_TRUE(std::ranges::is_sorted(grown)) << "the second run has nothing left to grow";
  }

  TrainResult train_saving(const LabelledTable& data, const Parameters& parameters) {
    return train(data, parameters, {.resources = resources(), .checkpoint = file});
  }

  ScratchFolder folder;
  CheckpointOptions file{folder / "state", 0};
  int last_round = 0;
};

TEST_P(Interrupting, AResumedRunEndsWithTheSameBytes) {
  for (const Objective objective : objectives) {
    expect_resumes(noisy_table(rows, objective), {.rounds = 7, .subsample = 0.7}, {}, {2, 5});
  }
  expect_resumes(noisy_table(rows, Objective::squared_error),
                 {.objective = Objective::quantile, .rounds = 5, .quantile_alpha = {0.2, 0.9}}, {},
                 {2});
}

TEST_P(Interrupting, TheBestRoundMayComeBeforeTheCheckpoint) {
  const LabelledTable data = noisy_table(rows, Objective::squared_error);
  const Parameters parameters{
      .metric = {"mae", "rmse"}, .early_stopping_rounds = 4, .learning_rate = 0.9, .max_depth = 6};
  const TrainOptions options{.validation = {noisy_table(rows, Objective::squared_error, 10),
                                            noisy_table(rows, Objective::squared_error, 20)}};
  const int best = train(data, parameters, options).model.rounds();
  expect_resumes(data, parameters, options, {best + 2});
}

TEST_P(Interrupting, ARunThatWentOnFromAModelInOtherUnitsResumes) {
  const std::vector<double> x = uniforms(rows, 1);
  const auto shifted = [&](double shift) {
    return LabelledTable{table({doubles("x", x)}), generated("y", rows, [&](Index row) {
                           return shift + std::sin(9 * x[row]) * shift / 7;
                         })};
  };
  const Model first = fit(shifted(10), {.rounds = 3});
  expect_resumes(shifted(33), {.rounds = 9}, {.validation = {shifted(31)}, .init_model = &first},
                 {2, 5});
}

TEST_P(Interrupting, TheNumberOfRoundsMayChange) {
  const LabelledTable data = noisy_table(rows, Objective::logistic);
  for (const int rounds : {4, 6, 2}) {
    EXPECT_EQ(train_saving(data, {.rounds = rounds}).model, fit(data, {.rounds = rounds}));
  }
  EXPECT_THAT(folder.read("state"), HasSubstr("[[],[],[],[],[],[]]")) << "it keeps the longest run";
}

TEST_P(Interrupting, AnotherRunsCheckpointIsRefusedAndKept) {
  LabelledTable data = noisy_table(rows, Objective::squared_error);
  train_saving(data, {.rounds = 2});
  const std::string saved = folder.read("state");
  EXPECT_THAT(refusal([&] { return train_saving(data, {.rounds = 2, .seed = 5}); }),
              HasSubstr("seed was 0 in its run, and is now 5"));

  std::vector<double> a = draws(rows, 9, 1);
  std::swap(*std::ranges::find(a, 0), *std::ranges::find(a, 1));
  data.features.columns[0] = doubles("a", a);
  EXPECT_THAT(refusal([&] { return train_saving(data, {.rounds = 2}); }), HasSubstr("other train"));
  EXPECT_EQ(folder.read("state"), saved);
}

TEST_P(Interrupting, RowsThatOnlyTheEarlierModelTellsApartAreOtherData) {
  const std::vector<double> x = uniforms(rows, 1);
  const auto with = [&](const Column& feature) {
    return LabelledTable{table({feature}), doubles("y", x)};
  };
  const Model first = fit(with(doubles("x", x)), {.rounds = 3});
  const auto go_on = [&](double held_out) {
    return train(with(doubles("x", draws(rows, 2, 1))), {.rounds = 2},
                 {.validation = {with(doubles("x", std::vector(rows, held_out)))},
                  .init_model = &first,
                  .resources = resources(),
                  .checkpoint = file});
  };
  go_on(0.1);
  EXPECT_THAT(refusal([&] { return go_on(0.4); }), HasSubstr("other train"));
}

TEST_P(Interrupting, ADamagedCheckpointIsRefused) {
  const LabelledTable data = noisy_table(rows, Objective::squared_error);
  const std::string model = train_saving(data, {.rounds = 2}).model.to_json();
  const std::string saved = folder.read("state");
  const auto refused = [&](const std::string& text) {
    folder.write("state", text);
    return refusal([&] { return train_saving(data, {.rounds = 2}); });
  };
  const auto with_digit_after = [&](std::size_t start) {
    std::string text = saved;
    text[text.find_first_of("12345678", start)] = '9';
    return text;
  };
  EXPECT_THAT(refused(model), HasSubstr("not a checkpoint"));
  EXPECT_THAT(refused(with_digit_after(0)), HasSubstr("not version 1"));
  EXPECT_THAT(refused(with_digit_after(saved.size() - 100)), HasSubstr("edited"));
  for (const std::size_t size : {std::size_t{30}, saved.size() / 2, saved.size() - 1}) {
    EXPECT_THAT(refused(saved.substr(0, size)), HasSubstr("cut short"));
  }
}

TEST_P(Interrupting, AnObserverStopsARunAndKeepsWhatItHas) {
  const LabelledTable data = noisy_table(rows, Objective::squared_error);
  EXPECT_EQ(
      train(data, {.rounds = 40}, {.resources = resources(), .observer = stopping_after(3)}).model,
      fit(data, {.rounds = 3}));
  expect_same(cross_validate(data, {.rounds = 40},
                             {.resources = resources(), .observer = stopping_after(3)}),
              cross_validate(data, {.rounds = 3}, {.resources = resources()}));

  const CvOptions stopped{.resources = resources(), .observer = stopping_after(1)};
  const TuneResult result = tune(data, {.rounds = 4}, {.cv = stopped});
  EXPECT_EQ(result.trials.size(), 1);
  EXPECT_EQ(result.best_round, 4);
}

TEST_P(Interrupting, AStepIsHeardWhileFoldsAreMade) {
  const LabelledTable data = noisy_table(rows, Objective::logistic);
  const auto steps_until_made = [&](const Folds& folds) {
    int steps = 0;
    const Observer observer{.on_step = [&] { ++steps; },
                            .on_note =
                                [](const std::string& note) {
                                  if (note.find("folds") != std::string::npos)
                                    throw InputError(note);
                                }};
    refusal([&] { return cross_validate(data, {}, {.folds = folds, .observer = observer}); });
    return steps;
  };
  EXPECT_GE(steps_until_made({.repeats = 11}), steps_until_made({}) + 10);
}

SB_TEST_ON_EACH_BACK_END(Interrupting);

}  // namespace
}  // namespace shardboost::test
