#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <set>
#include <stdexcept>

#include "shardboost/tuning.hpp"
#include "support/plain_walk.hpp"
#include "support/refusal.hpp"
#include "support/scratch_folder.hpp"
#include "support/training_fixture.hpp"
#include "training/course.hpp"
#include "training/search/sampler.hpp"

namespace shardboost::test {
namespace {

using testing::HasSubstr;

class Search : public TrainingFixture {
 protected:
  TuneOptions options(int trials, const char* devices = "cpu") {
    const auto note = [this](const std::string& text) { notes += text + "\n"; };
    return {.cv = {.folds = {.count = 2}, .resources = {devices, 2}, .observer = {.on_note = note}},
            .trials = trials};
  }

  static void expect_same_trials(const TuneResult& a, const TuneResult& b) {
    ASSERT_EQ(a.trials.size(), b.trials.size());
    for (std::size_t k = 0; k < a.trials.size(); ++k) {
      EXPECT_EQ(a.trials[k].parameters, b.trials[k].parameters);
      EXPECT_EQ(a.trials[k].curve, b.trials[k].curve);
      EXPECT_EQ(a.trials[k].dropped, b.trials[k].dropped);
    }
    expect_same(a, b);
  }

  LabelledTable data = noisy_table(500, Objective::logistic);
  Parameters start{.early_stopping_rounds = 20, .learning_rate = 0.3};
  std::string notes;
};

class SearchOnDevices : public Search {};

TEST_P(SearchOnDevices, EachTrialIsTheCrossValidationOfItsParameters) {
  const TuneOptions budget = options(12, GetParam());
  const TuneResult result = tune(data, start, budget);
  ASSERT_EQ(result.trials.size(), 12U);
  EXPECT_EQ(result.trials[0].curve, cross_validate(data, start, options(0).cv).curve);
  for (const Trial& trial : result.trials) {
    std::vector<double> curve = cross_validate(data, trial.parameters, options(0).cv).curve;
    if (trial.dropped) curve.resize(std::min(curve.size() - 1, trial.curve.size()));
    EXPECT_EQ(trial.curve, curve);
    EXPECT_GE(trial.score, result.score);
    EXPECT_EQ(trial.parameters.learning_rate, 0.3) << "what the caller set is not searched";
  }
  EXPECT_GT(std::ranges::count(result.trials, true, &Trial::dropped), 0);
  EXPECT_LT(result.score, result.trials[0].score);
  EXPECT_EQ(result.score, result.trials[result.best_trial].score);
  EXPECT_EQ(result.model, fit(data, result.parameters));
  expect_same_trials(result, tune(data, start, options(12)));
}

SB_TEST_ON_EACH_DEVICE_SET(SearchOnDevices);

TEST_F(Search, ResumesFromItsJournalWhereverItWasCutShort) {
  const ScratchFolder folder;
  const TuneResult whole = tune(data, start, options(12));
  TuneOptions resuming = options(12, "cpu,cpu");
  resuming.journal = folder / "trials.jsonl";
  resuming.cv.observer.on_round = [](const Progress& now) {
    if (now.round == 5) throw std::range_error("interrupted");
  };
  EXPECT_THROW(tune(data, start, resuming), std::range_error);
  std::filesystem::resize_file(*resuming.journal,
                               std::filesystem::file_size(*resuming.journal) - 9);

  resuming.cv.observer.on_round = nullptr;
  expect_same_trials(tune(data, start, resuming), whole);
  EXPECT_THAT(notes, HasSubstr("took 4 finished trials"));
  expect_same_trials(tune(Dataset(data), start, resuming), whole);
  EXPECT_THAT(notes, HasSubstr("took 12 finished trials"));
}

TEST_F(Search, TakesNothingFromTheJournalOfOtherRowsOrFolds) {
  const ScratchFolder folder;
  TuneOptions journalled = options(1);
  journalled.journal = folder / "trials.jsonl";
  tune(data, start, journalled);
  for (Column* column : {&data.target, &data.features.columns[2]}) {
    const Column old = *column;
    *column = generated(old.name, 500, [&](Index row) {
      return row == 499 ? 1 - number_at(old, row) : number_at(old, row);
    });
    tune(data, start, journalled);
  }
  journalled.cv.folds.method = Folds::Method::modulo;
  tune(data, start, journalled);
  EXPECT_THAT(notes, testing::Not(HasSubstr("journal")));
}

TEST_F(Search, LeavesAFileThatIsNoJournalAlone) {
  const ScratchFolder folder;
  TuneOptions journalled = options(1);
  const std::filesystem::path path = journalled.journal.emplace(folder / "table.csv");
  std::ofstream(path) << "a,b\n";
  EXPECT_THAT(refusal([&] { tune(data, start, journalled); }), HasSubstr("is not a journal"));
  EXPECT_EQ(std::filesystem::file_size(path), 4U);
}

TEST_F(Search, TriesEachPlaceOfAGridOnce) {
  TuneOptions grid = options(50);
  grid.space = {Dimension::parse("max_depth", "2..6"), Dimension::parse("lambda", "1, 30.0")};
  start.grow_policy = GrowPolicy::lossguide;
  const TuneResult result = tune(data, start, grid);
  std::set<std::pair<int, double>> places;
  for (const Trial& trial : result.trials) {
    places.emplace(trial.parameters.max_depth, trial.parameters.reg_lambda);
  }
  EXPECT_EQ(result.trials.size(), 10U);
  EXPECT_EQ(places.size(), 10U);
  EXPECT_EQ(result.space[1].parameter + "=" + result.space[1].text(), "reg_lambda=1,30");
}

TEST_F(Search, PassesOverValuesThatExcludeEachOther) {
  TuneOptions grid = options(50);
  grid.space = {Dimension::parse("grow_policy", "depthwise,symmetric"),
                Dimension::parse("min_child_samples", "2,20")};
  EXPECT_EQ(tune(data, start, grid).trials.size(), 3U);
}

TEST_F(Search, AMetricWithNoValueCannotStopARun) {
  data.target = generated("y", 500, [](Index row) { return row < 20; });
  TuneOptions in_time = options(3);
  in_time.cv.folds.time = generated("t", 500, [](Index row) { return row; });
  start.metric = {"auc"};
  EXPECT_THAT(refusal([&] { cross_validate(data, start, in_time.cv); }),
              HasSubstr("auc has no value"));
  EXPECT_THAT(refusal([&] { tune(data, start, in_time); }), HasSubstr("auc has no value"));
}

TEST_F(Search, WithNoTimeLeftStillFinishesTheFirstTrial) {
  TuneOptions hurried = options(50);
  hurried.seconds = 1e-9;
  const TuneResult result = tune(data, start, hurried);
  EXPECT_EQ(result.trials.size(), 1U);
  expect_same(result, cross_validate(data, start, hurried.cv));
}

TEST_F(Search, ATrialThatDivergesLoses) {
  TuneOptions wild = options(3);
  wild.space = {Dimension::parse("learning_rate", "1e30,1e20")};
  EXPECT_EQ(tune(noisy_table(500, Objective::squared_error), start, wild).best_trial, 0);
}

TEST_F(Search, RefusesASpaceThatCannotBe) {
  const auto refused = [&](const char* parameter, const char* values) {
    return refusal([&] { Space(start, start, {Dimension::parse(parameter, values)}, 3); });
  };
  EXPECT_THAT(refused("max_bin", "16,32"), HasSubstr("cannot vary"));
  EXPECT_THAT(refused("max_dept", "3,4"), HasSubstr("did you mean \"max_depth\""));
  EXPECT_THAT(refused("subsample", "0.5..2"), HasSubstr("subsample"));
  EXPECT_THAT(refused("subsample", "1..0.5"), HasSubstr("backwards"));
  EXPECT_THAT(refused("gamma", "0..1:log"), HasSubstr("logarithmic"));
  EXPECT_THAT(refused("gamma", "0..much"), HasSubstr("neither a range"));
  EXPECT_THAT(refused("gamma", ""), HasSubstr("neither a range"));
  EXPECT_THAT(refusal([&] { tune(data, start, options(0)); }), HasSubstr("1 or more"));
}

TEST(Course, AnyScoreBeatsNone) {
  Course course({.max_rounds = 9, .patience = 3}, false);
  for (const double score : {std::nan(""), 2.0, 1.0, std::nan("")}) course.record({{{score, {}}}});
  EXPECT_EQ(course.final_round(), 3);
}

// Three of the eight dimensions matter. Of 49 uniform draws, the best misses by 0.025 on average.
TEST(SearchSampler, ComesFarCloserToAnOptimumThanChance) {
  const Space space({}, {}, {}, 3);
  const auto miss = [&](const Parameters& trial) {
    const Point point = space.point_of(trial);
    return std::pow(point[0] - 0.2, 2) + std::pow(point[3] - 0.9, 2) + std::pow(point[5] - 0.4, 2);
  };
  double total = 0;
  for (int seed = 0; seed < 10; ++seed) {
    std::vector<Parameters> trials{{}};
    for (int generation = 0; generation < 6; ++generation) {
      Sampler sampler(space, trials, seed, 8);
      for (int k = 0; k < 8; ++k) trials.push_back(sampler.propose().value_or(Parameters{}));
      std::ranges::sort(trials, {}, miss);
    }
    total += miss(trials.front());
  }
  EXPECT_LT(total / 10, 0.008);
}

}  // namespace
}  // namespace shardboost::test
