#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <limits>

#include "data/random.hpp"
#include "model/binned_trees.hpp"
#include "model/model_check.hpp"
#include "shardboost/model.hpp"
#include "support/refusal.hpp"
#include "support/scratch_folder.hpp"

namespace shardboost {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

// Files of version 1 must load in every later release.
constexpr std::string_view version_1 =
    R"({
  "format": "shardboost",
  "version": 1,
  "schema": {
    "features": [
      {"name":"age"},
      {"name":"city","categories":["Bern","Lima","Oslo"]}
    ],
    "named": true,
    "target": "bought",
    "classes": ["no","yes"],
    "numeric_classes": false
  },
  "parameters": {
    "objective": "binary:logistic",
    "rounds": 2,
    "learning_rate": 0.1,
    "grow_policy": "depthwise",
    "max_depth": 6,
    "max_leaves": 0,
    "max_bin": 256,
    "reg_lambda": 1,
    "reg_alpha": 0,
    "gamma": 0,
    "min_child_weight": 1,
    "min_child_samples": 1,
    "max_delta_step": 0,
    "subsample": 1,
    "colsample_bytree": 1,
    "colsample_bylevel": 1,
    "colsample_bynode": 1,
    "seed": 0
  },
  "centre": 0,
  "scale": 1,
  "intercepts": [-0.25],
  "trees": [
    {"feature":[0,1,-1,-1,-1],"left":[1,3,0,0,0],"threshold":[30.5,0,0,0,0],)"
    R"("missing_left":[1,0,0,0,0],"value":[0,0,0.1,-0.2,0.3],"gain":[4,2,0,0,0],)"
    R"("cover":[9,5,4,3,2],"first_category":[0,0,0,0,0],"category_count":[0,2,0,0,0],)"
    R"("categories":[0,2]},
    {"feature":[-1],"left":[0],"threshold":[0],"missing_left":[0],"value":[0.5],"gain":[0],)"
    R"("cover":[9]}
  ],
  "checksum": "aa24475798831009"
}
)";

Model sample_model() {
  Model model;
  model.schema = {.features = {{"age"}, {"city", true, {"Bern", "Lima", "Oslo"}}},
                  .target = "bought",
                  .classes = {"no", "yes"}};
  model.parameters.objective = Objective::logistic;
  model.parameters.rounds = 2;
  model.intercepts = {-0.25F};
  model.trees = {
      {{{.feature = 0, .left = 1, .threshold = 30.5, .missing_left = true, .gain = 4, .cover = 9},
        {.feature = 1, .left = 3, .category_count = 2, .gain = 2, .cover = 5},
        {.value = 0.1F, .cover = 4},
        {.value = -0.2F, .cover = 3},
        {.value = 0.3F, .cover = 2}},
       {0, 2}},
      {{{.value = 0.5F, .cover = 9}}, {}}};
  model.parameters = model.parameters.for_model();
  return model;
}

Tree stump(double threshold, float value = 0) {
  return {{{.feature = 0, .left = 1, .threshold = threshold}, {.value = value}, {}}, {}};
}

std::string edited(std::string_view from, std::string_view to) {
  std::string text(version_1);
  return text.replace(text.find(from), from.size(), to);
}

std::string load_refusal(std::string_view text) {
  return refusal([&] { return Model::from_json(text); });
}

std::string save_refusal(const Model& model) {
  return refusal([&] { return model.to_json(); });
}

TEST(ModelFile, ReadsAndWritesVersionOne) {
  EXPECT_EQ(Model::from_json(version_1), sample_model());
  EXPECT_EQ(sample_model().to_json(), version_1);
}

TEST(ModelFile, NumbersComeBackToTheBit) {
  using Float = std::numeric_limits<float>;
  using Double = std::numeric_limits<double>;
  Model model = sample_model();
  model.centre = -1e15 - 0.125;
  model.scale = Double::denorm_min();
  model.parameters.learning_rate = 0.1 + 0.2;
  model.parameters.gamma = 1.2345678901234567e20;
  model.parameters.seed = ~std::uint64_t{0};
  model.trees = {stump(-0.0, -0.0F),
                 stump(Double::infinity(), Float::max()),
                 stump(-Double::infinity(), Float::denorm_min()),
                 stump(Double::max(), 7.038531e-26F),
                 stump(0x1p63, -0x1p63F),
                 stump(0x1p64)};
  for (std::uint32_t i = 0; i < 1000; ++i) {
    const auto threshold = std::bit_cast<double>(random::derive(1, i));
    const auto value = std::bit_cast<float>(random::bits(2, i));
    if (std::isfinite(threshold) && std::isfinite(value)) {
      model.trees.push_back(stump(threshold, value));
    }
  }
  const Model loaded = Model::from_json(model.to_json());
  EXPECT_EQ(loaded, model);
  EXPECT_TRUE(std::signbit(loaded.trees[0].nodes[0].threshold));
  EXPECT_TRUE(std::signbit(loaded.trees[0].nodes[1].value));
}

