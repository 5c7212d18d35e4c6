#include "shardboost/predictor.hpp"

#include <gmock/gmock.h>

#include <cstdlib>
#include <new>
#include <stdexcept>
#include <thread>

#include "model/cpu/tile_walk.hpp"
#include "model/random_model.hpp"
#include "support/on_devices.hpp"
#include "support/plain_walk.hpp"
#include "support/refusal.hpp"

namespace {
thread_local int allocations = 0;
}  // namespace

// The sanitizers bring their own.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
void* operator new(std::size_t bytes) {
  ++allocations;
  void* memory = std::malloc(bytes);
  return memory != nullptr ? memory : throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }
#endif

namespace shardboost::test {
namespace {

using testing::HasSubstr;

/// Gives all nodes of a level the split of its first. The trees must be full.
Model made_symmetric(Model model) {
  for (Tree& tree : model.trees) {
    for (std::size_t first = 0; !tree.nodes[first].is_leaf(); first = 2 * first + 1) {
      for (std::size_t node = first + 1; node <= 2 * first; ++node) {
        const std::int32_t left = tree.nodes[node].left;
        tree.nodes[node] = tree.nodes[first];
        tree.nodes[node].left = left;
      }
    }
  }
  return model;
}

struct Case {
  std::string name;
  Model model;
  Table table;
};

/// Every kind of level and of ending that the walks tell apart.
std::vector<Case> cases(RandomModels& random) {
  std::vector<Case> all;
  const auto add = [&](std::string name, const RandomModels::Shape& shape, bool symmetric = false) {
    const Model model = symmetric ? made_symmetric(random.model(shape)) : random.model(shape);
    all.push_back({std::move(name), model, random.table(model, 300, shape.values)});
  };
  add("leaves only", {.depth = 0});
  add("no trees", {.rounds = 0});
  add("classes", {.depth = 5, .classes = 3});
  add("full", {.features = 2, .depth = 8, .values = 200, .early_leaves = 0});
  add("past 256 leaves", {.features = 2, .depth = 10, .values = 99, .early_leaves = 0.02});
  add("many features", {.features = 400, .depth = 9, .early_leaves = 0.02});
  add("lopsided", {.depth = 40, .rounds = 11, .early_leaves = 0.6});
  add("lopsided, of numbers", {.features = 112, .depth = 40, .early_leaves = 0.55, .words = false});
  add("long rows of numbers", {.features = 400, .depth = 8, .early_leaves = 0, .words = false});
  add("deep and bushy", {.depth = 18, .early_leaves = 0.3});
  for (const int depth : {3, 8, 10}) add("symmetric", {.depth = depth, .early_leaves = 0}, true);
  add("wide", {.features = 3, .depth = 7, .rounds = 14, .values = 600, .early_leaves = 0});
  // Symmetric trees alone have too few thresholds to make a feature wide.
  std::vector<Tree>& wide = all.back().model.trees;
  for (const Tree& tree : made_symmetric(all.back().model).trees) wide.push_back(tree);
  return all;
}

std::vector<double> row_of(const Case& example, const RowPredictor& predictor, Index row) {
  std::vector<double> values;
  for (const Column& column : example.table.columns) {
    const double value = number_at(column, row);
    const bool is_word = column.type == ColumnType::category && !std::isnan(value);
    values.push_back(
        is_word ? predictor.category(std::ssize(values), column.categories[static_cast<int>(value)])
                : value);
  }
  return values;
}

class Predictors : public OnDevices {
 protected:
  static PredictOptions margins() { return {.raw = true, .resources = {GetParam(), 3}}; }

