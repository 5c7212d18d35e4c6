#include "data/binner.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <limits>
#include <vector>

#include "data/binned_matrix.hpp"
#include "data/choose_devices.hpp"
#include "data/gpu_binner.hpp"
#include "data/random.hpp"
#include "support/on_devices.hpp"
#include "support/refusal.hpp"

namespace shardboost {
namespace {

using testing::ElementsAre;

/// Bins a row-major matrix, less every `dropped`th column, and checks each cell against `bin_of`.
template <class Real>
void expect_right_bins(Index rows, Index width, Index dropped) {
  std::vector<Real> values(rows * width);
  for (std::uint32_t cell = 0; cell < values.size(); ++cell) {
    const std::uint32_t draw = random::bits(7, cell);
    values[cell] = draw % 9 == 0 ? std::numeric_limits<Real>::quiet_NaN() : Real(draw % 700);
  }
  Table table = Table::from_matrix(values.data(), rows, width);
  std::vector<Index> kept;
  for (Index column = width - 1; column >= 0; --column) {
    if (dropped > 0 && column % dropped == dropped - 1) {
      table.columns.erase(table.columns.begin() + column);
    } else {
      kept.insert(kept.begin(), column);
    }
  }
  Schema schema;
  std::vector<std::vector<double>> cuts;
  for (const Column& column : table.columns) {
    schema.features.push_back({.name = column.name});
    std::vector<double>& list = cuts.emplace_back(schema.features.size() * 37 % 330);
    for (std::size_t k = 0; k < list.size(); ++k) list[k] = 2.0 * static_cast<double>(k);
  }
  const BinMap map(schema, cuts);
  const DeviceSet devices = DeviceSet::cpu(2);
  BinnedMatrix matrix(devices.stream(ShardId(0)), map, rows);
  matrix.fill(0, Binner(map, match_features(schema, table)), {0, rows});

  for (Index feature = 0; feature < std::ssize(cuts); ++feature) {
    const FeatureBins& bins = map.features[feature];
    for (Index row = 0; row < rows; ++row) {
      const Real value = values[row * width + kept[feature]];
      ASSERT_EQ(matrix.planes().bin(bins.plane, bins.wide(), row),
                std::isnan(value) ? missing_bin : bins.bin_of(value))
          << "width " << width << ", feature " << feature << ", row " << row;
    }
  }
}

TEST(Binner, ReadsRowMajorMatricesOfAnyWidth) {
  for (const Index width : {1, 15, 16, 17, 47, 300}) {
    expect_right_bins<float>(601, width, 0);
    expect_right_bins<double>(601, width, 0);
  }
}

TEST(Binner, ReadsAMatrixWithColumnsLeftOut) {
  expect_right_bins<float>(300, 45, 3);
  expect_right_bins<double>(300, 45, 21);
}

/// Columns that claim to be on a GPU, in the memory of whichever device the suite runs on.
class DeviceTables : public test::OnDevices {
 protected:
  template <class T>
  void add(ColumnType type, const std::vector<T>& stored, std::vector<double> meant,
           Feature feature = {}) {
    const Span<const std::byte> bytes(reinterpret_cast<const std::byte*>(stored.data()),
                                      rows * Index{sizeof(T)});
    const Column column{.name = "x",
                        .type = type,
                        .data = memory.emplace_back(stream(), bytes).data(),
                        .stride = sizeof(T),
                        .device = Device::cuda(0)};
    readers.emplace_back(feature, column, rows, CellError::Source::data);
    schema.features.push_back(std::move(feature));
    values.push_back(std::move(meant));
  }

  void SetUp() override {
    constexpr double inf = std::numeric_limits<double>::infinity();
    add<float>(ColumnType::float32, {1.5, NAN, -2, 700}, {1.5, NAN, -2, 700});
    add<std::int8_t>(ColumnType::int8, {-128, 0, 127, 1}, {-128, 0, 127, 1});
    add<std::uint64_t>(ColumnType::uint64, {~0ULL, 0, 3, 1}, {0x1p64, 0, 3, 1});
    add<std::uint16_t>(ColumnType::float16, {0xc100, 0x0001, 0x7c00, 0x7e00},
                       {-2.5, 0x1p-24, inf, NAN});
    add<std::uint16_t>(ColumnType::bfloat16, {0x3fc0, 0x7fc0, 0x7fc0, 0xff80},
                       {1.5, NAN, NAN, -inf});
  }