TEST(ModelFile, AnyTextComesBack) {
  Model model = sample_model();
  model.schema.features[0].name = "\\\"" + std::string(40, '[');
  model.schema.features[1].categories = {"", std::string("\0\n", 2), "東京\\"};
  model.schema.features.push_back({"always missing", true, {}});
  EXPECT_EQ(Model::from_json(model.to_json()), model);
}

TEST(ModelFile, SoftmaxHasAnOutputForEachClassInNumericOrder) {
  Model model = sample_model();
  model.parameters.objective = Objective::softmax;
  model.schema.classes = {"2", "10", "11"};
  model.schema.numeric_classes = true;
  EXPECT_THAT(save_refusal(model), HasSubstr("number of intercepts"));
  model.intercepts = {0, 1, 2};
  EXPECT_THAT(save_refusal(model), HasSubstr("last round"));
  model.trees.clear();
  EXPECT_EQ(Model::from_json(model.to_json()), model);
}

TEST(ModelFile, AbsentParametersTakeTheirDefaults) {
  EXPECT_EQ(Model::from_json(edited(R"("max_depth": 6,)", "")), sample_model());
}

TEST(ModelFile, RefusesEachKindOfEdit) {
  struct Edit {
    std::string_view from, to, message;
  };
  for (const auto& [from, to, message] : std::initializer_list<Edit>{
           {"shardboost", "other", "not a shardboost model"},
           {"\"version\": 1", R"("version": 2, "more": 1)", "newer format version 2"},
           {"\"version\": 1", "\"version\": 0", "\"version\""},
           {"\"centre\": 0,", "", "\"centre\" is missing"},
           {"\"centre\": 0", R"("centre": 0, "offset": 1)", "\"offset\" is not part"},
           {"\"centre\": 0", R"("centre": "inf")", "centre is not finite"},
           {"\"centre\": 0", "\"centre\": 1e999", "too large"},
           {"\"scale\": 1", "\"scale\": 0", "scale"},
           {"\"max_depth\": 6", "\"max_depth\": [6]", "max_depth must be"},
           {"\"max_depth\"", "\"depth_limit\"", "unknown parameter"},
           {R"("objective": "binary:logistic",)", "", "no objective"},
           {"binary:logistic", "reg:squarederror", "number of classes"},
           {"[-0.25]", "[]", "number of intercepts"},
           {"[-0.25]", "[1e39]", "intercept is not finite"},
           {R"(["no","yes"])", R"(["yes","no"])", "classes are not sorted"},
           {R"(["no","yes"])", "[0,1]", "\"classes\" must hold text"},
           {"\"numeric_classes\": false", "\"numeric_classes\": true", "not a finite number"},
           {"\"city\"", "\"age\"", "duplicate"},
           {"\"Lima\"", "\"Bern\"", "feature \"city\": its categories are not sorted"},
           {"[0,1,-1,-1,-1]", "[2,1,-1,-1,-1]", "tree 0: a split is on a feature that does not"},
           {"[0,1,-1,-1,-1]", "[-2,1,-1,-1,-1]", "feature that does not exist"},
           {"[0,1,-1,-1,-1]", "[0,0,-1,-1,-1]", "numeric split has categories"},
           {"[0,1,-1,-1,-1]", "[0,-1,-1,-1,-1]", "no parent"},
           {"[1,3,0,0,0]", "[1,1,0,0,0]", "after its parent"},
           {"[1,3,0,0,0]", "[-1,3,0,0,0]", "after its parent"},
           {"[1,3,0,0,0]", "[1,2,0,0,0]", "two parents"},
           {"[1,3,0,0,0]", "[1,4,0,0,0]", "past the last node"},
           {"[1,3,0,0,0]", "[1,2147483647,0,0,0]", "past the last node"},
           {"[1,3,0,0,0]", "[4294967297,3,0,0,0]", "32-bit"},
           {"[1,3,0,0,0]", "[1.5,3,0,0,0]", "whole numbers"},
           {"[1,3,0,0,0]", "[1,3]", "one entry for each node"},
           {"30.5", "30.75", "changed since it was saved"},
           {"30.5", "null", "\"threshold\" must hold numbers"},
           {"[1,0,0,0,0]", "[2,0,0,0,0]", "missing_left"},
           {"[0.5]", "[\"inf\"]", "tree 1: a value"},
           {"[0,2,0,0,0]", "[0,2147483647,0,0,0]", "outside the tree's list"},
           {"[0,2,0,0,0]", "[0,1,0,0,0]", "no split uses"},
           {"[0,2]", "[2,0]", "not ascending"},
           {"[0,2]", "[0,3]", "category that does not exist"},
           {"[0,2]", "[-1,2]", "category that does not exist"}}) {
    EXPECT_THAT(load_refusal(edited(from, to)), HasSubstr(std::string(message))) << to;
  }
}