  RandomModels random;
};

TEST_P(Predictors, TreesOfEveryShapeGiveTheMarginsOfAPlainWalk) {
  for (const auto& [name, model, table] : cases(random)) {
    const Predictor predictor(model);
    for (const Index rows : {table.rows, Index{2}}) {
      const Table part{.rows = rows, .columns = table.columns};
      EXPECT_EQ(predictor.predict(part, margins()).values, walked_margins(model, part)) << name;
    }
  }
}

TEST_P(Predictors, LeavesAndMarginsOfSomeRoundsAreThoseOfTheirTrees) {
  const Model model = random.model({.depth = 9, .rounds = 5, .classes = 3});
  const Table table = random.table(model, 700);
  Model part = model;
  part.trees.assign(model.trees.begin() + 3, model.trees.begin() + 12);
  const std::vector<double> expected = walked_margins(part, table);
  PredictOptions options = margins();
  options.rounds = {1, 4};
  EXPECT_EQ(model.predict(table, options).values, expected);

  const std::vector<std::int32_t> leaves = Predictor(model).leaves(table, options);
  ASSERT_EQ(std::ssize(leaves), table.rows * 9);
  std::vector<double> summed;
  for (Index row = 0; row < table.rows; ++row) {
    std::vector<float> sums = model.intercepts;
    for (int k = 0; k < 9; ++k) sums[k % 3] += part.trees[k].nodes.at(leaves[row * 9 + k]).value;
    summed.insert(summed.end(), sums.begin(), sums.end());
  }
  EXPECT_EQ(summed, expected);
}

TEST_P(Predictors, ATableOfManyBlocksKeepsItsRowsInOrder) {
  const Model model = random.model({.features = 2, .depth = 2, .rounds = 1, .classes = 200});
  const Table table = random.table(model, 70'001);
  const Predictor predictor(model);
  const std::vector<double> values = predictor.predict(table, margins()).values;
  for (Index row = 0; row < table.rows; row += 1000) {
    Table one{.rows = 1, .columns = table.columns};
    for (Column& column : one.columns) column.data = static_cast<const float*>(column.data) + row;
    ASSERT_EQ(std::vector(values.begin() + row * 200, values.begin() + (row + 1) * 200),
              walked_margins(model, one));
  }
}

TEST_P(Predictors, CompressedRowsAndColumnsGiveTheMarginsOfTheirDenseTable) {
  constexpr Index rows = 700;
  constexpr std::int32_t width = 300;
  Model model = random.model({.features = width, .depth = 5, .rounds = 4, .words = false});
  // Two features with enough thresholds for two bytes.
  for (const Tree& tree :
       random.model({.features = 2, .depth = 9, .values = 600, .early_leaves = 0}).trees) {
    model.trees.push_back(tree);
  }
  for (const bool absent_is_missing : {false, true}) {
    model.schema.absent_is_missing = absent_is_missing;
    std::vector<float> dense(rows * width, absent_is_missing ? NAN : 0);
    std::vector<std::int64_t> starts{0};
    std::vector<std::int32_t> indices;
    std::vector<float> values;
    for (std::int32_t row = 0; row < rows; ++row) {
      for (std::int32_t column = row % 50; column < width; column += row == 3 ? 1 : 50) {
        indices.push_back(column);
        values.push_back(row % 11 == 0 ? NAN : static_cast<float>(column < 2 ? row : row % 7));
        dense[row * width + column] = values.back();
      }
      starts.push_back(std::ssize(values));
    }
    const CompressedMatrix matrix{rows, width, Span<const std::int64_t>(starts),
                                  Span<const std::int32_t>(indices), Span<const float>(values)};
    const Table in_place{.rows = rows, .columns = {}, .named = false, .csr = matrix};
    const Predictor predictor(model);
    const auto expected = walked_margins(model, Table::from_matrix(dense.data(), rows, width));
    EXPECT_EQ(predictor.predict(in_place, margins()).values, expected);
    EXPECT_EQ(predictor.predict(Table::from_csr(matrix), margins()).values, expected);
    std::swap(indices[6], indices[7]);
    std::swap(values[6], values[7]);
    EXPECT_EQ(predictor.predict(in_place, margins()).values, expected) << "out of order";
    indices.back() = width;
    EXPECT_THAT(refusal([&] { return predictor.predict(in_place); }), HasSubstr("damaged"));
  }
}

TEST_P(Predictors, AnExceptionFromOnStepEndsTheWorkOnTheCallersThread) {
  const Model model = random.model({});
  PredictOptions options = margins();
  options.resources.threads = 1;
  options.on_step = [caller = std::this_thread::get_id()] {
    throw std::runtime_error(std::this_thread::get_id() == caller ? "stop" : "wrong thread");
  };
  const Table table = random.table(model, 5000);
  EXPECT_EQ(refusal<std::runtime_error>([&] { return model.predict(table, options); }), "stop");
}

SB_TEST_ON_EACH_DEVICE_SET(Predictors);

TEST(TileWalk, EachInstructionSetGivesTheSameSums) {
  RandomModels random;
  const DeviceSet devices = DeviceSet::cpu(1);
  for (auto& [name, model, table] : cases(random)) {
    table.rows = cpu::tile_rows;
    const std::vector<double> expected = walked_margins(model, table);
    const BinnedTrees trees(model);
    const RowBinner binner(trees.features, ScoredRows(model.schema, table));
    for (const cpu::LevelWalk levels :
         {cpu::LevelWalk{}, cpu::level_walk_with_avx2(), cpu::level_walk_with_avx512()}) {
      const cpu::TileWalk walk(trees, levels);
      cpu::TileWalk::Scratch scratch(devices.stream(ShardId(0)), walk);
      std::vector<float> sums;
      for (const float start : model.intercepts) sums.insert(sums.end(), table.rows, start);
      walk.add(binner, {0, table.rows}, 0, {0, std::ssize(model.trees)},
               {sums.data(), table.rows, model.outputs()}, scratch);
      std::vector<double> by_row(sums.size());
      for (Index k = 0; k < std::ssize(sums); ++k) {
        by_row[k] = sums[k % model.outputs() * table.rows + k / model.outputs()];
      }
      EXPECT_EQ(by_row, expected) << name;
    }
  }
}

TEST(RowPredictor, GivesATablesBitsAndAllocatesNothing) {
  RandomModels random;
  for (const Case& example : cases(random)) {
    const RowPredictor predictor(example.model);
    const std::vector<double> expected = example.model.predict(example.table).values;
    const Index width = predictor.values_per_row();
    std::vector<double> from_doubles(expected.size());
    std::vector<double> from_floats(expected.size());
    for (Index row = 0; row < example.table.rows; ++row) {
      const std::vector<double> doubles = row_of(example, predictor, row);
      const std::vector<float> floats(doubles.begin(), doubles.end());
      const int before = allocations;
      predictor.predict(doubles, {&from_doubles[row * width], width});
      predictor.predict(floats, {&from_floats[row * width], width});
      ASSERT_EQ(allocations, before);
    }
    EXPECT_EQ(from_doubles, expected) << example.name;
    EXPECT_EQ(from_floats, expected) << example.name;
  }
}

TEST(RowPredictor, ANumberThatIsNoCategoryIsMissing) {
  const RowPredictor predictor(RandomModels().model({.features = 3, .rounds = 9}));
  const auto predict = [&](double category) {
    const std::vector<double> row{1, 2, category};
    double out = 0;
    predictor.predict(row, {&out, 1});
    return out;
  };
  ASSERT_NE(predict(0), predict(NAN));
  for (const double stray : {-1.0, 0.5, 8.0, 1e300}) EXPECT_EQ(predict(stray), predict(NAN));
}

TEST(PredictorInput, WrongSizesRoundsAndAnAbsentOffsetAreRefused) {
  RandomModels random;
  Model model = random.model({.features = 2});
  model.schema.offset = "exposure";
  const Table table = random.table(model, 4);
  const std::vector<double> zeros(4);
  const Column offset{"exposure", ColumnType::float64, zeros.data(), sizeof(double)};
  std::vector<double> out(3);
  EXPECT_THAT(refusal([&] { return model.predict(table); }), HasSubstr("trained with an offset"));
  EXPECT_THAT(refusal([&] { return model.predict(table, {.offset = offset, .rounds = {{2, 4}}}); }),
              HasSubstr("from 0 up to 3"));
  EXPECT_THAT(refusal([&] { Predictor(model).predict_into(out, table, {.offset = offset}); }),
              HasSubstr("room for 3"));
  const RowPredictor rows(model);
  EXPECT_THAT(refusal([&] { rows.predict(zeros, {out.data(), 1}); }), HasSubstr("has 4 values"));
  EXPECT_THAT(refusal([&] { rows.predict(Span(zeros.data(), 2), {out.data(), 1}); }),
              HasSubstr("trained with an offset"));
}

TEST(Importance, CountsAveragesAndSumsTheSplitsOfEachFeature) {
  Model model = RandomModels().model({.features = 2, .rounds = 0});
  model.scale = 2;
  for (const float size : {1.F, 4.F}) {
    const TreeNode split{.feature = 1, .left = 1, .gain = size, .cover = 10 * size};
    model.trees.push_back({.nodes = {split, {.cover = 7}, {}}, .categories = {}});
  }
  using Values = std::vector<double>;
  EXPECT_EQ(model.importance(Importance::weight), (Values{0, 2}));
  EXPECT_EQ(model.importance(Importance::gain), (Values{0, 10}));
  EXPECT_EQ(model.importance(Importance::total_gain), (Values{0, 20}));
  EXPECT_EQ(model.importance(Importance::cover), (Values{0, 25}));
  EXPECT_EQ(model.importance(Importance::total_cover), (Values{0, 50}));
}

}  // namespace
}  // namespace shardboost::test