  static constexpr Index rows = 4;
  std::vector<Buffer<std::byte>> memory;
  std::vector<FeatureReader> readers;
  Schema schema;
  std::vector<std::vector<double>> values;
};

TEST_P(DeviceTables, GiveSamplesAndExtremesOfAnyType) {
  using testing::NanSensitiveDoubleEq;
  using testing::Pair;
  const GpuFeatures features(readers, devices);
  const std::vector<Index> all{0, 1, 2, 3, 4};
  std::vector<std::vector<double>> found(all.size());
  features.gather(all, {all.data(), rows}, found.data(), stream().pool());
  for (const Index k : all) {
    EXPECT_THAT(found[k], testing::Pointwise(NanSensitiveDoubleEq(), values[k]));
  }
  const std::vector<Index> some{0, 1, 4};
  EXPECT_THAT(features.extremes(some, [](Index row) { return row == 1 || row == 2; }),
              ElementsAre(Pair(-2, -2), Pair(0, 127), Pair(testing::IsNan(), testing::IsNan())));
}

TEST_P(DeviceTables, GetTheBinsOfTheHostAndKeepThem) {
  std::vector<std::vector<double>> cuts(readers.size(), {-2, 0, 1.5});
  cuts[0].clear();
  for (int cut = -10; cut < 300; ++cut) cuts[0].push_back(cut);
  add<double>(ColumnType::float64, {7, 0.1, 8, NAN}, {},
              {.name = "x", .categorical = true, .categories = {"0.1", "10", "7", "word"}});
  cuts.emplace_back();
  const BinMap map(schema, cuts);
  GpuBinner binner(map, GpuFeatures(readers, devices));
  for (const bool kept : {false, true}) {
    if (kept) {
      binner.keep_bins();
      for (Buffer<std::byte>& column : memory) column.zero();
    }
    std::vector<std::uint8_t> bytes(map.planes * rows);
    binner.bin_for_host({0, 6}, {0, 1}, bytes.data(), rows);
    binner.bin_for_host({0, 6}, {1, rows}, &bytes[1], rows);
    const BinPlanes planes{bytes.data(), rows};
    for (Index feature = 0; feature < 5; ++feature) {
      const FeatureBins& bins = map.features[feature];
      for (Index row = 0; row < rows; ++row) {
        const double value = values[feature][row];
        EXPECT_EQ(planes.bin(bins.plane, bins.wide(), row),
                  std::isnan(value) ? missing_bin : bins.bin_of(value));
      }
    }
    EXPECT_THAT(std::vector(bytes.end() - rows, bytes.end()), ElementsAre(3, 1, 0, 0));
  }
}

TEST_P(DeviceTables, MustBeWhollyOnOneGpuAndAligned) {
  Column column = readers[0].on_gpu()->column;
  column.stride = 5;
  readers.emplace_back(Feature{}, column, 2, CellError::Source::data);
  EXPECT_THAT(refusal([&] { return GpuFeatures(readers, devices); }),
              testing::HasSubstr("aligned"));
  column.device = Device::cuda(1);
  readers.emplace_back(Feature{}, column, 2, CellError::Source::data);
  EXPECT_THAT(refusal([&] { return gpu_of(readers); }),
              testing::HasSubstr("both cuda:0 and cuda:1"));
}

SB_TEST_ON_EACH_BACK_END(DeviceTables);

TEST(AutoDevices, AreThoseThatFinishSoonestAndCudaStartsOnlyIfItMightPay) {
  int listings = 0;
  const auto choose = [&](Durations work, const std::vector<Device>& started = {}) {
    return soonest_devices(work, started, [&] {
      ++listings;
      GpuInventory inventory;
      for (const int id : {0, 1, 2}) {
        inventory.gpus.push_back(
            {.device = Device::cuda(id), .model = {}, .compute_major = id == 0 ? 6 : 9});
      }
      return inventory;
    });
  };
  EXPECT_THAT(choose({0.2, 0.01}), ElementsAre(Device{}));
  EXPECT_THAT(choose({3, 2.9}), ElementsAre(Device{}));
  EXPECT_THAT(choose({0.2, 0.01, 5}, {Device::cuda(2)}), ElementsAre(Device::cuda(2)));
  EXPECT_THAT(choose({0.001, 0.01}, {Device::cuda(2)}), ElementsAre(Device{}));
  EXPECT_EQ(listings, 0);
  EXPECT_THAT(choose({9, 0.1, 5}), ElementsAre(Device::cuda(1)));
  EXPECT_THAT(choose({900, 9, 1}), ElementsAre(Device::cuda(1)));
  EXPECT_THAT(choose({900, 9, 5}, {Device::cuda(2)}),
              ElementsAre(Device::cuda(2), Device::cuda(1)));
  EXPECT_EQ(settle({}, {0, 1}, Device::cuda(3)).devices, "cuda:3");
  EXPECT_EQ(settle({.devices = "cpu"}, {9, 1}, Device::cuda(3)).devices, "cpu");
}

}  // namespace
}  // namespace shardboost