TEST(ModelFile, RefusesEveryTruncation) {
  for (std::size_t size = 0; size + 1 < version_1.size(); ++size) {
    EXPECT_THAT(load_refusal(version_1.substr(0, size)), HasSubstr("ends early")) << size;
  }
}

TEST(ModelFile, AChangedByteGivesAnErrorOrASoundModel) {
  for (std::uint32_t place = 0; place < version_1.size(); ++place) {
    constexpr std::string_view bytes = "019-.e,\"[]{}\\ \xff";
    std::string text(version_1);
    text[place] = bytes[random::bits(3, place) % bytes.size()];
    if (load_refusal(text) != "accepted") continue;
    const Model model = Model::from_json(text);
    EXPECT_EQ(Model::from_json(model.to_json()), model) << text;
  }
}

TEST(ModelFile, RefusesOtherJson) {
  for (const char* text : {"null", "[]", "{}", "7", R"({"format":[]})", "a,b\n1,2\n"}) {
    EXPECT_THAT(load_refusal(text), HasSubstr("not a shardboost model")) << text;
  }
  EXPECT_THAT(load_refusal(std::string(1'000'000, '[')), HasSubstr("nested too deeply"));
}

TEST(ModelFile, KeepsOffsetsQuantilesAndConstraints) {
  Model model = sample_model();
  model.schema.classes.clear();
  model.schema.offset = "";
  model.schema.absent_is_missing = true;
  model.schema.features[1].coded = true;
  model.parameters.objective = Objective::quantile;
  model.parameters.metric = {"mae", "quantile"};
  model.parameters.quantile_alpha = {0.1, 0.9};
  model.parameters.monotone_constraints = {{"b \"[", 1}, {"a", -1}, {7, 0}};
  model.parameters.interaction_constraints = {{"0", 0}, {"a,b"}};
  EXPECT_THAT(save_refusal(model), HasSubstr("number of intercepts"));
  model.intercepts = {-1, 1};
  EXPECT_EQ(Model::from_json(model.to_json()), model);
}

TEST(ModelFile, LimitsWhatAPredictorMustHold) {
  Model model = sample_model();
  model.trees = {stump(0)};
  for (int i = 0; i < max_thresholds; ++i) model.trees.push_back(stump(i));
  EXPECT_NO_THROW(check_model(model));
  model.trees.push_back(stump(-1));
  EXPECT_THAT(save_refusal(model), HasSubstr("distinct thresholds"));

  model.trees = {{{TreeNode{}}, {}}};
  auto& nodes = model.trees[0].nodes;
  for (int depth = 1; depth <= max_tree_depth + 1; ++depth) {
    EXPECT_EQ(save_refusal(model), "accepted");
    nodes.back() = {.feature = 0, .left = static_cast<std::int32_t>(nodes.size())};
    nodes.resize(nodes.size() + 2);
  }
  EXPECT_THAT(save_refusal(model), HasSubstr("too deep"));
  nodes.clear();
  EXPECT_THAT(save_refusal(model), HasSubstr("no nodes"));
}

TEST(ModelFile, SavesAndLoads) {
  const ScratchFolder folder;
  Model model = sample_model();
  model.trees.resize(1000, stump(1));
  model.save(folder / "model.json");
  EXPECT_EQ(Model::load(folder / "model.json"), model);
  folder.write("marked.json", "\xef\xbb\xbf\r\n" + model.to_json());
  EXPECT_EQ(Model::load(folder / "marked.json"), model);
}

TEST(ModelFile, AModelThatWouldNotLoadLeavesTheOldFile) {
  const ScratchFolder folder;
  Model model = sample_model();
  model.save(folder / "model.json");
  model.trees[1].nodes[0].value = std::numeric_limits<float>::quiet_NaN();
  EXPECT_THROW(model.save(folder / "model.json"), InputError);
  EXPECT_EQ(folder.read("model.json"), version_1);
}

TEST(ModelFile, LoadErrorsNameTheFile) {
  const ScratchFolder folder;
  folder.write("table.csv", "a,b\n1,2\n");
  std::filesystem::create_directory(folder / "out");
  for (const auto& [name, problem] : {std::pair{"absent.json", "cannot read"},
                                      {"out", "cannot read"},
                                      {"table.csv", "not a shardboost model"}}) {
    const auto path = folder / name;
    EXPECT_THAT(refusal([&] { return Model::load(path); }),
                AllOf(HasSubstr(path.string()), HasSubstr(problem)));
  }
}

}  // namespace
}  // namespace shardboost
