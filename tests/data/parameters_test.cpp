#include "shardboost/parameters.hpp"

#include <gmock/gmock.h>

#include <limits>
#include <set>

#include "support/refusal.hpp"

namespace shardboost {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

std::string refusal_of(std::string_view name, std::string_view value) {
  Parameters parameters;
  std::string message = refusal([&] { parameters.set(name, value); });
  EXPECT_EQ(parameters, Parameters{}) << name << " took " << value;
  return message;
}

TEST(Parameters, EachNameReachesItsFieldAndComesBack) {
  Parameters parameters;
  for (const auto& [name, value] : {std::pair{"objective", "multi:softprob"},
                                    {"rounds", "7"},
                                    {"early_stopping_rounds", "3"},
                                    {"learning_rate", "0.30000000000000004"},
                                    {"grow_policy", "depthwise"},
                                    {"max_depth", "64"},
                                    {"max_bin", "4096"},
                                    {"reg_lambda", "0"},
                                    {"gamma", "1e-300"},
                                    {"min_child_weight", "2.5"},
                                    {"min_child_samples", "1"},
                                    {"subsample", "0.5"},
                                    {"colsample_bytree", "0.6"},
                                    {"colsample_bylevel", "0.7"},
                                    {"colsample_bynode", "0.8"},
                                    {"seed", "18446744073709551615"}}) {
    parameters.set(name, value);
    EXPECT_EQ(parameters.get(name), value);
  }
  EXPECT_EQ(parameters, (Parameters{.objective = Objective::softmax,
                                    .rounds = 7,
                                    .early_stopping_rounds = 3,
                                    .learning_rate = 0.1 + 0.2,
                                    .max_depth = 64,
                                    .max_bin = 4096,
                                    .reg_lambda = 0,
                                    .gamma = 1e-300,
                                    .min_child_weight = 2.5,
                                    .subsample = 0.5,
                                    .colsample_bytree = 0.6,
                                    .colsample_bylevel = 0.7,
                                    .colsample_bynode = 0.8,
                                    .seed = std::numeric_limits<std::uint64_t>::max()}));
}

TEST(Parameters, TakesXgboostsAliases) {
  for (const auto& [alias, name] : {std::pair{"eta", "learning_rate"},
                                    {"lambda", "reg_lambda"},
                                    {"min_split_loss", "gamma"},
                                    {"n_estimators", "rounds"},
                                    {"num_boost_round", "rounds"},
                                    {"random_state", "seed"}}) {
    Parameters parameters;
    parameters.set(alias, "3");
    EXPECT_EQ(parameters.get(name), "3") << alias;
    EXPECT_EQ(parameters.get(alias), "3") << alias;
  }
}

TEST(Parameters, NamesObjectivesAsXgboostDoes) {
  EXPECT_EQ(name(Objective::squared_error), "reg:squarederror");
  EXPECT_EQ(name(Objective::logistic), "binary:logistic");
  EXPECT_EQ(name(Objective::softmax), "multi:softprob");
}

TEST(Parameters, DefaultsAreValidAndSomeAreUnset) {
  EXPECT_NO_THROW(Parameters{}.validate());
  EXPECT_EQ(Parameters{}.get("rounds"), std::nullopt);
  EXPECT_EQ(Parameters{}.get("objective"), std::nullopt);
}

TEST(Parameters, AWholeNumberMayBeWrittenAsAReal) {
  Parameters parameters;
  parameters.set("max_depth", "8.0");
  parameters.set("rounds", "1e3");
  EXPECT_EQ(parameters.max_depth, 8);
  EXPECT_EQ(parameters.rounds, 1000);
}

TEST(Parameters, ABadValueIsRefusedAndChangesNothing) {
  for (const auto& [name, value] : {std::pair{"max_depth", "-1"},
                                    {"max_depth", "65"},
                                    {"max_depth", "2.5"},
                                    {"max_depth", "nan"},
                                    {"max_bin", "1"},
                                    {"max_bin", "4097"},
                                    {"rounds", "0"},
                                    {"rounds", "4294967297"},
                                    {"rounds", ""},
                                    {"early_stopping_rounds", "0"},
                                    {"eta", "0"},
                                    {"eta", "inf"},
                                    {"eta", "0,1"},
                                    {"gamma", "-1"},
                                    {"gamma", "nan"},
                                    {"subsample", "0"},
                                    {"colsample_bynode", "1.01"},
                                    {"seed", "-1"},
                                    {"seed", "18446744073709551616"},
                                    {"objective", "logistic"}}) {
    EXPECT_THAT(refusal_of(name, value),
                AllOf(StartsWith(std::string(name) + " must be "), HasSubstr(value)));
  }
  EXPECT_EQ(refusal_of("max_depth", "deep"),
            "max_depth must be a whole number from 0 to 64, not \"deep\"");
  EXPECT_THAT(refusal_of("objective", "huber"), HasSubstr("binary:logistic"));
}

TEST(Parameters, ListsAreReadInPlainFormsAndWrittenAsJson) {
  struct Case {
    const char* name;
    const char* typed;
    const char* json;
  };
  for (const auto& [name, typed, json] : std::initializer_list<Case>{
           {"eval_metric", "auc", R"(["auc"])"},
           {"metric", "ndcg@10-, error@0.3", R"(["ndcg@10-","error@0.3"])"},
           {"metric", "['mae', 'rmse']", R"(["mae","rmse"])"},
           {"quantile_alpha", "0.9", "[0.9]"},
           {"quantile_alpha", "(0.1, 0.5)", "[0.1,0.5]"},
           {"ndcg_exp_gain", "False", "false"},
           {"monotone_constraints", "(1,0,-1)", "[1,0,-1]"},
           {"monotone_constraints", "(+1,)", "[1]"},
           {"monotone_constraints", "age:1, weight (kg):-1", R"j({"age":1,"weight (kg)":-1})j"},
           {"monotone_constraints", "{'a:b': 1}", R"({"a:b":1})"},
           {"monotone_constraints", "price:-1,age:1,7:1", R"([["price",-1],["age",1],[7,1]])"},
           {"monotone_constraints", R"({"7": 1, "a,\"]": -1})", R"({"7":1,"a,\"]":-1})"},
           {"interaction_constraints", "[a,b],[2,3]", R"([["a","b"],[2,3]])"},
           {"interaction_constraints", "[[0, 1]]", "[[0,1]]"},
           {"interaction_constraints", "a,b", R"([["a","b"]])"}}) {
    Parameters parameters;
    parameters.set(name, typed);
    EXPECT_EQ(parameters.get(name), json) << typed;
    Parameters again;
    again.set(name, json);
    EXPECT_EQ(again, parameters) << typed;
  }
}

