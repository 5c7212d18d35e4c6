#include "shardboost/xgboost.hpp"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "random_model.hpp"
#include "support/plain_walk.hpp"
#include "support/refusal.hpp"

// The real XGBoost has its say in tests/python/test_exchange.py.
namespace shardboost::test {
namespace {

using Json = nlohmann::json;
using namespace std::string_literals;
using testing::HasSubstr;

class Xgboost : public testing::Test, protected RandomModels {
 protected:
  static std::string verdict(const std::string& bytes) {
    return refusal([&] { return Model::from_json(bytes); });
  }

  std::string verdict_with(const std::string& pointer, const Json& value) const {
    Json document = Json::parse(text);
    document[Json::json_pointer(pointer)] = value;
    return verdict(document.dump());
  }

  const std::string text = to_xgboost(model({.features = 3, .depth = 2, .rounds = 1})).json;
  const std::string first_tree = "/learner/gradient_booster/model/trees/0/";
  const std::string ubjson_start = "{L\0\0\0\0\0\0\0\7learner"s;
};

TEST_F(Xgboost, ARoundTripKeepsTheMargins) {
  for (const int classes : {0, 3}) {
    for (const int rounds : {0, 5}) {
      Model original = model({.depth = 6, .rounds = rounds, .classes = classes});
      original.centre = 3;
      original.scale = 0.7;
      const XgboostExport exported = to_xgboost(original);
      EXPECT_THAT(exported.warnings, testing::IsEmpty());
      const Model back = Model::from_json(exported.json);
      EXPECT_EQ(back.schema.features, original.schema.features);
      EXPECT_TRUE(back.schema.absent_is_missing);
      EXPECT_EQ(Model::from_json(back.to_json()), back);
      const Table rows = table(original, 100);
      EXPECT_THAT(walked_margins(back, rows),
                  testing::Pointwise(testing::DoubleNear(2e-6), walked_margins(original, rows)));
    }
  }
}

TEST_F(Xgboost, LeavesBeyondFloatsPreventAnExport) {
  Model huge = model({});
  huge.scale = 1e200;
  EXPECT_THAT(refusal([&] { return to_xgboost(huge); }), HasSubstr("too large for 32-bit floats"));
}

TEST_F(Xgboost, AFileCutShortSaysSo) {
  for (std::size_t size = 12; size < text.size(); size += 7) {
    EXPECT_THAT(verdict(text.substr(0, size)), HasSubstr("ends early")) << size;
  }
  EXPECT_THAT(verdict(ubjson_start), HasSubstr("ends early"));
}

TEST_F(Xgboost, AnyEditedValueIsRefusedOrGivesAModelThatPredicts) {
  const Json values = Json::parse(text).flatten();
  int refused = 0;
  for (const auto& item : values.items()) {
    for (const Json& value : {Json(-1), Json(1), Json("2000000000"), Json("NaN"), Json::array()}) {
      Json document = Json::parse(text);
      document[Json::json_pointer(item.key())] = value;
      try {
        const Model edited = Model::from_json(document.dump());
        EXPECT_EQ(edited.predict(table(edited, 2)).values.size(), 2U);
      } catch (const InputError&) {
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, std::ssize(values));
}

TEST_F(Xgboost, DamageIsNamed) {
  EXPECT_THAT(verdict_with(first_tree + "right_children/0", 1), HasSubstr("two parents"));
  EXPECT_THAT(verdict_with(first_tree + "left_children/0", 0), HasSubstr("\"left_children\""));
  EXPECT_THAT(verdict_with(first_tree + "split_indices/0", 3), HasSubstr("from 0 to 2"));
  EXPECT_THAT(verdict_with(first_tree + "sum_hessian", {1}), HasSubstr("\"sum_hessian\""));
  EXPECT_THAT(verdict_with("/learner/gradient_booster/model/trees", Json::array()),
              HasSubstr("num_trees"));
  EXPECT_THAT(verdict_with("/learner/learner_model_param/num_feature", "4000000000"),
              HasSubstr("\"num_feature\""));
}

TEST_F(Xgboost, SmallFilesCannotTakeMuchMemory) {
  EXPECT_THAT(verdict(R"({"learner":)" + std::string(100'000, '[')), HasSubstr("nested"));
  EXPECT_THAT(verdict(ubjson_start + std::string(100'000, '[')), HasSubstr("nested"));
  EXPECT_THAT(verdict(ubjson_start + "[$Z#L\0\0\1\0\0\0\0\0}"s), HasSubstr("longer than it is"));
}

TEST_F(Xgboost, ReadsTheWordsThatItWritesForNumbersThatAreNotFinite) {
  Model stump = model({.features = 1, .depth = 1, .rounds = 1});
  stump.schema.features[0].name = R"(NaN \"Infinity)";
  stump.trees[0].nodes[0].threshold = INFINITY;
  std::string edited = to_xgboost(stump).json;
  const std::string lowest = "-3.4028235e+38";
  edited.replace(edited.find(lowest), lowest.size(), "-Infinity");
  edited.insert(edited.size() - 2, ",NaN");  // To the version, which is not read.
  const Model back = from_xgboost(edited);
  EXPECT_EQ(back.schema.features, stump.schema.features);
  EXPECT_EQ(back.trees[0].nodes[0], stump.trees[0].nodes[0]);
}

}  // namespace
}  // namespace shardboost::test