TEST(Parameters, ABadListIsRefused) {
  for (const auto& [name, value] : {std::pair{"metric", "auroc"},
                                    {"metric", "auc,auc"},
                                    {"metric", "rmse@3"},
                                    {"metric", "ndcg@0"},
                                    {"quantile_alpha", "0.9,0.1"},
                                    {"quantile_alpha", "1"},
                                    {"quantile_alpha", "nan"},
                                    {"monotone_constraints", "(2,0)"},
                                    {"monotone_constraints", "(1,,0)"},
                                    {"monotone_constraints", "(1,0"},
                                    {"monotone_constraints", "age"},
                                    {"monotone_constraints", "age:1,age:-1"},
                                    {"interaction_constraints", "[[-1]]"},
                                    {"interaction_constraints", "[[]]"},
                                    {"interaction_constraints", "((((((((a))))))))"}}) {
    EXPECT_THAT(refusal_of(name, value), StartsWith(std::string(name) + " must be ")) << value;
  }
}

TEST(Parameters, KnowsWhatTheUserChose) {
  Parameters parameters{.max_bin = 64};
  parameters.set("eta", "0.1");
  EXPECT_TRUE(parameters.is_given("max_bin"));
  EXPECT_TRUE(parameters.is_given("learning_rate"));
  EXPECT_FALSE(parameters.is_given("max_depth"));
  EXPECT_TRUE(parameters.for_model().is_given("max_depth"));
  EXPECT_EQ(parameters, Parameters{.max_bin = 64});
}

TEST(Parameters, AnUnknownNameSuggestsTheNearest) {
  EXPECT_EQ(refusal_of("max_dept", "3"),
            R"(unknown parameter "max_dept"; did you mean "max_depth"?)");
  EXPECT_EQ(refusal_of("booster", "dart"), R"(unknown parameter "booster")");
  EXPECT_THAT(refusal([] { return Parameters{}.get("n_estimator"); }), HasSubstr("n_estimators"));
}

TEST(Parameters, ValidateChecksFieldsThatWereAssigned) {
  Parameters parameters;
  parameters.rounds = -1;
  EXPECT_THAT(refusal([&] { parameters.validate(); }), StartsWith("rounds must be"));
  parameters = {};
  parameters.subsample = std::numeric_limits<double>::quiet_NaN();
  EXPECT_THAT(refusal([&] { parameters.validate(); }), StartsWith("subsample must be"));
}

TEST(Parameters, TheTableDescribesEachNameOnce) {
  std::set<std::string_view> names;
  for (const ParameterInfo& info : parameter_table()) {
    EXPECT_TRUE(names.insert(info.name).second) << info.name;
    for (const auto alias : info.aliases) EXPECT_TRUE(names.insert(alias).second) << alias;
    EXPECT_FALSE(info.help.empty() || info.range.empty()) << info.name;
  }
  EXPECT_TRUE(names.contains("max_depth"));
}

}  // namespace
}  // namespace shardboost
